#include "base/hash.h"
#include "net/process.h"
#include "pack/packer.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

enum { CACHE_KEY_DIGITS = 32, GENTLE_ROUNDS = 3 };

static bool check_expected(Arena *arena, const Stream *stream, const Strings *expect, Error *err)
{
    Strings stages = strings_split(arena, strings_join(arena, expect, ","), ',');
    for (size_t i = 0; i < stages.count; i++) {
        if (!stream_ran(stream, stages.items[i]))
            return FAIL(err, STATUS_FAILED, "stage_missing",
                        "%.60s was expected, but has not run on this stream", stages.items[i]);
    }
    return true;
}

const Record *pack_misspelt_kind(const Stream *stream, const char **meant)
{
    static const char *const kinds[] = {"instruction", "example", "evidence", "tool",
                                        "memory",      "summary", "turn",     NULL};
    for (size_t i = 0; i < stream->records.count; i++) {
        const Record *record = &stream->records.items[i];
        if (names_find(kinds, record->kind) >= 0)
            continue;
        Span given = span_trim(span_of(record->kind));
        given.size -= strchr("sS.", given.data[given.size - 1]) != NULL;
        for (const char *const *kind = kinds; (*meant = *kind); kind++) {
            if (strlen(*kind) == given.size && !strncasecmp(*kind, given.data, given.size))
                return record;
        }
    }
    return NULL;
}

static bool open_tools(Packer *packer, Error *err)
{
    const PackSettings *settings = packer->settings;
    if (!(packer->tokenizer = tokenizer_open(packer->arena, packer->model->tokenizer, err)))
        return false;
    if (!settings->redact && !settings->redact_rules.count)
        return true;
    return (packer->redactor = redactor_new(packer->arena, SENSITIVE_SECRET | SENSITIVE_PERSONAL,
                                            &settings->redact_rules, err)) &&
           (packer->secret_redactor =
                redactor_new(packer->arena, SENSITIVE_SECRET, &settings->redact_rules, err));
}

static bool choose_schema(Packer *packer, Error *err)
{
    SchemaSupport support = packer->model->schema;
    if (support == SCHEMA_NEVER || json_get(packer->packing->limits.params, "response_format") ||
        (support == SCHEMA_WITHOUT_TOOLS && packer->sections[REGION_TOOLS].items.count))
        return true;
    return prompt_output_schema(packer->arena, packer->model->api, packer->schema,
                                &packer->packing->prompt.schema, err);
}

static bool gather(Packer *packer, Error *err)
{
    if (!gather_policy(packer, err) || !gather_request(packer, err) ||
        !gather_memory(packer, err) || !gather_evidence(packer, err) ||
        !gather_turns(packer, err) || !gather_tools(packer, err) || !choose_schema(packer, err))
        return false;
    bool system_will_do = (packer->model->api == API_OPENAI || packer->settings->system_only) &&
                          packer->sections[REGION_SYSTEM].items.count;
    return packer->stream->request.task || system_will_do ||
           FAIL(err, STATUS_INPUT, "no_task",
                "the stream has no request, so there is nothing to ask; give the first stage "
                "--task");
}

/* Bound thinking is refused if what came before it has changed, as when a growing tool loop evicts
 * a chunk. It is then left out, though it stays in the count. */
static bool unbind_thinking(Packer *packer, Error *err)
{
    Packing *packing = packer->packing;
    const Record *earlier = stream_last(packer->stream, pack_type.kind);
    if (!earlier)
        return true;
    const Json *body = json_parse(packer->arena, packing->body, (Place){0}, err);
    if (!body || prompt_only_appends(json_get(earlier->json, "body"), body))
        return body != NULL;
    for (size_t i = 0; i < packing->prompt.messages.count; i++)
        packing->prompt.messages.items[i].native = NULL;
    return prompt_body(packer->arena, &packing->prompt, &packing->body, err);
}

static bool write_body(Packer *packer, Error *err)
{
    Arena *arena = packer->arena;
    Packing *packing = packer->packing;
    Buf prefix = buf_new(arena);
    for (size_t i = 0; i < packing->prompt.tools.count; i++) {
        const Tool *tool = &packing->prompt.tools.items[i];
        json_put_string(&prefix, NULL, tool->name);
        json_put_string(&prefix, NULL, tool->description);
        json_put_value(&prefix, NULL, tool->parameters);
    }
    json_put_string(&prefix, NULL, packing->prompt.system);
    packing->record.prefix_hash = sha256_hex(arena, buf_span(&prefix));
    if (!packer->settings->no_cache_marks)
        packing->prompt.cache_key =
            str_of(arena, (Span){packing->record.prefix_hash, CACHE_KEY_DIGITS});
    return prompt_body(arena, &packing->prompt, &packing->body, err) &&
           (packer->model->thinking != THINKING_BOUND || unbind_thinking(packer, err));
}

static bool count_by_command(Packer *packer, int64_t *tokens, Error *err)
{
    Arena *arena = packer->arena;
    if (!write_body(packer, err))
        return false;
    Process process = {.label = "--count-with",
                       .shell = packer->settings->count_with,
                       .input = packer->packing->body};
    LIST_PUSH(arena, &process.environment, str_format(arena, "CTX_MODEL=%s", packer->model->name));
    LIST_PUSH(arena, &process.environment,
              str_format(arena, "CTX_API=%s", api_names[packer->model->api]));
    Span output;
    if (!process_filter(arena, &process, &output, err))
        return false;
    const char *number = str_of(arena, span_trim(output));
    return (str_to_integer(number, tokens) && *tokens > 0 && *tokens <= INT32_MAX) ||
           FAIL(err, STATUS_FAILED, "bad_count",
                "--count-with must print one whole number above 0, not '%.40s'", number);
}

