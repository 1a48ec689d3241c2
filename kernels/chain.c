#include "kernels/chain.h"

/* About a millisecond of reading a state on a GPU, where only a stalled group takes that long. A
 * CPU driver runs so few groups at once that waiting does not pay. */
enum { GPU_PATIENCE = 2048, CPU_PATIENCE = 1 };

uint64_t wf_chain_plan(const wf_op *op, uint64_t length, uint64_t piece_length, wf_launch *launch) {
    static const wf_knob knobs[] = {{"group_size", {32, 128, 256, 512, 1024}},
                                    {"quads", {2, 4, 6, 8, 10, 12, 16}},
                                    {"window", {32, 64, 128}},
                                    {0}};
    uint32_t choice[] = {op->cpu ? 32 : 256, launch->value_type == WEFT_TYPE_F64 ? 4 : 10, 128};
    wf_op_tuned(op, knobs, launch->value_type, 0, choice);
    /* One invocation adds up the subgroups' totals, so keep them few. */
    uint32_t group_size = wf_group_size(op, wf_min(choice[0], 32 * op->subgroup_size));
    uint64_t quads = wf_min(choice[1], piece_length / (4 * group_size));
    /* Shorter tiles spread a short array over the device. */
    if (!op->cpu && length < 4 * quads * group_size * op->compute_units) {
        quads = wf_min(quads, 2);
    }
    launch->group_size = group_size;
    launch->constants[0] = (uint32_t)quads;
    launch->constants[1] = (uint32_t)wf_min(choice[2], group_size);
    bool cpu_driver = op->device->type == WEFT_DEVICE_CPU;
    launch->constants[2] = op->cpu || cpu_driver ? CPU_PATIENCE : GPU_PATIENCE;
    launch->constants[3] = cpu_driver;
    return 4 * quads * group_size;
}

/* A CPU driver deals the groups out in long runs, so one group may have to help with all the tiles
 * before it, and lavapipe silently ends an invocation's loops after 65,535 turns in all. */
enum { CPU_TILES = 256 };

uint64_t wf_chain_length(const wf_op *op, uint64_t tile, uint64_t piece_length) {
    return tile * wf_min(piece_length / tile, op->cpu ? CPU_TILES : UINT64_MAX);
}

static uint64_t state_words(weft_type value_type) {
    return weft_type_size(value_type) / 2;
}

weft_status wf_chain_states(wf_op *op, weft_type value_type, uint64_t tiles, weft_array *states) {
    WF_TRY(wf_op_scratch(op, WEFT_TYPE_U32, (tiles + 1) * state_words(value_type) + 1, states));
    /* A lone tile reads no state. */
    return tiles > 1 ? weft_fill(op->queue, states->view, 0) : WEFT_OK;
}

void wf_chain_bind(weft_array states, weft_type value_type, uint64_t first, uint64_t tiles,
                   weft_array bindings[2]) {
    bindings[1] = wf_part(states, wf_length(states) - 1, 1);
    bindings[0] =
        wf_part(states, first * state_words(value_type), (tiles + 1) * state_words(value_type));
}
