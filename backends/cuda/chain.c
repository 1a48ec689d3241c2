/* CUDA graphs whose nodes run one after another. */
#include "backends/cuda/cuda.h"

#include <string.h>

static wf_cuda_kernel_node describe(wf_packed_launch *launch, void **parameters) {
    const wf_cuhip_program *program = launch->program;
    wf_cuda_kernel_node node = {
        .function = program->function,
        .shared_size = program->shared_size,
        .parameters = parameters,
    };
    memcpy(node.groups, launch->groups, sizeof node.groups);
    memcpy(node.group_size, program->group_size, sizeof node.group_size);
    wf_launch_parameters(launch, parameters);
    return node;
}

int wf_cuda_chain_begin(wf_cuda_chain *chain) {
    *chain = (wf_cuda_chain){0};
    return wf_cuda.graph_create(&chain->graph, 0);
}

uint64_t wf_cuda_groups(const wf_packed_launch *launch) {
    return (uint64_t)launch->groups[0] * launch->groups[1] * launch->groups[2];
}

bool wf_cuda_may_start_early(const wf_packed_launch *launch, uint64_t previous_groups) {
    const wf_cuhip_program *program = launch->program;
    bool beside = previous_groups <= WF_MAX_YIELDING_GROUPS;
    return program->device->dependent_launch && !program->native &&
           (program->calling.hopper.prefetches ||
            wf_cuda_groups(launch) <= (beside ? WF_MAX_YIELDING_GROUPS : WF_MAX_EARLY_GROUPS));
}

int wf_cuda_chain_launch(wf_cuda_chain *chain, wf_packed_launch *launch, bool may_start_early) {
    static const wf_cuda_edge edge = {.from_port = WF_CUDA_PORT_PROGRAMMATIC,
                                      .type = WF_CUDA_EDGE_PROGRAMMATIC};
    bool early = may_start_early && chain->last_is_kernel;
    void *parameters[WF_MAX_SLOTS + 1];
    wf_cuda_kernel_node node = describe(launch, parameters);
    void *previous = chain->last;
    bool follows = previous && !early;
    chain->last_is_kernel = true;
    int result =
        wf_cuda.add_kernel(&chain->last, chain->graph, follows ? &previous : NULL, follows, &node);
    return result == 0 && early ? wf_cuda.add_edges(chain->graph, &previous, &chain->last, &edge, 1)
                                : result;
}

static wf_cuda_place place(const wf_range *range) {
    return (wf_cuda_place){.type = WF_CUDA_MEMORY_UNIFIED, .address = wf_range_start(range)};
}

int wf_cuda_chain_transfer(wf_cuda_chain *chain, const wf_cuhip_device *device,
                           const wf_command *command) {
    void *previous = chain->last;
    void **after = previous ? &previous : NULL;
    chain->last_is_kernel = false;
    if (command->type == WF_COPY) {
        wf_cuda_copy_node node = {.from = place(&command->copy.from),
                                  .to = place(&command->copy.to),
                                  .width = command->copy.to.size,
                                  .height = 1,
                                  .depth = 1};
        return wf_cuda.add_copy(&chain->last, chain->graph, after, after != NULL, &node,
                                device->context);
    }
    wf_cuda_fill_node node = {.address = wf_range_start(&command->fill.to),
                              .pattern = command->fill.pattern,
                              .element_size = 4,
                              .width = command->fill.to.size / 4,
                              .height = 1};
    return wf_cuda.add_fill(&chain->last, chain->graph, after, after != NULL, &node,
                            device->context);
}

int wf_cuda_chain_end(wf_cuda_chain *chain) {
    return wf_cuda.instantiate(&chain->exec, chain->graph, 0);
}

int wf_cuda_chain_update(const wf_cuda_chain *chain, void *node, wf_packed_launch *launch) {
    void *parameters[WF_MAX_SLOTS + 1];
    wf_cuda_kernel_node described = describe(launch, parameters);
    return wf_cuda.exec_set_kernel(chain->exec, node, &described);
}

void wf_cuda_chain_destroy(const wf_cuda_chain *chain) {
    if (chain->exec) {
        wf_cuda.exec_destroy(chain->exec);
    }
    if (chain->graph) {
        wf_cuda.graph_destroy(chain->graph);
    }
}
