/* URI references (RFC 3986) and JSON pointers (RFC 6901). */
#ifndef CTX_SCHEMA_URI_H
#define CTX_SCHEMA_URI_H

#include "base/str.h"

/* Whether `reference` has neither a scheme nor a leading slash. */
bool uri_is_relative(const char *reference);

/* `reference` against an absolute `base`, without its fragment. */
NEVER_NULL const char *uri_resolve(Arena *arena, const char *base, const char *reference);

/* What follows the '#', decoded; empty if nothing does. */
NEVER_NULL const char *uri_fragment(Arena *arena, const char *reference);

/* For a path or a fragment. */
NEVER_NULL const char *uri_encode(Arena *arena, const char *text);

/* `pointer` and one step more: to the member `key`, or to item `index` if that is NULL. */
NEVER_NULL const char *pointer_to(Arena *arena, const char *pointer, const char *key, size_t index);

#endif
