"""LoCoMo's conversations as memories, and its questions as queries."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from common import SCRATCH, data

NOW = "2026-02-01"


def episodes(user: str, conversation: dict) -> Iterator[dict]:
    for session, turns in conversation.items():
        if re.fullmatch(r"session_\d+", session):
            date = datetime.strptime(conversation[f"{session}_date_time"], "%I:%M %p on %d %B, %Y")
            for turn in turns:
                yield {
                    "id": f"{user}/{turn['dia_id']}",
                    "text": f"{turn['speaker']}: {turn['text']}",
                    "user": user,
                    "type": "episodic",
                    "session": session,
                    "created_at": date.isoformat(),
                }


def read_set() -> tuple[list[dict], list[dict]]:
    """One memory a turn, and the queries, less category 5 and evidence that names no turn."""
    memories, queries = [], []
    for sample in json.loads((data("locomo") / "conversations.json").read_text()):
        user = sample["sample_id"]
        memories += episodes(user, sample["conversation"])
        known = {memory["id"] for memory in memories}
        for qa in sample["qa"]:
            wanted = sorted({f"{user}/{name}" for name in qa["evidence"]} & known)
            if qa["category"] != 5 and wanted:
                queries.append({"query": qa["question"], "user": user, "memories": wanted})
    return memories, queries


def write_set() -> Path:
    """The same as a folder for `ctx-eval --score memory`."""
    memories, queries = read_set()
    folder = SCRATCH / "locomo"
    folder.mkdir(exist_ok=True)
    for name, lines in (("memory", memories), ("queries", queries)):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return folder
