/* The instructions of a code object, decoded once. */
#ifndef HIP_EMULATOR_ISA_PROGRAM_H
#define HIP_EMULATOR_ISA_PROGRAM_H

#include "isa/instruction.h"

typedef struct program {
    instruction *instructions;
    size_t count;
    u64 address, size; /* of the machine code */
    u32 *numbers;      /* for each word of it, 1 + the index of the instruction that starts there */
    unsigned vgpr_count; /* above every register that is named */
} program;

/* Prints each instruction that is not known, and then fails. Free the program in either case. */
bool decode_program(const chip *target, const char *code, size_t size, program *result);
void free_program(program *self);

/* Null if none starts there. */
static inline const instruction *instruction_at(const program *self, u64 address) {
    u64 offset = address - self->address;
    u32 number = offset < self->size && offset % 4 == 0 ? self->numbers[offset / 4] : 0;
    return number ? &self->instructions[number - 1] : NULL;
}

#endif
