/* Runs of dispatches go to the driver as one graph launch.
 *
 * Setting a node of an instantiated graph costs a fraction of a launch, and leaves launches of the
 * graph that are already queued as they were. So a queue holds dispatches, and on submission
 * patches them into graphs that it keeps, one for each power of two in the count.
 */
#include "backends/cuda/cuda.h"

#include <stdlib.h>
#include <string.h>

enum {
    SHORTEST = 8, /* fewer dispatches are cheaper one by one */
    LENGTHS = 4,
    COPIES = 2, /* one is patched while the other runs */
};
_Static_assert(SHORTEST << (LENGTHS - 1) == WF_CUDA_BATCH_SIZE, "the longest graph is a batch");

/* CUDA does not say that a graph may outlive a module that it names, so a node keeps both the
 * program that it was made with and its current one. */
typedef struct node {
    void *handle;
    wf_cuhip_program *first;
    wf_launch current;
} node;

typedef struct batch {
    wf_cuda_chain chain;
    uint32_t length;
    node nodes[];
} batch;

typedef struct wf_cuda_batches {
    batch *kept[2][LENGTHS][COPIES]; /* native source has its own, with no early starts */
    uint32_t count;
    bool native; /* any that is held */
    wf_launch held[WF_CUDA_BATCH_SIZE];
} wf_cuda_batches;

static void destroy_batch(batch *self) {
    if (!self) {
        return;
    }
    wf_cuda_chain_destroy(&self->chain);
    for (uint32_t i = 0; i < self->length; i++) {
        wf_cuhip_program_release(self->nodes[i].first);
        wf_cuhip_program_release(self->nodes[i].current.program);
    }
    free(self);
}

static void remember(node *self, const wf_launch *launch) {
    if (self->current.program != launch->program) {
        wf_cuhip_program_release(self->current.program);
        wf_cuhip_program_retain(launch->program);
    }
    memcpy(&self->current, launch, wf_launch_size(launch));
}

/* Null if it cannot be made. */
static batch *create_batch(wf_launch *launches, uint32_t length, bool native) {
    batch *self = calloc(1, sizeof *self + length * sizeof self->nodes[0]);
    if (!self) {
        return NULL;
    }
    self->length = length;
    int result = wf_cuda_chain_begin(&self->chain);
    for (uint32_t i = 0; i < length && result == 0; i++) {
        self->chain.last_is_kernel &= !native;
        result = wf_cuda_chain_launch(&self->chain, &launches[i]);
        self->nodes[i].handle = self->chain.last;
        self->nodes[i].first = wf_cuhip_program_retain(launches[i].program);
        remember(&self->nodes[i], &launches[i]);
    }
    if (result != 0 || wf_cuda_chain_end(&self->chain) != 0) {
        destroy_batch(self);
        return NULL;
    }
    return self;
}

static bool patch(batch *self, wf_launch *launches) {
    for (uint32_t i = 0; i < self->length; i++) {
        node *target = &self->nodes[i];
        if (memcmp(&target->current, &launches[i], wf_launch_size(&launches[i])) == 0) {
            continue;
        }
        if (wf_cuda_chain_update(&self->chain, target->handle, &launches[i]) != 0) {
            return false;
        }
        remember(target, &launches[i]);
    }
    return true;
}

static int launch_each(const wf_cuhip_queue *queue, wf_launch *launches, uint32_t count) {
    int result = 0;
    for (uint32_t i = 0; i < count && result == 0; i++) {
        result = wf_cuhip_launch(queue, &launches[i]);
    }
    return result;
}

/* CUDA refuses some kernels in a graph, or in place of others. Those are launched one by one. */
static int launch_batch(const wf_cuhip_queue *queue, wf_launch *launches, int order) {
    wf_cuda_batches *batches = queue->batches;
    uint32_t length = SHORTEST << order;
    batch **copies = batches->kept[batches->native][order];
    batch *self = copies[0];
    if (!self) {
        self = create_batch(launches, length, batches->native);
    }
    memmove(copies, copies + 1, (COPIES - 1) * sizeof *copies);
    copies[COPIES - 1] = self;
    return self && patch(self, launches) ? wf_cuda.exec_launch(self->chain.exec, queue->stream)
                                         : launch_each(queue, launches, length);
}

/* The plain launches go first, to keep the device busy while the graphs are patched. */
static int launch_held(const wf_cuhip_queue *queue) {
    wf_cuda_batches *batches = queue->batches;
    uint32_t done = batches->count % SHORTEST;
    int result = launch_each(queue, batches->held, done);
    for (int order = 0; done < batches->count && result == 0; order++) {
        if (batches->count & SHORTEST << order) {
            result = launch_batch(queue, batches->held + done, order);
            done += SHORTEST << order;
        }
    }
    return result;
}

weft_status wf_cuda_submit(wf_queue *handle) {
    const wf_cuhip_queue *queue = (wf_cuhip_queue *)handle;
    const wf_vendor *vendor = queue->device->vendor;
    if (queue->batches->count == 0) {
        return WEFT_OK;
    }
    int entered = vendor->enter(queue->device);
    int result = launch_held(queue);
    vendor->leave(entered);
    queue->batches->count = 0;
    queue->batches->native = false;
    if (result != 0) {
        wf_cuhip_fail(vendor, result, "launch a kernel");
        return WEFT_ERROR_DEVICE_LOST; /* the dispatches were accepted, and will never run */
    }
    return WEFT_OK;
}

weft_status wf_cuda_enqueue(wf_queue *handle, const wf_command *command) {
    wf_cuda_batches *batches = ((wf_cuhip_queue *)handle)->batches;
    if (command->type != WF_DISPATCH || batches->count == WF_CUDA_BATCH_SIZE) {
        WF_TRY(wf_cuda_submit(handle));
    }
    if (command->type != WF_DISPATCH) {
        return wf_cuhip_enqueue(handle, command);
    }
    wf_launch *launch = &batches->held[batches->count++];
    wf_launch_pack(&command->dispatch, launch);
    batches->native |= launch->program->native;
    return WEFT_OK;
}

weft_status wf_cuda_queue_create(wf_device *device, wf_queue **handle) {
    wf_cuda_batches *batches = calloc(1, sizeof *batches);
    weft_status status = batches ? wf_cuhip_queue_create(device, handle) : wf_out_of_memory();
    if (status != WEFT_OK) {
        free(batches);
        return status;
    }
    ((wf_cuhip_queue *)*handle)->batches = batches;
    return WEFT_OK;
}

void wf_cuda_queue_destroy(wf_queue *handle) {
    const wf_cuhip_queue *queue = (wf_cuhip_queue *)handle;
    const wf_vendor *vendor = queue->device->vendor;
    int entered = vendor->enter(queue->device);
    for (int native = 0; native < 2; native++) {
        for (int order = 0; order < LENGTHS; order++) {
            for (int copy = 0; copy < COPIES; copy++) {
                destroy_batch(queue->batches->kept[native][order][copy]);
            }
        }
    }
    vendor->leave(entered);
    free(queue->batches);
    wf_cuhip_queue_destroy(handle);
}
