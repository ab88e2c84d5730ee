#include "common/command.h"
#include "pack/pack.h"

#include <inttypes.h>
#include <string.h>

enum { FORMAT_STREAM };
static const char *const formats[] = {"stream", "request", "text", "system", "user",
                                      "trace",  "report",  "html", NULL};
static void (*const writers[])(Buf *, const Packing *) = {
    pack_write_records, pack_write_request, pack_write_text,   pack_write_system,
    pack_write_user,    pack_write_trace,   pack_write_report, pack_write_html};

static PackSettings settings = PACK_DEFAULTS;
static struct {
    const char *profile;
    Strings regions, owners, params;
    int format;
    bool diff;
} flags;

static const Option options[] = {
    {"model", "NAME", "the model to pack for (default: CTX_MODEL)", 'm', .text = &settings.model},
    {"api", "API", "the request's format, if not the model's own", .text = &settings.api,
     .choices = api_names},
    {"budget", "N", "the most input tokens (default: the window less reserve and headroom)", 'b',
     .integer = &settings.budget, .least = 1},
    {"reserve", "N", "the output cap", .integer = &settings.reserve},
    {"headroom", "PERCENT", "how much of the window the default budget leaves free (default: 15)",
     .integer = &settings.headroom, .most = 99},
    {"region", "NAME=N", "a region's own budget; N+ lets it take what others leave; repeatable",
     .texts = &flags.regions},
    {"owner", "NAME=OWNER", "who answers for a region; repeatable", .texts = &flags.owners},
    {"profile", "FILE", "settings from a YAML file, which options override",
     .path = &flags.profile},
    {"param", "KEY=JSON", "add to the request, as in temperature=0; repeatable",
     .texts = &flags.params},
    {"no-cache-marks", NULL, "send no cache key or cache marks", .flag = &settings.no_cache_marks},
    {"models", "FILE", "a model table of your own, read before CTX_MODELS",
     .path = &settings.models},
    {"tokenizer", "NAME", "count with o200k_base, cl100k_base or a tokenizer.json",
     .path = &settings.tokenizer},
    {"margin", "PERCENT", "what to add to an estimated count", .integer = &settings.margin,
     .most = 1000},
    {"count-with", "CMD", "count with a command that reads the request and prints a number",
     .text = &settings.count_with},
    {"exact", NULL, "fail if the count is an estimate", .flag = &settings.exact},
    {"require-evidence", NULL, "fail unless some evidence is packed",
     .flag = &settings.require_evidence},
    {"no-policy", NULL, "accept a stream that has no instruction", .flag = &settings.no_policy},
    {"expect", "STAGE,...", "fail unless these stages have run", .texts = &settings.expect},
    {"redact", NULL, "mask secrets and personal data in the request", .flag = &settings.redact},
    {"redact-rules", "FILE", "the same, with these rules too; repeatable",
     .paths = &settings.redact_rules},
    {"format", "FORMAT", "what to print", 'f', .choice = &flags.format, .choices = formats},
    {"diff", NULL, "compare the packs in two files", .flag = &flags.diff},
    {.more = output_options},
    {0},
};

static bool is_stage(void)
{
    return flags.format == FORMAT_STREAM && !flags.diff;
}

static bool read_settings(Run *run, Error *err)
{
    bool ok = true;
    settings.system_only = writers[flags.format] == pack_write_system;
    for (size_t i = 0; ok && i < flags.regions.count; i++)
        ok = settings_set_budget(run->arena, &settings, flags.regions.items[i], err);
    for (size_t i = 0; ok && i < flags.owners.count; i++)
        ok = settings_set_owner(run->arena, &settings, flags.owners.items[i], err);
    if (ok && flags.profile) {
        run_depends_on(run, flags.profile);
        ok = settings_read_profile(run->arena, flags.profile, &settings, err);
    }
    for (size_t i = 0; ok && i < flags.params.count; i++)
        ok = prompt_add_param(run->arena, flags.params.items[i], &settings.params, err);
    return ok;
}

static bool build(Run *run, Packing *packing, Error *err)
{
    if (!pack_build(run->arena, &run->input, &settings, packing, err))
        return false;
    const char *meant;
    const Record *stray = pack_misspelt_kind(&run->input, &meant);
    if (stray)
        run_warn(run, "%s:%zu: a record of kind '%s' is not packed; did you mean %s?",
                 stray->place.file, stray->place.line, stray->kind, meant);
    const Model *model = &packing->limits.model;
    for (size_t i = 0; i < model->files.count; i++)
        run_depends_on(run, model->files.items[i]);
    for (size_t i = 0; i < settings.redact_rules.count; i++)
        run_depends_on(run, settings.redact_rules.items[i]);
    if (strpbrk(model->tokenizer, "./"))
        run_depends_on(run, model->tokenizer);
    if (packing->record.budget < settings.budget)
        run_warn(run, "the budget is lowered to %" PRId64 ", the most that %s has room for",
                 packing->record.budget, model->name);
    return true;
}

/* The last pack or trace in a file. A stream that has neither is packed now. */
static bool read_pack(Run *run, const char *path, Pack *pack, Error *err)
{
    run->input = stream_new(run->arena);
    if (!run_read_stream(run, path, err))
        return false;
    const Record *record = stream_last(&run->input, pack_type.kind);
    if (record || (record = stream_last(&run->input, "trace")))
        return record_read(run->arena, &pack_type, record->json, record->place, pack, err);
    Packing packing;
    if (!build(run, &packing, err))
        return FAIL_WITHIN(err, "%s holds no pack, and cannot be packed", path);
    *pack = packing.record;
    return true;
}

static bool compare(Run *run, Error *err)
{
    Pack before, after;
    if (run->operands.count != 2 || flags.format != FORMAT_STREAM)
        return FAIL_USAGE(err, "--diff takes two files, and no --format");
    if (!read_pack(run, run->operands.items[0], &before, err) ||
        !read_pack(run, run->operands.items[1], &after, err))
        return false;
    pack_write_diff(&run->out, &before, &after);
    return true;
}

static bool run_pack(Run *run, Error *err)
{
    if (!read_settings(run, err))
        return false;
    if (flags.diff)
        return compare(run, err);
    if (!run->operands.count)
        LIST_PUSH(run->arena, &run->operands, "-");
    for (size_t i = 0; i < run->operands.count; i++) {
        if (!run_read_stream(run, run->operands.items[i], err))
            return false;
    }
    Packing packing;
    if (!build(run, &packing, err))
        return false;
    writers[flags.format](&run->out, &packing);
    return true;
}

static const Command command = {
    .name = PACK_STAGE,
    .summary = "Fit a stream into a token budget, and render the provider's request.",
    .usage = "--model NAME [OPTION...] [FILE...]",
    .example = "ctx-instr policy.yaml --task 'How long do refunds take?' | ctx-retrieve docs/ |\n"
               "  ctx-pack --model gpt-4o --budget 4000 --format report",
    .options = options,
    .most_operands = ANY_NUMBER,
    .is_stage = is_stage,
    .run = run_pack,
};

int main(int argc, char **argv)
{
    (void)argc;
    return command_main(&command, argv);
}
