/* Runs of dispatches go to the driver as one graph launch.
 *
 * Setting a node of an instantiated graph costs a fraction of a launch, and leaves launches of the
 * graph that are already queued as they were. So a run is cut into powers of two, and each piece is
 * patched into a general graph of its length. Giving a node another kernel or grid costs several
 * times more than new arguments, so a sequence that comes again, as in any loop, gets its own
 * graph. Most of that cost falls on the launch, so in a long run without such sequences the launch
 * thread launches each batch while the next is patched.
 */
#include "backends/cuda/cuda.h"
#include "base/worker.h"

#include <stdlib.h>
#include <string.h>

enum {
    SHORTEST = 4, /* fewer dispatches are launched one by one */
    LENGTHS = 5,
    /* This many general graphs of a whole batch are used in rotation. One is being patched while
     * the launch thread holds the others. */
    ROTATING_GRAPHS = 4,
    GENERAL_GRAPHS = LENGTHS - 1 + ROTATING_GRAPHS,
    OWN_GRAPHS = 64,
    SIGHTINGS = 1024,
    /* A sequence loses its graph only after this many launches of others. Otherwise a loop with
     * more sequences than there are graphs would build a new graph at every step. */
    STALE_AGE = 1024,
    REMEMBERED_SIZE = 256,
};
_Static_assert(SHORTEST << (LENGTHS - 1) == WF_CUDA_BATCH_SIZE, "the longest graph is a batch");
_Static_assert(WF_CUDA_BATCH_SIZE <= 64, "a shape has a bit for each node");

/* CUDA does not say that a graph may outlive a module that it names, so a node keeps both the
 * program that it was made with and its current one. */
typedef struct node {
    void *handle;
    wf_cuhip_program *first, *current;
    char launch[REMEMBERED_SIZE]; /* the current one, if it fits */
} node;

/* What patching cannot change. */
typedef struct shape {
    uint32_t length;
    uint64_t early; /* the nodes that may start early */
} shape;

typedef struct batch {
    wf_cuda_chain chain;
    shape shape;
    node nodes[];
} batch;

typedef struct own_graph {
    uint64_t sequence; /* a hash of its kernels and grids */
    uint64_t used_at;
    batch *batch;
} own_graph;

struct wf_cuda_batches {
    batch *general[GENERAL_GRAPHS][2]; /* in the second, every node starts early */
    own_graph own[OWN_GRAPHS];
    uint64_t sighted[SIGHTINGS]; /* sequences that have come once */
    uint64_t clock;              /* counts graph launches */

    wf_worker launch_thread; /* Its job n launches `pending[n % ROTATING_GRAPHS]` on `queue`. */
    void *pending[ROTATING_GRAPHS];
    const wf_cuhip_queue *queue;
    atomic_int failure; /* The driver's result for the first such launch that failed. */
};

/* ---- The launch thread ---- */

static void launch_pending(void *context, uint64_t job) {
    wf_cuda_batches *batches = context;
    wf_entered entered = wf_cuhip_enter(batches->queue->device);
    wf_worker_await_turn(&batches->launch_thread, job);
    if (batches->failure == 0) {
        batches->failure =
            wf_cuda.exec_launch(batches->pending[job % ROTATING_GRAPHS], batches->queue->stream);
    }
    wf_cuhip_leave(entered);
}

/* Returns once at most `allowed` graphs have yet to reach the stream. Any other use of the stream
 * needs that to be 0. */
static int drain_launches(wf_cuda_batches *batches, uint64_t allowed) {
    wf_worker_drain(&batches->launch_thread, allowed);
    return batches->failure;
}

/* Returns once the next graph in the rotation is free to be patched. */
static int launch_later(wf_cuda_batches *batches, const wf_cuhip_queue *queue, void *exec) {
    wf_worker *thread = &batches->launch_thread;
    if (!thread->started) {
        batches->queue = queue;
    }
    bool started = wf_worker_start(thread) == WEFT_OK;
    batches->pending[thread->posted % ROTATING_GRAPHS] = exec;
    wf_worker_post(thread);
    return drain_launches(batches, started ? ROTATING_GRAPHS - 1 : 0);
}

/* ---- Graphs ---- */

static void destroy_batch(batch *self) {
    if (!self) {
        return;
    }
    wf_cuda_chain_destroy(&self->chain);
    for (uint32_t i = 0; i < self->shape.length; i++) {
        wf_cuhip_program_release(self->nodes[i].first);
        wf_cuhip_program_release(self->nodes[i].current);
    }
    free(self);
}

static void remember(node *self, const wf_packed_launch *launch) {
    if (self->current != launch->program) {
        wf_cuhip_program_release(self->current);
        self->current = wf_cuhip_program_retain(launch->program);
    }
    size_t size = wf_launch_size(launch);
    memcpy(self->launch, launch, size < REMEMBERED_SIZE ? size : REMEMBERED_SIZE);
}

