#include "compiler/ir/opcodes.h"
#include "compiler/passes/cross/essl.h"
#include "compiler/targets/wgsl/wgsl.h"

#include <string.h>

#define SMALL_TYPES (WEFT_FEATURE_INT8 | WEFT_FEATURE_INT16 | WEFT_FEATURE_FLOAT16)
#define V1_4 WF_SPIRV_VERSION(1, 4)

typedef struct writer {
    wf_spirv spirv;
    wf_bytes *code;
    size_t open; /* where the instruction being written starts */
    wf_need needs[WF_MAX_NEEDS];
    uint32_t need_count;
    wf_id glsl, function, function_type, void_type;
} writer;

void wf_spirv_annotate(wf_spirv *spirv, uint32_t op, uint32_t count, const uint32_t *args) {
    wf_link(&spirv->decorations, NULL, wf_create(spirv->ir, op, 0, count, args));
}

wf_id wf_spirv_variable(wf_ir *ir, SpvStorageClass space, wf_id type) {
    wf_inst *variable =
        wf_create(ir, SpvOpVariable, wf_pointer_type(ir, space, type), WF_WORDS(space));
    wf_link(&ir->globals, NULL, variable);
    return variable->id;
}

/* ---- The last of the IR's own forms ---- */

static void load_builtin(wf_spirv *spirv, wf_inst *inst, wf_id *variables) {
    wf_ir *ir = spirv->ir;
    uint32_t builtin = inst->args[0];
    bool vector = builtin < SpvBuiltInSubgroupSize;
    if (!variables[builtin]) {
        wf_id type = wf_vector_type(ir, inst->type, vector ? 3 : 1);
        variables[builtin] = wf_spirv_variable(ir, SpvStorageClassInput, type);
        WF_DECORATE(spirv, variables[builtin], SpvDecorationBuiltIn, builtin);
    }
    wf_id value = wf_load(ir, variables[builtin]);
    wf_replace(ir, inst, vector ? wf_extract(ir, value, inst->args[1]) : value);
}

/* Before SPIR-V 1.4, OpSelect takes scalars, or vectors with a condition for each component. */
static wf_id select_parts(wf_ir *ir, wf_id condition, wf_id a, wf_id b) {
    wf_id type = wf_def(ir, a)->type;
    uint32_t count = wf_part_count(ir, type);
    if (!count) {
        return wf_select(ir, condition, a, b);
    }
    wf_inst *whole = wf_create(ir, SpvOpCompositeConstruct, type, count, NULL);
    for (uint32_t n = 0; n < count; n++) {
        wf_id part = wf_extract(ir, a, n);
        whole->args[n] = select_parts(ir, condition, part, wf_extract(ir, b, n));
    }
    return wf_insert(ir, whole);
}

static void adapt_to_older(wf_ir *ir, wf_inst *inst) {
    if (inst->op == SpvOpSelect && wf_type_of(ir, inst->args[0])->op == SpvOpTypeBool) {
        wf_replace(ir, inst, select_parts(ir, inst->args[0], inst->args[1], inst->args[2]));
    } else if (inst->op == SpvOpLoopMerge) {
        inst->args[2] &= SpvLoopControlUnrollMask | SpvLoopControlDontUnrollMask;
        inst->count = 3;
    } else if (inst->op >= SpvOpPtrEqual && inst->op <= SpvOpPtrDiff) {
        wf_ir_refuse(ir, "Op%s needs a driver for SPIR-V 1.4", wf_op_name(inst->op));
    }
}

static void check_broadcast(const wf_spirv *spirv, const wf_inst *inst) {
    if (spirv->target->spirv_version < WF_SPIRV_VERSION(1, 5) &&
        !wf_is_constant(spirv->ir, inst->args[2])) {
        wf_ir_refuse(spirv->ir,
                     "Op%s from a lane that is no constant needs a driver for SPIR-V 1.5",
                     wf_op_name(inst->op));
    }
}

/* A CPU runs a subgroup's lanes in step, and lavapipe loses those that skip such a barrier. */
static void relax_subgroup_barrier(wf_ir *ir, wf_inst *barrier) {
    if (wf_constant_bits(ir, barrier->args[0]) != SpvScopeSubgroup) {
        return;
    }
    enum {
        ORDERS = SpvMemorySemanticsAcquireMask | SpvMemorySemanticsReleaseMask |
                 SpvMemorySemanticsAcquireReleaseMask |
                 SpvMemorySemanticsSequentiallyConsistentMask,
        MEMORIES = SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsWorkgroupMemoryMask,
    };
    uint64_t semantics = wf_constant_bits(ir, barrier->args[2]);
    if (semantics & ORDERS && semantics & MEMORIES) { /* else it orders nothing, and is invalid */
        wf_build(ir, SpvOpMemoryBarrier, 0, barrier->args[1], barrier->args[2]);
    }
    wf_unlink(&ir->body, barrier);
}

