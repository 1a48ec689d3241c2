/* In-order command queues. A fence is the event of a barrier or a marker. */
#include "backends/opencl/opencl.h"

#include "base/util.h"

#include <stdlib.h>
#include <string.h>

enum { SCRATCH_SIZE = 1 << 20, HELD_SLOTS = 8, HELD_BLOCK_SIZE = 256 };

/* A launch runs so much of the driver's code that it evicts Weft's from the CPU's caches. So small
 * dispatches are collected, and launched in batches. */
typedef struct held_dispatch {
    wf_dispatch dispatch;
    wf_range slots[HELD_SLOTS];
    char block[HELD_BLOCK_SIZE];
} held_dispatch;

typedef struct queue {
    wf_cl_device *device;
    cl_command_queue commands;
    cl_command_queue own; /* Weft's queue, with profiling on, while `commands` is the user's */
    bool profiling;
    cl_mem scratch; /* for write_pinned(), which creates it */
    uint32_t held_count;
    held_dispatch held[WF_CL_BATCH_SIZE];
} queue;

static weft_status create_commands(const wf_cl_device *device, bool profiling,
                                   cl_command_queue *commands) {
    cl_int result = CL_SUCCESS;
    *commands = wf_cl.CreateCommandQueue(device->context, device->id,
                                         profiling ? CL_QUEUE_PROFILING_ENABLE : 0, &result);
    return wf_cl_check(result, "clCreateCommandQueue");
}

weft_status wf_cl_queue_create(wf_device *device, wf_queue **result) {
    queue *self = calloc(1, sizeof *self);
    if (!self) {
        return wf_out_of_memory();
    }
    self->device = (wf_cl_device *)device;
    weft_status status = create_commands(self->device, false, &self->commands);
    if (status != WEFT_OK) {
        free(self);
        return status;
    }
    *result = (wf_queue *)self;
    return WEFT_OK;
}

void wf_cl_queue_destroy(wf_queue *handle) {
    queue *self = (queue *)handle;
    wf_cl.Finish(self->commands);
    wf_cl.ReleaseCommandQueue(self->commands);
    if (self->scratch) {
        wf_cl.ReleaseMemObject(self->scratch);
    }
    free(self);
}

static char *pinned_start(const wf_range *range) {
    char *pinned = wf_cl_allocation_of(range)->pinned;
    return pinned ? pinned + range->offset : NULL;
}

static weft_status upload(const queue *self, cl_mem to, size_t at, size_t size, const char *from) {
    return WF_CL(EnqueueWriteBuffer, self->commands, to, CL_FALSE, at, size, from, 0, NULL, NULL);
}

static weft_status download(const queue *self, cl_mem from, size_t at, size_t size, char *to) {
    return WF_CL(EnqueueReadBuffer, self->commands, from, CL_FALSE, at, size, to, 0, NULL, NULL);
}

static weft_status fill_by_kernel(const queue *self, wf_command command) {
    wf_cl_device *device = self->device;
    pthread_mutex_lock(&device->lock);
    weft_status status = wf_transfer_kernel_build(&device->transfer);
    pthread_mutex_unlock(&device->lock);
    wf_transfer_part part;
    while (status == WEFT_OK && wf_transfer_next_part(&device->transfer, &command, &part)) {
        status = wf_cl_launch(device, self->commands, &part.dispatch);
    }
    return status;
}

static weft_status fill_buffer(const queue *self, cl_mem to, size_t at, size_t size,
                               uint32_t pattern) {
    return WF_CL(EnqueueFillBuffer, self->commands, to, &pattern, sizeof pattern, at, size, 0, NULL,
                 NULL);
}

/* Copies `from` to pinned memory or, if that is null, fills it with `pattern`. The only command
 * that writes to host memory is a read from a buffer, so the bytes pass through the device. */
static weft_status write_pinned(queue *self, char *to, size_t size, const char *from,
                                uint32_t pattern) {
    if (!self->scratch) {
        cl_int result = CL_SUCCESS;
        self->scratch = wf_cl.CreateBuffer(self->device->context, CL_MEM_READ_WRITE, SCRATCH_SIZE,
                                           NULL, &result);
        WF_TRY(wf_cl_check(result, "clCreateBuffer"));
    }
    if (!from) {
        WF_TRY(fill_buffer(self, self->scratch, 0, wf_min(size, SCRATCH_SIZE), pattern));
    }
    for (size_t at = 0; at < size; at += SCRATCH_SIZE) {
        size_t piece = wf_min(size - at, SCRATCH_SIZE);
        if (from) {
            WF_TRY(upload(self, self->scratch, 0, piece, from + at));
        }
        WF_TRY(download(self, self->scratch, 0, piece, to + at));
    }
    return WEFT_OK;
}

