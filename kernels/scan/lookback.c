#include "kernels/scan/lookback.h"

uint64_t wf_lookback_plan(const wf_op *op, uint64_t length, uint64_t max_tile, wf_launch *launch) {
    static const wf_knob knobs[] = {{"group_size", {32, 128, 256, 512, 1024}},
                                    {"quads", {2, 4, 6, 8, 10, 12, 16}},
                                    {"window", {32, 64, 128}},
                                    {0}};
    /* With no subgroups, each invocation reads consecutive quads, and many do not coalesce. */
    bool short_runs =
        weft_type_size(launch->value_type) == 8 || (!op->cpu && op->subgroup_size == 1);
    uint32_t choice[] = {op->cpu ? 32 : 256, short_runs ? 4 : 10, 128};
    wf_op_tuned(op, knobs, launch->value_type, 0, choice);
    /* The kernel scans at most 32 bands of 16 subgroups' totals, and on a CPU 32 totals in all. */
    uint32_t largest_group =
        wf_group_size(op, wf_min((op->cpu ? 32ULL : 512ULL) * op->subgroup_size,
                                 wf_power_of_two_up(max_tile + 1) / 16));
    uint32_t group_size = wf_group_size(op, wf_min(choice[0], largest_group));
    uint64_t quads = wf_min(choice[1], max_tile / (4ULL * group_size));
    uint64_t single_tile_quads = wf_min(!op->slow_dispatch ? 2
                                        : short_runs       ? 4
                                                           : 8,
                                        max_tile / (4ULL * largest_group));
    if (!op->cpu && length <= 4 * single_tile_quads * largest_group) {
        /* A single tile saves the dispatch that clears the states. */
        group_size = length <= 8ULL * group_size ? group_size : largest_group;
        quads = length <= 8ULL * group_size ? 2 : single_tile_quads;
    } else if (!op->cpu) {
        /* Shorter tiles spread a short array over the device, as long as one window sees all. */
        uint64_t share = wf_divide_up(length, 4ULL * group_size * choice[2]);
        quads = wf_min(quads, wf_max(wf_power_of_two_up(share), 2));
    }
    launch->group_size = group_size;
    launch->constants[0] = (uint32_t)quads;
    launch->constants[1] = (uint32_t)wf_min(choice[2], group_size);
    launch->constants[2] = wf_max_polls(op);
    launch->constants[3] = op->device->type == WEFT_DEVICE_CPU;
    return 4 * quads * group_size;
}

/* On a CPU driver, one group may have to recompute all the tiles before its own. Dispatches are
 * kept short there, so that this stays within the 65,535 loop iterations that old lavapipe allows.
 */
enum { CPU_TILES = 256 };

uint64_t wf_lookback_length(const wf_op *op, uint64_t tile, uint64_t piece_length) {
    return tile * wf_min(piece_length / tile, op->cpu ? CPU_TILES : UINT64_MAX);
}

static uint64_t state_words(weft_type value_type) {
    return weft_type_size(value_type) / 2;
}

weft_status wf_lookback_states(wf_op *op, weft_type value_type, uint64_t tiles,
                               weft_array *states) {
    WF_TRY(wf_op_scratch(op, WEFT_TYPE_U32, (tiles + 1) * state_words(value_type) + 1, states));
    /* A single tile reads no state. */
    return tiles > 1 ? wf_op_clear(op, *states) : WEFT_OK;
}

void wf_lookback_bind(weft_array states, weft_type value_type, uint64_t first, uint64_t tiles,
                      weft_array bindings[2]) {
    bindings[1] = wf_part(states, wf_length(states) - 1, 1);
    bindings[0] =
        wf_part(states, first * state_words(value_type), (tiles + 1) * state_words(value_type));
}
