/* Buffers that wrap memory of the user's. */
#ifndef WEFT_CORE_MEMORY_INTEROP_H
#define WEFT_CORE_MEMORY_INTEROP_H

#include <weft/weft.h>

/* Destroys a wrapped buffer once the device is done with it. */
void wf_buffer_unwrap(weft_buffer *buffer);

#endif
