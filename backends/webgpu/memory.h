/* Allocates for the core's pool. Host memory is ordinary memory, which WebGPU never sees. */
#ifndef WEFT_BACKENDS_WEBGPU_MEMORY_H
#define WEFT_BACKENDS_WEBGPU_MEMORY_H

#include "backends/backend.h"

weft_status wf_wg_memory_allocate(wf_device *handle, weft_memory kind, uint64_t size,
                                  wf_memory *memory);
void wf_wg_memory_free(wf_device *handle, const wf_memory *memory);

#endif
