#include "embed/embedder.h"

#include "base/path.h"
#include "embed/fingerprint.h"
#include "embed/hub/name.h"
#include "embed/server/server.h"
#include "embed/static/static_model.h"
#include "embed/transformer/config.h"
#include "embed/transformer/transformer.h"

#include <math.h>

struct Embedder {
    EmbedderSpec spec;
    const EmbedderBackEnd *back_end;
    void *model;
    Arena *arena;
    bool watched, checked; /* its fingerprint */
};

static const EmbedderBackEnd *back_end_for(Arena *arena, const EmbedderSpec *spec, Error *err)
{
    if (is_server_url(spec->location))
        return &server_embedder;
    if (path_is_folder(spec->location))
        return is_transformer_folder(arena, spec->location) ? &transformer_embedder
                                                            : &static_embedder;
    if (spec->named && !hub_refuse_name("--embed", spec->location, err))
        return NULL;
    error_set(
        err, spec->named ? STATUS_INPUT : STATUS_FAILED, "no_model", "%s: no such folder; %s",
        spec->location,
        spec->named
            ? "--embed takes a model's folder, as ctx-model get prints it, or an http(s):// URL"
            : "if the embedding model has moved, say where with --embed");
    return NULL;
}

Embedder *embedder_open_recorded(Arena *arena, const EmbedderSpec *spec, Error *err)
{
    Embedder *embedder = NEW(arena, Embedder);
    *embedder = (Embedder){*spec, back_end_for(arena, spec, err), .arena = arena};
    if (embedder->back_end)
        embedder->model = embedder->back_end->open(arena, &embedder->spec, err);
    return embedder->model ? embedder : NULL;
}

Embedder *embedder_open(Arena *arena, const EmbedderSpec *spec, Error *err)
{
    EmbedderSpec named = *spec;
    named.named = true;
    return embedder_open_recorded(arena, &named, err);
}

const EmbedderSpec *embedder_spec(const Embedder *embedder)
{
    return &embedder->spec;
}

bool embedder_runs_threads(Arena *arena, const EmbedderSpec *spec)
{
    Error absent;
    return spec->location && back_end_for(arena, spec, &absent) == &transformer_embedder;
}

bool embedder_is_slow(const Embedder *embedder)
{
    return embedder->back_end->slow;
}

double embedder_weight(const Embedder *embedder)
{
    return embedder->back_end->weight;
}

static bool normalize(const EmbedderSpec *spec, float *vector, Error *err)
{
    double squares = 0;
    for (size_t i = 0; i < spec->dimension; i++)
        squares += (double)vector[i] * vector[i];
    double scale = squares > 0 ? 1 / __builtin_sqrt(squares) : 0;
    for (size_t i = 0; i < spec->dimension; i++)
        vector[i] = (float)(vector[i] * scale);
    return isfinite(squares) || FAIL(err, STATUS_FAILED, "bad_model",
                                     "%s gave a vector that is not finite", spec->location);
}

static const float *embed_as_given(Embedder *embedder, EmbedBatch batch, Error *err)
{
    bool ok = embedder->back_end->embed(embedder->model, &batch, err);
    for (size_t i = 0; ok && i < batch.count; i++)
        ok = normalize(batch.spec, embed_batch_vector(&batch, i), err);
    return ok ? embed_batch_vector(&batch, 0) : NULL;
}

void embedder_watch(Embedder *embedder)
{
    embedder->watched = true;
}

static bool needs_check(const Embedder *embedder)
{
    return embedder->back_end == &server_embedder && !embedder->checked &&
           (embedder->watched || embedder->spec.fingerprint);
}

/* The fingerprint's text goes last in the same request, and so costs no further round trip. */
static const float *embed_and_check(Embedder *embedder, EmbedBatch batch, Error *err)
{
    EmbedderSpec *spec = &embedder->spec;
    size_t count = batch.count++;
    Span *texts = NEW_ARRAY(batch.arena, Span, batch.count);
    for (size_t i = 0; i < count; i++)
        texts[i] = batch.texts[i];
    texts[count] = span_of(FINGERPRINT_TEXT);
    batch.texts = texts;
    const float *vectors = embed_as_given(embedder, batch, err);
    if (!vectors)
        return NULL;
    const char *found =
        fingerprint_of(embedder->arena, vectors + count * spec->dimension, spec->dimension);
    if (spec->fingerprint && !fingerprints_agree(spec->fingerprint, found)) {
        error_set(err, STATUS_INPUT, "model_mismatch",
                  "%s now serves another model as '%.80s' than the one that made the stored "
                  "vectors; restore it, or index again with --rebuild",
                  spec->location, spec->model);
        return NULL;
    }
    spec->fingerprint = spec->fingerprint ? spec->fingerprint : found;
    embedder->checked = true;
    return vectors;
}

static const float *embed(Embedder *embedder, EmbedBatch batch, Error *err)
{
    return (batch.count && needs_check(embedder) ? embed_and_check : embed_as_given)(embedder,
                                                                                     batch, err);
}

bool embedder_check(Embedder *embedder, Arena *arena, Error *err)
{
    embedder_watch(embedder);
    return !needs_check(embedder) ||
           embed_and_check(embedder, (EmbedBatch){arena, &embedder->spec, .is_query = true}, err);
}

const float *embedder_embed(Embedder *embedder, Arena *arena, const Span *texts, size_t count,
                            Error *err)
{
    return embed(embedder, (EmbedBatch){arena, &embedder->spec, texts, count}, err);
}

const float *embedder_embed_query(Embedder *embedder, Arena *arena, const char *query, Error *err)
{
    Span text = span_of(query);
    return embed(embedder, (EmbedBatch){arena, &embedder->spec, &text, 1, .is_query = true}, err);
}
