/* From JSON to nodes, checking on the way that each keyword is well-formed. */
#include "schema/node.h"

#include "base/path.h"
#include "schema/pattern.h"
#include "schema/uri.h"
#include "schema/value.h"

#include <ctype.h>
#include <string.h>

enum { POINTER_LIMIT = 4096 };

bool node_refuse(const Node *node, const char *keyword, const char *cause, Error *err)
{
    return FAIL_AT(err, node->resource->document->place, "bad_schema", "schema #%.300s%s%s: %s",
                   node->pointer, keyword ? "/" : "", keyword ? keyword : "", cause);
}

static bool must_be(const Keyword *keyword, bool is, const char *wanted, Error *err)
{
    char cause[256] = "must be ";
    return is || node_refuse(keyword->owner, keyword->type->name,
                             strncat(cause, wanted, sizeof cause / 2), err);
}

const Keyword *node_keyword(const Node *node, const char *name)
{
    for (size_t i = 0; i < node->keywords.count; i++) {
        if (str_equal(node->keywords.items[i]->type->name, name))
            return node->keywords.items[i];
    }
    return NULL;
}

static bool add_pattern(Schema *schema, Keyword *keyword, const char *pattern, Error *err)
{
    Place place = keyword->owner->resource->document->place;
    Regex *regex = pattern_compile(schema->arena, pattern, place, err);
    LIST_PUSH(schema->arena, &keyword->patterns, regex);
    return regex != NULL;
}

static bool add_schema(Schema *schema, Keyword *keyword, const Json *json, Error *err)
{
    Arena *arena = schema->arena;
    const char *pointer = pointer_to(arena, keyword->owner->pointer, keyword->type->name, 0);
    if (json != keyword->value)
        pointer = pointer_to(arena, pointer, json_key(json), keyword->schemas.count);
    Node *node = compile_node(schema, json, keyword->owner->resource, pointer, err);
    LIST_PUSH(arena, &keyword->schemas, node);
    if (keyword->type->shape == SHAPE_SCHEMA_MAP)
        *map_slot(&keyword->names, span_of(json_key(json))) = node;
    return node && (keyword->type->shape != SHAPE_PATTERN_MAP ||
                    add_pattern(schema, keyword, json_key(json), err));
}

static bool add_schemas(Schema *schema, Keyword *keyword, Error *err)
{
    JSON_EACH (json, keyword->value) {
        if (!add_schema(schema, keyword, json, err))
            return false;
    }
    return true;
}

static bool are_names(const Json *list)
{
    bool ok = json_type(list) == JSON_ARRAY;
    JSON_EACH (name, list)
        ok = ok && json_string(name);
    return ok;
}

static bool are_lists_of_names(const Json *map)
{
    bool ok = json_type(map) == JSON_OBJECT;
    JSON_EACH (list, map)
        ok = ok && are_names(list);
    return ok;
}

static bool are_types(const Json *value)
{
    static const char *const types[] = {"null",    "boolean", "object", "array",
                                        "integer", "number",  "string", NULL};
    if (json_string(value))
        return names_find(types, json_string(value)) >= 0;
    bool ok = json_first(value) && are_names(value);
    JSON_EACH (type, value)
        ok = ok && are_types(type);
    return ok;
}

