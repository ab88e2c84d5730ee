#include "text/words/fold.h"

#include "base/utf8.h"
#include "text/words/stemmer.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

/* Words that agree in their first WORD_LIMIT bytes are one term. Decomposing a character gives at
 * most six code points for each of its bytes. */
enum { WORD_LIMIT = 96, POINT_LIMIT = 6 * WORD_LIMIT };

struct WordFolder {
    Stemmer *stemmer;
    bool english;
    utf8proc_int32_t points[POINT_LIMIT + 1]; /* also holds the result's bytes */
};

/* Sorted. */
static const char common_english[][sizeof "themselves"] = {
    "a",        "about",     "above",   "after",     "again",      "against", "all",      "also",
    "am",       "an",        "and",     "any",       "anybody",    "anyone",  "anything", "are",
    "aren",     "as",        "at",      "be",        "because",    "been",    "before",   "being",
    "below",    "between",   "both",    "but",       "by",         "can",     "cannot",   "could",
    "couldn",   "did",       "didn",    "do",        "does",       "doesn",   "doing",    "don",
    "during",   "each",      "few",     "for",       "from",       "further", "had",      "hadn",
    "has",      "hasn",      "have",    "haven",     "having",     "he",      "her",      "here",
    "hers",     "herself",   "him",     "himself",   "his",        "how",     "i",        "if",
    "in",       "into",      "is",      "isn",       "it",         "its",     "itself",   "just",
    "may",      "me",        "might",   "more",      "most",       "must",    "my",       "myself",
    "no",       "nor",       "not",     "of",        "on",         "once",    "only",     "or",
    "other",    "our",       "ours",    "ourselves", "own",        "please",  "same",     "shall",
    "she",      "should",    "shouldn", "so",        "some",       "such",    "than",     "that",
    "the",      "their",     "theirs",  "them",      "themselves", "then",    "there",    "these",
    "they",     "this",      "those",   "through",   "to",         "too",     "until",    "upon",
    "us",       "very",      "was",     "wasn",      "we",         "were",    "weren",    "what",
    "when",     "where",     "whether", "which",     "while",      "who",     "whom",     "whose",
    "why",      "will",      "with",    "would",     "wouldn",     "you",     "your",     "yours",
    "yourself", "yourselves"};

WordFolder *word_folder_new(Arena *arena, const char *language, Error *err)
{
    WordFolder *folder = arena_alloc(arena, sizeof *folder);
    folder->stemmer = stemmer_new(arena, language, err);
    folder->english = str_equal(language, "english");
    return folder->stemmer ? folder : NULL;
}

/* Marks that writers leave out at will. In Cyrillic and Indic scripts a mark makes another letter,
 * but for Hindi's dot below. */
static bool is_optional_mark(int32_t point, int32_t base)
{
    return (point >= 0x300 && point <= 0x36f && base < 0x400) ||
           (point >= 0x591 && point <= 0x5c7) || (point >= 0x64b && point <= 0x655) ||
           point == 0x640 || point == 0x670 || point == 0x93c;
}

/* `word` may be an earlier result. */
static Span fold_unicode(WordFolder *folder, Span word, bool strip_marks)
{
    utf8proc_uint8_t bytes[WORD_LIMIT];
    size_t size = utf8_valid_prefix(word.data, word.size < WORD_LIMIT ? word.size : WORD_LIMIT);
    memcpy(bytes, word.data, size);
    utf8proc_int32_t *points = folder->points;
    utf8proc_ssize_t count = utf8proc_decompose(bytes, (utf8proc_ssize_t)size, points, POINT_LIMIT,
                                                UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT |
                                                    UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
    utf8proc_ssize_t kept = 0;
    for (utf8proc_ssize_t i = 0; i < count && i < POINT_LIMIT; i++) {
        if (!strip_marks || !is_optional_mark(points[i], kept ? points[kept - 1] : 0))
            points[kept++] = points[i];
    }
    count = utf8proc_reencode(points, kept, UTF8PROC_COMPOSE | UTF8PROC_STABLE);
    return (Span){(const char *)points, count > 0 ? (size_t)count : 0};
}

static Span fold_ascii(WordFolder *folder, Span word)
{
    char *lower = (char *)folder->points;
    size_t size = word.size < WORD_LIMIT ? word.size : WORD_LIMIT;
    for (size_t i = 0; i < size; i++)
        lower[i] = (char)(word.data[i] | (word.data[i] >= 'A' && word.data[i] <= 'Z' ? 0x20 : 0));
    return (Span){lower, size};
}

static int by_spelling(const void *a, const void *b)
{
    return memcmp(a, b, sizeof *common_english);
}

static bool is_common(Span word)
{
    char padded[sizeof *common_english] = "";
    return word.size < sizeof padded &&
           bsearch(memcpy(padded, word.data, word.size), common_english, COUNT_OF(common_english),
                   sizeof padded, by_spelling);
}

Span word_fold(WordFolder *folder, Span word, bool *common)
{
    bool ascii = true;
    bool digits = false;
    size_t capitals = 0;
    for (size_t i = 0; i < word.size; i++) {
        unsigned char c = (unsigned char)word.data[i];
        ascii &= c < 0x80;
        digits |= c >= '0' && c <= '9';
        capitals += c >= 'A' && c <= 'Z';
    }
    /* Other stemmers need the accents to find an ending. */
    Span term = ascii ? fold_ascii(folder, word) : fold_unicode(folder, word, folder->english);
    /* In capitals, IT and WHO are names. */
    *common = folder->english && ascii && !digits && capitals < 2 && is_common(term);
    if (!digits)
        term = stemmer_stem(folder->stemmer, term);
    return ascii || folder->english ? term : fold_unicode(folder, term, true);
}

bool word_plain(Span word, Buf *plain)
{
    static const char letters[][2][3] = {
        {"ł", "l"},  {"Ł", "l"},  {"ø", "o"},  {"Ø", "o"},  {"đ", "d"},  {"Đ", "d"}, {"ð", "d"},
        {"Ð", "d"},  {"ħ", "h"},  {"Ħ", "h"},  {"ŧ", "t"},  {"Ŧ", "t"},  {"ı", "i"}, {"æ", "ae"},
        {"Æ", "ae"}, {"œ", "oe"}, {"Œ", "oe"}, {"þ", "th"}, {"Þ", "th"}, {"ё", "е"}, {"Ё", "е"},
        {"ѐ", "е"},  {"ѝ", "и"},  {"ґ", "г"},  {"Ґ", "г"},
    };
    /* After a Cyrillic letter: the marks of stress, and the dots of a decomposed ё. */
    static const char marks[][3] = {"\u0300", "\u0301", "\u0308"};
    bool changed = false;
    buf_resize(plain, 0);
    for (size_t at = 0; at < word.size && at < WORD_LIMIT; at++) {
        const char *pair = word.data + at, *instead = NULL;
        bool wide = (*pair & 0xe0) == 0xc0 && at + 1 < word.size;
        for (size_t i = 0; wide && i < COUNT_OF(letters); i++)
            instead = memcmp(pair, letters[i][0], 2) == 0 ? letters[i][1] : instead;
        for (size_t i = 0; wide && at >= 2 && (pair[-2] & 0xfe) == 0xd0 && i < COUNT_OF(marks); i++)
            instead = memcmp(pair, marks[i], 2) == 0 ? "" : instead;
        buf_add_span(plain, instead ? span_of(instead) : (Span){pair, 1});
        at += instead != NULL;
        changed |= instead != NULL;
    }
    return changed;
}
