/* Chooses which calls of weft_tensor_copy() become Hopper's tensor copies (TMA), which move a block
 * of a matrix to shared memory. Each needs a tensor map, which the backend makes at each launch, so
 * the host must know the matrix's shape. This lists the maps in `ir->calling`, and turns those
 * calls into WF_INTRINSIC_MAPPED_COPY. The other calls return false, and the kernel then copies by
 * itself. */
#include "compiler/ir/intrinsics.h"
#include "compiler/passes/passes.h"

#include <string.h>

#define PIECE 16
#define MAX_BOX_LINES 256

/* The operands of weft_tensor_copy(), after the intrinsic's number and the tile memory. */
enum {
    PLACE = 2,
    LINES,
    PANELS,
    FIRST,
    SHAPE,
    PER_PIECE = SHAPE + 4,
    CORNER,
    MBARRIER,
    MULTICAST,
    COUNT
};

/* The place that a value is loaded from, if that is always the same one, and unchecked. */
static bool find_fixed_place(const wf_ir *ir, wf_id value, SpvStorageClass space, wf_place *place) {
    const wf_inst *load = wf_def(ir, value);
    if (load->op != SpvOpLoad || wf_def(ir, load->args[0])->op != WF_OP_PLACE) {
        return false;
    }
    *place = wf_place_of(ir, wf_def(ir, load->args[0]));
    return place->space == space && !place->base && !place->guard && place->term_count == 0;
}

/* Whether each group of a cluster of two copies half the lines for both. That needs groups to be
 * launched as the kernel numbers them. */
static bool is_multicast(const wf_ir *ir, const wf_inst *copy) {
    return wf_constant_bits(ir, copy->args[MULTICAST]) &&
           wf_constant_bits(ir, copy->args[LINES]) % 16 == 0 &&
           !(ir->variant & (WF_VARIANT_SPLIT | WF_VARIANT_INDIRECT));
}

static bool describe(const wf_ir *ir, const wf_inst *copy, wf_tensor_map_source *source) {
    wf_place place;
    if (copy->count != COUNT ||
        !find_fixed_place(ir, copy->args[FIRST], SpvStorageClassStorageBuffer, &place) ||
        place.offset != 0 || ir->slots[place.slot].alignment != PIECE) {
        return false;
    }
    *source = (wf_tensor_map_source){
        .slot = place.slot,
        .box_lines = (uint32_t)wf_constant_bits(ir, copy->args[LINES]) >> is_multicast(ir, copy),
        .per_piece = (uint32_t)wf_constant_bits(ir, copy->args[PER_PIECE]),
    };
    for (uint32_t n = 0; n < WF_COUNT(source->shape_at); n++) {
        if (!find_fixed_place(ir, copy->args[SHAPE + n], SpvStorageClassPushConstant, &place) ||
            wf_scalar_width(ir, place.pointee) != 32) {
            return false;
        }
        source->shape_at[n] = place.offset;
    }
    return source->box_lines - 1 < MAX_BOX_LINES && source->per_piece > 0 &&
           wf_is_constant(ir, copy->args[PANELS]);
}

/* Returns the number of the map with this source, or the number of maps if there is none yet. */
static uint32_t find_source(const wf_hopper_calling *hopper, const wf_tensor_map_source *source) {
    uint32_t n = 0;
    while (n < hopper->tensor_map_count &&
           memcmp(&hopper->tensor_maps[n], source, sizeof *source) != 0) {
        n++;
    }
    return n;
}

static bool assign_map(wf_ir *ir, wf_inst *copy) {
    wf_hopper_calling *hopper = &ir->calling->hopper;
    wf_tensor_map_source source;
    uint32_t map = describe(ir, copy, &source) ? find_source(hopper, &source) : WF_MAX_TENSOR_MAPS;
    if (map == WF_MAX_TENSOR_MAPS) {
        return false;
    }
    bool multicast = is_multicast(ir, copy);
    hopper->tensor_maps[map] = source;
    hopper->tensor_map_count += map == hopper->tensor_map_count;
    hopper->clustered |= multicast;

    const uint32_t *old = copy->args;
    const uint32_t args[] = {WF_INTRINSIC_MAPPED_COPY,
                             old[1],
                             old[PLACE],
                             wf_uint(ir, source.box_lines),
                             old[PANELS],
                             wf_uint(ir, map),
                             old[CORNER],
                             old[MBARRIER],
                             wf_uint(ir, multicast ? 2 : 1)};
    memcpy(copy->args, args, sizeof args);
    copy->count = WF_COUNT(args);
    return true;
}

bool wf_assign_tensor_maps(wf_ir *ir) {
    bool changed = false;
    for (wf_inst *inst = wf_warpgroup_memory(ir) ? ir->body.first : NULL; inst; inst = inst->next) {
        if (inst->op == WF_OP_INTRINSIC && inst->args[0] == WF_INTRINSIC_TENSOR_COPY) {
            changed |= assign_map(ir, inst);
        }
    }
    return changed;
}
