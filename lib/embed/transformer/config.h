/* What a Hugging Face folder says of its transformer: its shape, and how it is to be used. */
#ifndef CTX_EMBED_TRANSFORMER_CONFIG_H
#define CTX_EMBED_TRANSFORMER_CONFIG_H

#include "base/json/json.h"

enum { TEMPLATE_PARTS = 8, PREFIX_BYTES = 512 };

typedef enum { POOL_MEAN, POOL_FIRST, POOL_MAX, POOL_CLASSIFY } Pooling;

/* In place of a special token's id. */
#define FIRST_TEXT UINT32_MAX
#define SECOND_TEXT (UINT32_MAX - 1)

/* How one text, or a pair, is set among special tokens. */
typedef struct {
    uint32_t count;
    struct {
        uint32_t id, type;
    } parts[TEMPLATE_PARTS];
} Template;

/* Kept in the cache as it is, so it holds no pointer. */
typedef struct {
    uint32_t width, inner_width, layers, heads;
    uint32_t vocabulary, types, positions, first_position;
    uint32_t window;  /* the most tokens at once, special ones included */
    uint32_t pooling; /* POOL_CLASSIFY for a cross-encoder */
    uint32_t lowercase;
    float epsilon;
    Template template;
    char query_prefix[PREFIX_BYTES], passage_prefix[PREFIX_BYTES];
} TransformerConfig;

/* Every file that the model is read from, relative to its folder: config.json first, the weights
 * last, and then NULL. */
extern const char *const transformer_files[];

/* Whether the folder's config.json is a transformer's, as against a static model's. */
bool is_transformer_folder(Arena *arena, const char *folder);

/* Fails if config.json alone shows that ctx cannot run the model. */
bool transformer_design_check(Arena *arena, const char *folder, Error *err);

/* Fails for any model that ctx would run wrongly. `tokenizer` is the folder's tokenizer.json, or
 * NULL to leave the template empty. */
bool transformer_config_read(Arena *arena, const char *folder, const Json *tokenizer,
                             TransformerConfig *config, Error *err);

#endif
