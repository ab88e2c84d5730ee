/* A section is divided into pieces that each fit, and pieces are gathered into chunks. Tokens are
 * counted once, by the piece: the counts add up wherever the tokenizer would split anyway. */
#include "text/chunk/chunk.h"

#include "base/buf.h"
#include "base/hash.h"
#include "base/map.h"
#include "text/chunk/split.h"

#include <assert.h>
#include <ctype.h>
#include <nettle/base16.h>
#include <string.h>

/* Longer text than this a token is divided without being counted whole first. */
enum { BYTES_PER_TOKEN = 4, ID_BYTES = 6 };

typedef struct {
    Span text;
    size_t tokens;
} Counted;

typedef struct {
    const char *start, *end;
    size_t tokens;
    Boundary boundary; /* before it */
    bool heading;
    const char *path;
    const Counted *table_head; /* for a chunk that starts here to repeat */
} Piece;

struct Chunker {
    Arena *arena;
    TokenCounter counter;
    size_t limit;
    LIST(Piece) pieces; /* of the current section */
};

typedef struct {
    Chunker *chunker;
    Arena *arena;
    const Outline *outline;
    ChunkList *chunks;
    const char *paths[HEADING_LEVELS + 1]; /* to the open heading of each level */
    const Counted *table_head;
    bool has_body;
    size_t heading_tokens; /* in the section so far */
    /* How far lines are counted. */
    size_t counted_offset, counted_blocks, line;
} Cutter;

Chunker *chunker_new(Arena *arena, TokenCounter counter, size_t most_tokens, Error *err)
{
    if (most_tokens < LEAST_CHUNK_TOKENS) {
        error_set(err, STATUS_INPUT, "usage", "a chunk must hold at least %d tokens",
                  LEAST_CHUNK_TOKENS);
        return NULL;
    }
    Chunker *chunker = NEW(arena, Chunker);
    *chunker = (Chunker){arena, counter, most_tokens};
    return chunker;
}

static size_t count_tokens(const Chunker *chunker, Span text)
{
    return chunker->counter.count(chunker->counter.tokenizer, text);
}

static size_t count_between(const Cutter *cutter, const char *start, const char *end)
{
    return count_tokens(cutter->chunker, span_between(start, end));
}

/* Calls must go forward through the text. */
static uint32_t line_at(Cutter *cutter, const char *at)
{
    const Outline *outline = cutter->outline;
    size_t offset = (size_t)(at - outline->text.data);
    for (; cutter->counted_blocks < outline->blocks.count; cutter->counted_blocks++) {
        const Block *block = &outline->blocks.items[cutter->counted_blocks];
        if (block->offset > offset)
            break;
        if (block->line) {
            cutter->counted_offset = block->offset;
            cutter->line = block->line;
        }
    }
    const char *from = outline->text.data + cutter->counted_offset;
    for (; (from = memchr(from, '\n', (size_t)(at - from))); from++)
        cutter->line++;
    cutter->counted_offset = offset;
    return (uint32_t)cutter->line;
}

/* Without the white space around it, but for a first line's indentation. */
static Span trimmed(const Cutter *cutter, const char *start, const char *end)
{
    Span text = span_trim(span_between(start, end));
    const char *line = text.data;
    while (line > start && line[-1] != '\n')
        line--;
    bool opens_line = line == cutter->outline->text.data || line[-1] == '\n';
    return opens_line && text.size ? span_between(line, text.data + text.size) : text;
}

/* The tokens of `text`, which is the pieces from `first` to `last`, trimmed. */
static size_t count_trimmed(const Cutter *cutter, const Piece *first, const Piece *last, Span text)
{
    const char *end = text.data + text.size;
    const char *head = text.data, *tail = end;
    if (head > first->start) {
        while (++head < end && !counts_add_at(head, end))
            continue;
    }
    if (tail < last->end) {
        while (--tail > head && !counts_add_at(tail, end))
            continue;
    }
    bool adds = head < tail;
    size_t tokens = first->tokens;
    for (const Piece *piece = first + 1; adds && piece <= last; piece++) {
        adds = piece->start > text.data && piece->start < end && counts_add_at(piece->start, end);
        tokens += piece->tokens;
    }
    if (!adds)
        return count_between(cutter, text.data, end);
    if (head > text.data)
        tokens +=
            count_between(cutter, text.data, head) - count_between(cutter, first->start, head);
    if (tail < end)
        tokens += count_between(cutter, tail, end) - count_between(cutter, tail, last->end);
    return tokens;
}

