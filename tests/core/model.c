#include "tests/core/model.h"

#include "backends/backend.h"
#include "base/util.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

model_state model;

/* Not cmocka's, because the core calls in from threads of its own. */
#define MUST(condition)                                                                            \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: the core broke its contract: %s\n", __FILE__, __LINE__,        \
                    #condition);                                                                   \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

enum { RING_SIZE = 16 * WF_MAX_IN_FLIGHT };

struct wf_allocation {
    uint64_t size;
    _Alignas(16) char bytes[];
};

struct wf_program {
    _Atomic uint64_t unfinished;
};

struct wf_fence {
    wf_queue *queue;
    uint64_t end;
};

typedef struct operation {
    wf_command_type type;
    bool barrier;
    char *to;
    const char *from;
    uint64_t size;
    uint32_t word;
    wf_program *program;
    wf_fence awaited; /* if it has a queue, the operation is only this wait */
} operation;

struct wf_queue {
    uint64_t calls; /* under no lock of ours, so that ThreadSanitizer sees calls that overlap */
    uint64_t finished, submitted, enqueued;
    operation ring[RING_SIZE];
};

struct wf_graph {
    size_t count;
    operation operations[];
};

/* The device runs one thing at a time. */
static pthread_mutex_t engine = PTHREAD_MUTEX_INITIALIZER;

/* The backend's own memory, which tests of the core's allocations must not count. */
static void *allocate(size_t size) {
    void *memory = reallocarray(NULL, 1, size);
    MUST(memory);
    return memory;
}

static weft_status health(void) {
    return model.broken ? wf_fail(WEFT_ERROR_DEVICE_LOST, "the model broke") : WEFT_OK;
}

/* ---- Running ---- */

static void perform(const operation *op) {
    if (op->type == WF_COPY) {
        memcpy(op->to, op->from, op->size);
        return;
    }
    uint32_t *to = (uint32_t *)op->to;
    for (uint64_t i = 0; i < op->size / sizeof *to; i++) {
        to[i] = op->program ? to[i] * 3 + ((const uint32_t *)op->from)[i] + op->word : op->word;
    }
    if (op->program) {
        op->program->unfinished--;
    }
}

/* Runs up to `end`, and on to the next barrier, as a device is free to. */
static void run_until(wf_queue *queue, uint64_t end) {
    while (queue->finished < end) {
        uint64_t first = queue->finished;
        const operation *head = &queue->ring[first % RING_SIZE];
        if (head->awaited.queue) {
            run_until(head->awaited.queue, head->awaited.end);
            queue->finished++;
            continue;
        }
        uint64_t last = first + 1;
        while (last < queue->submitted && !queue->ring[last % RING_SIZE].barrier) {
            last++;
        }
        queue->finished = last;
        while (last-- > first) {
            perform(&queue->ring[last % RING_SIZE]);
        }
    }
}

static char *bytes_of(wf_range range) {
    MUST(range.size > 0 && range.offset + range.size <= range.memory->allocation->size);
    return range.memory->allocation->bytes + range.offset;
}

static operation from_dispatch(const wf_dispatch *dispatch) {
    MUST(dispatch->slot_count == 2 && dispatch->groups[0] > 0);
    operation op = {.type = WF_DISPATCH,
                    .to = bytes_of(dispatch->slots[0]),
                    .from = bytes_of(dispatch->slots[1]),
                    .size = dispatch->groups[0] * sizeof(uint32_t),
                    .program = dispatch->program};
    memcpy(&op.word, dispatch->block, sizeof op.word);
    return op;
}

static operation from_command(const wf_command *command) {
    operation op = {.type = command->type};
    if (command->type == WF_DISPATCH) {
        op = from_dispatch(&command->dispatch);
    } else if (command->type == WF_COPY) {
        op.to = bytes_of(command->copy.to);
        op.from = bytes_of(command->copy.from);
        op.size = command->copy.to.size;
    } else {
        MUST(command->fill.to.offset % 4 == 0 && command->fill.to.size % 4 == 0);
        op.to = bytes_of(command->fill.to);
        op.size = command->fill.to.size;
        op.word = command->fill.pattern;
    }
    op.barrier = command->barrier;
    return op;
}

