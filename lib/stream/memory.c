#include "stream/memory.h"

const char *const tier_names[] = {"working", "session", "long-term", NULL};
const char *const memory_type_names[] = {"episodic", "semantic", "procedural", NULL};

static const Field memory_fields[] = {
    FIELD(Memory, id, field_label, .required = true),
    FIELD(Memory, text, field_string, .required = true),
    FIELD(Memory, tier, field_string, .choices = tier_names),
    FIELD(Memory, type, field_string, .choices = memory_type_names),
    FIELD(Memory, key, field_label),
    FIELD(Memory, source, field_string),
    FIELD(Memory, created_at, field_time),
    FIELD(Memory, expires_at, field_time),
    FIELD(Memory, review_at, field_time),
    FIELD(Memory, tenant, field_label),
    FIELD(Memory, user, field_label),
    FIELD(Memory, session, field_label),
    FIELD(Memory, consent, field_bool),
    FIELD(Memory, pin, field_bool),
    FIELD(Memory, score, field_score),
};
const RecordType memory_type = RECORD_TYPE("memory", Memory, memory_fields);

static const Field summary_fields[] = {
    FIELD(Summary, id, field_label),      FIELD(Summary, text, field_string, .required = true),
    FIELD(Summary, covers, field_json),   FIELD(Summary, approved, field_bool, .always = true),
    FIELD(Summary, source, field_string),
};
const RecordType summary_type = RECORD_TYPE("summary", Summary, summary_fields);
