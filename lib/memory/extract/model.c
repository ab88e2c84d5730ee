#include "memory/extract/model.h"

#include "base/file.h"
#include "base/path.h"
#include "memory/extract/statements.h"
#include "memory/fact/mention.h"
#include "memory/history/history.h"
#include "net/process.h"
#include "stream/lines.h"
#include "text/talk.h"

#include <string.h>

enum { FACTS_SHOWN = 40, MESSAGE_LIMIT = 4000 };

typedef struct {
    const ExtractOptions *options;
    Arena *arena;
    const Wording *wording;
    Analyzer *analyzer;
    FactList known;
    Buf *out;

    /* Of the message at hand: */
    const char *message;
    Strings clauses; /* those said in earnest */
    Statements read; /* by the rules */
    FactList shown;
    Map taken; /* the clauses and ids that have been printed */
} Extraction;

static bool shares_a_term(const Extraction *extraction, const char *text, const Fact *fact)
{
    Arena *arena = extraction->arena;
    Map said = mention_terms(arena, extraction->analyzer, text);
    const char *words = str_format(arena, "%s %s", fact->text, fact->key ? fact->key : "");
    Terms terms = analyzer_terms(extraction->analyzer, span_of(words));
    for (size_t i = 0; i < terms.count; i++) {
        if (!terms.items[i].common && map_get(&said, terms.items[i].text))
            return true;
    }
    return false;
}

/* Those that share a word with the message, then the newest. */
static FactList facts_to_show(const Extraction *extraction)
{
    FactList shown = {0};
    for (int related = 1; related >= 0; related--) {
        for (size_t i = extraction->known.count; i-- && shown.count < FACTS_SHOWN;) {
            const Fact *fact = &extraction->known.items[i];
            if (shares_a_term(extraction, extraction->message, fact) == related)
                LIST_PUSH(extraction->arena, &shown, *fact);
        }
    }
    return shown;
}

static Span question(const Extraction *extraction)
{
    Buf task = buf_new(extraction->arena);
    buf_add(&task, extraction->shown.count ? "Known facts:\n" : "Known facts: none\n");
    for (size_t i = 0; i < extraction->shown.count; i++)
        buf_format(&task, "%zu. %s\n", i + 1, extraction->shown.items[i].text);
    Buf quoted = buf_new(extraction->arena);
    json_put_string(&quoted, NULL, extraction->message);
    buf_format(&task, "Message: %s", quoted.data);
    return buf_span(&task);
}

/* Runs a sibling program on `*text`, which becomes its output. */
static bool pass_through(Arena *arena, const char *program, const Strings *arguments, Span *text,
                         Error *err)
{
    Process process = {program, .input = *text};
    LIST_PUSH(arena, &process.arguments, path_join(arena, path_of_programs(arena), program));
    LIST_EACH (argument, arguments)
        LIST_PUSH(arena, &process.arguments, *argument);
    return process_filter(arena, &process, text, err);
}

static bool ask(const Extraction *extraction, Span *answer, Error *err)
{
    Arena *arena = extraction->arena;
    const char *instr[] = {"--task-file", "-", path_of_data(arena, "extract.yaml")};
    Strings call = strings_split(arena, "--format text", ' ');
    LIST_EACH (argument, &extraction->options->call)
        LIST_PUSH(arena, &call, *argument);
    *answer = question(extraction);
    return pass_through(arena, "ctx-instr", &(Strings){instr, COUNT_OF(instr)}, answer, err) &&
           pass_through(arena, "ctx-pack", &extraction->options->pack, answer, err) &&
           pass_through(arena, "ctx-call", &call, answer, err);
}

static const char *without_stop(Arena *arena, const char *text)
{
    Span words = span_trim(span_of(text));
    while (words.size && strchr(".!,", words.data[words.size - 1]))
        words.size--;
    return str_of(arena, words);
}

static void put_line(Buf *out, const char *action, const Fact *target, const Fact *fact)
{
    json_open_object(out, NULL);
    json_put_string(out, "action", action);
    json_put_string(out, "id", target ? target->id : NULL);
    json_put_string(out, "text", fact->text);
    json_put_string(out, "type", fact->type);
    json_put_string(out, "key", fact->key);
    if (fact->pin)
        json_put_bool(out, "pin", true);
    record_close(out);
}

/* Whether the message asks to have this fact forgotten. */
static bool asks_to_erase(const Extraction *extraction, const Fact *fact)
{
    const Wording *wording = extraction->wording;
    const char *subject = statement_of_fact(wording, fact).subject;
    LIST_EACH (said, &extraction->read) {
        if (said->forget == FORGET_SUBJECT && subject)
            return strings_have(&said->topics, subject);
    }
    RegexMatch request = {0};
    wording_finds(wording->patterns[WORDING_ERASING],
                  statements_part_meant(wording, extraction->message), 0, &request);
    return request.found &&
           shares_a_term(extraction, str_of(extraction->arena, request.groups[0]), fact);
}

/* Small models miscount, so their number only chooses among the facts that the message names. */
static void take_deletion(Extraction *extraction, const Fact *target)
{
    size_t count = 0;
    const Fact *named = NULL;
    LIST_EACH (fact, &extraction->shown) {
        if (asks_to_erase(extraction, fact)) {
            count++;
            named = named && named == target ? named : fact;
        }
    }
    if (named && (count == 1 || named == target) && map_add(&extraction->taken, span_of(named->id)))
        put_line(extraction->out, "delete", named, &(Fact){0});
}

