"""How much of the exact top 10 by cosine the quantised search keeps, on the speed corpus."""

import random

import numpy as np
from common import SCRATCH, corpus_chunks, records, report, run, static_model, write_documents
from model2vec import StaticModel


def main() -> None:
    chunks = corpus_chunks()
    texts = sorted({chunk["text"] for chunk in chunks})
    headings = sorted({(chunk.get("title") or "").split(" > ")[-1] for chunk in chunks})
    queries = random.Random(1).sample(
        [h for h in headings if h.isascii() and h.count(" ") > 2], 500
    )

    lines, index = write_documents([{"text": text} for text in texts]), SCRATCH / "meaning.db"
    run(["ctx-index", "--rebuild", "--embed", static_model(), "-o", index, lines])
    model = StaticModel.from_pretrained(static_model(), quantize_to="float32")
    vectors = model.encode(texts, normalize=True)

    kept = 0
    plain = ["--rank", "vectors", "--keep-duplicates", "--no-variety", "-k", 10]
    for query in queries:
        cosines = vectors @ model.encode(query, normalize=True)
        found = records(run(["ctx-retrieve", "--task", query, *plain, index]), "evidence")
        # Chunks that differ only in spacing tie, and any of them will do.
        tenth = np.partition(cosines, -10)[-10] - 1e-6
        kept += sum(cosines[int(hit["doc"])] >= tenth for hit in found)
    share = kept / (10 * len(queries))
    what = f"exact top 10 kept, {len(texts):,} chunks, {len(queries)} queries"
    report(what, f"{share:.1%}", "at least 98%", share >= 0.98)


if __name__ == "__main__":
    main()
