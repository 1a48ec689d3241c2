/* Weft's autotuner, for the operation library and for your own kernels.
 *
 * It runs the default choice first, and rejects any candidate that fails or whose output differs
 * from that one's. Another candidate wins only if it is faster when both are timed again. Winners
 * are stored in a JSON file for each device: in WEFT_TUNING_DIR, else in weft/tuning under the XDG
 * configuration folder. Tuning blocks, and its queue must not be recording.
 */
#ifndef WEFT_TUNE_H
#define WEFT_TUNE_H

#include <weft/ops.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WEFT_MAX_KNOBS 16
#define WEFT_MAX_CANDIDATES 4096 /* of one exhaustive search */

/* Valid during the call that takes it. The library may add members at the end. */
typedef struct weft_tune_report {
    const char *name;       /* of what is being tuned, such as "softmax/f32/1024" */
    const char *candidate;  /* such as "group_size=256 quads=4" */
    size_t tried;           /* candidates so far */
    size_t total;           /* in all; a search that is not exhaustive ends earlier */
    const char *rejection;  /* why the candidate cannot win, or null */
    double seconds;         /* of one run */
    double default_seconds; /* the same for the default choice */
    bool winner;            /* the search is over, and this is its result */
} weft_tune_report;

typedef struct weft_tune_options {
    void (*progress)(void *context, const weft_tune_report *report);
    void *context;
    /* Floats may differ by this times the sum of the expected value's magnitude and the array's
     * mean magnitude. Default: 1e-4 for f32, 2e-3 for f16, 2e-2 for bf16, 1e-10 for f64. */
    double tolerance;
    bool exhaustive; /* try every mix; by default, past 32 mixes, one knob is turned at a time */
    bool dry_run;    /* store nothing */
    uint64_t reserved[4];
} weft_tune_options;

/* Tunes the library's workloads whose names fit `filter`: globs with commas between them, or null
 * for all. Later operations on the device use the winners, in this process and in new ones. */
WEFT_API weft_status weft_tune_library(weft_queue *queue, const char *filter,
                                       const weft_tune_options *options);

typedef enum weft_axis { WEFT_AXIS_NONE, WEFT_AXIS_X, WEFT_AXIS_Y, WEFT_AXIS_Z } weft_axis;

/* An integer or boolean specialization constant, and the values to try. */
typedef struct weft_knob {
    uint32_t id;
    weft_axis covers; /* a group's share of this axis grows with the value, so the grid shrinks */
    const int64_t *values;
    size_t value_count;
    uint64_t reserved[2];
} weft_knob;

typedef struct weft_tune_job {
    const char *name;           /* to store the winner under */
    weft_kernel_options kernel; /* as given, it is the default choice */
    weft_grid groups;           /* for the default choice */
    weft_arguments arguments;
    const weft_knob *knobs;
    size_t knob_count;
    /* What to compare: floats within the tolerance, other types exactly. By default, all that the
     * kernel writes, exactly. */
    const weft_array *outputs;
    size_t output_count;
    uint64_t reserved[4];
} weft_tune_job;

/* Tunes your own kernel, and leaves the bound buffers as they were. `winner`, unless null, gets a
 * constant for each knob. */
WEFT_API weft_status weft_tune_kernel(weft_queue *queue, const weft_tune_job *job,
                                      const weft_tune_options *options, weft_constant *winner);

/* Gives each of `constants` the value that is stored for its id under `name`, if there is one. */
WEFT_API weft_status weft_tuned_constants(weft_device *device, const char *name,
                                          weft_constant *constants, size_t count);

#ifdef __cplusplus
}
#endif

#endif
