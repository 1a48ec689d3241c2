/* A CUDA queue holds dispatches until it is submitted, to send them in batches. */
#include "backends/cuda/cuda.h"

#include <stdlib.h>

typedef struct wf_cuda_backlog {
    wf_cuda_batches *batches;
    wf_cuda_transfers transfers;
    bool in_transit; /* some that were sent may not be on the stream yet */
    uint32_t count;
    wf_packed_launch launches[WF_CUDA_BATCH_SIZE];
} wf_cuda_backlog;

weft_status wf_cuda_queue_create(wf_device *device, wf_queue **handle) {
    wf_cuda_backlog *backlog = malloc(sizeof *backlog);
    wf_cuda_batches *batches = wf_cuda_batches_create();
    weft_status status =
        backlog && batches ? wf_cuhip_queue_create(device, handle) : wf_out_of_memory();
    if (status != WEFT_OK) {
        wf_cuda_batches_destroy(batches);
        free(backlog);
        return status;
    }
    backlog->batches = batches;
    wf_cuda_transfers_init(&backlog->transfers, (wf_cuhip_device *)device);
    backlog->in_transit = false;
    backlog->count = 0;
    ((wf_cuhip_queue *)*handle)->backlog = backlog;
    return WEFT_OK;
}

void wf_cuda_queue_destroy(wf_queue *handle) {
    const wf_cuhip_queue *queue = (wf_cuhip_queue *)handle;
    wf_entered entered = wf_cuhip_enter(queue->device);
    wf_cuda_batches_destroy(queue->backlog->batches);
    wf_cuhip_leave(entered);
    wf_cuhip_program_destroy(NULL, queue->backlog->transfers.kernel.program);
    free(queue->backlog);
    wf_cuhip_queue_destroy(handle);
}

static weft_status send_backlog(wf_queue *handle, bool at_once) {
    const wf_cuhip_queue *queue = (wf_cuhip_queue *)handle;
    const wf_vendor *vendor = queue->device->vendor;
    wf_cuda_backlog *backlog = queue->backlog;
    if (backlog->count == 0 && !backlog->in_transit) {
        return WEFT_OK;
    }
    wf_entered entered = wf_cuhip_enter(queue->device);
    int result =
        wf_cuda_batches_launch(backlog->batches, queue, backlog->launches, backlog->count, at_once);
    wf_cuhip_leave(entered);
    backlog->in_transit = !at_once && backlog->count == WF_CUDA_BATCH_SIZE;
    backlog->count = 0;
    if (result != 0) {
        wf_cuhip_fail(vendor, result, "launch a kernel");
        return WEFT_ERROR_DEVICE_LOST; /* the dispatches were accepted, and will never run */
    }
    return WEFT_OK;
}

/* A submission cannot be refused, so dispatches from before a capture stay held until after it. */
weft_status wf_cuda_submit(wf_queue *handle) {
    const wf_cuhip_queue *queue = (wf_cuhip_queue *)handle;
    return queue->shared && wf_cuhip_is_captured(queue) ? WEFT_OK : send_backlog(handle, false);
}

weft_status wf_cuda_flush(wf_queue *handle) {
    WF_TRY(wf_cuhip_refuse_capture((wf_cuhip_queue *)handle));
    return send_backlog(handle, true);
}

/* False if the command is to go to the driver by itself. */
static bool pack(const wf_cuhip_queue *queue, const wf_command *command, wf_packed_launch *launch) {
    wf_cuda_backlog *backlog = queue->backlog;
    if (command->type != WF_DISPATCH) { /* a lone transfer is faster through the driver */
        return command->type != WF_LOAD_TEXTURE && (backlog->count != 0 || backlog->in_transit) &&
               wf_cuda_transfer_pack(&backlog->transfers, command, launch);
    }
    /* A graph's node keeps its cluster size when it is given another kernel, so kernels with
     * clusters stay out of batches. */
    if (((const wf_cuhip_program *)command->dispatch.program)->calling.hopper.clustered) {
        return false;
    }
    wf_launch_pack(&command->dispatch, launch);
    return true;
}

weft_status wf_cuda_enqueue(wf_queue *handle, const wf_command *command) {
    const wf_cuhip_queue *queue = (wf_cuhip_queue *)handle;
    wf_cuda_backlog *backlog = queue->backlog;
    WF_TRY(wf_cuhip_refuse_capture(queue));
    if (backlog->count == WF_CUDA_BATCH_SIZE) {
        WF_TRY(send_backlog(handle, false));
    }
    if (pack(queue, command, &backlog->launches[backlog->count])) {
        backlog->count++;
        return WEFT_OK;
    }
    WF_TRY(wf_cuda_flush(handle));
    return command->type == WF_LOAD_TEXTURE ? wf_cuda_texture_load(queue, command)
                                            : wf_cuhip_enqueue(handle, command);
}

weft_status wf_cuda_signal(wf_queue *handle, bool timed, wf_fence **fence) {
    WF_TRY(wf_cuda_flush(handle));
    return wf_cuhip_signal(handle, timed, fence);
}

weft_status wf_cuda_await(wf_queue *handle, wf_fence *fence) {
    WF_TRY(wf_cuda_flush(handle));
    return wf_cuhip_await(handle, fence);
}
