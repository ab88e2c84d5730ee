#include "serve/proxy/http/upstream.h"

#include "net/libcurl.h"
#include "net/url.h"
#include "serve/proxy/admit.h"

#include <pthread.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>

enum { CONNECT_TIMEOUT = 15, MOST_IDLE = 64, POLL_MS = 200 };

struct Upstream {
    const char *url; /* without a final slash */
    bool is_loopback;
    pthread_mutex_t lock;
    CURLM *idle[MOST_IDLE]; /* each keeps the connection that it last used */
    size_t idle_count;
};

struct Relay {
    Upstream *upstream;
    Exchange *exchange;
    int client;
    CURLM *multi;
    CURL *easy;
    struct curl_slist *sent_headers;
    HeaderList headers;
    bool has_head, ended;
    CURLcode outcome;
    Buf arrived;
    size_t taken; /* of `arrived` */
    char detail[CURL_ERROR_SIZE];
};

static void close_upstream(void *resource)
{
    Upstream *upstream = resource;
    while (upstream->idle_count)
        curl.multi_cleanup(upstream->idle[--upstream->idle_count]);
}

Upstream *upstream_open(Arena *arena, const char *url, Error *err)
{
    const char *host = NULL, *port;
    if ((str_starts(url, "http://") || str_starts(url, "https://")) && !strpbrk(url, "?# ")) {
        const char *start = strstr(http_public_url(arena, url), "//") + 2;
        host = host_split(arena, str_of(arena, (Span){start, strcspn(start, "/")}), &port);
    }
    if (!host) {
        error_set(err, STATUS_INPUT, "bad_url",
                  "--upstream takes an http:// or https:// URL with no query");
        return NULL;
    }
    if (!libcurl_load(err))
        return NULL;
    Upstream *upstream = NEW(arena, Upstream);
    *upstream = (Upstream){str_of(arena, (Span){url, strlen(url) - str_ends(url, "/")}),
                           host_is_loopback(host), PTHREAD_MUTEX_INITIALIZER};
    arena_defer(arena, close_upstream, upstream);
    return upstream;
}

static bool is_among(const char *name, const Strings *names)
{
    LIST_EACH (other, names) {
        if (!strcasecmp(name, *other))
            return true;
    }
    return false;
}

/* Leaves out those that concern one connection, and those named in `others`. */
static HeaderList end_to_end(Arena *arena, const HeaderList *headers, const char *others)
{
    const char *named = headers_get(headers, "Connection");
    Strings left_out = strings_split(
        arena,
        str_format(arena,
                   "Connection,Keep-Alive,Proxy-Authenticate,Proxy-Authorization,Proxy-Connection,"
                   "TE,Trailer,Transfer-Encoding,Upgrade,Content-Length,%s,%s",
                   others, named ? named : ""),
        ',');
    HeaderList kept = {0};
    LIST_EACH (header, headers) {
        if (!is_among(header->name, &left_out) &&
            strncasecmp(header->name, OWN_HEADER_PREFIX, strlen(OWN_HEADER_PREFIX)) != 0)
            LIST_PUSH(arena, &kept, *header);
    }
    return kept;
}

static void send_header(Relay *relay, const char *line)
{
    if (!(relay->sent_headers = curl.slist_append(relay->sent_headers, line)))
        arena_exhausted();
}

static void list_headers(Relay *relay)
{
    static const char *const curls_own[] = {"Accept", "Content-Type", "Expect"};
    const Exchange *exchange = relay->exchange;
    Arena *arena = exchange->arena;
    const char *others =
        str_format(arena, "Host,Expect%s%s", exchange->packed ? ",Content-MD5,Content-Digest" : "",
                   exchange_keeps_reply(exchange) ? ",Accept-Encoding" : "");
    HeaderList headers = end_to_end(arena, &exchange->headers, others);
    /* To libcurl, "Name;" is a header with no value, and "Name:" is no such header. */
    LIST_EACH (header, &headers)
        send_header(relay, str_format(arena, "%s%s%s", header->name, *header->value ? ": " : ";",
                                      header->value));
    for (size_t i = 0; i < COUNT_OF(curls_own); i++)
        if (!headers_get(&headers, curls_own[i]))
            send_header(relay, str_format(arena, "%s:", curls_own[i]));
}