static weft_status copy(queue *self, const wf_range *to, const wf_range *from) {
    char *host_to = pinned_start(to);
    const char *host_from = pinned_start(from);
    cl_mem target = wf_cl_allocation_of(to)->buffer;
    cl_mem source = wf_cl_allocation_of(from)->buffer;
    if (host_to && host_from) {
        return write_pinned(self, host_to, to->size, host_from, 0);
    }
    if (host_to) {
        return download(self, source, from->offset, to->size, host_to);
    }
    if (host_from) {
        return upload(self, target, to->offset, to->size, host_from);
    }
    return WF_CL(EnqueueCopyBuffer, self->commands, source, target, from->offset, to->offset,
                 to->size, 0, NULL, NULL);
}

static weft_status fill(queue *self, const wf_range *to, uint32_t pattern) {
    char *host = pinned_start(to);
    /* Past 2^31 words into a buffer, NVIDIA's own fill faults or never returns. */
    if (!host && self->device->is_nvidia && to->offset + to->size > INT32_MAX) {
        return fill_by_kernel(self, (wf_command){.type = WF_FILL, .fill = {*to, pattern}});
    }
    return host ? write_pinned(self, host, to->size, NULL, pattern)
                : fill_buffer(self, wf_cl_allocation_of(to)->buffer, to->offset, to->size, pattern);
}

static bool hold(queue *self, const wf_dispatch *dispatch) {
    if (self->held_count == WF_CL_BATCH_SIZE || dispatch->slot_count > HELD_SLOTS ||
        dispatch->block_size > HELD_BLOCK_SIZE || dispatch->textures ||
        !wf_cl_has_launched(dispatch->program)) {
        return false;
    }
    held_dispatch *held = &self->held[self->held_count++];
    held->dispatch = *dispatch;
    held->dispatch.slots =
        memcpy(held->slots, dispatch->slots, dispatch->slot_count * sizeof *held->slots);
    held->dispatch.block = memcpy(held->block, dispatch->block, dispatch->block_size);
    return true;
}

static weft_status launch_held(queue *self) {
    uint32_t count = self->held_count;
    self->held_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (wf_cl_launch(self->device, self->commands, &self->held[i].dispatch) != WEFT_OK) {
            return WEFT_ERROR_DEVICE_LOST; /* the dispatches were accepted, and will never run */
        }
    }
    return WEFT_OK;
}

weft_status wf_cl_enqueue(wf_queue *handle, const wf_command *command) {
    queue *self = (queue *)handle;
    if (command->type == WF_DISPATCH && hold(self, &command->dispatch)) {
        return WEFT_OK;
    }
    WF_TRY(launch_held(self));
    if (command->type == WF_DISPATCH) {
        return wf_cl_launch(self->device, self->commands, &command->dispatch);
    }
    if (command->type == WF_LOAD_TEXTURE) {
        return wf_cl_texture_load(self->commands, command);
    }
    return command->type == WF_COPY ? copy(self, &command->copy.to, &command->copy.from)
                                    : fill(self, &command->fill.to, command->fill.pattern);
}

weft_status wf_cl_submit(wf_queue *handle) {
    WF_TRY(launch_held((queue *)handle));
    return WF_CL(Flush, ((queue *)handle)->commands);
}

/* Profiling slows every command, and can only be chosen when a command queue is created. So the
 * first timed fence replaces the command queue by one that has it. */
static weft_status start_profiling(queue *self) {
    if (self->own) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "a timed event needs a command queue with CL_QUEUE_PROFILING_ENABLE");
    }
    cl_command_queue profiled = NULL;
    wf_fence *handover = NULL;
    WF_TRY(create_commands(self->device, true, &profiled));
    weft_status status = wf_cl_signal((wf_queue *)self, false, &handover);
    if (status == WEFT_OK) {
        cl_event event = (cl_event)handover;
        status = WF_CL(EnqueueBarrierWithWaitList, profiled, 1, &event, NULL);
        wf_cl.ReleaseEvent(event);
    }
    wf_cl.ReleaseCommandQueue(status == WEFT_OK ? self->commands : profiled);
    if (status == WEFT_OK) {
        self->commands = profiled;
        self->profiling = true;
    }
    return status;
}

