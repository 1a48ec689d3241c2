/* How the tuner steers operations. */
#ifndef WEFT_KERNELS_TUNER_TUNED_H
#define WEFT_KERNELS_TUNER_TUNED_H

#include "kernels/common/library.h"

#define WF_WORKLOAD_NAME_SIZE 64

/* A candidate that is being timed. Between wf_begin_trial() and wf_end_trial(), the operations that
 * have this name and run on this thread take `values` instead of the stored ones. */
typedef struct wf_tuning_trial {
    struct wf_tuning_trial *next;
    pthread_t thread;
    char name[WF_WORKLOAD_NAME_SIZE];
    const wf_knob *knobs; /* null at first: the operation then sets it, and its default values */
    uint32_t values[WF_MAX_KNOBS];
} wf_tuning_trial;

/* Writes a name such as "softmax/f32/1024". */
void wf_workload_name(const char *op, weft_type type, uint64_t shape,
                      char name[WF_WORKLOAD_NAME_SIZE]);
void wf_begin_trial(wf_library *library, wf_tuning_trial *trial);
void wf_end_trial(wf_library *library, const wf_tuning_trial *trial);
/* Makes the next operation read the tuning file again. */
void wf_forget_tuning(wf_library *library);

#endif
