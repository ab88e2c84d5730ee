/* A small transformer's folder, with one file altered. The input is which file, and then either
 * (from an odd first byte) its whole content, or changes: an offset and a byte. */
#include "fuzz.h"

#include "base/buf.h"
#include "base/path.h"
#include "embed/embedder.h"
#include "embed/reranker.h"

#include <string.h>
#include <unistd.h>

enum { WIDTH = 4, POSITIONS = 20, CELLS = WIDTH * POSITIONS };

static const struct {
    const char *name, *content;
} files[] = {
    {"model.safetensors", NULL},
    {"config.json",
     "{\"model_type\":\"bert\",\"architectures\":[\"BertForSequenceClassification\"],"
     "\"hidden_size\":4,\"intermediate_size\":4,\"num_hidden_layers\":1,\"num_attention_heads\":2,"
     "\"vocab_size\":4,\"type_vocab_size\":4,\"max_position_embeddings\":20}"},
    {"tokenizer.json",
     "{\"normalizer\":{\"type\":\"Precompiled\",\"precompiled_charsmap\":"
     "\"DAAAAACAAQBhDQAAAAAAgGIA\"},"
     "\"pre_tokenizer\":{\"type\":\"Metaspace\",\"replacement\":\"▁\",\"add_prefix_space\":true},"
     "\"post_processor\":{\"cls\":[\"a\",1],\"sep\":[\"b\",2]},\"model\":{\"type\":\"Unigram\","
     "\"unk_id\":0,\"vocab\":[[\"?\",0],[\"a\",-1],[\"b\",-2],[\"▁\",-3]]}}"},
    {"modules.json", "[{\"type\":\"models.Pooling\"}]"},
    {"1_Pooling/config.json", "{\"pooling_mode_mean_tokens\":true}"},
    {"sentence_bert_config.json", "{\"max_seq_length\":16,\"do_lower_case\":true}"},
    {"config_sentence_transformers.json", "{\"prompts\":{\"document\":\"a: \"}}"},
    {"README.md", "---\nmodel-index:\n- name: e5-small\n"},
};

/* The tensors overlap, which keeps the file small. */
static void add_tensor(Buf *header, const char *part, const char *ending, int rows, int columns)
{
    buf_format(header, "%c\"%s.%s\":{\"dtype\":\"F32\",\"shape\":[%d,%d],\"data_offsets\":[0,%d]}",
               header->size ? ',' : '{', part, ending, rows, columns, 4 * rows * columns);
}

static Span weights(Arena *arena)
{
    static const char *const parts[] = {"attention.self.query",
                                        "attention.self.key",
                                        "attention.self.value",
                                        "attention.output.dense",
                                        "attention.output.LayerNorm",
                                        "intermediate.dense",
                                        "output.dense",
                                        "output.LayerNorm"};
    Buf header = buf_new(arena), file = buf_new(arena);
    add_tensor(&header, "embeddings.word_embeddings", "weight", WIDTH, WIDTH);
    add_tensor(&header, "embeddings.position_embeddings", "weight", POSITIONS, WIDTH);
    add_tensor(&header, "embeddings.token_type_embeddings", "weight", WIDTH, WIDTH);
    add_tensor(&header, "classifier", "weight", 1, WIDTH);
    add_tensor(&header, "classifier", "bias", 1, 1);
    for (size_t i = 0; i < COUNT_OF(parts) + 2; i++) {
        const char *part = i > 1 ? str_format(arena, "encoder.layer.0.%s", parts[i - 2])
                           : i   ? "pooler.dense"
                                 : "embeddings.LayerNorm";
        add_tensor(&header, part, "weight", WIDTH, strstr(part, "Norm") ? 1 : WIDTH);
        add_tensor(&header, part, "bias", WIDTH, 1);
    }
    buf_add_char(&header, '}');
    buf_add_bytes(&file, &(uint64_t){header.size}, sizeof(uint64_t));
    buf_add_span(&file, buf_span(&header));
    for (int i = 0; i < CELLS; i++)
        buf_add_bytes(&file, &(float){(float)(i * i % 7 - 3)}, sizeof(float));
    return buf_span(&file);
}

static Span altered(Arena *arena, Span content, const unsigned char *input, size_t size)
{
    if (input[0] % 2)
        return (Span){(const char *)input + 1, size - 1};
    char *bytes = str_of(arena, content);
    for (size_t i = 1; i + 2 < size; i += 3)
        bytes[(input[i] + 256U * input[i + 1]) % content.size] = (char)input[i + 2];
    return (Span){bytes, content.size};
}

void fuzz(Arena *arena, Span bytes, Error *err)
{
    const unsigned char *input = (const unsigned char *)bytes.data;
    if (!bytes.size || !path_make_folders(arena, "1_Pooling", 0700, err))
        return;
    setenv("CTX_CACHE_DIR", "/dev/null/none", 1);
    size_t chosen = input[0] / 4 % COUNT_OF(files);
    bool cross_encoder = input[0] & 2;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        Span content =
            files[i].content ? span_of(str_copy(arena, files[i].content)) : weights(arena);
        char *class = cross_encoder ? NULL : strstr(content.data, "ForSequence");
        if (class)
            *class = '_';
        /* Replacing a file makes ext4 write it out, which is most of a run. */
        unlink(files[i].name);
        fuzz_file(arena, files[i].name,
                  i == chosen ? altered(arena, content, input, bytes.size) : content);
    }
    Span texts[] = {bytes, span_of("a b ab É a a a a b b b b a a a a b b b b")};
    Embedder *embedder = cross_encoder ? NULL : embedder_open(arena, &(EmbedderSpec){"."}, err);
    const Reranker *reranker = cross_encoder ? reranker_open(arena, "./", NULL, err) : NULL;
    bool ok = (embedder && embedder_embed(embedder, arena, texts, 2, err)) ||
              (reranker && reranker_score(reranker, arena, &(RerankBatch){"a b", texts, 2}, err));
    if (!ok && bytes.size == 1 && input[0] % 2 == 0)
        abort();
}
