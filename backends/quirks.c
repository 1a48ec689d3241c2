#include "backends/quirks.h"

#include "base/architecture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NOT_FIXED 0
#define MESA_26_2 WF_MESA_VERSION(26, 2)

/* Faults were seen on NVIDIA 580, Mesa 22.3 and 26.2, PoCL 3.1, Intel's CPU runtime of 2026, and
 * the SwiftShader of Chromium 156. */
const wf_quirk_entry wf_quirk_table[] = {
    {WF_QUIRK_WIDENS_SMALL_NEGATIONS, WF_DRIVER_NVIDIA, WF_INPUT_SPIRV | WF_INPUT_C,
     "found_at_random/widening_a_negated_short", NOT_FIXED},
    {WF_QUIRK_COMPARES_BY_RANGE, WF_DRIVER_NVIDIA, WF_INPUT_SPIRV | WF_INPUT_C,
     "ops_expression/ieee_f32", NOT_FIXED},
    {WF_QUIRK_MERGES_HALF_CONVERSIONS, WF_DRIVER_NVIDIA, WF_INPUT_SPIRV | WF_INPUT_ESSL,
     "c_library/small_floats", NOT_FIXED},
    {WF_QUIRK_INVERTS_FLOAT_COMPARISONS, WF_DRIVER_NVIDIA, WF_INPUT_ESSL,
     "ops_expression/operators", NOT_FIXED},
    {WF_QUIRK_LOSES_COMPONENT_STORES, WF_DRIVER_NVIDIA, WF_INPUT_ESSL,
     "found_at_random/faults_of_glsl_compilers", NOT_FIXED},
    {WF_QUIRK_MOVES_BUFFER_LOADS, WF_DRIVER_NVIDIA, WF_INPUT_ESSL, "bounds/overlapping_views",
     NOT_FIXED},
    {WF_QUIRK_SLOW_SUBGROUP_BARRIERS, WF_DRIVER_NVIDIA, WF_INPUT_ESSL, "subgroup/control_flow",
     NOT_FIXED},

    {WF_QUIRK_WRONG_SIGN_OF_NEGATIONS, WF_DRIVER_INTEL_CPU, WF_INPUT_C,
     "found_at_random/shifting_a_negation_to_its_sign", NOT_FIXED},
    {WF_QUIRK_ENDS_BARRIER_LOOPS_EARLY, WF_DRIVER_INTEL_CPU, WF_INPUT_C, "early_return/from_a_loop",
     NOT_FIXED},

    {WF_QUIRK_ASSUMES_UNIFORM_BRANCHES, WF_DRIVER_POCL, WF_INPUT_C, "early_return/from_a_loop",
     NOT_FIXED},

    /* Seen in ROCm 6.3's machine code, on the emulator. LLVM's pull requests 119325, 196418, 201186
     * and 202753 each fix a part. */
    {WF_QUIRK_NARROWS_DIVISIONS, WF_DRIVER_AMD, WF_INPUT_C,
     "found_at_random/narrow_division_32_bits", NOT_FIXED},

    {WF_QUIRK_FOLDS_FLOAT_IDENTITIES, WF_DRIVER_MESA, WF_INPUT_SPIRV | WF_INPUT_ESSL,
     "float/nan_infinity_and_zero", NOT_FIXED},
    {WF_QUIRK_WRONG_BIT_SCANS_AND_SIGNS, WF_DRIVER_MESA, WF_INPUT_SPIRV | WF_INPUT_ESSL,
     "found_at_random/highest_bit_of_a_converted_float", NOT_FIXED},
    {WF_QUIRK_MISCOMPILES_CONSTANT_BITS, WF_DRIVER_MESA, WF_INPUT_ESSL,
     "found_at_random/faults_of_glsl_compilers", NOT_FIXED},
    {WF_QUIRK_COARSE_ASIN, WF_DRIVER_MESA, WF_INPUT_ESSL, "float/transcendental_32_bits",
     NOT_FIXED},

    {WF_QUIRK_LIMITS_LOOPS, WF_DRIVER_LLVMPIPE, WF_INPUT_ANY, "dispatch/long_loop", MESA_26_2},
    {WF_QUIRK_REUSES_READONLY_LOADS, WF_DRIVER_LLVMPIPE, WF_INPUT_SPIRV | WF_INPUT_ESSL,
     "found_at_random/faults_of_glsl_compilers", MESA_26_2},
    {WF_QUIRK_OVERWRITES_LOOP_RESULTS, WF_DRIVER_LLVMPIPE, WF_INPUT_SPIRV | WF_INPUT_ESSL,
     "found_at_random/results_of_a_divergent_loop", MESA_26_2},
    {WF_QUIRK_TRUNCATES_DOUBLE_TIES, WF_DRIVER_LLVMPIPE, WF_INPUT_SPIRV, "float/64_bits",
     NOT_FIXED},
    {WF_QUIRK_LOADS_WHILE_INACTIVE, WF_DRIVER_LLVMPIPE, WF_INPUT_SPIRV, "pointer/list_with_null",
     NOT_FIXED},
    {WF_QUIRK_LOSES_LANES_AT_SUBGROUP_BARRIERS, WF_DRIVER_LLVMPIPE, WF_INPUT_SPIRV,
     "subgroup/control_flow", NOT_FIXED},
    {WF_QUIRK_ROUNDS_SUBGROUP_COUNT_DOWN, WF_DRIVER_LLVMPIPE, WF_INPUT_SPIRV, "subgroup/shuffle",
     MESA_26_2},
    {WF_QUIRK_WRONG_SUBGROUP_IDS_IN_ROWS, WF_DRIVER_LLVMPIPE, WF_INPUT_SPIRV,
     "subgroup/group_of_several_rows", MESA_26_2},
    {WF_QUIRK_LOOPS_IN_UNUSED_LANES, WF_DRIVER_LLVMPIPE, WF_INPUT_SPIRV | WF_INPUT_ESSL,
     "subgroup/control_flow", MESA_26_2},

    {WF_QUIRK_ROUNDS_UNSIGNED_TWICE, WF_DRIVER_SWIFTSHADER, WF_INPUT_SPIRV,
     "integer/bit_operations", NOT_FIXED},
    {WF_QUIRK_TAKES_SIGN_FROM_TYPES, WF_DRIVER_SWIFTSHADER, WF_INPUT_SPIRV,
     "integer/constant_operands", NOT_FIXED},
    {WF_QUIRK_MISPACKS_SPECIAL_HALVES, WF_DRIVER_SWIFTSHADER, WF_INPUT_SPIRV, "ops_map/rounding",
     NOT_FIXED},
    {WF_QUIRK_FUNCTIONS_LOSE_NAN, WF_DRIVER_SWIFTSHADER, WF_INPUT_SPIRV,
     "ops_expression/functions_f32", NOT_FIXED},
    {WF_QUIRK_WRONG_ALL_EQUAL_OF_VECTORS, WF_DRIVER_SWIFTSHADER, WF_INPUT_SPIRV,
     "subgroup/vote_and_ballot", NOT_FIXED},
    {WF_QUIRK_CHOKES_ON_UNROLLED_LOOPS, WF_DRIVER_SWIFTSHADER, WF_INPUT_SPIRV,
     "ops_attention/head_size_64", NOT_FIXED},

    /* From AMD's documents. It has not been seen on hardware. */
    {WF_QUIRK_MATRIX_FLUSHES_HALVES, WF_DRIVER_CDNA2, WF_INPUT_C | WF_INPUT_SPIRV,
     "ops_matmul/subnormal_halves", NOT_FIXED},
    {0},
};

