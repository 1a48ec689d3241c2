/* CUDA's __syncthreads() orders all memory, and on NVIDIA's Vulkan driver that is slower than
 * ordering shared memory alone. This takes buffers out of each group barrier that does not stand
 * between two accesses to one buffer of which one writes. */
#include "compiler/passes/passes.h"

/* Positions in the body, counted from 1. All of an outermost loop has the same one. */
typedef struct span {
    uint32_t first, last;
} span;

typedef struct uses {
    span all, writes;
} uses;

static void extend(span *positions, uint32_t position) {
    positions->first = positions->first ? positions->first : position;
    positions->last = position;
}

static uint32_t *find_positions(wf_ir *ir) {
    uint32_t *positions = wf_ir_alloc(ir, ir->bound, sizeof *positions), position = 0;
    wf_id loop_end = 0;
    WF_EACH(inst, ir->body) {
        loop_end = inst->id == loop_end ? 0 : loop_end;
        positions[inst->id] = position += !loop_end;
        loop_end = !loop_end && inst->op == SpvOpLoopMerge ? inst->args[0] : loop_end;
    }
    return positions;
}

/* Returns false if other groups may see the order of the accesses. */
static bool find_uses(const wf_ir *ir, const uint32_t *positions, uses *by_slot) {
    WF_EACH(inst, ir->body) {
        if (inst->op == SpvOpMemoryBarrier) {
            return false;
        }
        if (inst->op != WF_OP_PLACE) {
            continue;
        }
        wf_place place = wf_place_of(ir, inst);
        if (place.space == SpvStorageClassPhysicalStorageBuffer ||
            inst->next->flags & WF_COHERENT) {
            return false;
        }
        if (wf_is_buffer_place(ir, inst)) {
            uses *slot = &by_slot[ir->may_alias ? 0 : place.slot];
            extend(&slot->all, positions[inst->id]);
            if (wf_place_access(inst) & WEFT_ACCESS_WRITE) {
                extend(&slot->writes, positions[inst->id]);
            }
        }
    }
    return true;
}

static bool separates(const uses *slot, uint32_t position) {
    return slot->writes.first && ((slot->writes.first <= position && position <= slot->all.last) ||
                                  (slot->all.first <= position && position <= slot->writes.last));
}

bool wf_narrow_barriers(wf_ir *ir) {
    const uint32_t *positions = find_positions(ir);
    uses by_slot[WF_MAX_SLOTS] = {0};
    bool changed = false;
    if (!find_uses(ir, positions, by_slot)) {
        return false;
    }
    WF_EACH(inst, ir->body) {
        if (inst->op != SpvOpControlBarrier) {
            continue;
        }
        uint64_t semantics = wf_constant_bits(ir, inst->args[2]);
        bool needless = semantics & SpvMemorySemanticsUniformMemoryMask &&
                        semantics & SpvMemorySemanticsWorkgroupMemoryMask;
        for (uint32_t slot = 0; needless && slot < WF_MAX_SLOTS; slot++) {
            needless = !separates(&by_slot[slot], positions[inst->id]);
        }
        if (needless) {
            inst->args[2] = wf_uint(ir, (uint32_t)semantics & ~SpvMemorySemanticsUniformMemoryMask);
            changed = true;
        }
    }
    return changed;
}