static void decorate_result(wf_spirv *spirv, const wf_inst *inst) {
    if (inst->flags & WF_PRECISE) {
        WF_DECORATE(spirv, inst->id, SpvDecorationNoContraction);
    }
    if (inst->flags & WF_RELAXED) {
        WF_DECORATE(spirv, inst->id, SpvDecorationRelaxedPrecision);
    }
    if (inst->flags & (WF_ROUND_EVEN | WF_ROUND_ZERO)) {
        WF_DECORATE(spirv, inst->id, SpvDecorationFPRoundingMode,
                    inst->flags & WF_ROUND_ZERO ? SpvFPRoundingModeRTZ : SpvFPRoundingModeRTE);
    }
}

static void add_memory_operands(wf_ir *ir, wf_inst *inst) {
    const wf_inst *pointer = wf_type_of(ir, inst->args[0]);
    uint32_t *args = wf_ir_alloc(ir, inst->count + 3, sizeof *args);
    memcpy(args, inst->args, inst->count * sizeof *args);
    uint32_t *mask = &args[inst->count];
    uint32_t count = inst->count + 1;
    *mask |= inst->flags & WF_VOLATILE ? SpvMemoryAccessVolatileMask : 0;
    *mask |= inst->flags & WF_NON_TEMPORAL ? SpvMemoryAccessNontemporalMask : 0;
    if (pointer->args[0] == SpvStorageClassPhysicalStorageBuffer) {
        *mask |= SpvMemoryAccessAlignedMask;
        args[count++] = (uint32_t)wf_type_size(ir, pointer->args[1]);
    }
    if (ir->vulkan_memory_model && inst->flags & (WF_COHERENT | WF_GROUP_COHERENT)) {
        *mask |= SpvMemoryAccessNonPrivatePointerMask |
                 (inst->type ? SpvMemoryAccessMakePointerVisibleMask
                             : SpvMemoryAccessMakePointerAvailableMask);
        args[count++] =
            wf_uint(ir, inst->flags & WF_COHERENT ? SpvScopeQueueFamily : SpvScopeWorkgroup);
    }
    *mask |= inst->flags & WF_NON_PRIVATE ? SpvMemoryAccessNonPrivatePointerMask : 0;
    if (*mask) {
        inst->args = args;
        inst->count = count;
    }
}

static void finish_body(wf_spirv *spirv) {
    wf_ir *ir = spirv->ir;
    wf_id builtins[SpvBuiltInSubgroupLocalInvocationId + 1] = {0};
    WF_EACH(inst, ir->body) {
        wf_refresh(ir, inst);
        wf_seek(ir, inst);
        if (inst->op == WF_OP_BUILTIN) {
            load_builtin(spirv, inst, builtins);
        } else if (inst->op == SpvOpControlBarrier &&
                   spirv->target->quirks & WF_QUIRK_LOSES_LANES_AT_SUBGROUP_BARRIERS) {
            relax_subgroup_barrier(ir, inst);
        } else if (inst->op == SpvOpGroupNonUniformBroadcast ||
                   inst->op == SpvOpGroupNonUniformQuadBroadcast) {
            check_broadcast(spirv, inst);
        } else if (spirv->target->spirv_version < V1_4) {
            adapt_to_older(ir, inst);
        }
    }
    wf_refresh_all(ir);
    if (spirv->arithmetic != SMALL_TYPES) {
        wf_spirv_widen(ir, spirv->arithmetic);
    }
    WF_EACH(inst, ir->body) {
        if (inst->op == SpvOpLoad || inst->op == SpvOpStore || wf_is_matrix_access(inst)) {
            add_memory_operands(ir, inst);
        }
    }
}

/* ---- Words ---- */

static void put(writer *w, uint32_t count, const uint32_t *words) {
    wf_bytes_append(w->code, words, count * sizeof *words);
}

static void put_text(writer *w, const char *text) {
    size_t size = strlen(text);
    wf_bytes_append(w->code, text, size);
    wf_bytes_extend(w->code, sizeof(uint32_t) - size % sizeof(uint32_t));
}

static void begin(writer *w, uint32_t count, const uint32_t *words) {
    w->open = w->code->size;
    put(w, count, words);
}

static void end(writer *w) {
    size_t length = (w->code->size - w->open) / sizeof(uint32_t);
    if (length > UINT16_MAX) {
        wf_ir_refuse(w->spirv.ir, "a value has more parts than one SPIR-V instruction holds");
    }
    if (!w->code->failed) {
        uint32_t first;
        memcpy(&first, w->code->data + w->open, sizeof first);
        first |= (uint32_t)length << SpvWordCountShift;
        memcpy(w->code->data + w->open, &first, sizeof first);
    }
}

