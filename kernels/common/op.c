/* The start and the end of an operation, and the device as operations see it. */
#include "kernels/common/library.h"
#include "kernels/tuner/tuned.h"

#include <stdlib.h>
#include <string.h>

#define MIN_VIEW_SIZE (1ULL << 16)
#define MAX_VIEW_SIZE (1ULL << 31)
#define SUBGROUP_FEATURES                                                                          \
    (WEFT_FEATURE_SUBGROUP_BASIC | WEFT_FEATURE_SUBGROUP_BALLOT |                                  \
     WEFT_FEATURE_SUBGROUP_ARITHMETIC | WEFT_FEATURE_SUBGROUP_SHUFFLE)

static weft_status create_library(weft_device *device, void **data) {
    wf_library *library = calloc(1, sizeof *library);
    if (!library || pthread_rwlock_init(&library->lock, NULL) != 0) {
        free(library);
        return wf_out_of_memory();
    }
    library->tiling = wf_choose_tiling(weft_device_get_info(device));
    *data = library;
    return WEFT_OK;
}

static void destroy_library(void *data) {
    wf_library *library = data;
    wf_release_kernels(library);
    weft_buffer_release(library->edges.buffer);
    wf_forget_tuning(library);
    pthread_rwlock_destroy(&library->lock);
    free(library);
}

weft_status wf_library_of(weft_device *device, wf_library **library) {
    static const weft_attachment kind = {.create = create_library, .destroy = destroy_library};
    void *data = NULL;
    WF_TRY(weft_device_attachment(device, &kind, &data));
    *library = data;
    return WEFT_OK;
}

static weft_status check_settings(const weft_ops_settings *settings, const weft_limits *limits) {
    uint32_t size = settings->subgroup_size;
    if (size > 1 && (size != wf_power_of_two_up(size) || size < limits->min_subgroup_size ||
                     size > limits->max_subgroup_size)) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "the device has subgroups of %u to %u, not of %u",
                       limits->min_subgroup_size, limits->max_subgroup_size, size);
    }
    if (settings->max_binding_size != 0 && settings->max_binding_size < MIN_VIEW_SIZE) {
        return wf_fail(WEFT_ERROR_INVALID, "max_binding_size must be at least 64 KiB");
    }
    if ((unsigned)settings->schedule > WEFT_SCHEDULE_GPU) {
        return wf_fail(WEFT_ERROR_INVALID, "unknown schedule %d", (int)settings->schedule);
    }
    return WF_CHECK_OPTIONS(settings);
}

weft_status weft_ops_configure(weft_device *device, const weft_ops_settings *settings) {
    if (!device) {
        return wf_fail(WEFT_ERROR_INVALID, "the device is null");
    }
    weft_ops_settings chosen = settings ? *settings : (weft_ops_settings){0};
    WF_TRY(check_settings(&chosen, &weft_device_get_info(device)->limits));
    wf_library *library = NULL;
    WF_TRY(wf_library_of(device, &library));
    pthread_rwlock_wrlock(&library->lock);
    library->settings = chosen;
    pthread_rwlock_unlock(&library->lock);
    return WEFT_OK;
}

static uint64_t power_of_two_down(uint64_t value) {
    return wf_power_of_two_up(value / 2 + 1);
}

static void describe_device(wf_op *op, const weft_ops_settings *settings) {
    const weft_limits *limits = &op->device->limits;
    op->features = op->device->features & ~settings->without;
    op->subgroup_size =
        settings->subgroup_size ? settings->subgroup_size : op->library->tiling.subgroup_size;
    if ((op->features & SUBGROUP_FEATURES) != SUBGROUP_FEATURES) {
        op->subgroup_size = 1;
    }
    op->max_group_size = (uint32_t)power_of_two_down(
        wf_min(wf_min(limits->max_group_threads, limits->max_group_size[0]), 1024));
    op->cpu = settings->schedule == WEFT_SCHEDULE_AUTO ? op->device->type == WEFT_DEVICE_CPU
                                                       : settings->schedule == WEFT_SCHEDULE_CPU;
    /* Where the driver does not tell, guess high: too many groups cost less than too few. */
    op->compute_units = op->device->compute_units ? op->device->compute_units : op->cpu ? 16 : 128;
    op->slow_dispatch = !(op->features & WEFT_FEATURE_FAST_DISPATCH);
    uint64_t cap = settings->max_binding_size ? settings->max_binding_size : MAX_VIEW_SIZE;
    op->max_view_size =
        power_of_two_down(wf_min(wf_min(limits->max_binding_size, cap), MAX_VIEW_SIZE));
    op->untuned = settings->untuned;
}

weft_status wf_op_begin(wf_op *op, const char *name, weft_queue *queue) {
    if (!queue) {
        return wf_fail(WEFT_ERROR_INVALID, "%s: the queue is null", name);
    }
    weft_device *device = weft_queue_device(queue);
    memset(op, 0, offsetof(wf_op, scratch));
    op->name = name;
    op->queue = queue;
    op->device = weft_device_get_info(device);
    WF_TRY(wf_library_of(device, &op->library));
    op->tiling = &op->library->tiling;
    pthread_rwlock_rdlock(&op->library->lock);
    describe_device(op, &op->library->settings);
    pthread_rwlock_unlock(&op->library->lock);
    weft_call_begin(queue);
    return WEFT_OK;
}

weft_status wf_op_end(wf_op *op, weft_status status) {
    while (op->last_steps) {
        wf_op_step *step = op->last_steps;
        op->last_steps = step->next;
        status = status == WEFT_OK ? step->run(op, step) : status;
        free(step);
    }
    weft_call_end(op->queue);
    if (status != WEFT_OK) {
        wf_set_error("%s: %s", op->name, weft_last_error());
    }
    wf_op_release_scratch(op, 0);
    return status;
}

void wf_op_release_scratch(wf_op *op, size_t kept) {
    while (op->scratch_count > kept) {
        weft_buffer_release(op->scratch[--op->scratch_count]);
    }
}

weft_status wf_op_scratch(wf_op *op, weft_type type, uint64_t count, weft_array *array) {
    if (op->scratch_count == WF_MAX_SCRATCH) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "the arrays are too large for this device");
    }
    const weft_buffer_options options = {.scratch = true};
    weft_buffer *buffer = NULL;
    WF_TRY(weft_buffer_create(op->queue, wf_round_up(count * weft_type_size(type), 4), &options,
                              &buffer));
    op->scratch[op->scratch_count++] = buffer;
    *array = weft_elements(buffer, type, 0, count);
    return WEFT_OK;
}
