#include "text/talk.h"

#include "text/words/words.h"

#include <ctype.h>
#include <string.h>
#include <utf8proc.h>

enum { LISTED_WORD_LIMIT = 30, SMALL_TALK_WORDS = 24, OPENING_WORDS = 64 };

/* A pronoun after this many words of substance probably stands for one of them. */
enum { ANTECEDENT_WORDS = 3 };

static const char greetings[] =
    " hi hii hiya hello hey heya howdy yo greetings morning afternoon evening night goodnight bye"
    " goodbye cheers thanks thank thx ty tysm appreciate appreciated ok okay alright cool great"
    " perfect awesome excellent wonderful brilliant nice lol haha wow yes yeah yep nope sure sorry"
    " understood noted gotcha hallo danke tschüss bonjour salut merci hola gracias adiós ciao"
    " grazie olá obrigado obrigada bedankt tack привет спасибо Привет Спасибо 你好 谢谢 こんにちは"
    " ありがとう ありがとうございます 안녕하세요 감사합니다 ";

/* These may stand beside a greeting. */
static const char courtesies[] =
    " a again all am and are answer answered answers appreciate assistance awesome been best bunch"
    " care clear day do doing everyone everything evening fine folks for friend going good got guys"
    " have help helped helpful helping helps hope how i info information is it job just kind later"
    " lot lovely makes many me meet much my need needed no now oh one problem question quick really"
    " regards reply see sense so solved soon sounds super support take talk team that the then "
    "there"
    " this to today ton up very was weekend well what will worked works you your vielen dank"
    " beaucoup muchas mille muito ";

/* Small talk in which no word is a greeting. */
static const char *const set_phrases[] = {
    " got it ",      " see you ",     " take care ",   " good day ",
    " sounds good ", " makes sense ", " that helps ",  " that helped ",
    " that worked ", " that all ",    " that is all ", " very helpful ",
    " no problem ",  " i see ",       " vielen dank ", NULL};

static const char *const polite_questions[] = {" how are you ", " how is it going ",
                                               " how it going ", " what up ", NULL};

static const char pleasantries[] = " hi hello hey thanks thank thx sorry ok okay oh wow hmm yes "
                                   "yeah yep sure btw pls plz tell know wonder"
                                   " wondering curious ask asking meant guess want elaborate ";

/* These name no subject, though many a document has them. */
static const char vague_words[] =
    " again cant detail details didn didnt doesn doesnt don dont example examples explain fail"
    " failed failing fails give happen happened happens help helped isn isnt luck mean means please"
    " show still tried try understand won wont work worked working works wrong ";

static const char *const new_subjects[] = {" unrelated ",
                                           " different question ",
                                           " different topic ",
                                           " another topic ",
                                           " new topic ",
                                           " new question ",
                                           " separate question ",
                                           " something else ",
                                           " change of subject ",
                                           " changing the subject ",
                                           " another note ",
                                           " different note ",
                                           " never mind ",
                                           " forget that ",
                                           NULL};

static const char pronouns[] = " it its they them their he him his she her ones ";
static const char demonstratives[] = " this that these those one ";
static const char comparisons[] = " else other others same too instead more former latter ";
static const char conjunctions[] = " and but or also so then und et y e och а и ";
static const char question_words[] = " how what when where which who why can could do does is are ";

/* The size of the letter or digit at the start of `text`, or 0. */
static size_t letter_size(Span text)
{
    if (!text.size || !(*text.data & 0x80))
        return text.size && isalnum((unsigned char)*text.data);
    utf8proc_int32_t point;
    utf8proc_ssize_t size =
        utf8proc_iterate((const utf8proc_uint8_t *)text.data, (utf8proc_ssize_t)text.size, &point);
    utf8proc_category_t category = size > 0 ? utf8proc_category(point) : UTF8PROC_CATEGORY_CN;
    return category != UTF8PROC_CATEGORY_CN && category <= UTF8PROC_CATEGORY_NO ? (size_t)size : 0;
}

static Span after(Span text, size_t size)
{
    return (Span){text.data + size, text.size - size};
}

bool word_next(Span *rest, Span *word)
{
    while (rest->size && !letter_size(*rest))
        *rest = after(*rest, 1);
    *word = (Span){rest->data, 0};
    for (size_t size; (size = letter_size(*rest)); *rest = after(*rest, size))
        word->size += size;
    size_t apostrophe = span_starts(*rest, "'") ? 1 : span_starts(*rest, "’") ? strlen("’") : 0;
    size_t ending = 0;
    while (apostrophe && ending < 3 && letter_size(after(*rest, apostrophe + ending)) == 1)
        ending++;
    if (ending == 1 || ending == 2)
        *rest = after(*rest, apostrophe + ending);
    return word->size > 0;
}

