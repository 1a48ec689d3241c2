/* Hopper's tensor copies (TMA), which move a block of a matrix to shared memory. Each needs a
 * tensor map, which the backend makes at each launch, so the host must know the matrix's shape. */
#include "compiler/ir/intrinsics.h"
#include "compiler/targets/c/emitter.h"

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

/* Its number among the kernel's, or their count if it is not there. */
static uint32_t find_source(const wf_calling *calling, const wf_tensor_map_source *source) {
    uint32_t n = 0;
    while (n < calling->hopper.tensor_map_count &&
           memcmp(&calling->hopper.tensor_maps[n], source, sizeof *source) != 0) {
        n++;
    }
    return n;
}

void wf_c_list_tensor_maps(const wf_ir *ir, wf_calling *calling) {
    WF_EACH(inst, ir->body) {
        wf_tensor_map_source source;
        if (inst->op != WF_OP_INTRINSIC || inst->args[0] != WF_INTRINSIC_TENSOR_COPY ||
            !describe(ir, inst, &source)) {
            continue;
        }
        uint32_t n = find_source(calling, &source);
        if (n < WF_MAX_TENSOR_MAPS) {
            calling->hopper.tensor_maps[n] = source;
            calling->hopper.tensor_map_count += n == calling->hopper.tensor_map_count;
            calling->hopper.clustered |= is_multicast(ir, inst);
        }
    }
}

bool wf_c_elects_thread(const wf_inst *inst) {
    return inst->op == WF_OP_INTRINSIC && inst->args[0] >= WF_INTRINSIC_TENSOR_COPY &&
           inst->args[0] <= WF_INTRINSIC_MBARRIER_COMMIT;
}

bool wf_c_tensor_copy(wf_emitter *e) {
    wf_tensor_map_source source;
    if (!e->warpgroup_memory || !describe(e->ir, e->inst, &source) ||
        find_source(e->calling, &source) == e->calling->hopper.tensor_map_count) {
        return false;
    }
    wf_c_value corner = wf_c_arg(e, CORNER);
    wf_c_line(
        e,
        "wf_tensor_copy(subgroup_id, %u, %s, %u, %s, &arguments.tensor_maps[%u], %s, %s, %s, %s);",
        is_multicast(e->ir, e->inst) ? 2 : 1, wf_c_tile_piece(e, PLACE).text, source.box_lines,
        wf_c_scalar_arg(e, PANELS).text, find_source(e->calling, &source), corner.at[0].text,
        corner.at[1].text, corner.at[2].text, wf_c_tile_piece(e, MBARRIER).text);
    return true;
}
