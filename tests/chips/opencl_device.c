/* Answers clGetDeviceInfo() for the device that WEFT_CHIP names. */
#include "tests/chips/opencl.h"

#include <stdlib.h>
#include <string.h>

cl_int chips_opencl_answer(const void *value, size_t size, size_t room, void *to, size_t *told) {
    if (to && room < size) {
        return CL_INVALID_VALUE;
    }
    if (to) {
        memcpy(to, value, size);
    }
    if (told) {
        *told = size;
    }
    return CL_SUCCESS;
}

cl_int chips_opencl_device_info(void *device, cl_uint query, size_t room, void *to, size_t *told) {
#define TEXT(text) chips_opencl_answer(text, strlen(text) + 1, room, to, told)
#define VALUE(type, ...)                                                                           \
    chips_opencl_answer((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}), room, to, told)
    const chips_opencl_device chip = chips_opencl_describe(getenv("WEFT_CHIP"));
    switch (query) {
    case CL_DEVICE_NAME:
        return TEXT(chip.name);
    case CL_DEVICE_VERSION:
        return TEXT(chip.version);
    case CL_DRIVER_VERSION:
        return TEXT(chip.driver_version);
    case CL_DEVICE_EXTENSIONS:
        return TEXT(chip.extensions);
    case CL_DEVICE_PROFILE:
        return TEXT("FULL_PROFILE");
    case CL_DEVICE_PLATFORM:
        return VALUE(void *, device);
    case CL_DEVICE_TYPE:
        return VALUE(cl_ulong, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_VENDOR_ID:
        return VALUE(cl_uint, chip.vendor_id);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE:
        return VALUE(cl_bool, CL_TRUE);
    case CL_DEVICE_IMAGE_SUPPORT:
        return VALUE(cl_bool, chip.has_images);
    case CL_DEVICE_ADDRESS_BITS:
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return VALUE(cl_uint, 64);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        return VALUE(size_t, chip.max_group_size);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return VALUE(size_t, 1024, 1024, 1024);
    case CL_DEVICE_MAX_PARAMETER_SIZE:
        return VALUE(size_t, 1024);
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return VALUE(cl_ulong, 65536);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return VALUE(cl_ulong, 2ULL << 30);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return VALUE(cl_ulong, 16ULL << 30);
    case CL_DEVICE_SINGLE_FP_CONFIG:
        return VALUE(cl_ulong, CL_FP_DENORM);
    case CL_DEVICE_WAVEFRONT_WIDTH_AMD:
        return VALUE(cl_uint, chip.wavefront_width);
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
        return chip.min_subgroup_size == 8 ? VALUE(size_t, 8, 16, 32) : VALUE(size_t, 16, 32);
    default:
        return CL_INVALID_VALUE;
    }
}
