/* Checks the arguments of dispatches, and passes them on to a queue. */
#ifndef WEFT_CORE_KERNEL_DISPATCH_H
#define WEFT_CORE_KERNEL_DISPATCH_H

#include "core/kernel/kernel.h"

/* Graphs repeat these two checks when a recorded dispatch is changed. */
weft_status wf_check_slot(const weft_kernel *kernel, uint32_t slot, weft_view view);
weft_status wf_check_push(const weft_kernel *kernel, const void *push, size_t size);

/* Records a checked dispatch if the queue is recording, and else runs it. */
weft_status wf_dispatch_issue(weft_queue *queue, const wf_call *call);

#endif
