/* Random programs on several queues, against a model that runs each command at once on the host. */
#include "conformance/cases/steps.h"

#include <string.h>

enum { QUEUES = 3, BUFFERS = 6, GRAPHS = 3, GRAPH_LENGTH = 6, STEPS = 1500, MAX_WORDS = 600 };

typedef struct buffer {
    weft_buffer *handle; /* stale after its release; a graph may still use `model` */
    uint8_t *model;
    uint32_t size;
} buffer;

typedef struct range {
    buffer *in;
    uint32_t offset, size;
} range;

typedef enum kind { AFFINE, SLOW, INDIRECT, BLEND, COPY, FILL, WRITE, KIND_COUNT } kind;

typedef struct command {
    kind kind;
    range to, from;
    uint32_t values[WF_BLEND_TERMS];
    const void *data;
} command;

typedef struct graph {
    weft_graph *handle;
    command commands[GRAPH_LENGTH];
    buffer *recorded[GRAPH_LENGTH]; /* each command's destination, as recorded */
} graph;

typedef struct pending_read {
    struct pending_read *next;
    uint8_t *got, *want;
    uint32_t size;
} pending_read;

typedef struct program {
    wf_test *t;
    weft_queue *queues[QUEUES];
    pending_read *reads[QUEUES];
    buffer *buffers[BUFFERS];
    graph graphs[GRAPHS];
    weft_view counts; /* one group more than any range needs */
} program;

static uint32_t below(program *p, uint32_t limit) {
    return wf_random_below(p->t, limit);
}

static weft_queue *any_queue(program *p) {
    return p->queues[below(p, QUEUES)];
}

static weft_view view_of(range r) {
    return weft_slice(r.in->handle, r.offset, r.size);
}

static void *model_of(range r) {
    return r.in->model + r.offset;
}

/* ---- Buffers ---- */

static buffer *new_buffer(program *p, uint32_t size) {
    buffer *result = wf_scratch(p->t, sizeof *result);
    bool given = below(p, 2);
    bool host = below(p, 4) == 0 && p->t->info->features & WEFT_FEATURE_HOST_BINDINGS;
    result->size = size;
    result->model = given ? wf_random_bytes(p->t, size) : wf_scratch(p->t, size);
    weft_buffer_options options = {.memory = host ? WEFT_MEMORY_HOST : WEFT_MEMORY_DEVICE,
                                   .data = given ? result->model : NULL};
    WF_OK(p->t, weft_buffer_create(any_queue(p), size, &options, &result->handle));
    return result;
}

/* Buffers have few sizes and the pool is drained, so that released memory is reused at once. */
static void replace_buffer(program *p, size_t index) {
    if (p->buffers[index]) {
        weft_buffer_release(p->buffers[index]->handle);
    }
    p->buffers[index] = new_buffer(p, 4 * MAX_WORDS / (1 + below(p, 3)));
}

static range range_in(program *p, buffer *in, uint32_t size, uint32_t unit) {
    uint32_t offset = below(p, 3) ? below(p, (in->size - size) / unit + 1) * unit : 0;
    return (range){in, offset, size};
}

static range any_range(program *p) {
    buffer *in = p->buffers[below(p, BUFFERS)];
    return range_in(p, in, below(p, in->size + 1), 1);
}

/* ---- Commands ---- */

static bool is_dispatch(const command *c) {
    return c->kind <= BLEND;
}

/* The command's ranges do not overlap, unless they are equal and its kernel allows that. */
static command any_command(program *p) {
    command c = {.kind = (kind)below(p, KIND_COUNT)};
    c.kind = c.kind == SLOW && below(p, 6) ? AFFINE : c.kind;
    uint32_t unit = is_dispatch(&c) ? 4 : 1;
    buffer *to = p->buffers[below(p, BUFFERS)];
    buffer *from = p->buffers[below(p, BUFFERS)];
    uint32_t room = to == from ? to->size / 2 : to->size < from->size ? to->size : from->size;
    uint32_t size = below(p, room / unit + 1) * unit;
    c.to = range_in(p, to, size, unit);
    c.from = range_in(p, from, size, unit);
    if (to == from) {
        c.to.offset = below(p, 2) ? 0 : size;
        c.from.offset = c.kind < BLEND && below(p, 2) ? c.to.offset : size - c.to.offset;
    }
    for (size_t i = 0; i < WF_BLEND_TERMS; i++) {
        c.values[i] = wf_random(p->t) | (i == 0);
    }
    c.data = c.kind == WRITE ? wf_random_bytes(p->t, size) : NULL;
    return c;
}

