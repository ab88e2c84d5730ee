#include "embed/hub/name.h"

#include "base/path.h"

#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

bool hub_is_plain_name(const char *name, size_t most_parts)
{
    for (size_t parts = 1; parts <= most_parts; parts++) {
        size_t size = strspn(name, NAME_CHARACTERS);
        if (!size || strchr(".-", *name) || name[size] != '/')
            return size && !strchr(".-", *name) && !name[size];
        name += size + 1;
    }
    return false;
}

bool hub_refuse_name(const char *option, const char *location, Error *err)
{
    return !strchr(location, '/') || !hub_is_plain_name(location, 2) || path_exists(location) ||
           FAIL(err, STATUS_INPUT, "no_model",
                "%s: no such file or folder; for a model on Hugging Face, write "
                "%s \"$(ctx-model get %s)\"",
                location, option, location);
}
