#version 450
// Gathers or scatters, as DIRECTION says. Element i of the walked array has a partner in the table,
// whose layout gives the place that index 0 would have. With wide access, each quad has one index,
// and its partners are a quad too.
#include "common/common.glsl"

#define GATHER 0
#define SCATTER 1
#define SCATTER_ADD 2

#if DIRECTION == SCATTER_ADD
#extension GL_EXT_shader_atomic_float : require
#endif

layout(constant_id = 1) const uint QUADS = 1;

layout(push_constant) uniform Push {
    uvec2 window_first; // the indices whose partners are bound
    uint capacity;
    uint window_extent;
    uint origin; // added to every place, since the stride may be negative
    uint stride; // from one index to the next
    TRAILER
};
#include "common/length.glsl"

#define NAME indices
#define BINDING 1
#include "common/input.glsl"

// Counts from the start of the window.
uint index_of(uint i) {
    return to_index(to_uint64_t(indices_get(i)) - packUint2x32(window_first));
}

uint partner_of(uint i, uint index) {
    return PLACE_2(i) + origin + index * stride;
}
#undef PLACE_2
#define PLACE_2(place) (place)

#define NAME source
#if DIRECTION == GATHER
#define BINDING 2
#else
#define BINDING 0
#endif
#include "common/input.glsl"

#define NAME target
#if DIRECTION == GATHER
#define BINDING 0
#else
#define BINDING 2
#define CONTENDED
#endif
#define AS_ELEMENTS
#include "common/output.glsl"

#if DIRECTION == SCATTER_ADD && (TYPE_2 == I64 || TYPE_2 == U64)
layout(binding = 2) buffer Halves { uint halves[]; };

// Two words with a carry, since not every device has atomics of 64 bits.
void put(uint place, ELEMENT value) {
    uvec2 words = unpackUint2x32(uint64_t(value));
    words.y += uint(atomicAdd(halves[2 * place], words.x) > ~words.x);
    if (words.y != 0) {
        atomicAdd(halves[2 * place + 1], words.y);
    }
}
#elif DIRECTION == SCATTER_ADD
#define put(place, value) atomicAdd(target_scalars[place], value)
#else
#define put target_set
#endif

// What an invocation moves at once is an item: a quad, or with narrow access an element.
#if ACCESS == WIDE
#define ITEM ELEMENT4
const uint ITEMS = QUADS;
const uint WIDTH = 4;

ITEM load_item(uint i) {
    return ITEM(TO_ELEMENT(source_get4(i, 1).x), TO_ELEMENT(source_get4(i, 1).y),
                TO_ELEMENT(source_get4(i, 1).z), TO_ELEMENT(source_get4(i, 1).w));
}
#define store_item(i, item) target_set4(i, 1, item)
#else
#define ITEM ELEMENT
const uint ITEMS = 4 * QUADS;
const uint WIDTH = 1;
#define load_item(i) TO_ELEMENT(source_get(i))
#define store_item put
#endif

// Every load is of an element that exists, so that none needs a branch and all are in flight at once.
void main() {
    uint count = limited(capacity);
    uint first = (gl_WorkGroupID.x * ITEMS * GROUP_SIZE + gl_LocalInvocationID.x) * WIDTH;
    uint indices[ITEMS];
    ITEM items[ITEMS];
    UNROLLED(k, ITEMS) {
        uint i = min(first + k * GROUP_SIZE * WIDTH, capacity - WIDTH);
        indices[k] = index_of(i);
        items[k] = load_item(DIRECTION == GATHER ? partner_of(i, min(indices[k], window_extent - 1)) : i);
    }
    UNROLLED(k, ITEMS) {
        uint i = first + k * GROUP_SIZE * WIDTH;
        bool inside = indices[k] < window_extent;
#if DIRECTION == GATHER
        // The first window writes the zeros.
        if (i < count && (inside || window_first == uvec2(0))) {
            store_item(i, inside ? items[k] : ITEM(0));
        }
#else
        if (i < count && inside) {
            store_item(partner_of(i, indices[k]), items[k]);
        }
#endif
    }
}
