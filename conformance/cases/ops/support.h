/* What the operation library's cases share. Each new type, alignment or kind of shape compiles a
 * kernel, which takes up to a second on a CPU driver: keep the lists short. */
#ifndef WEFT_CONFORMANCE_CASES_OPS_SUPPORT_H
#define WEFT_CONFORMANCE_CASES_OPS_SUPPORT_H

#include "conformance/case.h"

#include <weft/ops.h>

/* A guarded array, and exactly what it holds. */
typedef struct wf_sample {
    weft_array array;
    double *values;
    size_t count;
} wf_sample;

/* `skew` is how many elements past an aligned address an array starts. */
wf_sample wf_sample_of(wf_test *t, weft_type type, const double *values, size_t count,
                       uint32_t skew);
wf_sample wf_random_sample(wf_test *t, weft_type type, size_t count, double low, double high,
                           uint32_t skew);
weft_array wf_poisoned(wf_test *t, weft_type type, size_t count, uint32_t skew);
double *wf_doubles(wf_test *t, size_t count);
/* The relative rounding error of the arithmetic that operations do on this type. */
double wf_epsilon(weft_type type);

/* Until the case ends, or wf_release_since() passes this call. Stored tuning is always ignored. */
void wf_configure(wf_test *t, weft_ops_settings settings);
const char *wf_describe_settings(wf_test *t, weft_ops_settings settings);

/* One trial of an operation. */
typedef struct wf_shape {
    weft_type type;
    size_t rows, columns;
    uint32_t skew;
    int variant; /* means what the check says; in random trials, any value from 0 up */
    weft_ops_settings settings;
} wf_shape;

/* The settings of a wf_shape: a GPU's plans, the smallest bindings, and no 16-bit storage. */
#define WF_AS_GPU .settings.schedule = WEFT_SCHEDULE_GPU
#define WF_IN_PIECES .settings.max_binding_size = 65536
#define WF_IN_WORDS .settings.without = WEFT_FEATURE_STORAGE16

typedef void wf_check(wf_test *t, const wf_shape *shape);

void wf_check_shapes(wf_test *t, wf_check *check, const wf_shape *shapes, size_t count);
#define WF_CHECK_SHAPES(t, check, ...)                                                             \
    wf_check_shapes(t, check, (const wf_shape[]){__VA_ARGS__},                                     \
                    WF_LENGTH(((const wf_shape[]){__VA_ARGS__})))
/* With a GPU's plans, at each subgroup width that the device offers, and at 1. */
void wf_check_widths(wf_test *t, wf_check *check, wf_shape shape);
/* From 1 to about `most`: spread over magnitudes, often a multiple of 4 or next to a power of two.
 */
size_t wf_random_extent(wf_test *t, size_t most);
/* One, or as many as WEFT_CONFORM_ROUNDS says. */
long wf_random_rounds(void);
weft_ops_settings wf_random_settings(wf_test *t);
/* That many random shapes, types and settings. */
void wf_check_random(wf_test *t, wf_check *check, bool integers_too);

#endif
