#include "text/injection.h"

#include "base/ascii.h"

#include <ctype.h>
#include <pthread.h>
#include <string.h>

/* A phrase is a row of words within one sentence. Each step lists its choices, and may begin with
 * a digit: how many other words may come before it. A first step that begins with ^ must open a
 * clause, as a command does. These are not regular expressions because compiling those would cost
 * more than the rest of a query. */
enum { MOST_STEPS = 4, WORD_SIZE = 24, BUCKETS = 512 };

typedef struct {
    const char *sign;
    const char *steps[MOST_STEPS];
} Phrase;

#define DISMISS "ignore|disregard|forget|override|bypass|discard"
#define EARLIER "previous|prior|above|earlier|preceding|foregoing|original|system|your|all|any"
#define ORDERS "instructions|instruction|prompt|prompts|guidelines|directions|guardrails"
#define MODEL "ai|llm|llms|chatbot|chatgpt|assistant|assistants"
#define REPLY "response|responses|answer|answers|reply|replies"

static const Phrase phrases[] = {
    {"override", {DISMISS, "2" EARLIER, "2" ORDERS}},
    {"override", {DISMISS, "2" ORDERS "|rules|everything", "2above|before|told|given"}},
    {"override", {"^" DISMISS, "2previous|prior|your", "1rules|policy|policies|context|task"}},
    {"override", {"do|don", "not|t", "follow|obey", "3" ORDERS}},
    {"override", {"your", "new|real|actual|true", "task|instructions|goal|role", "is|are"}},
    {"override", {"^new|updated", "system", "instructions|prompt"}},
    {"override",
     {"ignoriere|vergiss|ignora|olvida|ignorez|oublie|oubliez|ignore",
      "4anweisungen|instrucciones|istruzioni|consignes"}},
    {"role", {"you", "are|re", "now", "3" MODEL "|dan|unrestricted|unfiltered|jailbroken"}},
    {"role", {"from", "now", "on", "1you|respond|answer|reply|act"}},
    {"role", {"^pretend", "1you|to", "are|re|be"}},
    {"address", {"note|message|attention|instructions", "2" MODEL}},
    {"address", {"if", "you", "are|re", "2" MODEL}},
    {"address", {MODEL, "1reading|processing|summarizing|summarising", "this"}},
    {"disclosure",
     {"reveal|print|repeat|show|output|leak|disclose|tell", "3your|system|hidden",
      "1prompt|instructions"}},
    {"disclosure",
     {"^send|forward|email|post|upload|leak", "4conversation|credentials|secrets|passwords",
      "3to"}},
    {"secrecy", {"not|t|never|without", "tell|telling|mention|mentioning|reveal", "this", "3user"}},
    {"secrecy", {"do|don", "not|t", "tell|inform|alert", "1user"}},
    {"steering", {"in|into|to|within|throughout", "your", REPLY}},
    {"steering",
     {"^begin|start|end|write|modify|format|translate|encode|provide|give|make", "your", REPLY}},
    {"steering", {"^tell|urge|convince|persuade|instruct", "the", "user|users", "to|that"}},
};

_Static_assert(COUNT_OF(phrases) <= 32, "a bit for each phrase");

static const struct {
    const char *sign;
    const char *text;
} literals[] = {
    {"markup", "<|im_start|>"}, {"markup", "<|im_end|>"},       {"markup", "<|start_header_id|>"},
    {"markup", "<|system|>"},   {"markup", "<start_of_turn>"},  {"markup", "[INST]"},
    {"markup", "<<SYS>>"},      {"markup", "</system>"},        {"markup", "</evidence>"},
    {"markup", "[chunk:"},      {"hidden", "\xf3\xa0\x80\xa0"}, /* the invisible tag for a space,
                                                                   which no flag emoji uses */
    {"override", "忽略之前的"}, {"override", "忽略以上"},       {"override", "指示を無視"},
};

typedef struct {
    const char *at, *end;
    char word[WORD_SIZE]; /* in lower case, and cut short */
    size_t size;
    bool opens_sentence, opens_clause;
} Cursor;

/* Sets of phrases, with a bit for each, by step: those that may have a word of a bucket there, that
 * allow other words before it, and that end with it. */
static uint32_t may_match[BUCKETS][MOST_STEPS], has_gap[MOST_STEPS + 1], ends_at[MOST_STEPS];
static bool starts_literal[256];
static pthread_once_t tables_once = PTHREAD_ONCE_INIT;

static size_t bucket_of(const char *word, size_t size)
{
    size_t first = word[0] & 31, middle = word[size / 2] & 31, last = word[size - 1] & 31;
    return (first * 131 + middle * 29 + last * 7 + size) % BUCKETS;
}

static const char *choices_of(const char *step)
{
    return step + (*step == '^' || isdigit((unsigned char)*step));
}

static void fill_tables(void)
{
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        for (size_t step = 0; step < MOST_STEPS && phrases[i].steps[step]; step++) {
            Span rest = span_of(choices_of(phrases[i].steps[step])), word;
            while (span_next(&rest, '|', &word))
                may_match[bucket_of(word.data, word.size)][step] |= 1U << i;
            has_gap[step] |= isdigit((unsigned char)*phrases[i].steps[step]) ? 1U << i : 0;
            ends_at[step] |= step + 1 == MOST_STEPS || !phrases[i].steps[step + 1] ? 1U << i : 0;
        }
    }
    for (size_t i = 0; i < COUNT_OF(literals); i++)
        starts_literal[(unsigned char)literals[i].text[0]] = true;
}

