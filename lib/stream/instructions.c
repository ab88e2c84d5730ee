#include "stream/instructions.h"

static const char *const sections[] = {"role", "rule", "forbidden", "schema", NULL};

static const Field instruction_fields[] = {
    FIELD(Instruction, id, field_label),
    FIELD(Instruction, section, field_string, .choices = sections),
    FIELD(Instruction, text, field_string, .required = true),
    FIELD(Instruction, key, field_label),
    FIELD(Instruction, value, field_json),
    FIELD(Instruction, verify, field_object),
    FIELD(Instruction, version, field_label),
    FIELD(Instruction, owner, field_string),
    FIELD(Instruction, source, field_string),
    FIELD(Instruction, trust, field_string),
    FIELD(Instruction, domain, field_label),
    FIELD(Instruction, hash, field_string),
};
const RecordType instruction_type = RECORD_TYPE("instruction", Instruction, instruction_fields);

static const Field example_fields[] = {
    FIELD(Example, id, field_label),
    FIELD(Example, input, field_printed, .required = true),
    FIELD(Example, output, field_printed, .required = true),
    FIELD(Example, version, field_label),
    FIELD(Example, owner, field_string),
    FIELD(Example, source, field_string),
    FIELD(Example, domain, field_label),
    FIELD(Example, tokens, field_count),
    FIELD(Example, flags, field_strings),
};
const RecordType example_type = RECORD_TYPE("example", Example, example_fields);

bool instruction_trusted(const Instruction *instruction)
{
    return !instruction->trust || str_equal(instruction->trust, "trusted");
}
