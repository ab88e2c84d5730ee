#include "common/layer.h"
#include "instr/policy.h"

static PolicySources sources;

static const Option options[] = {
    {.more = request_options},
    {"untrusted", "FILE", "rules that may add to the policy but never override it; repeatable",
     .paths = &sources.untrusted},
    {.more = output_options},
    {0},
};

static bool compile(Run *run, Error *err)
{
    Request request;
    InstructionList earlier;
    Policy policy;
    sources.trusted = run->operands;
    if (!sources.trusted.count && !sources.untrusted.count)
        return FAIL_USAGE(err, "name a policy file, as in: ctx-instr policy.yaml --task TEXT");
    if (!layer_read_request(run, &request, err) ||
        !STREAM_COLLECT(&run->input, &instruction_type, &earlier, err) ||
        !policy_load(run->arena, &sources, &policy, err) ||
        !policy_select(&policy, request.domain, &earlier, err))
        return false;
    for (size_t i = 0; i < policy.read.count; i++)
        run_depends_on(run, policy.read.items[i]);
    policy_write(&policy, &run->out, &run->end);
    return true;
}

static const Command command = {
    .name = "ctx-instr",
    .summary = "Compile policy files into instruction and example records, and refuse conflicts.",
    .usage = "[OPTION...] FILE...",
    .example = "ctx-instr policy.yaml --task 'Can I return order 4411?' | ctx-pack --model gpt-4o",
    .options = options,
    .most_operands = ANY_NUMBER,
    .is_stage = always_a_stage,
    .run = compile,
};

int main(int argc, char **argv)
{
    (void)argc;
    return command_main(&command, argv);
}
