/* What the operation library keeps for each device. */
#ifndef WEFT_KERNELS_LIBRARY_H
#define WEFT_KERNELS_LIBRARY_H

#include "kernels/common/op.h"

#include <pthread.h>

#define WF_KERNEL_BUCKETS 256

/* The table of a histogram's edges, and what it was made for. */
typedef struct wf_edges {
    weft_buffer *buffer; /* or null */
    weft_type type;
    double lower, upper;
    uint64_t bins;
} wf_edges;

typedef struct wf_library {
    wf_tiling tiling;
    pthread_rwlock_t lock; /* guards all the members below */
    weft_ops_settings settings;
    struct wf_library_kernel *kernels[WF_KERNEL_BUCKETS];
    wf_edges edges; /* of the latest histogram */
    bool tuning_loaded;
    struct cJSON *tuning;           /* the library's section of the tuning file, or null */
    struct wf_tuning_trial *trials; /* of the tuners that are running */
} wf_library;

weft_status wf_library_of(weft_device *device, wf_library **library);
void wf_release_kernels(wf_library *library);

#endif
