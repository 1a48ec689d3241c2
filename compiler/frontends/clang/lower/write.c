/* Writes the lowered kernel as a SPIR-V module. */
#include "compiler/frontends/clang/lower/lower.h"

#include "compiler/ir/opcodes.h"

/* All that any kernel may use. The reader counts only what the code does use. */
static const uint32_t capabilities[] = {
    SpvCapabilityShader,
    SpvCapabilityInt16,
    SpvCapabilityInt64,
    SpvCapabilityFloat16,
    SpvCapabilityFloat64,
    SpvCapabilityStorageBuffer8BitAccess,
    SpvCapabilityStorageBuffer16BitAccess,
    SpvCapabilityWorkgroupMemoryExplicitLayoutKHR,
    SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR,
    SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR,
    SpvCapabilityPhysicalStorageBufferAddresses,
    SpvCapabilityInt64Atomics,
    SpvCapabilityAtomicFloat16AddEXT,
    SpvCapabilityAtomicFloat32AddEXT,
    SpvCapabilityAtomicFloat64AddEXT,
    SpvCapabilityAtomicFloat32MinMaxEXT,
    SpvCapabilityAtomicFloat64MinMaxEXT,
    SpvCapabilityGroupNonUniformVote,
    SpvCapabilityGroupNonUniformBallot,
    SpvCapabilityGroupNonUniformShuffle,
    SpvCapabilityGroupNonUniformShuffleRelative,
    SpvCapabilityGroupNonUniformArithmetic,
    SpvCapabilityDotProduct,
    SpvCapabilityDotProductInput4x8BitPacked,
};

static const char *const extensions[] = {
    "SPV_KHR_workgroup_memory_explicit_layout", "SPV_EXT_shader_atomic_float_add",
    "SPV_EXT_shader_atomic_float16_add", "SPV_EXT_shader_atomic_float_min_max"};

/* Older versions of SPIRV-Tools know none of these, so they are declared only where needed. */
static const uint32_t matrix_capabilities[] = {WF_CAPABILITY_COOPERATIVE_MATRIX, SpvCapabilityInt8,
                                               SpvCapabilityVulkanMemoryModel,
                                               SpvCapabilityVulkanMemoryModelDeviceScope};
static const uint32_t bfloat_capabilities[] = {WF_CAPABILITY_BFLOAT16,
                                               WF_CAPABILITY_BFLOAT16_MATRIX};

static const uint32_t image_capabilities[] = {
    SpvCapabilityImage1D, SpvCapabilityImageCubeArray, SpvCapabilityImageQuery,
    SpvCapabilityStorageImageExtendedFormats, SpvCapabilityStorageImageWriteWithoutFormat};

typedef struct writer {
    wf_lowering *l;
    wf_bytes *code;
} writer;

static void put(const writer *w, uint32_t count, const uint32_t *words) {
    wf_bytes_append(w->code, words, count * sizeof *words);
}

/* Writes the first words of an instruction that has `more` after them. */
static void begin(const writer *w, uint32_t more, uint32_t count, const uint32_t *words) {
    if (count + more > UINT16_MAX) {
        wf_ir_refuse(w->l->ir, "a string or a value is too long for one SPIR-V instruction");
    }
    put(w, WF_WORDS((count + more) << SpvWordCountShift | words[0]));
    put(w, count - 1, words + 1);
}

#define WRITE(w, ...) begin(w, 0, WF_WORDS(__VA_ARGS__))

static void write_inst(const writer *w, const wf_inst *inst) {
    uint32_t op = inst->op, words[4] = {op == WF_OP_GLSL ? SpvOpExtInst : op, inst->type};
    uint32_t count = 1 + (inst->type != 0);
    if (inst->type || op == SpvOpLabel || op == SpvOpString || wf_is_type(op)) {
        words[count++] = inst->id;
    }
    if (op == WF_OP_GLSL) {
        words[count++] = w->l->glsl_set;
    }
    begin(w, inst->count, count, words);
    put(w, inst->count, inst->args);
}

static void write_list(const writer *w, const wf_inst *first) {
    for (; first; first = first->next) {
        write_inst(w, first);
    }
}

