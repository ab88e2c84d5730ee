/* The names of models and revisions on the hub. */
#ifndef CTX_EMBED_HUB_NAME_H
#define CTX_EMBED_HUB_NAME_H

#include "base/str.h"

/* Parts with a slash between them. Names become paths and URLs, so nothing else may pass. */
bool hub_is_plain_name(const char *name, size_t most_parts);

/* Fails, and says what to write instead, if `option` was given OWNER/NAME and no such file is
 * there. */
bool hub_refuse_name(const char *option, const char *location, Error *err);

#endif
