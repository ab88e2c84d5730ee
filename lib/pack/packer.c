#include "pack/packer.h"

#include "base/map.h"

void packer_add(Packer *packer, Region region, Item item)
{
    ItemList *items = &packer->sections[region].items;
    item.order = items->count;
    LIST_PUSH(packer->arena, items, item);
}

void packer_drop(Packer *packer, Region region, const Item *item, const char *reason,
                 const char *detail)
{
    LIST_PUSH(packer->arena, &packer->packing->dropped,
              (Dropped){.stage = PACK_STAGE,
                        .id = item->id,
                        .reason = reason,
                        .region = region_names[region],
                        .doc = item->doc,
                        .detail = detail,
                        .tokens = item->tokens,
                        .score = item->score});
}

static int by_rank(const void *left, const void *right)
{
    const Item *a = left, *b = right;
    int order = ORDER(b->required, a->required);
    order = order ? order : ORDER(b->pinned, a->pinned);
    order = order ? order : ORDER(b->score.set, a->score.set);
    order = order ? order : ORDER(b->score.value, a->score.value);
    order = order || !a->score.set ? order : str_compare(a->id, b->id);
    return order ? order : ORDER(a->order, b->order);
}

bool packer_rank(Packer *packer, Region region, Error *err)
{
    ItemList *items = &packer->sections[region].items;
    LIST_SORT(items, by_rank);
    Map firsts = map_new(packer->arena);
    size_t kept = 0;
    for (size_t i = 0; i < items->count; i++) {
        const Item *item = &items->items[i];
        void **slot = map_slot(&firsts, span_of(item->id));
        const Item *first = *slot;
        if (!first) {
            items->items[kept] = *item;
            *slot = &items->items[kept++];
        } else if (!str_equal(first->text, item->text)) {
            if (item->required)
                return FAIL(err, STATUS_INPUT, "duplicate_id",
                            "two different required records in %s are both '%.100s'",
                            region_names[region], item->id);
            packer_drop(packer, region, item, "duplicate", "a better record has the same id");
        }
    }
    items->count = kept;
    return true;
}

bool packer_redact(Packer *packer, Redactor *redactor, const char **text, Error *err)
{
    if (!redactor || !*text)
        return true;
    size_t matches = 0;
    *text = redactor_apply(redactor, *text, &matches, err);
    packer->packing->record.redacted += (int64_t)matches;
    return *text != NULL;
}

/* A value is matched after its key, since "password: x" is a secret where "x" is not. */
static bool redact_scalar(Packer *packer, Redactor *redactor, Buf *out, const Json *json,
                          Error *err)
{
    const char *key = json_key(json);
    const char *label = key ? str_format(packer->arena, "%s: ", key) : "";
    const char *value = json_string(json) ? json_string(json) : json_number_text(json);
    const char *original = str_format(packer->arena, "%s%s", label, value ? value : "");
    const char *masked = original;
    if (!packer_redact(packer, redactor, &masked, err))
        return false;
    if (!value || str_equal(masked, original))
        json_put_value(out, key, json);
    else
        json_put_string(out, key, masked + (str_starts(masked, label) ? span_of(label).size : 0));
    return true;
}

static bool redact_tree(Packer *packer, Redactor *redactor, Buf *out, const char *key,
                        const Json *json, Error *err)
{
    bool is_array = json_type(json) == JSON_ARRAY;
    (is_array ? json_open_array : json_open_object)(out, key);
    JSON_EACH (child, json) {
        if (!(json_first(child) ? redact_tree(packer, redactor, out, json_key(child), child, err)
                                : redact_scalar(packer, redactor, out, child, err)))
            return false;
    }
    (is_array ? json_close_array : json_close_object)(out);
    return true;
}

bool packer_redact_json(Packer *packer, Redactor *redactor, const Json **json, Error *err)
{
    if (!redactor || !json_first(*json))
        return true;
    Buf masked = buf_new(packer->arena);
    return redact_tree(packer, redactor, &masked, NULL, *json, err) &&
           (*json = json_built(&masked, err));
}

void packer_fence(const Packer *packer, Buf *out, const char *text, Fence fence)
{
    fence_add(out, text, fence, !packer->model->hosted);
}
