"""The four stages as cold processes, beside four empty ones and beside a Python script."""

import json
import random
import re
import sys

import common
import minilm
import numpy as np
from common import CORPUS, EMPTY, ROOT, SCRATCH, Command, race, records, report, run
from huggingface_hub import hf_hub_download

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
PYTHON_PEER = [sys.executable, ROOT / "tests/bench/python_pipeline.py", SCRATCH / "python-peer"]


def piped(stages: list[Command]) -> Command:
    return [word for stage in stages for word in ("|", *stage)][1:]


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

    ours, empty = race({"ours": piped(STAGES), "empty": piped([EMPTY] * 4)}, 1000).values()
    ratio = ours.ms / empty.ms
    what = f"pipeline, {len(chunks):,} chunks and {memories:,} memories"
    figure = f"{ours.ms:.2f} ms, {ratio:.2f} times four empty processes ({empty.ms:.2f} ms)"
    report(what, figure, f"at most {most}" if most else "", not most or ratio <= most)
    report("memory of the largest stage", f"{ours.peak_mb:.1f} MB", "under 32", ours.peak_mb < 32)


def beside_python(chunks: list[dict]) -> None:
    common.offline_tiktoken()
    run([*PYTHON_PEER, "build", common.write_documents(chunks), MEMORIES])
    ours, python = race(
        {"ours": piped(STAGES), "": [*PYTHON_PEER, "ask", POLICY, TASK, BUDGET]}, 11
    ).values()
    ratio = python.ms / ours.ms
    figure = f"{python.ms:.0f} ms, {python.peak_mb:.0f} MB: ours is {ratio:.0f} times faster"
    report("the same job in Python", figure, "at least 100", ratio >= 100)


def hybrid_beside_python() -> None:
    """On one part of the corpus, as embedding all of it takes an hour."""
    model = run(["ctx-model", "get", minilm.EMBEDDER]).strip()
    index, part = SCRATCH / "pipeline-hybrid.db", CORPUS / "filesystems"
    run(["ctx-index", "-o", index, "--embed", model, part])
    chunks = records(run(["search_bench", "chunks", part, 400]), "chunk")
    run([*PYTHON_PEER, "build", common.write_documents(chunks), MEMORIES])
    vectors = np.array([json.loads(minilm.embed(chunk["text"])) for chunk in chunks], np.float32)
    np.save(PYTHON_PEER[-1] / "vectors.npy", vectors / np.linalg.norm(vectors, axis=1)[:, None])

    onnx = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx")
    peer = [*PYTHON_PEER, "ask", POLICY, TASK, BUDGET, onnx, f"{model}/tokenizer.json"]
    stages = [STAGES[0], ["ctx-retrieve", "--trim", index], *STAGES[2:]]
    ours, python = race({"ours": piped(stages), "python": peer}, 11).values()
    ratio = python.ms / ours.ms
    figure = f"{ours.ms:.1f} ms, {ours.peak_mb:.0f} MB; Python {python.ms:.0f} ms, "
    figure += f"{python.peak_mb:.0f} MB: {ratio:.0f} times faster"
    report(f"hybrid search and --trim, {len(chunks):,} chunks", figure, "at least 50", ratio >= 50)


def main() -> None:
    rules = ["Use only the evidence given.", "Cite each claim.", "Say so if you do not know."]
    POLICY.write_text(json.dumps({"role": "You explain the Linux kernel.", "rules": rules}))
    chunks = common.corpus_chunks()
    run(["ctx-index", "--rebuild", "--chunk-tokens", 64, "-o", INDEX, CORPUS])
    beside_empty(chunks, 1000, 2)
    beside_python(chunks)
    hybrid_beside_python()

    chunks = common.multiply(chunks, 10, random.Random(1))
    run(["ctx-index", "--rebuild", "-o", INDEX, common.write_documents(chunks)])
    beside_empty(chunks, 10_000, None)


if __name__ == "__main__":
    main()
