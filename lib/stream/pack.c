#include "stream/pack.h"

static const Field fields[] = {
    FIELD(Pack, model, field_string, .required = true),
    FIELD(Pack, api, field_string, .required = true),
    FIELD(Pack, tokenizer, field_string),
    FIELD(Pack, tokens, field_count),
    FIELD(Pack, exact, field_bool, .always = true),
    FIELD(Pack, budget, field_count),
    FIELD(Pack, hash, field_string),
    FIELD(Pack, prefix_hash, field_string),
    FIELD(Pack, policy_version, field_label),
    FIELD(Pack, regions, field_object),
    FIELD(Pack, body, field_object),
};
const RecordType pack_type = RECORD_TYPE("pack", Pack, fields);
