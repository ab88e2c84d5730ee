"""Converts a small Llama or BERT model from the Hugging Face layout to GGUF, for llama.cpp.

usage: convert.py FOLDER OUTPUT

llama.cpp's own converter needs PyTorch, which is many times larger than the models tested here.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np

Config = dict[str, Any]


def read_tensors(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    """Reads safetensors here, since NumPy, and so their library, has no bfloat16."""
    data = np.memmap(path, mode="r")
    start = 8 + int(data[:8].view("<u8")[0])
    for name, entry in json.loads(data[8:start].tobytes()).items():
        if name == "__metadata__" or name.endswith("position_ids"):
            continue
        first, last = entry["data_offsets"]
        values = np.frombuffer(
            data[start + first : start + last], {"F32": "<f4", "BF16": "<u2"}[entry["dtype"]]
        )
        if entry["dtype"] == "BF16":
            values = (values.astype("<u4") << 16).view("<f4")
        yield name, values.reshape(entry["shape"])


def add_tokens(writer: gguf.GGUFWriter, tokenizer: Config, tokens: list[str]) -> None:
    special = {token["id"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_token_list(tokens)
    writer.add_token_types(
        [
            gguf.TokenType.CONTROL if i in special else gguf.TokenType.NORMAL
            for i in range(len(tokens))
        ]
    )


def describe_llama(writer: gguf.GGUFWriter, config: Config, tokenizer: Config) -> None:
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    vocabulary = tokenizer["model"]["vocab"]
    add_tokens(writer, tokenizer, sorted(vocabulary, key=vocabulary.get))
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(config["chat_template"])


def describe_bert(writer: gguf.GGUFWriter, config: Config, tokenizer: Config) -> None:
    def spell(token: str) -> str:
        """WordPiece marks the pieces that continue a word; llama.cpp, those that start one."""
        if token.startswith("[") and token.endswith("]"):
            return token
        return token[2:] if token.startswith("##") else "\u2581" + token

    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.RANK if ranks(config) else gguf.PoolingType.MEAN)
    writer.add_token_type_count(config["type_vocab_size"])
    writer.add_tokenizer_model("bert")
    vocabulary = tokenizer["model"]["vocab"]
    add_tokens(writer, tokenizer, [spell(t) for t in sorted(vocabulary, key=vocabulary.get)])
    # A pair to rank then reads [CLS] query [SEP] text [SEP], as it did in training.
    writer.add_bos_token_id(vocabulary["[CLS]"])
    writer.add_eos_token_id(vocabulary["[SEP]"])
    writer.add_sep_token_id(vocabulary["[SEP]"])
    writer.add_add_eos_token(True)
    writer.add_add_sep_token(False)


def ranks(config: Config) -> bool:
    return config["architectures"] == ["BertForSequenceClassification"]


def interleave_heads(weights: np.ndarray, heads: int) -> np.ndarray:
    """llama.cpp rotates adjacent dimensions, where Hugging Face rotates a head's two halves."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def main() -> None:
    folder, output = map(Path, sys.argv[1:])
    config, tokenizer, tokenizer_config = (
        json.loads((folder / f"{name}.json").read_text())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    config = tokenizer_config | config
    architecture, describe = {
        "llama": (gguf.MODEL_ARCH.LLAMA, describe_llama),
        "bert": (gguf.MODEL_ARCH.BERT, describe_bert),
    }[config["model_type"]]
    writer = gguf.GGUFWriter(output, config["model_type"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    describe(writer, config, tokenizer)

    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    head = {"pooler.dense": "cls", "classifier": "cls.output"}
    for name, values in read_tensors(folder / "model.safetensors"):
        stem, suffix = name.removeprefix("bert.").rsplit(".", 1)
        if stem in head and not ranks(config):
            continue
        if stem.endswith("q_proj"):
            values = interleave_heads(values, config["num_attention_heads"])
        elif stem.endswith("k_proj"):
            values = interleave_heads(values, config["num_key_value_heads"])
        if values.ndim == 2 and ".layer" in f".{stem}":
            values = values.astype("<f2")
        writer.add_tensor(f"{head.get(stem) or names[stem]}.{suffix}", values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main()
