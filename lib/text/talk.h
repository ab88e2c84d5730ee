/* What a message's wording says of its place in a conversation. It knows English, and the
 * commonest greetings of some other languages. */
#ifndef CTX_TEXT_TALK_H
#define CTX_TEXT_TALK_H

#include "base/str.h"

/* Takes the next run of letters and digits from `*rest`, and skips an ending such as 's or 'll. */
bool word_next(Span *rest, Span *word);

/* Whether `word` is in `list`, whatever its ASCII case. The list is in lower case, with a space
 * before and after each word. */
bool word_in(Span word, const char *list);

/* A greeting, thanks or a goodbye, with no question or request in it. */
bool is_small_talk(const char *message);

/* A word that only addresses the listener: "sorry", "tell". */
bool is_pleasantry(Span word);

/* The message with spaces for those. If it names no subject, as "That did not work" does not, its
 * vague words go too. */
const char *without_pleasantries(Arena *arena, const char *message);

typedef enum {
    MESSAGE_STANDS_ALONE,
    MESSAGE_REFERS_BACK,     /* "How much is it?", "And on the older model?" */
    MESSAGE_CHANGES_SUBJECT, /* and says so: "Unrelated, but..." */
} MessageKind;

MessageKind message_kind(Arena *arena, const char *message);

#endif
