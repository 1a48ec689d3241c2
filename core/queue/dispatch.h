/* Checks of a dispatch's arguments, which graphs repeat when those change. */
#ifndef WEFT_CORE_DISPATCH_H
#define WEFT_CORE_DISPATCH_H

#include "core/kernel/kernel.h"

weft_status wf_check_slot(const weft_kernel *kernel, uint32_t slot, weft_view view);
weft_status wf_check_push(const weft_kernel *kernel, const void *push, size_t size);

/* Appends words such as "binding 1.2[3] (name)". */
void wf_name_binding(const weft_kernel *kernel, const weft_resource_info *resource,
                     uint32_t element, wf_bytes *name);
/* On failure, puts the kernel and the binding in front of this thread's last error. */
weft_status wf_blame_binding(weft_status status, const weft_kernel *kernel,
                             const weft_resource_info *resource, uint32_t element);

#endif
