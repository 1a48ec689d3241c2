/* The capabilities that code needs. What a module merely declares does not count. */
#include "base/util.h"
#include "compiler/analysis/analysis.h"
#include "compiler/ir/opcodes.h"

#define V1_4 WF_SPIRV_VERSION(1, 4)
#define V1_5 WF_SPIRV_VERSION(1, 5)
#define V1_6 WF_SPIRV_VERSION(1, 6)
#define FLOAT_CONTROLS V1_4, WEFT_FEATURE_FLOAT_CONTROLS, "SPV_KHR_float_controls"
#define DOT_PRODUCT V1_6, WEFT_FEATURE_DOT_PRODUCT, "SPV_KHR_integer_dot_product"
#define SHARED_LAYOUT 0, WEFT_FEATURE_SHARED_LAYOUT, "SPV_KHR_workgroup_memory_explicit_layout"
#define MEMORY_MODEL V1_5, WEFT_FEATURE_MEMORY_MODEL, "SPV_KHR_vulkan_memory_model"
#define MIN_MAX 0, WEFT_FEATURE_ATOMIC_FLOAT_MIN_MAX, "SPV_EXT_shader_atomic_float_min_max"
#define CORE(feature) 0, WEFT_FEATURE_##feature, NULL
#define BFLOAT16 0, WEFT_FEATURE_BFLOAT16, "SPV_KHR_bfloat16"

static const wf_capability known[] = {
    {SpvCapabilityInt8, CORE(INT8)},
    {SpvCapabilityInt16, CORE(INT16)},
    {SpvCapabilityInt64, CORE(INT64)},
    {SpvCapabilityFloat16, CORE(FLOAT16)},
    {SpvCapabilityFloat64, CORE(FLOAT64)},
    {SpvCapabilityStorageBuffer8BitAccess, V1_5, WEFT_FEATURE_STORAGE8, "SPV_KHR_8bit_storage"},
    {SpvCapabilityStorageBuffer16BitAccess, CORE(STORAGE16)},
    {SpvCapabilityDotProduct, DOT_PRODUCT},
    {SpvCapabilityDotProductInputAll, DOT_PRODUCT},
    {SpvCapabilityDotProductInput4x8Bit, DOT_PRODUCT},
    {SpvCapabilityDotProductInput4x8BitPacked, DOT_PRODUCT},
    {SpvCapabilityInt64Atomics, CORE(ATOMIC_INT64)},
    {SpvCapabilityAtomicFloat16AddEXT, 0, 0, "SPV_EXT_shader_atomic_float16_add"},
    {SpvCapabilityAtomicFloat32AddEXT, 0, 0, "SPV_EXT_shader_atomic_float_add"},
    {SpvCapabilityAtomicFloat64AddEXT, 0, 0, "SPV_EXT_shader_atomic_float_add"},
    {SpvCapabilityAtomicFloat16MinMaxEXT, MIN_MAX},
    {SpvCapabilityAtomicFloat32MinMaxEXT, MIN_MAX},
    {SpvCapabilityAtomicFloat64MinMaxEXT, MIN_MAX},
    {SpvCapabilityGroupNonUniform, CORE(SUBGROUP_BASIC)},
    {SpvCapabilityGroupNonUniformVote, CORE(SUBGROUP_VOTE)},
    {SpvCapabilityGroupNonUniformBallot, CORE(SUBGROUP_BALLOT)},
    {SpvCapabilityGroupNonUniformArithmetic, CORE(SUBGROUP_ARITHMETIC)},
    {SpvCapabilityGroupNonUniformShuffle, CORE(SUBGROUP_SHUFFLE)},
    {SpvCapabilityGroupNonUniformShuffleRelative, CORE(SUBGROUP_SHUFFLE)},
    {SpvCapabilityGroupNonUniformClustered, CORE(SUBGROUP_CLUSTERED)},
    {SpvCapabilityGroupNonUniformQuad, CORE(SUBGROUP_QUAD)},
    {SpvCapabilityGroupNonUniformRotateKHR, 0, WEFT_FEATURE_SUBGROUP_ROTATE,
     "SPV_KHR_subgroup_rotate"},
    {SpvCapabilityPhysicalStorageBufferAddresses, V1_5, WEFT_FEATURE_BUFFER_ADDRESS,
     "SPV_KHR_physical_storage_buffer"},
    {SpvCapabilityVariablePointers, CORE(VARIABLE_POINTERS)},
    {SpvCapabilityVulkanMemoryModel, MEMORY_MODEL},
    {SpvCapabilityVulkanMemoryModelDeviceScope, MEMORY_MODEL},
    {SpvCapabilityDenormPreserve, FLOAT_CONTROLS},
    {SpvCapabilityDenormFlushToZero, FLOAT_CONTROLS},
    {SpvCapabilitySignedZeroInfNanPreserve, FLOAT_CONTROLS},
    {SpvCapabilityRoundingModeRTE, FLOAT_CONTROLS},
    {SpvCapabilityRoundingModeRTZ, FLOAT_CONTROLS},
    {SpvCapabilityWorkgroupMemoryExplicitLayoutKHR, SHARED_LAYOUT},
    {SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR, SHARED_LAYOUT},
    {SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR, SHARED_LAYOUT},
    {WF_CAPABILITY_BFLOAT16, BFLOAT16},
    {WF_CAPABILITY_BFLOAT16_DOT, BFLOAT16},
    {WF_CAPABILITY_BFLOAT16_MATRIX, BFLOAT16},
    {WF_CAPABILITY_COOPERATIVE_MATRIX, 0, WEFT_FEATURE_COOPERATIVE_MATRIX,
     "SPV_KHR_cooperative_matrix"},
};

