#include "model/scoring_server.h"

#include "base/json_write.h"
#include "base/path.h"
#include "base/utf8.h"

#include <string.h>

/* A token is at least a byte, so these keep within OpenAI's 8,192 tokens a text and 300,000 a
 * request. Servers with less room say so, and get less. */
enum { TEXT_BYTES = 8000, BATCH_BYTES = 280000, BATCH_TEXTS = 128, SHORTEST_CUT = 64 };
enum { RETRIES = 3, TIMEOUT_SECONDS = 300 };

typedef struct {
    Span text;
    size_t index;
} Item;

typedef struct {
    ScoringServer *server;
    ScoringResult *take;
    void *context;
    Arena *scratch;
} Asking;

bool scoring_server_init(Arena *arena, const ScoringApi *api, const char *url, const char *model,
                         ScoringServer *server, Error *err)
{
    const char *host = strstr(url, "://");
    if (!host || strpbrk(url, "@?#"))
        return FAIL_USAGE(err,
                          "a server's URL is http(s)://HOST/PATH, with no user or query; "
                          "a key goes in %s",
                          api->key_variable);
    Span base = span_of(url);
    while (base.data[base.size - 1] == '/')
        base.size--;
    const char *path = strchr(host + strlen("://"), '/');
    url = str_of(arena, base);
    if (!str_ends(url, str_format(arena, "/%s", api->endpoint)))
        url = str_format(arena, "%s%s/%s", url, path && path < base.data + base.size ? "" : "/v1",
                         api->endpoint);
    *server = (ScoringServer){.arena = arena, .api = api, .url = url, .model = model};
    return true;
}

const char *scoring_server_key(const ScoringApi *api, const char *url)
{
    const char *key = environment(api->key_variable);
    return key || !str_starts(url, "https://api.openai.com/") ? key : environment("OPENAI_API_KEY");
}

static HttpRequest make_request(const Asking *asking, const Item *items, size_t count)
{
    const ScoringServer *server = asking->server;
    Buf body = buf_new(asking->scratch);
    json_open_object(&body, NULL);
    json_put_string(&body, "model", server->model);
    json_put_string(&body, "query", server->query);
    json_open_array(&body, server->api->texts_key);
    for (size_t i = 0; i < count; i++)
        json_put_span(&body, NULL, items[i].text);
    json_close_array(&body);
    json_close_object(&body);

    HttpRequest request = {.url = server->url, .body = buf_span(&body), .timeout = TIMEOUT_SECONDS};
    const char *key = scoring_server_key(server->api, server->url);
    if (key) {
        LIST_PUSH(asking->scratch, &request.headers,
                  str_format(asking->scratch, "Authorization: Bearer %s", key));
        LIST_PUSH(asking->scratch, &request.secrets, key);
    }
    return request;
}

/* There is no status for this: llama.cpp says it with a 500, and others with a 400. */
static bool too_much(const HttpReply *reply)
{
    static const char *const signs[] = {"too large", "too long", "context length", "context size"};
    bool sign = reply->status == 413;
    for (size_t i = 0; i < COUNT_OF(signs) && (reply->status == 400 || reply->status == 500); i++)
        sign = sign || strcasestr(reply->body.data, signs[i]);
    return sign;
}

static bool take_results(const Asking *asking, Span body, const Item *items, size_t count,
                         Error *err)
{
    const Json *reply = json_parse_with_nul(asking->scratch, body, (Place){0}, err);
    const Json *results = json_get(reply, asking->server->api->results_key);
    bool *seen = NEW_ARRAY(asking->scratch, bool, count);
    bool whole = json_count(results) == count;
    for (const Json *result = json_first(results); whole && result; result = json_next(result)) {
        int64_t index;
        whole = json_integer(json_get(result, "index"), &index) && index >= 0 &&
                (size_t)index < count && !seen[index];
        if (whole && !asking->take(asking->context, items[index].index, result, err))
            return false;
        if (whole)
            seen[index] = true;
    }
    return whole || FAIL(err, STATUS_FAILED, "bad_reply",
                         "%s: the reply does not hold one result for each of the %zu texts",
                         asking->server->url, count);
}

static Span cut(Span text, size_t most)
{
    return text.size <= most ? text : (Span){text.data, utf8_valid_prefix(text.data, most)};
}

static bool ask(const Asking *asking, Item *items, size_t count, Error *err)
{
    arena_reset(asking->scratch);
    HttpRequest request = make_request(asking, items, count);
    request.retries = RETRIES;
    request.is_final = too_much;
    HttpReply reply;
    if (!http_send(asking->server->http, asking->scratch, &request, &reply, err))
        return false;
    if (too_much(&reply) && count > 1)
        return ask(asking, items, count / 2, err) &&
               ask(asking, items + count / 2, count - count / 2, err);
    if (too_much(&reply) && items->text.size > SHORTEST_CUT) {
        items->text = cut(items->text, items->text.size * 3 / 4);
        return ask(asking, items, 1, err);
    }
    return http_expect_ok(asking->scratch, &request, &reply, err) &&
           take_results(asking, reply.body, items, count, err);
}

bool scoring_server_ask(ScoringServer *server, const Span *texts, size_t count, ScoringResult *take,
                        void *context, Error *err)
{
    if (!server->http && !(server->http = http_open(server->arena, err)))
        return false;
    Asking asking = {server, take, context, arena_new()};
    bool ok = true;
    for (size_t next = 0; ok && next < count;) {
        Item batch[BATCH_TEXTS];
        size_t taken = 0;
        for (size_t bytes = 0; next < count && taken < BATCH_TEXTS && bytes < BATCH_BYTES; next++) {
            batch[taken] = (Item){cut(span_trim(texts[next]), TEXT_BYTES), next};
            bytes += batch[taken].text.size;
            taken += batch[taken].text.size > 0;
        }
        ok = !taken || ask(&asking, batch, taken, err);
    }
    arena_free(asking.scratch);
    return ok;
}
