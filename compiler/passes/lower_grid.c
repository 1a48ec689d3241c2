/* Gives a kernel the group ids and counts of the user's grid where the driver launches another one.
 * Under WF_VARIANT_SPLIT a launch is one part of a grid that is too large for the driver. Under
 * WF_VARIANT_INDIRECT a row of groups loops over a grid whose size is in a buffer. */
#include "compiler/passes/passes.h"

static bool is_about_grid(const wf_inst *inst) {
    return inst->op == WF_OP_BUILTIN &&
           (inst->args[0] == SpvBuiltInWorkgroupId || inst->args[0] == SpvBuiltInNumWorkgroups);
}

static void offset_grid(wf_ir *ir) {
    WF_EACH(inst, ir->body) {
        if (!is_about_grid(inst)) {
            continue;
        }
        uint32_t axis = inst->args[1], at = ir->calling->grid_at + 4 * axis;
        wf_set_cursor(ir, inst);
        if (inst->args[0] == SpvBuiltInNumWorkgroups) {
            wf_replace(ir, inst, wf_load_argument(ir, at + 12, 32));
        } else {
            wf_id launched = wf_builtin(ir, SpvBuiltInWorkgroupId, axis);
            wf_replace(ir, inst, wf_binary(ir, SpvOpIAdd, launched, wf_load_argument(ir, at, 32)));
        }
    }
}

static bool has_shared_memory(const wf_ir *ir) {
    bool found = ir->placed_shared_size > 0;
    WF_EACH(inst, ir->globals) {
        found |= inst->op == SpvOpVariable;
    }
    return found;
}

/* With n groups launched, each takes every nth group of the grid. The position is kept by axis,
 * because the number of groups may need more than 32 bits. */
static void loop_over_grid(wf_ir *ir) {
    wf_inst *kernel = ir->body.first;
    wf_id type = wf_int_type(ir, 32), counts[3], position[3], ids[3];
    wf_set_cursor(ir, kernel);
    wf_start_block(ir, wf_label(ir));
    for (uint32_t axis = 0; axis < 3; axis++) {
        wf_place place = {SpvStorageClassStorageBuffer, type, ir->resource_count,
                          .offset = 4 * axis};
        wf_inst *count = wf_create_place(ir, &place, NULL);
        count->flags = WF_IN_RANGE;
        counts[axis] = wf_load(ir, wf_insert(ir, count));
        position[axis] = wf_local(ir, type);
        wf_store(ir, position[axis],
                 axis ? wf_uint(ir, 0) : wf_builtin(ir, SpvBuiltInWorkgroupId, 0));
    }
    wf_id empty =
        wf_compare(ir, SpvOpIEqual, wf_unsigned_min(ir, counts[0], counts[1]), wf_uint(ir, 0));
    wf_id depth = wf_select(ir, empty, wf_uint(ir, 0), counts[2]);

    wf_loop grid = wf_open_loop(ir);
    wf_id carry = wf_uint(ir, 0);
    for (uint32_t axis = 0; axis < 3; axis++) {
        ids[axis] = wf_binary(ir, SpvOpIAdd, wf_load(ir, position[axis]), carry);
        if (axis < 2) {
            wf_id count = wf_select(ir, empty, wf_uint(ir, 1), counts[axis]);
            carry = wf_binary(ir, SpvOpUDiv, ids[axis], count);
            ids[axis] = wf_binary(ir, SpvOpUMod, ids[axis], count);
        }
        wf_id step = axis ? wf_uint(ir, 0) : wf_builtin(ir, SpvBuiltInNumWorkgroups, 0);
        wf_store(ir, position[axis], wf_binary(ir, SpvOpIAdd, ids[axis], step));
    }
    wf_continue_while_below(ir, &grid, ids[2], depth);
    wf_build(ir, SpvOpBranch, 0, kernel->id);

    for (wf_inst *inst = kernel; inst; inst = inst->next) {
        if (is_about_grid(inst)) {
            wf_replace(ir, inst,
                       (inst->args[0] == SpvBuiltInWorkgroupId ? ids : counts)[inst->args[1]]);
        }
    }
    wf_set_cursor(ir, ir->body.last);
    if (has_shared_memory(ir)) { /* the next group reuses it */
        wf_shared_barrier(ir);
    }
    wf_close_loop(ir, &grid);
}

bool wf_lower_grid(wf_ir *ir) {
    uint32_t bound = ir->bound;
    if (ir->variant & WF_VARIANT_INDIRECT) {
        loop_over_grid(ir);
    } else {
        offset_grid(ir);
    }
    wf_update_all_operands(ir);
    return ir->bound != bound;
}
