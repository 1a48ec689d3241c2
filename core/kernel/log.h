/* Dispatches of kernels that print, or that report accesses out of range. */
#ifndef WEFT_CORE_KERNEL_LOG_H
#define WEFT_CORE_KERNEL_LOG_H

#include "core/kernel/kernel.h"

/* Runs the call with a fresh log in the kernel's last slot, waits for it and reads the log. */
weft_status wf_log_run(weft_queue *queue, const wf_call *call);

#endif
