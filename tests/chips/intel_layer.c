/* A layer for the OpenCL loader that makes Intel's CPU runtime pass for the GPU that WEFT_CHIP
 * names. Weft then chooses that GPU's tiles and built-in functions, and the CPU computes their
 * results. intel_matrix.cl stands in for the matrix units. */
#include "tests/chips/opencl.h"

#include <CL/cl_layer.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_icd_dispatch driver, disguised;

static cl_int get_device_info(cl_device_id device, cl_device_info query, size_t room, void *to,
                              size_t *told) {
    switch (query) {
    case CL_DEVICE_TYPE:
    case CL_DEVICE_NAME:
    case CL_DEVICE_VENDOR_ID:
    case CL_DEVICE_EXTENSIONS:
    case CL_DEVICE_IMAGE_SUPPORT:
    case CL_DEVICE_LOCAL_MEM_SIZE:
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
        return chips_opencl_device_info(device, query, room, to, told);
    default:
        return driver.clGetDeviceInfo(device, query, room, to, told);
    }
}

static cl_program create_program(cl_context context, cl_uint count, const char **texts,
                                 const size_t *sizes, cl_int *result) {
    if (count != 1) {
        chips_fail("a program must come as one text");
    }
    char model[PATH_MAX] = "";
    if (strstr(texts[0], "_matrix_mad_")) {
        snprintf(model, sizeof model, "#define MODEL_LANES %u\n#include \"" MODEL_PATH "\"\n",
                 chips_opencl_describe(getenv("WEFT_CHIP")).min_subgroup_size);
    }
    return driver.clCreateProgramWithSource(context, 2, (const char *[]){model, texts[0]},
                                            (size_t[]){0, sizes[0]}, result);
}

/* Drops the options that only the GPU's compiler has. Weft gives them last. */
static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*notify)(cl_program, void *), void *data) {
    const char *own = strstr(options, " -cl-intel-");
    char *common = strndup(options, own ? (size_t)(own - options) : strlen(options));
    cl_int result = driver.clBuildProgram(program, count, devices, common, notify, data);
    free(common);
    return result;
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret) {
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    return param_name == CL_LAYER_API_VERSION
               ? chips_opencl_answer(&version, sizeof version, param_value_size, param_value,
                                     param_value_size_ret)
               : CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret) {
    const cl_uint known = sizeof driver / sizeof(void *);
    *num_entries_ret = num_entries < known ? num_entries : known;
    memcpy(&driver, target_dispatch, *num_entries_ret * sizeof(void *));
    disguised = driver;
    disguised.clGetDeviceInfo = get_device_info;
    disguised.clCreateProgramWithSource = create_program;
    disguised.clBuildProgram = build_program;
    *layer_dispatch_ret = &disguised;
    return CL_SUCCESS;
}
