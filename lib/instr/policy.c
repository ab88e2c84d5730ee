#include "instr/policy.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "instr/conflict.h"
#include "instr/reader.h"

static bool load_each(Policy *policy, const Strings *paths, bool trusted, Error *err)
{
    Arena *arena = policy->arena;
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        Reader reader = {policy, arena, .file = {path, path_name(arena, file_label(path))}};
        if (!trusted)
            reader_distrust(&reader);
        if (!reader_run(&reader, err))
            return false;
    }
    return true;
}

bool policy_load(Arena *arena, const PolicySources *sources, Policy *policy, Error *err)
{
    *policy = (Policy){arena, sources, .loaded = map_new(arena)};
    if (!load_each(policy, &sources->trusted, true, err) ||
        !load_each(policy, &sources->untrusted, false, err))
        return false;
    if (policy->instructions.count || policy->examples.count || policy->dropped.count)
        return true;
    const Strings *named = sources->trusted.count ? &sources->trusted : &sources->untrusted;
    return FAIL_AT(err, (Place){strings_join(arena, named, ", ")}, "bad_policy",
                   "the policy is empty: it has no role, rule, schema or example");
}

static bool applies(const char *own_domain, const char *domain)
{
    return !own_domain || str_equal(own_domain, domain);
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
        if (!applies(example->domain, domain))
            continue;
        if (map_add(&seen, buf_span(&content)))
            LIST_PUSH(policy->arena, &policy->examples, *example);
        else
            LIST_PUSH(policy->arena, &policy->dropped,
                      (Dropped){example->place, INSTR_STAGE, example->id, "duplicate", "examples",
                                example->source});
    }
}

bool policy_select(Policy *policy, const char *domain, const InstructionList *earlier, Error *err)
{
    Arena *arena = policy->arena;
    /* The earlier ones are in the stream already: they take part, and are not written again. */
    InstructionList all = {0};
    DroppedList theirs = {0};
    for (size_t i = 0; i < earlier->count; i++)
        LIST_PUSH(arena, &all, earlier->items[i]);
    if (!instructions_reconcile(arena, &all, INSTR_STAGE, &theirs, err))
        return false;
    Map own = map_new(arena);
    for (size_t i = 0; i < policy->instructions.count; i++) {
        const Instruction *instruction = &policy->instructions.items[i];
        if (applies(instruction->domain, domain)) {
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
    for (size_t i = 0; i < policy->examples.count; i++)
        record_write(out, &example_type, &policy->examples.items[i]);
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
    json_put_string(end, "hash", sha256_hex(policy->arena, buf_span(&hashes)));
}
