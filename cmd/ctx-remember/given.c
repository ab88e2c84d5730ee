#include "base/file.h"
#include "base/path.h"
#include "base/utf8.h"
#include "ctx-remember/verbs.h"
#include "token/token.h"

#include <unistd.h>

Given given = {.turns = 4, .tokenizer = DEFAULT_TOKENIZER};

const Option store_options[] = {
    {"store", "STORE", "an SQLite file, or a postgresql:// URL", .path = &given.store},
    {0},
};

const Option owner_options[] = {
    {.more = store_options},
    {"tenant", "NAME", "the tenant (default: default)", .text = &given.owner.tenant},
    {"user", "NAME", "the user", .text = &given.owner.user},
    {"now", "TIME", "pin the clock (default: SOURCE_DATE_EPOCH, else the real time)",
     .time = &given.now},
    {0},
};

const Option meaning_options[] = {
    {"embed", "FOLDER|URL", "search by meaning too; a store keeps the model it is written with",
     .text = &given.meaning.named.location},
    {"embed-model", "NAME", "the server's name for that model", .text = &given.meaning.named.model},
    {"fallback-words", NULL, "go on by words alone if the embedder fails",
     .flag = &given.meaning.may_fall_back},
    {0},
};

const Option writer_options[] = {
    {.more = owner_options},
    {"policy", "FILE", "the write policy, in YAML (default: CTX_MEMORY_POLICY)",
     .path = &given.policy},
    {.more = meaning_options},
    {0},
};

const Option filter_options[] = {
    {"session", "ID", "only those of this session", .text = &given.filter.session},
    {"tier", "TIER", "only this tier", .text = &given.filter.tier, .choices = tier_names},
    {"type", "TYPE", "only this type", .text = &given.filter.type, .choices = memory_type_names},
    {"key", "KEY", "only those with this key", .text = &given.filter.key},
    {0},
};

const Option tenants_options[] = {
    {"all-tenants", NULL, "the whole store", .flag = &given.all_tenants},
    {0},
};

const Option window_options[] = {
    {"history", "FILE", "the conversation: turn records or OpenAI-style messages",
     .path = &given.history},
    {"turns", "N", "the last exchanges, which are kept word for word (default: 4)",
     .integer = &given.turns},
    {"history-tokens", "N", "keep older exchanges too, while all fit in N tokens (default: 0)",
     .integer = &given.history_tokens},
    {"tokenizer", "NAME", "what counts them (default: " DEFAULT_TOKENIZER ")",
     .path = &given.tokenizer},
    {0},
};

bool given_scope(Scope *scope, Error *err)
{
    *scope = given.owner;
    if (given.all_tenants && (scope->tenant || scope->user))
        return FAIL_USAGE(err, "--all-tenants goes with neither --tenant nor --user");
    if (!scope->tenant && !given.all_tenants)
        scope->tenant = DEFAULT_TENANT;
    return true;
}

bool given_time(Time *now, Error *err)
{
    if (!clock_pin(&given.now, err))
        return false;
    *now = clock_now(given.now);
    return true;
}

WindowSize given_window(void)
{
    return (WindowSize){(size_t)given.turns, (size_t)given.history_tokens, given.tokenizer};
}

Store *given_store(Run *run, DbMode mode, Error *err)
{
    if (given.store)
        return store_open(run->arena, given.store, mode, err);
    error_set(err, STATUS_INPUT, "usage",
              "--store is missing: name a file, or a postgresql:// URL");
    return NULL;
}

bool writer_start(Run *run, Writer *writer, Error *err)
{
    *writer = (Writer){run->arena, .meaning = given.meaning};
    if (!given_time(&writer->now, err))
        return false;
    writer->now_is_pinned = given.now.set;
    const char *policy = given.policy ? given.policy : environment("CTX_MEMORY_POLICY");
    writer->policy = write_policy_load(run->arena, policy, err);
    return writer->policy != NULL;
}

bool writer_open(Run *run, Writer *writer, DbMode mode, Error *err)
{
    writer->store = given_store(run, mode, err);
    return writer->store != NULL;
}

void writer_report(Run *run, const Writer *writer, const FactList *facts)
{
    for (size_t i = 0; i < facts->count; i++)
        record_write(&run->out, &fact_type, &facts->items[i]);
    if (writer->meaning.fell_back)
        run_warn(run, "stored without vectors: %s", writer->meaning.failure.message);
}

const char *given_text(const Run *run, Error *err)
{
    const char *operand = run->operands.items[run->operands.count - 1];
    Span text = span_of(operand);
    if (!str_equal(operand, "-"))
        return utf8_check(text, (Place){"TEXT", 0}, err) ? operand : NULL;
    return file_read_text(run->arena, "-", &text, err) ? str_of(run->arena, span_trim(text)) : NULL;
}

const char *input_path(const Run *run, Error *err)
{
    if (run->operands.count)
        return run->operands.items[0];
    if (!isatty(STDIN_FILENO))
        return "-";
    error_set(err, STATUS_INPUT, "usage",
              "standard input is a terminal; pipe records in, or name a file");
    return NULL;
}