static bool mentions(const weft_device_info *info, const char *word) {
    return strstr(info->name, word) || strstr(info->driver, word);
}

static bool has_driver(const weft_device_info *info, wf_driver_family driver) {
    switch (driver) {
    case WF_DRIVER_NVIDIA:
        return (info->vendor_id == WF_VENDOR_NVIDIA || mentions(info, "NVIDIA")) &&
               !mentions(info, "NVK");
    case WF_DRIVER_MESA:
        return mentions(info, "Mesa") || mentions(info, "llvmpipe");
    case WF_DRIVER_LLVMPIPE:
        return mentions(info, "llvmpipe");
    case WF_DRIVER_AMD:
        return info->vendor_id == WF_VENDOR_AMD;
    case WF_DRIVER_CDNA2:
        return strncmp(info->architecture, "gfx90a", strlen("gfx90a")) == 0;
    case WF_DRIVER_INTEL_CPU:
        return info->type == WEFT_DEVICE_CPU && strstr(info->driver, "Intel");
    case WF_DRIVER_POCL:
        return mentions(info, "Portable Computing Language");
    case WF_DRIVER_SWIFTSHADER:
        return mentions(info, "SwiftShader");
    }
    return false;
}

/* Reads a string such as "OpenGL ES 3.2 Mesa 22.3.6". Returns 0 if it has no such version. */
static unsigned mesa_version(const char *driver) {
    const char *mesa = strstr(driver, "Mesa ");
    char *end = NULL;
    unsigned major = mesa ? (unsigned)strtoul(mesa + strlen("Mesa "), &end, 10) : 0;
    return major && *end == '.' ? WF_MESA_VERSION(major, (unsigned)strtoul(end + 1, NULL, 10)) : 0;
}

static unsigned input_of(const wf_target *target) {
    if (target->language != WEFT_LANGUAGE_SPIRV) {
        return WF_INPUT_C;
    }
    return target->cross_compiler == WF_CROSS_COMPILER_SPIRV_CROSS ? WF_INPUT_ESSL : WF_INPUT_SPIRV;
}

wf_quirks wf_device_quirks(const weft_device_info *info, const wf_target *target) {
    const char *ignore = getenv("WEFT_IGNORE_QUIRKS");
    if (ignore && strcmp(ignore, "1") == 0) {
        return 0;
    }
    unsigned inputs = target ? input_of(target) : WF_INPUT_ANY;
    unsigned version = mesa_version(info->driver);
    wf_quirks quirks = 0;
    for (const wf_quirk_entry *entry = wf_quirk_table; entry->quirk; entry++) {
        bool fixed = entry->fixed_in && version >= entry->fixed_in;
        if (entry->inputs & inputs && !fixed && has_driver(info, entry->driver)) {
            quirks |= entry->quirk;
        }
    }
    return quirks;
}

wf_quirks wf_offline_quirks(const wf_target *target) {
    weft_device_info implied = {.vendor_id = target->sm    ? WF_VENDOR_NVIDIA
                                             : target->gfx ? WF_VENDOR_AMD
                                                           : 0};
    snprintf(implied.architecture, sizeof implied.architecture, "gfx%x", target->gfx);
    return wf_device_quirks(&implied, target);
}
