/* The names that the IR's text uses. */
#include "compiler/ir/text.h"

#include "base/util.h"
#include "compiler/ir/intrinsics.h"
#include "compiler/ir/opcodes.h"

#include <stddef.h>

// clang-format off
#define OP(name) {SpvOp##name, #name},
#define SUBGROUP(name) {SpvOpGroupNonUniform##name, "GroupNonUniform" #name},
#define OTHER(name, ...) OP(name)
#define EXTRA(op, name, ...) {WF_OP_##op, #name},
const wf_enumerant wf_opcode_names[] = {
    WF_PURE_OPCODES(OP) WF_OTHER_OPCODES(OTHER) WF_EXTRA_OPCODES(EXTRA) WF_ATOMIC_OPCODES(OP)
    WF_SUBGROUP_OPCODES(SUBGROUP) WF_REDUCTION_OPCODES(SUBGROUP) {0},
};

const wf_enumerant wf_flag_names[] = {
    {WF_PRECISE, "precise"}, {WF_VOLATILE, "volatile"}, {WF_COHERENT, "coherent"},
    {WF_NON_PRIVATE, "non_private"}, {WF_GROUP_COHERENT, "group_coherent"},
    {WF_NON_TEMPORAL, "non_temporal"}, {WF_NON_UNIFORM, "non_uniform"}, {WF_RELAXED, "relaxed"},
    {WF_ROUND_EVEN, "round_even"}, {WF_ROUND_ZERO, "round_zero"}, {WF_DIVERGENT, "divergent"},
    {WF_UNALIGNED, "unaligned"}, {WF_IN_RANGE, "in_range"}, {WF_MERGED, "merged"},
    {WF_WHOLE_GROUP, "whole_group"}, {WF_NO_SIGNED_WRAP, "no_signed_wrap"}, {0},
};

#define CLASS(name) {SpvStorageClass##name, #name},
const wf_enumerant wf_storage_class_names[] = {
    CLASS(Function) CLASS(Workgroup) CLASS(StorageBuffer) CLASS(PushConstant) CLASS(Uniform)
    CLASS(Input) CLASS(PhysicalStorageBuffer) {0},
};

#define BUILTIN(name) {SpvBuiltIn##name, #name},
static const wf_enumerant builtins[] = {
    BUILTIN(LocalInvocationId) BUILTIN(WorkgroupId) BUILTIN(NumWorkgroups) BUILTIN(SubgroupSize)
    BUILTIN(SubgroupLocalInvocationId) BUILTIN(SubgroupId) BUILTIN(NumSubgroups) {0},
};

#define D(name) {SpvDecoration##name, #name},
static const wf_enumerant decorations[] = {
    D(Block) D(ArrayStride) D(Offset) D(DescriptorSet) D(Binding) D(BuiltIn) D(Restrict) D(Aliased)
    D(Volatile) D(Coherent) D(NonWritable) {0},
};

/* The rarer capabilities are written as numbers. */
#define C(name) {SpvCapability##name, #name},
static const wf_enumerant capabilities[] = {
    C(Shader) C(Int8) C(Int16) C(Int64) C(Float16) C(Float64) C(Int64Atomics) C(GroupNonUniform)
    C(StorageBuffer8BitAccess) C(StorageBuffer16BitAccess) C(StorageBufferArrayDynamicIndexing) {0},
};

/* The others are written as numbers. */
#define I(name) {WF_INTRINSIC_##name, #name},
static const wf_enumerant intrinsics[] = {I(TENSOR_COPY) I(MAPPED_COPY) I(MULTIPLY) {0}};

#define LOOP(name) {SpvLoopControl##name##Mask, #name},
static const wf_enumerant loop_controls[] = {LOOP(Unroll) LOOP(DontUnroll) LOOP(PartialCount) {0}};

#define G(name) {GLSLstd450##name, #name},
static const wf_enumerant glsl_operations[] = {
    G(Round) G(RoundEven) G(Trunc) G(FAbs) G(SAbs) G(FSign) G(SSign) G(Floor) G(Ceil) G(Fract)
    G(Radians) G(Degrees) G(Sin) G(Cos) G(Tan) G(Asin) G(Acos) G(Atan) G(Sinh) G(Cosh) G(Tanh)
    G(Asinh) G(Acosh) G(Atanh) G(Atan2) G(Pow) G(Exp) G(Log) G(Exp2) G(Log2) G(Sqrt) G(InverseSqrt)
    G(Determinant) G(MatrixInverse) G(ModfStruct) G(FMin) G(UMin) G(SMin) G(FMax) G(UMax) G(SMax)
    G(FClamp) G(UClamp) G(SClamp) G(FMix) G(Step) G(SmoothStep) G(Fma) G(FrexpStruct) G(Ldexp)
    G(PackSnorm4x8) G(PackUnorm4x8) G(PackSnorm2x16) G(PackUnorm2x16) G(PackHalf2x16)
    G(PackDouble2x32) G(UnpackSnorm2x16) G(UnpackUnorm2x16) G(UnpackHalf2x16) G(UnpackSnorm4x8)
    G(UnpackUnorm4x8) G(UnpackDouble2x32) G(Length) G(Distance) G(Cross) G(Normalize) G(FaceForward)
    G(Reflect) G(Refract) G(FindILsb) G(FindSMsb) G(FindUMsb) G(NMin) G(NMax) G(NClamp) {0},
};

#define FIELD(type, name, member) {name, offsetof(type, member), sizeof(((type *)0)->member), 1},
#define K(member) FIELD(wf_ir, #member, member)
#define F(member) FIELD(wf_ir, #member, float_controls.member)
const wf_text_field wf_kernel_fields[] = {
    {"group_size", offsetof(wf_ir, group_size), sizeof(uint32_t), 3},
    F(preserve_denormals) F(flush_denormals) F(preserve_specials) F(round_even) F(round_zero)
    K(shared_size) K(placed_shared_size) K(may_alias) K(features) K(small_types) K(from_c)
    K(vulkan_memory_model) K(uniform_control_flow) K(maximal_reconvergence) K(unchecked)
    K(report_bounds) K(strict_math) K(reports_cut_loops) K(needs_uniform_barriers)
    K(warp_size) K(emulates_subgroups) K(required_subgroup_size) {0},
};

#define R(member) FIELD(wf_resource, #member, member)
const wf_text_field wf_resource_fields[] = {
    R(set) R(binding) R(count) R(type) R(dimensions) R(format) R(integer) R(arrayed) R(unsized)
    R(samples) R(escapes) R(kind) R(layered) {0},
};

#define S(member) FIELD(wf_slot, #member, member)
const wf_text_field wf_slot_fields[] = {
    S(binding) S(element) S(count) S(access) S(uniform) S(alignment) S(as_words) {0},
};
// clang-format on

const wf_enumerant *wf_literal_names(uint32_t op, uint32_t n) {
    static const struct {
        uint32_t op, operand;
        const wf_enumerant *names;
    } named[] = {
        {WF_OP_GLSL, 0, glsl_operations},   {WF_OP_BUILTIN, 0, builtins},
        {WF_OP_INTRINSIC, 0, intrinsics},   {SpvOpVariable, 0, wf_storage_class_names},
        {SpvOpLoopMerge, 2, loop_controls}, {SpvOpCapability, 0, capabilities},
        {SpvOpDecorate, 1, decorations},    {SpvOpMemberDecorate, 2, decorations},
    };
    static const wf_enumerant none[] = {{0}};
    for (size_t row = 0; row < WF_COUNT(named); row++) {
        if (named[row].op == op && named[row].operand == n) {
            return named[row].names;
        }
    }
    return none;
}
