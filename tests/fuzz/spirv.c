/* Whatever validates must translate or be refused, and SPIR-V that comes out must validate too. */
#include "compiler/features.h"
#include "tests/fuzz/fuzz.h"

#include "base/util.h"
#include "compiler/compiler.h"
#include "tests/compiler/targets.h"

#include <string.h>

/* The header's generator word, which nothing else reads. */
typedef struct choice {
    uint32_t variant : 7, target : 7, unchecked : 1, report_bounds : 1, specialised : 1;
    uint32_t constant : 3, format : 3, filter : 1, address : 1, value : 7;
} choice;

static wf_image_modes choose_modes(const wf_reflection *reflection, choice chosen) {
    wf_image_modes modes = {0};
    for (uint32_t n = 0; n < reflection->image_count; n++) {
        uint8_t declared = (uint8_t)reflection->images[n].info->format;
        modes.of[n] = (wf_image_mode){declared ? declared : WEFT_FORMAT_R8 + chosen.format % 6,
                                      .last_level = chosen.format % 3, .filter = chosen.filter,
                                      .address = chosen.address, .mip_filter = chosen.filter};
    }
    return modes;
}

static void generate(const wf_module *module, const wf_target *target, choice chosen) {
    const wf_reflection *reflection = wf_module_reflection(module);
    if (reflection->info.features & ~wf_usable_features(target->features)) {
        return; /* as the core would refuse it */
    }
    bool wide = target->features & WEFT_FEATURE_INT64;
    unsigned variant = chosen.variant & ~(wide ? 0 : WF_VARIANT_LARGE);
    const wf_image_modes modes = choose_modes(reflection, chosen);
    const wf_generate_options options = {.target = target, .variant = variant, .modes = &modes};
    wf_generated result;
    if (wf_module_generate(module, &options, &result) == WEFT_OK) {
        FUZZ_CHECK(result.calling.block_size <= WF_MAX_BLOCK_SIZE);
        if (result.language == WEFT_LANGUAGE_SPIRV &&
            wf_spirv_validate(result.code.data, result.code.size) != WEFT_OK) {
            fprintf(stderr, "%s\n", weft_last_error());
            FUZZ_CHECK(!"the output is valid");
        }
    }
    wf_bytes_free(&result.code);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (wf_spirv_validate(data, size) != WEFT_OK) {
        return 0;
    }
    choice chosen;
    memcpy(&chosen, data + FUZZ_GENERATOR_WORD * sizeof chosen, sizeof chosen);
    const weft_constant constant = {.id = chosen.constant, .integer = (int)chosen.value - 8};
    const weft_kernel_options options = {.constants = &constant,
                                         .constant_count = chosen.specialised,
                                         .unchecked = chosen.unchecked,
                                         .report_bounds = chosen.report_bounds};
    wf_module *module = NULL;
    if (wf_module_create(data, size, NULL, &options, &module) == WEFT_OK) {
        generate(module, &test_targets[chosen.target % WF_COUNT(test_targets)], chosen);
    }
    wf_module_destroy(module);
    return 0;
}
