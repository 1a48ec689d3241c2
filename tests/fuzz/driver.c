/* Stands in for libFuzzer where the compiler has none: runs each seed, then seeded mutations of it.
 * Usage: FUZZER ROUNDS SEED_FILE... */
#include "tests/fuzz/fuzz.h"

#include "base/platform.h"

#include <string.h>

static size_t change_byte(uint8_t *data, size_t size, size_t max_size, unsigned state) {
    (void)max_size;
    uint8_t *byte = &data[(size_t)rand_r(&state) % size];
    const uint8_t choices[] = {0,
                               UINT8_MAX,
                               (uint8_t)(*byte + 1),
                               (uint8_t)(*byte - 1),
                               (uint8_t)rand_r(&state),
                               data[(size_t)rand_r(&state) % size]};
    *byte = choices[(size_t)rand_r(&state) % sizeof choices];
    return rand_r(&state) % 16 == 0 ? 1 + (size_t)rand_r(&state) % size : size;
}

/* From memory of exactly that size, so that a sanitizer sees a read past the end. */
static void run_mutated(const wf_bytes *seed, unsigned changes, unsigned *state) {
    size_t size = seed->size;
    uint8_t *data = malloc(2 * size);
    FUZZ_CHECK(data);
    memcpy(data, seed->data, size);
    for (unsigned i = 0; i < changes; i++) {
        size = (LLVMFuzzerCustomMutator ? LLVMFuzzerCustomMutator : change_byte)(
            data, size, 2 * seed->size, (unsigned)rand_r(state));
    }
    uint8_t *exact = realloc(data, size);
    FUZZ_CHECK(exact);
    LLVMFuzzerTestOneInput(exact, size);
    free(exact);
}

int main(int count, char **arguments) {
    FUZZ_CHECK(count > 2);
    long rounds = strtol(arguments[1], NULL, 10);
    unsigned state = 1;
    for (int i = 2; i < count; i++) {
        wf_bytes seed = {0};
        FUZZ_CHECK(wf_read_file(arguments[i], SIZE_MAX, &seed) == WEFT_OK && seed.size > 0);
        for (long round = 0; round <= rounds; round++) {
            run_mutated(&seed, round ? 1 + (unsigned)rand_r(&state) % 3 : 0, &state);
        }
        wf_bytes_free(&seed);
    }
    printf("%ld inputs ran\n", (rounds + 1) * (count - 2));
    return 0;
}
