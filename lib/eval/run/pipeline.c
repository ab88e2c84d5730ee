#include "eval/run/pipeline.h"

#include "base/path.h"
#include "base/utf8.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const Setup *setup;
    const Programs *programs;
    ProcessResult last; /* its output is the stream so far */
} CasePipeline;

static void add_files(const CasePipeline *pipeline, Process *command, FixtureKey key,
                      const char *option)
{
    const Strings *files = &pipeline->setup->files[key];
    for (size_t i = 0; i < files->count; i++) {
        if (option)
            command_add_option(pipeline->arena, command, option, files->items[i]);
        else
            command_add_path(pipeline->arena, command, files->items[i]);
    }
}

/* ctx-pack's own complaint would name an option that ctx-eval lacks. */
static bool check_model(const CasePipeline *pipeline, Error *err)
{
    const Fixture *fixture = pipeline->setup->fixture;
    return fixture->values[KEY_MODEL] || environment("CTX_MODEL") ||
           yaml_get(fixture->values[KEY_OPTIONS], "pack") ||
           pipeline->programs->arguments[STAGE_PACK].count ||
           FAIL_USAGE(
               err,
               "no model: give the fixture one, as in 'model: gpt-5.4-mini', or set CTX_MODEL");
}

static bool run_stage(CasePipeline *pipeline, Stage stage, Error *err)
{
    Arena *arena = pipeline->arena;
    const Setup *setup = pipeline->setup;
    Process command = program_command(arena, pipeline->programs, stage);
    size_t bare = command.arguments.count;
    if (stage == STAGE_INSTR) {
        add_files(pipeline, &command, KEY_POLICY, NULL);
    } else if (stage == STAGE_RETRIEVE) {
        add_files(pipeline, &command, KEY_SOURCES, NULL);
        add_files(pipeline, &command, KEY_TOOLS, "tools");
        add_files(pipeline, &command, KEY_ATTACH, "attach");
        if (command.arguments.count > bare)
            add_files(pipeline, &command, KEY_HISTORY, "history");
        if (setup->own_documents)
            command_add_option(arena, &command, "cache-dir",
                               path_join(arena, setup->scratch, "cache"));
    } else if (stage == STAGE_RECALL) {
        add_files(pipeline, &command, KEY_HISTORY, "history");
        if (command.arguments.count > bare || setup->fixture->values[KEY_MEMORY]) {
            command_add_option(arena, &command, "store", setup->store);
            if (!is_url(setup->store))
                command_add(arena, &command, "--missing-ok");
        }
    } else if (stage == STAGE_PACK && !setup->files[KEY_POLICY].count) {
        command_add(arena, &command, "--no-policy");
    }
    bool idle = stage < STAGE_PACK && command.arguments.count == bare;
    if (idle || pipeline->last.status)
        return true;
    command.input = pipeline->last.output;
    return (stage != STAGE_PACK || check_model(pipeline, err)) &&
           fixture_add_options(arena, setup->fixture, stage, &command, err) &&
           process_run(arena, &command, &pipeline->last, err);
}

static bool run_stages(CasePipeline *pipeline, Error *err)
{
    const Buf *live = &pipeline->setup->live;
    pipeline->last.output = buf_span(&pipeline->setup->opening);
    if (!run_stage(pipeline, STAGE_INSTR, err) || !run_stage(pipeline, STAGE_RETRIEVE, err) ||
        !run_stage(pipeline, STAGE_RECALL, err) || !run_stage(pipeline, STAGE_PACK, err))
        return false;
    if (!live->size || pipeline->last.status)
        return true;
    pipeline->last.output =
        span_of(str_format(pipeline->arena, "%s%s", pipeline->last.output.data, live->data));
    return run_stage(pipeline, STAGE_PACK, err);
}