static void issue(program *p, weft_queue *queue, const command *c) {
    wf_test *t = p->t;
    weft_view to = view_of(c->to);
    weft_view from = view_of(c->from);
    switch (c->kind) {
    case AFFINE:
        wf_affine(t, queue, to, from, c->values[0], c->values[1]);
        break;
    case SLOW:
        wf_slow_affine(t, queue, to, from, c->values[0], c->values[1]);
        break;
    case INDIRECT:
        WF_OK(t, wf_try_indirect_affine(t, queue, p->counts, to, from,
                                        (wf_affine_push){c->values[0], c->values[1], 0}));
        break;
    case BLEND:
        wf_launch(t, queue, wf_kernel(t, "model/blend.comp"),
                  weft_grid1(to.size / 4 / WF_BLEND_GROUP + 1), c->values, sizeof c->values,
                  WF_VIEWS(to, from, from));
        break;
    case COPY:
        WF_OK(t, weft_copy(queue, to, from));
        break;
    case FILL:
        WF_OK(t, weft_fill(queue, to, c->values[0]));
        break;
    default:
        WF_OK(t, weft_write(queue, to, c->data));
    }
}

static void apply(const command *c) {
    uint32_t size = c->to.size;
    if (c->kind == BLEND) {
        wf_blend_on_host(model_of(c->to), model_of(c->from), model_of(c->from), c->values,
                         size / 4);
    } else if (is_dispatch(c)) {
        uint32_t *to = model_of(c->to);
        const uint32_t *from = model_of(c->from);
        for (uint32_t i = 0; i < size / 4; i++) {
            to[i] = from[i] * c->values[0] + c->values[1];
        }
    } else if (c->kind == FILL) {
        for (uint32_t i = 0; i < size; i++) {
            c->to.in->model[c->to.offset + i] = (uint8_t)(c->values[0] >> i % 4 * 8);
        }
    } else {
        memcpy(model_of(c->to), c->kind == COPY ? model_of(c->from) : c->data, size);
    }
}

static void run_command(program *p) {
    command c = any_command(p);
    issue(p, any_queue(p), &c);
    apply(&c);
}

/* ---- Graphs ---- */

static void record(program *p, graph *g) {
    weft_graph_release(g->handle);
    weft_queue *queue = any_queue(p);
    WF_OK(p->t, weft_graph_begin(queue));
    for (size_t i = 0; i < GRAPH_LENGTH; i++) {
        g->commands[i] = any_command(p);
        g->recorded[i] = g->commands[i].to.in;
        issue(p, queue, &g->commands[i]);
    }
    WF_OK(p->t, weft_graph_end(queue, &g->handle));
}

static void record_any(program *p) {
    record(p, &p->graphs[below(p, GRAPHS)]);
}

static void replay(program *p) {
    graph *g = &p->graphs[below(p, GRAPHS)];
    WF_OK(p->t, weft_graph_replay(any_queue(p), g->handle));
    for (size_t i = 0; i < GRAPH_LENGTH; i++) {
        apply(&g->commands[i]);
    }
}

static void change_push(program *p) {
    graph *g = &p->graphs[below(p, GRAPHS)];
    size_t number = 0;
    for (command *c = g->commands; c < g->commands + GRAPH_LENGTH; c++) {
        if (is_dispatch(c) && below(p, 2)) {
            c->values[1] = wf_random(p->t);
            c->values[2] = 0; /* the affine kernel's delay */
            WF_OK(p->t, weft_graph_set_push(g->handle, number, c->values,
                                            c->kind == BLEND ? sizeof c->values : 12));
        }
        number += is_dispatch(c);
    }
}

/* A new buffer takes the place of one that the graph recorded and the program still holds. */
static void change_buffer(program *p) {
    graph *g = &p->graphs[below(p, GRAPHS)];
    size_t step = below(p, GRAPH_LENGTH);
    size_t slot = 0;
    while (slot < BUFFERS && p->buffers[slot] != g->recorded[step]) {
        slot++;
    }
    if (slot == BUFFERS) {
        return;
    }
    buffer *old = g->commands[step].to.in;
    buffer *new = new_buffer(p, old->size);
    WF_OK(p->t, weft_graph_set_buffer(g->handle, g->recorded[step]->handle, new->handle));
    for (command *c = g->commands; c < g->commands + GRAPH_LENGTH; c++) {
        c->to.in = c->to.in == old ? new : c->to.in;
        c->from.in = c->from.in == old ? new : c->from.in;
    }
    slot = below(p, BUFFERS);
    weft_buffer_release(p->buffers[slot]->handle);
    p->buffers[slot] = new;
}

