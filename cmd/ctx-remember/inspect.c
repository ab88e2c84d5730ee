/* The verbs that show a store: list, export and log. */
#include "ctx-remember/verbs.h"
#include "memory/recall/list.h"

static ListOptions listed;
static struct {
    bool all, pending, due;
} settings;

static const Option tenants_options[] = {
    {"all-tenants", NULL, "the whole store", .flag = &listed.all_tenants},
    {0},
};

static bool list(Run *run, Error *err)
{
    if (settings.all + settings.pending + settings.due > 1)
        return FAIL_USAGE(err, "give only one of --all, --pending and --due");
    listed.filter = given_filter;
    listed.listing = settings.all       ? LISTING_ALL
                     : settings.pending ? LISTING_PENDING
                     : settings.due     ? LISTING_DUE
                                        : LISTING_LIVE;
    return report(run, memory_list(&given, &listed, output_of(run), err));
}

const Command list_verb = {
    .name = "list",
    .summary = "Print the live facts of a tenant or user, or those that need attention.",
    .usage = "--store STORE [OPTION...]",
    .example = "ctx-remember list --store m.db --user ana | jq -r .text",
    .options =
        (const Option[]){
            {.more = owner_options},
            {.more = tenants_options},
            {.more = filter_options},
            {"pending", NULL, "those that wait for approval", .flag = &settings.pending},
            {"due", NULL, "those that are due for review", .flag = &settings.due},
            {"all", NULL, "pending, superseded and expired ones too", .flag = &settings.all},
            {0},
        },
    .run = list,
};

static bool export(Run *run, Error *err)
{
    return report(run, memory_export(&given, listed.all_tenants, output_of(run), err));
}

const Command export_verb = {
    .name = "export",
    .heading = "Moving and auditing a store",
    .summary = "Print every record of a tenant or user, in the form that import reads.",
    .usage = "--store STORE [OPTION...]",
    .example = "ctx-remember export --store m.db --tenant acme --user ana >ana.jsonl",
    .options = (const Option[]){{.more = owner_options}, {.more = tenants_options}, {0}},
    .run = export,
};

static bool show_log(Run *run, Error *err)
{
    return report(run, memory_log(&given, listed.all_tenants, output_of(run), err));
}

const Command log_verb = {
    .name = "log",
    .summary = "Print what was done and when; the log holds no content.",
    .usage = "--store STORE [OPTION...]",
    .example = "ctx-remember log --store m.db --user ana",
    .options = (const Option[]){{.more = owner_options}, {.more = tenants_options}, {0}},
    .run = show_log,
};
