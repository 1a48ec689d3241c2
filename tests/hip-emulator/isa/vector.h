/* An operation of the vector ALU computes every lane of a wave. Modifiers and EXEC are applied
 * around it. */
#ifndef HIP_EMULATOR_ISA_VECTOR_H
#define HIP_EMULATOR_ISA_VECTOR_H

#include "isa/wave.h"

/* The high words of a 64-bit value follow its low words, as two VGPRs do. */
typedef struct vector_input {
    const u32 *sources[MAX_SOURCES];
    u64 vcc;
    unsigned width;
} vector_input;

typedef struct vector_output {
    _Alignas(64) u32 values[2 * MAX_LANES];
    u32 flags[MAX_LANES]; /* 0 or 1 */
} vector_output;

typedef struct vector_operation {
    const char *name;
    void (*compute)(const vector_input *in, vector_output *restrict out);
    value_type result, flags, sources[MAX_SOURCES];
} vector_operation;

/* Null if there is none of that name. */
const vector_operation *find_vector_operation(const char *name);

#endif