_Static_assert(WF_COUNT(known) < WF_MAX_CAPABILITIES,
               "each need has a bit, and Shader comes first");

typedef struct search {
    const wf_ir *ir;
    weft_features arithmetic;
    uint64_t found;         /* a bit for each of `known` */
    weft_features features; /* that no capability stands for */
} search;

const wf_capability *wf_describe_capability(uint32_t number) {
    for (size_t n = 0; n < WF_COUNT(known); n++) {
        if (known[n].number == number) {
            return &known[n];
        }
    }
    return NULL;
}

static void need_if(search *s, bool needed, uint32_t capability) {
    for (size_t n = 0; needed && n < WF_COUNT(known); n++) {
        s->found |= (uint64_t)(known[n].number == capability) << n;
    }
}

weft_features wf_small_type_feature(const wf_ir *ir, wf_id type) {
    uint32_t width = wf_scalar_width(ir, type);
    if (width > 16 || wf_is_bfloat(ir, type) || wf_def(ir, type)->op == WF_OP_TYPE_COOPERATIVE) {
        return 0;
    }
    if (wf_def(ir, wf_scalar_type(ir, type))->op == SpvOpTypeFloat) {
        return WEFT_FEATURE_FLOAT16;
    }
    return width == 8 ? WEFT_FEATURE_INT8 : WEFT_FEATURE_INT16;
}

static void examine_type(search *s, const wf_inst *type) {
    bool matrix = type->op == WF_OP_TYPE_COOPERATIVE;
    bool bfloat = wf_is_bfloat(s->ir, type->id);
    need_if(s, matrix, WF_CAPABILITY_COOPERATIVE_MATRIX);
    need_if(s, bfloat, matrix ? WF_CAPABILITY_BFLOAT16_MATRIX : WF_CAPABILITY_BFLOAT16);
    if (type->op != SpvOpTypeInt && type->op != SpvOpTypeFloat) {
        return;
    }
    weft_features small = wf_small_type_feature(s->ir, type->id);
    weft_features computed = small & s->arithmetic;
    need_if(s, computed == WEFT_FEATURE_INT8, SpvCapabilityInt8);
    need_if(s, computed == WEFT_FEATURE_INT16, SpvCapabilityInt16);
    need_if(s, computed == WEFT_FEATURE_FLOAT16, SpvCapabilityFloat16);
    need_if(s, small && !computed,
            small == WEFT_FEATURE_INT8 ? SpvCapabilityStorageBuffer8BitAccess
                                       : SpvCapabilityStorageBuffer16BitAccess);
    need_if(s, type->args[0] == 64,
            type->op == SpvOpTypeInt ? SpvCapabilityInt64 : SpvCapabilityFloat64);
}

