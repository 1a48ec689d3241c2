// Follows a linked list through buffer addresses, up to the address `end`. No buffer is bound.
#version 450
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require

layout(local_size_x = 32) in;

layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 16) buffer Node { uvec4 values; Node next; };
layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint word; };

layout(push_constant) uniform Parameters { Node first; Word results; uvec2 end; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    uint sum = 0;
    for (Node node = first; uvec2(node) != end; node = node.next) {
        sum = 3 * sum + node.values[i % 4];
    }
    Word own = results + 1;
    own[i].word = sum;
    atomicAdd(results.word, 1);
}
