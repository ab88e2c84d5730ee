/* Judging a response against the pack that it answers. */
#ifndef CTX_CHECK_CHECK_H
#define CTX_CHECK_CHECK_H

#include "stream/response.h"
#include "stream/stream.h"

/* In the order in which failures are listed, and as in check_names, which ends with NULL. */
typedef enum {
    CHECK_OTHER_PACK, /* the response answers another pack */
    CHECK_TRUNCATED,  /* it was cut off */
    CHECK_REFUSAL,
    CHECK_EMPTY,                 /* no text and no tool call */
    CHECK_HALLUCINATED_CITATION, /* the cited id was not in the pack */
    CHECK_STALE_CITATION,        /* it names evidence that is too old or superseded */
    CHECK_WRONG_CITATION,        /* it names packed evidence that is not the right one */
    CHECK_COVERAGE,
    CHECK_SCHEMA,
    CHECK_VERIFY,
    CHECK_METADATA,
    CHECK_INVENTED_ID,
    CHECK_UNKNOWN_TOOL,
    CHECK_TOOL_ARGUMENTS,
    CHECK_UNAUTHORIZED,
    CHECK_COUNT,
} CheckKind;

extern const char *const check_names[];

/* The most failures of one kind that a report lists. */
enum { CHECK_LISTED_LIMIT = 50 };

/* Zeroed options are the defaults, which an ordinary good answer passes. */
typedef struct {
    const char *authorize; /* a shell command that must exit 0 for each tool call */
    const char *folder;    /* where it runs; NULL for ours */
    double timeout;        /* for it, in seconds; 0 for half a minute */
    int64_t max_age;       /* in seconds: citing older evidence is stale; 0 for no limit */
    Strings expected;      /* docs or evidence ids: citing anything else is wrong */
    double min_coverage;   /* the least share of the statements that must cite */
    bool require_citation; /* at least one, when evidence was packed */
    Strings echo;          /* keys of the request's meta whose values the answer must carry */
    Strings id_patterns;   /* what ids look like, besides the shapes that the request shows */
    Strings skip;          /* of check_names */
} CheckOptions;

typedef struct {
    CheckKind kind;
    const char *message;
} CheckFailure;

typedef struct {
    const char *id;
    const char *doc;    /* NULL unless the stream tells */
    const char *status; /* valid, hallucinated, stale or wrong */
} Citation;

typedef struct {
    LIST(CheckFailure) failures; /* none: the response passes */
    LIST(Citation) citations;    /* each id once, in order of first use */
    size_t statements;           /* the answer's sentences that assert something */
    size_t cited_statements;     /* those that a valid citation covers */
    const Json *answer;          /* the answer as a value, if it is JSON, bare or in a code fence */
} CheckReport;

/* `stream` must hold a pack; the last one counts. Fails only on bad input, such as a malformed
 * schema: a bad response is a report with failures. Safe from several threads, each with its own
 * arena and stream. */
bool check_response(Arena *arena, const Stream *stream, const Response *response,
                    const CheckOptions *options, CheckReport *report, Error *err);

/* A file that holds a response record, a provider's own reply, or else the answer's plain text. */
bool check_read_response(Arena *arena, const char *path, Response *response, Error *err);

/* Appends the verdict record. */
void check_write_verdict(Buf *out, const CheckReport *report);

#endif
