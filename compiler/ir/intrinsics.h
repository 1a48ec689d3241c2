/* Functions of weft/tile.glsl that some chips have an instruction for. They are known by name, and
 * a call that is not replaced runs the portable body like any other. */
#ifndef WEFT_COMPILER_INTRINSICS_H
#define WEFT_COMPILER_INTRINSICS_H

#include "compiler/ir/ir.h"

#define WF_TILE_MEMORY "weft_tile_memory"

typedef enum wf_intrinsic {
    WF_NO_INTRINSIC,
    WF_INTRINSIC_EXCHANGE,
    WF_INTRINSIC_PACK,
    WF_INTRINSIC_COPY,
    WF_INTRINSIC_COPIES_COMMIT,
    WF_INTRINSIC_COPIES_WAIT,
    WF_INTRINSIC_LOAD_MATRICES,
    WF_INTRINSIC_MULTIPLY_BLOCK,
    WF_INTRINSIC_TENSOR_COPY,
    /* A tensor copy that has a tensor map: (destination, lines, panels, the map's number, corner,
     * mbarrier, groups in the cluster). */
    WF_INTRINSIC_MAPPED_COPY,
    WF_INTRINSIC_MBARRIER_PREPARE,
    WF_INTRINSIC_MBARRIER_COMMIT,
    WF_INTRINSIC_MBARRIER_WAIT,
    WF_INTRINSIC_CLUSTER_BARRIER,
    WF_INTRINSIC_TURN_WAIT,
    WF_INTRINSIC_TURN_GIVE,
    WF_INTRINSIC_TURN_TAKE_BACK,
    WF_INTRINSIC_MULTIPLY,
    WF_INTRINSIC_MULTIPLY_HELD,
    WF_INTRINSIC_PIN,
    WF_INTRINSIC_PRODUCTS_BEGIN,
    WF_INTRINSIC_PRODUCTS_COMMIT,
    WF_INTRINSIC_PRODUCTS_WAIT,
    WF_INTRINSIC_PREFETCH, /* of kernels/common/streaming.glsl; it has no tile memory */
    WF_INTRINSIC_COUNT,
} wf_intrinsic;

/* What replaces a function on a target, given the name that glslang gave it. */
wf_intrinsic wf_find_intrinsic(const wf_target *target, const char *name);
/* The Workgroup variable of the tiles if the kernel uses that intrinsic, and otherwise 0. */
wf_id wf_intrinsic_memory(const wf_ir *ir, wf_intrinsic intrinsic);
/* The Workgroup variable that warpgroup products read, or 0. */
wf_id wf_warpgroup_memory(const wf_ir *ir);

#endif
