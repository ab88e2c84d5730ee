#include "base/map.h"

#include "base/hash.h"

#include <string.h>

typedef struct MapSlot {
    Span key;
    uint64_t hash; /* 0 marks a free slot */
    void *value;
} MapSlot;

static uint64_t key_hash(Span key)
{
    return hash64(key, 0) | UINT64_C(1) << 63;
}

static MapSlot *probe(const Map *map, Span key, uint64_t hash)
{
    for (size_t at = hash;; at++) {
        MapSlot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->hash || (slot->hash == hash && slot->key.size == key.size &&
                            (!key.size || memcmp(slot->key.data, key.data, key.size) == 0)))
            return slot;
    }
}

static void grow(Map *map)
{
    Map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->slots = NEW_TABLE(map->arena, MapSlot, map->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].hash)
            *probe(map, old.slots[i].key, old.slots[i].hash) = old.slots[i];
    }
}

void *map_get(const Map *map, Span key)
{
    return map->count ? probe(map, key, key_hash(key))->value : NULL;
}

void **map_slot(Map *map, Span key)
{
    if (map->count * 4 >= map->capacity * 3)
        grow(map);
    uint64_t hash = key_hash(key);
    MapSlot *slot = probe(map, key, hash);
    if (!slot->hash) {
        *slot = (MapSlot){key, hash, NULL};
        map->count++;
    }
    return &slot->value;
}

bool map_add(Map *map, Span key)
{
    static char present;
    void **value = map_slot(map, key);
    bool added = !*value;
    if (added)
        *value = &present;
    return added;
}
