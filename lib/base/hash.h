/* Hashes. Both are stored in users' files, so neither may change. */
#ifndef CTX_BASE_HASH_H
#define CTX_BASE_HASH_H

#include "base/str.h"

enum { SHA256_BYTES = 32 };

/* Quick, for tables and for noticing damage; no defence against a chosen collision. */
uint64_t hash64(Span bytes, uint64_t seed);

/* For identity. */
void sha256(Span bytes, uint8_t digest[SHA256_BYTES]);
NEVER_NULL char *sha256_hex(Arena *arena, Span bytes);

#endif
