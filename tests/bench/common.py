"""What the benchmarks share. `make bench-NAME DATA=FOLDER` runs tests/bench/NAME.py."""

import gzip
import hashlib
import json
import os
import random
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("BUILD", "build")
CORPUS = Path(os.environ.get("CORPUS", "/usr/share/doc/linux-doc-6.1/html/_sources"))
SCRATCH = BUILD / "bench"
SCRATCH.mkdir(parents=True, exist_ok=True)

os.environ["PATH"] = f"{BUILD / 'bin'}:{BUILD / 'tests'}:{os.environ['PATH']}"
os.environ["CTX_CACHE_DIR"] = str(SCRATCH / "cache")

Command = Sequence[str | Path | int | float]
EMPTY: Command = ["true"]


def data(name: str) -> Path:
    """The folder of one public data set. Without it, the benchmark says so and ends."""
    folder = Path(os.environ.get("DATA") or "/nonexistent") / name
    if not folder.is_dir():
        print(f"not measured: give DATA=FOLDER, where FOLDER holds {name}/")
        sys.exit(0)
    return folder.resolve()


def run(command: Command, text: str = "") -> str:
    """The output of a command that must succeed, given `text` as its input."""
    words = [str(word) for word in command]
    return subprocess.run(words, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def records(output: str, kind: str) -> list[dict]:
    parsed = (json.loads(line) for line in output.split("\n") if line)
    return [record for record in parsed if record["kind"] == kind]


@dataclass
class Timing:
    ms: float
    peak_mb: float  # of the largest stage


def race(jobs: dict[str, Command], rounds: int = 200) -> dict[str, Timing]:
    """Median times of whole processes that take turns.

    A job may start with "<" and a file, and "|" joins its stages.
    """
    words: list[str] = []
    for job in jobs.values():
        spelt = [str(word) for word in job]
        first = 2 if spelt[0] == "<" else 0
        for i, word in enumerate(spelt):
            is_program = i == first or (i > first and spelt[i - 1] == "|")
            words.append((shutil.which(word) or word) if is_program else word)
        words.append(":::")
    lines = map(json.loads, run(["timer", rounds, *words[:-1]]).splitlines())
    timings = (Timing(line["ms"], max(line["peak_kib"]) / 1024) for line in lines)
    return dict(zip(jobs, timings, strict=True))


def report(what: str, figure: str, target: str = "", met: bool = True) -> None:
    """One row of results."""
    verdict = f"  [{'met' if met else 'MISSED'}: {target}]" if target else ""
    print(f"{what:<58} {figure}{verdict}", flush=True)


def corpus_files() -> list[Path]:
    return sorted(path for path in CORPUS.rglob("*") if path.is_file())


def corpus_chunks() -> list[dict]:
    """The speed corpus as ctx-index cuts it at 64 tokens."""
    return records(run(["search_bench", "chunks", CORPUS, 64]), "chunk")


def multiply(documents: list[dict], times: int, rng: random.Random) -> list[dict]:
    """More chunks, each the first half of one and the second half of another, so few are copies."""
    more = list(documents)
    for first in documents * (times - 1):
        head, tail = first["text"].split(" "), rng.choice(documents)["text"].split(" ")
        more.append({**first, "text": " ".join(head[: len(head) // 2] + tail[len(tail) // 2 :])})
    return more


def write_documents(documents: list[dict]) -> Path:
    """A JSON-lines source in which each document's id is its place in the list."""
    path = SCRATCH / "chunks.jsonl"
    with path.open("w") as out:
        for number, document in enumerate(documents):
            print(json.dumps({"id": number, **document}, ensure_ascii=False), file=out)
    return path


def offline_tiktoken() -> None:
    """Has tiktoken, here and in child processes, load the rank tables that ctx ships."""
    cache = SCRATCH / "tiktoken"
    cache.mkdir(exist_ok=True)
    for table in (ROOT / "lib" / "token").rglob("*.tiktoken.gz"):
        url = f"https://openaipublic.blob.core.windows.net/encodings/{table.stem}"
        name = hashlib.sha1(url.encode()).hexdigest()
        (cache / name).write_bytes(gzip.decompress(table.read_bytes()))
    os.environ["TIKTOKEN_CACHE_DIR"] = str(cache)


def static_model() -> Path:
    """The Model2Vec folder in STATIC_MODEL, or else one that is distilled here."""
    folder = Path(os.environ.get("STATIC_MODEL") or SCRATCH / "static-model")
    if not (folder / "model.safetensors").exists():
        run([sys.executable, Path(__file__).with_name("distil.py"), folder])
    return folder
