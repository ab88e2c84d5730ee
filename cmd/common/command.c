#include "common/command.h"

#include "base/file.h"
#include "base/os.h"
#include "common/depfile.h"
#include "common/terminal.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    bool help;
    bool version;
    const char *output;
    const char *depfile;
    const char *dep_target;
} settings;

static const Option general_options[] = {
    {.heading = "Help"},
    {"help", NULL, "show this help", 'h', .flag = &settings.help},
    {"version", NULL, "show the version", .flag = &settings.version},
    {0},
};

const Option output_options[] = {
    {.heading = "Output files, for Make"},
    {"output", "FILE", "write FILE in one step, only on success, and only if it would change", 'o',
     .path = &settings.output},
    {"depfile", "FILE", "write a Make rule that lists the files read", .path = &settings.depfile},
    {"dep-target", "NAME", "that rule's target (default: the -o file, or the depfile without .d)",
     .path = &settings.dep_target},
    {0},
};

static Run current;

bool always_a_stage(void)
{
    return true;
}

void run_warn(const Run *run, const char *format, ...)
{
    Error line;
    va_list args;
    va_start(args, format);
    vsnprintf(line.message, sizeof line.message, format, args);
    va_end(args);
    error_set(&line, STATUS_OK, NULL, "%s", line.message);
    fprintf(stderr, "%s: %s\n", run->program, line.message);
}

/* Any format may quote a document, whose escape sequences a terminal would obey. */
static bool print(Span bytes, Error *err)
{
    if (bytes.size && isatty(STDOUT_FILENO))
        return terminal_write(current.arena, STDOUT_FILENO, str_of(current.arena, bytes), err);
    return file_write_all(STDOUT_FILENO, "standard output", bytes, err);
}

bool run_flush(Run *run, Error *err)
{
    bool ok = print(buf_span(&run->out), err);
    buf_resize(&run->out, 0);
    return ok;
}

void run_depends_on(Run *run, const char *path)
{
    if (!str_equal(path, "-"))
        LIST_PUSH(run->arena, &run->read, path);
}

bool run_read_stream(Run *run, const char *path, Error *err)
{
    if (str_equal(path, "-") && isatty(STDIN_FILENO))
        return FAIL_USAGE(err, "standard input is a terminal, not a stream; pipe one in, which "
                               "starts as in: ctx-instr policy.yaml --task TEXT");
    run_depends_on(run, path);
    return stream_add_file(&run->input, path, err);
}

static void exit_exhausted(void)
{
    if (current.staged && !settings.output)
        dprintf(STDOUT_FILENO,
                "{\"kind\":\"error\",\"stage\":\"%s\",\"status\":%d,\"code\":\"no_memory\","
                "\"message\":\"out of memory\"}\n",
                current.program, STATUS_FAILED);
    run_warn(&current, "out of memory");
    _exit(STATUS_FAILED);
}

static void write_help(const Command *command, const char *name, const Option *options, Buf *out)
{
    buf_format(out, "usage: %s %s\n\n%s\n\n", name, command->usage, command->summary);
    for (const Command *const *verb = command->verbs; verb && *verb; verb++) {
        if ((*verb)->heading)
            buf_format(out, "%s%s:\n", verb == command->verbs ? "" : "\n", (*verb)->heading);
        buf_format(out, "  %-10s%s\n%s", (*verb)->name, (*verb)->summary, verb[1] ? "" : "\n");
    }
    options_describe(options, out);
    buf_add(out, "\nexample:\n");
    for (Span rest = span_of(command->example), line; span_next(&rest, '\n', &line);)
        buf_format(out, "  %.*s\n", (int)line.size, line.data);
    buf_format(out, "\nThe manual: man %s\n", current.program);
}

static bool refuse_verb(Arena *arena, const Command *command, const char *given, Error *err)
{
    Strings verbs = {0};
    for (const Command *const *verb = command->verbs; *verb; verb++)
        LIST_PUSH(arena, &verbs, (*verb)->name);
    LIST_PUSH(arena, &verbs, NULL);
    const char *known = names_spell(arena, verbs.items);
    if (!given || *given == '-')
        return FAIL_USAGE(err, "a verb comes first: %s", known);
    return FAIL_USAGE(err, "unknown verb '%.60s'; expected %s", given, known);
}

static bool check_operands(const Command *command, const char *name, const Strings *operands,
                           Error *err)
{
    if (operands->count < command->least_operands)
        return FAIL_USAGE(err, "an operand is missing; usage: %s %s", name, command->usage);
    return operands->count <= command->most_operands ||
           FAIL_USAGE(err, "unexpected operand '%.60s'; usage: %s %s",
                      operands->items[command->most_operands], name, command->usage);
}

