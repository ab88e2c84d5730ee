#include "call/endpoint.h"

#include "base/buf.h"
#include "base/path.h"
#include "provider/models.h"
#include "provider/providers.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* Local servers take placeholders such as "ollama", which an answer may well contain. */
enum { SHORTEST_KEY = 8 };

/* By its whole start, so that no way of reading the rest can find another host in it. */
static const Vendor *vendor_at(const char *url)
{
    for (const Provider *const *row = providers; *row; row++) {
        size_t size = strlen((*row)->vendor->origin);
        if (strncasecmp(url, (*row)->vendor->origin, size) != 0)
            continue;
        const char *rest = url + size + (str_starts(url + size, ":443") ? 4 : 0);
        if (!*rest || *rest == '/')
            return (*row)->vendor;
    }
    return NULL;
}

/* Without the line end that a key read from a file often has. */
static const char *secret_in(Arena *arena, const char *variable, Endpoint *endpoint)
{
    if (str_blank(environment(variable)))
        return NULL;
    const char *secret = str_of(arena, span_trim(span_of(environment(variable))));
    if (strlen(secret) >= SHORTEST_KEY)
        LIST_PUSH(arena, &endpoint->secrets, secret);
    return secret;
}

/* Whether the user gave a header of the same name as `header`, which then stands in its place. */
static bool is_given(const EndpointOptions *options, const char *header)
{
    for (size_t i = 0; i < options->headers.count; i++)
        if (strncasecmp(options->headers.items[i], header, strcspn(header, ":") + 1) == 0)
            return true;
    return false;
}

/* The key for the server of `host`, or for any other if that is NULL. All keys become secrets. */
static const char *usual_key(Arena *arena, const Vendor *host, Endpoint *endpoint)
{
    const char *key = NULL;
    for (const Provider *const *row = providers; *row; row++) {
        const Vendor *vendor = (*row)->vendor;
        if (row > providers && vendor == row[-1]->vendor)
            continue;
        for (const char *const *variable = vendor->key_variables; *variable; variable++) {
            const char *secret = secret_in(arena, *variable, endpoint);
            key = !key && vendor == host ? secret : key;
        }
    }
    const char *general = secret_in(arena, "CTX_API_KEY", endpoint);
    return host ? key : general;
}

static bool add_key(Arena *arena, const EndpointOptions *options, const char *key_header,
                    const Vendor *host, Endpoint *endpoint, Error *err)
{
    const char *key = usual_key(arena, host, endpoint);
    /* Not quoted, as it may be the key itself, given by mistake. */
    if (options->key_env && !(key = secret_in(arena, options->key_env, endpoint)))
        return FAIL(err, STATUS_INPUT, "no_key",
                    "--key-env takes the name of a variable that is set");
    if (!key && host && !options->headers.count)
        return FAIL(err, STATUS_INPUT, "no_key",
                    "%s needs a key: set %s, or give --base-url or --replay", host->origin,
                    host->key_variables[0]);
    bool replaced = is_given(options, key_header);
    endpoint->has_key = key || replaced;
    if (key && !replaced)
        LIST_PUSH(arena, &endpoint->headers, str_format(arena, "%s %s", key_header, key));
    return true;
}

static const char *last_word_of(const char *text)
{
    const char *space = strrchr(text, ' ');
    return space ? space + 1 : text;
}

static bool add_header(Arena *arena, const char *header, Endpoint *endpoint, Error *err)
{
    const char *colon = strchr(header, ':');
    if (!colon)
        return FAIL_USAGE(err, "--header must be 'Name: value'");
    const char *name = str_of(arena, span_between(header, colon));
    const char *value = str_of(arena, span_trim(span_of(colon + 1)));
    const char *last_word = last_word_of(value);
    if (*last_word == '$') {
        const char *secret = secret_in(arena, last_word + 1, endpoint);
        if (!secret)
            return FAIL(err, STATUS_INPUT, "no_key", "--header %s: its variable is not set", name);
        value = str_format(arena, "%.*s%s", (int)(last_word - value), value, secret);
        last_word = last_word_of(value);
    }
    bool credential =
        strcasestr(name, "auth") || strcasestr(name, "key") || strcasestr(name, "token");
    if (credential && strlen(last_word) >= SHORTEST_KEY)
        LIST_PUSH(arena, &endpoint->secrets, last_word);
    LIST_PUSH(arena, &endpoint->headers, str_format(arena, "%s: %s", name, value));
    return true;
}

static void cut_suffix(Buf *url, const char *suffix)
{
    if (str_ends(url->data, suffix))
        buf_resize(url, url->size - strlen(suffix));
}

/* A base is taken with or without its version, and even with the rest of the path. */
static const char *url_for(Arena *arena, const char *base, const Provider *provider,
                           const char *model, Action action)
{
    size_t query = strcspn(base, "?");
    Buf url = buf_new(arena);
    buf_add_bytes(&url, base, query);
    cut_suffix(&url, "/");
    cut_suffix(&url, provider->paths[ACTION_GENERATE]);
    const char *last = strrchr(url.data, '/');
    bool bare = !last || (last > url.data && last[-1] == '/');
    bool versioned = !bare && last[1] == 'v' && isdigit((unsigned char)last[2]);
    if (provider->counts_at_root && action >= ACTION_COUNT)
        cut_suffix(&url, provider->vendor->version);
    else if (bare || (!versioned && !provider->version_anywhere))
        buf_add(&url, provider->vendor->version);
    if (provider->add_model_to_url)
        provider->add_model_to_url(&url, model);
    buf_add(&url, provider->paths[action]);
    if (base[query])
        buf_format(&url, "%c%s", strchr(url.data, '?') ? '&' : '?', base + query + 1);
    return url.data;
}

/* Every local model speaks OpenAI's chat API, and its prompts are not meant for OpenAI. */
static const char *base_for(Arena *arena, const EndpointOptions *options, const Provider *provider,
                            const char *name, Error *err)
{
    const char *const given[] = {options->base_url, environment("CTX_BASE_URL"),
                                 environment(provider->vendor->url_variable)};
    for (size_t i = 0; i < COUNT_OF(given); i++)
        if (given[i])
            return given[i];
    Model model;
    if (!model_find(arena, name, NULL, &model, err))
        return NULL;
    if (model.listed && model.hosted && model.provider->vendor == provider->vendor)
        return provider->vendor->origin;
    error_set(err, STATUS_INPUT, "no_server",
              "no server is known for '%s' with the %s API; give --base-url, such as "
              "http://localhost:11434 or %s",
              name, provider->name, provider->vendor->origin);
    return NULL;
}

bool endpoint_find(Arena *arena, const EndpointOptions *options, const Provider *provider,
                   const char *model, Action action, Endpoint *endpoint, Error *err)
{
    const char *base = base_for(arena, options, provider, model, err);
    if (!base)
        return false;
    *endpoint = (Endpoint){url_for(arena, base, provider, model, action)};
    const Vendor *vendor = provider->vendor, *host = vendor_at(endpoint->url);
    endpoint->at_vendor = host;
    if (vendor->fixed_header && !is_given(options, vendor->fixed_header))
        LIST_PUSH(arena, &endpoint->headers, vendor->fixed_header);
    for (size_t i = 0; i < options->headers.count; i++)
        if (!add_header(arena, options->headers.items[i], endpoint, err))
            return false;
    return add_key(arena, options, vendor->key_header, host, endpoint, err);
}
