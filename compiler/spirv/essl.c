#include "compiler/spirv/essl.h"

#include "compiler/opcodes.h"

/* ---- Values ---- */

/* As Vulkan defines them. Mesa's own are right to only four digits. */
static wf_id arc_from_tangent(wf_ir *ir, const wf_inst *inst) {
    wf_id x = inst->args[1];
    wf_id one = wf_splat_bits(ir, inst->type, wf_float_bits(1, 32));
    wf_id square = wf_binary(ir, SpvOpFMul, wf_binary(ir, SpvOpFSub, one, x),
                             wf_binary(ir, SpvOpFAdd, one, x));
    wf_id other = wf_build(ir, WF_OP_GLSL, inst->type, GLSLstd450Sqrt, square);
    bool sine = wf_is_glsl(inst, GLSLstd450Asin);
    return wf_build(ir, WF_OP_GLSL, inst->type, GLSLstd450Atan2, sine ? x : other,
                    sine ? other : x);
}

static wf_id shuffle(wf_ir *ir, const wf_inst *inst, wf_id lane) {
    return wf_build(ir, SpvOpGroupNonUniformShuffle, inst->type, inst->args[0], inst->args[1],
                    lane);
}

/* Reads from `place`, wrapped, within this lane's cluster of `size`. */
static wf_id shuffle_in_cluster(wf_ir *ir, const wf_inst *inst, wf_id size, wf_id place) {
    wf_id lane = wf_builtin(ir, SpvBuiltInSubgroupLocalInvocationId);
    wf_id change = wf_binary(ir, SpvOpBitwiseAnd, wf_binary(ir, SpvOpBitwiseXor, lane, place),
                             wf_binary_by(ir, SpvOpISub, size, 1));
    return shuffle(ir, inst, wf_binary(ir, SpvOpBitwiseXor, lane, change));
}

/* Returns 0 where ESSL's own form will do. Its broadcasts take only constants. */
static wf_id expand(wf_ir *ir, wf_inst *inst) {
    switch (inst->op) {
    case SpvOpGroupNonUniformBroadcast:
        return shuffle(ir, inst, inst->args[2]);
    case SpvOpGroupNonUniformQuadBroadcast:
        return shuffle_in_cluster(ir, inst, wf_uint(ir, 4), inst->args[2]);
    case SpvOpGroupNonUniformRotateKHR: {
        wf_id size = inst->count > 3 ? inst->args[3] : wf_builtin(ir, SpvBuiltInSubgroupSize);
        wf_id lane = wf_builtin(ir, SpvBuiltInSubgroupLocalInvocationId);
        return shuffle_in_cluster(ir, inst, size, wf_binary(ir, SpvOpIAdd, lane, inst->args[2]));
    }
    default:
        /* NVIDIA's compiler takes isnan() for false where that lets it use a minimum or maximum. */
        return wf_is_glsl(inst, GLSLstd450Asin) || wf_is_glsl(inst, GLSLstd450Acos)
                   ? arc_from_tangent(ir, inst)
                   : wf_expand_for_nan(ir, inst);
    }
}

/* ---- Precision ---- */

/* Whether ESSL declares the result, or a part of it, as lowp or mediump. */
static bool is_narrow(const wf_inst *inst) {
    return inst->op == SpvOpBitCount || wf_is_glsl(inst, GLSLstd450FindILsb) ||
           wf_is_glsl(inst, GLSLstd450FindSMsb) || wf_is_glsl(inst, GLSLstd450FindUMsb) ||
           wf_is_glsl(inst, GLSLstd450UnpackHalf2x16) ||
           wf_is_glsl(inst, GLSLstd450UnpackSnorm4x8) ||
           wf_is_glsl(inst, GLSLstd450UnpackUnorm4x8) ||
           (inst->op == WF_OP_BUILTIN && inst->args[0] >= SpvBuiltInSubgroupSize);
}

/* An operation takes its precision from its operands, so these pass through a highp variable. */
static void widen_narrow_results(wf_ir *ir) {
    WF_EACH(inst, ir->body) {
        wf_refresh(ir, inst);
        if (is_narrow(inst)) {
            wf_seek(ir, inst);
            wf_id variable = wf_local(ir, inst->type);
            wf_store(
                ir, variable,
                wf_put(ir, inst, wf_create(ir, inst->op, inst->type, inst->count, inst->args)));
            wf_replace(ir, inst, wf_load(ir, variable));
        }
    }
    wf_refresh_all(ir);
}

/* ---- Loops ---- */

/* Where SPIRV-Cross 1.3.239 makes a loop's first branch its condition, it forgets the phis that
 * follow the loop. It leaves a loop alone whose header has a statement. */
static void keep_exit_phis(wf_ir *ir, wf_inst *merge) {
    if (wf_def(ir, merge->args[0])->next->op == SpvOpPhi) {
        wf_seek(ir, merge);
        wf_store(ir, wf_local(ir, wf_int_type(ir, 32)), wf_uint(ir, 0));
    }
}

void wf_essl_expand(wf_ir *ir) {
    WF_EACH(inst, ir->body) {
        wf_refresh(ir, inst);
        wf_seek(ir, inst);
        wf_id value = expand(ir, inst);
        if (value) {
            wf_replace(ir, inst, value);
        } else if (inst->op == SpvOpControlBarrier) {
            /* Mesa 22 moves loads from shared memory past a barrier() that stands alone. */
            wf_put_barrier(ir, inst->next, inst->args[0], SpvMemorySemanticsWorkgroupMemoryMask);
        } else if (inst->op == SpvOpLoopMerge) {
            keep_exit_phis(ir, inst);
        }
    }
    widen_narrow_results(ir);
}