#define WRITE(w, ...) (begin(w, WF_WORDS(__VA_ARGS__)), end(w))

static void write_inst(writer *w, const wf_inst *inst) {
    const wf_ir *ir = w->spirv.ir;
    begin(w, WF_WORDS(inst->op == WF_OP_GLSL ? SpvOpExtInst : inst->op));
    put(w, inst->type != 0, &inst->type);
    put(w, inst->type || inst->op == SpvOpLabel || wf_kind_of(inst->op) == WF_KIND_DECLARATION,
        &inst->id);
    put(w, inst->op == WF_OP_GLSL, &w->glsl);
    for (uint32_t n = 0; n < inst->count; n++) {
        if (inst->op == SpvOpSwitch && n && n % 2 == 0) {
            put(w, wf_def(ir, inst->args[n])->count, wf_def(ir, inst->args[n])->args);
        } else {
            put(w, 1, &inst->args[n]);
        }
    }
    end(w);
}

/* ---- Sections ---- */

static bool has_need(const writer *w, uint32_t capability) {
    for (uint32_t n = 0; n < w->need_count; n++) {
        if (w->needs[n].capability == capability) {
            return true;
        }
    }
    return false;
}

static void write_extension(writer *w, const char *name) {
    begin(w, WF_WORDS(SpvOpExtension));
    put_text(w, name);
    end(w);
}

static void write_needs(writer *w) {
    for (uint32_t n = 0; n < w->need_count; n++) {
        WRITE(w, SpvOpCapability, w->needs[n].capability);
    }
    for (const wf_need *need = w->needs; need < w->needs + w->need_count; need++) {
        if (need->extension &&
            (!need->core_version || w->spirv.target->spirv_version < need->core_version)) {
            write_extension(w, need->extension);
        }
    }
    if (w->spirv.ir->uniform_control_flow) {
        write_extension(w, "SPV_KHR_subgroup_uniform_control_flow");
    }
    if (w->spirv.ir->maximal_reconvergence) {
        write_extension(w, "SPV_KHR_maximal_reconvergence");
    }
    if (has_need(w, SpvCapabilityAtomicFloat16AddEXT)) {
        write_extension(w, "SPV_EXT_shader_atomic_float_add"); /* which has the instruction */
    }
}

static void write_float_mode(writer *w, SpvExecutionMode mode, uint32_t widths) {
    for (uint32_t width = 16; width <= 64; width *= 2) {
        if (widths & width) {
            WRITE(w, SpvOpExecutionMode, w->function, mode, width);
        }
    }
}

static void write_entry_point(writer *w) {
    const wf_ir *ir = w->spirv.ir;
    bool addresses = has_need(w, SpvCapabilityPhysicalStorageBufferAddresses);
    begin(w, WF_WORDS(SpvOpExtInstImport, w->glsl));
    put_text(w, "GLSL.std.450");
    end(w);
    WRITE(w, SpvOpMemoryModel,
          addresses ? SpvAddressingModelPhysicalStorageBuffer64 : SpvAddressingModelLogical,
          ir->vulkan_memory_model ? SpvMemoryModelVulkan : SpvMemoryModelGLSL450);
    begin(w, WF_WORDS(SpvOpEntryPoint, SpvExecutionModelGLCompute, w->function));
    put_text(w, WF_ENTRY_NAME);
    WF_EACH(inst, ir->globals) {
        put(w,
            inst->op == SpvOpVariable &&
                (inst->args[0] == SpvStorageClassInput || w->spirv.target->spirv_version >= V1_4),
            &inst->id);
    }
    end(w);
    WRITE(w, SpvOpExecutionMode, w->function, SpvExecutionModeLocalSize, ir->group_size[0],
          ir->group_size[1], ir->group_size[2]);
    if (ir->uniform_control_flow) {
        WRITE(w, SpvOpExecutionMode, w->function, SpvExecutionModeSubgroupUniformControlFlowKHR);
    }
    if (ir->maximal_reconvergence) {
        WRITE(w, SpvOpExecutionMode, w->function, WF_MODE_MAXIMALLY_RECONVERGES);
    }
    const wf_float_controls *controls = &ir->float_controls;
    write_float_mode(w, SpvExecutionModeDenormPreserve, controls->preserve_denormals);
    write_float_mode(w, SpvExecutionModeDenormFlushToZero, controls->flush_denormals);
    write_float_mode(w, SpvExecutionModeSignedZeroInfNanPreserve, controls->preserve_specials);
    write_float_mode(w, SpvExecutionModeRoundingModeRTE, controls->round_even);
    write_float_mode(w, SpvExecutionModeRoundingModeRTZ, controls->round_zero);
}

