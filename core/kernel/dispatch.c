#include "base/util.h"
#include "core/kernel/binding.h"
#include "core/kernel/images.h"
#include "core/kernel/launch.h"
#include "core/kernel/log.h"
#include "core/memory/buffer.h"
#include "core/queue/queue.h"

#include <inttypes.h>

enum { COUNTS_SIZE = 3 * sizeof(uint32_t) };

/* A call with the storage that it points to. */
typedef struct call_storage {
    wf_call call;
    weft_view views[WF_MAX_SLOTS];
    weft_value values[2 * WEFT_MAX_BINDINGS]; /* by resource: parameters, then variables */
    wf_image_arguments images;
} call_storage;

static weft_status blame(weft_status status, const weft_kernel *kernel,
                         const wf_binding_slot *slot) {
    return wf_blame_binding(status, kernel, slot->resource, slot->element);
}

static weft_status check_view(const weft_device *device, const wf_binding_slot *slot,
                              weft_view view) {
    WF_TRY(wf_view_check(device, view, "the view"));
    uint64_t offset = wf_view_range(view).offset; /* A wrapped buffer may start anywhere. */
    if (offset & (slot->alignment - 1) && view.size) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the view's offset, %" PRIu64
                       ", is not a multiple of its scalar size, %" PRIu32,
                       view.buffer->slab ? view.offset : offset, slot->alignment);
    }
    /* The binding starts at the nearest lower offset that the driver accepts. */
    uint64_t shift = slot->offset_mask == UINT64_MAX ? 0 : offset & slot->offset_mask;
    if (wf_min(view.size, slot->max_size) + shift > device->info.limits.max_binding_size) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "a view of %" PRIu64 " bytes at offset %" PRIu64
                       " is over the max_binding_size of %s on %s, %" PRIu64,
                       view.size, view.offset, device->info.name, device->info.backend,
                       device->info.limits.max_binding_size);
    }
    if (view.buffer->kind == WEFT_MEMORY_HOST) {
        return wf_device_require(device, WEFT_FEATURE_HOST_BINDINGS, "a WEFT_MEMORY_HOST buffer");
    }
    return WEFT_OK;
}

weft_status wf_check_slot(const weft_kernel *kernel, uint32_t slot, weft_view view) {
    weft_status status = check_view(kernel->device, &kernel->slots[slot], view);
    return status == WEFT_OK ? WEFT_OK : blame(status, kernel, &kernel->slots[slot]);
}

weft_status wf_check_push(const weft_kernel *kernel, const void *push, size_t size) {
    uint32_t expected = kernel->info.push_size;
    if (expected == 0) {
        return WEFT_OK; /* An optimiser may have removed the push constants. */
    }
    if (size < expected || size > wf_round_up(expected, WF_PUSH_PADDING)) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "%s takes %" PRIu32 " bytes of push constants, but %zu were given",
                       kernel->info.label, expected, size);
    }
    if (!push) {
        return wf_fail(WEFT_ERROR_INVALID, "%s: the push constants are null", kernel->info.label);
    }
    return WEFT_OK;
}

static bool names_slot(const weft_binding *binding, const wf_binding_slot *slot) {
    return binding->binding == slot->binding && binding->set == slot->set &&
           binding->element == slot->element;
}

/* Bindings usually come in the kernel's own order, so the search starts at `guess`. */
static const wf_binding_slot *find_slot(const wf_binding_slot *slots, uint32_t count,
                                        const weft_binding *binding, size_t guess) {
    if (guess < count && names_slot(binding, &slots[guess])) {
        return &slots[guess];
    }
    for (uint32_t i = 0; i < count; i++) {
        if (names_slot(binding, &slots[i])) {
            return &slots[i];
        }
    }
    return NULL;
}

static weft_status bind_view(call_storage *made, const wf_binding_slot *slot,
                             const weft_binding *binding) {
    const weft_kernel *kernel = made->call.kernel;
    weft_view *view = &made->views[slot - kernel->slots];
    if (slot->resource->dimensions) { /* wf_bind_images() has bound it. */
        return view->buffer ? check_view(kernel->device, slot, *view) : WEFT_OK;
    }
    if (binding->type != WEFT_BINDING_BUFFER) {
        return wf_fail(WEFT_ERROR_INVALID, "it takes a buffer");
    }
    if (view->buffer) {
        return wf_fail(WEFT_ERROR_INVALID, "it is bound twice");
    }
    *view = binding->view;
    return check_view(kernel->device, slot, *view);
}