/* A stream may grow in place, since its lines are copied. Any other input would be lost. */
static bool check_output(const Run *run, Error *err)
{
    struct stat output, input;
    if (!settings.output || stat(settings.output, &output) != 0 || !S_ISREG(output.st_mode) ||
        !output.st_size)
        return true;
    for (size_t i = 0; i < run->read.count; i++) {
        const char *path = run->read.items[i];
        if (stat(path, &input) != 0 || input.st_dev != output.st_dev ||
            input.st_ino != output.st_ino)
            continue;
        Span old;
        return (run->staged && file_read(run->arena, path, &old, err) &&
                str_starts(old.data, "{\"kind\":\"begin\"")) ||
               FAIL_USAGE(err, "-o would replace %s, which is an input", path);
    }
    return true;
}

static bool write_result(Run *run, Error *err)
{
    Buf whole = buf_new(run->arena);
    if (run->staged) {
        if (settings.output)
            stream_write_begin(&whole, run->program);
        stream_copy(&run->input, &whole);
        buf_add_span(&whole, buf_span(&run->out));
        record_close(&run->end);
        buf_add_span(&whole, buf_span(&run->end));
    }
    Span bytes = buf_span(run->staged ? &whole : &run->out);
    const char *target = settings.dep_target ? settings.dep_target : settings.output;
    if (settings.depfile && !depfile_write(run->arena, settings.depfile, target, run->read, err))
        return false;
    return settings.output
               ? file_replace(run->arena, settings.output, bytes, FILE_KEEP_UNCHANGED, err)
               : print(bytes, err);
}

static bool is_pipe(int fd)
{
    struct stat info;
    return fstat(fd, &info) == 0 && S_ISFIFO(info.st_mode);
}

static void report_failure(Run *run, const Error *error)
{
    bool in_stream = run->staged && !settings.output;
    if (in_stream) {
        Buf out = buf_new(run->arena);
        Error unwritable;
        stream_copy(&run->input, &out);
        if (!run->input.has_error)
            stream_write_error(&out, run->program, error);
        print(buf_span(&out), &unwritable);
    }
    /* Within a pipe, the stage that failed has said so, and its record travels on. */
    if (!(run->input.has_error && in_stream && !run->read.count && is_pipe(STDIN_FILENO)))
        run_warn(run, "%s", error->message);
}

/* Written before any work, so that a stage that is killed leaves a begin with no end. */
static bool begin_stage(Run *run, Error *err)
{
    record_open(&run->end, "end");
    json_put_string(&run->end, "stage", run->program);
    if (settings.output)
        return true;
    stream_write_begin(&run->out, run->program);
    return run_flush(run, err);
}

static bool run_command(const Command *command, char **arguments, Run *run, Error *err)
{
    const char *name = command->name;
    for (const Command *const *verb = command->verbs; verb && *verb; verb++) {
        if (str_equal((*verb)->name, *arguments)) {
            command = *verb;
            name = str_format(run->arena, "%s %s", name, *arguments++);
            break;
        }
    }
    const Option options[] = {
        {.more = command->options ? command->options : &(Option){0}},
        {.more = general_options},
        {0},
    };
    bool usable = options_parse(run->arena, options, arguments, &run->operands, err) &&
                  check_operands(command, name, &run->operands, err);
    if (settings.help)
        write_help(command, name, options, &run->out);
    else if (settings.version)
        buf_format(&run->out, "%s %s\n", run->program, CTX_VERSION);
    if (settings.help || settings.version)
        return run_flush(run, err);
    if (command->verbs)
        return refuse_verb(run->arena, command, *arguments, err);

    if (str_equal(settings.output, "-"))
        settings.output = NULL;
    run->staged = command->is_stage && command->is_stage();
    return (!run->staged || begin_stage(run, err)) && usable && command->run(run, err) &&
           check_output(run, err) && write_result(run, err);
}

int command_main(const Command *command, char **argv)
{
    /* A closed pipe ends us quietly, and a file size limit is an error like a full disk. */
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    current.program = command->name;
    arena_on_exhaustion(exit_exhausted);
    os_keep_freed_memory();
    Arena *arena = arena_new();
    current = (Run){arena, command->name, .input = stream_new(arena), .out = buf_new(arena),
                    .end = buf_new(arena)};
    Error error = {STATUS_FAILED, "internal", "failed without a reason; please report this"};
    Status status = STATUS_OK;
    if (run_command(command, argv + (*argv != NULL), &current, &error)) {
        LIST_EACH (note, &current.notes)
            run_warn(&current, "%s", *note);
        status = current.status;
    } else {
        report_failure(&current, &error);
        status = error.status;
    }
    /* The next stage need not wait while this one is taken down. */
    close(STDOUT_FILENO);
    arena_free(arena);
    return (int)status;
}
