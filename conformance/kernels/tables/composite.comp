// variant:
// variant: SWAPS
#version 450
#extension GL_GOOGLE_include_directive : require
#define T uint
#include "table.glsl"

struct Inner { uvec3 vector; bool flag; uint list[3]; };
struct Outer { uint first; Inner inners[2]; mat2 matrix; };

const uint PRIMES[] = {2, 3, 5, 7, 11, 13, 17, 19};
const Inner CONSTANTS[2] = {{uvec3(1, 2, 3), true, {4, 5, 6}}, {uvec3(7), false, {8, 9, 10}}};

uint calls = 100;
uint private_grid[3][4];

Outer make_outer(uint a, uint b) {
    return Outer(a, Inner[](Inner(uvec3(b, b + 1, b + 2), a < b, uint[](a + 1, a + 2, a + 3)), CONSTANTS[0]),
                 mat2(1, 2, 3, 4));
}

uint next_call() {
    return calls++;
}

void swap(inout uint x, inout uint y) {
    uint kept = x;
    x = y;
    y = kept;
}

void split(uint value, out uint low, out uvec2 rest) {
    low = value & 0xFF;
    rest = uvec2(value >> 8 & 0xFF, value >> 16);
}

void bump(inout Inner inner, uint at) {
    inner.list[at] += 100;
    inner.vector[at] = 0;
}

uint changes_its_copy(uint list[3], uint at) {
    list[at] = 0;
    return list[0] + list[1] + list[2];
}

uint[3] reversed(uint list[3]) {
    return uint[](list[2], list[1], list[0]);
}

uint weigh(uvec4 v) {
    return v.x + 3 * v.y + 5 * v.z + 7 * v.w;
}

// Each of these takes its arguments by value, and gives a number that shows what became of them.

uint swizzled_store(uvec4 v) {
    v.zx = v.xy;
    v.yw += v.wy;
    return weigh(v);
}

uint indexed_store(uvec4 v, uint at) {
    v[at] = 0;
    return weigh(v);
}

uint swapped_parts(uvec4 v, uint at) {
    swap(v.x, v[at]);
    return weigh(v);
}

uint out_arguments(uint value) {
    uvec4 v = uvec4(1);
    split(value, v.w, v.zx);
    return weigh(v);
}

uint copy_is_separate(Outer outer, uint at) {
    Outer copy = outer;
    bump(outer.inners[0], at);
    return weigh(uvec4(outer.inners[0].list[at], copy.inners[0].list[at], outer.inners[0].vector[at],
                       copy.inners[0].vector[at]));
}

uint assigned_from_itself(uint list[3]) {
    list = uint[](list[1], list[2], list[0]);
    return weigh(uvec4(list[0], list[1], list[2], 0));
}

uint filled_grid(uint a, uint row, uint column) {
    for (uint i = 0; i < 12; i++) {
        private_grid[i / 4][i % 4] = a + i;
    }
    private_grid[0] = private_grid[row];
    return private_grid[0][column];
}

// A variable declared in a loop gets its first value again in each round.
uint fresh_each_round(uint rounds) {
    uint sum = 0;
    for (uint i = 0; i < rounds; i++) {
        uint list[3] = {1, 2, 3};
        list[i % 3] += 10;
        sum += list[0] + list[1] + list[2];
    }
    return sum;
}

#define OUTER make_outer(a, b)
#define VECTOR uvec4(a, b, c, n)

void main() {
#include "composite.glsl"
}
