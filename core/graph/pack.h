/* Copies of several arrays in one allocation, each aligned for any type. */
#ifndef WEFT_CORE_PACK_H
#define WEFT_CORE_PACK_H

#include "base/util.h"

#include <stddef.h>
#include <string.h>

static inline size_t wf_packed_size(size_t size) {
    return wf_round_up(size, _Alignof(max_align_t));
}

/* Returns the copy, which is at `*end`, and moves that on by the packed size. */
static inline void *wf_pack(char **end, const void *data, size_t size) {
    void *copy = size ? memcpy(*end, data, size) : *end;
    *end += wf_packed_size(size);
    return copy;
}

#endif
