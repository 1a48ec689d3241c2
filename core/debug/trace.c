/* Each device is a process of the timeline, and each queue a thread. Times are the host's clock at
 * the device's opening, plus what the device has measured since. */
#include "core/debug/trace.h"

#include "base/platform.h"
#include "base/utf8.h"
#include "core/graph/graph.h"
#include "core/memory/buffer.h"

#include <cjson/cJSON.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct span {
    struct span *next;
    cJSON *event; /* It is complete except for its times. */
    uint64_t serial;
    wf_fence *start, *end; /* They are null on a device with no timestamps. */
} span;

/* A fence with a known time. Each span is measured from the one before it, because drivers give
 * long intervals with little precision. */
typedef struct anchor {
    wf_fence *fence;
    uint64_t ns;
} anchor;

typedef struct track {
    span *first, *last;
    anchor latest;
    unsigned thread; /* It is 0 until the queue's first command. */
    char *label;     /* The label that was last written to the file. */
} track;

typedef struct tracer {
    wf_tracer hooks;
    pthread_mutex_t lock;
    unsigned process, threads;
    anchor origin;
    track tracks[WEFT_MAX_QUEUES];
} tracer;

static tracer *tracer_of(const weft_device *device) {
    return (tracer *)device->queues->tracer;
}

/* ---- The file, which all devices share ---- */

static struct {
    pthread_mutex_t lock;
    FILE *file;
    char *path;
    unsigned processes;
    bool empty;
} output = {.lock = PTHREAD_MUTEX_INITIALIZER};

static const char ending[] = "\n]\n";

/* The caller holds the output's lock. */
static weft_status start_file(const char *path) {
    char *copy = strdup(path);
    FILE *file = copy ? fopen(path, "we") : NULL;
    /* The file must be seekable, since each event overwrites the closing bracket. */
    if (!file || fseek(file, 0, SEEK_SET) || fprintf(file, "[%s", ending) < 0 || fflush(file)) {
        weft_status status = wf_fail(WEFT_ERROR_IO, "cannot write %s, which WEFT_TRACE names: %s",
                                     path, strerror(errno));
        if (file) {
            fclose(file);
        }
        free(copy);
        return status;
    }
    if (output.file) {
        fclose(output.file);
    }
    free(output.path);
    output.file = file;
    output.path = copy;
    output.empty = true;
    return WEFT_OK;
}

static weft_status join_output(const char *path, unsigned *process) {
    pthread_mutex_lock(&output.lock);
    weft_status status = output.path && strcmp(output.path, path) == 0 ? WEFT_OK : start_file(path);
    *process = ++output.processes;
    pthread_mutex_unlock(&output.lock);
    return status;
}

/* Writes and frees `event`. It overwrites the closing bracket and adds a new one, so the file is
 * valid JSON whenever the program stops. */
static void write_event(cJSON *event) {
    char *text = wf_to_utf8(cJSON_PrintUnformatted(event));
    pthread_mutex_lock(&output.lock);
    if (text && fseek(output.file, -(long)strlen(ending), SEEK_END) == 0) {
        fprintf(output.file, "%s\n%s%s", output.empty ? "" : ",", text, ending);
        fflush(output.file);
        output.empty = false;
    }
    pthread_mutex_unlock(&output.lock);
    free(text);
    cJSON_Delete(event);
}

/* ---- Events ---- */

static cJSON *create_event(const tracer *trace, unsigned thread, const char *phase,
                           const char *name, cJSON **details) {
    cJSON *event = cJSON_CreateObject();
    cJSON_AddStringToObject(event, "name", name);
    cJSON_AddStringToObject(event, "ph", phase);
    cJSON_AddNumberToObject(event, "pid", trace->process);
    cJSON_AddNumberToObject(event, "tid", thread);
    *details = cJSON_AddObjectToObject(event, "args");
    return event;
}

static void write_name(const tracer *trace, unsigned thread, const char *kind, const char *name) {
    cJSON *details = NULL;
    cJSON *event = create_event(trace, thread, "M", kind, &details);
    cJSON_AddStringToObject(details, "name", name);
    write_event(event);
}

