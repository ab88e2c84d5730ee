#include "instr/read/discover.h"

#include "base/path.h"
#include "instr/read/format.h"
#include "instr/read/project.h"
#include "instr/read/skill.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

const char *const policy_agents[] = {"codex", "claude", "cursor", "copilot", NULL};
enum { CODEX = 1, CLAUDE = 2, CURSOR = 4, COPILOT = 8 };

typedef struct {
    const char *name;
    const char *ending; /* if `name` is a folder: of the files to read in it, at any depth */
} Location;

/* A family is read through all folders, from the top down, before the next. */
static const struct {
    unsigned agents;
    Location locations[5];
} families[] = {
    {CODEX | CURSOR | COPILOT, {{"AGENTS.md"}}},
    {CLAUDE, {{"CLAUDE.md"}, {".claude/CLAUDE.md"}, {".claude/rules", ".md"}, {"CLAUDE.local.md"}}},
    {CURSOR, {{".cursorrules"}, {".cursor/rules", ".mdc"}}},
    {COPILOT, {{".github/copilot-instructions.md"}, {".github/instructions", ".instructions.md"}}},
    {CODEX | CURSOR | COPILOT, {{".agents/skills", "/" SKILL_FILE}}},
    {CLAUDE | CURSOR | COPILOT, {{".claude/skills", "/" SKILL_FILE}}},
    {CODEX, {{".codex/skills", "/" SKILL_FILE}}},
    {CURSOR, {{".cursor/skills", "/" SKILL_FILE}}},
    {COPILOT, {{".github/skills", "/" SKILL_FILE}}},
};

typedef struct {
    Policy *policy;
    unsigned agents;
    const char *confined;
    const char *top;     /* the folder that names are relative to */
    const char *label;   /* what records call it */
    const char *project; /* if set, the real folder that links may not lead out of */
    Map visited;
    size_t found;
    size_t depth_limit; /* the most slashes in a name; 0 for any number */
} Search;

static bool finds_skills(const char *ending)
{
    return str_equal(ending, "/" SKILL_FILE);
}

/* Whoever can commit a link must not thereby put the reader's own files into a prompt. */
static bool drop_if_foreign(Search *search, const char *name)
{
    Arena *arena = search->policy->arena;
    const char *path = path_join(arena, search->top, name);
    if (!search->project || str_equal(path_real(arena, path), search->project))
        return false;
    const char *below = project_path_below(arena, search->project, path);
    if (below && !str_equal(below, ".git") && !str_starts(below, ".git/"))
        return false;
    policy_warn(search->policy, (Place){path},
                "link: it leads out of the project, and is read only with --personal");
    LIST_PUSH(arena, &search->policy->dropped,
              (Dropped){{path}, INSTR_STAGE, name, "personal", "system", name});
    search->found++;
    return true;
}

static bool read_found(Search *search, const char *name, bool as_skill, Error *err)
{
    Arena *arena = search->policy->arena;
    if (drop_if_foreign(search, name))
        return true;
    PolicyReader reader = {
        search->policy,
        arena,
        .file = {path_join(arena, search->top, name), path_join(arena, search->label, name)},
        parse_policy_file,
        .confined = search->confined,
        .discovered = true,
        .as_skill = as_skill};
    search->found++;
    if (reader_run(&reader, err))
        return true;
    /* Agents pass over a skill that they cannot read, and the project's rules still hold. */
    if (!as_skill || err->status != STATUS_INPUT)
        return false;
    policy_warn(search->policy, (Place){reader.file.path}, "skill: it is left out: %s",
                err->message);
    return true;
}

static bool read_tree(Search *search, const char *name, const char *ending, Error *err)
{
    Arena *arena = search->policy->arena;
    const char *path = path_join(arena, search->top, name);
    if (!path_is_folder(path))
        return !str_ends(name, ending) || read_found(search, name, finds_skills(ending), err);
    if (search->depth_limit && strings_split(arena, name, '/').count > search->depth_limit)
        return true;
    const char *real = path_real(arena, path);
    if (!map_add(&search->visited, span_of(str_format(arena, "%s%s", ending, real))) ||
        drop_if_foreign(search, name) ||
        (search->confined && !str_equal(real, search->confined) &&
         !project_path_below(arena, search->confined, real)))
        return true;
    DIR *folder = opendir(path);
    if (!folder)
        return FAIL_ERRNO(err, path, "open");
    Strings entries = {0};
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (entry->d_name[0] != '.')
            LIST_PUSH(arena, &entries, str_format(arena, "%s/%s", name, entry->d_name));
    }
    closedir(folder);
    strings_sort_unique(&entries);
    LIST_PUSH(arena, &search->policy->read, path);
    for (size_t i = 0; i < entries.count; i++) {
        if (!read_tree(search, entries.items[i], ending, err))
            return false;
    }
    return true;
}

