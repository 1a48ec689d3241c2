/* What opencl.c needs of one vendor: the device that WEFT_CHIP names, and its compiler. */
#ifndef WEFT_TESTS_CHIPS_OPENCL_H
#define WEFT_TESTS_CHIPS_OPENCL_H

#include "tests/chips/report.h"

#include <stdbool.h>
#include <stdint.h>

/* The values are those that the vendor's driver gives. */
typedef struct chips_opencl_device {
    const char *name, *version, *driver_version, *extensions;
    uint32_t vendor_id, max_group_size;
    uint32_t wavefront_width;   /* AMD */
    uint32_t min_subgroup_size; /* Intel; the largest is 32 */
    bool has_images;
} chips_opencl_device;

chips_opencl_device chips_opencl_describe(const char *chip);

/* Compiles the file at `kernel->path`, and sets the rest of `kernel`. Prints any errors. */
bool chips_opencl_compile(const char *chip, const char *options, chips_kernel *kernel);

#endif
