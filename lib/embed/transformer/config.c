#include "embed/transformer/config.h"

#include "base/file.h"
#include "base/path.h"
#include "embed/model.h"

#include <fnmatch.h>
#include <string.h>

enum { LEAST_WINDOW = 2 * TEMPLATE_PARTS };

const char *const transformer_files[] = {"config.json",
                                         "tokenizer.json",
                                         "tokenizer_config.json",
                                         "modules.json",
                                         "sentence_bert_config.json",
                                         "config_sentence_transformers.json",
                                         "1_Pooling/config.json",
                                         "README.md",
                                         "model.safetensors",
                                         NULL};

/* Models that need prefixes, and say so only in prose. */
static const struct {
    const char *names, *query, *passage;
} known_prefixes[] = {
    {"?(*[-_ ])e5-@(small|base|large)!(*instruct*)", "query: ", "passage: "},
    {"?(*[-_ ])bge-@(small|base|large)-en*",
     "Represent this sentence for searching relevant passages: ", ""},
    {"?(*[-_ ])bge-@(small|base|large)-zh!(*noinstruct*)", "为这个句子生成表示以用于检索相关文章：",
     ""},
};

typedef struct {
    Arena *arena;
    const char *folder;
    TransformerConfig *config;
    Place place; /* the file last read */
    const Json *json;
    Error *err;
} Reader;

#define REFUSE(reader, ...) FAIL_AT((reader)->err, (reader)->place, "bad_model", __VA_ARGS__)

bool is_transformer_folder(Arena *arena, const char *folder)
{
    Error unreadable;
    const char *path = path_join(arena, folder, "config.json");
    const Json *config = json_read_file(arena, path, &unreadable);
    return config ? json_get(config, "model_type") &&
                        !str_equal(json_string(json_get(config, "model_type")), "model2vec")
                  : path_exists(path_join(arena, folder, "1_Pooling"));
}

/* Sets `json`, to NULL if the file is not there and need not be. */
static bool read_file(Reader *r, const char *name, bool required)
{
    r->place = (Place){path_join(r->arena, r->folder, name), 0};
    bool wanted = required || path_exists(r->place.file);
    r->json = wanted ? json_read_file(r->arena, r->place.file, r->err) : NULL;
    return r->json || !wanted;
}

static const char *text_of(const Reader *r, const char *key, const char *otherwise)
{
    const char *text = json_string(json_get(r->json, key));
    return text ? text : otherwise;
}

static bool read_size(const Reader *r, const char *key, uint32_t most, uint32_t *size)
{
    int64_t value;
    if (!json_integer(json_get(r->json, key), &value) || value < 1 || value > most)
        return REFUSE(r, "%s must be a whole number from 1 to %u", key, most);
    *size = (uint32_t)value;
    return true;
}

static bool read_architecture(const Reader *r)
{
    const char *type = text_of(r, "model_type", "nameless");
    const char *activation = text_of(r, "hidden_act", "gelu");
    const char *positions = text_of(r, "position_embedding_type", "absolute");
    const char *class = json_string(json_first(json_get(r->json, "architectures")));
    if (!str_equal(type, "bert") && !str_equal(type, "xlm-roberta"))
        return REFUSE(r,
                      "ctx runs bert and xlm-roberta models, not %.40s; serve this one and give "
                      "its URL instead",
                      type);
    if (!str_starts(activation, "gelu"))
        return REFUSE(r, "hidden_act is %.40s, and ctx has only gelu", activation);
    if (!str_equal(positions, "absolute"))
        return REFUSE(r, "position_embedding_type is %.40s, and ctx has only absolute", positions);
    if (json_true(json_get(r->json, "is_decoder")) || json_get(r->json, "auto_map"))
        return REFUSE(r, "it is a decoder, or needs code of its own; serve it and give its URL");
    /* RoBERTa counts positions from just past its padding token, which is 1. */
    r->config->first_position = str_equal(type, "bert") ? 0 : 2;
    if (class && str_ends(class, "ForSequenceClassification"))
        r->config->pooling = POOL_CLASSIFY;
    return true;
}

static bool read_shape(const Reader *r)
{
    TransformerConfig *c = r->config;
    const Json *epsilon = json_get(r->json, "layer_norm_eps");
    if (!read_size(r, "hidden_size", EMBED_DIMENSION_LIMIT, &c->width) ||
        !read_size(r, "intermediate_size", 4 * EMBED_DIMENSION_LIMIT, &c->inner_width) ||
        !read_size(r, "num_hidden_layers", 128, &c->layers) ||
        !read_size(r, "num_attention_heads", c->width, &c->heads) ||
        !read_size(r, "vocab_size", 1 << 24, &c->vocabulary) ||
        !read_size(r, "type_vocab_size", 256, &c->types) ||
        !read_size(r, "max_position_embeddings", 1 << 15, &c->positions))
        return false;
    if (c->width % c->heads)
        return REFUSE(r, "hidden_size is not a multiple of num_attention_heads");
    if (c->positions < c->first_position + LEAST_WINDOW)
        return REFUSE(r, "max_position_embeddings leaves no room for a text");
    if (epsilon && !(json_number(epsilon) > 0 && json_number(epsilon) < 1))
        return REFUSE(r, "layer_norm_eps must be between 0 and 1");
    c->epsilon = epsilon ? (float)json_number(epsilon) : 1e-12F;
    c->window = c->positions - c->first_position;
    return true;
}

