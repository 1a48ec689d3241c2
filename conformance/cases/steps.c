#include "conformance/cases/steps.h"

#include "base/program/program.h"

#include <string.h>

#include <stdio.h>
#include <stdlib.h>

weft_kernel *wf_affine_kernel(wf_test *t) {
    return wf_kernel(t, "model/affine.comp");
}

weft_status wf_try_affine(weft_queue *queue, weft_kernel *kernel, weft_view to, weft_view from,
                          wf_affine_push push) {
    const weft_binding bindings[] = {weft_bind(0, to), weft_bind(1, from)};
    weft_arguments arguments = {bindings, 2, &push, sizeof push, {0}};
    return weft_dispatch_threads(queue, kernel, weft_grid1(to.size / 4), &arguments);
}

weft_status wf_try_indirect_affine(wf_test *t, weft_queue *queue, weft_view groups, weft_view to,
                                   weft_view from, wf_affine_push push) {
    const weft_binding bindings[] = {weft_bind(0, to), weft_bind(1, from)};
    weft_arguments arguments = {bindings, 2, &push, sizeof push, {0}};
    return weft_dispatch_indirect(queue, wf_affine_kernel(t), groups, &arguments);
}

void wf_affine(wf_test *t, weft_queue *queue, weft_view to, weft_view from, uint32_t scale,
               uint32_t offset) {
    wf_affine_push push = {scale, offset, 0};
    WF_OK(t, wf_try_affine(queue, wf_affine_kernel(t), to, from, push));
}

void wf_slow_affine(wf_test *t, weft_queue *queue, weft_view to, weft_view from, uint32_t scale,
                    uint32_t offset) {
    /* A CPU runs the threads in turn, so each loops less. That also stays below any loop limit. */
    uint32_t cpu_delay = (uint32_t)(4000000 / (to.size / 4 + 100));
    wf_affine_push push = {scale, offset, t->info->type == WEFT_DEVICE_CPU ? cpu_delay : 200000};
    WF_OK(t, wf_try_affine(queue, wf_affine_kernel(t), to, from, push));
}

void wf_blend_on_host(uint32_t *total, const uint32_t *a, const uint32_t *b, const uint32_t *terms,
                      size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint32_t neighbour = (i ^ 1) < count ? a[i ^ 1] : 0;
        total[i] = 3 * total[i] + neighbour + b[i] + terms[i % WF_BLEND_TERMS];
    }
}

weft_view wf_words(wf_test *t, size_t count, uint32_t value) {
    weft_view view = weft_whole(wf_buffer(t, 4 * count, NULL));
    WF_OK(t, weft_fill(t->queue, view, value));
    return view;
}

weft_view wf_own_words(wf_test *t, size_t count, uint32_t value) {
    weft_buffer *buffer = NULL;
    WF_OK(t, weft_buffer_create(t->queue, 4 * count, NULL, &buffer));
    WF_OK(t, weft_fill(t->queue, weft_whole(buffer), value));
    return weft_whole(buffer);
}

static uint64_t pooled(wf_test *t) {
    weft_memory_usage usage;
    WF_OK(t, weft_device_memory(t->device, &usage));
    return usage.pooled;
}

void wf_drain_pool(wf_test *t, uint64_t size) {
    WF_OK(t, weft_wait(t->queue));
    WF_OK(t, weft_device_trim(t->device));
    size_t mark = 0;
    uint64_t before = 0;
    do {
        before = pooled(t);
        mark = wf_mark(t);
        wf_buffer(t, size, &(weft_buffer_options){.uninitialized = true});
    } while (pooled(t) < before);
    wf_release_since(t, mark);
    WF_OK(t, weft_device_trim(t->device));
}

void wf_leave_dirty_memory(wf_test *t, uint64_t size) {
    weft_view dirty = wf_own_words(t, size / 4, WF_POISON);
    wf_drain_pool(t, size);
    weft_buffer_release(dirty.buffer);
}

void wf_expect_usable(wf_test *t) {
    weft_view result = wf_output(t, 400);
    wf_affine(t, t->queue, result, wf_words(t, 100, 5), 3, 1);
    wf_expect_filled(t, "later work", result, 16);
}

static void release_device(void *device) {
    weft_device_release(device);
}

weft_device *wf_device(wf_test *t, const char *selector) {
    weft_device *device = NULL;
    WF_OK(t, weft_device_open(selector, &device));
    wf_defer(t, release_device, device);
    return device;
}

weft_device *wf_other_backend(wf_test *t) {
    const char *const backends[] = {"vulkan", "opencl", "cuda", "hip"};
    for (size_t i = 0; i < WF_LENGTH(backends); i++) {
        weft_device *other = NULL;
        if (strcmp(backends[i], t->info->backend) != 0 &&
            weft_device_open(backends[i], &other) == WEFT_OK) {
            wf_defer(t, release_device, other);
            return other;
        }
    }
    return NULL;
}

static void release_queue(void *queue) {
    weft_queue_release(queue);
}

weft_queue *wf_queue(wf_test *t) {
    weft_queue *queue = NULL;
    WF_OK(t, weft_queue_create(t->device, &queue));
    wf_defer(t, release_queue, queue);
    return queue;
}

static void release_event(void *event) {
    weft_event_release(event);
}

weft_event *wf_event(wf_test *t, weft_queue *queue, bool timed) {
    weft_event *event = NULL;
    WF_OK(t, weft_event_record(queue, timed ? &(weft_event_options){.timed = true} : NULL, &event));
    wf_defer(t, release_event, event);
    return event;
}

static void release_graph(void *graph) {
    weft_graph_release(graph);
}

weft_graph *wf_end_graph(wf_test *t, weft_queue *queue) {
    weft_graph *graph = NULL;
    WF_OK(t, weft_graph_end(queue, &graph));
    wf_defer(t, release_graph, graph);
    return graph;
}

weft_kernel *wf_specialized(wf_test *t, const char *path, const weft_constant *constants,
                            size_t count) {
    weft_kernel_options options = wf_kernel_options(t, path);
    options.constants = constants;
    options.constant_count = count;
    return wf_kernel_from(t, &options);
}

char *wf_folder(wf_test *t) {
    char *path = wf_text(t, "%s/weft größe XXXXXX", wf_temporary_folder());
    WF_EXPECT(t, mkdtemp(path));
    return path;
}