static Counted under_head(const Cutter *cutter, const Counted *head, Counted rows)
{
    Buf text = buf_new(cutter->arena);
    buf_add_span(&text, head->text);
    buf_add_span(&text, rows.text);
    const char *end = text.data + text.size;
    bool adds = counts_add_at(text.data + head->text.size, end);
    return (Counted){buf_span(&text),
                     adds ? head->tokens + rows.tokens : count_between(cutter, text.data, end)};
}

/* False if the pieces turn out not to fit together. A lone piece always fits as it stands. */
static bool add_chunk(Cutter *cutter, const Piece *first, const Piece *last)
{
    Span own = trimmed(cutter, first->start, last->end);
    if (!own.size)
        return true;
    Counted whole = {own, count_trimmed(cutter, first, last, own)};
    if (first->table_head)
        whole = under_head(cutter, first->table_head, whole);
    if (whole.tokens > cutter->chunker->limit) {
        if (first < last)
            return false;
        whole = (Counted){span_between(first->start, first->end), first->tokens};
    }
    const Piece *body = first;
    while (body < last && body->heading)
        body++;
    Chunk chunk = {.text = whole.text, .headings = body->path, .tokens = (uint32_t)whole.tokens};
    chunk.first_line = line_at(cutter, own.data);
    chunk.last_line = line_at(cutter, own.data + own.size - 1);
    LIST_PUSH(cutter->arena, cutter->chunks, chunk);
    return true;
}

/* Whether all from `first` to the next boundary as strong as its own would fit one chunk. */
static bool unit_fits(const Piece *first, const Piece *end, size_t limit)
{
    size_t tokens = first->tokens;
    for (const Piece *piece = first + 1;
         piece < end && piece->boundary < first->boundary && tokens <= limit; piece++)
        tokens += piece->tokens;
    return tokens <= limit;
}

/* Where the chunk after the one from `first` starts: at the last of the strongest boundaries in
 * reach. A cut that leaves a tiny chunk is made only to keep what follows whole. */
static const Piece *next_cut(const Piece *first, const Piece *end, size_t limit)
{
    size_t tokens = first->tokens + (first->table_head ? first->table_head->tokens : 0);
    const Piece *best = NULL, *early = NULL, *piece = first + 1;
    for (; piece < end && tokens <= limit; tokens += piece++->tokens) {
        const Piece **cut = tokens < limit / 3 ? &early : &best;
        if (!*cut || piece->boundary >= (*cut)->boundary)
            *cut = piece;
    }
    if (tokens <= limit)
        return end;
    if (early && (!best || (early->boundary > best->boundary && unit_fits(early, end, limit))))
        return early;
    return best ? best : piece;
}

static void close_section(Cutter *cutter)
{
    Chunker *chunker = cutter->chunker;
    for (size_t done = 0; done < chunker->pieces.count;) {
        const Piece *first = &chunker->pieces.items[done];
        const Piece *cut = next_cut(first, first + (chunker->pieces.count - done), chunker->limit);
        while (!add_chunk(cutter, first, cut - 1))
            cut--;
        done += (size_t)(cut - first);
    }
    chunker->pieces.count = 0;
    cutter->has_body = false;
    cutter->heading_tokens = 0;
}

/* The first run of white space that is longer than any layout needs, or an empty span. Counting
 * such runs is slow, and no chunk is the better for holding one. */
static Span find_gap(Span text)
{
    enum { GAP_BYTES = 512 };
    for (size_t at = 0; at < text.size; at += GAP_BYTES / 2) {
        size_t start = at, end = at;
        while (end < text.size && isspace((unsigned char)text.data[end]))
            end++;
        while (start && end > at && isspace((unsigned char)text.data[start - 1]))
            start--;
        if (end - start >= GAP_BYTES)
            return (Span){text.data + start, end - start};
    }
    return (Span){0};
}

/* Adds `piece`, divided at `split` or finer until each part has at most `room` tokens. */
static void add_piece(Cutter *cutter, Piece piece, size_t room, SplitLevel split, bool code)
{
    Chunker *chunker = cutter->chunker;
    Span rest = span_between(piece.start, piece.end);
    if (rest.size <= room * BYTES_PER_TOKEN) {
        piece.tokens = count_tokens(chunker, rest);
        if (piece.tokens <= room) {
            LIST_PUSH(chunker->arena, &chunker->pieces, piece);
            return;
        }
    }
    Boundary next;
    size_t size;
    while ((size = split_first(rest, split, code, room, &next)) == rest.size)
        split++;
    while (true) {
        piece.start = rest.data;
        piece.end = rest.data + size;
        add_piece(cutter, piece, room, split + (split < SPLIT_CHARACTERS), code);
        rest = (Span){piece.end, rest.size - size};
        if (!rest.size)
            return;
        piece.boundary = next;
        size = split_first(rest, split, code, room, &next);
    }
}

