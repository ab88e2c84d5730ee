/* One request on its way through the steps of pack_build. Each step fills in its own fields. */
#ifndef CTX_PACK_PACKING_H
#define CTX_PACK_PACKING_H

#include "pack/settings/settings.h"
#include "provider/count.h"
#include "provider/unpack/layout.h"
#include "stream/dropped.h"
#include "stream/stream.h"
#include "text/redact/redact.h"

#define PACK_STAGE "ctx-pack"

/* What is packed or left out as a whole: a rule, a chunk, a tool, an exchange. */
typedef struct {
    const char *id;
    const char *doc;
    Score score;
    size_t order;     /* in the stream */
    const char *text; /* as the model reads it; for tools and turns, as we show it */
    Tool tool;        /* in the tools region */
    TurnList turns;   /* in the history and live regions */
    int64_t tokens;
    bool required;
    bool pinned;    /* first among what may be cut */
    bool estimated; /* providers do not say how they count it */
    bool barred;    /* from the choice being made, though it may fit */
    bool packed;
} Item;

typedef LIST(Item) ItemList;

typedef struct {
    ItemList items; /* in the prompt's order once packed; before, tools are best first */
    int64_t frame;  /* the tokens that it takes to hold any item at all */
    int64_t tokens;
    size_t evicted; /* how many items did not fit */
    RegionSettings given;
    int64_t budget; /* the given one; else, or once it has grown, its tokens and the spare ones */
    const char *owner;
    const char *text; /* of a region within the system or the user message */
} Section;

/* What compaction did to a message. As in fate_names. */
typedef enum {
    FATE_KEPT,
    FATE_SHRUNK,  /* a note stands in for it, or for its media */
    FATE_CLIPPED, /* it has lost its middle */
    FATE_DIGEST,  /* it holds the note on the removed steps */
    FATE_UNBOUND, /* it has lost thinking that was bound to what came before */
    FATE_REMOVED,
} Fate;

extern const char *const fate_names[];

typedef struct {
    const char *id;
    const char *role;
    Region region;
    Fate fate;
    int64_t original_tokens, tokens;
    bool just_changed; /* since the request before */
    const char *file;  /* under --spill, where `whole_text` is saved; or NULL */
    const char *whole_text;
} MessageOutcome;

typedef LIST(MessageOutcome) MessageOutcomes;

typedef struct {
    Arena *arena;
    const Stream *stream;
    const PackSettings *settings;

    /* These two grow at every step. */
    Prompt prompt;
    Pack record; /* without its body */

    /* settings */
    const UnpackedBody *unpacked; /* NULL unless ctx-unpack began the stream */
    Strings lost;                 /* what the API cannot be sent, as after a translation */
    const Model *model;
    PromptCounter counter;
    Redactor *redactor;        /* NULL without --redact */
    Redactor *secret_redactor; /* for the policy and tools, whose addresses are there on purpose */
    Time now;
    Strings files; /* that were read, beside the stream */

    /* gather */
    Section sections[REGION_COUNT];
    const Json *schema;
    SystemParts own_system; /* of an unpacked body that stays with its own API */
    bool searched;
    bool small_talk; /* the search found the task to be a greeting or thanks */
    DroppedList dropped;
    Strings warnings;

    /* fit */
    int64_t task_label;       /* the tokens of what parts the task from the regions before it */
    int64_t schema_tokens;    /* of the schema that is sent beside the prompt */
    MessageOutcomes outcomes; /* of every message, if any was compacted */
    int64_t optional_room;    /* then, the most that the items which may be left out can take */

    /* render */
    const char *user;         /* the message that ends with the task */
    SystemParts system_parts; /* `own_system`, with what other stages added */
    const char *appended;     /* the data that follows an unpacked request's turns, or "" */
    Span body;

    /* report */
    DroppedList dropped_earlier; /* by other stages */
} Packing;

void packing_add(Packing *packing, Region region, Item item);
void packing_drop(Packing *packing, Region region, const Item *item, const char *reason,
                  const char *detail);

#endif
