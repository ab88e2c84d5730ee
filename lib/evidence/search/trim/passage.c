#include "evidence/search/trim/passage.h"

#include "evidence/search/trim/sentence.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>

enum { TAB_WIDTH = 8, CODE_INDENT = 4, TITLE_LIMIT = 100 };

typedef struct {
    Span whole, text; /* with its indent, and without */
    size_t indent;
} Line;

typedef struct {
    Arena *arena;
    LIST(Line) lines;
    PassageList passages;
    size_t paragraphs;
    size_t margin; /* the indent of the last prose */
    bool in_list;
} Reader;

static void read_lines(Reader *reader, Span text)
{
    for (Span line; span_next(&text, '\n', &line);) {
        size_t indent = 0;
        for (size_t i = 0; i < line.size && (line.data[i] == ' ' || line.data[i] == '\t'); i++)
            indent += line.data[i] == '\t' ? TAB_WIDTH : 1;
        LIST_PUSH(reader->arena, &reader->lines, (Line){line, span_trim(line), indent});
    }
}

/* Empty past the end. */
static Span text_at(const Reader *reader, size_t at)
{
    return at < reader->lines.count ? reader->lines.items[at].text : (Span){"", 0};
}

static bool made_of(Span text, const char *characters)
{
    size_t i = 0;
    while (i < text.size && strchr(characters, text.data[i]))
        i++;
    return text.size && i == text.size;
}

static bool is_fence(Span text)
{
    return span_starts(text, "```") || (span_starts(text, "~~~") && text.size < TITLE_LIMIT &&
                                        (text.size == 3 || !made_of(text, "~")));
}

static bool is_underline(Span text)
{
    return text.size >= 3 && !is_fence(text) && strchr("=-~^*+#\"", *text.data) &&
           made_of(text, (char[]){*text.data, 0});
}

static bool is_table_rule(Span text)
{
    return made_of(text, "|-:+= ") && memchr(text.data, '-', text.size) &&
           (memchr(text.data, '|', text.size) || memchr(text.data, '+', text.size));
}

/* The size of the bullet or number that starts an item, or 0. */
static size_t item_mark(Span text)
{
    size_t size = span_starts(text, "•") ? strlen("•") : text.size && strchr("-*+", *text.data);
    if (!size) {
        size_t first = span_starts(text, "("), last = first;
        while (last < text.size && last < 3 && isdigit((unsigned char)text.data[last]))
            last++;
        last += last == first && last < text.size && islower((unsigned char)text.data[last]);
        size = last > first && last < text.size && strchr(".)", text.data[last]) ? last + 1 : 0;
    }
    return size && size < text.size && isblank((unsigned char)text.data[size]) ? size : 0;
}

static bool looks_like_code(Span text)
{
    static const char *const openings[] = {"$ ", ">>>", "#!", "#include", "#define", "//",
                                           "/*", "<",   "}",  "def ",     "import ", NULL};
    for (size_t i = 0; openings[i]; i++) {
        if (span_starts(text, openings[i]))
            return text.size < TITLE_LIMIT;
    }
    const char *last = text.data + text.size - 1;
    return text.size < TITLE_LIMIT &&
           (strchr(";{}\\", *last) || memmem(text.data, text.size, " = ", 3) ||
            (text.size > 2 && last[-1] == ')' && *last == ':' &&
             islower((unsigned char)*text.data)));
}

static Passage *last_passage(const Reader *reader)
{
    assert(reader->passages.items || !reader->passages.count);
    return reader->passages.count ? &reader->passages.items[reader->passages.count - 1] : NULL;
}

static void add(Reader *reader, PassageKind kind, Span text, size_t indent)
{
    LIST_PUSH(reader->arena, &reader->passages,
              (Passage){kind, text, reader->paragraphs, indent, NO_PASSAGE});
}

static Span lines_text(const Reader *reader, size_t first, size_t end)
{
    const char *start = reader->lines.items[first].whole.data;
    Span last = reader->lines.items[end - 1].whole;
    return (Span){start, (size_t)(last.data - start) + last.size};
}

/* Returns `end`, as each of the readers below returns the line after what it took. */
static size_t add_lines(Reader *reader, PassageKind kind, size_t first, size_t end)
{
    add(reader, kind, lines_text(reader, first, end), reader->lines.items[first].indent);
    return end;
}

