/* What a turn says: text, and the images and files that go with it. */
#ifndef CTX_STREAM_CONTENT_H
#define CTX_STREAM_CONTENT_H

#include "stream/record.h"

/* An image or a file. It has one of `data`, `url` and `file_id`. */
typedef struct {
    bool is_image;
    const char *media_type; /* may be NULL, as may `name` and `detail` */
    const char *data;       /* base64 */
    const char *url;
    const char *file_id; /* of an upload, which only its own provider knows */
    const char *name;
    const char *detail; /* OpenAI's: low, high or auto */
} Media;

/* One of the two. */
typedef struct {
    const char *text;
    const Media *media;
} ContentPart;

/* It has no parts when the record has no content. */
typedef LIST(ContentPart) Content;

/* Written as one string, unless it has media. */
extern const FieldType field_content;

/* One part, or none for NULL. `text` is borrowed. */
Content content_of(Arena *arena, const char *text);

/* Reads a part in the form of the stream, of MCP or of any provider. Returns the string that holds
 * its text, data or address, or NULL if it is no such part. */
const Json *content_read_part(Arena *arena, const Json *json, ContentPart *part);

/* An array of such parts. None for anything else, as a tool's result may be. */
Content content_from_json(Arena *arena, const Json *parts);

/* As an array of parts in the stream's form, or in one that differs only in its media. */
void content_put_parts_with(Buf *out, const char *key, const Content *content,
                            void (*put_media)(Buf *out, const Media *media));
void content_put_parts(Buf *out, const char *key, const Content *content);

/* The text parts, with a line break between them; NULL if there are no parts at all. */
const char *content_text(Arena *arena, const Content *content);

bool content_has_media(const Content *content);

/* `text`, and then the media of `content`. */
Content content_with_text(Arena *arena, const Content *content, const char *text);

/* Its own, or the commonest of its kind. */
const char *media_type_of(const Media *media);

/* A file that does not say what it is counts as one. */
bool media_is_pdf(const Media *media);

/* Its address; for data, a data: URL. */
const char *media_url(Arena *arena, const Media *media);

#endif
