/* 128-bit hashes, for cache keys and checksums. */
#ifndef WEFT_BASE_DIGEST_H
#define WEFT_BASE_DIGEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct wf_digest {
    uint64_t low, high;
} wf_digest;

wf_digest wf_digest_of(const void *data, size_t size);
/* Adds an item to a digest. Boundaries count, so "ab" and "c" differ from "a" and "bc". */
void wf_digest_add(wf_digest *digest, const void *data, size_t size);
/* Null and "" give different digests. */
void wf_digest_add_text(wf_digest *digest, const char *text);

static inline bool wf_digest_equal(wf_digest a, wf_digest b) {
    return a.low == b.low && a.high == b.high;
}

#endif
