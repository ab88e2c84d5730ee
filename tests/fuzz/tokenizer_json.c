#include "fuzz.h"

#include "token/token.h"

void fuzz(Arena *arena, Span bytes, Error *err)
{
    Tokenizer *tokenizer = tokenizer_open(arena, fuzz_file(arena, "tokenizer.json", bytes), err);
    if (!tokenizer)
        return;
    Span text = span_of("abc the <think> 12 <tool> END\ne\u0301 \U00031350\x04 aaaaaaa<s>");
    TokenIds ids = {0};
    token_encode(tokenizer, text, arena, &ids);
    if (token_count(tokenizer, text) != ids.count && tokenizer_check(tokenizer, err))
        abort();
}
