/* Users' graphs. */
#include "backends/cuda/cuda.h"

#include <stdlib.h>

typedef struct node {
    void *handle;
    bool early;
} node;

typedef struct recording {
    wf_cuda_chain chain;
    node nodes[]; /* one for each command */
} recording;

static int record(recording *self, const wf_cuhip_device *device, const wf_command *commands,
                  size_t count) {
    uint64_t previous_groups = WF_CUDA_NO_PREVIOUS;
    int result = wf_cuda_chain_begin(&self->chain);
    for (size_t i = 0; i < count && result == 0; i++) {
        if (commands[i].type == WF_DISPATCH) {
            wf_packed_launch launch;
            wf_launch_pack(&commands[i].dispatch, &launch);
            self->nodes[i].early = wf_cuda_may_start_early(&launch, previous_groups);
            previous_groups = wf_cuda_groups(&launch);
            result = wf_cuda_chain_launch(&self->chain, &launch, self->nodes[i].early);
        } else {
            result = wf_cuda_chain_transfer(&self->chain, device, &commands[i]);
        }
        self->nodes[i].handle = self->chain.last;
    }
    return result == 0 ? wf_cuda_chain_end(&self->chain) : result;
}

weft_status wf_cuda_graph_create(wf_device *handle, const wf_command *commands, size_t count,
                                 wf_graph **result) {
    const wf_cuhip_device *device = (wf_cuhip_device *)handle;
    recording *self = malloc(sizeof *self + count * sizeof self->nodes[0]);
    if (!self) {
        return wf_out_of_memory();
    }
    wf_entered entered = wf_cuhip_enter(device);
    int recorded = record(self, device, commands, count);
    wf_cuhip_leave(entered);
    if (recorded != 0) {
        wf_cuda_graph_destroy(handle, (wf_graph *)self);
        return wf_cuhip_fail(device->vendor, recorded, "build a graph");
    }
    *result = (wf_graph *)self;
    return WEFT_OK;
}

weft_status wf_cuda_graph_update(wf_device *handle, wf_graph *graph, size_t index,
                                 const wf_dispatch *dispatch) {
    const wf_cuhip_device *device = (wf_cuhip_device *)handle;
    const recording *self = (recording *)graph;
    wf_packed_launch launch;
    wf_launch_pack(dispatch, &launch);
    if (self->nodes[index].early && !wf_cuda_may_start_early(&launch, WF_CUDA_NO_PREVIOUS)) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "the new grid is too large for the graph's node");
    }
    wf_entered entered = wf_cuhip_enter(device);
    int result = wf_cuda_chain_update(&self->chain, self->nodes[index].handle, &launch);
    wf_cuhip_leave(entered);
    return wf_cuhip_check(device->vendor, result, "update a graph");
}

weft_status wf_cuda_graph_launch(wf_queue *handle, wf_graph *graph) {
    const wf_cuhip_queue *queue = (wf_cuhip_queue *)handle;
    const wf_vendor *vendor = queue->device->vendor;
    WF_TRY(wf_cuda_flush(handle));
    wf_entered entered = wf_cuhip_enter(queue->device);
    int result = wf_cuda.exec_launch(((recording *)graph)->chain.exec, queue->stream);
    wf_cuhip_leave(entered);
    return wf_cuhip_check(vendor, result, "launch a graph");
}

void wf_cuda_graph_destroy(wf_device *handle, wf_graph *graph) {
    const wf_cuhip_device *device = (wf_cuhip_device *)handle;
    wf_entered entered = wf_cuhip_enter(device);
    wf_cuda_chain_destroy(&((recording *)graph)->chain);
    wf_cuhip_leave(entered);
    free(graph);
}
