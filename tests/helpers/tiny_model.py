"""usage: tiny_model.py FOLDER 'WORD WORD...'...

Writes a Model2Vec model in which the words of each group mean the same, groups are unrelated, and
no other word is known.
"""

import json
import struct
import sys
from pathlib import Path

folder = Path(sys.argv[1])
groups = [group.split() for group in sys.argv[2:]]
words = ["[UNK]", *(word for group in groups for word in group)]
cells = [float(word in group) for word in words for group in groups]
tensor = {"dtype": "F32", "shape": [len(words), len(groups)], "data_offsets": [0, 4 * len(cells)]}
header = json.dumps({"embeddings": tensor}).encode()
tokenizer = {
    "added_tokens": [{"id": 0, "content": "[UNK]", "normalized": False}],
    "normalizer": {"type": "BertNormalizer", "clean_text": True, "lowercase": True},
    "pre_tokenizer": {"type": "BertPreTokenizer"},
    "model": {
        "type": "WordPiece",
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "vocab": {word: number for number, word in enumerate(words)},
    },
}

folder.mkdir(parents=True, exist_ok=True)
(folder / "tokenizer.json").write_text(json.dumps(tokenizer))
(folder / "config.json").write_text('{"normalize": true}')
(folder / "model.safetensors").write_bytes(
    struct.pack("<Q", len(header)) + header + struct.pack(f"<{len(cells)}f", *cells)
)