/* sentence-transformers' own limit stands before the tokenizer's. */
static bool read_window(Reader *r)
{
    if (!read_file(r, "sentence_bert_config.json", false))
        return false;
    r->config->lowercase = json_true(json_get(r->json, "do_lower_case"));
    const Json *most = json_get(r->json, "max_seq_length");
    if (json_missing(most)) {
        if (!read_file(r, "tokenizer_config.json", false))
            return false;
        most = json_get(r->json, "model_max_length");
    }
    if (json_missing(most) || json_number(most) >= r->config->window)
        return true;
    if (json_number(most) < LEAST_WINDOW)
        return REFUSE(r, "%s must be a number, %d or more", json_key(most), LEAST_WINDOW);
    r->config->window = (uint32_t)json_number(most);
    return true;
}

static bool read_pooling_mode(const Reader *r)
{
    /* Vectors are normalised, so dividing a sum by the length or by its root is the same. */
    static const struct {
        const char *name, *flag;
        Pooling pooling;
    } modes[] = {{"mean", "mean_tokens", POOL_MEAN},
                 {"mean_sqrt_len_tokens", "mean_sqrt_len_tokens", POOL_MEAN},
                 {"cls", "cls_token", POOL_FIRST},
                 {"max", "max_tokens", POOL_MAX}};
    size_t chosen = 0, known = 0;
    JSON_EACH (member, r->json) {
        const char *key = json_key(member);
        if (!key || !str_starts(key, "pooling_mode") || !(json_true(member) || json_string(member)))
            continue;
        chosen++;
        for (size_t i = 0; i < COUNT_OF(modes); i++) {
            if (str_equal(json_string(member), modes[i].name) ||
                str_equal(key, str_format(r->arena, "pooling_mode_%s", modes[i].flag))) {
                r->config->pooling = modes[i].pooling;
                known++;
            }
        }
    }
    const Json *with_prefix = json_get(r->json, "include_prompt");
    return (chosen == 1 && known == 1 && (!with_prefix || json_true(with_prefix))) ||
           REFUSE(r, "ctx pools all the tokens in one way: by the mean, the first or the maximum");
}

/* A folder without modules.json is pooled by the mean, as sentence-transformers would. */
static bool read_pooling(Reader *r)
{
    bool pooled = false;
    if (!read_file(r, "modules.json", false))
        return false;
    JSON_EACH (module, r->json) {
        const char *type = json_string(json_get(module, "type"));
        const char *kind = type && strrchr(type, '.') ? strrchr(type, '.') + 1 : "nameless";
        pooled |= str_equal(kind, "Pooling");
        if (names_find((const char *const[]){"Transformer", "Pooling", "Normalize", NULL}, kind) <
            0)
            return REFUSE(r, "ctx cannot run its %.40s module; serve it and give its URL", kind);
    }
    return read_file(r, "1_Pooling/config.json", pooled) && (!r->json || read_pooling_mode(r));
}

/* What the model may be called: by its folder, by its configuration, and by its card. */
static Strings model_names(const Reader *r, const char *configured)
{
    Arena *arena = r->arena;
    const char *above = path_folder(arena, r->folder);
    bool in_cache = str_equal(path_name(arena, above), "snapshots");
    Strings names = {0};
    LIST_PUSH(arena, &names, path_name(arena, in_cache ? path_folder(arena, above) : r->folder));
    LIST_PUSH(arena, &names, path_name(arena, configured));
    Span card;
    Error absent;
    const char *mark = "\nmodel-index:\n- name:";
    const char *name =
        file_read_text(arena, path_join(arena, r->folder, "README.md"), &card, &absent)
            ? strstr(card.data, mark)
            : NULL;
    if (name) {
        name += strlen(mark);
        LIST_PUSH(arena, &names, str_of(arena, (Span){name, strcspn(name, "\n")}));
    }
    return names;
}

static bool set_prefixes(const Reader *r, const char *query, const char *passage)
{
    if (strlen(query) >= PREFIX_BYTES || strlen(passage) >= PREFIX_BYTES)
        return REFUSE(r, "a prompt is longer than the limit of %d bytes", PREFIX_BYTES - 1);
    memcpy(r->config->query_prefix, query, strlen(query));
    memcpy(r->config->passage_prefix, passage, strlen(passage));
    return true;
}

