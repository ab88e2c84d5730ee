#include "text/csv.h"

#include <string.h>

enum { SAMPLE_ROWS = 32 };

typedef struct {
    const char *at, *end;
    char separator;
    size_t line;
} Scanner;

typedef struct {
    Span text; /* with its inner quotes still doubled */
    bool quoted;
    bool unclosed;
    bool last; /* of its row */
} Cell;

static const char *cell_end(const Scanner *scanner, const char *at)
{
    while (at < scanner->end && *at != scanner->separator && *at != '\n')
        at++;
    return at;
}

static const char *closing_quote(const char *at, const char *end)
{
    while ((at = memchr(at, '"', (size_t)(end - at))) && at + 1 < end && at[1] == '"')
        at += 2;
    return at;
}

/* Whether an opening quote is only a character of its cell. Taking it for more would swallow the
 * rows up to the next such quote. Most programs that write tabs never quote. */
static bool is_stray(const Scanner *scanner, const char *open, const char *close)
{
    if (!close)
        return scanner->separator == '\t';
    size_t size = (size_t)(close - open);
    Span after = {close + 1, (size_t)(cell_end(scanner, close) - close) - 1};
    bool tabs = scanner->separator == '\t' && memchr(open, '\t', size);
    return span_trim(after).size ? tabs || memchr(open, '\n', size)
                                 : tabs && memchr(open, '\n', size);
}

static Cell next_cell(Scanner *scanner)
{
    const char *start = scanner->at;
    while (start < scanner->end && *start == ' ')
        start++;
    bool opens = start < scanner->end && *start == '"';
    const char *close = opens ? closing_quote(start + 1, scanner->end) : NULL;
    if (opens && is_stray(scanner, start, close)) {
        opens = false;
        close = NULL;
    }
    const char *end = cell_end(scanner, close ? close : start);

    /* Quotes that do not span the cell, as in `"Big" box`, are part of its text. */
    Cell cell = {span_trim(span_between(start, end)), .unclosed = opens && !close};
    cell.quoted = close && close == cell.text.data + cell.text.size - 1;
    if (cell.quoted)
        cell.text = (Span){start + 1, cell.text.size - 2};
    cell.last = end == scanner->end || *end == '\n';
    scanner->at = end + (end < scanner->end);
    for (const char *at = start; at < scanner->at; at++)
        scanner->line += *at == '\n';
    return cell;
}

/* How many of the first rows share one width above 1; of equals, the wider counts for more. */
static size_t evenness(Scanner scanner)
{
    size_t widths[SAMPLE_ROWS];
    size_t rows = 0;
    for (; rows < SAMPLE_ROWS && scanner.at < scanner.end; rows++) {
        widths[rows] = 1;
        while (!next_cell(&scanner).last)
            widths[rows]++;
    }
    size_t best = 0;
    for (size_t i = 0; i < rows; i++) {
        size_t score = widths[i] < UINT16_MAX ? widths[i] : UINT16_MAX;
        for (size_t j = 0; j < rows; j++)
            score += widths[j] == widths[i] ? UINT16_MAX : 0;
        if (widths[i] > 1 && score > best)
            best = score;
    }
    return best;
}

static Scanner scanner_of(Span text)
{
    Scanner scanner = {text.data, text.data + text.size, ',', 1};
    if (text.size >= 6 && memcmp(text.data, "sep=", 4) == 0 && text.data[5] == '\n')
        return (Scanner){text.data + 6, scanner.end, text.data[4], 2};
    size_t best = 0;
    for (const char *separator = "\t,;"; *separator; separator++) {
        size_t score = evenness((Scanner){scanner.at, scanner.end, *separator, 1});
        if (score > best) {
            best = score;
            scanner.separator = *separator;
        }
    }
    return scanner;
}

static const char *cell_text(Arena *arena, const Cell *cell)
{
    char *text = str_of(arena, cell->text);
    if (cell->quoted) {
        char *to = text;
        for (const char *from = text; *from; from += *from == '"' ? 2 : 1)
            *to++ = *from;
        *to = '\0';
    }
    return text;
}

bool csv_parse(Arena *arena, Span text, const char *file, CsvRows *rows, Error *err)
{
    for (Scanner scanner = scanner_of(text); scanner.at < scanner.end;) {
        CsvRow row = {.line = scanner.line};
        bool filled = false;
        for (bool more = true; more;) {
            Place place = {file, scanner.line};
            Cell cell = next_cell(&scanner);
            if (cell.unclosed)
                return FAIL_AT(err, place, "bad_csv",
                               "a quote is never closed; within quotes, write a quote as \"\"");
            LIST_PUSH(arena, &row.fields, cell.text.size ? cell_text(arena, &cell) : "");
            filled |= cell.text.size > 0;
            more = !cell.last;
        }
        if (filled)
            LIST_PUSH(arena, rows, row);
    }
    return true;
}
