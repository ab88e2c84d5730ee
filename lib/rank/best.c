#include "rank/best.h"

Best best_new(Arena *arena, size_t wanted)
{
    return (Best){arena, wanted, INT64_MIN, .trim_at = 2 * wanted};
}

/* Quickselect: puts the higher scores before `place` and the lower after it. */
static int64_t score_at(Scored *items, ptrdiff_t count, ptrdiff_t place)
{
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        int64_t pivot = items[low + (high - low) / 2].score;
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (items[left].score > pivot)
                left++;
            while (items[right].score < pivot)
                right--;
            if (left <= right) {
                Scored swapped = items[left];
                items[left++] = items[right];
                items[right--] = swapped;
            }
        }
        low = place > right ? left : low;
        high = place < left ? right : high;
    }
    return items[place].score;
}

void best_trim(Best *best)
{
    if (best->kept.count <= best->wanted)
        return;
    Scored *items = best->kept.items;
    best->floor = score_at(items, (ptrdiff_t)best->kept.count, (ptrdiff_t)best->wanted - 1);
    size_t count = best->wanted;
    for (size_t i = count; i < best->kept.count; i++) {
        if (items[i].score == best->floor)
            items[count++] = items[i];
    }
    best->kept.count = count;
    best->trim_at = 2 * count;
}
