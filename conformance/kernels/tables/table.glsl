// The kernel's side of a table; cases/language/table.h explains tables. Define T, the type of
// operands and results, before this file, and T3, its vector, if the table runs on vectors too.
#ifndef GROUP_SIZE
#define GROUP_SIZE 64
#define COUNT 768
#endif
#ifndef ROWS
#define ROWS 1
#endif

layout(local_size_x = GROUP_SIZE / ROWS, local_size_y = ROWS) in;

layout(binding = 0) readonly buffer Operands { T operands[]; };
layout(binding = 1) writeonly buffer Results { T results[]; };

uint rows_stored = 0;

#define INDEX (gl_WorkGroupID.x * GROUP_SIZE + gl_LocalInvocationIndex)
#define EXACT(glsl, reference) store(V(glsl))
#define NEAR(glsl, reference, ulps, absolute) store(V(glsl))

// A table names its types through V, and these three stand for what differs on vectors.
#define V T
#define OPERAND(k) operands[(k) * COUNT + INDEX]
#define COMPARE(a, operator, function, b) ((a) operator (b))

#define INT int

// The operands are specialization constants, so a compiler may work the whole table out itself.
#ifdef FOLDED
#define DECLARE(k) layout(constant_id = k) const T CONSTANT_##k = T(1);
DECLARE(0) DECLARE(1) DECLARE(2) DECLARE(3) DECLARE(4)
#undef OPERAND
#define OPERAND(k) CONSTANT_##k
#endif

// A kernel with a compare-and-swap takes another way to WebGPU.
#ifdef SWAPS
shared uint cells[GROUP_SIZE];
#endif

void store(T value) {
#ifdef SWAPS
    if (rows_stored == 0) {
        cells[gl_LocalInvocationIndex] = INDEX;
        value = atomicCompSwap(cells[gl_LocalInvocationIndex], INDEX, 0) == INDEX ? value : T(7);
    }
#endif
    results[COUNT * rows_stored++ + INDEX] = value;
}

#ifdef T3
// Three invocations in a row compute the same vector, and each stores its own component.
T3 vector_operand(uint k) {
#ifdef FOLDED
    return T3(T[](OPERAND(0), OPERAND(1), OPERAND(2), OPERAND(3), OPERAND(4))[k]);
#else
    uint first = k * COUNT + INDEX / 3 * 3;
    return T3(operands[first], operands[first + 1], operands[first + 2]);
#endif
}

void store(T3 value) {
    store(value[INDEX % 3]);
}
#endif
