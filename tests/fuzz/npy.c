/* The input is a .npy file. */
#include "tests/fuzz/fuzz.h"

#include "io/npy.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    wf_array array = {.data = malloc(size + !size), .size = size};
    FUZZ_CHECK(array.data);
    memcpy(array.data, data, size);
    if (wf_npy_unpack("fuzzed.npy", &array) == WF_EXIT_DONE) {
        FUZZ_CHECK(array.size < size);
        FUZZ_CHECK(!array.typed || array.size % weft_type_size(array.type) == 0);
    }
    wf_array_free(&array);
    return 0;
}
