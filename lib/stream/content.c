#include "stream/content.h"

#include <string.h>

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const Json *first_member(const Json *object, const char *const *keys, JsonType type)
{
    for (; *keys; keys++) {
        if (json_type(json_get(object, *keys)) == type)
            return json_get(object, *keys);
    }
    return NULL;
}

static const char *first_string(const Json *object, const char *const *keys)
{
    return json_string(first_member(object, keys, JSON_STRING));
}

Content content_of(Arena *arena, const char *text)
{
    if (!text)
        return (Content){0};
    ContentPart *part = NEW(arena, ContentPart);
    part->text = text;
    return (Content){part, 1, 1};
}

static const Json *text_in(const Json *json, const char *type)
{
    const Json *source = json_get(json, "source");
    if (str_equal(type, "refusal"))
        return json_get(json, type);
    if (str_equal(type, "document") && str_equal(json_string(json_get(source, "type")), "text"))
        return json_get(source, "data");
    return type && str_ends(type, "text") ? json_get(json, "text") : NULL;
}

/* The object that has the data or the address. A tool's own JSON, such as a list of files with
 * their URLs, is not to be taken for one. */
static const Json *media_in(const Json *json, const char *type)
{
    if (!type)
        return first_member(json, KEYS("inlineData", "inline_data", "fileData", "file_data"),
                            JSON_OBJECT);
    if (names_find(KEYS("image", "document", "file", "audio", "resource", "image_url",
                        "input_audio", "input_image", "input_file", "computer_screenshot"),
                   type) < 0)
        return NULL;
    const Json *inner = first_member(json, KEYS("source", type), JSON_OBJECT);
    return inner ? inner : strchr(type, '_') || json_get(json, "mimeType") ? json : NULL;
}

static void split_data_url(Arena *arena, const char *url, Media *media)
{
    static const char scheme[] = "data:", encoding[] = ";base64,";
    const char *end = url && str_starts(url, scheme) ? strchr(url, ';') : NULL;
    if (!end || !str_starts(end, encoding))
        return;
    url += strlen(scheme);
    media->media_type = str_of(arena, span_between(url, end));
    media->data = end + strlen(encoding);
    media->url = NULL;
}

const Json *content_read_part(Arena *arena, const Json *json, ContentPart *part)
{
    const char *type = json_string(json_get(json, "type"));
    const Json *text = text_in(json, type), *holder = media_in(json, type);
    *part = (ContentPart){json_string(text)};
    if (part->text)
        return text;
    const Json *data = first_member(holder, KEYS("data", "file_data", "blob"), JSON_STRING);
    const Json *url = first_member(
        holder, KEYS("url", "image_url", "file_url", "fileUri", "file_uri"), JSON_STRING);
    const Json *id = first_member(holder, KEYS("file_id"), JSON_STRING);
    const Json *value = data ? data : url ? url : id;
    if (!value)
        return NULL;
    Media *media = NEW(arena, Media);
    *(data ? &media->data : url ? &media->url : &media->file_id) = json_string(value);
    media->media_type = first_string(holder, KEYS("media_type", "mimeType", "mime_type"));
    media->name = first_string(holder, KEYS("filename"));
    media->detail = first_string(holder, KEYS("detail"));
    if (str_equal(type, "input_audio") && first_string(holder, KEYS("format")))
        media->media_type = str_format(arena, "audio/%s", first_string(holder, KEYS("format")));
    split_data_url(arena, json_string(value), media);
    media->is_image = (type && (strstr(type, "image") || strstr(type, "screenshot"))) ||
                      (media->media_type && str_starts(media->media_type, "image/"));
    part->media = media;
    return value;
}

Content content_from_json(Arena *arena, const Json *parts)
{
    Content content = {0};
    JSON_EACH (json, json_type(parts) == JSON_ARRAY ? parts : NULL) {
        ContentPart part;
        if (!content_read_part(arena, json, &part))
            return (Content){0};
        LIST_PUSH(arena, &content, part);
    }
    return content;
}

static void put_source(Buf *out, const Media *media)
{
    json_put_string(out, "type", media->is_image ? "image" : "file");
    json_open_object(out, "source");
    json_put_string(out, "media_type", media->media_type);
    json_put_string(out, "filename", media->name);
    json_put_string(out, "detail", media->detail);
    json_put_string(out, "url", media->url);
    json_put_string(out, "file_id", media->file_id);
    json_put_string(out, "data", media->data);
    json_close_object(out);
}

void content_put_parts_with(Buf *out, const char *key, const Content *content,
                            void (*put_media)(Buf *out, const Media *media))
{
    json_open_array(out, key);
    LIST_EACH (part, content) {
        json_open_object(out, NULL);
        if (part->media) {
            put_media(out, part->media);
        } else {
            json_put_string(out, "type", "text");
            json_put_string(out, "text", part->text);
        }
        json_close_object(out);
    }
    json_close_array(out);
}

void content_put_parts(Buf *out, const char *key, const Content *content)
{
    content_put_parts_with(out, key, content, put_source);
}

const char *content_text(Arena *arena, const Content *content)
{
    if (!content->count)
        return NULL;
    if (content->count == 1 && content->items[0].text)
        return content->items[0].text;
    Buf text = buf_new(arena);
    size_t count = 0;
    LIST_EACH (part, content) {
        if (part->text)
            buf_format(&text, "%s%s", count++ ? "\n" : "", part->text);
    }
    return text.data;
}

bool content_has_media(const Content *content)
{
    LIST_EACH (part, content) {
        if (part->media)
            return true;
    }
    return false;
}

Content content_with_text(Arena *arena, const Content *content, const char *text)
{
    Content changed = content_of(arena, text);
    LIST_EACH (part, content) {
        if (part->media)
            LIST_PUSH(arena, &changed, *part);
    }
    return changed;
}

const char *media_type_of(const Media *media)
{
    return media->media_type ? media->media_type
           : media->is_image ? "image/jpeg"
                             : "application/pdf";
}

bool media_is_pdf(const Media *media)
{
    return !media->is_image &&
           (!media->media_type || str_equal(media->media_type, "application/pdf"));
}

const char *media_url(Arena *arena, const Media *media)
{
    if (!media->data)
        return media->url;
    return str_format(arena, "data:%s;base64,%s", media_type_of(media), media->data);
}

static bool read_content(Arena *arena, const Field *field, const Json *json, void *value,
                         Error *err)
{
    Content *content = value;
    *content = content_from_json(arena, json);
    const char *text;
    if (content->count)
        return true;
    if (!field_printed.read(arena, field, json, &text, err))
        return false;
    *content = content_of(arena, text);
    return true;
}

static void write_content(Buf *out, const Field *field, const void *value)
{
    if (content_has_media(value))
        content_put_parts(out, field->name, value);
    else
        json_put_string(out, field->name, content_text(out->arena, value));
}

const FieldType field_content = {read_content, write_content};
