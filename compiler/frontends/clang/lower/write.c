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

static void write_capabilities(const wf_module_writer *w, const uint32_t *list, size_t count) {
    for (size_t n = 0; n < count; n++) {
        WF_WRITE(w, SpvOpCapability, list[n]);
    }
}

void wf_write_lowered(wf_lowering *l, wf_bytes *spirv) {
    wf_ir *ir = l->ir;
    const wf_module_writer *w = &(wf_module_writer){ir, spirv, l->glsl_set};
    wf_id nothing = wf_intern(ir, SpvOpTypeVoid, 0, 0, NULL);
    wf_id function = wf_label(ir), function_type = wf_label(ir);
    wf_write_header(w, WF_SPIRV_VERSION(1, 6));
    write_capabilities(w, capabilities, WF_COUNT(capabilities));
    write_capabilities(w, matrix_capabilities, l->has_matrices ? WF_COUNT(matrix_capabilities) : 0);
    write_capabilities(w, bfloat_capabilities, l->has_bfloat ? WF_COUNT(bfloat_capabilities) : 0);
    write_capabilities(w, image_capabilities, l->has_images ? WF_COUNT(image_capabilities) : 0);
    if (l->has_matrices) {
        wf_write_text(w, "SPV_KHR_cooperative_matrix", 0, WF_WORDS(SpvOpExtension));
    }
    if (l->has_bfloat) {
        wf_write_text(w, "SPV_KHR_bfloat16", 0, WF_WORDS(SpvOpExtension));
    }
    for (size_t n = 0; n < WF_COUNT(extensions); n++) {
        wf_write_text(w, extensions[n], 0, WF_WORDS(SpvOpExtension));
    }
    wf_write_text(w, "GLSL.std.450", 0, WF_WORDS(SpvOpExtInstImport, l->glsl_set));
    wf_write_text(w, "NonSemantic.DebugPrintf", 0, WF_WORDS(SpvOpExtInstImport, l->print_set));
    wf_write_text(w, WF_SIGNATURE_SET, 0, WF_WORDS(SpvOpExtInstImport, l->signature_set));
    WF_WRITE(w, SpvOpMemoryModel, SpvAddressingModelPhysicalStorageBuffer64,
             l->has_matrices ? SpvMemoryModelVulkan : SpvMemoryModelGLSL450);
    const char *entry = l->unit->source->entry;
    wf_write_entry_point(w, entry ? entry : wf_llvm_source_name(l->unit->context, l->unit->kernel),
                         function, &l->declarations);
    WF_WRITE(w, SpvOpExecutionModeId, function, SpvExecutionModeLocalSizeId, l->group_size[0],
             l->group_size[1], l->group_size[2]);
    wf_write_list(w, l->strings.first);
    wf_write_list(w, l->names.first);
    wf_write_list(w, ir->annotations.first);
    WF_EACH(inst, ir->body) {
        if (inst->type && inst->flags & WF_PRECISE) {
            WF_WRITE(w, SpvOpDecorate, inst->id, SpvDecorationNoContraction);
        }
        if (inst->flags & WF_NO_SIGNED_WRAP) {
            WF_WRITE(w, SpvOpDecorate, inst->id, SpvDecorationNoSignedWrap);
        }
    }
    wf_write_globals(w, &l->declarations);
    WF_WRITE(w, SpvOpTypeFunction, function_type, nothing);
    WF_WRITE(w, SpvOpFunction, nothing, function, SpvFunctionControlMaskNone, function_type);
    wf_write_inst(w, ir->body.first);
    wf_write_list(w, ir->locals.first);
    wf_write_list(w, ir->body.first->next);
    WF_WRITE(w, SpvOpFunctionEnd);
}
