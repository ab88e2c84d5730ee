"""The pipeline's job as a Python script, which pipeline.py runs beside ours.

usage: python_pipeline.py FOLDER build CHUNKS MEMORIES
       python_pipeline.py FOLDER ask POLICY TASK BUDGET

It is meant to be fair: both indexes are built beforehand and mapped, and it imports only what it
uses.
"""

import json
import sys
from pathlib import Path

import bm25s
import Stemmer


def words(texts: list[str]) -> list[list[str]]:
    stemmer = Stemmer.Stemmer("english")
    return bm25s.tokenize(texts, stemmer=stemmer, return_ids=False, show_progress=False)


def build(folder: Path, source: str) -> None:
    texts = [json.loads(line)["text"] for line in Path(source).read_text().split("\n") if line]
    index = bm25s.BM25()
    index.index(words(texts), show_progress=False)
    index.save(folder, corpus=texts, show_progress=False)


def search(folder: Path, task: str, count: int) -> list[dict]:
    index = bm25s.BM25.load(folder, mmap=True, load_corpus=True, show_progress=False)
    return list(index.retrieve(words([task]), k=count, show_progress=False).documents[0])


def ask(folder: Path, policy_file: str, task: str, budget: str) -> None:
    import tiktoken
    import yaml
    from langchain_core.messages import HumanMessage, SystemMessage, convert_to_openai_messages

    policy = yaml.safe_load(Path(policy_file).read_text())
    system = "\n".join([policy["role"], *policy["rules"]])
    encoding = tiktoken.get_encoding("o200k_base")
    room = int(budget) - len(encoding.encode(system + task))
    parts = []
    for hit in search(folder / "memory", task, 3) + search(folder / "chunks", task, 4):
        part = f"[chunk:{hit['id']}]\n{hit['text']}"
        tokens = len(encoding.encode(part))
        if tokens <= room:
            room -= tokens
            parts.append(part)
    messages = [SystemMessage(system), HumanMessage("\n\n".join([*parts, task]))]
    print(json.dumps({"model": "gpt-4o", "messages": convert_to_openai_messages(messages)}))


if __name__ == "__main__":
    if sys.argv[2] == "build":
        build(Path(sys.argv[1], "chunks"), sys.argv[3])
        build(Path(sys.argv[1], "memory"), sys.argv[4])
    else:
        ask(Path(sys.argv[1]), *sys.argv[3:])
