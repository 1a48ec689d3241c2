/* Moves ordinary host memory to and from buffers. Views are valid; nothing here is recorded. */
#ifndef WEFT_CORE_TRANSFER_H
#define WEFT_CORE_TRANSFER_H

#include <weft/weft.h>

/* Returns once `data` has been read. */
weft_status wf_upload(weft_queue *queue, weft_view to, const void *data);
/* Returns once `data` has been written. */
weft_status wf_download(weft_queue *queue, weft_view from, void *data);

#endif
