// Included first by every kernel of the library. These terms are used throughout:
//     quad    four elements that one invocation loads or stores together, such as a vec4
//     team    a power of two of consecutive invocations, its lanes, that work on one row together
//     tile    the elements that a team or a group processes in one step
//     piece   the part of an array that one dispatch binds, if the array is too large for a binding
//
// The host defines:
//     SUBGROUP_SIZE      1 where subgroup operations must not be used
//     ACCESS             NARROW, WIDE or WIDE_RAGGED; see wf_access in op.h
//     VALUE_TYPE         what the kernel computes in: F32, F64, or an integer of 32 or 64 bits
//     TYPE_n             the element type at binding n, or ABSENT
//     TYPE               TYPE_n for n = BINDING; it can be used only in #if
//     QUAD_FORM          how four elements at BINDING are reached; it too is only for #if
//     PLACE_n(i)         where binding n has its element i; see wf_layout in op.h
//     TRAILER_WORDS      how many words the host adds to the kernel's push constants
//     ODD_n              without STORAGE16, the elements between binding n's first word and its array
//     STORAGE16          1 if buffers can hold 16-bit scalars, and 8-bit ones if any array has them
//     HALF_ROUNDS_EVEN   1 if packHalf2x16() is known to round to nearest
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#if STORAGE16
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#endif
#if SUBGROUP_SIZE > 1
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#endif

// These have the values of weft_type, of wf_access, and of the quad forms in recipe.h.
#define ABSENT -1
#define F32 0
#define F16 1
#define BF16 2
#define F64 3
#define I8 4
#define U8 5
#define I16 6
#define U16 7
#define I32 8
#define U32 9
#define I64 10
#define U64 11
#define BOOL 12
#define BOOL8 13
#define C64 14
#define C128 15
#define NARROW 0
#define WIDE 1
#define WIDE_RAGGED 2
#define TOGETHER 0
#define ONE_BY_ONE 1
#define ALL_EQUAL 2

// The last member of the push constants of a kernel that takes strided arrays or a length.
#if TRAILER_WORDS > 0
#define TRAILER uint trailer[TRAILER_WORDS];
#else
#define TRAILER
#endif
#define WORD(n) trailer[n]

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define UNROLLED(i, count) [[unroll]] for (uint i = 0; i < (count); i++)

#ifndef WEFT_TILE_GLSL // which sets its own
layout(constant_id = 0) const uint GROUP_SIZE = 64;
layout(local_size_x = 64, local_size_x_id = 0) in;
#endif

// This invocation's index in its group. Each subgroup has consecutive indices, which Vulkan does not
// promise of gl_LocalInvocationIndex.
#if SUBGROUP_SIZE > 1
#define THREAD (gl_SubgroupID * SUBGROUP_SIZE + gl_SubgroupInvocationID)
#else
#define THREAD gl_LocalInvocationID.x
#endif

// A team of `lanes` invocations covers 4 * lanes consecutive elements with a quad each. The quad of
// `lane` starts at quad_start(lane), and its elements are quad_step(lanes) apart, so that narrow
// accesses coalesce too.
uint quad_start(uint lane) {
    return ACCESS == NARROW ? lane : 4 * lane;
}

uint quad_step(uint lanes) {
    return ACCESS == NARROW ? lanes : 1;
}

uvec4 quad_indices(uint first, uint step) {
    return first + uvec4(0, 1, 2, 3) * step;
}

// Tells which elements of a quad have an index below `end`.
bvec4 quad_inside(uint first, uint step, uint end) {
    return ACCESS == WIDE ? bvec4(first < end) : lessThan(quad_indices(first, step), uvec4(end));
}

#if VALUE_TYPE == F32
#define VALUE float
#define VALUE4 vec4
#define from_words words_to_float
#elif VALUE_TYPE == F64
#define VALUE double
#define VALUE4 dvec4
#define from_words words_to_double
#elif VALUE_TYPE == I32
#define VALUE int
#define VALUE4 ivec4
#define from_words words_to_int
#elif VALUE_TYPE == I64
#define VALUE int64_t
#define VALUE4 i64vec4
#define from_words words_to_int64_t
#elif VALUE_TYPE == U64
#define VALUE uint64_t
#define VALUE4 u64vec4
#define from_words words_to_uint64_t
#else
#define VALUE uint
#define VALUE4 uvec4
#define from_words words_to_uint
#endif

// Returns sum + a * b, for inner loops. The library is compiled with `strict_math`, which on OpenGL ES
// and WebGPU adds instructions to every `*` and `+`, but leaves fma() alone.
vec4 add_product(vec4 sum, float a, vec4 b) { return fma(vec4(a), b, sum); }
dvec4 add_product(dvec4 sum, double a, dvec4 b) { return fma(dvec4(a), b, sum); }
ivec4 add_product(ivec4 sum, int a, ivec4 b) { return sum + a * b; }

#include "convert.glsl"
