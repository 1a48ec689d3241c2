#include "core/kernel/log.h"

#include "compiler/log.h"
#include "core/kernel/binding.h"
#include "core/kernel/launch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define LOG_WORDS (WF_LOG_START(WF_LOG_MESSAGES) + WF_LOG_CAPACITY(WF_LOG_MESSAGES))

typedef struct list {
    uint32_t *words;
    size_t count;
} list;

weft_status weft_device_set_log(weft_device *device, weft_log_callback *callback, void *context) {
    WF_REQUIRE(device);
    WF_TRY(wf_drivers_check(WEFT_ERROR_DEVICE_LOST));
    pthread_mutex_lock(&device->log.lock);
    device->log.callback = callback;
    device->log.context = context;
    pthread_mutex_unlock(&device->log.lock);
    return WEFT_OK;
}

static weft_status read_list(weft_queue *queue, weft_buffer *log, const uint32_t *header,
                             wf_log_list which, list *read) {
    uint32_t taken = header[WF_LOG_TAKEN(which)];
    read->count = taken < WF_LOG_CAPACITY(which) ? taken : WF_LOG_CAPACITY(which);
    read->words = calloc(read->count + 1, sizeof *read->words);
    if (!read->words) {
        return wf_out_of_memory();
    }
    weft_view view = {log, WF_LOG_START(which) * sizeof taken, read->count * sizeof taken};
    return weft_read(queue, view, read->words);
}

/* ---- Messages ---- */

static weft_status deliver(const weft_kernel *kernel, const list *messages, uint32_t dropped) {
    weft_device *device = kernel->device;
    wf_bytes text = {0};
    const uint32_t *end = messages->words + messages->count;
    pthread_mutex_lock(&device->log.lock);
    for (const uint32_t *record = messages->words;
         device->log.callback && record[0] && record[0] <= end - record && !text.failed;
         record += record[0]) {
        wf_bytes_truncate(&text, 0);
        wf_log_format(kernel->module, record, record[0], &text);
        if (!text.failed) {
            device->log.callback(device->log.context, kernel->info.label,
                                 text.size ? text.data : "");
        }
    }
    if (device->log.callback && dropped) {
        wf_bytes_truncate(&text, 0);
        wf_bytes_printf(&text, "[%" PRIu32 " more messages did not fit in the log]", dropped);
        if (!text.failed) {
            device->log.callback(device->log.context, kernel->info.label, text.data);
        }
    }
    pthread_mutex_unlock(&device->log.lock);
    weft_status status = wf_bytes_status(&text);
    wf_bytes_free(&text);
    return status;
}

/* ---- Faults ---- */

static bool comes_before(const wf_fault *a, const wf_fault *b) {
    int axis = 2;
    while (axis > 0 && a->invocation[axis] == b->invocation[axis]) {
        axis--;
    }
    return a->invocation[axis] < b->invocation[axis];
}

static void describe_index(const wf_fault *fault, const wf_binding_slot *slot, wf_bytes *text) {
    const uint32_t *words = fault->index;
    uint64_t bits = words[0] | (uint64_t)words[1] << 32;
    if (fault->site.kind == WF_FAULT_TEXEL) {
        for (uint32_t axis = 0; axis < slot->resource->dimensions; axis++) {
            wf_bytes_printf(text, "%s%" PRId32, axis ? ", " : "texel (", (int32_t)words[axis]);
        }
        wf_bytes_printf(text, ")");
    } else if (fault->site.kind == WF_FAULT_OFFSET) {
        wf_bytes_printf(text, "byte offset %" PRIu64, bits);
    } else if (fault->site.is_signed) {
        wf_bytes_printf(text, "index %" PRId64,
                        fault->site.index_width == 64 ? (int64_t)bits : (int32_t)words[0]);
    } else {
        wf_bytes_printf(text, "index %" PRIu64, bits);
    }
}