static void push(wf_queue *queue, operation op) {
    queue->calls++;
    pthread_mutex_lock(&engine);
    MUST(queue->enqueued - queue->finished < RING_SIZE);
    queue->ring[queue->enqueued++ % RING_SIZE] = op;
    model.most_in_flight = wf_max(model.most_in_flight, queue->enqueued - queue->finished);
    if (op.program) {
        op.program->unfinished++;
    }
    pthread_mutex_unlock(&engine);
}

/* ---- The table ---- */

static weft_status enumerate(wf_bytes *infos) {
    weft_device_info info = {
        .type = WEFT_DEVICE_CPU,
        .name = "model",
        .memory_size = 1ULL << 30,
        .limits = {.max_buffer_size = 1ULL << 30,
                   .max_binding_size = 1ULL << 30,
                   .max_group_threads = 1,
                   .max_group_size = {1, 1, 1},
                   .max_groups = {UINT32_MAX, 1, 1}},
    };
    wf_bytes_append(infos, &info, sizeof info);
    return WEFT_OK;
}

static weft_status device_open(const weft_device_info *info, wf_traits *traits,
                               wf_device **device) {
    (void)info;
    traits->target.language = WEFT_LANGUAGE_SPIRV;
    traits->target.spirv_version = WF_SPIRV_VERSION(1, 3);
    traits->target.max_push_size = 256;
    traits->storage_alignment = traits->uniform_alignment = 1;
    *device = (wf_device *)&model;
    return WEFT_OK;
}

static void device_close(wf_device *device) {
    (void)device;
}

static weft_status memory_allocate(wf_device *device, weft_memory kind, uint64_t size,
                                   wf_memory *memory) {
    (void)device;
    if (model.allocated + size > model.memory_limit) {
        return wf_fail(WEFT_ERROR_OUT_OF_MEMORY, "the model is full");
    }
    wf_allocation *made = allocate(sizeof *made + size);
    made->size = size;
    memset(made->bytes, 0xa5, size);
    *memory =
        (wf_memory){.allocation = made, .host = kind == WEFT_MEMORY_HOST ? made->bytes : NULL};
    model.allocated += size;
    model.allocations++;
    return WEFT_OK;
}

static void memory_free(wf_device *device, const wf_memory *memory) {
    (void)device;
    model.allocated -= memory->allocation->size;
    free(memory->allocation);
}

static weft_status program_create(wf_device *device, const wf_program_desc *desc, wf_bytes *binary,
                                  wf_signature *signature, wf_program **program) {
    (void)device;
    (void)signature;
    static const char compiled[] = "the model's binary";
    MUST(!desc->cached != !desc->code.text);
    MUST(!desc->cached || strcmp(desc->cached->data, compiled) == 0);
    if (binary) {
        wf_bytes_append(binary, compiled, sizeof compiled);
    }
    *program = allocate(sizeof **program);
    atomic_init(&(*program)->unfinished, 0);
    model.compiles += !desc->cached;
    model.programs++;
    return WEFT_OK;
}

static void program_destroy(wf_device *device, wf_program *program) {
    (void)device;
    MUST(program->unfinished == 0 || model.broken);
    model.programs--;
    free(program);
}

static weft_status queue_create(wf_device *device, wf_queue **queue) {
    (void)device;
    *queue = allocate(sizeof **queue);
    memset(*queue, 0, offsetof(wf_queue, ring));
    return WEFT_OK;
}

static void queue_destroy(wf_queue *queue) {
    MUST(queue->finished == queue->enqueued || model.broken);
    free(queue);
}

