#include "memory/recall/question.h"

#include "text/talk.h"

#include <ctype.h>
#include <math.h>

static const double implied_weight = 0.5;

/* Questions about oneself seldom use the words of the answer. */
static const struct {
    const char *asked, *answers;
} implications[] = {
    {" live city town nearby weather ", "live moved relocated based"},
    {" job employer profession occupation career ", "work job"},
    {" name ", "call"},
    {" allergy allergies allergic ", "allergy allergic intolerant"},
    {" eat food diet cook recipe recipes meal dinner lunch breakfast restaurant ",
     "vegan vegetarian pescatarian gluten lactose kosher halal eat"},
};

static const char vague_words[] =
    " like love prefer want need use get make know tell give help "
    "think go good bad great best new favourite favorite really always one two three ";
static const char relations[] =
    " wife husband partner girlfriend boyfriend mother mum mom father dad parents sister brother "
    "son daughter kids aunt uncle cousin niece nephew grandma grandmother grandpa grandfather "
    "friend boss manager colleague neighbour neighbor doctor dog cat ";
static const char dating_words[] = "yesterday last ago recently week weekend month year tomorrow "
                                   "next monday tuesday wednesday thursday friday saturday sunday";

typedef struct {
    Arena *arena;
    Analyzer *analyzer;
    Question *question;
} Reader;

/* Returns how many terms `text` has. */
static size_t add_terms(const Reader *reader, Span text, QuestionTerm like)
{
    Terms terms = analyzer_terms(reader->analyzer, text);
    size_t before = reader->question->terms.count;
    LIST_EACH (term, &terms) {
        like.hash = (uint32_t)term->hash;
        if (!term->common)
            LIST_PUSH(reader->arena, &reader->question->terms, like);
    }
    return reader->question->terms.count - before;
}

static void add_cues(const Reader *reader, const char *message)
{
    Span before = span_of(""), word;
    bool implied[COUNT_OF(implications)] = {0}, asks_when = false, asks_how = false;
    for (Span rest = span_of(message); word_next(&rest, &word); before = word) {
        if (word_in(word, relations) || (before.size && isupper((unsigned char)*word.data)))
            add_terms(reader, word, (QuestionTerm){.person = true});
        asks_how |= word_in(word, " how ");
        bool means_functions =
            asks_how && word_in(word, " work works ") && !word_in(before, " i to at for my ");
        if (word_in(word, vague_words) || means_functions)
            add_terms(reader, word, (QuestionTerm){.vague = true});
        for (size_t i = 0; i < COUNT_OF(implications); i++)
            implied[i] |= word_in(word, implications[i].asked);
        asks_when |= (!before.size && word_in(word, " when ")) ||
                     (word_in(before, " how ") && word_in(word, " long "));
    }
    for (size_t i = 0; i < COUNT_OF(implications); i++) {
        if (implied[i])
            add_terms(reader, span_of(implications[i].answers),
                      (QuestionTerm){.weight = implied_weight});
    }
    if (asks_when)
        add_terms(reader, span_of(dating_words), (QuestionTerm){.dates = true});
}

static int by_hash(const void *a, const void *b)
{
    return ORDER(((const QuestionTerm *)a)->hash, ((const QuestionTerm *)b)->hash);
}

static void merge_repeats(Question *question)
{
    LIST_SORT(&question->terms, by_hash);
    size_t count = 0;
    LIST_EACH (term, &question->terms) {
        if (!count || question->terms.items[count - 1].hash != term->hash)
            question->terms.items[count++] = *term;
        QuestionTerm *kept = &question->terms.items[count - 1];
        kept->weight = fmax(kept->weight, term->weight);
        kept->earlier = fmax(kept->earlier, term->earlier);
        kept->vague |= term->vague;
        kept->person |= term->person;
        kept->dates |= term->dates;
    }
    question->terms.count = count;
}

bool question_read(Arena *arena, const Request *request, const TurnList *turns, Question *question,
                   Error *err)
{
    *question = (Question){0};
    const char *text = request_search_text(request);
    if (!text)
        return true;
    Reader reader = {arena, analyzer_new(arena, DEFAULT_LANGUAGE, err), question};
    if (!reader.analyzer)
        return false;
    question->follow_up = follow_up_of(arena, text, request->query ? NULL : turns);
    question->period = period_named(text, clock_now(request->now));
    question->own_terms =
        add_terms(&reader, span_of(question->follow_up.message), (QuestionTerm){.weight = 1});
    add_cues(&reader, text);
    WeightedTerms earlier = follow_up_terms(arena, &question->follow_up, reader.analyzer);
    LIST_EACH (each, &earlier)
        LIST_PUSH(arena, &question->terms,
                  (QuestionTerm){(uint32_t)each->term.hash, .earlier = each->weight});
    merge_repeats(question);
    return true;
}
