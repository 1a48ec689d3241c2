/* weft_dispatch_native(): a launch on the user's stream, which no queue knows of. */
#include "base/util.h"
#include "core/kernel/launch.h"
#include "core/memory/interop.h"
#include "core/memory/pool.h"

#include <weft/interop.h>

enum { LOWEST_ADDRESS = 256, MAX_GIVEN_BINDINGS = 4 * WEFT_MAX_BINDINGS };

/* The dispatch is checked as on a queue that records, and this takes the place of the graph. */
typedef struct launcher {
    wf_recording recording;
    void *stream;
} launcher;

static weft_status launch(wf_recording *recording, const wf_call *call) {
    weft_device *device = call->kernel->device;
    /* The variables of C source got their first values on a queue. */
    for (uint32_t i = 0; i < call->view_count; i++) {
        const weft_buffer *buffer = call->views[i].buffer;
        WF_TRY(buffer && buffer->slab ? wf_buffer_wait(buffer) : WEFT_OK);
    }
    wf_lowered lowered;
    for (uint64_t part = 0, parts = wf_launch_count(call); part < parts; part++) {
        WF_TRY(wf_launch_prepare(call, part, &lowered));
        WF_TRY(wf_device_note(
            device, device->backend->interop->launch(
                        device->handle, ((launcher *)recording)->stream, &lowered.command)));
    }
    return WEFT_OK;
}

static weft_status check_kernel(const weft_kernel *kernel) {
    const weft_device *device = kernel->device;
    WF_TRY(wf_device_check_interop(device));
    if (!device->backend->interop->launch) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "%s has no streams to launch on",
                       device->info.backend);
    }
    if (kernel->logs || kernel->has_images) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "%s prints, reports bounds or has images, and so needs a queue",
                       kernel->info.label);
    }
    return WEFT_OK;
}

/* Makes each address a view of `everything`, in which overlaps and alignment show as they are. */
static weft_status rebase(const weft_arguments *arguments, weft_buffer *everything,
                          weft_binding *bindings) {
    if (arguments->binding_count > MAX_GIVEN_BINDINGS ||
        (arguments->binding_count && !arguments->bindings)) {
        return wf_fail(WEFT_ERROR_INVALID, "the bindings must be an array of at most %d",
                       MAX_GIVEN_BINDINGS);
    }
    for (size_t i = 0; i < arguments->binding_count; i++) {
        bindings[i] = arguments->bindings[i];
        weft_view *view = &bindings[i].view;
        if (bindings[i].type != WEFT_BINDING_BUFFER) {
            continue;
        }
        if (view->buffer || (view->size && view->offset < LOWEST_ADDRESS)) {
            return wf_fail(
                WEFT_ERROR_INVALID,
                "a view of a native dispatch has no buffer, and an address as its offset");
        }
        *view = weft_slice(everything, view->size ? view->offset - LOWEST_ADDRESS : 0, view->size);
    }
    return WEFT_OK;
}

weft_status weft_dispatch_native(void *stream, weft_kernel *kernel, weft_grid groups,
                                 const weft_arguments *arguments) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): an allocation of CUDA or HIP is its address.
    static const wf_memory memory = {.allocation = (wf_allocation *)LOWEST_ADDRESS,
                                     .address = LOWEST_ADDRESS};
    WF_REQUIRE(stream);
    WF_REQUIRE(kernel);
    WF_TRY(check_kernel(kernel));
    weft_buffer everything = {.device = kernel->device, .memory = &memory, .size = INT64_MAX};
    weft_binding bindings[MAX_GIVEN_BINDINGS];
    weft_arguments rebased = arguments ? *arguments : (weft_arguments){0};
    WF_TRY(rebase(&rebased, &everything, bindings));
    rebased.bindings = bindings;
    launcher target = {{.add = launch}, stream};
    weft_queue queue = {.device = kernel->device, .recording = &target.recording};
    return weft_dispatch(&queue, kernel, groups, &rebased);
}