static void examine_place(search *s, const wf_inst *inst) {
    wf_place place = wf_place_of(s->ir, inst);
    uint32_t width = wf_scalar_width(s->ir, place.pointee);
    bool shared = place.space == SpvStorageClassWorkgroup;
    bool stored = !shared && place.space != SpvStorageClassPushConstant;
    need_if(s, stored && width == 8, SpvCapabilityStorageBuffer8BitAccess);
    need_if(s, stored && width == 16, SpvCapabilityStorageBuffer16BitAccess);
    need_if(s, shared, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR);
    need_if(s, shared && width == 8, SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR);
    need_if(s, shared && width == 16, SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR);
    need_if(s, place.space == SpvStorageClassPhysicalStorageBuffer,
            SpvCapabilityPhysicalStorageBufferAddresses);
}

static void examine_scope(search *s, wf_id scope) {
    uint64_t value = wf_constant_bits(s->ir, scope);
    need_if(s, value == SpvScopeSubgroup, SpvCapabilityGroupNonUniform);
    need_if(s, value == SpvScopeDevice && s->ir->vulkan_memory_model,
            SpvCapabilityVulkanMemoryModelDeviceScope);
}

static void examine_atomic(search *s, const wf_inst *inst) {
    static const struct {
        weft_features feature;
        uint32_t add, min_max;
    } floats[] = {
        {WEFT_FEATURE_ATOMIC_FLOAT16, SpvCapabilityAtomicFloat16AddEXT,
         SpvCapabilityAtomicFloat16MinMaxEXT},
        {WEFT_FEATURE_ATOMIC_FLOAT32, SpvCapabilityAtomicFloat32AddEXT,
         SpvCapabilityAtomicFloat32MinMaxEXT},
        {WEFT_FEATURE_ATOMIC_FLOAT64, SpvCapabilityAtomicFloat64AddEXT,
         SpvCapabilityAtomicFloat64MinMaxEXT},
    };
    const wf_inst *type = wf_def(s->ir, wf_type_of(s->ir, inst->args[0])->args[1]);
    examine_scope(s, inst->args[1]);
    if (type->op == SpvOpTypeInt) {
        need_if(s, type->args[0] == 64, SpvCapabilityInt64Atomics);
        return;
    }
    uint32_t row = type->args[0] / 32;
    s->features |= floats[row].feature;
    need_if(s, inst->op == SpvOpAtomicFAddEXT, floats[row].add);
    need_if(s, inst->op == SpvOpAtomicFMinEXT || inst->op == SpvOpAtomicFMaxEXT,
            floats[row].min_max);
}

static bool between(uint32_t op, uint32_t first, uint32_t last) {
    return op >= first && op <= last;
}

static void examine_subgroup(search *s, const wf_inst *inst) {
    uint32_t op = inst->op;
    need_if(s, true, SpvCapabilityGroupNonUniform);
    need_if(s, between(op, SpvOpGroupNonUniformAll, SpvOpGroupNonUniformAllEqual),
            SpvCapabilityGroupNonUniformVote);
    need_if(s, between(op, SpvOpGroupNonUniformBroadcast, SpvOpGroupNonUniformBallotFindMSB),
            SpvCapabilityGroupNonUniformBallot);
    need_if(s, between(op, SpvOpGroupNonUniformShuffle, SpvOpGroupNonUniformShuffleXor),
            SpvCapabilityGroupNonUniformShuffle);
    need_if(s, between(op, SpvOpGroupNonUniformShuffleUp, SpvOpGroupNonUniformShuffleDown),
            SpvCapabilityGroupNonUniformShuffleRelative);
    need_if(s, between(op, SpvOpGroupNonUniformQuadBroadcast, SpvOpGroupNonUniformQuadSwap),
            SpvCapabilityGroupNonUniformQuad);
    need_if(s, op == SpvOpGroupNonUniformRotateKHR, SpvCapabilityGroupNonUniformRotateKHR);
    if (between(op, SpvOpGroupNonUniformIAdd, SpvOpGroupNonUniformLogicalXor)) {
        bool clustered = inst->args[1] == SpvGroupOperationClusteredReduce;
        need_if(s, true,
                clustered ? SpvCapabilityGroupNonUniformClustered
                          : SpvCapabilityGroupNonUniformArithmetic);
    }
}

