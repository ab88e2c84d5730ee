"""Queries of one to three words, beside a plain BM25 with and without RM3's relevance feedback.

Each is cut from a judged query: its rarest words, of those that some relevant document holds.
"""

import json
import math
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

import Stemmer
from common import SCRATCH, data, records, report, run
from search import STOP_WORDS, ndcg

STEMMER = Stemmer.Stemmer("english")


def words(text: str) -> list[str]:
    return [word for word in re.findall(r"\w\w+", text.lower()) if word not in STOP_WORDS]


class Bm25:
    """With Anserini's defaults."""

    def __init__(self, corpus: Path) -> None:
        self.terms = {
            row["_id"]: Counter(STEMMER.stemWords(words(f"{row.get('title', '')} {row['text']}")))
            for row in map(json.loads, corpus.open())
        }
        mean_length = sum(terms.total() for terms in self.terms.values()) / len(self.terms)
        self.postings: dict[str, dict[str, float]] = defaultdict(dict)
        for doc, terms in self.terms.items():
            norm = 0.9 * (0.6 + 0.4 * terms.total() / mean_length)
            for term, count in terms.items():
                self.postings[term][doc] = count / (count + norm)

    def top(self, query: dict[str, float]) -> list[tuple[str, float]]:
        scores: Counter[str] = Counter()
        for term, weight in query.items():
            holders = self.postings[term]
            idf = math.log((len(self.terms) + 1) / (len(holders) + 0.5))
            for doc, strength in holders.items():
                scores[doc] += weight * idf * strength
        return scores.most_common(10)

    def plain(self, text: str) -> list[dict]:
        return [{"_id": doc} for doc, _ in self.top(Counter(STEMMER.stemWords(words(text))))]

    def rm3(self, text: str) -> list[dict]:
        asked = Counter(STEMMER.stemWords(words(text)))
        model: Counter[str] = Counter()
        for doc, score in self.top(asked):
            for term, count in self.terms[doc].items():
                if len(self.postings[term]) <= len(self.terms) / 10:
                    model[term] += score * count / self.terms[doc].total()
        added = Counter(dict(model.most_common(10)))
        query = {
            term: asked[term] / asked.total() + added[term] / (added.total() or 1)
            for term in sorted(asked | added)
        }
        return [{"_id": doc} for doc, _ in self.top(query)]


def shortened(folder: Path, peer: Bm25, length: int) -> Path:
    relevant: dict[str, set[str]] = defaultdict(set)
    judgements = (folder / "qrels.tsv").read_text()
    for query, doc, grade in (line.split("\t") for line in judgements.splitlines()[1:]):
        if int(grade) > 0:
            relevant[query].update(peer.terms.get(doc, ()))
    short = SCRATCH / f"{folder.name}-{length}"
    short.mkdir(exist_ok=True)
    (short / "qrels.tsv").write_text(judgements)
    with (short / "queries.jsonl").open("w") as out:
        for row in map(json.loads, (folder / "queries.jsonl").open()):
            spelt = {STEMMER.stemWord(word): word for word in words(row["text"])}
            held = [term for term in spelt if term in relevant[row["_id"]]]
            rarest = sorted(held, key=lambda term: len(peer.postings[term]))[:length]
            if text := " ".join(spelt[term] for term in held if term in rarest):
                print(json.dumps({"_id": row["_id"], "text": text}), file=out)
    return short


def compare(folder: Path) -> None:
    index, peer = SCRATCH / "short.db", Bm25(folder / "corpus.jsonl")
    run(["ctx-index", "--rebuild", "-o", index, folder / "corpus.jsonl"])

    def search(query: str) -> list[dict]:
        output = run(["ctx-retrieve", "--task", query, "-k", 10, *sys.argv[1:], index])
        return [{"_id": record["doc"]} for record in records(output, "evidence")]

    for length in 1, 2, 3:
        short = shortened(folder, peer, length)
        ours, plain, rm3 = (ndcg(each, short) for each in (search, peer.plain, peer.rm3))
        figure = f"{ours:.3f}, BM25 {plain:.3f}, with RM3 {rm3:.3f}"
        report(f"{folder.name}, {length} word(s): nDCG@10", figure)


if __name__ == "__main__":
    for name in "cranfield", "scifact":
        compare(data(name))
