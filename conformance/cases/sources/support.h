/* Running kernels in CUDA, HIP and OpenCL C, from conformance/kernels/sources/.
 *
 *     WF_EACH_BUILD(kernel, t, "scale.cu", .group_size = {64}) {
 *         weft_view out = wf_output(t, 256);
 *         WF_CALL(t, kernel, weft_grid1(1), WF_POINTER(out), WF_VALUE(float, 2));
 *         wf_expect_exact(t, "scaled", WEFT_TYPE_F32, out, want);
 *     }
 */
#ifndef WEFT_CONFORMANCE_SOURCES_SUPPORT_H
#define WEFT_CONFORMANCE_SOURCES_SUPPORT_H

#include "conformance/case.h"

/* Build 0 is from the module that is built into the suite. Build 1 is by the vendor's compiler,
 * where the file is in the device's own language. Gives null when there are no more. */
weft_kernel *wf_c_kernel(wf_test *t, const char *name, int build, weft_kernel_options options);

/* The arguments after the file's name are members of weft_kernel_options. */
#define WF_EACH_BUILD(kernel, t, name, ...)                                                        \
    for (int wf_build = 0; wf_build < 2; wf_build++)                                               \
        for (weft_kernel * (kernel) =                                                              \
                 wf_c_kernel(t, name, wf_build, (weft_kernel_options){__VA_ARGS__});               \
             (kernel); (kernel) = NULL)

#define WF_POINTER(whole) ((weft_binding){.view = (whole)})
#define WF_VALUE(T, ...)                                                                           \
    ((weft_binding){.type = WEFT_BINDING_VALUE, .value = {(T[]){__VA_ARGS__}, sizeof(T)}})
/* Stands in for a __local parameter. */
#define WF_LOCAL ((weft_binding){0})

/* Dispatches on the default queue, with one argument for each parameter. */
void wf_call_c(wf_test *t, weft_kernel *kernel, weft_grid groups, weft_binding *arguments,
               size_t count);
#define WF_CALL(t, kernel, groups, ...)                                                            \
    wf_call_c(t, kernel, groups, (weft_binding[]){__VA_ARGS__},                                    \
              WF_LENGTH(((weft_binding[]){__VA_ARGS__})))

#endif