static void examine_dot(search *s, const wf_inst *inst) {
    wf_id type = wf_def(s->ir, inst->args[0])->type;
    uint32_t count = wf_part_count(s->ir, type);
    bool bytes = count == 4 && wf_scalar_width(s->ir, type) == 8;
    need_if(s, true, SpvCapabilityDotProduct);
    need_if(s, !count, SpvCapabilityDotProductInput4x8BitPacked);
    need_if(s, count, bytes ? SpvCapabilityDotProductInput4x8Bit : SpvCapabilityDotProductInputAll);
}

static void examine(search *s, const wf_inst *inst) {
    uint32_t op = inst->op;
    if (op == WF_OP_PLACE) {
        examine_place(s, inst);
    } else if (wf_is_atomic(inst)) {
        examine_atomic(s, inst);
    } else if (wf_kind_of(op) == WF_KIND_SUBGROUP) {
        examine_subgroup(s, inst);
    } else if (between(op, SpvOpSDot, SpvOpSUDotAccSat)) {
        examine_dot(s, inst);
    } else if (op == SpvOpControlBarrier || op == SpvOpMemoryBarrier) {
        examine_scope(s, inst->args[0]);
        examine_scope(s, inst->args[op == SpvOpControlBarrier]);
    } else if (op == SpvOpDot) {
        need_if(s, wf_is_bfloat(s->ir, inst->type), WF_CAPABILITY_BFLOAT16_DOT);
    } else if (op == WF_OP_BUILTIN) {
        need_if(s, inst->args[0] >= SpvBuiltInSubgroupSize, SpvCapabilityGroupNonUniform);
    } else {
        bool pointer = inst->type && wf_def(s->ir, inst->type)->op == SpvOpTypePointer;
        need_if(s, (pointer && op != SpvOpAccessChain) || between(op, SpvOpPtrEqual, SpvOpPtrDiff),
                SpvCapabilityVariablePointers);
    }
}

uint32_t wf_find_capabilities(const wf_ir *ir, weft_features arithmetic,
                              wf_capability needs[WF_MAX_CAPABILITIES]) {
    search s = {ir, arithmetic, 0, 0};
    const wf_float_controls *controls = &ir->float_controls;
    need_if(&s, ir->vulkan_memory_model, SpvCapabilityVulkanMemoryModel);
    need_if(&s, controls->preserve_denormals, SpvCapabilityDenormPreserve);
    need_if(&s, controls->flush_denormals, SpvCapabilityDenormFlushToZero);
    need_if(&s, controls->preserve_specials, SpvCapabilitySignedZeroInfNanPreserve);
    need_if(&s, controls->round_even, SpvCapabilityRoundingModeRTE);
    need_if(&s, controls->round_zero, SpvCapabilityRoundingModeRTZ);
    WF_EACH(inst, ir->globals) {
        need_if(&s, inst->op == SpvOpUndef, SpvCapabilityVariablePointers); /* a null pointer */
        examine_type(&s, inst);
    }
    WF_EACH(inst, ir->body) {
        examine(&s, inst);
    }
    uint32_t count = 0;
    needs[count++] = (wf_capability){SpvCapabilityShader, 0, s.features, NULL};
    for (size_t n = 0; n < WF_COUNT(known); n++) {
        if (s.found >> n & 1) {
            needs[count++] = known[n];
        }
    }
    return count;
}
