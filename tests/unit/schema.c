#include "test.h"

#include "schema/schema.h"
#include "schema/uri.h"

/* Tests write ' for ". */
static const Json *parse(const char *text)
{
    char *json = str_copy(test_arena, text);
    for (char *c = json; (c = strchr(c, '\''));)
        *c = '"';
    const Json *value = json_parse_with_nul(test_arena, span_of(json), (Place){0}, &test_error);
    ASSERT_OK(value);
    return value;
}

static Schema *compile(const char *text)
{
    return schema_compile(test_arena, parse(text), (Place){"s.json"}, &test_error);
}

static const char *problems(const char *schema_text, const char *value)
{
    Strings found = {0};
    Schema *schema = compile(schema_text);
    ASSERT_OK(schema);
    return schema_validate(schema, parse(value), &found, &test_error)
               ? strings_join(test_arena, &found, "|")
               : NULL;
}

/* A schema, a valid value, an invalid one, and what is wrong with that. */
static const char *const cases[][4] = {
    {"{'items':{'properties':{'a/b':{'type':'number'}}}}", "[{'a/b':1}]", "[{},{'a/b':'1'}]",
     "/1/a~1b: must be a number, not a string"},
    {"{'type':'integer'}", "1.0e2", "1.00000000000000000001", "must be an integer, not a fraction"},
    {"{'multipleOf':0.01}", "19.99", "19.999", "must be a multiple of 0.01"},
    {"{'maximum':9007199254740992}", "9007199254740992", "9007199254740993",
     "must be at most 9007199254740992"},
    {"{'exclusiveMinimum':0}", "1e-400", "-0.0", "must be above 0"},
    {"{'enum':[{'a':1,'b':[2]}]}", "{'b':[2.0],'a':1}", "{'a':1}",
     "must be one of [{\"a\":1,\"b\":[2]}]"},
    {"{'uniqueItems':true}", "[1,'1',[1],true,[],{}]", "[10,2,1e1]",
     "must not repeat an item, as item 2 does"},
    {"{'maxLength':2}", "'\u00e9\\u0000'", "'abc'", "must have at most 2 characters"},
    {"{'pattern':'^\\\\p{Letter}\\\\s$'}", "'\u00e9\u00a0'", "'a \\n'",
     "must match \"^\\\\p{Letter}\\\\s$\""},
    {"{'required':['a','b']}", "[]", "{}", "must have \"a\"|must have \"b\""},
    {"{'dependentRequired':{'a':['b']}}", "{'b':1}", "{'a':1}", "must have \"b\", as it has \"a\""},
    {"{'patternProperties':{'^x':true},'additionalProperties':false}", "{'x1':1}", "{'y':1}",
     "/y: is not allowed"},
    {"{'propertyNames':{'maxLength':1}}", "{'a':1}", "{'ab':1}",
     "must not have a property named \"ab\""},
    {"{'anyOf':[{'type':'string'},{'minimum':2}]}", "2", "1",
     "fits no alternative of anyOf (must be a string, not a number; or must be at least 2)"},
    {"{'oneOf':[{'minimum':1},{'minimum':2}]}", "1", "2",
     "fits more than one alternative of oneOf"},
    {"{'if':{'minimum':5},'then':{'not':{'const':6}},'else':false}", "5", "6",
     "must not fit {\"const\":6}"},
    {"{'contains':{'const':1},'maxContains':1}", "[1,2]", "[1,1]",
     "must have at most 1 items that fit 'contains'"},
    {"{'prefixItems':[true],'contains':{'const':1},'unevaluatedItems':false}", "[0,1]", "[0,1,2]",
     "/2: is not allowed"},
    {"{'anyOf':[{'properties':{'a':{'const':1}}},true],'unevaluatedProperties':false}", "{'a':1}",
     "{'a':2}", "/a: is not allowed"},
    {"{'$ref':'#/x/0','x':[{'$ref':'#n'}],'$defs':{'n':{'$anchor':'n','const':1}}}", "1", "2",
     "must be 1"},
    {"{'$ref':'list','$defs':{'mine':{'$dynamicAnchor':'item','const':1},'list':{'$id':'list',"
     "'items':{'$dynamicRef':'#item'},'$defs':{'any':{'$dynamicAnchor':'item'}}}}}",
     "[1]", "[2]", "/0: must be 1"},
    {"{'$ref':'https://json-schema.org/draft/2020-12/schema'}", "{'items':{'minLength':1}}",
     "{'items':{'minLength':-1}}", "/items/minLength: must be at least 0"},
    {"{'$schema':'http://json-schema.org/draft-07/schema#','$ref':'#/definitions/"
     "a','definitions':{'a':{'format':'email','minLength':1}}}",
     "'x'", "''", "must have at least 1 characters"},
};

