#include "text/words/words.h"

#include "base/ascii.h"
#include "text/words/spellings.h"

#include <ctype.h>
#include <utf8proc.h>

struct Analyzer {
    Spellings spellings;
    uint32_t position;
    const char *end;
};

/* From LOWER on, they make up words. LOWER includes letters that have no case. */
typedef enum { OTHER, UNSPACED, IDEOGRAPH, LOWER, UPPER, DIGIT, MARK } Kind;

typedef struct {
    Kind kind;
    unsigned size;
} Character;

Analyzer *analyzer_new(Arena *arena, const char *language, Error *err)
{
    WordFolder *folder = word_folder_new(arena, language, err);
    if (!folder)
        return NULL;
    Analyzer *analyzer = NEW(arena, Analyzer);
    spellings_init(&analyzer->spellings, arena, folder);
    return analyzer;
}

static Kind kind_of(int32_t point)
{
    static const struct {
        int32_t first, last;
        Kind kind;
    } scripts[] = {
        {0x0e00, 0x0eff, UNSPACED},    /* Thai, Lao */
        {0x1000, 0x109f, UNSPACED},    /* Myanmar */
        {0x1780, 0x17ff, UNSPACED},    /* Khmer */
        {0x3005, 0x3007, IDEOGRAPH},   /* iteration marks */
        {0x3040, 0x31ff, UNSPACED},    /* kana */
        {0x3400, 0x9fff, IDEOGRAPH},   /* Han */
        {0xac00, 0xd7af, UNSPACED},    /* Hangul, whose particles join the word */
        {0xf900, 0xfaff, IDEOGRAPH},   /* Han, for compatibility */
        {0xff66, 0xff9d, UNSPACED},    /* half-width kana */
        {0xff9e, 0xff9f, MARK},        /* their voicing marks */
        {0x20000, 0x3ffff, IDEOGRAPH}, /* rare Han */
    };
    /* A soft hyphen and the joiners are unseen parts of a word. */
    if (point == 0xad || point == 0x200c || point == 0x200d || point == 0x2060)
        return MARK;
    utf8proc_category_t category = utf8proc_category(point);
    if (category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME)
        return MARK;
    if (category == UTF8PROC_CATEGORY_CN || category > UTF8PROC_CATEGORY_NO)
        return OTHER;
    if (category >= UTF8PROC_CATEGORY_ND)
        return DIGIT;
    for (size_t i = 0; i < COUNT_OF(scripts) && point >= scripts[i].first; i++) {
        if (point <= scripts[i].last)
            return scripts[i].kind;
    }
    return category == UTF8PROC_CATEGORY_LU ? UPPER : LOWER;
}

static Character wide_character(const char *at, const char *end)
{
    int32_t point;
    utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)at, end - at, &point);
    return size > 0 ? (Character){kind_of(point), (unsigned)size} : (Character){OTHER, 1};
}

static inline bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

static inline Character character(const char *at, const char *end)
{
    if (at >= end)
        return (Character){OTHER, 0};
    char c = *at;
    if (c & 0x80)
        return wide_character(at, end);
    return (Character){is_lower(c)            ? LOWER
                       : c >= 'A' && c <= 'Z' ? UPPER
                       : c >= '0' && c <= '9' ? DIGIT
                                              : OTHER,
                       1};
}

static inline void add_range(Analyzer *analyzer, const char *start, const char *stop,
                             uint32_t position)
{
    spellings_add(&analyzer->spellings, span_between(start, stop), analyzer->end, position);
}

static const char *skip_marks(const char *at, const char *end)
{
    for (Character c; (c = character(at, end)).kind == MARK;)
        at += c.size;
    return at;
}

/* Pairs of characters find a longer Korean word under its particle, but not one of one syllable. */
static void add_lone_syllable(Analyzer *analyzer, Span word, uint32_t position)
{
    enum { SYLLABLE_BYTES = 3 };
    static const char particles[] =
        " 은 는 이 가 을 를 의 에 와 과 도 로 만 들 랑 으로 에서 에게 에는 에도 한테 부터 까지 "
        "보다 처럼"
        " 마다 이나 이랑 이다 이며 이고 하고 과는 와는 로는 만을 만이 들은 들이 들을 들의 들도 들과"
        " 에서는 에서도 에서의 으로는 으로도 으로서 으로써 입니다 이에요 예요 이라는 이라고 ";
    char spaced[3 * SYLLABLE_BYTES + 3] = " ";
    size_t size = word.size - SYLLABLE_BYTES;
    unsigned char lead = (unsigned char)word.data[0];
    if (lead < 0xea || lead > 0xed || !size || size + 3 > sizeof spaced)
        return;
    *(char *)mempcpy(spaced + 1, word.data + SYLLABLE_BYTES, size) = ' ';
    if (strstr(particles, spaced))
        add_range(analyzer, word.data, word.data + SYLLABLE_BYTES, position);
}

