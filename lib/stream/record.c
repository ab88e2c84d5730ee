#include "stream/record.h"

#include <string.h>

static bool refuse(const Json *json, const char *wanted, Error *err)
{
    return FAIL(err, STATUS_INPUT, "bad_record", "must be %s, not %s", wanted,
                json_type_name(json_type(json)));
}

static bool read_string(Arena *arena, const Field *field, const Json *json, void *value, Error *err)
{
    const char *text = json_string(json);
    if (!text)
        return refuse(json, "a string", err);
    if (field->choices && names_find(field->choices, text) < 0)
        return FAIL(err, STATUS_INPUT, "bad_record", "must be %s, not '%.60s'",
                    names_spell(arena, field->choices), text);
    *(const char **)value = text;
    return true;
}

static bool read_label(Arena *arena, const Field *field, const Json *json, void *value, Error *err)
{
    const char *number = json_number_text(json);
    *(const char **)value = number;
    return number || read_string(arena, field, json, value, err);
}

static bool read_printed(Arena *arena, const Field *field, const Json *json, void *value,
                         Error *err)
{
    if (json_string(json))
        return read_string(arena, field, json, value, err);
    *(const char **)value = json_print(arena, json);
    return true;
}

static void write_string(Buf *out, const Field *field, const void *value)
{
    json_put_string(out, field->name, *(const char *const *)value);
}

static bool read_strings(Arena *arena, const Field *field, const Json *json, void *value,
                         Error *err)
{
    Strings *strings = value;
    if (json_string(json))
        LIST_PUSH(arena, strings, json_string(json));
    else if (json_type(json) != JSON_ARRAY)
        return refuse(json, "an array of strings", err);
    JSON_EACH (item, json) {
        const char *text;
        if (!read_label(arena, field, item, &text, err))
            return FAIL(err, err->status, err->code, "has an item that %s", err->message);
        LIST_PUSH(arena, strings, text);
    }
    return true;
}

static void write_strings(Buf *out, const Field *field, const void *value)
{
    const Strings *strings = value;
    if (strings->count || field->required || field->always)
        json_put_strings(out, field->name, strings);
}

static bool read_time(Arena *arena, const Field *field, const Json *json, void *value, Error *err)
{
    const char *text;
    return read_label(arena, field, json, &text, err) &&
           (time_parse(text, value, err) ||
            FAIL(err, err->status, err->code, "must be a time: %s", err->message));
}

static void write_time(Buf *out, const Field *field, const void *value)
{
    const Time *time = value;
    if (time->set)
        json_put_string(out, field->name, time_format(out->arena, *time));
}

static bool read_count(Arena *arena, const Field *field, const Json *json, void *value, Error *err)
{
    (void)arena, (void)field;
    int64_t *count = value;
    return (json_integer(json, count) && *count >= 0) ||
           FAIL(err, STATUS_INPUT, "bad_record", "must be a whole number, 0 or more");
}

static void write_count(Buf *out, const Field *field, const void *value)
{
    int64_t count = *(const int64_t *)value;
    if (count || field->required || field->always)
        json_put_integer(out, field->name, count);
}

static bool read_score(Arena *arena, const Field *field, const Json *json, void *value, Error *err)
{
    (void)arena, (void)field;
    *(Score *)value = score_of(json_number(json));
    return json_type(json) == JSON_NUMBER || refuse(json, "a number", err);
}

static void write_score(Buf *out, const Field *field, const void *value)
{
    const Score *score = value;
    if (score->set)
        json_put_rounded(out, field->name, score->value);
}

static bool read_bool(Arena *arena, const Field *field, const Json *json, void *value, Error *err)
{
    (void)arena, (void)field;
    *(bool *)value = json_true(json);
    return json_type(json) == JSON_BOOL || refuse(json, "true or false", err);
}

static void write_bool(Buf *out, const Field *field, const void *value)
{
    bool truth = *(const bool *)value;
    if (truth || field->required || field->always)
        json_put_bool(out, field->name, truth);
}

static bool read_json(Arena *arena, const Field *field, const Json *json, void *value, Error *err)
{
    (void)arena;
    *(const Json **)value = json;
    return field->type != &field_object || json_type(json) == JSON_OBJECT ||
           refuse(json, "an object", err);
}

static void write_json(Buf *out, const Field *field, const void *value)
{
    json_put_value(out, field->name, *(const Json *const *)value);
}

const FieldType field_string = {read_string, write_string};
const FieldType field_label = {read_label, write_string};
const FieldType field_printed = {read_printed, write_string};
const FieldType field_strings = {read_strings, write_strings};
const FieldType field_time = {read_time, write_time};
const FieldType field_count = {read_count, write_count};
const FieldType field_score = {read_score, write_score};
const FieldType field_bool = {read_bool, write_bool};
const FieldType field_json = {read_json, write_json};
const FieldType field_object = {read_json, write_json};

bool record_read(Arena *arena, const RecordType *type, const Json *object, Place place,
                 void *record, Error *err)
{
    memset(record, 0, type->size);
    memcpy(record, &place, sizeof place);
    if (json_type(object) != JSON_OBJECT)
        return FAIL_AT(err, place, "bad_record", "%s must be an object, not %s", type->kind,
                       json_type_name(json_type(object)));
    for (const Field *field = type->fields; field < type->fields + type->field_count; field++) {
        const Json *json = json_get(object, field->name);
        if (json_missing(json) && field->required)
            return FAIL_AT(err, place, "bad_record", "%s has no \"%s\"", type->kind, field->name);
        if (!json_missing(json) &&
            !field->type->read(arena, field, json, (char *)record + field->offset, err))
            return FAIL_AT(err, place, err->code, "%s \"%s\" %s", type->kind, field->name,
                           err->message);
    }
    return true;
}

void record_open(Buf *out, const char *kind)
{
    json_open_object(out, NULL);
    json_put_string(out, "kind", kind);
}

void record_put_fields(Buf *out, const RecordType *type, const void *record)
{
    for (const Field *field = type->fields; field < type->fields + type->field_count; field++)
        field->type->write(out, field, (const char *)record + field->offset);
}

void record_close(Buf *out)
{
    buf_add(out, "}\n");
}

void record_write(Buf *out, const RecordType *type, const void *record)
{
    record_open(out, type->kind);
    record_put_fields(out, type, record);
    record_close(out);
}
