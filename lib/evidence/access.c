#include "evidence/access.h"

#include <string.h>

Strings acl_read(Arena *arena, const Json *acl)
{
    if (json_type(acl) != JSON_ARRAY)
        return strings_split(arena, json_string(acl) ? json_string(acl) : "malformed", ',');
    Strings entries = {0};
    JSON_EACH (entry, acl)
        LIST_PUSH(arena, &entries, json_string(entry) ? json_string(entry) : "malformed");
    return entries;
}

Strings domains_read(Arena *arena, const Strings *written)
{
    Strings domains = strings_split(arena, strings_join(arena, written, ","), ',');
    strings_sort_unique(&domains);
    return domains;
}

bool acl_entry_valid(const char *entry)
{
    if (!str_starts(entry, "user:") && !str_starts(entry, "group:"))
        return false;
    Span name = span_of(strchr(entry, ':') + 1);
    return name.size && span_trim(name).size == name.size;
}

static bool names_caller(const char *entry, const Request *caller)
{
    const char *name = strchr(entry, ':') + 1;
    return str_starts(entry, "user:") ? str_equal(name, caller->user)
                                      : strings_have(&caller->groups, name);
}

const char *acl_admits(const Strings *acl, const Request *caller)
{
    const char *admitting = NULL;
    for (size_t i = 0; i < acl->count; i++) {
        if (!acl_entry_valid(acl->items[i]))
            return NULL;
        if (!admitting && names_caller(acl->items[i], caller))
            admitting = acl->items[i];
    }
    return admitting;
}