static weft_status enqueue(wf_queue *queue, const wf_command *command) {
    push(queue, from_command(command));
    model.enqueued++;
    model.barriers += command->barrier;
    return WEFT_OK;
}

static weft_status submit(wf_queue *queue) {
    queue->calls++;
    pthread_mutex_lock(&engine);
    model.submitted += queue->enqueued - queue->submitted;
    queue->submitted = queue->enqueued;
    pthread_mutex_unlock(&engine);
    return health();
}

static weft_status signal_fence(wf_queue *queue, bool timed, wf_fence **fence) {
    (void)timed;
    WF_TRY(submit(queue));
    *fence = allocate(sizeof **fence);
    **fence = (wf_fence){queue, queue->submitted};
    model.fences++;
    return WEFT_OK;
}

static weft_status await(wf_queue *queue, wf_fence *fence) {
    MUST(fence->queue != queue);
    push(queue, (operation){.barrier = true, .awaited = *fence});
    model.awaits++;
    return WEFT_OK;
}

static weft_status fence_block(wf_device *device, wf_fence *fence) {
    (void)device;
    WF_TRY(health());
    if (model.stalled) {
        return WEFT_TIMEOUT;
    }
    pthread_mutex_lock(&engine);
    run_until(fence->queue, fence->end);
    pthread_mutex_unlock(&engine);
    return WEFT_OK;
}

static weft_status fence_poll(wf_device *device, wf_fence *fence) {
    return model.lazy ? WEFT_TIMEOUT : fence_block(device, fence);
}

static void fence_release(wf_device *device, wf_fence *fence) {
    (void)device;
    model.fences--;
    free(fence);
}

static weft_status graph_create(wf_device *device, const wf_command *commands, size_t count,
                                wf_graph **graph) {
    (void)device;
    *graph = allocate(sizeof **graph + count * sizeof(operation));
    (*graph)->count = count;
    for (size_t i = 0; i < count; i++) {
        (*graph)->operations[i] = from_command(&commands[i]);
    }
    model.graphs++;
    return WEFT_OK;
}

static weft_status graph_update(wf_device *device, wf_graph *graph, size_t index,
                                const wf_dispatch *dispatch) {
    (void)device;
    operation *op = &graph->operations[index];
    MUST(index < graph->count && op->program == dispatch->program);
    bool barrier = op->barrier;
    *op = from_dispatch(dispatch);
    op->barrier = barrier;
    model.graph_updates++;
    return WEFT_OK;
}

static weft_status graph_launch(wf_queue *queue, wf_graph *graph) {
    const operation barrier = {.type = WF_FILL, .barrier = true};
    push(queue, barrier);
    for (size_t i = 0; i < graph->count; i++) {
        push(queue, graph->operations[i]);
    }
    push(queue, barrier);
    model.graph_launches++;
    return WEFT_OK;
}

static void graph_destroy(wf_device *device, wf_graph *graph) {
    (void)device;
    model.graphs--;
    free(graph);
}

/* The linker's --wrap puts this in the place of the OpenCL backend. */
const wf_backend model_backend __asm__("__wrap_wf_opencl_backend") = {
    .name = "opencl",
    .native_language = WEFT_LANGUAGE_OPENCL,
    .enumerate = enumerate,
    .device_open = device_open,
    .device_close = device_close,
    .memory_allocate = memory_allocate,
    .memory_free = memory_free,
    .program_create = program_create,
    .program_destroy = program_destroy,
    .queue_create = queue_create,
    .queue_destroy = queue_destroy,
    .enqueue = enqueue,
    .submit = submit,
    .signal = signal_fence,
    .await = await,
    .fence_poll = fence_poll,
    .fence_block = fence_block,
    .fence_release = fence_release,
    .graph_create = graph_create,
    .graph_update = graph_update,
    .graph_launch = graph_launch,
    .graph_destroy = graph_destroy,
};