static weft_status bind_value(call_storage *made, const wf_binding_slot *slot,
                              const weft_binding *binding) {
    uint32_t expected = slot->resource->value_size;
    if (binding->type == WEFT_BINDING_IMAGE && !made->call.kernel->module) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "it takes a value; a texture or a surface needs clang and "
                       "the option `portable`");
    }
    if (binding->type != WEFT_BINDING_VALUE) {
        return wf_fail(WEFT_ERROR_INVALID, "it takes a value, not a buffer");
    }
    if (made->values[slot->binding].data) {
        return wf_fail(WEFT_ERROR_INVALID, "it is bound twice");
    }
    if (!binding->value.data || !binding->value.size) {
        return wf_fail(WEFT_ERROR_INVALID, "the value is empty");
    }
    if (expected && binding->value.size != expected) {
        return wf_fail(WEFT_ERROR_INVALID, "it takes %" PRIu32 " bytes, but %zu were given",
                       expected, binding->value.size);
    }
    made->values[slot->binding] = binding->value;
    return WEFT_OK;
}

static weft_status bind_all(call_storage *made, const weft_arguments *arguments) {
    const weft_kernel *kernel = made->call.kernel;
    uint32_t bound_count = kernel->slot_count - kernel->logs;
    if (kernel->has_images) {
        WF_TRY(wf_bind_images(kernel, arguments, made->views, &made->images));
        made->call.push = &made->images;
    }
    for (size_t i = 0; i < arguments->binding_count; i++) {
        const weft_binding *binding = &arguments->bindings[i];
        const wf_binding_slot *slot = find_slot(kernel->slots, bound_count, binding, i);
        weft_status status = WEFT_OK;
        if (slot) {
            status = bind_view(made, slot, binding);
        } else if ((slot = find_slot(kernel->value_slots, kernel->value_count, binding, 0))) {
            status = bind_value(made, slot, binding);
        } else if (!kernel->module && binding->set == WEFT_VARIABLE_SET) {
            return wf_fail(WEFT_ERROR_UNSUPPORTED,
                           "%s: binding a variable needs the option `portable`",
                           kernel->info.label);
        }
        if (status != WEFT_OK) {
            return blame(status, kernel, slot);
        }
    }
    for (const wf_binding_slot *slot = kernel->slots; slot < kernel->slots + bound_count; slot++) {
        weft_view *view = &made->views[slot - kernel->slots];
        if (!view->buffer && slot->own) {
            *view = weft_whole(slot->own);
        } else if (!view->buffer && !slot->resource->unsized) {
            const char *what = slot->resource->dimensions ? "image" : "buffer";
            return blame(wf_fail(WEFT_ERROR_INVALID, "no %s is bound", what), kernel, slot);
        }
    }
    for (uint32_t i = 0; i < kernel->value_count; i++) {
        const wf_binding_slot *slot = &kernel->value_slots[i];
        if (!made->values[slot->binding].data) {
            return blame(wf_fail(WEFT_ERROR_INVALID, "no value is given"), kernel, slot);
        }
    }
    return WEFT_OK;
}

/* A shader's push constants may come as a value among the bindings, as a C kernel's values do. */
static weft_value find_push(const weft_kernel *kernel, const weft_arguments *arguments) {
    bool lacking = kernel->info.push_size && !arguments->push && !kernel->has_parameters;
    for (size_t i = 0; lacking && i < arguments->binding_count; i++) {
        if (arguments->bindings[i].type == WEFT_BINDING_VALUE) {
            return arguments->bindings[i].value;
        }
    }
    if (kernel->info.push_defaults && !arguments->push_size) {
        return (weft_value){kernel->info.push_defaults, kernel->info.push_size};
    }
    return (weft_value){arguments->push, arguments->push_size};
}

