/* Names a kernel's bindings in messages. */
#ifndef WEFT_CORE_KERNEL_BINDING_H
#define WEFT_CORE_KERNEL_BINDING_H

#include "core/kernel/kernel.h"

/* Appends words such as "binding 1.2[3] (name)". */
void wf_name_binding(const weft_kernel *kernel, const weft_resource_info *resource,
                     uint32_t element, wf_bytes *name);
/* On failure, puts the kernel and the binding in front of this thread's last error. */
weft_status wf_blame_binding(weft_status status, const weft_kernel *kernel,
                             const weft_resource_info *resource, uint32_t element);

#endif
