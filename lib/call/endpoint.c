#include "call/endpoint.h"

#include "base/buf.h"
#include "base/path.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define OPENAI "https://api.openai.com"
#define ANTHROPIC "https://api.anthropic.com"
#define GOOGLE "https://generativelanguage.googleapis.com"

/* Local servers take placeholders such as "ollama", which an answer may well contain. */
enum { SHORTEST_KEY = 8 };

static const struct {
    const char *origin;
    const char *variable;
} keys[] = {
    {OPENAI, "OPENAI_API_KEY"}, {ANTHROPIC, "ANTHROPIC_API_KEY"},
    {GOOGLE, "GEMINI_API_KEY"}, {GOOGLE, "GOOGLE_API_KEY"},
    {NULL, "CTX_API_KEY"},
};

static const struct {
    const char *origin, *url_variable, *version, *key_header;
    const char *paths[ACTION_TOTAL];
} apis[] = {
    [API_OPENAI] = {OPENAI,
                    "OPENAI_BASE_URL",
                    "/v1",
                    "Authorization: Bearer",
                    {"/chat/completions", "/chat/completions", "/apply-template", "/tokenize"}},
    [API_OPENAI_RESPONSES] = {OPENAI,
                              "OPENAI_BASE_URL",
                              "/v1",
                              "Authorization: Bearer",
                              {"/responses", "/responses", "/responses/input_tokens"}},
    [API_ANTHROPIC] = {ANTHROPIC,
                       "ANTHROPIC_BASE_URL",
                       "/v1",
                       "x-api-key:",
                       {"/messages", "/messages", "/messages/count_tokens"}},
    [API_GEMINI] = {GOOGLE,
                    "GOOGLE_GEMINI_BASE_URL",
                    "/v1beta",
                    "x-goog-api-key:",
                    {":generateContent", ":streamGenerateContent?alt=sse", ":countTokens"}},
};

/* By its whole start, so that no way of reading the rest can find another host in it. */
static const char *provider_at(const char *url)
{
    for (size_t i = 0; keys[i].origin; i++) {
        size_t size = strlen(keys[i].origin);
        if (strncasecmp(url, keys[i].origin, size) != 0)
            continue;
        const char *rest = url + size + (str_starts(url + size, ":443") ? 4 : 0);
        if (!*rest || *rest == '/')
            return keys[i].origin;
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

static bool add_key(Arena *arena, const EndpointOptions *options, Api api, const char *provider,
                    Endpoint *endpoint, Error *err)
{
    const char *key = NULL, *usual = NULL;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *secret = secret_in(arena, keys[i].variable, endpoint);
        if (str_equal(keys[i].origin, provider)) {
            usual = usual ? usual : keys[i].variable;
            key = key ? key : secret;
        }
    }
    /* Not quoted, as it may be the key itself, given by mistake. */
    if (options->key_env && !(key = secret_in(arena, options->key_env, endpoint)))
        return FAIL(err, STATUS_INPUT, "no_key",
                    "--key-env takes the name of a variable that is set");
    if (!key && provider && !options->headers.count)
        return FAIL(err, STATUS_INPUT, "no_key",
                    "%s needs a key: set %s, or give --base-url or --replay", provider, usual);
    bool replaced = is_given(options, apis[api].key_header);
    endpoint->has_key = key || replaced;
    if (key && !replaced)
        LIST_PUSH(arena, &endpoint->headers, str_format(arena, "%s %s", apis[api].key_header, key));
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
    const char *name = str_of(arena, (Span){header, (size_t)(colon - header)});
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

static void add_gemini_model(Buf *url, const char *model)
{
    const char *slash = strchr(model, '/');
    if (str_starts(model, "models/") || str_starts(model, "tunedModels/")) {
        buf_format(url, "/%.*s/", (int)(slash - model), model);
        model = slash + 1;
    } else {
        buf_add(url, "/models/");
    }
    for (const unsigned char *c = (const unsigned char *)model; *c; c++)
        buf_format(url, isalnum(*c) || strchr("-._", *c) ? "%c" : "%%%02X", *c);
}

/* A base is taken with or without its version, and even with the rest of the path. OpenAI's
 * imitators put the version anywhere in a path, so there only a bare host is given one. */
static const char *url_for(Arena *arena, const char *base, Api api, const char *model,
                           Action action)
{
    size_t query = strcspn(base, "?");
    Buf url = buf_new(arena);
    buf_add_bytes(&url, base, query);
    cut_suffix(&url, "/");
    cut_suffix(&url, apis[api].paths[ACTION_GENERATE]);
    const char *last = strrchr(url.data, '/');
    bool bare = !last || (last > url.data && last[-1] == '/');
    bool versioned = !bare && last[1] == 'v' && isdigit((unsigned char)last[2]);
    if (api == API_OPENAI && action >= ACTION_COUNT)
        cut_suffix(&url, "/v1");
    else if (bare || (!versioned && (api == API_ANTHROPIC || api == API_GEMINI)))
        buf_add(&url, apis[api].version);
    if (api == API_GEMINI)
        add_gemini_model(&url, model);
    buf_add(&url, apis[api].paths[action]);
    if (base[query])
        buf_format(&url, "%c%s", strchr(url.data, '?') ? '&' : '?', base + query + 1);
    return url.data;
}

/* Every local model speaks OpenAI's chat API, and its prompts are not meant for OpenAI. */
static const char *base_for(Arena *arena, const EndpointOptions *options, Api api, const char *name,
                            Error *err)
{
    const char *const given[] = {options->base_url, environment("CTX_BASE_URL"),
                                 environment(apis[api].url_variable)};
    for (size_t i = 0; i < COUNT_OF(given); i++)
        if (given[i])
            return given[i];
    Model model;
    if (!model_find(arena, name, NULL, &model, err))
        return NULL;
    if (model.listed && model.hosted && str_equal(apis[model.api].origin, apis[api].origin))
        return apis[api].origin;
    error_set(err, STATUS_INPUT, "no_server",
              "no server is known for '%s' with the %s API; give --base-url, such as "
              "http://localhost:11434 or %s",
              name, api_names[api], apis[api].origin);
    return NULL;
}

bool endpoint_find(Arena *arena, const EndpointOptions *options, Api api, const char *model,
                   Action action, Endpoint *endpoint, Error *err)
{
    const char *base = base_for(arena, options, api, model, err);
    if (!base)
        return false;
    *endpoint = (Endpoint){url_for(arena, base, api, model, action)};
    const char *provider = provider_at(endpoint->url);
    endpoint->own_provider = provider;
    if (api == API_ANTHROPIC && !is_given(options, "anthropic-version:"))
        LIST_PUSH(arena, &endpoint->headers, "anthropic-version: 2023-06-01");
    for (size_t i = 0; i < options->headers.count; i++)
        if (!add_header(arena, options->headers.items[i], endpoint, err))
            return false;
    return add_key(arena, options, api, provider, endpoint, err);
}
