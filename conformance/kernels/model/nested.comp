// Indices into arrays within elements, and into arrays that are no buffers.
#version 450

layout(local_size_x = 64) in;

struct Block { uint scale; uint cells[4]; };

layout(binding = 0) readonly buffer Indices { uvec2 indices[]; };
layout(binding = 1) writeonly buffer Loaded { uint loaded[]; };
layout(binding = 2) buffer Blocks { Block blocks[]; };
layout(binding = 2) buffer Headed { uint header[3]; Block headed[]; };
layout(push_constant) uniform Parameters { uint mode; uint pushed[4]; };

shared uint tile[4];

void main() {
    uint i = gl_GlobalInvocationID.x;
    uvec2 at = indices[i];
    uint value = 0;
    if (mode == 0) {
        value = blocks[at.x].cells[at.y];
    } else if (mode == 1) {
        value = headed[at.x].cells[at.y];
    } else {
        // All elements are equal, so a result does not show which one a stray index reaches.
        uint own[4] = {mode, mode, mode, mode};
        uvec4 vector = uvec4(mode);
        own[at.x] = mode;
        vector[at.x] = mode;
        tile[i % 4] = mode;
        barrier();
        uint sum = own[at.y] + vector[at.y] + tile[at.y] + pushed[indices[0].y - mode];
        barrier();
        tile[at.x] = mode;
        value = sum;
    }
    loaded[i] = value;
}
