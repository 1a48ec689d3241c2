/* Makes the operation library build its kernels, by calling each operation with the types and
 * shapes that choose between them. No result is read, so the driver need not run anything.
 *
 * Usage: build_library SELECTOR GLOB...   calls the workloads whose names fit a glob */
#include "tests/chips/workloads.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

extern const workload array_workloads[], tensor_workloads[], indexing_workloads[],
    weights_workloads[], fft_workloads[], neural_workloads[], texture_workloads[];
static const workload *const tables[] = {array_workloads,   tensor_workloads, indexing_workloads,
                                         weights_workloads, fft_workloads,    neural_workloads,
                                         texture_workloads};

weft_queue *queue;
weft_buffer *buffers[BUFFER_COUNT];

static void check(weft_status status) {
    if (status != WEFT_OK) {
        fprintf(stderr, "%s\n", weft_last_error());
        exit(EXIT_FAILURE);
    }
}

static bool is_wanted(const workload *w, char **globs) {
    while (*globs && fnmatch(*globs, w->name, 0) != 0) {
        globs++;
    }
    return *globs != NULL;
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fprintf(stderr, "Usage: build_library SELECTOR GLOB...\n");
        return EXIT_FAILURE;
    }
    weft_device *device = NULL;
    check(weft_device_open(argv[1], &device));
    check(weft_ops_configure(device, &(weft_ops_settings){.untuned = true}));
    const weft_device_info *info = weft_device_get_info(device);
    printf("device %s %u\n", info->architecture[0] ? info->architecture : "unknown",
           info->limits.subgroup_size);
    queue = weft_device_queue(device);
    for (int i = 0; i < BUFFER_COUNT; i++) {
        check(weft_buffer_create(queue, BUFFER_SIZE, &(weft_buffer_options){.uninitialized = true},
                                 &buffers[i]));
    }
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        for (const workload *w = tables[i]; w->name; w++) {
            if (is_wanted(w, argv + 2) &&
                (w->type != F64 || info->features & WEFT_FEATURE_FLOAT64)) {
                printf("workload %s\n", w->name);
                check(w->call(w));
                check(weft_wait(queue));
            }
        }
    }
    for (int i = 0; i < BUFFER_COUNT; i++) {
        weft_buffer_release(buffers[i]);
    }
    weft_device_release(device);
    return EXIT_SUCCESS;
}