/* ---- Reads and waits ---- */

static void read_now(program *p) {
    range r = any_range(p);
    void *got = wf_scratch(p->t, r.size);
    WF_OK(p->t, weft_read(any_queue(p), view_of(r), got));
    wf_compare_exact(p->t, "read", WEFT_TYPE_U8, got, model_of(r), r.size);
}

static void read_later(program *p) {
    range r = any_range(p);
    size_t index = below(p, QUEUES);
    pending_read *read = wf_scratch(p->t, sizeof *read);
    *read =
        (pending_read){p->reads[index], wf_scratch(p->t, r.size), wf_scratch(p->t, r.size), r.size};
    memcpy(read->want, model_of(r), r.size);
    p->reads[index] = read;
    WF_OK(p->t, weft_read_async(p->queues[index], view_of(r), read->got));
}

static void wait_for(program *p, size_t index) {
    if (below(p, 2)) {
        WF_OK(p->t, weft_wait(p->queues[index]));
    } else {
        WF_OK(p->t, weft_event_wait(wf_event(p->t, p->queues[index], false), WEFT_FOREVER));
    }
    for (; p->reads[index]; p->reads[index] = p->reads[index]->next) {
        const pending_read *read = p->reads[index];
        wf_compare_exact(p->t, "asynchronous read", WEFT_TYPE_U8, read->got, read->want,
                         read->size);
    }
}

static void wait_for_any(program *p) {
    wait_for(p, below(p, QUEUES));
}

static void link_queues(program *p) {
    weft_event *event = wf_event(p->t, any_queue(p), false);
    WF_OK(p->t, weft_queue_wait_event(any_queue(p), event));
}

static void replace_any_buffer(program *p) {
    replace_buffer(p, below(p, BUFFERS));
}

static void trim(program *p) {
    WF_OK(p->t, weft_device_trim(p->t->device));
}

/* ---- Programs ---- */

static const struct {
    const char *name;
    void (*run)(program *);
    uint32_t percent;
} actions[] = {
    {"command", run_command, 58},
    {"replay", replay, 10},
    {"record", record_any, 3},
    {"set push", change_push, 3},
    {"set buffer", change_buffer, 3},
    {"read", read_now, 4},
    {"async read", read_later, 8},
    {"wait", wait_for_any, 2},
    {"event", link_queues, 3},
    {"release", replace_any_buffer, 5},
    {"trim", trim, 1},
};

static void take_step(program *p, int step) {
    size_t chosen = 0;
    for (uint32_t roll = below(p, 100); roll >= actions[chosen].percent; chosen++) {
        roll -= actions[chosen].percent;
    }
    wf_context(p->t, "step %d (%s)", step, actions[chosen].name);
    actions[chosen].run(p);
}

static void random_program(wf_test *t) {
    const uint32_t counts[] = {MAX_WORDS / WF_AFFINE_GROUP + 2, 1, 1};
    program p = {t, {t->queue, wf_queue(t), wf_queue(t)}, .counts = wf_input(t, counts, 12)};
    for (size_t i = 0; i < BUFFERS; i++) {
        replace_buffer(&p, i);
    }
    for (uint32_t parts = 1; parts <= 3; parts++) {
        wf_drain_pool(t, 4 * MAX_WORDS / parts);
    }
    for (size_t i = 0; i < GRAPHS; i++) {
        record(&p, &p.graphs[i]);
    }
    for (int step = 0; step < STEPS; step++) {
        take_step(&p, step);
    }
    wf_context(t, "at the end");
    for (size_t i = 0; i < GRAPHS; i++) {
        weft_graph_release(p.graphs[i].handle);
    }
    for (size_t i = 0; i < QUEUES; i++) {
        wait_for(&p, i);
    }
    for (size_t i = 0; i < BUFFERS; i++) {
        wf_expect_exact(t, "buffer", WEFT_TYPE_U8, weft_whole(p.buffers[i]->handle),
                        p.buffers[i]->model);
        weft_buffer_release(p.buffers[i]->handle);
    }
}

/* A case's name is its seed. */
const wf_case wf_program_cases[] = {
    {.name = "random_1", .run = random_program},
    {.name = "random_2", .run = random_program},
    {.name = "random_3", .run = random_program},
    {0},
};
