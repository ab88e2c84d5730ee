#include "ctx-remember/verbs.h"

static const Command *const verbs[] = {
    &add_verb,    &recall_verb,  &list_verb,    &observe_verb, &extract_verb,
    &append_verb, &compact_verb, &correct_verb, &approve_verb, &forget_verb,
    &gc_verb,     &export_verb,  &import_verb,  &log_verb,     NULL,
};

static const Command command = {
    .name = "ctx-remember",
    .summary = "Keep, recall, correct and erase memory; compact history.",
    .usage = "VERB [OPTION...] [OPERAND...]",
    .example = "ctx-remember add --store m.db --user ana --source user --consent 'I am vegan.'\n"
               "ctx-remember recall --store m.db --user ana --task 'What shall I cook?'\n"
               "ctx-remember forget --help",
    .verbs = verbs,
};

int main(int argc, char **argv)
{
    (void)argc;
    return command_main(&command, argv);
}