static const char *read_unspaced(Analyzer *analyzer, const char *start)
{
    const char *at = start;
    uint32_t first = analyzer->position;
    for (Character c = character(at, analyzer->end); c.kind == UNSPACED || c.kind == IDEOGRAPH;) {
        const char *second = skip_marks(at + c.size, analyzer->end);
        Character next = character(second, analyzer->end);
        bool paired = next.kind == UNSPACED || next.kind == IDEOGRAPH;
        if (paired)
            add_range(analyzer, at, skip_marks(second + next.size, analyzer->end),
                      analyzer->position);
        if (c.kind == IDEOGRAPH || (!paired && at == start))
            add_range(analyzer, at, second, analyzer->position);
        analyzer->position++;
        at = second;
        c = next;
    }
    add_lone_syllable(analyzer, span_between(start, at), first);
    return at;
}

/* Whether a capital starts a word, as in HTTPServer but not in URLs. */
static bool starts_word(const char *after_capital, const char *end)
{
    return character(after_capital, end).kind == LOWER &&
           (*after_capital != 's' || character(after_capital + 1, end).kind == LOWER);
}

/* The end of a word, or of one part of a word in camel case. */
static inline const char *part_end(const char *at, const char *end)
{
    for (Kind last = OTHER;;) {
        for (; at < end && is_lower(*at); at++)
            last = LOWER;
        Character c = character(at, end);
        if (c.kind < LOWER ||
            (c.kind == UPPER && last && (last == LOWER || starts_word(at + c.size, end))))
            return at;
        last = c.kind == MARK ? last : c.kind;
        at += c.size;
    }
}

static inline bool is_joiner(char c)
{
    return c == '_' || c == '-' || c == '.' || c == '/' || c == ':';
}