static size_t take_header(char *bytes, size_t one, size_t size, void *context)
{
    Relay *relay = context;
    Arena *arena = relay->exchange->arena;
    long status = 0;
    curl.easy_getinfo(relay->easy, CURLINFO_RESPONSE_CODE, &status);
    Span value = span_trim((Span){bytes, size}), name;
    if (relay->has_head || status < 200)
        return one * size;
    relay->has_head = !value.size;
    if (!span_starts(value, "HTTP/") && span_next(&value, ':', &name))
        LIST_PUSH(arena, &relay->headers,
                  (Header){str_of(arena, name), str_of(arena, span_trim(value))});
    return one * size;
}

static size_t take_body(char *bytes, size_t one, size_t size, void *context)
{
    buf_add_bytes(&((Relay *)context)->arrived, bytes, size);
    return one * size;
}

/* A stage that inherited the socket could read other calls, and would keep a cancelled one open. */
static curl_socket_t open_socket(void *context, curlsocktype purpose, struct curl_sockaddr *address)
{
    (void)context, (void)purpose;
    return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

/* An SDK's base URL ends in /v1, so users give that to both the client and the proxy. */
static const char *url_of(const Upstream *upstream, const Exchange *exchange)
{
    bool twice = str_ends(upstream->url, "/v1") && str_starts(exchange->target, "/v1/");
    return str_format(exchange->arena, "%s%s", upstream->url,
                      exchange->target + (twice ? strlen("/v1") : 0));
}

static void configure(Relay *relay, Span body)
{
    const Exchange *exchange = relay->exchange;
    CURL *easy = relay->easy;
    curl.easy_setopt(easy, CURLOPT_URL, url_of(relay->upstream, exchange));
    curl.easy_setopt(easy, CURLOPT_CUSTOMREQUEST, exchange->method);
    curl.easy_setopt(easy, CURLOPT_HTTPHEADER, relay->sent_headers);
    if (str_equal(exchange->method, "HEAD")) {
        curl.easy_setopt(easy, CURLOPT_NOBODY, 1L);
    } else if (body.size || headers_get(&exchange->headers, "Content-Length")) {
        curl.easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body.size);
        curl.easy_setopt(easy, CURLOPT_POSTFIELDS, body.data);
    }
    /* The loopback of a proxy that the environment names is not ours. */
    if (relay->upstream->is_loopback)
        curl.easy_setopt(easy, CURLOPT_PROXY, "");
    curl.easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl.easy_setopt(easy, CURLOPT_HTTP_CONTENT_DECODING, 0L);
    curl.easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl.easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl.easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT);
    curl.easy_setopt(easy, CURLOPT_ERRORBUFFER, relay->detail);
    curl.easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl.easy_setopt(easy, CURLOPT_HEADERFUNCTION, take_header);
    curl.easy_setopt(easy, CURLOPT_HEADERDATA, relay);
    curl.easy_setopt(easy, CURLOPT_WRITEFUNCTION, take_body);
    curl.easy_setopt(easy, CURLOPT_WRITEDATA, relay);
}

Relay *relay_new(Upstream *upstream, Exchange *exchange, Span body, int client)
{
    Relay *relay = NEW(exchange->arena, Relay);
    *relay = (Relay){upstream, exchange, client, .arrived = buf_new(exchange->arena)};
    pthread_mutex_lock(&upstream->lock);
    relay->multi = upstream->idle_count ? upstream->idle[--upstream->idle_count] : NULL;
    pthread_mutex_unlock(&upstream->lock);
    relay->multi = relay->multi ? relay->multi : curl.multi_init();
    if (!relay->multi || !(relay->easy = curl.easy_init()))
        arena_exhausted();
    list_headers(relay);
    configure(relay, body);
    curl.multi_add_handle(relay->multi, relay->easy);
    return relay;
}

static bool has_head(const Relay *relay)
{
    return relay->has_head;
}

