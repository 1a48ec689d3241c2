/* One target of each kind that the compiler treats differently. */
#ifndef WEFT_TESTS_COMPILER_TARGETS_H
#define WEFT_TESTS_COMPILER_TARGETS_H

#include "backends/backend.h"

#define ALL .spirv_version = WF_SPIRV_VERSION(1, 6), .features = UINT64_MAX
#define OLDER WEFT_LANGUAGE_SPIRV, WF_SPIRV_VERSION(1, 3)
#define SUBGROUPS (2 * WEFT_FEATURE_SUBGROUP_ROTATE - WEFT_FEATURE_SUBGROUP_BASIC)

static const wf_target test_targets[] = {
    {WEFT_LANGUAGE_SPIRV, ALL, .subgroup_size = 32, .max_push_size = 128},
    {OLDER, ~WEFT_FEATURE_SHARED_LAYOUT, 8, .max_push_size = 8, .cpu = true},
    {OLDER, WF_CROSS_COMPILED_FEATURES | SUBGROUPS, 32,
     .cross_compiler = WF_CROSS_COMPILER_SPIRV_CROSS},
    {OLDER, WF_CROSS_COMPILED_FEATURES, 1, .max_push_size = 128,
     .cross_compiler = WF_CROSS_COMPILER_NAGA},
    {WEFT_LANGUAGE_CUDA, ALL, .subgroup_size = 32, .sm = 90, .dependent_launch = true},
    {WEFT_LANGUAGE_CUDA, ALL, .subgroup_size = 32, .sm = 75},
    {WEFT_LANGUAGE_HIP, ALL, .subgroup_size = 64, .gfx = 0x942},
    {WEFT_LANGUAGE_HIP, ALL, .subgroup_size = 32, .gfx = 0x1100},
    {WEFT_LANGUAGE_OPENCL, ALL, .subgroup_size = 1, .cpu = true},
    {WEFT_LANGUAGE_OPENCL, ALL, .subgroup_size = 32, .sm = 90, .subgroups = WF_SUBGROUPS_PTX},
    {WEFT_LANGUAGE_OPENCL, ALL, .subgroup_size = 16, .subgroups = WF_SUBGROUPS_INTEL},
    {WEFT_LANGUAGE_OPENCL, ALL, .subgroup_size = 64, .subgroups = WF_SUBGROUPS_AMDGCN, .gfx = 0x90a,
     .native_half = true},
};

#endif
