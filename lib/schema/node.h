/* A compiled schema, and the state of one validation. Private to this room. */
#ifndef CTX_SCHEMA_NODE_H
#define CTX_SCHEMA_NODE_H

#include "base/buf.h"
#include "base/map.h"
#include "base/regex.h"
#include "schema/schema.h"

typedef struct Node Node;
typedef struct Keyword Keyword;
typedef struct Visit Visit;

typedef enum {
    VOCABULARY_CORE = 1,
    VOCABULARY_APPLICATOR = 2,
    VOCABULARY_UNEVALUATED = 4,
    VOCABULARY_VALIDATION = 8,
    VOCABULARY_ALL = 15,
} Vocabulary;

/* One file's worth of JSON. */
typedef struct {
    Place place;
    const Json *json;
    size_t number; /* among the schema's documents */
    bool shipped;  /* the meta-schemas */
    Map nodes;     /* by JSON pointer */
} Document;

/* A schema with a URI of its own, and all within it that have none. */
typedef struct {
    const char *uri;
    Document *document;
    Node *root;
    unsigned vocabularies;
    Map anchors, dynamic_anchors;
} Resource;

/* What a keyword's value must be, and so how it is compiled. */
typedef enum {
    SHAPE_SCHEMA,
    SHAPE_SCHEMA_LIST,
    SHAPE_SCHEMA_MAP,
    SHAPE_PATTERN_MAP,
    SHAPE_REFERENCE,
    SHAPE_TYPES,
    SHAPE_VALUE,
    SHAPE_VALUES,
    SHAPE_NUMBER,
    SHAPE_POSITIVE,
    SHAPE_COUNT,
    SHAPE_BOOL,
    SHAPE_STRING,
    SHAPE_PATTERN,
    SHAPE_NAMES,
    SHAPE_NAMES_MAP,
    SHAPE_OBSOLETE,
} Shape;

typedef struct {
    const char *name;
    Shape shape;
    Vocabulary vocabulary;
    JsonType subject; /* the only type of value that it judges; JSON_ABSENT for all */
    bool (*check)(Visit *visit, const Keyword *keyword); /* NULL if another keyword reads it */
    /* For a check that goes through the value's items or members. */
    bool (*judge)(Visit *visit, const Keyword *keyword, const Json *part, size_t index);
    bool in_place;      /* its schemas apply to the same value */
    const char *demand; /* for messages */
    int least, most;    /* for a bound: the ORDERs of value and limit that pass */
} KeywordType;

/* In the order that they are checked. Ends with a zeroed row. */
extern const KeywordType keyword_types[];

struct Keyword {
    const KeywordType *type;
    const Json *value;
    Node *owner;
    LIST(Node *) schemas; /* a reference has its target here */
    LIST(Regex *) patterns;
    Map names;          /* a map's schemas by name, or the canonical forms of values */
    const char *anchor; /* of a $dynamicRef whose target depends on the way there */
};

struct Node {
    const Json *json;
    const char *pointer; /* within its document */
    Resource *resource;
    LIST(Keyword *) keywords;
    bool needs_marks; /* it has an unevaluated* keyword */
    enum { NODE_UNSEEN, NODE_OPEN, NODE_DONE } walk;
};

struct Schema {
    Arena *arena;
    Arena *scratch; /* for one keyword at a time */
    SchemaResolver *resolver;
    Node *root;
    LIST(Document *) documents;
    LIST(Node *) nodes;
    LIST(Keyword *) references;
    Map resources; /* by URI */
    Map files;     /* their root resources, by real path */
};

/* compile.c */
const Keyword *node_keyword(const Node *node, const char *name);
Node *compile_node(Schema *schema, const Json *json, Resource *resource, const char *pointer,
                   Error *err);
Resource *compile_document(Schema *schema, const Json *json, Place place, const char *uri,
                           bool shipped, Error *err);
/* Always false. `keyword` may be NULL. */
bool node_refuse(const Node *node, const char *keyword, const char *cause, Error *err);

/* resolve.c */
bool resolve_dialect(Schema *schema, Node *node, const char *uri, Error *err);
bool resolve_references(Schema *schema, Error *err);

/* The way from the whole value to a part of it, innermost step first. */
typedef struct Path {
    const struct Path *outer;
    const char *key; /* NULL for an item */
    size_t index;
} Path;

typedef struct {
    Schema *schema;
    size_t steps;
    bool failed; /* at a limit: every verdict is then void */
    Error *err;
} Validation;

/* One schema being applied to one value. */
struct Visit {
    Validation *validation;
    const Visit *outer;
    int depth;
    const Node *node;
    const Json *value;
    const Path *path;
    size_t size;       /* the value's items or members */
    bool *marks;       /* which of those have been evaluated; NULL if nobody will ask */
    Strings *problems; /* NULL if only the verdict counts */
    size_t problem_limit;
};

/* validate.c. A quiet application reports nothing, as its failure need not be a problem. */
bool apply_in_place(Visit *visit, const Node *node, bool quiet);
bool apply_to_part(Visit *visit, const Node *node, const Json *part, size_t index, bool quiet);
/* Whether a failure so far leaves anything to find out. */
bool visit_goes_on(const Visit *visit, bool valid);
bool visit_spend(const Visit *visit, size_t steps);
bool visit_matches(const Visit *visit, Regex *pattern, const char *text);
/* Always false. */
bool visit_report(const Visit *visit, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
