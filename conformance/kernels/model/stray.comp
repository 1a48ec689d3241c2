// Goes out of range in the way that `mode` selects. The cases know these lines by number.
#version 450

layout(local_size_x = 8, local_size_y = 2) in;

layout(binding = 3) buffer Values { uint values[]; };
layout(binding = 4) buffer Pair { uint first, second; } pairs[2];
layout(binding = 5, r32ui) uniform uimage2D picture;
layout(push_constant) uniform Parameters { uint mode; int at; };

shared uint tile[16];

uint fetch(uint index) {
    return values[index];
}

void main() {
    uvec2 id = gl_GlobalInvocationID.xy;
    uint value = 0;
    switch (mode) {
    case 0: value = fetch(id.x + id.y) + fetch(id.x + id.y + at); break;
    case 1: if (id == uvec2(5, 3)) values[at] = 1; break;
    case 2: if (id == uvec2(0)) atomicAdd(values[100], 1); break;
    case 3: value = pairs[at].second; break;
    case 4: tile[gl_LocalInvocationIndex] = 1; barrier(); value = tile[id.x + at]; break;
    case 5: value = imageLoad(picture, ivec2(id) + at).x; break;
    }
    if (value == 77) {
        values[0] = 0;
    }
}
