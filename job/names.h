/* Finds what the names on the command line stand for in a kernel's reflection. */
#ifndef WEFT_JOB_NAMES_H
#define WEFT_JOB_NAMES_H

#include "io/report.h"

typedef struct wf_job_slot {
    const char *text;
    bool located;                       /* false for a name that the kernel does not have */
    weft_binding place;                 /* its set, binding and element */
    const weft_resource_info *resource; /* null if the kernel declares nothing there */
} wf_job_slot;

/* `text` is BINDING, SET.BINDING or a name, and then perhaps [INDEX]. */
wf_exit wf_find_slot(const weft_kernel_info *kernel, const char *text, wf_job_slot *slot);
bool wf_same_slot(const wf_job_slot *a, const wf_job_slot *b);

/* Prints what the compiler warned of in the kernel that was just compiled. */
void wf_print_compiler_warnings(void);
/* Warns of each constant in `given` that the kernel does not declare; the library ignores those. */
void wf_check_constants(const weft_kernel_info *kernel, const weft_kernel_options *given);

/* The nth of the push constants, and after them of the members of uniform buffers. */
const weft_push_member_info *wf_member_at(const weft_kernel_info *kernel, size_t n);
/* Gives the position among those of NAME or NAME[INDEX], and describes the part that it names. */
wf_exit wf_find_member(const weft_kernel_info *kernel, const char *name, size_t *position,
                       weft_push_member_info *part);
/* Stores the list `values` in a member of `block`. */
wf_exit wf_set_member(const weft_push_member_info *member, const char *values, void *block);

#endif
