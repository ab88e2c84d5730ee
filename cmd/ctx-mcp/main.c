#include "base/path.h"
#include "common/layer.h"
#include "common/searching.h"
#include "serve/mcp/protocol.h"

#include <errno.h>
#include <unistd.h>

static McpOptions settings;

static const Option options[] = {
    {.heading = "What the agent is told"},
    {"about", "TEXT", "what the sources hold, for the model to know when to search",
     .text = &settings.about},
    {.heading = "Memory"},
    {"store", "STORE", "offer recall and remember, from an SQLite file or a postgresql:// URL",
     .path = &settings.store},
    {"consent", NULL, "the user agrees to facts being kept for the long term",
     .flag = &settings.consent},
    {"approved", NULL, "the user approves each remember call, so its fact need not wait",
     .flag = &settings.approved},
    {"policy", "FILE", "the write policy, in YAML (default: CTX_MEMORY_POLICY)",
     .path = &settings.memory_rules},
    {.more = caller_options},
    {.more = search_options},
    {.heading = "Source code"},
    {.more = map_options},
    {.more = tuning_options},
    {0},
};

static const Run *running;

static void warn(const char *line)
{
    run_warn(running, "%s", line);
}

/* An agent starts us in a folder of its own choice, so a relative path is a common slip. */
static bool check_sources(Run *run, Error *err)
{
    enum { MOST_NAMED = 3 };
    Strings names = {0};
    LIST_EACH (operand, &run->operands) {
        Source source = source_from_operand(run->arena, *operand);
        if (is_url(source.path))
            continue;
        if (access(source.path, R_OK) != 0)
            return FAIL_ERRNO(err, source.path, "read");
        if (names.count < MOST_NAMED)
            LIST_PUSH(run->arena, &names,
                      source.name ? source.name
                                  : path_name(run->arena, path_real(run->arena, source.path)));
    }
    if (!settings.about)
        settings.about = names.count ? str_format(run->arena, "the user's sources (%.80s)",
                                                  strings_join(run->arena, &names, ", "))
                                     : "the user's sources";
    return true;
}

static bool finish_options(Run *run, Error *err)
{
    if (!run->operands.count && !settings.store)
        return FAIL_USAGE(err, "there is nothing to serve; give a SOURCE or --store");
    if (!settings.store && (settings.consent || settings.approved || settings.memory_rules))
        return FAIL_USAGE(err, "--consent, --approved and --policy need --store");
    if (!layer_read_caller(run, &settings.caller, err) || !check_sources(run, err) ||
        !search_from_options(&settings.search, run->operands, err))
        return false;
    if ((settings.consent || settings.approved) && !settings.caller.user)
        return FAIL_USAGE(err, "--consent and --approved need --user, to say whose facts they are");
    settings.budget =
        settings.search.token_budget ? settings.search.token_budget : MCP_DEFAULT_BUDGET;
    running = run;
    settings.warn = warn;
    return settings.budget >= MCP_LEAST_BUDGET ||
           FAIL_USAGE(err, "--budget must be at least %d", MCP_LEAST_BUDGET);
}

static bool serve(Run *run, Error *err)
{
    if (!finish_options(run, err))
        return false;
    McpServer *server = mcp_server_new(run->arena, &settings);
    for (ssize_t size = 1; size;) {
        char block[16 * 1024];
        if ((size = read(STDIN_FILENO, block, sizeof block)) < 0 && errno != EINTR)
            return FAIL_ERRNO(err, "standard input", "read");
        /* The end of the input ends a last line too. */
        for (Span rest = size > 0 ? (Span){block, (size_t)size} : span_of(size ? "" : "\n");
             rest.size;) {
            mcp_server_take(server, &rest, &run->out);
            if (!run_flush(run, err))
                return false;
        }
    }
    return true;
}

int main(int argc, char **argv)
{
    static const Command command = {
        MCP_NAME,
        "Offer search and memory to an agent, as an MCP server on standard input and output.",
        "[--tenant T] [--user U] [--store STORE] [OPTION...] [[NAME=]SOURCE...]",
        "claude mcp add docs -- ctx-mcp --trim \"$PWD/docs\"",
        options,
        .most_operands = ANY_NUMBER,
        .run = serve,
    };
    (void)argc;
    return command_main(&command, argv);
}