static weft_status prepare(const weft_queue *queue, weft_kernel *kernel,
                           const weft_arguments *arguments, call_storage *made) {
    static const weft_arguments none;
    arguments = arguments ? arguments : &none;
    WF_TRY(wf_check_reserved(arguments->reserved, sizeof arguments->reserved, "weft_arguments"));
    if (kernel->device != queue->device) {
        return wf_fail(WEFT_ERROR_INVALID, "%s is a kernel of another device", kernel->info.label);
    }
    if (arguments->binding_count && !arguments->bindings) {
        return wf_fail(WEFT_ERROR_INVALID, "%s: the bindings are null", kernel->info.label);
    }
    weft_value push = find_push(kernel, arguments);
    WF_TRY(wf_check_push(kernel, push.data, push.size));
    made->call = (wf_call){.type = WF_DISPATCH,
                           .kernel = kernel,
                           .views = made->views,
                           .view_count = kernel->slot_count,
                           .push = push.data,
                           .values = kernel->has_parameters ? made->values : NULL};
    for (uint32_t i = 0; i < kernel->slot_count; i++) {
        made->views[i] = (weft_view){0};
    }
    for (size_t i = 0; kernel->has_parameters && i < kernel->info.resource_count; i++) {
        made->values[i] = (weft_value){0};
    }
    return bind_all(made, arguments);
}

weft_status wf_dispatch_issue(weft_queue *queue, const wf_call *call) {
    if (queue->recording) {
        return queue->recording->add(queue->recording, call);
    }
    return call->kernel->logs ? wf_log_run(queue, call) : wf_launch_run(queue, call);
}

static weft_status issue_grid(weft_queue *queue, wf_call *call, weft_grid grid) {
    const weft_kernel *kernel = call->kernel;
    const uint64_t groups[] = {grid.x, grid.y, grid.z};
    bool empty = !grid.x || !grid.y || !grid.z;
    for (int axis = 0; axis < 3 && !empty; axis++) {
        /* Native code cannot be told that its launch is only a part of the grid. */
        uint32_t limit = kernel->module ? UINT32_MAX : kernel->max_groups[axis];
        if (groups[axis] > limit) {
            return wf_fail(WEFT_ERROR_UNSUPPORTED,
                           "%s: %" PRIu64 " groups along %c are over the limit of %" PRIu32,
                           kernel->info.label, groups[axis], "xyz"[axis], limit);
        }
        call->groups[axis] = (uint32_t)groups[axis];
    }
    return wf_dispatch_issue(queue, call);
}

weft_status weft_dispatch(weft_queue *queue, weft_kernel *kernel, weft_grid groups,
                          const weft_arguments *arguments) {
    WF_REQUIRE(queue);
    WF_REQUIRE(kernel);
    call_storage made;
    WF_TRY(prepare(queue, kernel, arguments, &made));
    return issue_grid(queue, &made.call, groups);
}

weft_status weft_dispatch_threads(weft_queue *queue, weft_kernel *kernel, weft_grid threads,
                                  const weft_arguments *arguments) {
    WF_REQUIRE(kernel);
    const uint32_t *size = kernel->info.group_size;
    weft_grid groups = {wf_divide_up(threads.x, size[0]), wf_divide_up(threads.y, size[1]),
                        wf_divide_up(threads.z, size[2])};
    return weft_dispatch(queue, kernel, groups, arguments);
}

weft_status weft_dispatch_indirect(weft_queue *queue, weft_kernel *kernel, weft_view groups,
                                   const weft_arguments *arguments) {
    WF_REQUIRE(queue);
    WF_REQUIRE(kernel);
    call_storage made;
    WF_TRY(prepare(queue, kernel, arguments, &made));
    WF_TRY(check_view(queue->device, &kernel->slots[kernel->slot_count], groups));
    if (groups.size < COUNTS_SIZE) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "%s: the group counts take %d bytes, but their view has %" PRIu64,
                       kernel->info.label, COUNTS_SIZE, groups.size);
    }
    groups.size = COUNTS_SIZE;
    if (!kernel->module) {
        uint32_t counts[3];
        WF_TRY(wf_refuse_recording(queue, "an indirect dispatch of native source"));
        WF_TRY(weft_read(queue, groups, counts));
        return issue_grid(queue, &made.call, weft_grid3(counts[0], counts[1], counts[2]));
    }
    made.call.indirect = true;
    made.views[made.call.view_count++] = groups;
    return wf_dispatch_issue(queue, &made.call);
}