static void write_module(writer *w) {
    const wf_ir *ir = w->spirv.ir;
    put(w, WF_WORDS(SpvMagicNumber, w->spirv.target->spirv_version, 0, ir->bound, 0));
    write_needs(w);
    write_entry_point(w);
    WF_EACH(inst, w->spirv.decorations) {
        write_inst(w, inst);
    }
    WF_EACH(inst, ir->globals) {
        write_inst(w, inst);
    }
    WRITE(w, SpvOpTypeFunction, w->function_type, w->void_type);
    WRITE(w, SpvOpFunction, w->void_type, w->function, SpvFunctionControlMaskNone,
          w->function_type);
    write_inst(w, ir->body.first);
    WF_EACH(inst, ir->locals) {
        write_inst(w, inst);
    }
    for (const wf_inst *inst = ir->body.first->next; inst; inst = inst->next) {
        write_inst(w, inst);
    }
    WRITE(w, SpvOpFunctionEnd);
}

static void drop_needs(writer *w, weft_features made_up) {
    uint32_t kept = 1; /* the first is Shader */
    for (uint32_t n = 1; n < w->need_count; n++) {
        w->needs[kept] = w->needs[n];
        kept += !(w->needs[n].features & made_up);
    }
    w->need_count = kept;
}

static void find_needs(writer *w) {
    wf_ir *ir = w->spirv.ir;
    w->need_count = wf_find_needs(ir, w->spirv.arithmetic, w->needs);
    drop_needs(w,
               w->spirv.target->onward ? WEFT_FEATURE_DOT_PRODUCT | WEFT_FEATURE_SHARED_LAYOUT : 0);
    bool indexes[2] = {false, false};
    WF_EACH(inst, ir->body) {
        if (wf_is_buffer_place(ir, inst) && inst->args[WF_PLACE_BASE]) {
            bool shifted = w->spirv.variant & WF_VARIANT_SHIFTED;
            indexes[ir->slots[inst->args[WF_PLACE_SLOT]].uniform && !shifted] = true;
        }
    }
    if (indexes[0]) {
        w->needs[w->need_count++].capability = SpvCapabilityStorageBufferArrayDynamicIndexing;
    }
    if (indexes[1]) {
        w->needs[w->need_count++].capability = SpvCapabilityUniformBufferArrayDynamicIndexing;
    }
    if (w->spirv.target->onward == WF_ONWARD_GLSL && has_need(w, SpvCapabilityGroupNonUniform)) {
        w->needs[w->need_count++].capability = SpvCapabilityGroupNonUniformShuffle; /* essl.c's */
    }
    /* Without subgroup operations, nothing can tell whether invocations reconverge. */
    ir->uniform_control_flow &= has_need(w, SpvCapabilityGroupNonUniform);
    ir->maximal_reconvergence &= has_need(w, SpvCapabilityGroupNonUniform);
}

void wf_emit_spirv(wf_ir *ir, const wf_target *target, unsigned variant, const wf_calling *calling,
                   wf_bytes *code) {
    writer w = {.spirv = {.ir = ir, .target = target, .variant = variant, .calling = calling},
                .code = code};
    if (variant & WF_VARIANT_LARGE) {
        wf_ir_refuse(ir, "a view of 4 GiB or more is not supported on Vulkan");
    }
    w.spirv.arithmetic = (target->features | ir->features) & SMALL_TYPES;
    if (target->onward) {
        wf_unroll_loops(ir, target->onward == WF_ONWARD_GLSL);
    }
    wf_spirv_split_arrays(&w.spirv);
    if (target->onward == WF_ONWARD_GLSL) {
        wf_essl_plan_blocks(&w.spirv);
    }
    find_needs(&w);
    wf_spirv_raise_places(&w.spirv);
    if (target->onward) {
        wf_onward_keep_hints(ir);
    }
    if (target->onward == WF_ONWARD_GLSL) {
        wf_essl_expand(ir, target);
    }
    finish_body(&w.spirv);
    if (target->onward) {
        wf_spirv_adapt_onward(&w.spirv);
    }
    if (target->onward == WF_ONWARD_WEBGPU && wf_needs_wgsl(ir)) {
        wf_write_wgsl(&w.spirv, code);
        return;
    }
    WF_EACH(inst, ir->body) { /* no sooner, or a decoration could outlive its instruction */
        if (inst->type && inst->op != SpvOpLoad) {
            decorate_result(&w.spirv, inst);
        }
    }
    w.void_type = wf_intern(ir, SpvOpTypeVoid, 0, 0, NULL);
    w.glsl = wf_label(ir);
    w.function = wf_label(ir);
    w.function_type = wf_label(ir);
    write_module(&w);
}
