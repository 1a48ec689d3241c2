/* Asynchronous reads. The device copies the data to a staging block at once, and the first wait
 * that finds that copy finished passes the data on to the user. */
#ifndef WEFT_CORE_MEMORY_READBACK_H
#define WEFT_CORE_MEMORY_READBACK_H

#include <weft/weft.h>

weft_status wf_readback_start(weft_queue *queue, weft_view from, void *data);

#endif
