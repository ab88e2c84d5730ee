"""The index beside an empty process, tantivy and bm25s: on the speed corpus, then at ten times it.

Every engine holds the same chunks and headings, stems, and drops the same words from a query. A
query's time in process is processor time, and includes fetching the text of its ten results.
SCALES=1 leaves out the large size.
"""

import json
import math
import os
import random
import re
import shutil
import statistics
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import bm25s
import common
import Stemmer
import tantivy
from common import CORPUS, EMPTY, ROOT, SCRATCH, Command, Timing, race, report, run

QUESTIONS = [
    "How do I turn off the ext4 journal?",
    "What happens when a memory cgroup reaches its limit?",
    "How does the scheduler balance load between CPUs?",
    "Which lock protects the page table?",
    "How do I submit a patch for a network driver?",
]
SOURCE = (ROOT / "lib/text/words/fold.c").read_text()
STOP_WORDS = set(re.findall(r"[a-z]+", SOURCE.split('"] = {')[1].split(";")[0]))

Search = Callable[[str], list[dict]]


def content_words(query: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+", query.lower()) if word not in STOP_WORDS]


def whole_text(document: dict) -> str:
    return f"{document.get('title') or ''}\n{document['text']}"


def build_tantivy(documents: list[dict]) -> Search:
    folder = SCRATCH / "tantivy"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    fields = tantivy.SchemaBuilder()
    fields.add_text_field("text", stored=True, tokenizer_name="en_stem", index_option="freq")
    fields.add_integer_field("number", stored=True)
    index = tantivy.Index(fields.build(), path=str(folder))
    writer = index.writer(heap_size=400_000_000, num_threads=2)
    for number, document in enumerate(documents):
        writer.add_document(tantivy.Document(number=number, text=whole_text(document)))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher = index.searcher()

    def search(query: str) -> list[dict]:
        parsed = index.parse_query(" ".join(content_words(query)), ["text"])
        hits = searcher.search(parsed, 10, count=False).hits
        return [documents[searcher.doc(address)["number"][0]] for _, address in hits]

    return search


def build_bm25s(documents: list[dict]) -> Search:
    stemmer = Stemmer.Stemmer("english")
    engine = bm25s.BM25()
    texts = [whole_text(document) for document in documents]
    tokens = bm25s.tokenize(texts, stopwords=list(STOP_WORDS), stemmer=stemmer, show_progress=False)
    engine.index(tokens, show_progress=False)

    def search(query: str) -> list[dict]:
        terms = stemmer.stemWords(content_words(query))
        numbers, _ = engine.retrieve([terms], k=10, show_progress=False)
        return [documents[number] for number in numbers[0]]

    return search


def query_ms(search: Search, queries: list[str]) -> float:
    rounds: list[float] = []
    while len(rounds) < 5 and sum(rounds) < 5:
        start = time.process_time()
        for query in queries:
            search(query)
        rounds.append(time.process_time() - start)
    return min(rounds) * 1000 / len(queries)


def asking(index: Path, *options: str) -> list[Command]:
    return [["ctx-retrieve", "--task", text, "-k", 10, *options, index] for text in QUESTIONS]


def race_groups(*groups: list[Command]) -> list[Timing]:
    """The mean time and peak memory of each group's commands. All take turns in one race."""
    jobs = {f"{g} {n}": job for g, group in enumerate(groups) for n, job in enumerate(group)}
    times = iter(race(jobs, 200).values())
    return [
        Timing(statistics.mean(t.ms for t in timings), max(t.peak_mb for t in timings))
        for timings in (list(islice(times, len(group))) for group in groups)
    ]


def cold_queries(index: Path) -> tuple[float, float, float]:
    """The mean time of the questions as whole processes, that of an empty one, and peak memory."""
    ours, empty = race_groups(asking(index), [EMPTY])
    return ours.ms, empty.ms, ours.peak_mb


def compare(documents: list[dict], queries: list[str]) -> float:
    """Reports one size, and returns its time as a whole process."""
    size = f"{len(documents):,} chunks"
    lines, index = common.write_documents(documents), SCRATCH / "chunks.db"
    builds, peer_times = [], []
    for _ in range(3 if len(documents) > 1e6 else 9):
        # Deleting the last turn's index is no part of either build.
        index.unlink(missing_ok=True)
        shutil.rmtree(SCRATCH / "tantivy", ignore_errors=True)
        builds.append(race({"": ["ctx-index", "-j", 2, "-o", index, lines]}, 1)[""])
        start = time.perf_counter()
        peer = build_tantivy(documents)
        peer_times.append((time.perf_counter() - start) * 1000)
    build = Timing(statistics.median(b.ms for b in builds), max(b.peak_mb for b in builds))
    peer_ms = statistics.median(peer_times)
    figure = f"{build.ms / 1000:.2f} s, tantivy {peer_ms / 1000:.2f} s"
    figure += f": {peer_ms / build.ms:.2f} times as fast"
    report(f"{size}: build, two threads", figure, "at least 1.5", peer_ms >= 1.5 * build.ms)
    figure = f"{build.peak_mb:.0f} MB; the index takes {index.stat().st_size / 1e6:.0f} MB"
    report(f"{size}: memory to build", figure, "under 500 MB", build.peak_mb < 500)

    for name, search, turns in (("tantivy", peer, 9), ("bm25s", build_bm25s(documents), 1)):
        timer = ["search_bench", "time", index]
        pairs = [
            (float(run(timer, "\n".join(queries))), query_ms(search, queries)) for _ in range(turns)
        ]
        ours, theirs = (statistics.median(times) for times in zip(*pairs, strict=True))
        figure = f"{ours:.3f} ms, {name} {theirs:.3f} ms: {theirs / ours:.2f} times as fast"
        report(f"{size}: top 10 in process", figure, "at least 2", theirs >= 2 * ours)
    ms, empty, peak = cold_queries(index)
    figure = f"{ms:.2f} ms, {ms / empty:.1f} times an empty one, {peak:.0f} MB"
    report(f"{size}: top 10 as a process", figure)
    return ms


def measure_folder() -> None:
    index = SCRATCH / "corpus.db"
    indexing = ["ctx-index", "--chunk-tokens", 64, "-o", index, CORPUS]
    build = race({"": [*indexing, "--rebuild"]}, 3)[""]
    report("corpus: read, cut and index", f"{build.ms / 1000:.2f} s, {build.peak_mb:.0f} MB")
    ms, empty, peak = cold_queries(index)
    figure = f"{ms:.2f} ms, {ms / empty:.1f} times an empty one"
    report("corpus: top 10 as a process", figure, "at most 4 times", ms <= 4 * empty)
    report("corpus: memory of a query", f"{peak:.1f} MB", "under 32 MB", peak < 32)

    cached = ["ctx-retrieve", "--task", QUESTIONS[0], "--chunk-tokens", 64, CORPUS]
    run(cached)
    times = race({"ours": cached, "find": ["find", CORPUS, "-size", "-1"]}, 30)
    figure = f"{times['ours'].ms:.1f} ms; find, with a stat of each file, {times['find'].ms:.1f} ms"
    report("corpus: refresh the unchanged folder, and query", figure)

    run([*indexing, "--embed", common.static_model()])
    both = race_groups(asking(index, "--rank", "words"), asking(index, "--rank", "hybrid"))
    words, hybrid = (timing.ms for timing in both)
    figure = f"{hybrid:.2f} ms, {hybrid / words:.1f} times one by words"
    report("corpus: hybrid top 10 as a process", figure, "at most 2.5 times", hybrid <= 2.5 * words)


def ndcg(search: Search, folder: Path) -> float:
    judged: dict[str, dict[str, int]] = {}
    for line in (folder / "qrels.tsv").read_text().splitlines()[1:]:
        query, doc, grade = line.split("\t")
        judged.setdefault(query, {})[doc] = max(int(grade), 0)

    def gain(grades: list[int]) -> float:
        return sum(grade / math.log2(rank + 2) for rank, grade in enumerate(grades[:10]))

    scores = []
    for query in map(json.loads, (folder / "queries.jsonl").open()):
        if grades := judged.get(query["_id"]):
            docs = dict.fromkeys(found["_id"] for found in search(query["text"]))
            ideal = gain(sorted(grades.values(), reverse=True))
            scores.append(gain([grades.get(doc, 0) for doc in docs]) / (ideal or 1))
    return statistics.mean(scores)


def compare_quality(folder: Path) -> None:
    corpus, index = folder / "corpus.jsonl", SCRATCH / "quality.db"
    run(["ctx-index", "--rebuild", "-o", index, corpus])

    def search(query: str) -> list[dict]:
        output = run(["ctx-retrieve", "--task", query, "-k", 10, index])
        return [{"_id": record["doc"]} for record in common.records(output, "evidence")]

    documents = [json.loads(line) for line in corpus.open()]
    ours, *peers = (
        ndcg(each, folder) for each in (search, build_tantivy(documents), build_bm25s(documents))
    )
    figure = f"{ours:.3f}, tantivy {peers[0]:.3f}, bm25s {peers[1]:.3f}"
    report(f"{folder.name}: nDCG@10 of the top 10", figure, "equal or better", ours >= max(peers))


def main() -> None:
    measure_folder()
    documents = common.corpus_chunks()
    rng = random.Random(1)
    headings = sorted({(document.get("title") or "").split(" > ")[-1] for document in documents})
    queries = [text for text in headings if text.isascii() and 3 <= len(content_words(text)) <= 10]
    queries = QUESTIONS + rng.sample(queries, 300)
    small = compare(documents, queries)
    if os.environ.get("SCALES") != "1":
        growth = compare(common.multiply(documents, 10, rng), queries) / small
        report("a query at ten times the size", f"{growth:.1f} times", "at most 10", growth <= 10)
    for name in ("scifact", "cranfield"):
        compare_quality(common.data(name))


if __name__ == "__main__":
    main()
