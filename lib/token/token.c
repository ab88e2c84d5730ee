#include "token/token.h"

#include "base/file.h"
#include "base/path.h"
#include "token/cache.h"

static const char *const built_in[] = {
    [PATTERN_O200K] = "o200k_base", [PATTERN_CL100K] = "cl100k_base", NULL};

struct Tokenizer {
    const char *name;
    const char *path; /* of the compiled vocabulary */
    Pattern pattern;
    Bpe bpe;
    PieceCache *cache;
};

static bool fail_damaged(const Tokenizer *tokenizer, Error *err)
{
    return FAIL(err, STATUS_FAILED, "bad_table",
                "%s: the token table is damaged, cut off or of another version; install ctx again",
                tokenizer->path);
}

static bool open_built_in(Arena *arena, Tokenizer *tokenizer, Error *err)
{
    Span compiled;
    tokenizer->path = path_of_data(arena, str_format(arena, "%s.vocab", tokenizer->name));
    if (!file_map(arena, tokenizer->path, &compiled, err))
        return FAIL(err, STATUS_FAILED, "bad_table", "%s; install ctx again, or set CTX_DATA_DIR",
                    str_copy(arena, err->message));
    tokenizer->bpe.whole_first = true;
    return (vocab_open(arena, compiled, &tokenizer->bpe.vocab) &&
            span_is(tokenizer->bpe.vocab.settings, tokenizer->name)) ||
           fail_damaged(tokenizer, err);
}

Tokenizer *tokenizer_open(Arena *arena, const char *name, Error *err)
{
    Tokenizer *tokenizer = NEW(arena, Tokenizer);
    tokenizer->bpe.arena = arena;
    tokenizer->cache = cache_new(arena, &tokenizer->bpe);
    int pattern = names_find(built_in, name);
    if (pattern < 0) {
        error_set(err, STATUS_INPUT, "bad_tokenizer", "unknown tokenizer '%.200s'", name);
        return NULL;
    }
    tokenizer->name = built_in[pattern];
    tokenizer->pattern = (Pattern)pattern;
    return open_built_in(arena, tokenizer, err) ? tokenizer : NULL;
}

const char *tokenizer_name(const Tokenizer *tokenizer)
{
    return tokenizer->name;
}

static void encode(Tokenizer *tokenizer, Span text, TokenSink *sink)
{
    Pieces pieces;
    for (size_t at = 0; at < text.size; at = pieces.edges[pieces.count]) {
        scan_pieces(tokenizer->pattern, text, at, &pieces);
        cache_encode_all(tokenizer->cache, text, &pieces, sink);
    }
}

size_t token_count(Tokenizer *tokenizer, Span text)
{
    TokenSink sink = {0};
    encode(tokenizer, text, &sink);
    return sink.count;
}

void token_encode(Tokenizer *tokenizer, Span text, Arena *arena, TokenIds *ids)
{
    encode(tokenizer, text, &(TokenSink){0, arena, ids});
}

bool tokenizer_check(const Tokenizer *tokenizer, Error *err)
{
    const Bpe *bpe = &tokenizer->bpe;
    if (bpe->vocab.tokens.damaged || bpe->vocab.merges.damaged)
        return fail_damaged(tokenizer, err);
    return !bpe->overreached ||
           FAIL(err, STATUS_INPUT, "limit", "%s: one token depends on more than %d bytes of text",
                tokenizer->name, BPE_REACH);
}
