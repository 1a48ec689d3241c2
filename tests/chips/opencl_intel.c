/* Intel's GPUs for opencl.c, by the names that ocloc, the driver's offline compiler, has for them.
 */
#include "tests/chips/opencl.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define COMMON                                                                                     \
    "cl_khr_fp16 cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_intel_subgroups "      \
    "cl_intel_required_subgroup_size"
#define MATRICES " cl_intel_subgroup_matrix_multiply_accumulate"

chips_opencl_device chips_opencl_describe(const char *chip) {
    bool pvc = strcmp(chip, "pvc") == 0, dg2 = strncmp(chip, "dg2", 3) == 0;
    return (chips_opencl_device){
        .name = chip,
        /* Debian 12's ocloc fails on its own header as OpenCL C 3.0 for a chip with no images. */
        .version = pvc ? "OpenCL 2.1 NEO" : "OpenCL 3.0 NEO",
        .driver_version = "22.43",
        .extensions = pvc   ? COMMON MATRICES " cl_khr_fp64"
                      : dg2 ? COMMON MATRICES
                            : COMMON,
        .vendor_id = 0x8086,
        .max_group_size = pvc || dg2 ? 1024 : 512,
        .min_subgroup_size = pvc ? 16 : 8,
        .has_images = !pvc,
    };
}

static unsigned number_after(const char *text, const char *key) {
    const char *at = strstr(text, key);
    return at ? (unsigned)strtoul(at + strlen(key), NULL, 10) : 0;
}

/* A binary describes its kernel in YAML. It gives the registers and buffers of a hardware thread,
 * which runs one subgroup, unless a buffer is marked as each invocation's own. */
static void read_description(const char *yaml, unsigned register_words, chips_kernel *kernel) {
    unsigned lanes = number_after(yaml, "simd_size:");
    if (lanes == 0) {
        chips_fail("ocloc's binary does not describe its kernel");
    }
    kernel->registers = number_after(yaml, "grf_count:") * register_words / lanes;
    const char *at = strstr(yaml, "per_thread_memory_buffers:");
    for (const char *end = strstr(yaml, "kernels_misc_info:");
         at && (at = strstr(at, " size:")) && (!end || at < end); at++) {
        const char *next_line = at + strcspn(at, "\n");
        bool own = strncmp(next_line + strspn(next_line, "\n "), "is_simt_thread", 14) == 0;
        kernel->spilled += number_after(at, " size:") / (own ? 1 : lanes);
    }
}

bool chips_opencl_compile(const char *chip, const char *options, chips_kernel *kernel) {
    char output[PATH_MAX + 4];
    snprintf(output, sizeof output, "%s.bin", kernel->path);
    const char *const command[] = {"ocloc", "compile",           "-q",       "-device", chip,
                                   "-file", kernel->path,        "-options", options,   "--format",
                                   "zebin", "-output_no_suffix", "-output",  output,    NULL};
    pid_t child = 0;
    int status = -1;
    if (posix_spawnp(&child, "ocloc", NULL, NULL, (char *const *)command, environ) != 0 ||
        waitpid(child, &status, 0) != child || status != 0) {
        return false;
    }
    size_t size = 0;
    char *binary = chips_read_file(output, &size);
    const char *yaml = memmem(binary, size, "execution_env:", strlen("execution_env:"));
    read_description(yaml ? yaml : "", chips_opencl_describe(chip).min_subgroup_size, kernel);
    free(binary);
    return true;
}
