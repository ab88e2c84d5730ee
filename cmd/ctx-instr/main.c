#include "common/layer.h"
#include "instr/lint.h"

static PolicySources sources;
static bool lint;
static int64_t max_words = LINT_WORDS;

static const Option options[] = {
    {.more = request_options},
    {"untrusted", "FILE", "read FILE as untrusted, so that it overrides nothing; repeatable",
     .paths = &sources.untrusted},
    {"agent", "NAME", "in a folder, read only this agent's rule files; repeatable",
     .texts = &sources.agents},
    {"for", "PATH", "a file being worked on, which selects rules by their globs; repeatable",
     .texts = &sources.targets},
    {"personal", NULL, "also read agents' rule files and imports from outside the project",
     .flag = &sources.personal},
    {"tokenizer", "NAME", "count the examples' tokens with this (default: o200k_base)",
     .path = &sources.tokenizer},
    {"redact-rules", "FILE", "more patterns of sensitive data to flag; repeatable",
     .paths = &sources.redact_rules},
    {"lint", NULL, "print advice on the policy, not a stream, and exit 1 if there is any",
     .flag = &lint},
    {"max-words", "N", "the longest policy that --lint accepts (default: 200)",
     .integer = &max_words, .least = 1},
    {.more = output_options},
    {0},
};

static bool check_usage(const Run *run, Error *err)
{
    for (size_t i = 0; i < sources.agents.count; i++) {
        if (names_find(policy_agents, sources.agents.items[i]) < 0)
            return FAIL_USAGE(err, "--agent takes %s, not '%.60s'",
                              names_spell(run->arena, policy_agents), sources.agents.items[i]);
    }
    return sources.trusted.count || sources.untrusted.count ||
           FAIL_USAGE(err, "name a policy file, as in: ctx-instr policy.yaml --task TEXT");
}

static bool advise(Run *run, Policy *policy, Error *err)
{
    Strings findings = {0};
    if (!policy_load(run->arena, &sources, policy, err) ||
        !policy_lint(policy, max_words, &findings, err))
        return false;
    for (size_t i = 0; i < findings.count; i++)
        buf_format(&run->out, "%s\n", findings.items[i]);
    run->status = findings.count ? STATUS_REFUSED : STATUS_OK;
    return true;
}

static bool compile(Run *run, Policy *policy, Error *err)
{
    Request request;
    Earlier earlier;
    if (!layer_read_request(run, &request, err) ||
        !STREAM_COLLECT(&run->input, &instruction_type, &earlier.instructions, err) ||
        !STREAM_COLLECT(&run->input, &example_type, &earlier.examples, err) ||
        !policy_load(run->arena, &sources, policy, err) ||
        !policy_select(policy, request.domain, &earlier, err) ||
        !policy_check_examples(policy, &earlier, err))
        return false;
    for (size_t i = 0; i < policy->warnings.count; i++)
        run_warn(run, "%s", policy->warnings.items[i]);
    policy_write(policy, &run->out, &run->end);
    return true;
}

static bool run_instr(Run *run, Error *err)
{
    Policy policy;
    sources.trusted = run->operands;
    if (!check_usage(run, err) || !(lint ? advise : compile)(run, &policy, err))
        return false;
    for (size_t i = 0; i < policy.read.count; i++)
        run_depends_on(run, policy.read.items[i]);
    return true;
}

static bool is_stage(void)
{
    return !lint;
}

static const Command command = {
    .name = "ctx-instr",
    .summary = "Compile policy files into instruction and example records, and refuse conflicts.\n"
               "Conflicts in free prose are not detected: give such rules a key and a value.",
    .usage = "[OPTION...] FILE...",
    .example = "ctx-instr policy.yaml --task 'Can I return order 4411?' | ctx-pack --model gpt-4o\n"
               "ctx-instr --lint policy.yaml",
    .options = options,
    .most_operands = ANY_NUMBER,
    .is_stage = is_stage,
    .run = run_instr,
};

int main(int argc, char **argv)
{
    (void)argc;
    return command_main(&command, argv);
}
