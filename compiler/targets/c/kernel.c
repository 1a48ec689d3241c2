/* The C emitter's entry point: one kernel, its parameters and its prelude. */
#include "compiler/ir/intrinsics.h"
#include "compiler/targets/c/emitter.h"
#include "compiler/targets/c/prelude.h"

#include <string.h>

static wf_c_scalar builtin(wf_emitter *e) {
    uint32_t axis = e->inst->args[1];
    switch (e->inst->args[0]) {
    case SpvBuiltInLocalInvocationId: {
        wf_c_scalar id = wf_c_let(e, WF_C_U32, "wf_local_id(%u)", axis);
        e->thread_x = axis == 0 && !e->thread_x ? id.text : e->thread_x;
        return id;
    }
    case SpvBuiltInWorkgroupId:
        return wf_c_let(e, WF_C_U32, "wf_group_id(%u)", axis);
    case SpvBuiltInNumWorkgroups:
        return wf_c_let(e, WF_C_U32, "wf_group_count(%u)", axis);
    case SpvBuiltInSubgroupLocalInvocationId:
        return wf_c_let(e, WF_C_U32, "wf_lane()");
    case SpvBuiltInSubgroupId:
        return wf_c_let(e, WF_C_U32, "subgroup_id");
    case SpvBuiltInNumSubgroups:
        return wf_c_let(e, WF_C_U32, "wf_subgroup_count()");
    default:
        return wf_c_literal(e, WF_C_U32, e->lanes);
    }
}

/* The end of a guard of wf_guard_negations(), which a C compiler must not see through. */
static bool ends_guard(const wf_ir *ir, const wf_inst *inst) {
    return inst->op == SpvOpUConvert && wf_def(ir, inst->args[0])->op == SpvOpBitFieldUExtract;
}

static void wrap_shorts(wf_emitter *e, wf_c_value result) {
    for (uint32_t n = 0; n < result.count; n++) {
        if (result.at[n].type == WF_C_U16) {
            result.at[n] = wf_c_unary(e, "wrap", result.at[n]);
        }
    }
}

void wf_c_write_instruction(wf_emitter *e, const wf_inst *inst) {
    e->inst = inst;
    wf_c_value result = inst->type ? wf_c_blank(e, inst->type) : (wf_c_value){0};
    if (inst->op == WF_OP_BUILTIN && result.at) {
        result.at[0] = builtin(e);
    } else if (!wf_c_access(e, result) && !wf_c_matrix(e, result) && !wf_c_composite(e, result) &&
               !wf_c_glsl(e, result) && !wf_c_intrinsic(e, result) && !wf_c_atomic(e, result) &&
               !wf_c_subgroup(e, result) && !wf_c_texture(e, result) &&
               !wf_c_arithmetic(e, result)) {
        wf_ir_refuse(e->ir, "Op%s is not supported on this device", wf_op_name(inst->op));
    }
    if (e->target->quirks & WF_QUIRK_WIDENS_SMALL_NEGATIONS && ends_guard(e->ir, inst)) {
        wrap_shorts(e, result);
    }
    e->values[inst->id] = result;
}

/* Whether invocations may hand data to each other through buffers. */
static bool communicates(const wf_ir *ir) {
    WF_EACH(inst, ir->body) {
        if (inst->op == SpvOpControlBarrier || inst->op == SpvOpMemoryBarrier ||
            wf_is_atomic(inst) || (inst->flags & (WF_VOLATILE | WF_COHERENT))) {
            return true;
        }
    }
    return false;
}

/* `restrict` would let a compiler carry a buffer's contents across a barrier, so a written buffer
 * has it only where there is none. */
static void write_signature(wf_emitter *e, const wf_calling *calling) {
    const wf_ir *ir = e->ir;
    bool has_maps = calling->hopper.tensor_map_count > 0;
    if (has_maps) {
        wf_c_line(e, "typedef struct { u64 words[%u]; wf_tensor_map tensor_maps[%u]; } block;",
                  calling->block_size / 8, calling->hopper.tensor_map_count);
    } else if (calling->block_size > 0) {
        wf_c_line(e, "typedef struct { u64 words[%u]; } block;", calling->block_size / 8);
    }
    wf_bytes_printf(e->code, "%s %s" WF_ENTRY_NAME "(", e->dialect->kernel,
                    calling->hopper.clustered ? "__cluster_dims__(2, 1, 1) " : "");
    bool shares = communicates(ir);
    for (uint32_t n = 0; n < ir->slot_count; n++) {
        bool written = ir->slots[n].access & WEFT_ACCESS_WRITE;
        bool alone = !ir->may_alias && !(written && shares);
        wf_bytes_printf(e->code, "%s\n    WF_global %su8 *%s slot%u", n > 0 ? "," : "",
                        written ? "" : "const ", alone ? e->dialect->restrict_ : "", n);
    }
    if (calling->block_size > 0) {
        wf_bytes_printf(e->code, "%s\n    const %sblock arguments", ir->slot_count > 0 ? "," : "",
                        has_maps ? "__grid_constant__ " : "");
    }
    wf_c_declare_textures(e);
    wf_bytes_printf(e->code, ")\n");
}

