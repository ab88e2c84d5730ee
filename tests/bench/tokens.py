"""How fast ctx-tokens counts, beside tiktoken and gigatoken, and in how much memory."""

import gzip
import statistics
import sys
import time
from pathlib import Path

import tiktoken
from common import (
    EMPTY,
    ROOT,
    SCRATCH,
    Command,
    corpus_files,
    offline_tiktoken,
    race,
    report,
    run,
)

RANKS = SCRATCH / "o200k_base.tiktoken"
GIGATOKEN = """
import os, sys, time
ranks, path, threads = sys.argv[1:]
os.environ["RAYON_NUM_THREADS"] = threads
import gigatoken
tokenizer = gigatoken.Tokenizer.from_tiktoken(ranks)
if threads != "1":
    import awkward  # or encode_batch would, on the clock
text = open(path, "rb").read()
start = time.perf_counter()
ids = tokenizer.encode(text) if threads == "1" else tokenizer.encode_batch([text])[0]
print(len(ids), (time.perf_counter() - start) * 1000)
"""


def sample(name: str, text: bytes, times: int = 1) -> Path:
    path = SCRATCH / f"tokens-{name}.txt"
    path.write_bytes(text.decode(errors="ignore").encode() * times)
    return path


def ours(path: Path, threads: int = 1) -> Command:
    return ["ctx-tokens", "-j", threads, path]


def count(path: Path) -> int:
    return int(run(ours(path)).split()[0])


def start_up(text: bytes) -> None:
    line, prompt = sample("line", b"Can I still return order 4411?\n"), sample("4k", text[:16000])
    times = race({"empty": EMPTY, "line": ["<", line, "ctx-tokens"], "prompt": ours(prompt)})
    for name, what in [("line", "one line"), ("prompt", f"{count(prompt)} tokens")]:
        ratio = times[name].ms / times["empty"].ms
        figure = f"{times[name].ms:.2f} ms, {ratio:.2f} times an empty process"
        report(what, figure, "at most 2" if name == "line" else "", ratio <= 2)


def beside_tiktoken(path: Path) -> None:
    encoding, text, wanted = (
        tiktoken.get_encoding("o200k_base"),
        path.read_bytes().decode(),
        count(path),
    )
    pairs = []
    for _ in range(5):
        start = time.perf_counter()
        ids = encoding.encode_ordinary(text)
        theirs = (time.perf_counter() - start) * 1000
        assert len(ids) == wanted
        pairs.append((race({"ours": ours(path)}, 3)["ours"].ms, theirs))
    mine, theirs = (statistics.median(times) for times in zip(*pairs, strict=True))
    figure = f"{mine:.0f} ms; tiktoken's encode {theirs:.0f} ms, {theirs / mine:.1f} times"
    report("the corpus, one thread", figure, "at least 20", theirs >= 20 * mine)


def beside_gigatoken(name: str, path: Path, threads: int) -> None:
    peer: Command = [sys.executable, "-c", GIGATOKEN, RANKS, path, threads]
    runs = [run(peer).split() for _ in range(3)]
    assert int(runs[0][0]) == count(path)
    alone = statistics.median(float(ms) for _, ms in runs)
    mine, theirs = race({"ours": ours(path, threads), "theirs": peer}, 3).values()
    figure = (
        f"{mine.ms:.1f} ms, {mine.peak_mb:.0f} MB; gigatoken {theirs.ms:.0f} ms, "
        f"{theirs.peak_mb:.0f} MB (its encode alone {alone:.1f} ms)"
    )
    report(f"{name}, {threads} thread(s)", figure, "ahead", mine.ms < theirs.ms)


def at_ten_times(name: str, text: bytes, *options: str) -> None:
    paths = [sample("once", text), sample("tenfold", text, 10)]
    once, ten = race({path.name: [*ours(path), *options] for path in paths}, 3).values()
    figure = f"{once.ms:.0f} to {ten.ms:.0f} ms, {once.peak_mb:.0f} to {ten.peak_mb:.0f} MB"
    report(f"{name}, and ten times as much", figure)
    paths[1].unlink()


def main() -> None:
    offline_tiktoken()
    shipped = ROOT / "lib" / "token" / "vocab" / f"{RANKS.name}.gz"
    RANKS.write_bytes(gzip.decompress(shipped.read_bytes()))
    text = b"".join(path.read_bytes() for path in corpus_files())
    sizes = {"1 KB": text[:1000], "1 MB": text[:1_000_000], f"{len(text) / 1e6:.0f} MB": text}
    start_up(text)
    beside_tiktoken(sample("corpus", text))
    for name, part in sizes.items():
        for threads in (1, 2):
            beside_gigatoken(name, sample("part", part), threads)
    at_ten_times("the corpus", text)
    at_ten_times("the corpus with --ids", text, "--ids")
    at_ten_times("a million times 'a'", b"a" * 1_000_000)


if __name__ == "__main__":
    main()
