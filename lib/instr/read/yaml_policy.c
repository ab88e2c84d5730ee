#include "instr/read/yaml_policy.h"

#include "base/file.h"
#include "instr/read/examples_file.h"
#include "instr/verify.h"
#include "schema/schema.h"

#include <ctype.h>
#include <string.h>

static bool read_rule_fields(Arena *arena, const Yaml *map, Instruction *rule, Error *err)
{
    static const char *const keys[] = {"id",      "text",  "key",   "value", "verify",
                                       "version", "owner", "trust", NULL};
    if (!yaml_expect_keys(arena, map, keys, err))
        return FAIL(err, err->status, err->code, "%s%s", err->message,
                    yaml_get(map, "text") ? "" : " (put text that holds ': ' in quotes)");
    bool untrusted;
    const Yaml *verify = yaml_get(map, "verify");
    if (!yaml_text(yaml_get(map, "id"), &rule->id, err) ||
        !yaml_text(yaml_get(map, "text"), &rule->text, err) ||
        !yaml_text(yaml_get(map, "key"), &rule->key, err) ||
        !yaml_json(arena, yaml_get(map, "value"), &rule->value, err) ||
        !yaml_json(arena, verify, &rule->verify, err) ||
        !yaml_text(yaml_get(map, "version"), &rule->version, err) ||
        !yaml_text(yaml_get(map, "owner"), &rule->owner, err) ||
        !read_trust(arena, map, &untrusted, err))
        return false;
    rule->trust = untrusted ? "untrusted" : "trusted";
    if (rule->value && !rule->key)
        return FAIL_AT(err, map->place, "bad_policy", "a rule with a value needs a key");
    if (verify && !rule->verify)
        return FAIL_AT(err, verify->place, "bad_verify", "verify is empty");
    return !verify ||
           verify_well_formed(arena, &(Instruction){verify->place, .verify = rule->verify}, err);
}

static bool read_rule(PolicyReader *reader, const Yaml *node, Instruction rule, Error *err)
{
    rule.place = node->place;
    if (!(node->kind == YAML_IS_MAP ? read_rule_fields(reader->arena, node, &rule, err)
                                    : yaml_text(node, &rule.text, err)))
        return false;
    if (str_blank(rule.text))
        return FAIL_AT(err, node->place, "bad_policy", "this instruction has no text");
    return reader_add(reader, rule, err);
}

/* A list of rules, or a lone one. Each starts as a copy of `like`. */
static bool read_rules(PolicyReader *reader, const Yaml *node, Instruction like, Error *err)
{
    if (!node || node->kind == YAML_IS_NULL)
        return true;
    if (node->kind != YAML_IS_LIST)
        return read_rule(reader, node, like, err);
    YAML_EACH (item, node) {
        if (!read_rule(reader, item, like, err))
            return false;
    }
    return true;
}

static bool read_sections(PolicyReader *reader, const Yaml *map, const char *domain, Error *err)
{
    static const struct {
        const char *key;
        const char *section;
    } sections[] = {
        {"role", "role"}, {"rules", "rule"}, {"required", "rule"}, {"forbidden", "forbidden"}};
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        Instruction like = {.section = sections[i].section, .domain = domain};
        if (!read_rules(reader, yaml_get(map, sections[i].key), like, err))
            return false;
    }
    return true;
}

static bool read_domains(PolicyReader *reader, const Yaml *domains, Error *err)
{
    static const char *const keys[] = {"role", "rules", "required", "forbidden", NULL};
    if (!yaml_expect(domains, YAML_IS_MAP, err))
        return false;
    YAML_EACH (domain, domains) {
        Instruction like = {.section = "rule", .domain = domain->key};
        if (!(domain->kind == YAML_IS_MAP ? yaml_expect_keys(reader->arena, domain, keys, err) &&
                                                read_sections(reader, domain, domain->key, err)
                                          : read_rules(reader, domain, like, err)))
            return false;
    }
    return true;
}