static bool read_location(Search *search, const char *folder, Location location, Error *err)
{
    Arena *arena = search->policy->arena;
    if (finds_skills(location.ending) && !search->policy->options->skills)
        return true;
    const char *override = path_join(arena, folder, "AGENTS.override.md");
    const char *name = path_join(arena, folder, location.name);
    if (str_equal(location.name, "AGENTS.md") && (search->agents & CODEX) &&
        path_exists(path_join(arena, search->top, override)))
        name = override;
    /* A file that appears later changes the time of the nearest folder there is. */
    const char *path = path_join(arena, search->top, name);
    const char *around = path_folder(arena, path);
    if (path_is_folder(around))
        LIST_PUSH(arena, &search->policy->read, around);
    if (!path_exists(path))
        return true;
    return location.ending ? read_tree(search, name, location.ending, err)
                           : read_found(search, name, false, err);
}

static bool read_personal(Search *search, Error *err)
{
    Arena *arena = search->policy->arena;
    const char *home = environment("HOME");
    const char *codex = environment("CODEX_HOME");
    if (!codex && home)
        codex = path_join(arena, home, ".codex");
    const struct {
        unsigned agent;
        const char *top, *label;
        Location location;
    } places[] = {
        {CODEX, codex, "~/.codex", {"AGENTS.md"}},
        {CLAUDE, "/etc/claude-code", "claude-code", {"CLAUDE.md"}},
        {CLAUDE, home, "~", {".claude/CLAUDE.md"}},
        {CLAUDE, home, "~", {".claude/rules", ".md"}},
        {CLAUDE, home, "~", {".claude/skills", "/" SKILL_FILE}},
        {CODEX, home, "~", {".agents/skills", "/" SKILL_FILE}},
    };
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        search->top = places[i].top;
        search->label = places[i].label;
        if ((search->agents & places[i].agent) && search->top &&
            !read_location(search, "", places[i].location, err))
            return false;
    }
    return true;
}

/* The folder may itself be a skill, or one of skills. With no rule files, it can be nothing else.
 */
static bool read_skill_folder(Search *search, const char *folder, Error *err)
{
    Arena *arena = search->policy->arena;
    const char *real = path_real(arena, folder), *name = path_name(arena, real);
    bool holds_skills =
        str_equal(name, "skills") || path_exists(path_join(arena, folder, SKILL_FILE));
    if (search->found && !(holds_skills && search->policy->options->skills))
        return true;
    search->top = path_folder(arena, real);
    search->depth_limit = 3; /* FOLDER/skills/NAME/SKILL.md */
    return read_tree(search, name, "/" SKILL_FILE, err);
}

/* Adds each folder on the way down to `path`, which is relative or NULL. */
static void add_way(Arena *arena, Strings *folders, const char *path)
{
    for (const char *slash = path; slash && *slash;) {
        slash += 1 + strcspn(slash + 1, "/");
        LIST_PUSH(arena, folders, str_of(arena, span_between(path, slash)));
    }
}

bool discover_rule_files(Policy *policy, const char *folder, bool trusted, Error *err)
{
    Arena *arena = policy->arena;
    const InstrOptions *options = policy->options;
    Search search = {policy, .confined = trusted ? NULL : path_real(arena, folder),
                     .visited = map_new(arena)};
    for (unsigned i = 0; policy_agents[i]; i++) {
        if (!options->agents.count || strings_have(&options->agents, policy_agents[i]))
            search.agents |= 1U << i;
    }
    if (trusted && options->personal && !read_personal(&search, err))
        return false;

    search.top = trusted ? project_work_tree(arena, folder) : folder;
    search.label = "";
    const char *top = path_real(arena, search.top);
    search.project = trusted && !options->personal ? top : NULL;
    Strings folders = {0};
    LIST_PUSH(arena, &folders, "");
    add_way(arena, &folders, project_path_below(arena, top, folder));
    for (size_t i = 0; i < options->targets.count; i++) {
        const char *target = options->targets.items[i];
        const char *below = project_path_below(arena, top, target);
        add_way(arena, &folders,
                below ? below : project_path_below(arena, top, path_join(arena, top, target)));
    }
    strings_sort_unique(&folders);

    for (size_t f = 0; f < COUNT_OF(families); f++) {
        for (size_t i = 0; i < folders.count && (families[f].agents & search.agents); i++) {
            for (const Location *location = families[f].locations; location->name; location++) {
                if (!read_location(&search, folders.items[i], *location, err))
                    return false;
            }
        }
    }
    return read_skill_folder(&search, folder, err) &&
           (search.found ||
            FAIL_AT(err, (Place){folder}, "bad_policy",
                    "a folder with no AGENTS.md, CLAUDE.md, Cursor or Copilot rule "
                    "file; give --skills for its skills, or name other policy files one by one"));
}
