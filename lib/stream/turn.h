/* One message of a conversation. */
#ifndef CTX_STREAM_TURN_H
#define CTX_STREAM_TURN_H

#include "stream/record.h"

typedef struct {
    Place place;
    const char *id;
    const char *name;
    const Json *arguments; /* an object, or the string that a model wrote, which may not be JSON */
} ToolCall;

typedef LIST(ToolCall) ToolCallList;

typedef struct {
    Place place;
    const char *role; /* user, assistant or tool */
    const char *content;
    Time created_at;
    ToolCallList tool_calls;
    const char *tool_call_id;
    bool is_error;
    const Json *provider; /* what the provider needs back unchanged, such as thinking blocks */
} Turn;

typedef LIST(Turn) TurnList;

extern const RecordType turn_type;
extern const FieldType field_tool_calls; /* ToolCallList */

/* The text of OpenAI's or MCP's content parts. NULL for anything else, as a tool's may be. */
const char *turn_join_parts(Arena *arena, const Json *content);

#endif
