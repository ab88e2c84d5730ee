"""Follow-ups, --trim and --abstain: what reaches the prompt, and what they add to a query's time.

usage: answers.py [conversations | chats | spans | answerable | time]... [OPTION...]

Each OPTION goes to ctx-retrieve, as in --embed=MODEL. The sets are described in ctx-performance(7).
"""

import json
import math
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from common import CORPUS, SCRATCH, Command, data, race, records, report, run

OPTIONS = [word for word in sys.argv[1:] if word.startswith("-")]


def rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text().split("\n") if line]


def stream(task: str, turns: Sequence[dict] = ()) -> str:
    lines = [{"kind": "request", "task": task}] + [turn | {"kind": "turn"} for turn in turns]
    return "\n".join(json.dumps(line) for line in lines)


def retrieve(arguments: Command, task: str, turns: Sequence[dict] = ()) -> str:
    return run(["ctx-retrieve", *OPTIONS, *arguments], stream(task, turns))


def documents(output: str) -> list[str]:
    return list(dict.fromkeys(chunk["doc"] for chunk in records(output, "evidence")))


def conversations() -> None:
    folder = data("conversations")
    discounts = [1 / math.log2(rank + 2) for rank in range(5)]
    for name, flags in {"with the turns": [], "without": ["--no-history"]}.items():
        scores = []
        for row in rows(folder / "tasks.jsonl"):
            arguments = ["-k", 10, *flags, folder / "corpus.jsonl"]
            found = documents(retrieve(arguments, row["task"], row["history"]))
            pairs = zip(discounts, found, strict=False)
            gain = sum(discount for discount, doc in pairs if doc in row["relevant"])
            scores.append(gain / sum(discounts[: len(row["relevant"])]))
        report(f"conversations nDCG@5, {name}", f"{mean(scores):.3f}")


def chats() -> None:
    """Each chat is put to its own collection, and to the other, which is on other subjects."""
    folder, served = data("conversations"), {"its own": [], "the other": []}
    halves = [SCRATCH / f"chats-{name}.jsonl" for name in ("government", "wikipedia")]
    for from_wikipedia, path in enumerate(halves):
        half = [
            row for row in rows(folder / "corpus.jsonl") if ("_" in row["id"]) == from_wikipedia
        ]
        path.write_text("".join(json.dumps(row) + "\n" for row in half))
    for row in rows(folder / "tasks.jsonl"):
        own = "_" in row["relevant"][0]
        for name, half in zip(served, (halves[own], halves[not own]), strict=True):
            output = retrieve(["--abstain", half], row["task"], row["history"])
            served[name].append(bool(documents(output)))
    for name, each in served.items():
        report(f"chats served, on {name} collection", f"{mean(each):.3f}")


def trigrams(text: str) -> set[str]:
    words = re.findall(r"\w+", text.lower())
    return {" ".join(words[at : at + 3]) for at in range(len(words) - 2)}


def spans() -> None:
    folder = data("spans")
    for budget in 200, 400, 1600:
        shares = []
        for row in rows(folder / "questions.jsonl"):
            arguments = ["-k", 30, "--trim", "--budget", budget, folder / "docs"]
            chunks = records(retrieve(arguments, row["question"]), "evidence")
            sent = trigrams("\n".join(chunk["text"] for chunk in chunks))
            answer = {trigram for span in row["spans"] for trigram in trigrams(span)}
            shares.append(len(answer & sent) / len(answer))
        report(f"spans, share of the answer in {budget} tokens", f"{mean(shares):.3f}")


def answerable() -> None:
    folder = data("answerable")
    confidences: dict[str, list[float]] = {"answered": [], "near": [], "absent": []}
    served = dict.fromkeys(confidences, 0)
    for row in rows(folder / "questions.jsonl"):
        output = retrieve(["--abstain", folder / "corpus.jsonl"], row["question"])
        confidences[row["class"]].append(records(output, "end")[0]["confidence"])
        found = documents(output)
        served[row["class"]] += row["doc"] in found if "doc" in row else bool(found)
    for name, others in confidences.items():
        report(f"answerable, {name} served", f"{served[name] / len(others):.3f}")
        if name != "answered":
            wins = ((1 + (a > b) - (a < b)) / 2 for a in confidences["answered"] for b in others)
            report(f"answerable, AUROC against {name}", f"{mean(wins):.3f}")


def time() -> None:
    index, chat = SCRATCH / "answers.db", SCRATCH / "answers.jsonl"
    run(["ctx-index", "-o", index, CORPUS])
    turns = [
        {"role": "user", "content": "How do I limit the memory of a cgroup?"},
        {"role": "assistant", "content": "Write the limit in bytes to the file memory.max."},
    ]
    chat.write_text(stream("And how do I limit its swap usage?", turns))
    search: Command = ["<", chat, "ctx-retrieve", index]
    all_three = ["--trim", "--budget", 400, "--abstain"]
    times = race({"plain": [*search, "--no-history"], "all": [*search, *all_three]})
    ratio = times["all"].ms / times["plain"].ms
    report("a query with all three, against one with none", f"{ratio:.2f}x")


if __name__ == "__main__":
    parts = [conversations, chats, spans, answerable, time]
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        part()