static bool compile_keyword(Schema *schema, Keyword *keyword, Error *err)
{
    Arena *arena = schema->arena;
    const Json *value = keyword->value;
    JsonType type = json_type(value);
    switch (keyword->type->shape) {
    case SHAPE_SCHEMA:
        return must_be(keyword, type != JSON_ARRAY || !str_equal(keyword->type->name, "items"),
                       "one schema; a list of them goes in prefixItems", err) &&
               add_schema(schema, keyword, value, err);
    case SHAPE_SCHEMA_LIST:
        return must_be(keyword, type == JSON_ARRAY && json_first(value),
                       "a list of one schema or more", err) &&
               add_schemas(schema, keyword, err);
    case SHAPE_SCHEMA_MAP:
    case SHAPE_PATTERN_MAP:
        return must_be(keyword, type == JSON_OBJECT, "an object of schemas", err) &&
               add_schemas(schema, keyword, err);
    case SHAPE_REFERENCE:
        LIST_PUSH(arena, &schema->references, keyword);
        return must_be(keyword, type == JSON_STRING, "a string; in YAML, quote a '#'", err);
    case SHAPE_TYPES:
        return must_be(keyword, are_types(value),
                       "object, array, string, number, integer, boolean or \"null\", or a list of "
                       "them",
                       err);
    case SHAPE_VALUE:
        return map_add(&keyword->names, value_canonical(arena, value));
    case SHAPE_VALUES:
        JSON_EACH (item, value)
            map_add(&keyword->names, value_canonical(arena, item));
        return must_be(keyword, type == JSON_ARRAY, "a list", err);
    case SHAPE_NUMBER:
        return must_be(keyword, type == JSON_NUMBER, "a number", err);
    case SHAPE_POSITIVE:
        return must_be(keyword, json_number(value) > 0, "a number above 0", err);
    case SHAPE_COUNT:
        return must_be(keyword, number_is_integer(arena, value) && json_number(value) >= 0,
                       "a whole number, 0 or more", err);
    case SHAPE_BOOL:
        return must_be(keyword, type == JSON_BOOL, "true or false", err);
    case SHAPE_STRING:
        return must_be(keyword, type == JSON_STRING, "a string", err);
    case SHAPE_PATTERN:
        return must_be(keyword, type == JSON_STRING, "a string", err) &&
               add_pattern(schema, keyword, json_string(value), err);
    case SHAPE_NAMES:
        return must_be(keyword, are_names(value), "a list of strings", err);
    case SHAPE_NAMES_MAP:
        return must_be(keyword, are_lists_of_names(value), "an object of lists of strings", err);
    case SHAPE_OBSOLETE:
        break;
    }
    return must_be(keyword, false, keyword->type->demand, err);
}

static Resource *new_resource(Schema *schema, Document *document, const char *uri,
                              unsigned vocabularies)
{
    Resource *resource = NEW(schema->arena, Resource);
    Map none = map_new(schema->arena);
    *resource = (Resource){uri, document, NULL, vocabularies, none, none};
    return resource;
}

static bool read_id(Schema *schema, Node *node, Error *err)
{
    const Json *id = json_get(node->json, "$id");
    Resource *outer = node->resource;
    if (!id)
        return true;
    if (!json_string(id) || *uri_fragment(schema->arena, json_string(id)))
        return node_refuse(node, "$id", "must be a URI with no fragment; see $anchor", err);
    const char *uri = uri_resolve(schema->arena, outer->uri, json_string(id));
    if (outer->root != node)
        node->resource = new_resource(schema, outer->document, uri, outer->vocabularies);
    node->resource->uri = uri;
    node->resource->root = node;
    void **known = map_slot(&schema->resources, span_of(uri));
    if (*known && *known != node->resource)
        return outer->document->shipped ||
               node_refuse(node, "$id", "another schema has the same one", err);
    *known = node->resource;
    return true;
}

static bool read_anchor(Node *node, const char *keyword, Map *anchors, Error *err)
{
    const Json *anchor = json_get(node->json, keyword);
    const char *name = json_string(anchor);
    if (!anchor)
        return true;
    if (!name || !(isalpha((unsigned char)*name) || *name == '_'))
        return node_refuse(node, keyword, "must be a name that starts with a letter", err);
    void **known = map_slot(anchors, span_of(name));
    if (*known && *known != node)
        return node_refuse(node, keyword, "another schema has the same anchor", err);
    *known = node;
    return true;
}

static bool compile_object(Schema *schema, Node *node, Error *err)
{
    const char *dialect = json_string(json_get(node->json, "$schema"));
    if (!read_id(schema, node, err) || (dialect && !resolve_dialect(schema, node, dialect, err)))
        return false;
    Resource *resource = node->resource;
    if (!read_anchor(node, "$anchor", &resource->anchors, err) ||
        !read_anchor(node, "$dynamicAnchor", &resource->anchors, err) ||
        !read_anchor(node, "$dynamicAnchor", &resource->dynamic_anchors, err))
        return false;
    for (const KeywordType *type = keyword_types; type->name; type++) {
        const Json *value = json_get(node->json, type->name);
        if (!value || !(type->vocabulary & resource->vocabularies))
            continue;
        Keyword *keyword = NEW(schema->arena, Keyword);
        *keyword = (Keyword){type, value, node, .names = map_new(schema->arena)};
        LIST_PUSH(schema->arena, &node->keywords, keyword);
        node->needs_marks |= type->vocabulary == VOCABULARY_UNEVALUATED;
        if (!compile_keyword(schema, keyword, err))
            return false;
    }
    return true;
}

