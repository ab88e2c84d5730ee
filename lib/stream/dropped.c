#include "stream/dropped.h"

static const Field fields[] = {
    FIELD(Dropped, stage, field_string),  FIELD(Dropped, id, field_label),
    FIELD(Dropped, reason, field_string), FIELD(Dropped, region, field_string),
    FIELD(Dropped, doc, field_label),     FIELD(Dropped, detail, field_string),
    FIELD(Dropped, tokens, field_count),  FIELD(Dropped, score, field_score),
};
const RecordType dropped_type = RECORD_TYPE("dropped", Dropped, fields);
