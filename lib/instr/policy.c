#include "instr/policy.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "instr/conflict.h"
#include "instr/reader.h"

#include <strings.h>

static bool load_each(Policy *policy, const Strings *paths, bool trusted, Error *err)
{
    Arena *arena = policy->arena;
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        Reader reader = {policy, arena, .file = {path, path_name(arena, file_label(path))}};
        if (!trusted)
            reader_distrust(&reader);
        if (!(path_is_folder(path) ? read_folder(policy, path, trusted, err)
                                   : reader_run(&reader, err)))
            return false;
    }
    return true;
}

/* A file that was passed over in its folder, and then asked for by name, is not left out. */
static void forget_needless_drops(Policy *policy)
{
    Map taken = map_new(policy->arena);
    for (size_t i = 0; policy->dropped.count && i < policy->files.count; i++)
        map_add(&taken, span_of(path_real(policy->arena, policy->files.items[i].path)));
    size_t count = 0;
    for (size_t i = 0; i < policy->dropped.count; i++) {
        Dropped dropped = policy->dropped.items[i];
        if (!str_equal(dropped.reason, "scope") ||
            map_add(&taken, span_of(path_real(policy->arena, dropped.place.file))))
            policy->dropped.items[count++] = dropped;
    }
    policy->dropped.count = count;
}

bool policy_load(Arena *arena, const PolicySources *sources, Policy *policy, Error *err)
{
    *policy = (Policy){arena, sources, .loaded = map_new(arena)};
    if (!load_each(policy, &sources->trusted, true, err) ||
        !load_each(policy, &sources->untrusted, false, err))
        return false;
    forget_needless_drops(policy);
    if (policy->instructions.count || policy->examples.count || policy->dropped.count)
        return true;
    const Strings *named = sources->trusted.count ? &sources->trusted : &sources->untrusted;
    return FAIL_AT(err, (Place){strings_join(arena, named, ", ")}, "bad_policy",
                   "the policy is empty: it has no role, rule, schema or example");
}

Redactor *policy_redactor(Policy *policy, Error *err)
{
    const Strings *files = &policy->sources->redact_rules;
    if (policy->redactor)
        return policy->redactor;
    for (size_t i = 0; i < files->count; i++)
        LIST_PUSH(policy->arena, &policy->read, files->items[i]);
    policy->redactor =
        redactor_new(policy->arena, SENSITIVE_SECRET | SENSITIVE_PERSONAL, files, err);
    return policy->redactor;
}

bool domain_applies(const char *own, const char *domain)
{
    return !own || str_equal(own, domain);
}

/* Any domain may have no rules, but one that differs only in case loses them by a slip. */
static void warn_of_other_case(Policy *policy, const char *domain)
{
    for (size_t i = 0; domain && i < policy->instructions.count; i++) {
        const Instruction *rule = &policy->instructions.items[i];
        if (rule->domain && !str_equal(rule->domain, domain) && !strcasecmp(rule->domain, domain)) {
            LIST_PUSH(
                policy->arena, &policy->warnings,
                str_format(policy->arena,
                           "%s:%zu: domain: the rules of '%s' do not apply to '%s'; case matters",
                           rule->place.file, rule->place.line, rule->domain, domain));
            return;
        }
    }
}

static void select_examples(Policy *policy, const char *domain)
{
    ExampleList all = policy->examples;
    Map seen = map_new(policy->arena);
    policy->examples = (ExampleList){0};
    for (size_t i = 0; i < all.count; i++) {
        const Example *example = &all.items[i];
        Buf content = buf_new(policy->arena);
        json_put_string(&content, NULL, example->input);
        json_put_string(&content, NULL, example->output);
        if (!domain_applies(example->domain, domain))
            continue;
        if (map_add(&seen, buf_span(&content)))
            LIST_PUSH(policy->arena, &policy->examples, *example);
        else
            LIST_PUSH(policy->arena, &policy->dropped,
                      (Dropped){example->place, INSTR_STAGE, example->id, "duplicate", "examples",
                                example->source});
    }
}

bool policy_select(Policy *policy, const char *domain, const Earlier *earlier, Error *err)
{
    Arena *arena = policy->arena;
    warn_of_other_case(policy, domain);
    /* The earlier ones are in the stream already: they take part, and are not written again. */
    InstructionList all = {0};
    DroppedList theirs = {0};
    for (size_t i = 0; i < earlier->instructions.count; i++)
        LIST_PUSH(arena, &all, earlier->instructions.items[i]);
    if (!instructions_reconcile(arena, &all, INSTR_STAGE, &theirs, err))
        return false;
    Map own = map_new(arena); /* by the address of the text, which moving does not change */
    for (size_t i = 0; i < policy->instructions.count; i++) {
        const Instruction *instruction = &policy->instructions.items[i];
        if (domain_applies(instruction->domain, domain)) {
            LIST_PUSH(arena, &all, *instruction);
            map_add(&own, (Span){(const char *)&instruction->text, sizeof instruction->text});
        }
    }
    if (!instructions_reconcile(arena, &all, INSTR_STAGE, &policy->dropped, err))
        return false;
    policy->instructions = (InstructionList){0};
    for (size_t i = 0; i < all.count; i++) {
        if (map_get(&own, (Span){(const char *)&all.items[i].text, sizeof all.items[i].text}))
            LIST_PUSH(arena, &policy->instructions, all.items[i]);
    }
    select_examples(policy, domain);
    return true;
}

void policy_write(const Policy *policy, Buf *out, Buf *end)
{
    for (size_t i = 0; i < policy->instructions.count; i++)
        record_write(out, &instruction_type, &policy->instructions.items[i]);
    int64_t example_tokens = 0;
    for (size_t i = 0; i < policy->examples.count; i++) {
        record_write(out, &example_type, &policy->examples.items[i]);
        example_tokens += policy->examples.items[i].tokens;
    }
    for (size_t i = 0; i < policy->dropped.count; i++)
        record_write(out, &dropped_type, &policy->dropped.items[i]);

    Buf hashes = buf_new(policy->arena);
    json_open_array(end, "files");
    for (size_t i = 0; i < policy->files.count; i++) {
        const PolicyFile *file = &policy->files.items[i];
        json_open_object(end, NULL);
        json_put_string(end, "source", file->source);
        json_put_string(end, "version", file->version);
        json_put_string(end, "owner", file->owner);
        json_put_string(end, "hash", file->hash);
        json_close_object(end);
        buf_add(&hashes, file->hash);
    }
    json_close_array(end);
    if (example_tokens)
        json_put_integer(end, "example_tokens", example_tokens);
    json_put_string(end, "hash", sha256_hex(policy->arena, buf_span(&hashes)));
}