/* The first of the named prompts that is not empty. `names` ends with NULL. */
static const char *first_prompt(const Json *prompts, const char *const *names)
{
    for (; *names; names++) {
        const char *prompt = json_string(json_get(prompts, *names));
        if (prompt && *prompt)
            return prompt;
    }
    return "";
}

static bool read_prefixes(Reader *r, const char *configured_name)
{
    if (!read_file(r, "config_sentence_transformers.json", false))
        return false;
    const Json *prompts = json_get(r->json, "prompts");
    const char *usual = text_of(r, "default_prompt_name", NULL);
    const char *query = first_prompt(prompts, (const char *const[]){"query", usual, NULL});
    const char *passage =
        first_prompt(prompts, (const char *const[]){"document", "passage", "corpus", usual, NULL});
    Strings names = *query || *passage ? (Strings){0} : model_names(r, configured_name);
    LIST_EACH (name, &names) {
        for (size_t i = 0; i < COUNT_OF(known_prefixes); i++) {
            if (fnmatch(known_prefixes[i].names, *name, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
                return set_prefixes(r, known_prefixes[i].query, known_prefixes[i].passage);
        }
    }
    return set_prefixes(r, query, passage);
}

/* `id` is a special token's, or NULL for the next text. False if it does not fit the model. */
static bool add_part(TransformerConfig *config, const Json *id, double type, size_t *texts)
{
    Template *template = &config->template;
    int64_t number = 0;
    if (template->count == TEMPLATE_PARTS || type < 0 || type >= config->types ||
        (id && (!json_integer(id, &number) || number < 0 || number >= config->vocabulary)))
        return false;
    template->parts[template->count].id = id           ? (uint32_t)number
                                          : (*texts)++ ? SECOND_TEXT
                                                       : FIRST_TEXT;
    template->parts[template->count++].type = (uint32_t)type;
    return true;
}

static bool add_listed_parts(TransformerConfig *config, const Json *processor, bool pair,
                             size_t *texts)
{
    JSON_EACH (part, json_get(processor, pair ? "pair" : "single")) {
        const char *name = json_string(json_get(json_get(part, "SpecialToken"), "id"));
        const Json *ids =
            name ? json_get(json_get(json_get(processor, "special_tokens"), name), "ids") : NULL;
        if ((name && json_count(ids) != 1) ||
            !add_part(config, json_first(ids), json_number(json_get(json_first(part), "type_id")),
                      texts))
            return false;
    }
    return true;
}

/* Older files name only the two special tokens, each as [text, id]. */
static bool add_implied_parts(TransformerConfig *c, const Json *processor, bool pair, size_t *texts)
{
    bool roberta = str_equal(json_string(json_get(processor, "type")), "RobertaProcessing");
    const Json *start = json_next(json_first(json_get(processor, "cls")));
    const Json *end = json_next(json_first(json_get(processor, "sep")));
    return start && end && add_part(c, start, 0, texts) && add_part(c, NULL, 0, texts) &&
           add_part(c, end, 0, texts) &&
           (!pair || ((!roberta || add_part(c, end, 0, texts)) &&
                      add_part(c, NULL, !roberta, texts) && add_part(c, end, !roberta, texts)));
}

static bool read_template(Reader *r, const Json *tokenizer)
{
    const Json *processor = json_get(tokenizer, "post_processor");
    bool pair = r->config->pooling == POOL_CLASSIFY;
    size_t texts = 0;
    r->place.file = path_join(r->arena, r->folder, "tokenizer.json");
    bool ok = json_get(processor, "single") ? add_listed_parts(r->config, processor, pair, &texts)
                                            : add_implied_parts(r->config, processor, pair, &texts);
    return (ok && texts == (pair ? 2 : 1) && r->config->template.count > texts) ||
           REFUSE(r, "its post_processor does not give special tokens that fit config.json");
}

static bool read_design(Reader *r)
{
    *r->config = (TransformerConfig){0};
    return read_file(r, "config.json", true) && read_architecture(r) && read_shape(r);
}

bool transformer_design_check(Arena *arena, const char *folder, Error *err)
{
    TransformerConfig config;
    return read_design(&(Reader){arena, folder, &config, .err = err});
}

bool transformer_config_read(Arena *arena, const char *folder, const Json *tokenizer,
                             TransformerConfig *config, Error *err)
{
    Reader r = {arena, folder, config, .err = err};
    if (!read_design(&r))
        return false;
    const char *name = text_of(&r, "_name_or_path", "nameless");
    return read_window(&r) &&
           (config->pooling == POOL_CLASSIFY || (read_pooling(&r) && read_prefixes(&r, name))) &&
           (!tokenizer || read_template(&r, tokenizer));
}