static bool has_bytes(const Relay *relay)
{
    return relay->taken < relay->arrived.size;
}

static bool explain(const Relay *relay, Error *err)
{
    const char *detail = *relay->detail ? relay->detail : curl.easy_strerror(relay->outcome);
    bool lasting = relay->outcome == CURLE_PEER_FAILED_VERIFICATION ||
                   relay->outcome == CURLE_URL_MALFORMAT ||
                   relay->outcome == CURLE_UNSUPPORTED_PROTOCOL;
    return FAIL(err, lasting ? STATUS_FAILED : STATUS_TRANSIENT,
                relay->has_head ? "cut_off" : "unreachable", "the upstream failed: %s", detail);
}

/* Reads only when nothing is waiting to be taken, so a slow client slows the upstream down. */
static bool wait_until(Relay *relay, bool (*is_ready)(const Relay *), Error *err)
{
    const Exchange *exchange = relay->exchange;
    double timeout = exchange->options->upstream_timeout, deadline = clock_ms() + timeout * 1e3;
    struct curl_waitfd client = {relay->client, CURL_WAIT_POLLIN, 0};
    while (!is_ready(relay) && !relay->ended) {
        if (exchange->is_cancelled(exchange->context))
            return FAIL(err, STATUS_TRANSIENT, "cancelled", "the client has gone");
        if (clock_ms() > deadline)
            return FAIL(err, STATUS_TRANSIENT, "timeout",
                        "the upstream sent nothing for %g seconds", timeout);
        int running, queued;
        if (curl.multi_perform(relay->multi, &running) != CURLM_OK)
            return FAIL(err, STATUS_TRANSIENT, "unreachable", "libcurl cannot go on");
        const CURLMsg *message = curl.multi_info_read(relay->multi, &queued);
        relay->ended = message;
        relay->outcome = message ? message->data.result : CURLE_OK;
        /* A client that is readable and still there has sent its next request early. */
        if (!is_ready(relay) && !relay->ended)
            curl.multi_poll(relay->multi, &client, client.revents ? 0 : 1, POLL_MS, NULL);
    }
    return is_ready(relay) || (relay->has_head && relay->outcome == CURLE_OK) ||
           explain(relay, err);
}

bool relay_start(Relay *relay, ReplyHead *head, Error *err)
{
    if (!wait_until(relay, has_head, err))
        return false;
    long status = 0;
    curl_off_t size = -1;
    curl.easy_getinfo(relay->easy, CURLINFO_RESPONSE_CODE, &status);
    curl.easy_getinfo(relay->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &size);
    *head = (ReplyHead){(int)status, end_to_end(relay->exchange->arena, &relay->headers, "Alt-Svc"),
                        size};
    /* An SDK would follow it with the key, and with the body that no stage has seen. */
    return status / 100 != 3 || !headers_get(&head->headers, "Location") ||
           FAIL(err, STATUS_FAILED, "redirect",
                "the upstream answered with a redirect (HTTP %ld), which is not passed on", status);
}

bool relay_read(Relay *relay, size_t most, Span *bytes, Error *err)
{
    if (!has_bytes(relay)) {
        buf_resize(&relay->arrived, 0);
        relay->taken = 0;
    }
    if (!wait_until(relay, has_bytes, err))
        return false;
    size_t waiting = relay->arrived.size - relay->taken;
    *bytes = (Span){relay->arrived.data + relay->taken, waiting < most ? waiting : most};
    relay->taken += bytes->size;
    return true;
}

void relay_close(Relay *relay)
{
    Upstream *upstream = relay->upstream;
    curl.multi_remove_handle(relay->multi, relay->easy);
    curl.easy_cleanup(relay->easy);
    curl.slist_free_all(relay->sent_headers);
    pthread_mutex_lock(&upstream->lock);
    bool kept = relay->ended && upstream->idle_count < MOST_IDLE;
    if (kept)
        upstream->idle[upstream->idle_count++] = relay->multi;
    pthread_mutex_unlock(&upstream->lock);
    if (!kept)
        curl.multi_cleanup(relay->multi);
}
