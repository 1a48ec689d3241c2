/* The input takes the place of a cache entry: first as the whole file, which the checksum must
 * reject, and then under a good checksum, so that it reaches the reader of an entry's parts. */
#include "tests/fuzz/fuzz.h"

#include "base/cache.h"
#include "base/platform.h"
#include "core/kernel/source.h"

#include <glob.h>

static void replace_the_only_entry(const uint8_t *data, size_t size) {
    wf_bytes pattern = {0};
    glob_t found;
    wf_bytes_printf(&pattern, "%s/*/*", getenv("WEFT_CACHE_DIR"));
    FUZZ_CHECK(glob(pattern.data, 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        FUZZ_CHECK(wf_replace_file(found.gl_pathv[i], data, size) == WEFT_OK);
    }
    globfree(&found);
    wf_bytes_free(&pattern);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FUZZ_CHECK(getenv("WEFT_CACHE_DIR"));
    const wf_digest key = {1, 2};
    wf_bytes entry = {0};
    wf_bytes loaded = {0}, consulted = {0};
    wf_bytes_append(&entry, data, size);
    wf_cache_store(key, &entry);
    if (wf_cached_spirv(key, &loaded, &consulted)) {
        FUZZ_CHECK(loaded.size + sizeof(size_t) <= size);
    }
    wf_bytes_free(&loaded);
    wf_bytes_free(&consulted);
    replace_the_only_entry(data, size);
    FUZZ_CHECK(!wf_cache_load(key, &loaded) && loaded.size == 0);
    wf_bytes_free(&entry);
    return 0;
}