/* The line that closes the fence at `open`, or the count of lines. */
static size_t fence_close(const Reader *reader, size_t open)
{
    Span fence = text_at(reader, open);
    size_t size = 0, at = open + 1;
    while (size < fence.size && fence.data[size] == *fence.data)
        size++;
    while (at < reader->lines.count && !(text_at(reader, at).size >= size &&
                                         made_of(text_at(reader, at), (char[]){*fence.data, 0})))
        at++;
    return at;
}

/* A chunk may start or end within a long block of code, and then there is no telling which side
 * of a fence the code is on. */
static bool fences_pair_up(const Reader *reader)
{
    for (size_t at = 0; at < reader->lines.count; at++) {
        Span text = text_at(reader, at);
        if (!is_fence(text))
            continue;
        if (made_of(text, "`~") && !text_at(reader, at + 1).size)
            return false;
        if ((at = fence_close(reader, at)) == reader->lines.count)
            return false;
    }
    return true;
}

/* How many lines a heading at `at` has, or 0. */
static size_t heading_lines(const Reader *reader, size_t at)
{
    Span text = text_at(reader, at);
    const Passage *last = last_passage(reader);
    if (text.size > TITLE_LIMIT && *text.data != '#')
        return 0;
    if (is_underline(text))
        return text_at(reader, at + 1).size && is_underline(text_at(reader, at + 2)) ? 3 : 0;
    if (is_underline(text_at(reader, at + 1)))
        return 2;
    bool comment = last && last->kind == PASSAGE_CODE && !is_fence(span_trim(last->text));
    return ((span_starts(text, "# ") && !comment) || span_starts(text, "##") ||
            (span_starts(text, "= ") && text.data[text.size - 1] == '='));
}

static size_t read_table(Reader *reader, size_t first)
{
    size_t at = first + 1;
    if (is_table_rule(text_at(reader, at)))
        at++;
    add_lines(reader, PASSAGE_TABLE_HEAD, first, at);
    while (memchr(text_at(reader, at).data, '|', text_at(reader, at).size))
        at = add_lines(reader, PASSAGE_ROW, at, at + 1);
    return at;
}

static bool starts_table(const Reader *reader, size_t at)
{
    Span text = text_at(reader, at);
    return memchr(text.data, '|', text.size) &&
           (*text.data == '|' || is_table_rule(text_at(reader, at + 1)));
}

static size_t paragraph_end(const Reader *reader, size_t first)
{
    size_t end = first + 1;
    for (Span text; (text = text_at(reader, end)).size && !is_fence(text) && !item_mark(text) &&
                    !span_starts(text, "##") && !span_starts(text, "= ") &&
                    (is_table_rule(text_at(reader, first)) || !starts_table(reader, end));)
        end++;
    return end;
}

/* Code without a fence, a table drawn with spaces, or a term over its indented meaning. */
static bool is_preformatted(const Reader *reader, size_t first, size_t end)
{
    size_t indent = reader->lines.items[first].indent;
    const Passage *last = last_passage(reader);
    bool announced = last && (last->kind == PASSAGE_CODE || span_starts(last->text, ".. ") ||
                              last->text.data[last->text.size - 1] == ':');
    if (indent >= reader->margin + (reader->in_list ? 2 * CODE_INDENT - 2 : CODE_INDENT) ||
        (announced && !reader->in_list && indent > reader->margin + 1))
        return true;
    for (size_t at = first; at < end; at++) {
        const Line *line = &reader->lines.items[at];
        if (looks_like_code(line->text) || line->indent > indent + 1 ||
            (line->text.size < TITLE_LIMIT && memmem(line->text.data, line->text.size, "   ", 3)) ||
            is_table_rule(line->text))
            return true;
    }
    return false;
}

/* One plain word over an indented sentence or more: an item of a list of definitions. */
static bool is_definition(const Reader *reader, size_t first, size_t end)
{
    const Line *term = &reader->lines.items[first];
    Span last = text_at(reader, end - 1);
    for (size_t i = 0; i < term->text.size; i++) {
        if (!isalnum((unsigned char)term->text.data[i]) && !strchr("-_", term->text.data[i]))
            return false;
    }
    return end > first + 1 && term[1].indent > term->indent &&
           term->indent < reader->margin + CODE_INDENT &&
           isupper((unsigned char)*term[1].text.data) && last.data[last.size - 1] == '.';
}

