/* Buffers of WEFT_MEMORY_SHARED, on a device whose ordinary memory the host cannot map. Each is
 * either the driver's managed memory, or a device buffer that is mirrored in pinned memory. */
#ifndef WEFT_CORE_MEMORY_SHARED_H
#define WEFT_CORE_MEMORY_SHARED_H

#include "core/memory/buffer.h"

/* Like wf_pool_take(), but gives null where the driver's managed memory is not to be used. */
weft_buffer *wf_managed_take(weft_queue *queue, uint64_t size);
void wf_managed_give(weft_buffer *buffer);

/* Gives a new buffer a copy on the host. `defined` says whether its contents matter. */
weft_status wf_shared_attach(weft_queue *queue, weft_buffer *buffer, bool defined);
/* Whether the buffer has such a copy. */
bool wf_shared_is_attached(const weft_buffer *buffer);
/* Brings the copy up to date and hands it to the host, until a command uses the buffer. */
weft_status wf_shared_map(weft_buffer *buffer, void **data);
/* From now on, kernels that go through addresses count as using the buffer. */
void wf_shared_address_taken(weft_buffer *buffer);

void wf_shared_init(weft_device *device);

#endif