static bool has_streaming_loads(const wf_ir *ir) {
    WF_EACH(inst, ir->body) {
        if (inst->op == SpvOpLoad && (inst->flags & WF_NON_TEMPORAL)) {
            return true;
        }
    }
    return false;
}

static void write_settings(const wf_emitter *e) {
    const uint32_t *size = e->ir->group_size;
    wf_bytes_printf(e->code, "#define WF_X %u\n#define WF_Y %u\n#define WF_Z %u\n", size[0],
                    size[1], size[2]);
    wf_bytes_printf(e->code, "#define WF_LANES %u\n", e->lanes);
    bool may_vary = e->target->free_subgroup_size && !(e->ir->features & WF_SUBGROUP_FEATURES);
    if (e->target->subgroups == WF_SUBGROUPS_INTEL && e->lanes > 1 && !may_vary) {
        wf_bytes_printf(e->code, "#define WF_REQUIRES_LANES\n");
    }
    if (e->target->gfx) {
        wf_bytes_printf(e->code, "#define WF_GFX 0x%x\n", e->target->gfx);
    } else if (e->ptx) {
        wf_bytes_printf(e->code, "#define WF_SM %u\n", e->target->sm);
    }
    /* Streaming loads should be in flight together. Unless ptxas is told that one group for each
     * multiprocessor is enough, it serialises them to save registers. */
    if (e->target->language == WEFT_LANGUAGE_CUDA && has_streaming_loads(e->ir)) {
        wf_bytes_printf(e->code, "#ifndef WF_MIN_GROUPS\n#define WF_MIN_GROUPS , 1\n#endif\n");
    }
}

/* Takes back all that was written from `start` on, so that something can be put before it. */
static const char *cut(wf_emitter *e, size_t start) {
    if (wf_bytes_status(e->code) != WEFT_OK) {
        wf_ir_fail(e->ir, WEFT_ERROR_OUT_OF_MEMORY, "out of host memory");
    }
    const char *text = wf_c_format(e->ir, "%s", e->code->data + start);
    wf_bytes_truncate(e->code, start);
    return text;
}

/* Writes what must run before any lanes diverge. */
static void write_opening(wf_emitter *e) {
    const wf_ir *ir = e->ir;
    if (e->target->dependent_launch && !e->opening_prefetch) {
        wf_c_line(e, "wf_await_predecessor(%d, %d);", WF_MAX_EARLY_GROUPS, WF_MAX_YIELDING_GROUPS);
    }
    bool numbered = false;
    WF_EACH(inst, ir->body) {
        numbered |= inst->op == WF_OP_BUILTIN && inst->args[0] == SpvBuiltInSubgroupId;
        numbered |= wf_c_elects_thread(inst);
    }
    if (numbered) {
        wf_c_line(e, "const u32 subgroup_id = wf_%ssubgroup_id();",
                  e->ptx && e->whole_subgroups ? "uniform_" : "");
    }
}

static void write_kernel(wf_emitter *e, wf_calling *calling) {
    wf_c_declare_locals(e, true);
    write_signature(e, calling);
    wf_c_line(e, "{");
    calling->dynamic_shared_size = wf_c_declare_shared(e);
    wf_c_declare_locals(e, false);
    size_t start = e->code->size;
    write_opening(e);
    wf_c_write_body(e);
    const char *body = cut(e, start);
    wf_c_declare_variables(e);
    wf_bytes_printf(e->code, "%s}\n", body);
}

void wf_emit_c(wf_ir *ir, wf_bytes *code) {
    const wf_target *target = ir->target;
    wf_calling *calling = ir->calling;
    wf_emitter e = {
        .ir = ir,
        .target = target,
        .dialect = wf_c_dialect(target),
        .calling = calling,
        .code = code,
        .values = wf_ir_alloc(ir, ir->bound, sizeof *e.values),
        .lanes = (uint32_t)wf_max(target->subgroup_size, 1),
        .ptx = wf_c_has_ptx(target),
        .warpgroup_memory = wf_warpgroup_memory(ir),
        .opening_prefetch = target->dependent_launch ? wf_c_opening_prefetch(ir) : NULL,
    };
    calling->hopper.prefetches = e.opening_prefetch != NULL;
    /* An OpenCL driver may start a new subgroup with each row of the group. */
    const uint32_t *size = ir->group_size;
    bool spans_rows = e.ptx || target->gfx;
    e.whole_subgroups = (spans_rows ? size[0] * size[1] * size[2] : size[0]) % e.lanes == 0;

    write_settings(&e);
    size_t start = code->size;
    write_kernel(&e, calling);
    const char *kernel = cut(&e, start), *files[WF_MAX_PRELUDES];
    wf_c_choose_preludes(ir, target, files);
    wf_write_prelude(ir, files, kernel, code);
    wf_bytes_printf(code, "\n%s", kernel);
}
