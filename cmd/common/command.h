/* What every ctx program does around its own work: options, --help, the stream's frame, output
 * and the exit status. A main is `return command_main(&command, argv);`. */
#ifndef CTX_CMD_COMMAND_H
#define CTX_CMD_COMMAND_H

#include "common/options.h"
#include "stream/stream.h"

typedef struct Command Command;

typedef struct {
    Arena *arena;
    const char *program; /* also the stage's name in records */
    Strings operands;
    Stream input;  /* a stage's output starts with these lines, as they came */
    Buf out;       /* written if the command succeeds, or by run_flush */
    Buf end;       /* a stage's open `end` record, to which it may add fields */
    Strings read;  /* the files and folders that the output depends on, for --depfile */
    Status status; /* set it to write the output whole, and still exit non-zero */
    Strings notes; /* lines for standard error, once the output is written */
    bool staged;
} Run;

struct Command {
    const char *name;
    const char *summary; /* one sentence */
    const char *usage;   /* what follows the name */
    const char *example;
    const Option *options;
    size_t least_operands, most_operands;
    /* Asked once the options are read: is the output a stream, framed by begin and end? */
    bool (*is_stage)(void);
    bool (*run)(Run *run, Error *err);
    const Command *const *verbs; /* instead of `run`; ends with NULL */
    const char *heading;         /* of the group of verbs that this one starts in --help */
};

#define ANY_NUMBER SIZE_MAX

bool always_a_stage(void);

int command_main(const Command *command, char **argv);

/* -o, --depfile and --dep-target, for a command whose output is a file to Make. */
extern const Option output_options[];

/* Reads the stream in `path` ("-" for standard input, unless that is a terminal) into
 * run->input. */
bool run_read_stream(Run *run, const char *path, Error *err);

/* Notes a file that the output depends on. */
void run_depends_on(Run *run, const char *path);

/* Writes and empties run->out now. Not for stages, nor with output_options. */
bool run_flush(Run *run, Error *err);

/* One line on standard error, after the program's name. */
void run_warn(const Run *run, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
