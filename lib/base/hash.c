#include "base/hash.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <string.h>

static uint64_t fold(uint64_t value)
{
    __extension__ unsigned __int128 product = (unsigned __int128)value * 0x9e3779b97f4a7c15U;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t hash64(Span bytes, uint64_t seed)
{
    uint64_t state = fold(seed ^ 0x243f6a8885a308d3U) + bytes.size;
    uint64_t word = 0;
    size_t at = 0;
    for (; bytes.size - at >= sizeof word; at += sizeof word) {
        memcpy(&word, bytes.data + at, sizeof word);
        state = fold(state ^ word);
    }
    word = 0;
    for (size_t i = bytes.size; i > at; i--)
        word = word << 8 | (unsigned char)bytes.data[i - 1];
    return fold(fold(state ^ word));
}

void sha256(Span bytes, uint8_t digest[SHA256_BYTES])
{
    struct sha256_ctx state;
    sha256_init(&state);
    if (bytes.size)
        sha256_update(&state, bytes.size, (const uint8_t *)bytes.data);
    sha256_digest(&state, SHA256_BYTES, digest);
}

char *sha256_hex(Arena *arena, Span bytes)
{
    uint8_t digest[SHA256_BYTES];
    sha256(bytes, digest);
    char *hex = NEW_ARRAY(arena, char, 2 * sizeof digest + 1);
    base16_encode_update(hex, sizeof digest, digest);
    return hex;
}
