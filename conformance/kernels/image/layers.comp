// Copies the faces of a cube to the layers of a 1D array, a face's first row to each.
#version 450

layout(local_size_x = 4, local_size_y = 8) in;

layout(binding = 0, r32ui) uniform readonly uimageCube faces;
layout(binding = 1, r32ui) uniform writeonly uimage1DArray rows;

void main() {
    ivec2 id = ivec2(gl_GlobalInvocationID.xy);
    imageStore(rows, id, imageLoad(faces, ivec3(id.x, 0, id.y)) + 100 * imageSize(rows).y);
}
