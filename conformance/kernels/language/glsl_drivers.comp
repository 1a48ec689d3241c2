// What drivers' own GLSL compilers get wrong, unless Weft steers round it.
#version 450

layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer Given { uint zero, one, count; int values[]; };
layout(binding = 1) writeonly buffer Results { uint results[]; };
layout(binding = 2) coherent buffer Notes { uint note; };
shared uint shared_note;

uint at = gl_LocalInvocationIndex;
#define PUT(x) results[at] = uint(x), at += 4

void main() {
    uint lane = gl_LocalInvocationIndex;

    // A load of one address for all, in a loop that the first lane leaves first, and again after it.
    uint sum = 0;
    for (uint i = 0; i < min(one * 8, lane); i++) {
        sum += uint(values[lane + i]);
    }
    PUT(sum + 1000 * one);

    PUT(bitfieldInsert(0x12345678u, 0xfffffff0u, 4, int(count)));
    PUT(bitfieldExtract(0x12345678u, int(zero), 24));
    uvec4 high, low;
    umulExtended(uvec4(0x80000000u), uvec4(2, 4, 6, 8), high, low);
    PUT(high[lane]);

    // Stores to components at computed indices, in a loop that stays one.
    ivec4 least = ivec4(1000);
    for (uint i = 0; i < count; i++) {
        bvec4 better;
        for (uint k = 0; k < count; k++) {
            better[k] = values[(4 * i + k + lane) % 8] < least[k];
        }
        least = mix(least, ivec4(values[i + lane]), better);
    }
    PUT(least.x + least.y + least.z + least.w);

    // Loads at a constant address, which another invocation changes before the value is used.
    if (lane == 3) {
        shared_note = 5;
    }
    barrier();
    uvec2 before = uvec2(note, shared_note);
    memoryBarrierBuffer();
    barrier();
    if (lane == 0) {
        note = before.x + 1;
        shared_note = before.y + 1;
    } else {
        for (uint i = 0; i < count; i++) {
            before += zero;
        }
    }
    memoryBarrierBuffer();
    barrier();
    PUT(100 * before.x + note);
    PUT(100 * before.y + shared_note);
}
