"""usage: distil.py FOLDER

Writes a Model2Vec model made from all-MiniLM-L6-v2, for machines that cannot fetch a ready one:
each piece's output on its own, cut to 256 principal components and weighted by its rarity.
"""

import sys

import numpy as np
from huggingface_hub import hf_hub_download
from model2vec import StaticModel
from safetensors.numpy import load_file
from tokenizers import Tokenizer

TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
LAYERS, HEADS, DIMENSION = 6, 12, 256


class Bert:
    def __init__(self) -> None:
        self.tensors = load_file(hf_hub_download(TEACHER, "model.safetensors"))

    def dense(self, name: str, x: np.ndarray) -> np.ndarray:
        flat = x.reshape(-1, x.shape[-1]) @ self.tensors[f"{name}.weight"].T
        return flat.reshape(*x.shape[:-1], -1) + self.tensors[f"{name}.bias"]

    def norm(self, name: str, x: np.ndarray) -> np.ndarray:
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-12)
        return x * self.tensors[f"{name}.LayerNorm.weight"] + self.tensors[f"{name}.LayerNorm.bias"]

    def layer(self, name: str, x: np.ndarray) -> np.ndarray:
        query, key, value = (
            self.dense(f"{name}.attention.self.{part}", x)
            .reshape(*x.shape[:2], HEADS, -1)
            .swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        logits = query @ key.swapaxes(2, 3) / query.shape[-1] ** 0.5
        heed = np.exp(logits - logits.max(-1, keepdims=True))
        mixed = (heed / heed.sum(-1, keepdims=True) @ value).swapaxes(1, 2).reshape(x.shape)
        x = self.norm(
            f"{name}.attention.output", x + self.dense(f"{name}.attention.output.dense", mixed)
        )
        wide = self.dense(f"{name}.intermediate.dense", x)
        wide *= 0.5 * (1 + np.tanh(0.7978846 * (wide + 0.044715 * wide * wide * wide)))
        return self.norm(f"{name}.output", x + self.dense(f"{name}.output.dense", wide))

    def encode(self, ids: np.ndarray) -> np.ndarray:
        x = self.tensors["embeddings.word_embeddings.weight"][ids]
        x += self.tensors["embeddings.position_embeddings.weight"][: ids.shape[1]]
        x += self.tensors["embeddings.token_type_embeddings.weight"][0]
        x = self.norm("embeddings", x)
        for number in range(LAYERS):
            x = self.layer(f"encoder.layer.{number}", x)
        return x.mean(1)


def main(folder: str) -> None:
    tokenizer = Tokenizer.from_file(hf_hub_download(TEACHER, "tokenizer.json"))
    pieces = np.arange(tokenizer.get_vocab_size())
    first, last = (np.full_like(pieces, tokenizer.token_to_id(t)) for t in ("[CLS]", "[SEP]"))
    bert = Bert()
    batches = np.array_split(np.stack([first, pieces, last], 1), 100)
    rows = np.concatenate([bert.encode(batch) for batch in batches])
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