/* A model's word alone adds and replaces nothing: the clause must bear it out. */
static void take_clause(Extraction *extraction, const char *clause, const Fact *target)
{
    const Wording *wording = extraction->wording;
    Statement said = {{.text = clause}};
    bool read = false;
    LIST_EACH (each, &extraction->read) {
        if (str_equal(each->fact.text, clause)) {
            said = *each;
            read = true;
        }
    }
    Span respelled = span_of(wording_respell(wording, span_of(clause)));
    if (said.forget ||
        (!read &&
         wording_finds(wording->patterns[WORDING_IMPERSONAL], respelled, 0, &(RegexMatch){0})) ||
        !map_add(&extraction->taken, span_of(clause)))
        return;
    const char *subject = target ? statement_of_fact(wording, target).subject : NULL;
    bool updates = target && !said.qualifier &&
                   (subject && said.subject ? str_equal(subject, said.subject)
                                            : shares_a_term(extraction, clause, target));
    /* With its key, it would replace what the rules themselves would leave. */
    if (!updates && (said.qualifier || said.condition == IF_FIRST))
        said.fact.key = NULL;
    put_line(extraction->out, updates ? "update" : "add", updates ? target : NULL, &said.fact);
}

static void take_change(Extraction *extraction, const Json *change)
{
    const char *action = json_string(json_get(change, "action"));
    const char *quote = json_string(json_get(change, "quote"));
    int64_t number = 0;
    json_integer(json_get(change, "known"), &number);
    const Fact *target = number >= 1 && (size_t)number <= extraction->shown.count
                             ? &extraction->shown.items[number - 1]
                             : NULL;
    if (str_equal(action, "delete")) {
        take_deletion(extraction, target);
        return;
    }
    const char *words = without_stop(extraction->arena, quote ? quote : "");
    LIST_EACH (clause, &extraction->clauses) {
        if (*words && (strcasestr(*clause, words) ||
                       strcasestr(words, without_stop(extraction->arena, *clause))))
            take_clause(extraction, *clause, str_equal(action, "update") ? target : NULL);
    }
}

/* A server that ignores the schema may let the model wrap its object in prose or a fence. A small
 * model may repeat itself until it is cut off, and then the changes that it finished count. */
static const Json *changes_in(Arena *arena, Span answer)
{
    const char *start = memchr(answer.data, '{', answer.size);
    const char *end = memrchr(answer.data, '}', answer.size);
    if (!start || !end || end < start)
        return NULL;
    Error not_json;
    Span object = {start, (size_t)(end + 1 - start)};
    const Json *json = json_parse(arena, object, (Place){0}, &not_json);
    if (!json)
        json = json_parse(arena, span_of(str_format(arena, "%s]}", str_of(arena, object))),
                          (Place){0}, &not_json);
    return json_get(json, "changes");
}

static bool extract_message(Extraction *extraction, Error *err)
{
    if (strlen(extraction->message) > MESSAGE_LIMIT || is_small_talk(extraction->message))
        return true;
    extraction->read = (Statements){0};
    extraction->taken = map_new(extraction->arena);
    statements_find(extraction->wording, extraction->message, &extraction->read);
    extraction->clauses = statements_in_earnest(extraction->wording, extraction->message);
    if (!extraction->clauses.count && !extraction->read.count)
        return true;
    extraction->shown = facts_to_show(extraction);
    Span answer;
    if (!ask(extraction, &answer, err))
        return false;
    const Json *changes = changes_in(extraction->arena, answer);
    if (json_type(changes) != JSON_ARRAY)
        return FAIL(err, STATUS_FAILED, "bad_extraction",
                    "the model did not answer with the list of changes that it was asked for");
    JSON_EACH (change, changes)
        take_change(extraction, change);
    return true;
}

static bool read_known(Arena *arena, Span text, const char *file, FactList *known, Error *err)
{
    JsonLines lines = json_lines(text, file);
    const Json *first = json_lines_next(&lines) ? json_lines_object(arena, &lines, err) : NULL;
    JSON_EACH (memory, json_get(first, "memories")) {
        Fact fact;
        if (!record_read(arena, &fact_type, memory, lines.place, &fact, err))
            return false;
        LIST_PUSH(arena, known, fact);
    }
    return true;
}

bool memory_extract(const ExtractOptions *options, MemoryOutput *output, Error *err)
{
    Arena *arena = output->arena;
    Extraction extraction = {options, arena, .out = output->records};
    const char *file = file_label(options->input);
    Span text;
    History history;
    if (!file_read(arena, options->input, &text, err) ||
        !history_parse(arena, text, file, &history, err) ||
        !read_known(arena, text, file, &extraction.known, err) ||
        !(extraction.wording = wording_load(arena, err)) ||
        !(extraction.analyzer = analyzer_new(arena, DEFAULT_LANGUAGE, err)))
        return false;
    LIST_EACH (turn, &history.turns) {
        extraction.message = turn_text(arena, turn);
        if (turn_is(turn, ROLE_USER) && !extract_message(&extraction, err))
            return false;
    }
    return true;
}
