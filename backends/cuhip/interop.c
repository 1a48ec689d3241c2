#include "backends/cuhip/cuhip.h"

#include <inttypes.h>

enum { ALLOCATION_ALIGNMENT = 256 };

void wf_cuhip_device_native(wf_device *handle, weft_native_device *native) {
    const wf_cuhip_device *device = (wf_cuhip_device *)handle;
    native->ordinal = device->ordinal;
    native->context = device->context;
}

weft_status wf_cuhip_queue_native(wf_queue *handle, void **native) {
    wf_cuhip_queue *queue = (wf_cuhip_queue *)handle;
    queue->shared = true;
    *native = queue->stream ? queue->stream : WEFT_DEFAULT_STREAM;
    return WEFT_OK;
}

weft_status wf_cuhip_queue_attach(wf_queue *handle, void *native) {
    wf_cuhip_queue *queue = (wf_cuhip_queue *)handle;
    queue->stream = native == WEFT_DEFAULT_STREAM ? NULL : native ? native : queue->own_stream;
    queue->shared |= native != NULL;
    return WEFT_OK;
}

weft_status wf_cuhip_launch_native(wf_device *handle, void *native, const wf_command *command) {
    wf_cuhip_queue queue = {.device = (wf_cuhip_device *)handle,
                            .stream = native == WEFT_DEFAULT_STREAM ? NULL : native};
    return wf_cuhip_enqueue((wf_queue *)&queue, command);
}

/* Work on the legacy default stream would also join the capture of any blocking stream. */
bool wf_cuhip_is_captured(const wf_cuhip_queue *queue) {
    const wf_vendor *vendor = queue->device->vendor;
    int capturing = 0;
    int entered = vendor->enter(queue->device);
    int result = vendor->is_capturing(queue->stream, &capturing);
    vendor->leave(entered);
    if (result != 0 && vendor->forget_error) {
        vendor->forget_error();
    }
    return result == 0 ? capturing != 0 : result == WF_RESULT_IMPLICIT_CAPTURE;
}

/* The core judges alignment by offsets, so the allocation is made to start on a boundary. */
weft_status wf_cuhip_memory_wrap(wf_device *handle, const weft_native_buffer *native,
                                 wf_allocation **allocation, uint64_t *offset) {
    const wf_cuhip_device *device = (wf_cuhip_device *)handle;
    const wf_vendor *vendor = device->vendor;
    union {
        uint64_t address;
        char *pointer;
    } start = {native->address};
    void *reached = NULL;
    wf_entered entered = wf_cuhip_enter(device);
    bool known =
        start.pointer && !native->handle && !native->offset &&
        vendor->driver->pointer_attribute(&reached, WF_POINTER_ON_DEVICE,
                                          start.pointer + native->size - 1) == 0 &&
        vendor->driver->pointer_attribute(&reached, WF_POINTER_ON_DEVICE, start.pointer) == 0;
    wf_cuhip_leave(entered);
    if (!known || reached != start.pointer) {
        if (vendor->forget_error) {
            vendor->forget_error();
        }
        return wf_fail(WEFT_ERROR_INVALID,
                       "%s wraps an `address` alone, of memory that the device can reach; %" PRIu64
                       " bytes at %#" PRIx64 " are not",
                       vendor->name, native->size, native->address);
    }
    *offset = native->address % ALLOCATION_ALIGNMENT;
    *allocation = (wf_allocation *)(start.pointer - *offset);
    return WEFT_OK;
}