TEST_EACH(accepts_and_explains, COUNT_OF(cases))
{
    ck_assert_str_eq(problems(cases[_i][0], cases[_i][1]), "");
    ck_assert_str_eq(problems(cases[_i][0], cases[_i][2]), cases[_i][3]);
}

TEST(refuses_what_it_cannot_honour)
{
    static const char *const bad[][2] = {
        {"{'properties':{'a':{'type':'str'}}}", "s.json: schema #/properties/a/type: must be"},
        {"{'properties':{'a':'string'}}", "#/properties/a: a schema must be an object"},
        {"{'required':true}", "a list of strings"},
        {"{'items':[true]}", "prefixItems"},
        {"{'dependencies':{}}", "dependentRequired"},
        {"{'pattern':'('}", "bad pattern"},
        {"{'$defs':{'unused':{'$ref':'#/$defs/gone'}}}", "cannot resolve '#/$defs/gone'"},
        {"{'$ref':'near.json'}", "cannot resolve"},
        {"{'$schema':'https://schemas.invalid/mine'}", "cannot resolve"},
        {"{'anyOf':[{'$ref':'#'}]}", "without end"},
    };
    test_file("near.json", "true");
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        ASSERT_FAILS(compile(bad[i][0]), STATUS_INPUT, bad[i][1]);
}

TEST(a_limit_is_never_a_verdict)
{
    Buf doubling = buf_new(test_arena);
    buf_add(&doubling, "{'not':{'$ref':'#/$defs/0'},'$defs':{'60':false");
    for (int i = 0; i < 60; i++)
        buf_format(&doubling, ",'%d':{'anyOf':[{'$ref':'#/$defs/%d'},{'$ref':'#/$defs/%d'}]}", i,
                   i + 1, i + 1);
    buf_add(&doubling, "}}");
    ASSERT_FAILS(problems(doubling.data, "1"), STATUS_INPUT, "steps");
    ASSERT_FAILS(problems("{'$dynamicAnchor':'a','not':{'$dynamicRef':'#a'}}", "1"), STATUS_INPUT,
                 "nested schemas");
    ASSERT_FAILS(
        problems("{'not':{'pattern':'^(a+)+$'}}", "'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab'"),
        STATUS_INPUT, "limit on work");
}

TEST(large_values_fit_the_limits)
{
    Buf list = buf_new(test_arena);
    for (int i = 0; i < 100000; i++)
        buf_format(&list, "%c{'n':%d}", i ? ',' : '[', i);
    buf_add(&list, "]");
    ck_assert_str_eq(problems("{'uniqueItems':true,'items':{'required':['n']}}", list.data), "");
    ck_assert_int_eq(strings_split(test_arena, problems("{'items':false}", list.data), '|').count,
                     SCHEMA_PROBLEM_LIMIT);
}

TEST(resolves_uris)
{
    static const char *const uris[][2] = {
        {"g", "http://a/b/c/g"},    {"../../../g", "http://a/g"}, {"#s", "http://a/b/c/d?q"},
        {"//g", "http://g"},        {"/./g/..", "http://a/"},     {"urn:x:y#z", "urn:x:y"},
        {"?y", "http://a/b/c/d?y"},
    };
    for (size_t i = 0; i < COUNT_OF(uris); i++)
        ck_assert_str_eq(uri_resolve(test_arena, "http://a/b/c/d?q", uris[i][0]), uris[i][1]);
}
