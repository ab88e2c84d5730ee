/* JSON Schema, draft 2020-12. */
#ifndef CTX_SCHEMA_SCHEMA_H
#define CTX_SCHEMA_SCHEMA_H

#include "base/json.h"

/* Lives in its arena, borrows the JSON that it was made from, and belongs to one thread. */
typedef struct Schema Schema;

/* Fails if the schema is malformed, or has a reference that cannot be resolved locally. `place`
 * is where it was written, for messages. */
Schema *schema_compile(Arena *arena, const Json *json, Place place, Error *err);

/* Appends to `problems` why `value` is invalid, as in "/items/0/price: must be a number"; none
 * means that it is valid. Fails only at a limit on recursion or pattern work. */
bool schema_validate(Schema *schema, const Json *value, Strings *problems, Error *err);

#endif
