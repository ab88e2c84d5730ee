"""Compares our vectors from a static model with those of the model2vec package."""

import json
import random
import sys

import numpy as np
from common import SCRATCH, corpus_files, report, run, static_model
from model2vec import StaticModel
from model2vec.model import quantize_model

ODD = [
    *"aB9 \t\n'-_.,$é\u0130ßΣ退款한ก😀\u00a0\u200b\u0301\ufffd\u2014\x07",
    "[UNK]",
    "[CLS]",
    "x" * 120,
]


def main() -> None:
    chance = random.Random(1)
    texts = [path.read_text()[: chance.choice([80, 800, 8000])] for path in corpus_files()]
    texts += ["".join(chance.choices(ODD, k=chance.randrange(40))) for _ in range(3000)]
    texts += ["".join(chance.choices(ODD, k=2000)) for _ in range(50)]
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)

    folders = {"as published": static_model()}
    for kind in ("float32", "int8"):
        folders[kind] = SCRATCH / f"model-{kind}"
        changed = quantize_model(StaticModel.from_pretrained(static_model()), quantize_to=kind)
        changed.save_pretrained(folders[kind])
    worst = 0.0
    for name, folder in folders.items():
        theirs = StaticModel.from_pretrained(folder).encode(texts, normalize=True)
        ours = np.array([json.loads(line) for line in run(["embed", folder], lines).splitlines()])
        gap = float(np.abs(ours - theirs).max())
        worst = max(worst, gap)
        report(f"largest difference over {len(texts)} texts, {name}", f"{gap:.1e}")
    sys.exit(worst > 1e-3)


if __name__ == "__main__":
    main()
