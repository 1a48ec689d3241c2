/* AMD's GPUs for opencl.c, compiled through comgr as ROCm's OpenCL does it. */
#include "tests/chips/code_object.h"
#include "tests/chips/opencl.h"

#include <amd_comgr/amd_comgr.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

chips_opencl_device chips_opencl_describe(const char *chip) {
    return (chips_opencl_device){
        .name = chip,
        .version = "OpenCL 2.0 ",
        .driver_version = "3635.0 (HSA1.1,LC)",
        .extensions = "cl_khr_fp64 cl_khr_int64_base_atomics cl_khr_int64_extended_atomics "
                      "cl_khr_fp16 cl_amd_device_attribute_query cl_khr_subgroups",
        .vendor_id = 0x1002,
        .max_group_size = 256,
        .wavefront_width = strncmp(chip, "gfx9", 4) == 0 ? 64 : 32,
        .has_images = true,
    };
}

/* The contents of the set's first item of a kind, with a NUL after them. */
static char *take(amd_comgr_data_set_t set, amd_comgr_data_kind_t kind) {
    amd_comgr_data_t data;
    size_t size = 0;
    if (amd_comgr_action_data_get_data(set, kind, 0, &data) != AMD_COMGR_STATUS_SUCCESS) {
        chips_fail("comgr has given no output");
    }
    amd_comgr_get_data(data, &size, NULL);
    char *bytes = calloc(size + 1, 1);
    amd_comgr_get_data(data, &size, bytes);
    amd_comgr_release_data(data);
    return bytes;
}

static amd_comgr_data_set_t wrap_source(const char *text) {
    amd_comgr_data_t source;
    amd_comgr_data_set_t set;
    amd_comgr_create_data(AMD_COMGR_DATA_KIND_SOURCE, &source);
    amd_comgr_set_data(source, strlen(text), text);
    amd_comgr_set_data_name(source, "kernel.cl");
    amd_comgr_create_data_set(&set);
    amd_comgr_data_set_add(set, source);
    amd_comgr_release_data(source);
    return set;
}

char *chips_compile_for_rocm(const char *chip, const char *options, const char *text) {
    static const amd_comgr_action_kind_t steps[] = {
        AMD_COMGR_ACTION_COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC,
        AMD_COMGR_ACTION_CODEGEN_BC_TO_RELOCATABLE,
        AMD_COMGR_ACTION_LINK_RELOCATABLE_TO_EXECUTABLE,
    };
    /* conda-forge's comgr cannot load its precompiled header, so clang's plain one serves. */
    const char *flags[] = {"-O3", "-w", "-include", OPENCL_C_HEADER};
    char isa[64];
    snprintf(isa, sizeof isa, "amdgcn-amd-amdhsa--%s", chip);
    amd_comgr_action_info_t info;
    amd_comgr_create_action_info(&info);
    amd_comgr_action_info_set_isa_name(info, isa);
    amd_comgr_action_info_set_language(info, strstr(options, "CL1.2")
                                                 ? AMD_COMGR_LANGUAGE_OPENCL_1_2
                                                 : AMD_COMGR_LANGUAGE_OPENCL_2_0);
    amd_comgr_action_info_set_logging(info, true);
    amd_comgr_data_set_t set = wrap_source(text);
    bool built = true;
    for (size_t i = 0; built && i < sizeof steps / sizeof *steps; i++) {
        bool links = steps[i] == AMD_COMGR_ACTION_LINK_RELOCATABLE_TO_EXECUTABLE;
        amd_comgr_data_set_t input = set;
        amd_comgr_create_data_set(&set);
        amd_comgr_action_info_set_option_list(info, flags,
                                              links ? 0 : sizeof flags / sizeof *flags);
        built = amd_comgr_do_action(steps[i], info, input, set) == AMD_COMGR_STATUS_SUCCESS;
        amd_comgr_destroy_data_set(input);
    }
    char *output = take(set, built ? AMD_COMGR_DATA_KIND_EXECUTABLE : AMD_COMGR_DATA_KIND_LOG);
    if (!built) {
        fputs(output, stderr);
        free(output);
    }
    amd_comgr_destroy_data_set(set);
    amd_comgr_destroy_action_info(info);
    return built ? output : NULL;
}

bool chips_opencl_compile(const char *chip, const char *options, chips_kernel *kernel) {
    size_t size = 0;
    char *text = chips_read_file(kernel->path, &size);
    char *image = chips_compile_for_rocm(chip, options, text);
    bool built = image != NULL;
    if (built) {
        chips_read_code_object(image, kernel);
    }
    free(image);
    free(text);
    return built;
}
