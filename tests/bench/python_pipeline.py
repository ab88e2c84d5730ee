"""The pipeline's job as a Python script, which pipeline.py runs beside ours.

usage: python_pipeline.py FOLDER build CHUNKS MEMORIES
       python_pipeline.py FOLDER ask POLICY TASK BUDGET [ONNX TOKENIZER]

It is meant to be fair: its indexes are built beforehand and mapped, and it imports only what it
uses. With a model, the search is hybrid, by FOLDER/vectors.npy, and the chunks are trimmed to the
sentences that are nearest to the task.
"""

import json
import re
import sys
from pathlib import Path

import bm25s
import numpy as np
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


def search_and_trim(folder: Path, task: str, onnx: str, tokenizer_file: str) -> list[dict]:
    import onnxruntime
    from tokenizers import Tokenizer

    session, tokenizer = onnxruntime.InferenceSession(onnx), Tokenizer.from_file(tokenizer_file)
    tokenizer.no_padding()

    def embed(text: str) -> np.ndarray:
        ids = np.array([tokenizer.encode(text).ids])
        feed = {"input_ids": ids, "token_type_ids": ids * 0, "attention_mask": ids * 0 + 1}
        vector = session.run(None, feed)[0][0].mean(0)
        return vector / np.linalg.norm(vector)

    index = bm25s.BM25.load(folder / "chunks", mmap=True, load_corpus=True, show_progress=False)
    query = embed(task)
    by_words = index.get_scores(words([task])[0])
    cosines = np.load(folder / "vectors.npy", mmap_mode="r") @ query
    scores = 0.4 * by_words / by_words.max() + 0.6 * cosines / cosines.max()
    hits = []
    for number in np.argsort(-scores)[:4]:
        sentences = re.split(r"(?<=[.!?])\s+", index.corpus[int(number)]["text"])
        nearness = [embed(sentence) @ query for sentence in sentences]
        pairs = zip(sentences, nearness, strict=True)
        kept = (sentence for sentence, near in pairs if near >= np.mean(nearness))
        hits.append({"id": number, "text": " […] ".join(kept)})
    return hits


def ask(folder: Path, policy_file: str, task: str, budget: str, *model: str) -> None:
    import tiktoken
    import yaml
    from langchain_core.messages import HumanMessage, SystemMessage, convert_to_openai_messages

    policy = yaml.safe_load(Path(policy_file).read_text())
    system = "\n".join([policy["role"], *policy["rules"]])
    encoding = tiktoken.get_encoding("o200k_base")
    room = int(budget) - len(encoding.encode(system + task))
    parts = []
    chunks = search_and_trim(folder, task, *model) if model else search(folder / "chunks", task, 4)
    for hit in search(folder / "memory", task, 3) + chunks:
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