/* A value of NULL unsets, so that nothing of the caller's passes for the case's. */
static void set_variable(Arena *arena, Strings *variables, const char *name, const char *value)
{
    char *variable = str_format(arena, "CTX_%s%s%s", name, value ? "=" : "", value ? value : "");
    for (char *letter = variable; *letter && *letter != '='; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    LIST_PUSH(arena, variables, variable);
}

/* The pipeline runs in another folder than we do. */
static const char *absolute_files(Arena *arena, const Strings *files)
{
    Strings absolute = {0};
    for (size_t i = 0; i < files->count; i++) {
        const char *file = files->items[i];
        int name = (int)strcspn(file, "=/");
        name = file[name] == '=' && !path_exists(file) ? name + 1 : 0;
        LIST_PUSH(arena, &absolute,
                  str_format(arena, "%.*s%s", name, file, path_real(arena, file + name)));
    }
    return strings_join(arena, &absolute, "\n");
}

/* The variables that tell the user's own pipeline about the case. */
static Strings case_environment(const Setup *setup, const Programs *programs, const char *name)
{
    Arena *arena = setup->arena;
    Strings variables = {0};
    for (FixtureKey key = 0; key < KEY_RESPONSE; key++) {
        const char *value = NULL;
        if (setup->files[key].count) {
            value = absolute_files(arena, &setup->files[key]);
        } else if (fixture_keys[key].type == FIXTURE_TEXTS && setup->fixture->values[key]) {
            Strings texts = fixture_texts(arena, setup->fixture, key);
            value = strings_join(arena, &texts, "\n");
        } else if (fixture_keys[key].type != FIXTURE_ITEMS) {
            value = fixture_text(setup->fixture, key);
        }
        if (value || key != KEY_MODEL)
            set_variable(arena, &variables, fixture_keys[key].name, value);
    }
    set_variable(arena, &variables, "case", name);
    set_variable(arena, &variables, "task", setup->request.task);
    set_variable(arena, &variables, "scratch", setup->scratch);
    set_variable(arena, &variables, "store", setup->store);
    for (size_t i = 0; i < programs->environment.count; i++)
        LIST_PUSH(arena, &variables, programs->environment.items[i]);
    if (setup->request.now.set && setup->request.now.seconds >= 0)
        LIST_PUSH(arena, &variables,
                  str_format(arena, "SOURCE_DATE_EPOCH=%" PRId64, setup->request.now.seconds));
    return variables;
}

static bool run_script(CasePipeline *pipeline, const Yaml *script, const char *case_name,
                       Error *err)
{
    Process shell = {"pipeline",
                     script->text,
                     .input = buf_span(&pipeline->setup->opening),
                     .environment =
                         case_environment(pipeline->setup, pipeline->programs, case_name),
                     .folder = path_folder(pipeline->arena, script->place.file),
                     .timeout = pipeline->programs->timeout};
    return process_run(pipeline->arena, &shell, &pipeline->last, err);
}

static bool observe(const CasePipeline *pipeline, Context *context, Error *err)
{
    const ProcessResult *last = &pipeline->last;
    bool read = true;
    if (str_equal(fixture_text(pipeline->setup->fixture, KEY_OUTPUT), "answer")) {
        Span text = {0};
        read = utf8_to_text(pipeline->arena, last->output, "the output", &text, err);
        context->response.text = text.data;
        context->answered = !str_blank(text.data);
    } else {
        read = context_read(pipeline->arena, last->output, "the output", context, err);
    }
    if (last->status && !context->status) {
        context->status = last->status;
        context->complaint = command_error(pipeline->arena, last);
    }
    return read || last->status;
}

/* A canned answer cannot know a chunk's id, so it cites [doc:NAME]. */
static const char *resolve_citations(const Context *context, const char *text)
{
    static const char opening[] = "[doc:";
    Buf out = buf_new(context->arena);
    for (const char *start, *end; (start = strstr(text, opening)) && (end = strchr(start, ']'));
         text = end + 1) {
        const char *name = start + strlen(opening);
        name = str_of(context->arena, span_between(name, end));
        const Evidence *cited = context_evidence(context, name);
        buf_format(&out, "%.*s[chunk:%s]", (int)(start - text), text, cited ? cited->id : name);
    }
    buf_add(&out, text);
    return out.data;
}

static bool take_answer(CasePipeline *pipeline, bool call, Context *context, Error *err)
{
    if (context->answered || context->status || !context->prompt)
        return true;
    if (!pipeline->setup->fixture->values[KEY_RESPONSE])
        return !call || !context->packed ||
               (run_stage(pipeline, STAGE_CALL, err) && observe(pipeline, context, err));
    if (!setup_response(pipeline->setup, &context->response, err))
        return false;
    if (context->response.text)
        context->response.text = resolve_citations(context, context->response.text);
    /* A canned answer stands for any version of the request. */
    context->response.pack = NULL;
    context->answered = true;
    return true;
}

static bool check_answer(const Setup *setup, Context *context, Error *err)
{
    const Yaml *authorize = setup->fixture->values[KEY_AUTHORIZE];
    if (!context->answered || !context->packed || context->status > STATUS_REFUSED)
        return true;
    CheckOptions options = {
        .authorize = authorize ? authorize->text : NULL,
        .folder = authorize ? path_folder(setup->arena, authorize->place.file) : NULL,
        .max_age = fixture_seconds(setup->fixture, KEY_MAX_AGE),
        .skip = fixture_texts(setup->arena, setup->fixture, KEY_SKIP_CHECKS),
    };
    if (!check_response(setup->arena, &context->stream, &context->response, &options,
                        &context->report, err))
        return false;
    if (context->report.failures.count) {
        const CheckFailure *first = &context->report.failures.items[0];
        context->status = STATUS_REFUSED;
        context->code = check_names[first->kind];
        context->complaint = str_format(setup->arena, "the answer fails the check %s: %s",
                                        context->code, first->message);
    }
    return true;
}

bool pipeline_run(const Setup *setup, const Programs *programs, const char *case_name, bool call,
                  Context *context, Error *err)
{
    CasePipeline pipeline = {setup->arena, setup, programs};
    const Yaml *script = setup->fixture->values[KEY_PIPELINE];
    *context = (Context){setup->arena};
    return (script ? run_script(&pipeline, script, case_name, err) : run_stages(&pipeline, err)) &&
           observe(&pipeline, context, err) && take_answer(&pipeline, call, context, err) &&
           check_answer(setup, context, err);
}
