#include "backends/vulkan/capability.h"

#include "base/util.h"

#include <spirv/unified1/spirv.h>

static bool has_subgroup(const wf_vk_adapter *a, VkSubgroupFeatureFlags operations) {
    return (a->subgroups.supportedStages & VK_SHADER_STAGE_COMPUTE_BIT) &&
           (a->subgroups.supportedOperations & operations) == operations;
}

bool wf_vk_controls_subgroups(const wf_vk_adapter *adapter) {
    return adapter->size_control.subgroupSizeControl &&
           (adapter->sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT);
}

/* An atomic counts only if it works on buffers and on shared memory alike. */
#define ATOMIC(part, name) (a->part.shaderBuffer##name && a->part.shaderShared##name)
#define SUBGROUP(name) has_subgroup(a, VK_SUBGROUP_FEATURE_##name##_BIT)
#define FLOAT_MODE(name)                                                                           \
    (a->float_controls.shader##name##Float16 || a->float_controls.shader##name##Float32 ||         \
     a->float_controls.shader##name##Float64)

/* X(capability, the Weft feature that it stands for or 0, whether adapter `a` has it) */
#define CAPABILITIES(X)                                                                            \
    X(Matrix, 0, true)                                                                             \
    X(Shader, 0, true)                                                                             \
    X(DeviceGroup, 0, true)                                                                        \
    X(Int8, WEFT_FEATURE_INT8, a->small_types.shaderInt8)                                          \
    X(Int16, WEFT_FEATURE_INT16, a->core.shaderInt16)                                              \
    X(Int64, WEFT_FEATURE_INT64, a->core.shaderInt64)                                              \
    X(Float16, WEFT_FEATURE_FLOAT16, a->small_types.shaderFloat16)                                 \
    X(Float64, WEFT_FEATURE_FLOAT64, a->core.shaderFloat64)                                        \
    X(StorageBuffer8BitAccess, WEFT_FEATURE_STORAGE8, a->storage8.storageBuffer8BitAccess)         \
    X(UniformAndStorageBuffer8BitAccess, 0, a->storage8.uniformAndStorageBuffer8BitAccess)         \
    X(StoragePushConstant8, 0, a->storage8.storagePushConstant8)                                   \
    X(StorageBuffer16BitAccess, WEFT_FEATURE_STORAGE16, a->storage16.storageBuffer16BitAccess)     \
    X(UniformAndStorageBuffer16BitAccess, 0, a->storage16.uniformAndStorageBuffer16BitAccess)      \
    X(StoragePushConstant16, 0, a->storage16.storagePushConstant16)                                \
    X(DotProductKHR, WEFT_FEATURE_DOT_PRODUCT, a->dot_product.shaderIntegerDotProduct)             \
    X(DotProductInputAllKHR, 0, a->dot_product.shaderIntegerDotProduct)                            \
    X(DotProductInput4x8BitKHR, 0, a->dot_product.shaderIntegerDotProduct)                         \
    X(DotProductInput4x8BitPackedKHR, 0, a->dot_product.shaderIntegerDotProduct)                   \
    X(Int64Atomics, WEFT_FEATURE_ATOMIC_INT64, ATOMIC(atomic_int64, Int64Atomics))                 \
    X(AtomicFloat16AddEXT, WEFT_FEATURE_ATOMIC_FLOAT16, ATOMIC(atomic_float2, Float16AtomicAdd))   \
    X(AtomicFloat32AddEXT, WEFT_FEATURE_ATOMIC_FLOAT32, ATOMIC(atomic_float, Float32AtomicAdd))    \
    X(AtomicFloat64AddEXT, WEFT_FEATURE_ATOMIC_FLOAT64, ATOMIC(atomic_float, Float64AtomicAdd))    \
    X(AtomicFloat16MinMaxEXT, 0, ATOMIC(atomic_float2, Float16AtomicMinMax))                       \
    X(AtomicFloat32MinMaxEXT, WEFT_FEATURE_ATOMIC_FLOAT_MIN_MAX,                                   \
      ATOMIC(atomic_float2, Float32AtomicMinMax))                                                  \
    X(AtomicFloat64MinMaxEXT, 0, ATOMIC(atomic_float2, Float64AtomicMinMax))                       \
    X(GroupNonUniform, WEFT_FEATURE_SUBGROUP_BASIC, SUBGROUP(BASIC))                               \
    X(GroupNonUniformVote, WEFT_FEATURE_SUBGROUP_VOTE, SUBGROUP(VOTE))                             \
    X(GroupNonUniformBallot, WEFT_FEATURE_SUBGROUP_BALLOT, SUBGROUP(BALLOT))                       \
    X(GroupNonUniformArithmetic, WEFT_FEATURE_SUBGROUP_ARITHMETIC, SUBGROUP(ARITHMETIC))           \
    X(GroupNonUniformShuffle, 0, SUBGROUP(SHUFFLE))                                                \
    X(GroupNonUniformShuffleRelative, WEFT_FEATURE_SUBGROUP_SHUFFLE,                               \
      SUBGROUP(SHUFFLE) && SUBGROUP(SHUFFLE_RELATIVE))                                             \
    X(GroupNonUniformClustered, WEFT_FEATURE_SUBGROUP_CLUSTERED, SUBGROUP(CLUSTERED))              \
    X(GroupNonUniformQuad, WEFT_FEATURE_SUBGROUP_QUAD, SUBGROUP(QUAD))                             \
    X(SubgroupBallotKHR, 0, wf_vk_has_extension(a, "VK_EXT_shader_subgroup_ballot"))               \
    X(SubgroupVoteKHR, 0, wf_vk_has_extension(a, "VK_EXT_shader_subgroup_vote"))                   \
    X(PhysicalStorageBufferAddresses, WEFT_FEATURE_BUFFER_ADDRESS,                                 \
      a->address.bufferDeviceAddress && a->core.shaderInt64)                                       \
    X(StorageBufferArrayDynamicIndexing, WEFT_FEATURE_BUFFER_ARRAYS,                               \
      a->core.shaderStorageBufferArrayDynamicIndexing)                                             \
    X(StorageImageWriteWithoutFormat, 0, a->core.shaderStorageImageWriteWithoutFormat)             \
    X(UniformBufferArrayDynamicIndexing, 0, a->core.shaderUniformBufferArrayDynamicIndexing)       \
    X(ShaderNonUniform, 0, a->indexing.sType != 0)                                                 \
    X(RuntimeDescriptorArray, 0, a->indexing.runtimeDescriptorArray)                               \
    X(StorageBufferArrayNonUniformIndexing, 0,                                                     \
      a->indexing.shaderStorageBufferArrayNonUniformIndexing)                                      \
    X(UniformBufferArrayNonUniformIndexing, 0,                                                     \
      a->indexing.shaderUniformBufferArrayNonUniformIndexing)                                      \
    X(VariablePointersStorageBuffer, 0, a->pointers.variablePointersStorageBuffer)                 \
    X(VariablePointers, WEFT_FEATURE_VARIABLE_POINTERS, a->pointers.variablePointers)              \
    X(VulkanMemoryModel, WEFT_FEATURE_MEMORY_MODEL, a->memory_model.vulkanMemoryModel)             \
    X(VulkanMemoryModelDeviceScope, 0, a->memory_model.vulkanMemoryModelDeviceScope)               \
    X(SignedZeroInfNanPreserve, WEFT_FEATURE_FLOAT_CONTROLS, FLOAT_MODE(SignedZeroInfNanPreserve)) \
    X(DenormPreserve, 0, FLOAT_MODE(DenormPreserve))                                               \
    X(DenormFlushToZero, 0, FLOAT_MODE(DenormFlushToZero))                                         \
    X(RoundingModeRTE, 0, FLOAT_MODE(RoundingModeRTE))                                             \
    X(RoundingModeRTZ, 0, FLOAT_MODE(RoundingModeRTZ))                                             \
    X(WorkgroupMemoryExplicitLayoutKHR, WEFT_FEATURE_SHARED_LAYOUT,                                \
      a->shared_layout.workgroupMemoryExplicitLayout)                                              \
    X(WorkgroupMemoryExplicitLayout8BitAccessKHR, 0,                                               \
      a->shared_layout.workgroupMemoryExplicitLayout8BitAccess)                                    \
    X(WorkgroupMemoryExplicitLayout16BitAccessKHR, 0,                                              \
      a->shared_layout.workgroupMemoryExplicitLayout16BitAccess)                                   \
    X(ShaderClockKHR, 0, a->clock.shaderSubgroupClock)                                             \
    X(ShaderSMBuiltinsNV, 0, a->sm_builtins.shaderSMBuiltins)                                      \
    WF_VK_RECENT(RECENT_CAPABILITIES(X))

#define RECENT_CAPABILITIES(X)                                                                     \
    X(GroupNonUniformRotateKHR, WEFT_FEATURE_SUBGROUP_ROTATE, a->rotate.shaderSubgroupRotate)      \
    X(QuadControlKHR, 0, a->quad_control.shaderQuadControl)                                        \
    X(FloatControls2, 0, a->float_controls2.shaderFloatControls2)                                  \
    X(ExpectAssumeKHR, 0, a->expect.shaderExpectAssume)                                            \
    X(BFloat16TypeKHR, WEFT_FEATURE_BFLOAT16, a->bfloat16.shaderBFloat16Type)                      \
    X(BFloat16DotProductKHR, 0, a->bfloat16.shaderBFloat16DotProduct)                              \
    X(BFloat16CooperativeMatrixKHR, 0, a->bfloat16.shaderBFloat16CooperativeMatrix)                \
    X(CooperativeMatrixKHR, WEFT_FEATURE_COOPERATIVE_MATRIX, a->matrix.cooperativeMatrix)          \
    X(CooperativeMatrixReductionsNV, 0, a->matrix2.cooperativeMatrixReductions)                    \
    X(CooperativeMatrixConversionsNV, 0, a->matrix2.cooperativeMatrixConversions)                  \
    X(CooperativeMatrixPerElementOperationsNV, 0,                                                  \
      a->matrix2.cooperativeMatrixPerElementOperations)                                            \
    X(CooperativeMatrixTensorAddressingNV, 0, a->matrix2.cooperativeMatrixTensorAddressing)        \
    X(CooperativeMatrixBlockLoadsNV, 0, a->matrix2.cooperativeMatrixBlockLoads)                    \
    X(TensorAddressingNV, 0, a->matrix2.cooperativeMatrixTensorAddressing)

weft_features wf_vk_shader_features(const wf_vk_adapter *a) {
    weft_features features = 0;
#define X(name, feature, present) features |= (weft_features)(feature) * (bool)(present);
    CAPABILITIES(X)
#undef X
    features |= a->scalar_layout.scalarBlockLayout ? WEFT_FEATURE_SCALAR_LAYOUT : 0;
    features |=
        a->zero_init.shaderZeroInitializeWorkgroupMemory ? WEFT_FEATURE_SHARED_ZERO_INIT : 0;
    return features;
}

weft_status wf_vk_check_capability(const wf_vk_adapter *a, uint32_t capability) {
    const struct {
        const char *name;
        uint32_t number;
        bool present;
    } known[] = {
#define X(name, feature, present) {#name, SpvCapability##name, present},
        CAPABILITIES(X)
#undef X
    };
    for (size_t i = 0; i < WF_COUNT(known); i++) {
        if (known[i].number == capability) {
            return known[i].present
                       ? WEFT_OK
                       : wf_fail(WEFT_ERROR_UNSUPPORTED, "%s lacks the SPIR-V capability %s",
                                 a->properties.deviceName, known[i].name);
        }
    }
    return wf_fail(WEFT_ERROR_UNSUPPORTED,
                   "this build of Weft does not enable SPIR-V capability %u on Vulkan", capability);
}
