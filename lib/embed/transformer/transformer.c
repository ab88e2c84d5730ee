#include "embed/transformer/transformer.h"

#include "base/os.h"
#include "embed/transformer/encoder.h"
#include "embed/transformer/folder.h"

#include <math.h>
#include <string.h>

typedef struct {
    const uint32_t *ids;
    size_t count;
} Ids;

/* The windows of some texts. */
typedef struct {
    Arena *arena;
    Transformer *model;
    LIST(Sequence) sequences;
    LIST(size_t) owners; /* the text that each is of */
} Windows;

static Ids tokenize(const Windows *windows, Span text)
{
    Transformer *model = windows->model;
    text = model->network.config.lowercase ? pieces_lowercase(windows->arena, text) : text;
    const PieceIds *found = pieces_encode(model->tokenizer, text);
    uint32_t *ids = NEW_ARRAY(windows->arena, uint32_t, found->count + 1);
    for (size_t i = 0; i < found->count; i++)
        ids[i] = found->items[i];
    return (Ids){ids, found->count};
}

static size_t room_for_text(const TransformerConfig *config)
{
    return config->window - config->template.count + (config->pooling == POOL_CLASSIFY ? 2 : 1);
}

static InputToken *add_ids(InputToken *end, Ids ids, uint32_t type)
{
    for (size_t i = 0; i < ids.count; i++)
        *end++ = (InputToken){ids.ids[i], type};
    return end;
}

/* `lead` opens every window: a prefix, or for a cross-encoder the query. */
static void add_window(Windows *windows, size_t owner, Ids lead, Ids text)
{
    const TransformerConfig *config = &windows->model->network.config;
    const Template *template = &config->template;
    bool pair = config->pooling == POOL_CLASSIFY;
    InputToken *tokens =
        NEW_ARRAY(windows->arena, InputToken, template->count + lead.count + text.count);
    InputToken *end = tokens;
    for (size_t i = 0; i < template->count; i++) {
        uint32_t id = template->parts[i].id, type = template->parts[i].type;
        if (id == FIRST_TEXT)
            end = add_ids(end, lead, type);
        if (id == (pair ? SECOND_TEXT : FIRST_TEXT))
            end = add_ids(end, text, type);
        if (id != FIRST_TEXT && id != SECOND_TEXT)
            *end++ = (InputToken){id, type};
    }
    float *result = NEW_ARRAY(windows->arena, float, pair ? 1 : config->width);
    LIST_PUSH(windows->arena, &windows->sequences,
              (Sequence){tokens, (size_t)(end - tokens), result});
    LIST_PUSH(windows->arena, &windows->owners, owner);
}

/* A lead that leaves too little room for the text is cut, but to no less than half the window. */
static void add_windows(Windows *windows, size_t owner, Ids lead, Ids text)
{
    size_t room = room_for_text(&windows->model->network.config);
    size_t most_lead = room - (text.count < room / 2 ? text.count : room / 2);
    lead.count = lead.count < most_lead ? lead.count : most_lead;
    room -= lead.count;
    do {
        size_t count = text.count < room ? text.count : room;
        add_window(windows, owner, lead, (Ids){text.ids, count});
        text = (Ids){text.ids + count, text.count - count};
    } while (text.count);
}

static void run(const Windows *windows, size_t threads)
{
    encoder_run(&windows->model->network, fastest_kernels(), windows->sequences.items,
                windows->sequences.count, threads ? threads : os_core_count());
}

static void *open_embedder(Arena *arena, EmbedderSpec *spec, Error *err)
{
    Transformer *model = transformer_open(arena, spec->location, err);
    if (!model)
        return NULL;
    if (model->network.config.pooling == POOL_CLASSIFY) {
        error_set_at(
            err, (Place){spec->location, 0}, "bad_model",
            "its config.json is a cross-encoder's, which gives no vectors; that is for --rerank");
        return NULL;
    }
    spec->location = model->folder;
    return embedder_spec_set_digest(spec, model->digest, err) &&
                   embedder_spec_set_dimension(spec, model->network.config.width, err)
               ? model
               : NULL;
}

static void add_scaled(float *sums, const float *vector, size_t dimension, double length)
{
    double squares = 0;
    for (size_t i = 0; i < dimension; i++)
        squares += (double)vector[i] * vector[i];
    double scale = squares > 0 ? length / sqrt(squares) : 0;
    for (size_t i = 0; i < dimension; i++)
        sums[i] += (float)(vector[i] * scale);
}

/* A short first line is most often a title, which says what every window of the text is about. */
static void add_passage(Windows *windows, size_t owner, Ids prefix, Span source, Ids text)
{
    size_t room = room_for_text(&windows->model->network.config);
    Span line = {0};
    Ids title = {0};
    if (prefix.count + text.count > room && span_next(&source, '\n', &line))
        title = tokenize(windows, line);
    size_t count = title.count < text.count && title.count <= room / 4 ? title.count : 0;
    uint32_t *lead = NEW_ARRAY(windows->arena, uint32_t, prefix.count + count + 1);
    memcpy(lead, prefix.ids, prefix.count * sizeof *lead);
    memcpy(lead + prefix.count, text.ids, count * sizeof *lead);
    add_windows(windows, owner, (Ids){lead, prefix.count + count},
                (Ids){text.ids + count, text.count - count});
}

static bool embed(void *model, EmbedBatch *batch, Error *err)
{
    (void)err;
    Windows windows = {arena_new(), model};
    const TransformerConfig *config = &windows.model->network.config;
    Ids prefix = tokenize(&windows,
                          span_of(batch->is_query ? config->query_prefix : config->passage_prefix));
    for (size_t i = 0; i < batch->count; i++) {
        Ids text = tokenize(&windows, batch->texts[i]);
        if (text.count)
            add_passage(&windows, i, prefix, batch->texts[i], text);
    }
    run(&windows, batch->spec->threads);
    for (size_t i = 0; i < windows.sequences.count; i++) {
        const Sequence *window = &windows.sequences.items[i];
        add_scaled(embed_batch_vector(batch, windows.owners.items[i]), window->result,
                   config->width, (double)window->count);
    }
    arena_free(windows.arena);
    return true;
}

static void *open_reranker(Arena *arena, const char *location, Error *err)
{
    Transformer *model = transformer_open(arena, location, err);
    if (!model || model->network.config.pooling == POOL_CLASSIFY)
        return model;
    error_set_at(
        err, (Place){location, 0}, "bad_model",
        "its config.json is not a cross-encoder's; a model that gives vectors is for --embed");
    return NULL;
}

static bool score(const Reranker *reranker, Arena *arena, const RerankBatch *batch, double *scores,
                  Error *err)
{
    Windows windows = {arena, reranker->loaded};
    Ids query = tokenize(&windows, span_of(batch->query));
    for (size_t i = 0; i < batch->count; i++) {
        add_windows(&windows, i, query, tokenize(&windows, batch->texts[i]));
        scores[i] = -INFINITY;
    }
    run(&windows, 0);
    for (size_t i = 0; i < windows.sequences.count; i++) {
        float logit = *windows.sequences.items[i].result;
        if (!isfinite(logit))
            return FAIL(err, STATUS_FAILED, "bad_model", "%s gave a score that is not finite",
                        reranker->location);
        scores[windows.owners.items[i]] = fmax(scores[windows.owners.items[i]], logit);
    }
    return true;
}

const EmbedderBackEnd transformer_embedder = {.weight = 0.6, .slow = true, open_embedder, embed};
const RerankerBackEnd transformer_reranker = {score, open_reranker};
