/* One try of an HTTP request. Private to http.c. */
#ifndef CTX_NET_HTTP_CURL_H
#define CTX_NET_HTTP_CURL_H

#include "net/http.h"

/* Sets `reply->body` always, and `status` once it is known, even if the body then fails to come.
 * The message of a failure does not name the URL, and is not masked. */
bool http_try(Http *http, Arena *arena, const HttpRequest *request, HttpReply *reply, Error *err);

static inline bool http_succeeded(const HttpReply *reply)
{
    return reply->status / 100 == 2;
}

#endif
