#include "base/path.h"
#include "common/depfile.h"
#include "common/indexing.h"
#include "evidence/indexer.h"
#include "report.h"

#include <unistd.h>

static IndexerOptions given;
static struct {
    const char *depfile, *dep_target;
    bool add, rebuild, strict, verbose;
} settings;

static const Option options[] = {
    {.heading = "Building an index"},
    {"output", "INDEX", "the index: a file, or a server's URL", 'o', .path = &given.location},
    {"tenant", "NAME", "only this tenant may see these sources", .text = &given.tenant},
    {"authority", "LEVEL", "the documents' default, and the most they may claim",
     .text = &given.authority, .choices = authority_names},
    {"strict", NULL, "exit with 1 if anything was skipped", .flag = &settings.strict},
    {"verbose", NULL, "say what was done, as on a terminal", 'v', .flag = &settings.verbose},
    {.heading = "Changing an index"},
    {"add", NULL, "add or update these sources, and keep the others", .flag = &settings.add},
    {"put", NULL, "add or replace documents: files, or - for JSON lines", .flag = &given.put},
    {"delete", NULL, "remove the documents with these ids, or - for JSON lines",
     .flag = &given.delete},
    {"rebuild", NULL, "discard all that the index holds, and build it again",
     .flag = &settings.rebuild},
    {.more = indexing_options},
    {.heading = "Looking at an index"},
    {"show", NULL, "print what INDEX holds", .flag = &given.show},
    {"verify", NULL, "read all of INDEX, and fail if it is damaged", .flag = &given.verify},
    {"check", NULL, "print how the sources differ from INDEX; exit with 1 if they do",
     .flag = &given.check},
    {.heading = "For Make"},
    {"depfile", "FILE", "write a Make rule that lists the files read", .path = &settings.depfile},
    {"dep-target", "NAME", "that rule's target (default: the index)", .path = &settings.dep_target},
    {0},
};

static bool finish_options(Error *err)
{
    bool ok = indexing_from_options(&given.update, err);
    if (settings.verbose)
        indexing_log_progress();
    given.update.add = settings.add;
    given.update.rebuild = settings.rebuild;
    return ok;
}

static bool inspect(Run *run, Error *err)
{
    bool stale;
    for (size_t i = 0; i < run->operands.count; i++) {
        if (given.location)
            LIST_PUSH(run->arena, &given.sources, run->operands.items[i]);
        else
            given.location = run->operands.items[i];
    }
    if (!given.location || is_url(given.location))
        return FAIL_USAGE(err, "--show, --verify and --check need an index file");
    if (!finish_options(err) || !indexer_inspect(run->arena, &given, &run->out, &stale, err))
        return false;
    if (stale) {
        run_warn(run, "%s: out of date; run ctx-index again", given.location);
        run->status = STATUS_REFUSED;
    }
    return true;
}

static bool build(Run *run, Error *err)
{
    const char *index = given.location;
    IndexReport report;
    if (!index || str_equal(index, "-") || !run->operands.count)
        return FAIL_USAGE(err, "give the index and its sources, as in: ctx-index -o docs.db docs/");
    if (settings.add && settings.rebuild)
        return FAIL_USAGE(err, "give --add or --rebuild, not both");
    bool edits = given.put || given.delete;
    if (edits &&
        ((given.put && given.delete) || settings.add || settings.rebuild || settings.depfile))
        return FAIL_USAGE(
            err, "--put and --delete each go alone, without --add, --rebuild or --depfile");
    given.sources = run->operands;
    if (!finish_options(err))
        return false;
    if (!indexer_build(run->arena, &given, &report, err)) {
        if (str_equal(err->code, "nothing_read"))
            report_skipped(run, &report.skipped);
        return false;
    }
    report_changes(run, &report, edits, settings.verbose || isatty(STDERR_FILENO));
    report_skipped(run, &report.skipped);
    if (settings.strict && report.skipped.count)
        run->status = STATUS_REFUSED;
    const char *target = settings.dep_target || is_url(index) ? settings.dep_target : index;
    return !settings.depfile ||
           depfile_write(run->arena, settings.depfile, target, report.inputs, err);
}

static bool run_index(Run *run, Error *err)
{
    return given.show || given.verify || given.check ? inspect(run, err) : build(run, err);
}

int main(int argc, char **argv)
{
    static const Command command = {
        "ctx-index",
        "Build or update an evidence index ahead of time.",
        "-o INDEX [OPTION...] [NAME=]PATH...\n"
        "       ctx-index -o INDEX (--put PATH... | --delete ID...)\n"
        "       ctx-index (--show | --verify | --check) INDEX",
        "ctx-index -o kb.db --tenant acme docs/ faq.jsonl\n"
        "ctx-retrieve --task 'How long do refunds take?' --tenant acme kb.db",
        options,
        .most_operands = ANY_NUMBER,
        .run = run_index,
    };
    (void)argc;
    return command_main(&command, argv);
}
