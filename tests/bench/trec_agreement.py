"""ctx-eval's scores beside pytrec_eval's: on real searches, and on random runs full of ties."""

import random
from pathlib import Path

import pytrec_eval
from common import SCRATCH, data, records, report, run

MEASURES = {"ndcg": "ndcg_cut_10", "recall": "recall_10", "precision": "P_10", "mrr": "recip_rank"}


def difference(ours: dict, qrels_file: Path, run_file: Path) -> float:
    qrels: dict[str, dict[str, int]] = {}
    for line in qrels_file.read_text().splitlines()[1:]:
        query, doc, grade = line.split("\t")
        qrels.setdefault(query, {})[doc] = int(grade)
    with run_file.open() as lines:
        ranked = pytrec_eval.parse_run(lines)
    theirs = pytrec_eval.RelevanceEvaluator(qrels, set(MEASURES.values())).evaluate(ranked)
    for scores in theirs.values():
        # Its reciprocal rank has no cut-off.
        scores["recip_rank"] *= scores["recip_rank"] >= 1 / 10
    return max(
        abs(ours[name] - sum(scores[measure] for scores in theirs.values()) / len(qrels))
        for name, measure in MEASURES.items()
    )


def score(*arguments: str | Path) -> dict:
    output = run(["ctx-eval", "--score", "retrieval", "--format", "stream", *arguments])
    return records(output, "scores")[0]


def agree(what: str, gap: float) -> None:
    report(f"{what}: largest difference", f"{gap:.6f}", "equal to four decimals", gap <= 0.0000501)


def main() -> None:
    qrels, ranks = SCRATCH / "random.qrels", SCRATCH / "scored.run"
    chance = random.Random(1)
    gaps = []
    for _ in range(50):
        judged, hits = ["query-id\tcorpus-id\tscore"], []
        for query in range(8):
            for doc in chance.sample(range(30), chance.randint(1, 15)):
                judged.append(f"{query}\t{doc}\t{chance.randint(0, 3)}")
            for doc in chance.sample(range(30), chance.randint(0, 25)):
                hits.append(f"{query} Q0 {doc} 0 {chance.randint(0, 8) / 4} random")
        qrels.write_text("\n".join(judged))
        ranks.write_text("\n".join(hits))
        gaps.append(difference(score("--run", ranks, qrels), qrels, ranks))
    agree("50 random runs", max(gaps))
    for name in ("scifact", "cranfield"):
        ours = score("--write-run", ranks, data(name))
        gap = difference(ours, data(name) / "qrels.tsv", ranks)
        agree(f"{name} (nDCG@10 {ours['ndcg']:.4f})", gap)


main()
