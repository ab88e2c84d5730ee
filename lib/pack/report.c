#include "pack/explain.h"

#include <inttypes.h>
#include <string.h>

enum { BAR_WIDTH = 24, COLUMN_LIMIT = 40, DROPPED_COLUMNS = 4 };

const char *explain_plain(Arena *arena, const char *text)
{
    char *plain = str_copy(arena, text ? text : "-");
    for (unsigned char *c = (unsigned char *)plain; *c; c++) {
        if (*c == 0xC2 && c[1] < 0xA0) /* the second set of controls */
            *c = c[1] = '?';
        else if (*c < ' ' || *c == 0x7F)
            *c = '?';
    }
    return plain;
}

const char *explain_total(Arena *arena, const Pack *pack)
{
    const char *basis =
        pack->exact ? "exact"
                    : str_format(arena, "estimated (%" PRId64 " and a margin of %" PRId64 "%%)",
                                 pack->counted, pack->margin);
    return explain_plain(arena,
                         str_format(arena, "%s (%s): %" PRId64 " of %" PRId64 " tokens, %s",
                                    pack->model, pack->api, pack->tokens, pack->budget, basis));
}

int64_t explain_framing(const Packing *packing)
{
    int64_t rest = packing->record.counted;
    for (Region region = 0; region < REGION_COUNT; region++)
        rest -= packing->sections[region].tokens;
    return rest > 0 ? rest : 0;
}

DroppedList explain_dropped(Arena *arena, const Packing *packing)
{
    DroppedList all = {0};
    for (size_t i = 0; i < packing->dropped_earlier.count; i++)
        LIST_PUSH(arena, &all, packing->dropped_earlier.items[i]);
    for (size_t i = 0; i < packing->dropped.count; i++)
        LIST_PUSH(arena, &all, packing->dropped.items[i]);
    return all;
}

static void put_bar(Buf *out, int64_t tokens, int64_t total)
{
    int64_t filled = total ? (tokens * BAR_WIDTH + total - 1) / total : 0;
    for (int64_t i = 0; i < BAR_WIDTH; i++)
        buf_add(out, i < filled ? "█" : "·");
}

static void put_overhead(Buf *out, const char *name, int64_t tokens, int64_t total)
{
    buf_format(out, "%-9s %7" PRId64 " %8s %6s  ", name, tokens, "", "");
    put_bar(out, tokens, total);
    buf_add_char(out, '\n');
}

static void put_regions(Buf *out, const Packing *packing)
{
    const Pack *pack = &packing->record;
    buf_format(out, "%-9s %7s %8s %6s  %-*s  owner\n", "region", "tokens", "budget", "items",
               BAR_WIDTH, "share");
    for (Region region = 0; region < REGION_COUNT; region++) {
        const Section *section = &packing->sections[region];
        buf_format(out, "%-9s %7" PRId64 " %8" PRId64 " %6zu  ", region_names[region],
                   section->tokens, section->budget, section->items.count);
        put_bar(out, section->tokens, pack->tokens);
        buf_format(out, "  %s\n", explain_plain(out->arena, section->owner));
    }
    put_overhead(out, "framing", explain_framing(packing), pack->tokens);
    if (pack->margin)
        put_overhead(out, "margin", pack->tokens - pack->counted, pack->tokens);
}

static void put_evidence(Buf *out, const ItemList *items)
{
    buf_add(out, items->count ? "\nevidence:\n" : "");
    for (size_t i = 0; i < items->count; i++) {
        const Item *item = &items->items[i];
        buf_format(out, "  %s  %s  %" PRId64 " tokens", explain_plain(out->arena, item->id),
                   explain_plain(out->arena, item->doc), item->tokens);
        if (item->score.set)
            buf_format(out, ", score %.4g", item->score.value);
        buf_add(out, item->required ? ", required\n" : "\n");
    }
}

static void put_dropped(Buf *out, const DroppedList *all)
{
    Arena *arena = out->arena;
    const char **cells = NEW_ARRAY(arena, const char *, all->count *DROPPED_COLUMNS + 1);
    int widths[DROPPED_COLUMNS] = {0};
    for (size_t i = 0; i < all->count; i++) {
        const Dropped *dropped = &all->items[i];
        const char *row[DROPPED_COLUMNS] = {dropped->stage, dropped->region, dropped->id,
                                            dropped->doc};
        for (size_t c = 0; c < DROPPED_COLUMNS; c++) {
            size_t width = strlen(cells[i * DROPPED_COLUMNS + c] = explain_plain(arena, row[c]));
            if (width <= COLUMN_LIMIT && (int)width > widths[c])
                widths[c] = (int)width;
        }
    }
    buf_add(out, all->count ? "\nleft out:\n" : "\nnothing was left out\n");
    for (size_t i = 0; i < all->count; i++) {
        const Dropped *dropped = &all->items[i];
        for (size_t c = 0; c < DROPPED_COLUMNS; c++)
            buf_format(out, "  %-*s", widths[c], cells[i * DROPPED_COLUMNS + c]);
        buf_format(out, "  %s", explain_plain(arena, dropped->reason));
        if (dropped->tokens)
            buf_format(out, " (%" PRId64 " tokens)", dropped->tokens);
        if (dropped->detail)
            buf_format(out, ": %s", explain_plain(arena, dropped->detail));
        buf_add_char(out, '\n');
    }
}

void pack_write_report(Buf *out, const Packing *packing)
{
    const Pack *pack = &packing->record;
    buf_format(out, "%s\n", explain_total(out->arena, pack));
    if (pack->policy_version)
        buf_format(out, "policy %s, ", explain_plain(out->arena, pack->policy_version));
    buf_format(out, "prefix %.12s, request %.12s\n\n", pack->prefix_hash, pack->hash);
    put_regions(out, packing);
    put_evidence(out, &packing->sections[REGION_EVIDENCE].items);
    if (pack->no_evidence)
        buf_add(out, "\nno evidence: the prompt asks for an uncertain answer\n");
    if (pack->redacted)
        buf_format(out, "\nredacted: %" PRId64 "\n", pack->redacted);
    DroppedList dropped = explain_dropped(out->arena, packing);
    put_dropped(out, &dropped);
}
