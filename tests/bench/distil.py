"""usage: distil.py FOLDER

Writes a Model2Vec model made from all-MiniLM-L6-v2, for machines that cannot fetch a ready one:
each piece's output on its own, cut to 256 principal components and weighted by its rarity.
"""

import sys

import numpy as np
from minilm import EMBEDDER, Bert
from model2vec import StaticModel

DIMENSION = 256


def main(folder: str) -> None:
    bert = Bert(EMBEDDER)
    tokenizer = bert.tokenizer
    pieces = np.arange(tokenizer.get_vocab_size())
    first, last = (np.full_like(pieces, tokenizer.token_to_id(t)) for t in ("[CLS]", "[SEP]"))
    batches = np.array_split(np.stack([first, pieces, last], 1), 100)
    rows = np.concatenate([bert.states(batch).mean(1) for batch in batches])
    rows -= rows.mean(0)
    rows = rows @ np.linalg.eigh(rows.T @ rows)[1][:, ::-1][:, :DIMENSION]

    # The vocabulary is in order of frequency once past its reserved and one-character pieces.
    rank = np.maximum(pieces - tokenizer.token_to_id("the"), 0) + 2
    share = (1 / rank) / np.log(len(pieces))
    weights = 1e-4 / (1e-4 + share)
    model = StaticModel(
        rows.astype(np.float16), tokenizer, normalize=True, weights=weights.astype(np.float32)
    )
    model.save_pretrained(folder)


if __name__ == "__main__":
    main(sys.argv[1])
