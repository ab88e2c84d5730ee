#include "fuzz.h"

#include "evidence/tools.h"

void fuzz(Arena *arena, Span bytes, Error *err)
{
    ToolChoice choice = {.most = 2};
    LIST_PUSH(arena, &choice.files, fuzz_file(arena, "tools.json", bytes));
    ToolList tools = {0};
    tools_choose(arena, &choice, &(Request){.task = "read a file", .user = "ana"}, &tools, err);
}
