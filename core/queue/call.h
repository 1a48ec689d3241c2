/* A user's dispatch, copy or fill, after its arguments have been checked. A queue runs it or
 * records it in a graph. Running it turns it into any number of a backend's commands. */
#ifndef WEFT_CORE_QUEUE_CALL_H
#define WEFT_CORE_QUEUE_CALL_H

#include <weft/backend.h>

typedef struct wf_call {
    wf_command_type type;
    /* A copy has its target and its source, and a fill has its target. A dispatch has a view for
     * each of the kernel's slots, followed by that of the group counts if it is indirect. */
    weft_view *views;
    uint32_t view_count;
    uint32_t pattern;
    weft_kernel *kernel;
    uint32_t groups[3];
    bool indirect;
    const void *push;        /* The push constants or, with images, a wf_image_arguments. */
    weft_value *values;      /* The arguments of native source, as in wf_dispatch. */
    const weft_graph *graph; /* The graph that stores the call, or null. */
} wf_call;

static inline wf_call wf_copy_call(weft_view to_and_from[2]) {
    return (wf_call){.type = WF_COPY, .views = to_and_from, .view_count = 2};
}

#endif