Node *compile_node(Schema *schema, const Json *json, Resource *resource, const char *pointer,
                   Error *err)
{
    void **known = map_slot(&resource->document->nodes, span_of(pointer));
    if (*known)
        return *known;
    Node *node = NEW(schema->arena, Node);
    *node = (Node){json, pointer, resource};
    *known = node;
    LIST_PUSH(schema->arena, &schema->nodes, node);
    if (!resource->root)
        resource->root = node;
    bool ok = json_type(json) == JSON_BOOL;
    if (strlen(pointer) > POINTER_LIMIT)
        ok =
            FAIL_AT(err, resource->document->place, "limit",
                    "a path within the schema is longer than the limit of %d bytes", POINTER_LIMIT);
    else if (json_type(json) == JSON_OBJECT)
        ok = compile_object(schema, node, err);
    else if (!ok)
        node_refuse(node, NULL, "a schema must be an object, as in {\"type\": \"string\"}", err);
    return ok ? node : NULL;
}

Resource *compile_document(Schema *schema, const Json *json, Place place, const char *uri,
                           bool shipped, Error *err)
{
    Arena *arena = schema->arena;
    Document *document = NEW(arena, Document);
    *document = (Document){place, json, schema->documents.count, shipped, map_new(arena)};
    LIST_PUSH(arena, &schema->documents, document);
    Resource *resource = new_resource(schema, document, uri, VOCABULARY_ALL);
    *map_slot(&schema->resources, span_of(uri)) = resource;
    if (schema->resolver)
        *map_slot(&schema->files, span_of(path_real(arena, place.file))) = resource;
    return compile_node(schema, json, resource, "", err) ? resource : NULL;
}

/* A schema that reaches itself without moving on in the value would never finish. */
static bool check_progress(Node *node, int depth, Error *err)
{
    if (node->walk == NODE_OPEN)
        return node_refuse(node, NULL, "refers to itself without end", err);
    if (node->walk == NODE_DONE)
        return true;
    if (depth > SCHEMA_DEPTH_LIMIT)
        return FAIL_AT(err, node->resource->document->place, "limit",
                       "a chain of references passes the limit of %d", SCHEMA_DEPTH_LIMIT);
    node->walk = NODE_OPEN;
    for (size_t i = 0; i < node->keywords.count; i++) {
        const Keyword *keyword = node->keywords.items[i];
        bool certain = keyword->type->in_place && !keyword->anchor;
        for (size_t j = 0; certain && j < keyword->schemas.count; j++) {
            if (!check_progress(keyword->schemas.items[j], depth + 1, err))
                return false;
        }
    }
    node->walk = NODE_DONE;
    return true;
}

Schema *schema_compile_with(Arena *arena, const Json *json, Place place, SchemaResolver *resolver,
                            Error *err)
{
    Schema *schema = NEW(arena, Schema);
    *schema = (Schema){arena, arena_child(arena), resolver, .resources = map_new(arena),
                       .files = map_new(arena)};
    const char *path = resolver ? uri_encode(arena, path_real(arena, place.file)) : "/schema";
    Resource *root =
        compile_document(schema, json, place, str_format(arena, "file://%s", path), false, err);
    if (!root || !resolve_references(schema, err))
        return NULL;
    schema->root = root->root;
    for (size_t i = 0; i < schema->nodes.count; i++) {
        if (!check_progress(schema->nodes.items[i], 0, err))
            return NULL;
    }
    return schema;
}

Schema *schema_compile(Arena *arena, const Json *json, Place place, Error *err)
{
    return schema_compile_with(arena, json, place, NULL, err);
}