static size_t read_preformatted(Reader *reader, size_t first, size_t end)
{
    const Line *line = &reader->lines.items[first];
    while (text_at(reader, end).size && !is_fence(text_at(reader, end)))
        end++;
    Passage *last = last_passage(reader);
    bool term = end > first + 1 && line->indent <= reader->margin &&
                !memchr(line->text.data, ' ', line->text.size) && !looks_like_code(line->text);
    if (!last || last->kind != PASSAGE_CODE || term)
        return add_lines(reader, PASSAGE_CODE, first, end);
    Span text = lines_text(reader, first, end);
    last->text.size = (size_t)(text.data - last->text.data) + text.size;
    return end;
}

static size_t read_prose(Reader *reader, size_t first, size_t end)
{
    const Line *line = &reader->lines.items[first];
    size_t mark = item_mark(line->text);
    Span all = lines_text(reader, first, end);
    size_t skipped = (size_t)(line->text.data - all.data) + mark;
    Span rest = {all.data + skipped, all.size - skipped};
    reader->in_list = mark || (reader->in_list && line->indent > reader->margin);
    reader->margin = reader->in_list && !mark ? reader->margin : line->indent;
    const char *start = all.data;
    for (Span sentence; sentence_next(&rest, &sentence); start = NULL) {
        if (start)
            sentence = (Span){start, (size_t)(sentence.data - start) + sentence.size};
        else
            reader->paragraphs += sentence.data[-1] == '\n' && line->whole.size > 2 * TITLE_LIMIT;
        add(reader, mark && start ? PASSAGE_ITEM : PASSAGE_SENTENCE, sentence,
            line->indent + (mark && !start ? mark : 0));
    }
    return end;
}

static size_t read_block(Reader *reader, size_t at)
{
    Span text = text_at(reader, at);
    reader->paragraphs++;
    if (is_fence(text)) {
        size_t close = fence_close(reader, at);
        return add_lines(reader, PASSAGE_CODE, at, close + (close < reader->lines.count));
    }
    size_t heading = heading_lines(reader, at);
    if (heading) {
        reader->in_list = false;
        return add_lines(reader, PASSAGE_HEADING, at, at + heading);
    }
    if (starts_table(reader, at))
        return read_table(reader, at);
    size_t end = paragraph_end(reader, at);
    if (is_definition(reader, at, end))
        return add_lines(reader, PASSAGE_ITEM, at, end);
    const Passage *last = last_passage(reader);
    bool within_code = last && last->kind == PASSAGE_CODE && !reader->in_list &&
                       reader->lines.items[at].indent >= reader->margin + CODE_INDENT;
    return (!item_mark(text) || within_code) && is_preformatted(reader, at, end)
               ? read_preformatted(reader, at, end)
               : read_prose(reader, at, end);
}

/* A row may have line ends within quotes. Lines of one cell above the head are a title. */
static void read_csv(Reader *reader)
{
    bool headed = false, quoted = false;
    for (size_t first = 0, at = 0; at < reader->lines.count; at++) {
        Span text = text_at(reader, at);
        for (size_t i = 0; i < text.size; i++)
            quoted ^= text.data[i] == '"';
        if (quoted && at + 1 < reader->lines.count)
            continue;
        reader->paragraphs++;
        Span row = span_trim(lines_text(reader, first, at + 1));
        PassageKind kind = headed                            ? PASSAGE_ROW
                           : memchr(row.data, ',', row.size) ? PASSAGE_TABLE_HEAD
                           : first                           ? PASSAGE_ROW
                                                             : PASSAGE_HEADING;
        headed |= kind == PASSAGE_TABLE_HEAD;
        if (row.size)
            add_lines(reader, kind, first, at + 1);
        first = at + 1;
    }
}

PassageList passages_of(Arena *arena, Span text, TextLayout layout)
{
    Reader reader = {arena};
    read_lines(&reader, text);
    if (layout == LAYOUT_CSV) {
        read_csv(&reader);
    } else if (layout == LAYOUT_CODE || !fences_pair_up(&reader)) {
        add(&reader, PASSAGE_CODE, text, 0);
    } else {
        for (size_t at = 0; at < reader.lines.count;)
            at = text_at(&reader, at).size ? read_block(&reader, at) : at + 1;
    }
    return reader.passages;
}
