/* Writes the IR as a SPIR-V module. Flags become decorations and memory operands. */
#include "compiler/analysis/analysis.h"
#include "compiler/ir/opcodes.h"
#include "compiler/targets/targets.h"

#include <string.h>

typedef struct writer {
    wf_ir *ir;
    wf_bytes *code;
    size_t open; /* where the instruction being written starts */
    wf_id glsl, function, function_type, void_type;
} writer;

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
        wf_ir_refuse(w->ir, "a value has more parts than one SPIR-V instruction holds");
    }
    if (!w->code->failed) {
        uint32_t first;
        memcpy(&first, w->code->data + w->open, sizeof first);
        first |= (uint32_t)length << SpvWordCountShift;
        memcpy(w->code->data + w->open, &first, sizeof first);
    }
}

#define WRITE(w, ...) (begin(w, WF_WORDS(__VA_ARGS__)), end(w))

static bool has_memory_operands(const wf_inst *inst) {
    return inst->op == SpvOpLoad || inst->op == SpvOpStore || wf_is_matrix_access(inst);
}

/* The constant for the scope that an access is coherent in, if the memory model needs one; else 0.
 */
static wf_id scope_of(wf_ir *ir, const wf_inst *inst) {
    if (!ir->vulkan_memory_model || !(inst->flags & (WF_COHERENT | WF_GROUP_COHERENT))) {
        return 0;
    }
    return wf_uint(ir, inst->flags & WF_COHERENT ? SpvScopeQueueFamily : SpvScopeWorkgroup);
}

static void put_memory_operands(writer *w, const wf_inst *inst) {
    const wf_inst *pointer = wf_type_of(w->ir, inst->args[0]);
    wf_id scope = scope_of(w->ir, inst);
    uint32_t words[3] = {0}, count = 1;
    words[0] |= inst->flags & WF_VOLATILE ? SpvMemoryAccessVolatileMask : 0;
    words[0] |= inst->flags & WF_NON_TEMPORAL ? SpvMemoryAccessNontemporalMask : 0;
    words[0] |= inst->flags & WF_NON_PRIVATE || scope ? SpvMemoryAccessNonPrivatePointerMask : 0;
    if (pointer->args[0] == SpvStorageClassPhysicalStorageBuffer) {
        words[0] |= SpvMemoryAccessAlignedMask;
        words[count++] = (uint32_t)wf_type_size(w->ir, pointer->args[1]);
    }
    if (scope) {
        words[0] |= inst->type ? SpvMemoryAccessMakePointerVisibleMask
                               : SpvMemoryAccessMakePointerAvailableMask;
        words[count++] = scope;
    }
    if (words[0]) {
        put(w, count, words);
    }
}

static void write_inst(writer *w, const wf_inst *inst) {
    const wf_ir *ir = w->ir;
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
    if (has_memory_operands(inst)) {
        put_memory_operands(w, inst);
    }
    end(w);
}

/* ---- Sections ---- */

static bool has_capability(const writer *w, uint32_t capability) {
    WF_EACH(inst, w->ir->annotations) {
        if (inst->op == SpvOpCapability && inst->args[0] == capability) {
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

static void write_capabilities(writer *w) {
    WF_EACH(inst, w->ir->annotations) {
        if (inst->op == SpvOpCapability) {
            WRITE(w, SpvOpCapability, inst->args[0]);
        }
    }
    WF_EACH(inst, w->ir->annotations) {
        const wf_capability *need =
            inst->op == SpvOpCapability ? wf_describe_capability(inst->args[0]) : NULL;
        if (need && need->extension &&
            (!need->core_version || w->ir->target->spirv_version < need->core_version)) {
            write_extension(w, need->extension);
        }
    }
    if (w->ir->uniform_control_flow) {
        write_extension(w, "SPV_KHR_subgroup_uniform_control_flow");
    }
    if (w->ir->maximal_reconvergence) {
        write_extension(w, "SPV_KHR_maximal_reconvergence");
    }
    if (has_capability(w, SpvCapabilityAtomicFloat16AddEXT)) {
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
    const wf_ir *ir = w->ir;
    bool addresses = has_capability(w, SpvCapabilityPhysicalStorageBufferAddresses);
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
            inst->op == SpvOpVariable && (inst->args[0] == SpvStorageClassInput ||
                                          w->ir->target->spirv_version >= WF_SPIRV_VERSION(1, 4)),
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

static void write_decorations(writer *w) {
    WF_EACH(inst, w->ir->annotations) {
        if (inst->op != SpvOpCapability) {
            begin(w, 1, &inst->op);
            put(w, inst->count, inst->args);
            end(w);
        }
    }
    WF_EACH(inst, w->ir->body) {
        uint32_t flags = inst->type && inst->op != SpvOpLoad ? inst->flags : 0;
        if (flags & WF_PRECISE) {
            WRITE(w, SpvOpDecorate, inst->id, SpvDecorationNoContraction);
        }
        if (flags & WF_RELAXED) {
            WRITE(w, SpvOpDecorate, inst->id, SpvDecorationRelaxedPrecision);
        }
        if (flags & (WF_ROUND_EVEN | WF_ROUND_ZERO)) {
            WRITE(w, SpvOpDecorate, inst->id, SpvDecorationFPRoundingMode,
                  flags & WF_ROUND_ZERO ? SpvFPRoundingModeRTZ : SpvFPRoundingModeRTE);
        }
    }
}

static void write_module(writer *w) {
    const wf_ir *ir = w->ir;
    put(w, WF_WORDS(SpvMagicNumber, w->ir->target->spirv_version, 0, ir->bound, 0));
    write_capabilities(w);
    write_entry_point(w);
    write_decorations(w);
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

void wf_emit_spirv(wf_ir *ir, wf_bytes *code) {
    writer w = {.ir = ir, .code = code};
    /* All ids must exist before the header and the constants are written. */
    WF_EACH(inst, ir->body) {
        if (has_memory_operands(inst)) {
            scope_of(ir, inst);
        }
    }
    w.void_type = wf_intern(ir, SpvOpTypeVoid, 0, 0, NULL);
    w.glsl = wf_label(ir);
    w.function = wf_label(ir);
    w.function_type = wf_label(ir);
    write_module(&w);
}