static void name_track(tracer *trace, track *own, const weft_queue *queue) {
    own->thread = own->thread ? own->thread : ++trace->threads;
    char numbered[32];
    snprintf(numbered, sizeof numbered, "queue %u", queue->position.queue);
    const char *label = queue->label ? queue->label : numbered;
    if (!own->label || strcmp(own->label, label) != 0) {
        free(own->label);
        own->label = strdup(label);
        write_name(trace, own->thread, "thread_name", label);
    }
}

/* A later queue that reuses this queue's slot appears as a new thread of the timeline. */
static void end_track(const weft_queue *queue) {
    tracer *trace = tracer_of(queue->device);
    pthread_mutex_lock(&trace->lock);
    track *own = &trace->tracks[queue->position.queue];
    free(own->label);
    own->label = NULL;
    own->thread = 0;
    pthread_mutex_unlock(&trace->lock);
}

static const char *name_of(const wf_call *call) {
    if (call->type == WF_LOAD_TEXTURE) {
        return "load texture";
    }
    if (call->type != WF_COPY) {
        return call->type == WF_FILL ? "fill" : call->kernel->info.label;
    }
    weft_memory to = call->views[0].buffer->kind;
    weft_memory from = call->views[1].buffer->kind;
    return (to == WEFT_MEMORY_HOST) == (from == WEFT_MEMORY_HOST) ? "copy"
           : to == WEFT_MEMORY_HOST                               ? "download"
                                                                  : "upload";
}

static cJSON *describe(const tracer *trace, unsigned thread, const wf_call *call) {
    cJSON *details = NULL;
    cJSON *event = create_event(trace, thread, "X", name_of(call), &details);
    cJSON_AddStringToObject(event, "cat", call->type == WF_DISPATCH ? "dispatch" : "transfer");
    if (call->type != WF_DISPATCH) {
        cJSON_AddNumberToObject(details, "bytes", (double)call->views[0].size);
    }
    cJSON *groups = call->type == WF_DISPATCH && !call->indirect
                        ? cJSON_AddArrayToObject(details, "groups")
                        : NULL;
    for (int axis = 0; groups && axis < 3; axis++) {
        cJSON_AddItemToArray(groups, cJSON_CreateNumber(call->groups[axis]));
    }
    cJSON *buffers = cJSON_AddArrayToObject(details, "buffers");
    for (uint32_t i = 0; buffers && i < call->view_count; i++) {
        const weft_buffer *buffer = call->views[i].buffer;
        cJSON_AddItemToArray(buffers,
                             cJSON_CreateString(buffer && buffer->label ? buffer->label : ""));
    }
    if (call->graph) {
        cJSON_AddStringToObject(details, "graph", call->graph->label ? call->graph->label : "");
    }
    return event;
}

/* ---- Spans ---- */

static void release_fence(const weft_device *device, wf_fence *fence) {
    if (fence) {
        device->backend->fence_release(device->handle, fence);
    }
}

static void free_span(const weft_device *device, span *done) {
    release_fence(device, done->start);
    release_fence(device, done->end);
    cJSON_Delete(done->event);
    free(done);
}

static weft_status stamp(const weft_queue *queue, wf_fence **fence) {
    const weft_device *device = queue->device;
    if (!(device->info.features & WEFT_FEATURE_TIMESTAMPS)) {
        return WEFT_OK;
    }
    wf_fence *made = NULL;
    WF_TRY(device->backend->signal(queue->handle, true, &made));
    *fence = made;
    return WEFT_OK;
}

static uint64_t whole_ns(double seconds) {
    return (uint64_t)llround(fmax(seconds, 0) * 1e9);
}

/* The times are computed from whole nanoseconds, because Perfetto drops a span that rounding has
 * made overlap the previous one. */
static void set_times(cJSON *event, uint64_t start, uint64_t duration) {
    cJSON_AddNumberToObject(event, "ts", (double)start / 1e3);
    cJSON_AddNumberToObject(event, "dur", (double)duration / 1e3);
}

