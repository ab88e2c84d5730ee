"""The four stages as cold processes, beside four empty ones and beside a Python script."""

import json
import random
import re
import sys

import common
from common import CORPUS, EMPTY, ROOT, SCRATCH, race, records, report, run

TASK = "How do I turn off the ext4 journal?"
POLICY, MEMORIES = SCRATCH / "policy.yaml", SCRATCH / "memories.jsonl"
INDEX, STORE = SCRATCH / "pipeline.db", SCRATCH / "pipeline-memory.db"
BUDGET = 4000
STAGES = [
    ["ctx-instr", POLICY, "--task", TASK, "--user", "ana"],
    ["ctx-retrieve", INDEX],
    ["ctx-remember", "recall", "--store", STORE],
    ["ctx-pack", "--model", "gpt-4o", "--budget", BUDGET],
]
OURS = [word for stage in STAGES for word in ("|", *stage)][1:]
FOUR_EMPTY = [word for _ in STAGES for word in ("|", *EMPTY)][1:]
PYTHON_PEER = [sys.executable, ROOT / "tests/bench/python_pipeline.py", SCRATCH / "python-peer"]


def store_memories(chunks: list[dict], count: int) -> None:
    """All of one user, and in the corpus's own words, so that many match the task."""
    sentences = (" ".join(re.findall(r"\b[a-z]{2,14}\b", chunk["text"])[:12]) for chunk in chunks)
    unique = sorted({text for text in sentences if text.count(" ") == 11})
    facts = [{"user": "ana", "text": text} for text in random.Random(1).sample(unique, count)]
    MEMORIES.write_text("".join(json.dumps(fact) + "\n" for fact in facts))
    STORE.unlink(missing_ok=True)
    run(["ctx-remember", "import", "--store", STORE, "--consent", MEMORIES])


def beside_empty(chunks: list[dict], memories: int, most: int | None) -> None:
    store_memories(chunks, memories)
    stream = ""
    for stage in STAGES:
        stream = run(stage, stream)
    assert len(records(stream, "evidence")) == 4 and len(records(stream, "memory")) == 3

    ours, empty = race({"ours": OURS, "empty": FOUR_EMPTY}, 1000).values()
    ratio = ours.ms / empty.ms
    what = f"pipeline, {len(chunks):,} chunks and {memories:,} memories"
    figure = f"{ours.ms:.2f} ms, {ratio:.2f} times four empty processes ({empty.ms:.2f} ms)"
    report(what, figure, f"at most {most}" if most else "", not most or ratio <= most)
    report("memory of the largest stage", f"{ours.peak_mb:.1f} MB", "under 32", ours.peak_mb < 32)


def beside_python(chunks: list[dict]) -> None:
    common.offline_tiktoken()
    run([*PYTHON_PEER, "build", common.write_documents(chunks), MEMORIES])
    ours, python = race(
        {"ours": OURS, "": [*PYTHON_PEER, "ask", POLICY, TASK, BUDGET]}, 11
    ).values()
    ratio = python.ms / ours.ms
    figure = f"{python.ms:.0f} ms, {python.peak_mb:.0f} MB: ours is {ratio:.0f} times faster"
    report("the same job in Python", figure, "at least 100", ratio >= 100)


def main() -> None:
    rules = ["Use only the evidence given.", "Cite each claim.", "Say so if you do not know."]
    POLICY.write_text(json.dumps({"role": "You explain the Linux kernel.", "rules": rules}))
    chunks = common.corpus_chunks()
    run(["ctx-index", "--rebuild", "--chunk-tokens", 64, "-o", INDEX, CORPUS])
    beside_empty(chunks, 1000, 3)
    beside_python(chunks)

    chunks = common.multiply(chunks, 10, random.Random(1))
    run(["ctx-index", "--rebuild", "-o", INDEX, common.write_documents(chunks)])
    beside_empty(chunks, 10_000, None)


if __name__ == "__main__":
    main()