static const char *extend_path(Arena *arena, const char *path, const char *title)
{
    if (!title || !title[0])
        return path;
    return path ? str_format(arena, "%s > %s", path, title) : title;
}

static void open_heading(Cutter *cutter, const Block *heading)
{
    if (cutter->has_body)
        close_section(cutter);
    const char *path =
        extend_path(cutter->arena, cutter->paths[heading->level - 1], heading->title);
    for (int level = heading->level; level <= HEADING_LEVELS; level++)
        cutter->paths[level] = path;
}

static void add_block(Cutter *cutter, const Block *block, size_t end)
{
    Chunker *chunker = cutter->chunker;
    Span text = {cutter->outline->text.data + block->offset, end - block->offset};
    bool heading = block->kind == BLOCK_HEADING;
    bool code = !heading && block->kind != BLOCK_PROSE;
    if (heading)
        open_heading(cutter, block);
    if (!text.size)
        return;
    bool blank = !span_trim(text).size;
    Piece piece = {text.data, text.data + text.size, .boundary = BOUNDARY_BLOCK,
                   .heading = heading || blank, .path = cutter->paths[HEADING_LEVELS]};
    size_t reserved = 0;
    if (block->kind == BLOCK_TABLE_ROW) {
        assert(block > cutter->outline->blocks.items);
        /* The first row stays with the head. */
        piece.boundary = block[-1].kind == BLOCK_TABLE_HEAD ? BOUNDARY_NONE : BOUNDARY_ROW;
        piece.table_head = cutter->table_head;
        reserved = piece.table_head ? piece.table_head->tokens : 0;
    } else if (code) {
        piece.path = extend_path(cutter->arena, piece.path, block->title);
    } else if (!cutter->has_body) {
        piece.boundary = BOUNDARY_NONE;
        reserved = cutter->heading_tokens <= chunker->limit / 2 ? cutter->heading_tokens : 0;
    }

    for (Span gap; (gap = find_gap(span_between(piece.start, piece.end))).size;) {
        Piece before = piece;
        before.end = gap.data;
        if (before.start < before.end)
            add_piece(cutter, before, chunker->limit - reserved, SPLIT_PARAGRAPHS, code);
        close_section(cutter);
        piece.start = gap.data + gap.size;
    }
    size_t first = chunker->pieces.count, tokens = 0;
    if (piece.start < piece.end)
        add_piece(cutter, piece, chunker->limit - reserved, SPLIT_PARAGRAPHS, code);
    for (size_t i = first; i < chunker->pieces.count; i++)
        tokens += chunker->pieces.items[i].tokens;
    cutter->has_body |= !piece.heading;
    cutter->heading_tokens += tokens;
    if (block->kind == BLOCK_TABLE_HEAD) {
        Counted *head = NEW(cutter->arena, Counted);
        *head = (Counted){text, count_tokens(chunker, text)};
        cutter->table_head = head->tokens <= chunker->limit / 2 ? head : NULL;
    }
}

void chunker_cut(Chunker *chunker, Arena *arena, const Outline *outline, ChunkList *chunks)
{
    Cutter cutter = {chunker, arena, outline, chunks, .line = outline->first_line};
    const Block *block = &(Block){BLOCK_PROSE};
    for (size_t i = 0; i < outline->blocks.count; i++) {
        const Block *next = &outline->blocks.items[i];
        add_block(&cutter, block, next->offset);
        block = next;
    }
    add_block(&cutter, block, outline->text.size);
    close_section(&cutter);
}

void chunks_name(Arena *arena, const char *doc, ChunkList *chunks)
{
    typedef struct {
        uint8_t text[SHA256_BYTES];
        uint64_t repeats; /* of the same text, earlier in the document */
    } Seen;
    Map earlier = map_new(arena);
    uint64_t seed = hash64(span_of(doc), 0);
    for (size_t i = 0; i < chunks->count; i++) {
        Seen *seen = NEW(arena, Seen);
        sha256(chunks->items[i].text, seen->text);
        if (chunks->count > 1) {
            void **slot = map_slot(&earlier, (Span){(const char *)seen->text, sizeof seen->text});
            seen->repeats = *slot ? ((const Seen *)*slot)->repeats + 1 : 0;
            *slot = seen;
        }
        uint64_t hash = hash64((Span){(const char *)seen, sizeof *seen}, seed);
        char *id = NEW_ARRAY(arena, char, 2 * ID_BYTES + 1);
        base16_encode_update(id, ID_BYTES, (const uint8_t *)&hash);
        chunks->items[i].id = id;
    }
}