/* Writes the words, then the text, and announces `more` words after that. */
static void write_with_text(const writer *w, const char *text, uint32_t more, uint32_t count,
                            const uint32_t *words) {
    wf_list unused = {0};
    const wf_inst *packed = wf_def(w->l->ir, wf_add_text(w->l, &unused, SpvOpString, 0, text));
    begin(w, packed->count + more, count, words);
    put(w, packed->count, packed->args);
}

static void write_capabilities(const writer *w, const uint32_t *list, size_t count) {
    for (size_t n = 0; n < count; n++) {
        WRITE(w, SpvOpCapability, list[n]);
    }
}

static void write_entry_point(const writer *w, wf_id function) {
    wf_lowering *l = w->l;
    const wf_clang_unit *unit = l->unit;
    uint32_t variables = 0;
    WF_EACH(inst, l->declarations) {
        variables += inst->op == SpvOpVariable;
    }
    const char *entry = unit->source->entry;
    write_with_text(w, entry ? entry : wf_llvm_source_name(unit->context, unit->kernel), variables,
                    WF_WORDS(SpvOpEntryPoint, SpvExecutionModelGLCompute, function));
    WF_EACH(inst, l->declarations) {
        put(w, inst->op == SpvOpVariable, &inst->id);
    }
    WRITE(w, SpvOpExecutionModeId, function, SpvExecutionModeLocalSizeId, l->group_size[0],
          l->group_size[1], l->group_size[2]);
}

void wf_write_lowered(wf_lowering *l, wf_bytes *spirv) {
    wf_ir *ir = l->ir;
    const writer *w = &(writer){l, spirv};
    wf_id nothing = wf_intern(ir, SpvOpTypeVoid, 0, 0, NULL);
    wf_id function = wf_label(ir), function_type = wf_label(ir);
    put(w, WF_WORDS(SpvMagicNumber, WF_SPIRV_VERSION(1, 6), 0, ir->bound, 0));
    write_capabilities(w, capabilities, WF_COUNT(capabilities));
    write_capabilities(w, matrix_capabilities, l->has_matrices ? WF_COUNT(matrix_capabilities) : 0);
    write_capabilities(w, bfloat_capabilities, l->has_bfloat ? WF_COUNT(bfloat_capabilities) : 0);
    write_capabilities(w, image_capabilities, l->has_images ? WF_COUNT(image_capabilities) : 0);
    if (l->has_matrices) {
        write_with_text(w, "SPV_KHR_cooperative_matrix", 0, WF_WORDS(SpvOpExtension));
    }
    if (l->has_bfloat) {
        write_with_text(w, "SPV_KHR_bfloat16", 0, WF_WORDS(SpvOpExtension));
    }
    for (size_t n = 0; n < WF_COUNT(extensions); n++) {
        write_with_text(w, extensions[n], 0, WF_WORDS(SpvOpExtension));
    }
    write_with_text(w, "GLSL.std.450", 0, WF_WORDS(SpvOpExtInstImport, l->glsl_set));
    write_with_text(w, "NonSemantic.DebugPrintf", 0, WF_WORDS(SpvOpExtInstImport, l->print_set));
    write_with_text(w, WF_SIGNATURE_SET, 0, WF_WORDS(SpvOpExtInstImport, l->signature_set));
    WRITE(w, SpvOpMemoryModel, SpvAddressingModelPhysicalStorageBuffer64,
          l->has_matrices ? SpvMemoryModelVulkan : SpvMemoryModelGLSL450);
    write_entry_point(w, function);
    write_list(w, l->strings.first);
    write_list(w, l->names.first);
    write_list(w, ir->annotations.first);
    WF_EACH(inst, ir->body) {
        if (inst->type && inst->flags & WF_PRECISE) {
            WRITE(w, SpvOpDecorate, inst->id, SpvDecorationNoContraction);
        }
        if (inst->flags & WF_NO_SIGNED_WRAP) {
            WRITE(w, SpvOpDecorate, inst->id, SpvDecorationNoSignedWrap);
        }
    }
    write_list(w, ir->globals.first);
    write_list(w, l->declarations.first);
    WRITE(w, SpvOpTypeFunction, function_type, nothing);
    WRITE(w, SpvOpFunction, nothing, function, SpvFunctionControlMaskNone, function_type);
    write_inst(w, ir->body.first);
    write_list(w, ir->locals.first);
    write_list(w, ir->body.first->next);
    WRITE(w, SpvOpFunctionEnd);
}
