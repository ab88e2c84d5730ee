#include "fuzz.h"

#include "pack/pack.h"

/* Any stream is refused, or gives a body that is JSON and within the budget. */
void fuzz(Arena *arena, Span bytes, Error *err)
{
    static const char *const models[] = {"gpt-4o", "claude-haiku-4-5", "gemini-2.5-pro", "local"};
    Stream stream = stream_new(arena);
    if (!stream_add(&stream, bytes, "input", err))
        return;
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        PackSettings settings = PACK_DEFAULTS;
        settings.model = models[i];
        settings.api = str_equal(models[i], "local") ? "openai-responses" : NULL;
        settings.budget = 100 + (int64_t)bytes.size % 2000;
        settings.no_policy = true;
        Packing packing;
        if (!pack_build(arena, &stream, &settings, &packing, err))
            continue;
        if (packing.record.tokens > settings.budget ||
            !json_parse(arena, packing.body, (Place){0}, err))
            abort();
        Buf out = buf_new(arena);
        pack_write_trace(&out, &packing);
        pack_write_text(&out, &packing);
        pack_write_report(&out, &packing);
        pack_write_html(&out, &packing);
        const Record *record = stream_last(&stream, pack_type.kind);
        Pack earlier;
        if (record && record_read(arena, &pack_type, record->json, record->place, &earlier, err))
            pack_write_diff(&out, &earlier, &packing.record);
    }
}