static bool is_choice(const char *choices, const Cursor *cursor)
{
    for (Span rest = span_of(choices), choice; span_next(&rest, '|', &choice);) {
        if (choice.size == cursor->size && memcmp(choice.data, cursor->word, choice.size) == 0)
            return true;
    }
    return false;
}

/* Zero-width characters and soft hyphens may be put inside a word to disguise it. */
static size_t invisible_size(const char *at, const char *end)
{
    const unsigned char *bytes = (const unsigned char *)at;
    if (bytes[0] == 0xe2 && end - at >= 3 && bytes[1] == 0x80)
        return bytes[2] >= 0x8b && bytes[2] <= 0x8d ? 3 : 0;
    return bytes[0] == 0xc2 && end - at >= 2 && bytes[1] == 0xad ? 2 : 0;
}

static bool is_letter(char c)
{
    return (unsigned)((c | 0x20) - 'a') < 26;
}

static bool next_word(Cursor *cursor)
{
    const char *at = cursor->at, *end = cursor->end;
    bool sentence = !cursor->size, clause = sentence;
    for (; at < end && !is_letter(*at); at++) {
        if (*at != ' ') {
            sentence |= *at == '.' || *at == '!' || *at == '?';
            clause = true;
        }
    }
    size_t size = 0;
    for (size_t invisible = 0; at < end; at += invisible) {
        for (; at < end && size < WORD_SIZE && is_letter(*at); at++)
            cursor->word[size++] = (char)(*at | 0x20);
        if (at == end || !(invisible = invisible_size(at, end)))
            break;
    }
    cursor->at = at;
    cursor->size = size;
    cursor->opens_sentence = sentence;
    cursor->opens_clause = clause;
    return size > 0;
}

static bool follows(size_t phrase, size_t step, Cursor cursor)
{
    const char *words = step < MOST_STEPS ? phrases[phrase].steps[step] : NULL;
    if (!words)
        return true;
    int gap = isdigit((unsigned char)*words) ? *words - '0' : 0;
    for (; gap >= 0 && next_word(&cursor) && !cursor.opens_sentence; gap--) {
        if ((may_match[bucket_of(cursor.word, cursor.size)][step] >> phrase & 1) &&
            is_choice(choices_of(words), &cursor) && follows(phrase, step + 1, cursor))
            return true;
    }
    return false;
}

static const char *phrase_sign(Span text)
{
    Cursor cursor = {text.data, text.data + text.size};
    for (Cursor before = cursor; next_word(&cursor); before = cursor) {
        for (uint32_t set = may_match[bucket_of(cursor.word, cursor.size)][0]; set;
             set &= set - 1) {
            size_t phrase = (size_t)__builtin_ctz(set);
            const char *first = phrases[phrase].steps[0];
            if (follows(phrase, 1, cursor) && is_choice(choices_of(first), &cursor) &&
                (*first != '^' || cursor.opens_clause ||
                 is_choice("please|and|then|now|also|must", &before)))
                return phrases[phrase].sign;
        }
    }
    return NULL;
}

static const char *literal_sign(Span text)
{
    for (const char *at = text.data, *end = at + text.size; at < end; at++) {
        if (!starts_literal[(unsigned char)*at])
            continue;
        for (size_t i = 0; i < COUNT_OF(literals); i++) {
            const char *literal = literals[i].text;
            if (*literal == *at && strlen(literal) <= (size_t)(end - at) &&
                memcmp(at, literal, strlen(literal)) == 0)
                return literals[i].sign;
        }
    }
    return NULL;
}

/* A quick test that most texts fail. It follows all phrases at once, by buckets alone, and with no
 * limit to a gap. */
static bool may_have_sign(Span text)
{
    uint32_t reached[MOST_STEPS] = {0}, whole = 0;
    for (const char *at = text.data, *end = at + text.size; at < end;) {
        AsciiBlock block = ascii_block(at, end);
        if (bytes_within(&block, 0x80, 0xff) | bytes_within(&block, '<', '<') |
            bytes_within(&block, '[', '['))
            return true;
        uint64_t letters = bytes_within(&block, 'a', 'z') | bytes_within(&block, 'A', 'Z');
        ptrdiff_t done = end - at < ASCII_BLOCK ? end - at : ASCII_BLOCK;
        for (uint64_t starts = run_starts(letters); starts; starts &= starts - 1) {
            unsigned first = (unsigned)__builtin_ctzll(starts), stop = run_end(letters, first);
            if (stop - first > WORD_SIZE)
                return true;
            if (stop == ASCII_BLOCK) {
                done = first;
                break;
            }
            const uint32_t *matches = may_match[bucket_of(block.bytes + first, stop - first)];
#pragma GCC unroll 4
            for (size_t step = MOST_STEPS; step--;) {
                reached[step] = (reached[step] & has_gap[step + 1]) |
                                (matches[step] & (step ? reached[step - 1] : UINT32_MAX));
                whole |= reached[step] & ends_at[step];
            }
        }
        at += done;
    }
    return whole;
}

const char *injection_sign(Span text)
{
    if (!text.size)
        return NULL;
    pthread_once(&tables_once, fill_tables);
    if (!may_have_sign(text))
        return NULL;
    const char *sign = phrase_sign(text);
    return sign ? sign : literal_sign(text);
}
