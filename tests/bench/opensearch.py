"""An index on OpenSearch: the client's memory, and its ranking beside the embedded index's.

ARGS may name `memory` or `ranking` alone. The indexes made on the server are deleted.
"""

import contextlib
import json
import os
import random
import sys
from collections.abc import Iterator
from pathlib import Path

from common import SCRATCH, data, records, report, run

SERVER = os.environ["CTX_TEST_OPENSEARCH"].rstrip("/")
CHUNKS = 1_000_000
WORDS_PER_CHUNK = 20


@contextlib.contextmanager
def scratch_index() -> Iterator[str]:
    url = f"{SERVER}/bench-{os.getpid()}"
    try:
        yield f"opensearch+{url}"
    finally:
        run(["curl", "-fsS", "-X", "DELETE", f"{url}-ctx-*"])


def ndcg(*options: str) -> float:
    command = ["ctx-eval", "--score", "retrieval", data("scifact"), "--format", "stream", *options]
    return records(run(command), "scores")[0]["ndcg"]


def compare_ranking() -> None:
    corpus = data("scifact") / "corpus.jsonl"
    with scratch_index() as index:
        run(["ctx-index", "-o", index, corpus])
        remote, embedded = ndcg("--index", index), ndcg()
    report(
        "SciFact nDCG@10, OpenSearch and embedded",
        f"{remote:.4f}, {embedded:.4f}",
        "within 0.02",
        abs(remote - embedded) <= 0.02,
    )


def peak_megabytes(index: str, corpus: Path) -> float:
    child = os.posix_spawnp("ctx-index", ["ctx-index", "-v", "-o", index, corpus], os.environ)
    _, status, usage = os.wait4(child, 0)
    stored = json.loads(run(["curl", "-fsS", f"{index.removeprefix('opensearch+')}/_count"]))
    if status or stored["count"] != CHUNKS:
        sys.exit("ctx-index failed")
    return usage.ru_maxrss * 1024 / 1e6


def measure_memory() -> None:
    """A document for each chunk costs the client most, since it remembers every document's id."""
    corpus = SCRATCH / "million.jsonl"
    rng = random.Random(1)
    words = [f"w{number:x}" for number in range(50_000)]
    with corpus.open("w") as out:
        for number in range(CHUNKS):
            text = " ".join(rng.choices(words, k=WORDS_PER_CHUNK))
            print(json.dumps({"id": f"d{number}", "text": text}), file=out)
    with scratch_index() as index:
        for job in ("indexing", "finding no change in"):
            peak = peak_megabytes(index, corpus)
            what = f"the client's peak, {job} {CHUNKS:,} chunks"
            report(what, f"{peak:.0f} MB", "under 200 MB", peak < 200)
    corpus.unlink()


PARTS = {"memory": measure_memory, "ranking": compare_ranking}
for name in sys.argv[1:] or PARTS:
    PARTS[name]()
