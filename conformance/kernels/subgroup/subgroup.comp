// Runs a table in uniform flow, and then in a function that a branch inside a loop calls. Groups of
// the default size end in a partial subgroup at every width from 4.
// variant: BALLOT
// variant: ARITHMETIC
// variant: SHUFFLE
// variant: SHUFFLE ROWS=6
// variant: CLUSTERED
// variant: QUAD
// variant: ROTATE
// variant: TYPES
// variant: FLOW
// variant: FLOW GROUP_SIZE=128
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_ARB_shader_ballot : require
#extension GL_ARB_shader_group_vote : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
#extension GL_EXT_shader_subgroup_extended_types_int16 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#extension GL_EXT_spirv_intrinsics : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require

#define T uint
#ifndef GROUP_SIZE
#define GROUP_SIZE 102
#endif
#define COUNT (4 * GROUP_SIZE)
#include "../tables/table.glsl"

layout(binding = 2) writeonly buffer Places { uvec4 places[]; };

#define LANE gl_SubgroupInvocationID
#define SIZE gl_SubgroupSize

#ifdef ROTATE
// The first operand, 3, is the subgroup scope.
#define ROTATION spirv_instruction(extensions = ["SPV_KHR_subgroup_rotate"], capabilities = [6026], id = 4431)
ROTATION uint rotate(uint scope, uint value, uint by);
ROTATION vec2 rotate(uint scope, vec2 value, uint by);
#endif

#ifdef FLOW
#include "flow_functions.glsl"
#endif

void in_divergent_flow(uint x) {
#include "chosen.glsl"
}

void main() {
    places[INDEX] = uvec4(gl_SubgroupID, LANE, SIZE, gl_NumSubgroups);
    uint x = OPERAND(0);
#include "chosen.glsl"

    uint rows = rows_stored;
    uint path = OPERAND(1);
    for (uint round = 1; round <= path % 4 && round <= 2; round++) {
        if ((path >> 2 * round) % 4 != 0) {
            rows_stored = round * rows;
            in_divergent_flow(x);
        }
    }
}
