/* The kernel cache on disk. It only ever saves time: whatever goes wrong with it is a miss. */
#ifndef WEFT_BASE_CACHE_H
#define WEFT_BASE_CACHE_H

#include "base/bytes.h"
#include "base/digest.h"

bool wf_cache_enabled(void);
/* Starts a key from the kind of entry and the identity of this build of Weft. */
wf_digest wf_cache_key(const char *kind);
/* `entry` starts empty, and is empty after a miss. */
bool wf_cache_load(wf_digest key, wf_bytes *entry);
void wf_cache_store(wf_digest key, const wf_bytes *entry);

#endif