/* Renders what is chosen, and sets the record's counts. */
static bool measure(Packer *packer, Error *err)
{
    Pack *record = &packer->packing->record;
    render_prompt(packer);
    record->counted = count_prompt(packer, &record->exact);
    if (packer->settings->count_with) {
        if (!count_by_command(packer, &record->counted, err))
            return false;
        /* Only the user can know that the command's count is the provider's own. */
        record->exact = packer->settings->exact && !packer->model->margin;
    }
    record->margin = record->exact ? 0 : packer->model->margin;
    record->tokens = record->counted + (record->counted * record->margin + 99) / 100;
    return tokenizer_check(packer->tokenizer, err);
}

static bool check_required(const Packer *packer, Error *err)
{
    const Pack *record = &packer->packing->record;
    Buf parts = buf_new(packer->arena);
    int64_t rest = record->tokens;
    for (Region region = 0; region < REGION_COUNT; region++) {
        const RegionSettings *limit = &packer->sections[region].given;
        int64_t tokens = packer->sections[region].tokens;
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

static bool any_item(const Packer *packer, bool (*matches)(const Item *))
{
    for (Region region = 0; region < REGION_COUNT; region++) {
        for (size_t i = 0; i < packer->sections[region].items.count; i++) {
            if (matches(&packer->sections[region].items.items[i]))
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

static int64_t before_margin(int64_t budget, int64_t margin)
{
    return budget * 100 / (100 + margin);
}

/* Selects by the items' own counts, then counts the whole. If that differs, as another counter's
 * will, the room is scaled by what was seen. It ends, since the required items alone fit. */
static bool fit(Packer *packer, Error *err)
{
    const Pack *record = &packer->packing->record;
    select_items(packer, -1);
    if (!measure(packer, err) || !check_required(packer, err))
        return false;
    int64_t base = record->counted;
    bool foreign_count = packer->settings->count_with;
    int64_t margin =
        !foreign_count && any_item(packer, is_estimated) ? packer->model->margin : record->margin;
    int64_t room = before_margin(record->budget, margin) - base;
    if (!any_item(packer, is_left_out))
        return true;
    for (int round = 0;; round++) {
        int64_t spent = select_items(packer, room);
        if (!measure(packer, err))
            return false;
        bool fits = record->tokens <= record->budget;
        if (!spent)
            return check_required(packer, err);
        int64_t added = record->counted > base ? record->counted - base : 1;
        int64_t scaled = spent * (before_margin(record->budget, record->margin) - base) / added;
        if (fits &&
            !(foreign_count && round == 0 && scaled > room && any_item(packer, is_left_out)))
            return true;
        room = fits || scaled < spent ? scaled : spent - 1;
        room = round < GENTLE_ROUNDS ? room : room - room / 8;
        room = room < INT32_MAX ? room : INT32_MAX;
    }
}

static bool fit_with_evidence(Packer *packer, Error *err)
{
    Section *evidence = &packer->sections[REGION_EVIDENCE];
    Pack *record = &packer->packing->record;
    bool required = packer->settings->require_evidence;
    if (!evidence->items.count && required)
        return FAIL(err, STATUS_NO_EVIDENCE, "no_evidence", "evidence is required, and %s",
                    packer->searched ? "none was found" : "the stream has none");
    record->no_evidence = packer->searched && !evidence->items.count;
    if (!fit(packer, err))
        return false;
    if (!evidence->items.count || evidence->tokens)
        return true;
    if (required)
        return FAIL(err, STATUS_NO_EVIDENCE, "no_evidence",
                    "evidence is required, and none fits the budget; the best chunk needs %" PRId64
                    " tokens",
                    evidence->frame + evidence->items.items[0].tokens);
    if (!packer->searched)
        return true;
    for (size_t i = 0; i < evidence->items.count; i++)
        evidence->items.items[i].barred = true;
    record->no_evidence = true;
    return fit(packer, err);
}

static bool check_exact(const Packer *packer, Error *err)
{
    if (!packer->settings->exact || packer->packing->record.exact)
        return true;
    if (packer->settings->count_with)
        return FAIL(err, STATUS_INPUT, "not_exact",
                    "--exact: a count with a margin is an estimate");
    return FAIL(err, STATUS_INPUT, "not_exact",
                "--exact: the count is an estimate, as it is not known how %s counts %s; "
                "--count-with can ask the provider",
                packer->model->name,
                packer->model->exact ? "tools, calls and schemas" : "this request");
}

bool pack_build(Arena *arena, const Stream *stream, const PackSettings *settings, Packing *packing,
                Error *err)
{
    *packing = (Packing){0};
    const Limits *limits = &packing->limits;
    if (!settings_resolve(arena, settings, &packing->limits, err))
        return false;
    Packer packer = {arena,
                     stream,
                     settings,
                     &limits->model,
                     packing,
                     packing->sections,
                     .now = stream->request.now};
    packing->prompt =
        (Prompt){&limits->model, .output_cap = limits->output_cap, .params = limits->params};
    packing->record.budget = limits->budget;
    for (Region region = 0; region < REGION_COUNT; region++)
        packing->sections[region].given = settings->regions[region];
    if (!clock_pin(&packer.now, err) || !check_expected(arena, stream, &settings->expect, err) ||
        !open_tools(&packer, err) || !gather(&packer, err))
        return false;
    count_items(&packer);
    return fit_with_evidence(&packer, err) && check_exact(&packer, err) &&
           write_body(&packer, err) && record_packing(&packer, err);
}
