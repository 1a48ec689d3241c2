/* A backend that takes every liberty which the backend table allows, and checks the core's side of
 * the contract. Real drivers mostly run commands in order whether told to or not, so they cannot
 * show a missing barrier or a missing wait. This one runs nothing until a fence is polled, runs the
 * commands between two barriers backwards, and lets a queue run only when something waits for it.
 *
 * It stands in for OpenCL. It ignores kernels' code: every dispatch does what MODEL_KERNEL says. */
#ifndef WEFT_TESTS_CORE_MODEL_H
#define WEFT_TESTS_CORE_MODEL_H

#include "tests/ok.h"

#include <weft/weft.h>

#include <stdatomic.h>

#define MODEL_KERNEL                                                                               \
    "#version 450\n"                                                                               \
    "layout(local_size_x = 1) in;\n"                                                               \
    "layout(binding = 0) buffer To { uint to[]; };\n"                                              \
    "layout(binding = 1) readonly buffer From { uint from[]; };\n"                                 \
    "layout(push_constant) uniform Push { uint addend; };\n"                                       \
    "void main() { uint i = gl_WorkGroupID.x; to[i] = to[i] * 3 + from[i] + addend; }\n"

typedef struct model_state {
    /* Set by tests. */
    uint64_t memory_limit;
    _Atomic bool stalled; /* no fence completes */
    _Atomic bool lazy;    /* a fence completes only when the core blocks on it */
    _Atomic bool broken;  /* the device is lost */

    /* Counted by the backend. */
    _Atomic uint64_t allocated, allocations, programs, compiles, fences, graphs;
    _Atomic uint64_t enqueued, submitted, barriers, awaits, graph_launches, graph_updates;
    _Atomic uint64_t most_in_flight;
} model_state;

extern model_state model;

typedef struct fixture {
    weft_device *device;
    weft_queue *queue;
    weft_kernel *kernel;
} fixture;

/* For cmocka. The teardown fails if the core left anything of the backend's behind. */
int model_setup(void **state);
int model_teardown(void **state);
#define MODEL_TEST(test) cmocka_unit_test_setup_teardown(test, model_setup, model_teardown)

weft_buffer *model_buffer(weft_queue *queue, uint64_t size);
/* Runs MODEL_KERNEL on each word of `to`. */
weft_status model_dispatch(weft_queue *queue, weft_kernel *kernel, weft_view to, weft_view from,
                           uint32_t addend);

#endif
