#include "base/digest.h"

#include <string.h>
#include <xxhash.h>

wf_digest wf_digest_of(const void *data, size_t size) {
    XXH128_hash_t hash = XXH3_128bits(data, size);
    return (wf_digest){hash.low64, hash.high64};
}

void wf_digest_add(wf_digest *digest, const void *data, size_t size) {
    wf_digest pair[2] = {*digest, wf_digest_of(data, size)};
    *digest = wf_digest_of(pair, sizeof pair);
}

void wf_digest_add_text(wf_digest *digest, const char *text) {
    wf_digest_add(digest, text, text ? strlen(text) + 1 : 0);
}
