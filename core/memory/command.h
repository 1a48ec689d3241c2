/* Runs calls of the types WF_COPY and WF_FILL, each of which is one command unless it is empty. */
#ifndef WEFT_CORE_MEMORY_COMMAND_H
#define WEFT_CORE_MEMORY_COMMAND_H

#include "core/memory/buffer.h"

#define WF_MAX_TRANSFER_USES 4

size_t wf_transfer_uses(const wf_call *call, wf_use uses[WF_MAX_TRANSFER_USES]);
wf_command wf_transfer_command(const wf_call *call);

/* Runs the call, even on a queue that is recording. */
weft_status wf_transfer_run(weft_queue *queue, const wf_call *call);
/* Records the call if the queue is recording, and else runs it. */
weft_status wf_transfer_issue(weft_queue *queue, const wf_call *call);

#endif
