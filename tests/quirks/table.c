/* The table in backends/quirks.c, against the names that real drivers report. */
#include "backends/quirks.h"
#include "conformance/harness/harness.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

static bool is_a_case(const char *name) {
    for (const wf_group *group = wf_groups; group->name; group++) {
        for (const wf_case *item = group->cases; item->name; item++) {
            char full[256];
            snprintf(full, sizeof full, "%s/%s", group->name, item->name);
            if (strcmp(full, name) == 0) {
                return true;
            }
        }
    }
    return false;
}

static void each_quirk_names_a_conformance_case(void **state) {
    (void)state;
    wf_quirks listed = 0;
    for (const wf_quirk_entry *entry = wf_quirk_table; entry->quirk; entry++) {
        listed |= entry->quirk;
        if (!is_a_case(entry->test)) {
            fail_msg("the suite has no case %s", entry->test);
        }
    }
    assert_int_equal(listed, WF_ALL_QUIRKS);
}

static const wf_target vulkan = {.language = WEFT_LANGUAGE_SPIRV};
static const wf_target gles = {.language = WEFT_LANGUAGE_SPIRV,
                               .cross_compiler = WF_CROSS_COMPILER_SPIRV_CROSS};
static const wf_target webgpu = {.language = WEFT_LANGUAGE_SPIRV,
                                 .cross_compiler = WF_CROSS_COMPILER_NAGA};
static const wf_target opencl = {.language = WEFT_LANGUAGE_OPENCL};

#define NEGATIONS WF_QUIRK_WIDENS_SMALL_NEGATIONS
#define LOOPS WF_QUIRK_LIMITS_LOOPS
#define FOLDS WF_QUIRK_FOLDS_FLOAT_IDENTITIES

static const struct {
    const wf_target *target;
    const char *name, *driver;
    wf_quirks has, lacks;
} devices[] = {
    {&vulkan, "NVIDIA H100", "NVIDIA 580.178.04", NEGATIONS, WF_QUIRK_MOVES_BUFFER_LOADS | FOLDS},
    {&vulkan, "NVIDIA GeForce RTX 9090", "NVIDIA 999.1", NEGATIONS, LOOPS},
    {&gles, "NVIDIA H100/PCIe/SSE2", "OpenGL ES 3.2 NVIDIA 580.178.04", WF_QUIRK_MOVES_BUFFER_LOADS,
     WF_QUIRK_COARSE_ASIN},
    {&vulkan, "NVIDIA GeForce RTX 3060 (NVK GA106)", "NVK Mesa 25.0.7", FOLDS, NEGATIONS},
    {&vulkan, "AMD Radeon RX 7900 XTX (RADV NAVI31)", "radv Mesa 22.3.6", FOLDS, NEGATIONS | LOOPS},
    {&vulkan, "llvmpipe (LLVM 15.0.6, 256 bits)", "llvmpipe Mesa 22.3.6 (LLVM 15.0.6)", LOOPS,
     NEGATIONS | WF_QUIRK_COARSE_ASIN},
    {&webgpu, "llvmpipe (LLVM 15.0.6, 256 bits)", "wgpu-native on Mesa 22.3.6", LOOPS, NEGATIONS},
    {&gles, "llvmpipe (LLVM 15.0.6, 256 bits)", "OpenGL ES 3.2 Mesa 22.3.6",
     LOOPS | WF_QUIRK_COARSE_ASIN, WF_QUIRK_MOVES_BUFFER_LOADS},
    {&vulkan, "llvmpipe (LLVM 15.0.6, 256 bits)", "version 0x1", LOOPS | FOLDS, NEGATIONS},
    {&vulkan, "llvmpipe (LLVM 40.1.1, 256 bits)", "llvmpipe Mesa 31.0.0", FOLDS, LOOPS},
    {&gles, "Adreno (TM) 740", "OpenGL ES 3.2 V@0676.0", 0, WF_ALL_QUIRKS},
    {&opencl, "AMD EPYC", "Intel(R) OpenCL 2026.22", WF_QUIRK_WRONG_SIGN_OF_NEGATIONS, NEGATIONS},
    {&opencl, "pthread-skylake-Intel(R) Xeon(R)", "Portable Computing Language 3.1", 0,
     WF_QUIRK_WRONG_SIGN_OF_NEGATIONS},
};

static void drivers_get_their_own_quirks(void **state) {
    (void)state;
    for (size_t i = 0; i < WF_LENGTH(devices); i++) {
        weft_device_info info = {0};
        snprintf(info.name, sizeof info.name, "%s", devices[i].name);
        snprintf(info.driver, sizeof info.driver, "%s", devices[i].driver);
        wf_quirks quirks = wf_device_quirks(&info, devices[i].target);
        if (devices[i].has & ~quirks || devices[i].lacks & quirks) {
            fail_msg("%s with %s has the quirks %#x", info.name, info.driver, quirks);
        }
    }
}

static void offline_targets_get_those_of_their_chip(void **state) {
    (void)state;
    assert_int_equal(wf_offline_quirks(&(wf_target){.language = WEFT_LANGUAGE_CUDA, .sm = 80}),
                     NEGATIONS | WF_QUIRK_COMPARES_BY_RANGE);
    assert_int_equal(wf_offline_quirks(&(wf_target){.language = WEFT_LANGUAGE_HIP, .gfx = 0x942}),
                     WF_QUIRK_NARROWS_DIVISIONS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_quirk_names_a_conformance_case),
        cmocka_unit_test(drivers_get_their_own_quirks),
        cmocka_unit_test(offline_targets_get_those_of_their_chip),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