static void describe_target(const wf_call *call, const wf_fault *fault, uint32_t slot,
                            wf_bytes *text) {
    switch (fault->site.kind) {
    case WF_FAULT_SHARED:
        wf_bytes_printf(text, "a shared array");
        break;
    case WF_FAULT_LOCAL:
        wf_bytes_printf(text, "a local array or vector");
        break;
    case WF_FAULT_PUSH:
        wf_bytes_printf(text, "an array of push constants");
        break;
    default:
        wf_bytes_printf(text,
                        fault->site.kind == WF_FAULT_ELEMENT ? "the array that starts at " : "");
        wf_name_binding(call->kernel, call->kernel->slots[slot].resource,
                        call->kernel->slots[slot].element, text);
        if (fault->site.kind <= WF_FAULT_OFFSET) {
            wf_bytes_printf(text, ", which has %" PRIu64 " bytes", call->views[slot].size);
        }
    }
}

/* Of the invocations that found room in the log, reports the one with the lowest id. */
static weft_status report(const wf_call *call, const list *faults, uint32_t dropped) {
    static const char *const accesses[] = {"access", "load", "store", "atomic"};
    const weft_kernel *kernel = call->kernel;
    const wf_fault *records = (const wf_fault *)faults->words;
    size_t count = faults->count * sizeof *faults->words / sizeof *records;
    if (!count) {
        return WEFT_OK;
    }
    const wf_fault *first = records;
    for (size_t i = 1; i < count; i++) {
        first = comes_before(&records[i], first) ? &records[i] : first;
    }
    uint32_t slot = first->slot < kernel->slot_count ? first->slot : 0;
    wf_bytes text = {0};
    wf_log_locate(kernel->module, first->line, &text);
    wf_bytes_printf(&text, "out-of-range %s at ", accesses[first->site.access & 3]);
    describe_index(first, &kernel->slots[slot], &text);
    wf_bytes_printf(&text, " of ");
    describe_target(call, first, slot, &text);
    wf_bytes_printf(&text, ", by invocation (%" PRIu32 ", %" PRIu32 ", %" PRIu32 ") of %s",
                    first->invocation[0], first->invocation[1], first->invocation[2],
                    kernel->info.label);
    if (count + dropped > 1) {
        wf_bytes_printf(&text, "; %" PRIu64 " invocations went out of range",
                        (uint64_t)count + dropped);
    }
    weft_status status =
        text.failed ? wf_out_of_memory() : wf_fail(WEFT_ERROR_INVALID, "%s", text.data);
    wf_bytes_free(&text);
    return status;
}

static weft_status report_cut_loops(const weft_kernel *kernel) {
    const weft_device_info *device = &kernel->device->info;
    return wf_fail(
        WEFT_ERROR_UNSUPPORTED,
        "%s: the results are wrong, because the driver (%s) ended its loops after %" PRIu32
        " iterations in total; use another device or a newer driver",
        kernel->info.label, device->driver, device->limits.max_loop_iterations);
}

static weft_status run_with(weft_queue *queue, wf_call call, weft_buffer *log, list lists[2]) {
    weft_view views[WF_MAX_SLOTS];
    call.views = memcpy(views, call.views, call.view_count * sizeof *views);
    views[call.kernel->slot_count - 1] = weft_whole(log);
    uint32_t header[WF_LOG_HEADER];
    WF_TRY(wf_launch_run(queue, &call));
    WF_TRY(weft_read(queue, weft_slice(log, 0, sizeof header), header));
    if (header[WF_LOG_LOOPS_CUT]) {
        return report_cut_loops(call.kernel);
    }
    if (!call.kernel->reflection->logs_records) {
        return WEFT_OK;
    }
    WF_TRY(read_list(queue, log, header, WF_LOG_MESSAGES, &lists[0]));
    WF_TRY(deliver(call.kernel, &lists[0], header[WF_LOG_DROPPED(WF_LOG_MESSAGES)]));
    WF_TRY(read_list(queue, log, header, WF_LOG_FAULTS, &lists[1]));
    return report(&call, &lists[1], header[WF_LOG_DROPPED(WF_LOG_FAULTS)]);
}

weft_status wf_log_run(weft_queue *queue, const wf_call *call) {
    weft_buffer *log = NULL;
    size_t words = call->kernel->reflection->logs_records ? LOG_WORDS : WF_LOG_HEADER;
    WF_TRY(weft_buffer_create(queue, words * sizeof(uint32_t), NULL, &log));
    list lists[2] = {0};
    weft_status status = run_with(queue, *call, log, lists);
    free(lists[0].words);
    free(lists[1].words);
    weft_buffer_release(log);
    return status;
}
