#include "pack/fit/fit.h"

#include "net/process.h"
#include "pack/render/render.h"

#include <assert.h>
#include <inttypes.h>

/* After this many tries, the room shrinks by an eighth more each time. */
enum { PROPORTIONAL_ROUNDS = 3 };

static bool count_by_command(Packing *packing, int64_t *tokens, Error *err)
{
    Arena *arena = packing->arena;
    if (!render_body(packing, err))
        return false;
    Process process = {
        .label = "--count-with", .shell = packing->settings->count_with, .input = packing->body};
    LIST_PUSH(arena, &process.environment, str_format(arena, "CTX_MODEL=%s", packing->model->name));
    LIST_PUSH(arena, &process.environment,
              str_format(arena, "CTX_API=%s", packing->model->provider->name));
    Span output;
    if (!process_filter(arena, &process, &output, err))
        return false;
    const char *number = str_of(arena, span_trim(output));
    return (str_to_integer(number, tokens) && *tokens > 0 && *tokens <= INT32_MAX) ||
           FAIL(err, STATUS_FAILED, "bad_count",
                "--count-with must print one whole number above 0, not '%.40s'", number);
}

bool fit_measure(Packing *packing, Error *err)
{
    Pack *record = &packing->record;
    render_prompt(packing);
    record->counted = fit_count_prompt(packing, &record->exact);
    if (packing->settings->count_with) {
        if (!count_by_command(packing, &record->counted, err))
            return false;
        /* Only the user can know that the command's count is the provider's own. */
        record->exact = packing->settings->exact && !packing->model->margin;
    }
    record->margin = record->exact ? 0 : packing->model->margin;
    record->tokens = record->counted + (record->counted * record->margin + 99) / 100;
    return tokenizer_check(packing->counter.tokenizer, err);
}

static bool check_required(const Packing *packing, Error *err)
{
    const Pack *record = &packing->record;
    Buf parts = buf_new(packing->arena);
    int64_t rest = record->tokens;
    for (Region region = 0; region < REGION_COUNT; region++) {
        const RegionSettings *limit = &packing->sections[region].given;
        int64_t tokens = packing->sections[region].tokens;
        if (limit->budgeted && !limit->grows && tokens > limit->budget)
            return FAIL(err, STATUS_OVER_BUDGET, "over_budget",
                        "the %s region needs %" PRId64 " tokens that cannot be cut, %" PRId64
                        " more than its budget of %" PRId64,
                        region_names[region], tokens, tokens - limit->budget, limit->budget);
        if (tokens && record->tokens > record->budget)
            buf_format(&parts, "%s %" PRId64 ", ", region_names[region], tokens);
        rest -= tokens;
    }
    return record->tokens <= record->budget ||
           FAIL(err, STATUS_OVER_BUDGET, "over_budget",
                "required content needs %" PRId64 " tokens, %" PRId64
                " more than the budget of %" PRId64 " (%sframing%s %" PRId64 ")",
                record->tokens, record->tokens - record->budget, record->budget, parts.data,
                record->margin ? " and margin" : "", rest);
}

static bool any_item(const Packing *packing, bool (*matches)(const Item *))
{
    for (Region region = 0; region < REGION_COUNT; region++) {
        for (size_t i = 0; i < packing->sections[region].items.count; i++) {
            if (matches(&packing->sections[region].items.items[i]))
                return true;
        }
    }
    return false;
}

static bool is_estimated(const Item *item)
{
    return item->estimated;
}

static bool is_left_out(const Item *item)
{
    return !item->packed;
}

int64_t fit_before_margin(int64_t budget, int64_t margin)
{
    return budget * 100 / (100 + margin);
}

/* Selects by the items' own counts, then counts the whole. If that differs, as another counter's
 * will, the room is scaled by what was seen. It ends, since the required items alone fit. */
static bool fit(Packing *packing, Error *err)
{
    const Pack *record = &packing->record;
    fit_select(packing, -1);
    if (!fit_measure(packing, err) || !check_required(packing, err))
        return false;
    int64_t base = record->counted;
    bool foreign_count = packing->settings->count_with;
    int64_t margin =
        !foreign_count && any_item(packing, is_estimated) ? packing->model->margin : record->margin;
    int64_t room = fit_before_margin(record->budget, margin) - base;
    if (packing->outcomes.count && room > packing->optional_room)
        room = packing->optional_room;
    if (!any_item(packing, is_left_out))
        return true;
    for (int round = 0;; round++) {
        int64_t spent = fit_select(packing, room);
        if (!fit_measure(packing, err))
            return false;
        bool fits = record->tokens <= record->budget;
        if (!spent)
            return check_required(packing, err);
        int64_t added = record->counted > base ? record->counted - base : 1;
        int64_t scaled = spent * (fit_before_margin(record->budget, record->margin) - base) / added;
        if (fits &&
            !(foreign_count && round == 0 && scaled > room && any_item(packing, is_left_out)))
            return true;
        room = fits || scaled < spent ? scaled : spent - 1;
        room = round < PROPORTIONAL_ROUNDS ? room : room - room / 8;
        room = room < INT32_MAX ? room : INT32_MAX;
    }
}

static bool fit_with_evidence(Packing *packing, Error *err)
{
    Section *evidence = &packing->sections[REGION_EVIDENCE];
    Pack *record = &packing->record;
    bool required = packing->settings->require_evidence;
    if (!evidence->items.count && required)
        return FAIL(err, STATUS_NO_EVIDENCE, "no_evidence", "evidence is required, and %s",
                    packing->searched ? "none was found" : "the stream has none");
    /* "I do not know" is no answer to a greeting, nor from an agent in the middle of its work. */
    bool notes_absence = packing->searched && !packing->small_talk &&
                         !(packing->unpacked && packing->sections[REGION_LIVE].items.count);
    record->no_evidence = notes_absence && !evidence->items.count;
    if ((packing->settings->compact && !fit_turns(packing, err)) || !fit(packing, err))
        return false;
    if (!evidence->items.count || evidence->tokens)
        return true;
    if (required)
        return FAIL(err, STATUS_NO_EVIDENCE, "no_evidence",
                    "evidence is required, and none fits the budget; the best chunk needs %" PRId64
                    " tokens",
                    evidence->frame + evidence->items.items[0].tokens);
    if (!notes_absence)
        return true;
    for (size_t i = 0; i < evidence->items.count; i++)
        evidence->items.items[i].barred = true;
    record->no_evidence = true;
    return fit(packing, err);
}

static bool check_exact(const Packing *packing, Error *err)
{
    if (!packing->settings->exact || packing->record.exact)
        return true;
    if (packing->settings->count_with)
        return FAIL(err, STATUS_INPUT, "not_exact",
                    "--exact: a count with a margin is an estimate");
    return FAIL(err, STATUS_INPUT, "not_exact",
                "--exact: the count is an estimate, as it is not known how %s counts %s; "
                "--count-with can ask the provider",
                packing->model->name,
                packing->model->exact ? "tools, calls and schemas" : "this request");
}

bool fit_items(Packing *packing, Error *err)
{
    fit_count_items(packing);
    if (!fit_with_evidence(packing, err))
        return false;
    assert(packing->record.tokens <= packing->record.budget);
    return check_exact(packing, err);
}
