#include "evidence/tool_list.h"

#include "base/file.h"
#include "base/yaml.h"
#include "evidence/access.h"
#include "stream/lines.h"

#include <string.h>

/* What ctx lets an entry add to a provider's definition. */
typedef struct {
    Place place;
    bool always;
    Strings domain;
    const char *tenant;
    const Json *acl;
} Rules;

static const Field rule_fields[] = {
    FIELD(Rules, always, field_bool),
    FIELD(Rules, domain, field_strings),
    FIELD(Rules, tenant, field_label),
    FIELD(Rules, acl, field_json),
};
static const RecordType rules_type = RECORD_TYPE("its", Rules, rule_fields);

typedef struct {
    Arena *arena;
    const Request *request;
    ToolList *tools;
    Place place;
    size_t entries;
} Reader;

static const Json *first_of(const Json *object, const char *const *keys)
{
    for (; *keys; keys++) {
        if (!json_missing(json_get(object, *keys)))
            return json_get(object, *keys);
    }
    return NULL;
}

static bool admits(const Reader *reader, const Json *acl)
{
    Strings entries = {0};
    if (json_string(acl))
        entries = strings_split(reader->arena, json_string(acl), ',');
    JSON_EACH (entry, acl)
        LIST_PUSH(reader->arena, &entries,
                  json_string(entry) && !json_key(entry) ? json_string(entry) : "");
    return acl_admits(&entries, reader->request) != NULL;
}

/* Clears `*allowed` if the rules in `object` keep the tool from this request. */
static bool apply_rules(const Reader *reader, const Json *object, Tool *tool, bool *allowed,
                        Error *err)
{
    /* A misspelt rule would leave a tool open to everyone. */
    static const char *const names[] = {"always", "domain", "tenant", "acl", NULL};
    JSON_EACH (member, object) {
        const char *meant = names_nearest(names, json_key(member));
        if (meant && !str_equal(meant, json_key(member)))
            return FAIL(err, STATUS_INPUT, "unknown_key", "unknown key '%s'; did you mean '%s'?",
                        json_key(member), meant);
    }
    Rules rules;
    if (!record_read(reader->arena, &rules_type, object, (Place){0}, &rules, err))
        return false;
    const Request *request = reader->request;
    tool->required = tool->required || rules.always;
    *allowed =
        *allowed && (!rules.acl || admits(reader, rules.acl)) &&
        (!rules.tenant || str_equal(rules.tenant, request_tenant(request))) &&
        (!rules.domain.count || !request->domain || strings_have(&rules.domain, request->domain));
    return true;
}

static bool read_tool(Reader *reader, const Json *entry, Error *err)
{
    static const char *const schemas[] = {"parameters", "input_schema", "inputSchema",
                                          "parametersJsonSchema", NULL};
    const Json *function = json_get(entry, "function");
    const Json *definition = function ? function : entry;
    const Json *description = json_get(definition, "description");
    Tool tool = {reader->place, json_string(json_get(definition, "name")), json_string(description),
                 first_of(definition, schemas)};
    if (str_blank(tool.name))
        return FAIL(err, STATUS_INPUT, "bad_tool", "it has no name");
    if (!json_missing(description) && !tool.description)
        return FAIL(err, STATUS_INPUT, "bad_tool", "its description must be a string");
    if (tool.parameters && json_type(tool.parameters) != JSON_OBJECT)
        return FAIL(err, STATUS_INPUT, "bad_tool", "its parameters must be a JSON Schema object");
    bool allowed = true;
    if (!apply_rules(reader, entry, &tool, &allowed, err) ||
        (function && !apply_rules(reader, function, &tool, &allowed, err)))
        return false;
    if (allowed)
        LIST_PUSH(reader->arena, reader->tools, tool);
    return true;
}

/* A tool, an array of them, or an object that wraps either. */
static bool read_value(Reader *reader, const Json *value, Error *err)
{
    static const char *const wrappers[] = {"tools", "result", "functions", "functionDeclarations",
                                           NULL};
    const Json *wrapped = first_of(value, wrappers);
    if (wrapped) {
        for (size_t i = 0; i < COUNT_OF(rule_fields); i++) {
            if (json_get(value, rule_fields[i].name))
                return FAIL_AT(err, reader->place, "bad_tool",
                               "\"%s\" belongs on each tool, not on the list", rule_fields[i].name);
        }
        return read_value(reader, wrapped, err);
    }
    if (json_type(value) != JSON_ARRAY) {
        reader->entries++;
        return read_tool(reader, value, err) ||
               FAIL_AT(err, reader->place, err->code, "tool %zu: %s", reader->entries,
                       err->message);
    }
    JSON_EACH (entry, value) {
        if (!read_value(reader, entry, err))
            return false;
    }
    return true;
}

static bool read_lines(Reader *reader, Span text, Error *err)
{
    for (JsonLines lines = json_lines(text, reader->place.file); json_lines_next(&lines);) {
        const Json *entry = json_lines_object(reader->arena, &lines, err);
        reader->place = lines.place;
        if (!entry || !read_value(reader, entry, err))
            return false;
    }
    return true;
}

bool tool_list_read(Arena *arena, const char *path, const Request *request, ToolList *tools,
                    Error *err)
{
    Reader reader = {arena, request, tools, {file_label(path), 0}, 0};
    Span text;
    if (!file_read_text(arena, path, &text, err))
        return false;
    if (str_ends(path, ".jsonl"))
        return read_lines(&reader, text, err);
    const Json *list = NULL;
    if (str_ends(path, ".yaml") || str_ends(path, ".yml")) {
        const Yaml *yaml = yaml_parse(arena, text, reader.place, err);
        if (!yaml || !yaml_json(arena, yaml, &list, err))
            return false;
    } else if (!(list = json_parse(arena, text, reader.place, err))) {
        return false;
    }
    return read_value(&reader, list, err);
}