bool word_in(Span word, const char *list)
{
    char spaced[LISTED_WORD_LIMIT + 3] = " ";
    if (word.size > LISTED_WORD_LIMIT)
        return false;
    for (size_t i = 0; i < word.size; i++)
        spaced[i + 1] = (char)tolower((unsigned char)word.data[i]);
    spaced[word.size + 1] = ' ';
    return strstr(list, spaced) != NULL;
}

/* Whether the message's first words hold one of `phrases`, which are written as lists are. */
static bool has_phrase(const char *message, const char *const *phrases)
{
    char opening[256] = " ";
    size_t size = 1;
    for (Span rest = span_of(message), word;
         word_next(&rest, &word) && size + word.size + 2 < sizeof opening;) {
        for (size_t i = 0; i < word.size; i++)
            opening[size++] = (char)tolower((unsigned char)word.data[i]);
        opening[size++] = ' ';
    }
    while (*phrases && !strstr(opening, *phrases))
        phrases++;
    return *phrases != NULL;
}

bool is_small_talk(const char *message)
{
    size_t words = 0;
    bool greets = false, asks = strchr(message, '?') != NULL;
    for (Span rest = span_of(message), word; word_next(&rest, &word);) {
        bool greeting = word_in(word, greetings);
        if (++words > SMALL_TALK_WORDS || (!greeting && !word_in(word, courtesies)))
            return false;
        greets |= greeting;
        asks |= word_in(word, " how ");
    }
    /* "OK, how much is it?" has only such words too. */
    if (asks && words > 2)
        return has_phrase(message, polite_questions);
    return !words || greets || has_phrase(message, set_phrases) ||
           has_phrase(message, polite_questions);
}

bool is_pleasantry(Span word)
{
    return word_in(word, pleasantries);
}

static bool is_common(Analyzer *english, Span word)
{
    Terms terms = analyzer_terms(english, word);
    return terms.count == 1 && terms.items[0].common;
}

static bool names_a_subject(Arena *arena, const char *message)
{
    Error never;
    Analyzer *english = analyzer_new(arena, DEFAULT_LANGUAGE, &never);
    for (Span rest = span_of(message), word; word_next(&rest, &word);) {
        if (!is_pleasantry(word) && !word_in(word, vague_words) && !is_common(english, word))
            return true;
    }
    return false;
}

const char *without_pleasantries(Arena *arena, const char *message)
{
    char *plain = str_copy(arena, message);
    bool is_vague = !names_a_subject(arena, message);
    for (Span rest = span_of(message), word; word_next(&rest, &word);) {
        if (is_pleasantry(word) || (is_vague && word_in(word, vague_words)))
            memset(plain + (word.data - message), ' ', (size_t)(rest.data - word.data));
    }
    return plain;
}

typedef struct {
    Span text;
    bool common;
} Word;

typedef LIST(Word) Words;

static Words words_of(Arena *arena, const char *message)
{
    Error never;
    Analyzer *english = analyzer_new(arena, DEFAULT_LANGUAGE, &never);
    Words words = {0};
    for (Span rest = span_of(without_pleasantries(arena, message)), word;
         words.count < OPENING_WORDS && word_next(&rest, &word);)
        LIST_PUSH(arena, &words, (Word){word, is_common(english, word)});
    return words;
}

static bool word_at(const Words *words, size_t at, const char *list)
{
    return at < words->count && word_in(words->items[at].text, list);
}

static bool points_back(const Words *words, size_t at)
{
    /* The "it" of "is it possible to" and "how long does it take to" stands for nothing. */
    if (word_at(words, at, " it "))
        return !word_at(words, at + 2, " to that ") && !word_at(words, at + 1, " possible ");
    /* Nor does the "that" of "a plan that has". */
    if (word_at(words, at, demonstratives))
        return !at || at + 1 == words->count || words->items[at - 1].common ||
               (!word_at(words, at, " that ") && !word_at(words, at + 1, " of "));
    return word_at(words, at, pronouns) ||
           (word_at(words, at, comparisons) && !word_at(words, at + 1, " than "));
}

MessageKind message_kind(Arena *arena, const char *message)
{
    if (has_phrase(message, new_subjects))
        return MESSAGE_CHANGES_SUBJECT;
    Words words = words_of(arena, message);
    size_t substance = 0, first_pointer = SIZE_MAX;
    for (size_t i = 0; i < words.count; i++) {
        if (first_pointer == SIZE_MAX && points_back(&words, i))
            first_pointer = substance;
        substance += !words.items[i].common;
    }
    size_t start = word_at(&words, 0, conjunctions);
    bool elliptical =
        (word_at(&words, start, " what how ") && word_at(&words, start + 1, " about if ")) ||
        (start && (substance < 2 || !word_at(&words, start, question_words)));
    return !substance || elliptical || first_pointer < ANTECEDENT_WORDS ? MESSAGE_REFERS_BACK
                                                                        : MESSAGE_STANDS_ALONE;
}