weft_status wf_cl_signal(wf_queue *handle, bool timed, wf_fence **fence) {
    queue *self = (queue *)handle;
    WF_TRY(launch_held(self));
    if (timed && !self->profiling) {
        WF_TRY(start_profiling(self));
    }
    cl_event event = NULL;
    /* On an in-order queue, a marker and a barrier mean the same. On NVIDIA's driver the barrier is
     * quicker, but only the marker has a timestamp. */
    WF_TRY(timed ? WF_CL(EnqueueMarkerWithWaitList, self->commands, 0, NULL, &event)
                 : WF_CL(EnqueueBarrierWithWaitList, self->commands, 0, NULL, &event));
    weft_status status = wf_cl_submit(handle);
    if (status != WEFT_OK) {
        wf_cl.ReleaseEvent(event);
        return status;
    }
    *fence = (wf_fence *)event;
    return WEFT_OK;
}

weft_status wf_cl_await(wf_queue *handle, wf_fence *fence) {
    WF_TRY(launch_held((queue *)handle));
    cl_event event = (cl_event)fence;
    return WF_CL(EnqueueBarrierWithWaitList, ((queue *)handle)->commands, 1, &event, NULL);
}

/* The user keeps this handle, so profiling starts now and never has to replace it. */
weft_status wf_cl_queue_native(wf_queue *handle, void **native) {
    queue *self = (queue *)handle;
    if (!self->profiling && !self->own) {
        WF_TRY(start_profiling(self));
    }
    *native = self->commands;
    return WEFT_OK;
}

weft_status wf_cl_queue_attach(wf_queue *handle, void *native) {
    queue *self = (queue *)handle;
    if (!native) {
        self->commands = self->own;
        self->own = NULL;
        self->profiling = true;
        return WEFT_OK;
    }
    cl_context context = NULL;
    cl_device_id device = NULL;
    cl_command_queue_properties properties = 0;
    wf_cl.GetCommandQueueInfo(native, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
    wf_cl.GetCommandQueueInfo(native, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
    wf_cl.GetCommandQueueInfo(native, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    if (context != self->device->context || device != self->device->id ||
        properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the command queue is not an in-order one of this device and context");
    }
    void *own = NULL;
    WF_TRY(wf_cl_queue_native(handle, &own));
    self->own = own;
    self->commands = native;
    self->profiling = properties & CL_QUEUE_PROFILING_ENABLE;
    return WEFT_OK;
}

weft_status wf_cl_fence_poll(wf_device *device, wf_fence *fence) {
    cl_int state = CL_QUEUED;
    cl_event event = (cl_event)fence;
    cl_int result =
        wf_cl.GetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    /* In OpenCL, only a wait makes a command's writes visible, and a query does not. NVIDIA's
     * buffers never move, so there the wait would only cost time. */
    if (result == CL_SUCCESS && state == CL_COMPLETE &&
        !((const wf_cl_device *)device)->is_nvidia) {
        result = wf_cl.WaitForEvents(1, &event);
    }
    if (result != CL_SUCCESS || state < 0) {
        wf_cl_explain(result != CL_SUCCESS ? result : state, "a command on the device");
        return WEFT_ERROR_DEVICE_LOST;
    }
    return state == CL_COMPLETE ? WEFT_OK : WEFT_TIMEOUT;
}

static weft_status timestamp(wf_fence *fence, cl_ulong *ns) {
    return WF_CL(GetEventProfilingInfo, (cl_event)fence, CL_PROFILING_COMMAND_END, sizeof *ns, ns,
                 NULL);
}

weft_status wf_cl_fence_elapsed(wf_device *device, wf_fence *start, wf_fence *end,
                                double *seconds) {
    (void)device;
    cl_ulong from = 0;
    cl_ulong to = 0;
    WF_TRY(timestamp(start, &from));
    WF_TRY(timestamp(end, &to));
    *seconds = (double)(int64_t)(to - from) * 1e-9;
    return WEFT_OK;
}

void wf_cl_fence_release(wf_device *device, wf_fence *fence) {
    (void)device;
    wf_cl.ReleaseEvent((cl_event)fence);
}
