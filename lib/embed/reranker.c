#include "embed/reranker.h"

#include "base/path.h"
#include "embed/command/command.h"
#include "embed/hub/name.h"
#include "embed/server/server.h"
#include "embed/transformer/transformer.h"
#include "net/url.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

/* A cross-encoder's share of a combined score, and how far below its best a logit counts as 0. */
#define MODEL_WEIGHT 0.3
#define LOGIT_RANGE 16.0

static bool is_on_path(Arena *arena, const char *word)
{
    const char *path = environment("PATH");
    Strings folders = strings_split(arena, path ? path : "", ':');
    LIST_EACH (folder, &folders) {
        const char *program = path_join(arena, *folder, word);
        if (access(program, X_OK) == 0 && !path_is_folder(program))
            return true;
    }
    return false;
}

bool is_reranker_folder(Arena *arena, const char *location)
{
    /* The shell looks a bare word up in PATH, even if a folder here has that name. */
    return path_is_folder(location) &&
           (strchr(location, '/') || (path_exists(path_join(arena, location, "config.json")) &&
                                      !is_on_path(arena, location)));
}

Reranker *reranker_open(Arena *arena, const char *location, const char *model, Error *err)
{
    bool server = is_server_url(location);
    /* A URL of another scheme must not be run as a command. */
    if (!server && str_starts(location + strcspn(location, ": \t\n="), "://")) {
        url_refuse(location, "unknown scheme; a rerank server is at http or https", err);
        return NULL;
    }
    if (!hub_refuse_name("--rerank", location, err))
        return NULL;
    Reranker *reranker = NEW(arena, Reranker);
    const RerankerBackEnd *back_end = server                                ? &server_reranker
                                      : is_reranker_folder(arena, location) ? &transformer_reranker
                                                                            : &command_reranker;
    *reranker = (Reranker){back_end, location, model};
    if (back_end->open && !(reranker->loaded = back_end->open(arena, location, err)))
        return NULL;
    return reranker;
}

const double *reranker_score(const Reranker *reranker, Arena *arena, const RerankBatch *batch,
                             Error *err)
{
    double *scores = NEW_ARRAY(arena, double, batch->count);
    return reranker->back_end->score(reranker, arena, batch, scores, err) ? scores : NULL;
}

const double *reranker_combine(const Reranker *reranker, Arena *arena, const double *earlier,
                               const double *scores, size_t count)
{
    if (reranker->back_end != &transformer_reranker)
        return scores;
    double best_earlier = 0, best = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        best_earlier = fmax(best_earlier, earlier[i]);
        best = fmax(best, scores[i]);
    }
    double *combined = NEW_ARRAY(arena, double, count);
    for (size_t i = 0; i < count; i++)
        combined[i] = (1 - MODEL_WEIGHT) * (earlier[i] > 0 ? earlier[i] / best_earlier : 0) +
                      MODEL_WEIGHT * fmax(0, 1 - (best - scores[i]) / LOGIT_RANGE);
    return combined;
}
