/* The records of the instruction layer. */
#ifndef CTX_STREAM_INSTRUCTIONS_H
#define CTX_STREAM_INSTRUCTIONS_H

#include "stream/record.h"

typedef struct {
    Place place;
    const char *id;
    const char *section; /* role, rule, forbidden or schema; NULL is a rule */
    const char *text;
    const char *key;
    const Json *value; /* of `key`; in the schema section, the output schema itself */
    const Json *verify;
    const char *version;
    const char *owner;
    const char *source;
    const char *trust; /* NULL and "trusted" are trusted, and nothing else is */
    const char *domain;
    const char *hash; /* of all that its file holds */
} Instruction;

typedef struct {
    Place place;
    const char *id;
    const char *input;
    const char *output;
    const char *version;
    const char *owner;
    const char *source;
    const char *domain;
    int64_t tokens;
    Strings flags; /* the kinds of secret or personal data that it holds */
} Example;

typedef LIST(Instruction) InstructionList;
typedef LIST(Example) ExampleList;

extern const RecordType instruction_type;
extern const RecordType example_type;

bool instruction_trusted(const Instruction *instruction);

#endif
