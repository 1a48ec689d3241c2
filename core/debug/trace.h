/* WEFT_TRACE: a timeline of commands with device times, in the Trace Event format. */
#ifndef WEFT_CORE_DEBUG_TRACE_H
#define WEFT_CORE_DEBUG_TRACE_H

#include <weft/weft.h>

/* Gives the device a tracer, if the variable asks for one. */
weft_status wf_trace_open(weft_device *device);
void wf_trace_close(weft_device *device);

#endif
