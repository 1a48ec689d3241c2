/* What the parts of a stand-in for OpenCL share. A vendor's file describes the device that
 * WEFT_CHIP names, and brings its compiler. */
#ifndef WEFT_TESTS_CHIPS_OPENCL_H
#define WEFT_TESTS_CHIPS_OPENCL_H

#include "tests/chips/report.h"

#include <stdbool.h>
#include <stdint.h>

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <CL/cl_ext.h>

/* Exports `function` under one of OpenCL's names, whose later parameters it need not declare. */
#define EXPORT(name, function)                                                                     \
    extern __typeof__(function) exported_##name __asm__(#name) __attribute__((alias(#function)));

/* The values are those that the vendor's driver gives. */
typedef struct chips_opencl_device {
    const char *name, *version, *driver_version, *extensions;
    uint32_t vendor_id, max_group_size;
    uint32_t wavefront_width;   /* AMD */
    uint32_t min_subgroup_size; /* Intel; the largest is 32 */
    bool has_images;
} chips_opencl_device;

chips_opencl_device chips_opencl_describe(const char *chip);

/* In opencl_device.c: the end of any of OpenCL's queries, and clGetDeviceInfo() for that device. */
cl_int chips_opencl_answer(const void *value, size_t size, size_t room, void *to, size_t *told);
cl_int chips_opencl_device_info(void *device, cl_uint query, size_t room, void *to, size_t *told);

/* Compiles the file at `kernel->path`, and sets the rest of `kernel`. Prints any errors. */
bool chips_opencl_compile(const char *chip, const char *options, chips_kernel *kernel);

/* In opencl_rocm.c. Returns a code object for the caller to free, or prints errors and gives null.
 */
char *chips_compile_for_rocm(const char *chip, const char *options, const char *text);

#endif