static bool read_include(const PolicyReader *reader, const Yaml *node, Error *err)
{
    static const char *const keys[] = {"path", "trust", NULL};
    const char *name = NULL;
    bool untrusted = false;
    if (node->kind == YAML_IS_MAP && (!yaml_expect_keys(reader->arena, node, keys, err) ||
                                      !read_trust(reader->arena, node, &untrusted, err)))
        return false;
    if (!yaml_text(node->kind == YAML_IS_MAP ? yaml_get(node, "path") : node, &name, err))
        return false;
    if (str_blank(name))
        return FAIL_AT(err, node->place, "bad_include", "this include names no file");
    return reader_include(reader, name, untrusted ? INCLUDE_UNTRUSTED : INCLUDE_PLAIN, node->place,
                          err);
}

static bool read_includes(const PolicyReader *reader, const Yaml *node, Error *err)
{
    if (node && node->kind != YAML_IS_LIST)
        return node->kind == YAML_IS_NULL || read_include(reader, node, err);
    YAML_EACH (item, node) {
        if (!read_include(reader, item, err))
            return false;
    }
    return true;
}

static const char *sibling_only(Arena *arena, const char *uri, const char *sibling)
{
    (void)arena, (void)uri;
    return sibling;
}

static bool read_output_schema(PolicyReader *reader, const Yaml *node, Error *err)
{
    if (!node || node->kind == YAML_IS_NULL)
        return true;
    if (reader->confined) {
        reader_drop(reader, "output-schema", "untrusted", "system");
        return true;
    }
    Instruction schema = {node->place, "output-schema", "schema"};
    Place place = node->place;
    const Json *json = NULL;
    if (node->kind != YAML_IS_SCALAR) {
        yaml_json(reader->arena, node, &json, err);
    } else if (node->text[0] == '{') {
        json = json_parse(reader->arena, span_of(node->text), place, err);
    } else {
        place = (Place){reader_locate(reader, node->text, place, err)};
        json = place.file ? schema_read_file(reader->arena, place.file, err) : NULL;
    }
    const Schema *compiled =
        json ? schema_compile_with(reader->arena, json, place, sibling_only, err) : NULL;
    if (!compiled || !(schema.value = schema_bundle(compiled, &reader->policy->read, err)))
        return false;
    schema.text = str_format(reader->arena, "Answer with JSON only, valid under this schema: %s",
                             json_print(reader->arena, schema.value));
    return reader_add(reader, schema, err);
}

/* To YAML, the end of "See ticket #12" is a comment. */
static void warn_of_cut_rules(const PolicyReader *reader, Span text)
{
    Arena *arena = reader->arena;
    Map whole = map_new(arena);
    for (size_t i = 0; strstr(text.data, " #") && i < reader->instructions.count; i++)
        map_add(&whole, span_of(reader->instructions.items[i].text));
    Span line;
    for (size_t number = 1; whole.count && span_next(&text, '\n', &line); number++) {
        const char *start = str_of(arena, line);
        const char *cut = strstr(start, " #");
        if (!cut || !isdigit((unsigned char)cut[2]))
            continue;
        start += strspn(start, " -");
        const char *colon = strstr(start, ": ");
        start = colon && colon < cut ? colon + 1 : start;
        if (start < cut && map_get(&whole, span_trim(span_between(start, cut))))
            policy_warn(reader->policy, (Place){reader->file.path, number},
                        "comment: ' #' ends this rule; put it in quotes to keep the rest");
    }
}

bool read_yaml_policy(PolicyReader *reader, Span text, Error *err)
{
    static const char *const keys[] = {"version",   "owner",         "trust",    "include",
                                       "role",      "rules",         "required", "domains",
                                       "forbidden", "output_schema", "examples", NULL};
    Place start = {file_label(reader->file.path), 1};
    const Yaml *root = yaml_parse(reader->arena, text, start, err);
    if (!root)
        return false;
    if (root->kind != YAML_IS_MAP)
        return FAIL_AT(err, root->place, "bad_policy", "%s",
                       root->kind == YAML_IS_NULL
                           ? "the policy is empty"
                           : "a policy is a map with keys such as role and rules; "
                             "give plain text a name that ends in .md or .txt");
    bool ok = yaml_expect_keys(reader->arena, root, keys, err) &&
              read_governance(reader, root, err) &&
              read_includes(reader, yaml_get(root, "include"), err) &&
              read_sections(reader, root, NULL, err) &&
              read_domains(reader, yaml_get(root, "domains"), err) &&
              read_output_schema(reader, yaml_get(root, "output_schema"), err) &&
              read_examples(reader, yaml_get(root, "examples"), err);
    warn_of_cut_rules(reader, text);
    return ok;
}
