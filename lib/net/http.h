/* HTTP, by libcurl, which is loaded on first use. */
#ifndef CTX_NET_HTTP_H
#define CTX_NET_HTTP_H

#include "base/str.h"

/* Keeps its connections open. Lives in its arena, and belongs to one thread. */
typedef struct Http Http;

typedef struct {
    const char *method; /* NULL: POST with a body, GET without */
    const char *url;    /* http or https; redirects are not followed */
    Strings headers;    /* "Name: value"; a body is JSON unless they say otherwise */
    Span body;
    const char *user; /* for basic authentication */
    const char *password;
    const char *ca_file;
    const char *client_certificate;
    const char *client_key;
    bool insecure;   /* do not verify the server's certificate */
    Strings secrets; /* masked in messages, and in the body of a reply that is not 2xx */
    double timeout;  /* seconds for each try; 0 for ten minutes */
    int retries;     /* further tries after a passing failure, with back-off and Retry-After */
} HttpRequest;

typedef struct {
    int status;
    Span body; /* terminated */
    int retries;
} HttpReply;

Http *http_open(Arena *arena, Error *err);

/* Any status is a reply. Fails when none came whole: STATUS_TRY_AGAIN for a time-out or a broken
 * connection, else STATUS_FAILED. No message holds a secret, or the user part of the URL. */
bool http_send(Http *http, Arena *arena, const HttpRequest *request, HttpReply *reply, Error *err);

/* Fails unless the reply is 2xx, quoting the server's own message: STATUS_TRY_AGAIN for a status
 * worth retrying, else STATUS_FAILED. */
bool http_expect_ok(Arena *arena, const HttpRequest *request, const HttpReply *reply, Error *err);

#endif