/* Null if it cannot be made. */
static batch *create_batch(wf_packed_launch *launches, shape wanted) {
    batch *self = calloc(1, sizeof *self + wanted.length * sizeof self->nodes[0]);
    if (!self) {
        return NULL;
    }
    self->shape = wanted;
    int result = wf_cuda_chain_begin(&self->chain);
    for (uint32_t i = 0; i < wanted.length && result == 0; i++) {
        result = wf_cuda_chain_launch(&self->chain, &launches[i], wanted.early >> i & 1);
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

static bool patch(batch *self, wf_packed_launch *launches) {
    for (uint32_t i = 0; i < self->shape.length; i++) {
        node *target = &self->nodes[i];
        size_t size = wf_launch_size(&launches[i]);
        if (size <= REMEMBERED_SIZE && memcmp(target->launch, &launches[i], size) == 0) {
            continue;
        }
        if (wf_cuda_chain_update(&self->chain, target->handle, &launches[i]) != 0) {
            return false;
        }
        remember(target, &launches[i]);
    }
    return true;
}

/* Null unless the sequence has come before and there is room for it. */
static batch *find_own(wf_cuda_batches *batches, wf_packed_launch *launches, shape wanted,
                       uint64_t sequence) {
    own_graph *oldest = batches->own;
    for (own_graph *own = batches->own; own < batches->own + OWN_GRAPHS; own++) {
        if (own->sequence == sequence && own->batch && own->batch->shape.length == wanted.length &&
            own->batch->shape.early == wanted.early) {
            own->used_at = batches->clock;
            return own->batch;
        }
        oldest = own->used_at < oldest->used_at ? own : oldest;
    }
    uint64_t *sighted = &batches->sighted[sequence % SIGHTINGS];
    if (*sighted != sequence || (oldest->used_at && batches->clock - oldest->used_at < STALE_AGE)) {
        *sighted = sequence;
        return NULL;
    }
    destroy_batch(oldest->batch);
    *oldest = (own_graph){sequence, batches->clock, create_batch(launches, wanted)};
    return oldest->batch;
}

static batch *find_batch(wf_cuda_batches *batches, wf_packed_launch *launches, int order,
                         bool *is_general) {
    shape wanted = {.length = SHORTEST << order};
    uint64_t sequence = 0;
    bool all_early = true;
    uint64_t groups = WF_CUDA_NO_PREVIOUS;
    for (uint32_t i = 0; i < wanted.length; i++) {
        bool early = wf_cuda_may_start_early(&launches[i], groups);
        groups = wf_cuda_groups(&launches[i]);
        wanted.early |= (uint64_t)early << i;
        all_early &= early;
        sequence =
            (sequence + (uintptr_t)launches[i].program + (groups << 32)) * 0x9e3779b97f4a7c15U;
        sequence ^= sequence >> 32;
    }
    batches->clock++;
    batch *own = find_own(batches, launches, wanted, sequence);
    uint64_t turn =
        wanted.length == WF_CUDA_BATCH_SIZE ? batches->launch_thread.posted % ROTATING_GRAPHS : 0;
    batch **general = &batches->general[order + turn][all_early];
    *is_general = !own;
    if (!own && !*general) {
        *general = create_batch(launches, (shape){wanted.length, all_early ? wanted.early : 0});
    }
    return own ? own : *general;
}

static int launch_each(const wf_cuhip_queue *queue, wf_packed_launch *launches, uint32_t count) {
    int result = 0;
    for (uint32_t i = 0; i < count && result == 0; i++) {
        result = wf_cuhip_launch(queue, &launches[i]);
    }
    return result;
}

static int launch_piece(wf_cuda_batches *batches, const wf_cuhip_queue *queue,
                        wf_packed_launch *launches, int order, bool at_once) {
    uint32_t length = SHORTEST << order;
    bool general = false;
    batch *found = find_batch(batches, launches, order, &general);
    /* CUDA refuses some kernels in a graph, or in place of others. */
    bool patched = found && patch(found, launches);
    if (patched && general && length == WF_CUDA_BATCH_SIZE && !at_once) {
        return launch_later(batches, queue, found->chain.exec);
    }
    int result = drain_launches(batches, 0);
    if (result != 0) {
        return result;
    }
    return patched ? wf_cuda.exec_launch(found->chain.exec, queue->stream)
                   : launch_each(queue, launches, length);
}

/* Short pieces go first, to keep the device busy while the long ones are patched. */
int wf_cuda_batches_launch(wf_cuda_batches *batches, const wf_cuhip_queue *queue,
                           wf_packed_launch *launches, uint32_t count, bool at_once) {
    uint32_t done = count % SHORTEST;
    int result = count < WF_CUDA_BATCH_SIZE ? drain_launches(batches, 0) : 0;
    result = result ? result : launch_each(queue, launches, done);
    for (int order = 0; done < count && result == 0; order++) {
        if (count & SHORTEST << order) {
            result = launch_piece(batches, queue, launches + done, order, at_once);
            done += SHORTEST << order;
        }
    }
    return result;
}

wf_cuda_batches *wf_cuda_batches_create(void) {
    wf_cuda_batches *batches = calloc(1, sizeof *batches);
    if (batches) {
        wf_worker_init(&batches->launch_thread,
                       (wf_worker_options){.context = batches, .run_job = launch_pending});
    }
    return batches;
}

void wf_cuda_batches_destroy(wf_cuda_batches *batches) {
    if (!batches) {
        return;
    }
    drain_launches(batches, 0);
    wf_worker_destroy(&batches->launch_thread);
    for (int i = 0; i < 2 * GENERAL_GRAPHS; i++) {
        destroy_batch(batches->general[i / 2][i % 2]);
    }
    for (int i = 0; i < OWN_GRAPHS; i++) {
        destroy_batch(batches->own[i].batch);
    }
    free(batches);
}
