/* Checks of a dispatch's arguments, which graphs repeat when those change. */
#ifndef WEFT_CORE_DISPATCH_H
#define WEFT_CORE_DISPATCH_H

#include "core/kernel.h"

weft_status wf_check_slot(const weft_kernel *kernel, uint32_t slot, weft_view view);
weft_status wf_check_push(const weft_kernel *kernel, const void *push, size_t size);

#endif
