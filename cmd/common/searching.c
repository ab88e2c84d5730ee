#include "common/searching.h"

#include "common/indexing.h"

static SearchOptions given;
static struct {
    int64_t count, rerank_depth, budget, map;
    double max_age, min_score, abstain;
    int authority, rank, injection;
} settings = {DEFAULT_EVIDENCE_COUNT, DEFAULT_RERANK_DEPTH, .max_age = NAN, .min_score = NAN,
              .abstain = NAN};

static const char *const authorities[] = {"reviewed", "official", NULL};
static const char *const rank_modes[] = {"auto", "words", "vectors", "hybrid", NULL};
static const char *const injection_modes[] = {"flag", "drop", "ignore", NULL};

const Option search_options[] = {
    {.heading = "How much evidence"},
    {"count", "N", "the most chunks to add (default: 4)", 'k', .integer = &settings.count,
     .most = EVIDENCE_COUNT_LIMIT},
    {"budget", "N", "the most tokens of text in all the chunks", .integer = &settings.budget,
     .least = 1},
    {"trim", NULL, "keep only the sentences that bear on the task", .flag = &given.trim},
    {"abstain", "P", "add no evidence if the confidence that it answers is below P (default: 0.5)",
     .number = &settings.abstain, .most = 1, .implied = "0.5"},
    {"min-score", "X", "leave out chunks that score less", .number = &settings.min_score,
     .least = -1e9},
    {.heading = "Which documents"},
    {"max-age", "DAYS", "leave out older and undated documents", .number = &settings.max_age,
     .most = 1e6},
    {"min-authority", "LEVEL", "the least that a document needs (default: reviewed)",
     .choice = &settings.authority, .choices = authorities},
    {"route", "DOMAIN=NAME,...", "search these named sources for that domain; repeatable",
     .texts = &given.routes},
    {"injection", "MODE", "what to do with text that speaks to the model (default: flag)",
     .choice = &settings.injection, .choices = injection_modes},
    {0},
};

const Option symbol_options[] = {
    {"symbol", "NAME", "add the definition of NAME, OWNER.NAME or FILE:LINE; repeatable",
     .texts = &given.symbols},
    {0},
};

const Option map_options[] = {
    {"map", "N", "give an outline of the repository, of at most N tokens", .integer = &settings.map,
     .least = 1, .most = 1000000},
    {0},
};

const Option tuning_options[] = {
    {.more = indexing_options},
    {.heading = "Ranking"},
    {"rank", "BY", "what to rank by (auto is hybrid where there are vectors)",
     .choice = &settings.rank, .choices = rank_modes},
    {"rerank", "MODEL", "score the best again: a cross-encoder's folder, a URL or a shell command",
     .path = &given.rerank},
    {"rerank-model", "NAME", "the model at that server", .text = &given.rerank_model},
    {"rerank-depth", "N", "how many to rerank (default: 30)", .integer = &settings.rerank_depth,
     .least = 1, .most = EVIDENCE_COUNT_LIMIT},
    {"fallback-words", NULL, "go on by words if the embedder fails", .flag = &given.fall_back},
    {"keep-duplicates", NULL, "keep chunks that repeat another", .flag = &given.keep_duplicates},
    {"no-variety", NULL, "do not favour chunks unlike those chosen", .flag = &given.no_variety},
    {.heading = "Keeping indexes"},
    {"cache-dir", "DIR", "where the indexes of folders and files are kept",
     .path = &given.cache_dir},
    {"no-cache", NULL, "index in memory, and keep nothing", .flag = &given.no_cache},
    {"check-sources", NULL, "refuse a prebuilt index whose sources have changed",
     .flag = &given.check_sources},
    {0},
};

bool search_from_options(SearchOptions *search, Strings sources, Error *err)
{
    if (given.cache_dir && given.no_cache)
        return FAIL_USAGE(err, "give --cache-dir or --no-cache, not both");
    if (given.rerank_model && !(given.rerank && is_server_url(given.rerank)))
        return FAIL_USAGE(err, "--rerank-model needs --rerank URL");
    *search = given;
    search->map_tokens = (size_t)settings.map;
    bool looks_up = search->symbols.count || search->map_tokens;
    if (looks_up && !sources.count)
        return FAIL_USAGE(err, "--symbol and --map need a SOURCE, such as the repository's folder");
    search->no_chunks = looks_up && !settings.count;
    search->sources = settings.count || looks_up ? sources : (Strings){0};
    search->count = (size_t)settings.count;
    search->max_age_days = (Score){settings.max_age, !isnan(settings.max_age)};
    search->min_score = (Score){settings.min_score, !isnan(settings.min_score)};
    search->abstain = (Score){settings.abstain, !isnan(settings.abstain)};
    search->official_only = settings.authority;
    search->token_budget = (size_t)settings.budget;
    search->rank = (RankMode)settings.rank;
    search->rerank_depth = (size_t)settings.rerank_depth;
    search->injection = (InjectionMode)settings.injection;
    if (!indexing_from_options(&search->indexing, err))
        return false;
    search->indexing.read.code |= looks_up;
    return true;
}
