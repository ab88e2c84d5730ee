"""The four stages as cold processes, beside four empty ones and beside a Python script."""

import json
import random
import re
import sys
from pathlib import Path

from common import CORPUS, EMPTY, ROOT, SCRATCH, offline_tiktoken, race, records, report, run

TASK = "How do I turn off the ext4 journal?"
POLICY = SCRATCH / "policy.yaml"
INDEX, STORE = SCRATCH / "pipeline.db", SCRATCH / "pipeline-memory.db"
BUDGET = 4000


def write_lines(path: Path, items: list[dict]) -> Path:
    path.write_text("".join(json.dumps(item) + "\n" for item in items))
    return path


def prepare() -> int:
    """Builds both sides' indexes, and returns the number of chunks."""
    rules = ["Use only the evidence given.", "Cite each claim.", "Say so if you do not know."]
    POLICY.write_text(json.dumps({"role": "You explain the Linux kernel.", "rules": rules}))
    run(["ctx-index", "--rebuild", "--chunk-tokens", 64, "-o", INDEX, CORPUS])
    chunks = records(run(["search_bench", "chunks", CORPUS, 64]), "chunk")
    sentences = (" ".join(re.findall(r"\b[a-z]{2,14}\b", chunk["text"])[:12]) for chunk in chunks)
    unique = sorted({text for text in sentences if text.count(" ") == 11})
    facts = [{"user": "ana", "text": text} for text in random.Random(1).sample(unique, 1000)]
    memories = write_lines(SCRATCH / "memories.jsonl", facts)
    STORE.unlink(missing_ok=True)
    run(["ctx-remember", "import", "--store", STORE, "--consent", memories])
    run([*python_peer(), "build", write_lines(SCRATCH / "texts.jsonl", chunks), memories])
    return len(chunks)


def python_peer() -> list[str | Path]:
    return [sys.executable, ROOT / "tests/bench/python_pipeline.py", SCRATCH / "python-peer"]


def main() -> None:
    offline_tiktoken()
    chunks = prepare()
    stages = [
        ["ctx-instr", POLICY, "--task", TASK, "--user", "ana"],
        ["ctx-retrieve", INDEX],
        ["ctx-remember", "recall", "--store", STORE],
        ["ctx-pack", "--model", "gpt-4o", "--budget", BUDGET],
    ]
    stream = ""
    for stage in stages:
        stream = run(stage, stream)
    assert len(records(stream, "evidence")) == 4 and len(records(stream, "memory")) == 3
    ours = [word for stage in stages for word in ("|", *stage)][1:]
    empty = [word for _ in stages for word in ("|", *EMPTY)][1:]

    times = race({"ours": ours, "empty": empty}, 1000)
    ms, ratio, peak = times["ours"].ms, times["ours"].ms / times["empty"].ms, times["ours"].peak_mb
    figure = f"{ms:.2f} ms, {ratio:.2f} times four empty processes ({times['empty'].ms:.2f} ms)"
    report(f"pipeline, {chunks:,} chunks and 1,000 memories", figure, "at most 3", ratio <= 3)
    report("memory of the largest stage", f"{peak:.1f} MB", "under 32 MB", peak < 32)

    times = race({"ours": ours, "python": [*python_peer(), "ask", POLICY, TASK, BUDGET]}, 11)
    python, ratio = times["python"], times["python"].ms / times["ours"].ms
    figure = f"{python.ms:.0f} ms, {python.peak_mb:.0f} MB: ours is {ratio:.0f} times faster"
    report("the same job in Python", figure, "at least 100", ratio >= 100)


if __name__ == "__main__":
    main()
