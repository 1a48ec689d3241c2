/* The functions of buffer.h, which only look at buffers. */
#include "core/memory/pool.h"

#include <inttypes.h>

weft_status wf_view_refuse(const weft_device *device, weft_view view, const char *role) {
    if (!view.buffer) {
        return wf_fail(WEFT_ERROR_INVALID, "%s has no buffer", role);
    }
    const weft_buffer *buffer = view.buffer;
    if (buffer->device != device) {
        wf_set_error("%s is a buffer of another device (%s on %s)", role, buffer->device->info.name,
                     buffer->device->info.backend);
    } else {
        wf_set_error("%s, %" PRIu64 " bytes at offset %" PRIu64
                     ", is outside its buffer of %" PRIu64 " bytes",
                     role, view.size, view.offset, buffer->size);
    }
    if (buffer->label) {
        wf_set_error("%s, labelled \"%s\"", weft_last_error(), buffer->label);
    }
    return WEFT_ERROR_INVALID;
}

bool wf_buffer_idle(const weft_buffer *buffer) {
    return wf_usage_idle(buffer->device, &buffer->usage) &&
           (!buffer->addressed || wf_usage_idle(buffer->device, &buffer->device->pool->addressed));
}

weft_status wf_buffer_wait(const weft_buffer *buffer) {
    WF_TRY(wf_usage_wait(buffer->device, &buffer->usage));
    return buffer->addressed ? wf_usage_wait(buffer->device, &buffer->device->pool->addressed)
                             : WEFT_OK;
}

wf_use wf_addressed_use(weft_view view, bool writes) {
    uint64_t address = view.buffer->memory->address + view.buffer->offset + view.offset;
    return (wf_use){&view.buffer->device->pool->addressed, address, address + view.size, writes};
}