/* Past the 's of a possessive or the end of a contraction, which would pass for "vitamin D". */
static const char *skip_clitic(const char *at, const char *end)
{
    static const char clitics[][3] = {"s", "t", "d", "m", "ll", "re", "ve", "S"};
    size_t mark = *at == '\'' ? 1 : end - at > 3 && memcmp(at, "\xe2\x80\x99", 3) == 0 ? 3 : 0;
    if (!mark)
        return at;
    const char *stop = part_end(at + mark, end);
    for (size_t i = 0; i < COUNT_OF(clitics); i++) {
        if (span_is((Span){at + mark, (size_t)(stop - at) - mark}, clitics[i]))
            return stop;
    }
    return at;
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* The versions within an identifier, such as v2.4, python3.11 or curl-7.88.1-rc1. */
static void add_versions(Analyzer *analyzer, const char *start, const char *stop, uint32_t position)
{
    for (const char *at = start; at < stop; at++) {
        const char *number = at;
        size_t dots = 0;
        while (at < stop &&
               (is_digit(*at) || (*at == '.' && at > number && at + 1 < stop && is_digit(at[1]))))
            dots += *at++ == '.';
        bool named = number > start && (isalpha((unsigned char)number[-1]) ||
                                        (number[-1] == '-' && isalpha((unsigned char)number[-2])));
        if ((dots == 1 && named) || (dots > 1 && at - number < stop - start))
            add_range(analyzer, number, at, position);
    }
}

/* Spelt without its joiners, so that read_file is readFile; between digits they stay. Words that
 * only hyphens join are prose, not a name. */
static void add_whole(Analyzer *analyzer, const char *start, const char *stop, size_t parts,
                      uint32_t position)
{
    if (stop - start > IDENTIFIER_LIMIT)
        return;
    char whole[IDENTIFIER_LIMIT] = "";
    size_t size = 0;
    size_t hyphens = 0;
    bool digits = false;
    for (const char *at = start; at < stop; at++) {
        hyphens += *at == '-';
        digits |= is_digit(*at);
        if (!is_joiner(*at) || (is_digit(at[-1]) && is_digit(at[1])))
            whole[size++] = *at;
    }
    if (digits || hyphens + 1 != parts)
        spellings_add(&analyzer->spellings, (Span){whole, size}, whole + sizeof whole, position);
    if (digits)
        add_versions(analyzer, start, stop, position);
}

static const char *read_word(Analyzer *analyzer, const char *start)
{
    const char *end = analyzer->end;
    uint32_t first = analyzer->position;
    const char *at = start;
    const char *stop;
    do {
        stop = part_end(at, end);
        add_range(analyzer, at, stop, analyzer->position++);
        if (stop == end || *stop == ' ')
            break;
        for (at = stop; at < end && at - stop < 2 && is_joiner(*at);)
            at++;
        if (at - stop == 2 && (*stop == '-' || *stop == '.'))
            break;
    } while (character(at, end).kind >= LOWER);
    if (analyzer->position - first > 1)
        add_whole(analyzer, start, stop, analyzer->position - first, first);
    if (stop == end || *stop == ' ')
        return stop;
    /* C++, C# */
    size_t signs = *stop == '#' ? 1 : *stop == '+' && stop + 1 < end && stop[1] == '+' ? 2 : 0;
    if (signs && stop - start == 1)
        add_range(analyzer, start, stop + signs, first);
    return skip_clitic(stop, end);
}

/* Past a terminal's colour code, which would else join the word after it. */
static const char *skip_escape(const char *escape, const char *end)
{
    const char *at = escape + 1;
    if (at == end || *at != '[')
        return at;
    while (++at < end && *at >= '0' && *at <= ';')
        continue;
    return at + (at < end && *at >= '@' && *at <= '~');
}

/* A word, or one character or code that is none. */
static const char *read_any(Analyzer *analyzer, const char *at)
{
    Character c = character(at, analyzer->end);
    if (c.kind == OTHER || c.kind == MARK)
        return *at == '\033' ? skip_escape(at, analyzer->end) : at + c.size;
    return c.kind >= LOWER ? read_word(analyzer, at) : read_unspaced(analyzer, at);
}

/* Whether read_word does anything but stop, at this byte after a word. */
static inline bool may_go_on(char c)
{
    static const bool marks[128] = {['_'] = true, ['-'] = true, ['.'] = true, ['/'] = true,
                                    [':'] = true, ['#'] = true, ['+'] = true, ['\''] = true};
    return (c & 0x80) | marks[c & 0x7f];
}

/* Most words are of one part, in ASCII, and need none of the rules above. */
static const char *read_block(Analyzer *analyzer, const char *start)
{
    AsciiBlock block = ascii_block(start, analyzer->end);
    uint64_t lower = bytes_within(&block, 'a', 'z'), upper = bytes_within(&block, 'A', 'Z');
    uint64_t word = lower | upper | bytes_within(&block, '0', '9');
    uint64_t unbroken = word & ~(upper & (lower << 1 | (word << 1 & lower >> 1)));
    uint64_t starts =
        run_starts(word) | bytes_within(&block, 0x80, 0xff) | bytes_within(&block, 033, 033);
    while (starts) {
        unsigned first = (unsigned)__builtin_ctzll(starts), stop = run_end(unbroken, first);
        if (stop == ASCII_BLOCK && first)
            return start + first;
        if (stop > first && stop < ASCII_BLOCK && !(word >> stop & 1) &&
            !may_go_on(block.bytes[stop])) {
            add_range(analyzer, start + first, start + stop, analyzer->position++);
            starts &= starts - 1;
            continue;
        }
        size_t done = (size_t)(read_any(analyzer, start + first) - start);
        if (done >= ASCII_BLOCK)
            return start + done;
        starts = (starts | (word & UINT64_C(1) << done)) & UINT64_MAX << done;
    }
    return analyzer->end - start > ASCII_BLOCK ? start + ASCII_BLOCK : analyzer->end;
}

Terms analyzer_terms(Analyzer *analyzer, Span text)
{
    Spellings *spellings = &analyzer->spellings;
    spellings->terms.count = 0;
    analyzer->position = 0;
    if (!text.size)
        return (Terms){0};
    analyzer->end = text.data + text.size;
    for (const char *at = text.data; at < analyzer->end;)
        at = read_block(analyzer, at);
    spellings_flush(spellings);
    return (Terms){spellings->terms.items, spellings->terms.count};
}
