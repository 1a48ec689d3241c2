#version 450
// Copies a factor into dense lines of whole 16-byte pieces, padded with zeros, for matrix units.
// An invocation writes a piece. The grid's z counts the batch.
#include "common/common.glsl"

layout(push_constant) uniform Push {
    uint lines;
    uint line_length;
    uint line_pitch; // of the source, like the next two
    uint step;
    uint batch_pitch;
    uint across; // pieces in a line of the copy
};

#define NAME source
#define BINDING 0
#include "common/input.glsl"
layout(binding = 1) writeonly buffer Pieces { uvec4 pieces[]; };

const uint BITS = TYPE_0 == I8 ? 8 : 16;
const uint PIECE = 128 / BITS;

void main() {
    uint id = gl_GlobalInvocationID.x;
    if (id >= lines * across) {
        return;
    }
    // Neighbouring invocations read neighbouring memory.
    uint line = step == 1 ? id / across : id % lines;
    uint piece = step == 1 ? id % across : id / lines;
    uint start = gl_WorkGroupID.z * batch_pitch + line * line_pitch;
    uvec4 words = uvec4(0);
    UNROLLED(q, PIECE / 4) {
        uvec4 quad = uvec4(source_get4_until(start + (piece * PIECE + 4 * q) * step, step,
                                             start + (line_length - 1) * step + 1, 0));
        UNROLLED(j, 4) {
            uint bit = (4 * q + j) * BITS;
            words[bit / 32] |= (quad[j] & (1u << BITS) - 1) << bit % 32;
        }
    }
    pieces[(gl_WorkGroupID.z * lines + line) * across + piece] = words;
}
