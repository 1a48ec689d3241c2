/* Writes the IR as a SPIR-V module. Flags become decorations and memory operands. */
#include "compiler/analysis/analysis.h"
#include "compiler/ir/opcodes.h"
#include "compiler/targets/targets.h"

#include <string.h>

/* The ids that declare one wf_texture_use. WebGPU has the sampler apart from the image. */
typedef struct texture {
    wf_id image_type, combined_type, pointer_type, variable, sampler;
} texture;

typedef struct writer {
    wf_ir *ir;
    wf_bytes *code;
    size_t open; /* where the instruction being written starts */
    wf_id glsl, function, function_type, void_type;
    texture textures[WF_MAX_TEXTURES];
    wf_id float_type, sampler_type, sampler_pointer_type;
    wf_id next_temporary; /* Each sample takes three ids. */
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

/* ---- Textures ---- */

/* The first use with the same shape, which declares the types for all. */
static uint32_t first_of_shape(const wf_calling *calling, uint32_t use) {
    uint32_t first = 0;
    while (calling->textures[first].shape != calling->textures[use].shape) {
        first++;
    }
    return first;
}

static void name_textures(writer *w) {
    wf_ir *ir = w->ir;
    bool apart = ir->target->cross_compiler == WF_CROSS_COMPILER_NAGA;
    w->float_type = wf_float_type(ir, 32);
    w->sampler_type = apart ? wf_label(ir) : 0;
    w->sampler_pointer_type = apart ? wf_label(ir) : 0;
    for (uint32_t n = 0; n < ir->calling->texture_count; n++) {
        texture *each = &w->textures[n];
        *each = w->textures[first_of_shape(ir->calling, n)];
        if (!each->image_type) {
            each->image_type = wf_label(ir);
            each->combined_type = wf_label(ir);
            each->pointer_type = wf_label(ir);
        }
        each->variable = wf_label(ir);
        each->sampler = apart ? wf_label(ir) : 0;
        uint32_t binding = ir->target->cross_compiler == WF_CROSS_COMPILER_SPIRV_CROSS
                               ? n
                               : WF_FIRST_TEXTURE_BINDING + (apart ? 2 * n : n);
        for (uint32_t part = 0; part <= apart; part++) {
            WF_DECORATE(ir, part ? each->sampler : each->variable, SpvDecorationDescriptorSet, 0);
            WF_DECORATE(ir, part ? each->sampler : each->variable, SpvDecorationBinding,
                        binding + part);
        }
    }
    w->next_temporary = ir->bound;
    WF_EACH(inst, ir->body) {
        for (uint32_t n = 0; inst->op == WF_OP_TEXTURE_SAMPLE && n < 3; n++) {
            wf_label(ir);
        }
    }
}

static void declare_textures(writer *w) {
    const wf_calling *calling = w->ir->calling;
    const SpvStorageClass space = SpvStorageClassUniformConstant;
    if (w->sampler_type) {
        WRITE(w, SpvOpTypeSampler, w->sampler_type);
        WRITE(w, SpvOpTypePointer, w->sampler_pointer_type, space, w->sampler_type);
    }
    for (uint32_t n = 0; n < calling->texture_count; n++) {
        const texture *each = &w->textures[n];
        wf_texture_shape shape = calling->textures[n].shape;
        if (first_of_shape(calling, n) == n) {
            SpvDim dim = shape == WF_TEXTURE_3D     ? SpvDim3D
                         : shape == WF_TEXTURE_CUBE ? SpvDimCube
                                                    : SpvDim2D;
            WRITE(w, SpvOpTypeImage, each->image_type, w->float_type, dim, false,
                  shape == WF_TEXTURE_LAYERS, false, true, SpvImageFormatUnknown);
            WRITE(w, SpvOpTypeSampledImage, each->combined_type, each->image_type);
            WRITE(w, SpvOpTypePointer, each->pointer_type, space,
                  each->sampler ? each->image_type : each->combined_type);
        }
        WRITE(w, SpvOpVariable, each->pointer_type, each->variable, space);
        if (each->sampler) {
            WRITE(w, SpvOpVariable, w->sampler_pointer_type, each->sampler, space);
        }
    }
}

static void write_sample(writer *w, const wf_inst *inst) {
    const texture *of = &w->textures[inst->args[0]];
    wf_id combined = w->next_temporary++, image = w->next_temporary++,
          sampler = w->next_temporary++;
    if (of->sampler) {
        WRITE(w, SpvOpLoad, of->image_type, image, of->variable);
        WRITE(w, SpvOpLoad, w->sampler_type, sampler, of->sampler);
        WRITE(w, SpvOpSampledImage, of->combined_type, combined, image, sampler);
    } else {
        WRITE(w, SpvOpLoad, of->combined_type, combined, of->variable);
    }
    WRITE(w, SpvOpImageSampleExplicitLod, inst->type, inst->id, combined, inst->args[1],
          SpvImageOperandsLodMask, inst->args[2]);
}

/* ---- Instructions ---- */

static void write_inst(writer *w, const wf_inst *inst) {
    const wf_ir *ir = w->ir;
    if (inst->op == WF_OP_TEXTURE_SAMPLE) {
        write_sample(w, inst);
        return;
    }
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
    for (uint32_t n = 0; n < WF_MAX_TEXTURES && w->textures[n].variable; n++) {
        put(w, ir->target->spirv_version >= WF_SPIRV_VERSION(1, 4), &w->textures[n].variable);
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
    if (w->textures[0].variable) {
        declare_textures(w);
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
    if (ir->calling && ir->calling->texture_count) {
        name_textures(&w);
    }
    w.void_type = wf_intern(ir, SpvOpTypeVoid, 0, 0, NULL);
    w.glsl = wf_label(ir);
    w.function = wf_label(ir);
    w.function_type = wf_label(ir);
    write_module(&w);
}