/* Enqueues the item's command between two timestamps. */
static weft_status enqueue_timed(weft_queue *queue, const wf_queue_item *item) {
    weft_device *device = queue->device;
    tracer *trace = tracer_of(device);
    span *made = calloc(1, sizeof *made);
    if (!made) {
        return wf_out_of_memory();
    }
    weft_status status = stamp(queue, &made->start);
    if (status == WEFT_OK) {
        status = device->backend->enqueue(queue->handle, item->command);
    }
    /* Once the command is enqueued, a failure only loses its span in the trace. */
    if (status != WEFT_OK || stamp(queue, &made->end) != WEFT_OK) {
        free_span(device, made);
        return status;
    }
    made->serial = queue->position.serial + 1;
    pthread_mutex_lock(&trace->lock);
    track *own = &trace->tracks[queue->position.queue];
    name_track(trace, own, queue);
    made->event = describe(trace, own->thread, item->call);
    if (!made->end) {
        set_times(made->event, wf_now_ns(), 0);
    }
    *(own->first ? &own->last->next : &own->first) = made;
    own->last = made;
    pthread_mutex_unlock(&trace->lock);
    return WEFT_OK;
}

/* Sets the times of a finished span, and makes its end the track's anchor. */
static weft_status measure(weft_device *device, track *own, span *done) {
    anchor from = own->latest.fence ? own->latest : tracer_of(device)->origin;
    double gap = 0;
    double duration = 0;
    WF_TRY(wf_fence_wait(device, done->end, WEFT_FOREVER));
    WF_TRY(device->backend->fence_elapsed(device->handle, from.fence, done->start, &gap));
    WF_TRY(device->backend->fence_elapsed(device->handle, done->start, done->end, &duration));
    uint64_t start = from.ns + whole_ns(gap);
    set_times(done->event, start, whole_ns(duration));
    release_fence(device, own->latest.fence);
    own->latest = (anchor){done->end, start + whole_ns(duration)};
    done->end = NULL;
    return WEFT_OK;
}

static void write_finished(weft_queue *queue) {
    weft_device *device = queue->device;
    tracer *trace = tracer_of(device);
    pthread_mutex_lock(&trace->lock);
    track *own = &trace->tracks[queue->position.queue];
    while (own->first && own->first->serial <= queue->completed) {
        span *done = own->first;
        own->first = done->next;
        if (!done->end || wf_device_note(device, measure(device, own, done)) == WEFT_OK) {
            write_event(done->event);
            done->event = NULL;
        }
        free_span(device, done);
    }
    pthread_mutex_unlock(&trace->lock);
}

/* ---- Lifetime ---- */

weft_status wf_trace_open(weft_device *device) {
    const char *path = getenv("WEFT_TRACE");
    if (!path || !*path) {
        return WEFT_OK;
    }
    tracer *trace = calloc(1, sizeof *trace);
    if (!trace) {
        return wf_out_of_memory();
    }
    trace->hooks = (wf_tracer){enqueue_timed, write_finished, end_track};
    device->queues->tracer = &trace->hooks;
    pthread_mutex_init(&trace->lock, NULL);
    WF_TRY(join_output(path, &trace->process));
    char name[sizeof device->info.name + 64];
    snprintf(name, sizeof name, "%s:%u %s", device->info.backend, device->info.index,
             device->info.name);
    write_name(trace, 1, "process_name", name);
    WF_TRY(stamp(weft_device_queue(device), &trace->origin.fence));
    if (trace->origin.fence) {
        WF_TRY(wf_fence_wait(device, trace->origin.fence, WEFT_FOREVER));
    }
    trace->origin.ns = wf_now_ns();
    return WEFT_OK;
}

void wf_trace_close(weft_device *device) {
    tracer *trace = tracer_of(device);
    if (!trace) {
        return;
    }
    for (track *own = trace->tracks; own < trace->tracks + WEFT_MAX_QUEUES; own++) {
        for (span *left = own->first, *next = NULL; left; left = next) {
            next = left->next;
            free_span(device, left);
        }
        release_fence(device, own->latest.fence);
        free(own->label);
    }
    release_fence(device, trace->origin.fence);
    pthread_mutex_destroy(&trace->lock);
    free(trace);
    device->queues->tracer = NULL;
}
