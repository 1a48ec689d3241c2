/* Whatever validates must translate or be refused, and SPIR-V that comes out must validate too. */
#include "tests/fuzz/fuzz.h"

#include "base/util.h"
#include "compiler/compiler.h"

#include <string.h>

enum { HEADER_WORDS = 5, GENERATOR_WORD = 2, BOUND_WORD = 3 };

static const wf_target targets[] = {
    {WEFT_LANGUAGE_SPIRV, WF_SPIRV_VERSION(1, 6), UINT64_MAX, 32, .max_push_size = 128},
    {WEFT_LANGUAGE_CUDA, WF_SPIRV_VERSION(1, 6), UINT64_MAX, 32, .sm = 90},
    {WEFT_LANGUAGE_HIP, WF_SPIRV_VERSION(1, 6), UINT64_MAX, 64, .gfx = 0x942},
    {WEFT_LANGUAGE_OPENCL, WF_SPIRV_VERSION(1, 6), UINT64_MAX, 1, .cpu = true},
};

static void generate(const wf_module *module, const wf_target *target, unsigned variant) {
    wf_bytes code = {0};
    wf_calling calling;
    if (wf_module_generate(module, target, variant, &code, &calling) == WEFT_OK) {
        FUZZ_CHECK(calling.block_size <= WF_MAX_BLOCK_SIZE);
        if (target->language == WEFT_LANGUAGE_SPIRV &&
            wf_spirv_validate(code.data, code.size) != WEFT_OK) {
            fprintf(stderr, "%s\n", weft_last_error());
            FUZZ_CHECK(!"the output is valid");
        }
    }
    wf_bytes_free(&code);
}

/* The header's generator word, which nothing else reads, picks the options. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (wf_spirv_validate(data, size) != WEFT_OK) {
        return 0;
    }
    uint32_t choice;
    memcpy(&choice, data + GENERATOR_WORD * sizeof choice, sizeof choice);
    const weft_constant constant = {.id = choice >> 12 & 7, .integer = (int8_t)(choice >> 24)};
    const weft_kernel_options options = {.constants = &constant,
                                         .constant_count = choice >> 15 & 1,
                                         .unchecked = choice >> 8 & 1,
                                         .report_bounds = choice >> 9 & 1};
    wf_module *module = NULL;
    if (wf_module_create(data, size, NULL, &options, &module) == WEFT_OK) {
        generate(module, &targets[0], choice % WF_VARIANT_COUNT);
        generate(module, &targets[1 + size / 4 % (WF_COUNT(targets) - 1)],
                 choice % WF_VARIANT_COUNT);
    }
    wf_module_destroy(module);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

/* Changes one word: changes to bytes rarely get past the validator. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    static const uint32_t edges[] = {0,  1,   2,       3,         4,        8,  16,
                                     64, 255, 1 << 16, INT32_MAX, 1U << 31, ~0U};
    (void)max_size;
    uint32_t *words = (uint32_t *)data;
    size_t count = size / sizeof *words;
    if (count <= HEADER_WORDS) {
        return size;
    }
    size_t at = HEADER_WORDS + (size_t)rand_r(&seed) % (count - HEADER_WORDS);
    uint32_t random = (uint32_t)rand_r(&seed);
    const uint32_t choices[] = {edges[random % WF_COUNT(edges)], random % (words[BOUND_WORD] | 1),
                                words[at] + random % 9 - 4, words[at] ^ 1U << random % 10,
                                words[wf_min(at + random % 64, count - 1)]};
    words[at] = choices[(size_t)rand_r(&seed) % WF_COUNT(choices)];
    if (rand_r(&seed) % 4 == 0) {
        words[GENERATOR_WORD] = (uint32_t)rand_r(&seed) * 2654435761U;
    }
    return size;
}
