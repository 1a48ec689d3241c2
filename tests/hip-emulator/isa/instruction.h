/* A decoded instruction: the function that executes it, and what that needs to know. */
#ifndef HIP_EMULATOR_ISA_INSTRUCTION_H
#define HIP_EMULATOR_ISA_INSTRUCTION_H

#include "isa/chip.h"
#include "isa/numbers.h"

enum { MAX_LANES = 64, MAX_SOURCES = 3 };

/* Special registers follow the 106 general SGPRs. Masks take two, also in waves of 32. */
enum { VCC = 106, TTMP0 = 108, M0 = 124, EXEC = 126, SCC = 128, DISCARDED = 130, SGPR_COUNT = 132 };

/* CDNA's accumulation registers follow the VGPRs. */
enum { AGPR0 = 256, MAX_VGPRS = 512 };

/* A flat address with one of these as its high word lies in LDS or in the lane's scratch memory. */
enum { SHARED_APERTURE = 0x10000, PRIVATE_APERTURE = 0x20000 };

typedef enum __attribute__((packed)) operand_kind {
    OPERAND_CONSTANT, /* also `null` and `off`, which read as 0 and discard what is written */
    OPERAND_REAL,     /* a constant such as 0.5, until its type is known; `value` is a double */
    OPERAND_SGPR,
    OPERAND_VGPR,
} operand_kind;

/* What happens to the rest of a register when a result fills only a part. */
typedef enum __attribute__((packed)) padding { PAD_ZEROS, PAD_SIGN, PAD_PRESERVE } padding;

typedef struct operand {
    u64 value;
    u16 index;     /* of the first register */
    uint8_t count; /* of registers */
    operand_kind kind;
    value_type type;
    uint8_t shift, bits; /* the part of the register that is meant; no bits stand for all of it */
    padding padding;
    bool absolute, negate;
    bool widen;    /* it holds an f16 that the instruction takes as an f32 */
    bool modified; /* any of the above applies to this source */
} operand;

/* Data-parallel primitives: each lane takes its first source from another lane. */
typedef struct dpp {
    int8_t from[MAX_LANES]; /* -1 where the pattern leaves the row */
    u64 enabled;            /* the lanes that the row and bank masks let write */
    bool zero_if_invalid;   /* otherwise a lane with no valid source does not write */
    bool fetch_inactive;
} dpp;

/* One operation of the vector ALU. Packed and dual-issue instructions have two. */
typedef struct vector_part {
    const struct vector_operation *operation;
    operand sources[MAX_SOURCES];
    operand result;
    operand flags; /* a comparison's outcome, or a carry */
    float scale;   /* the output modifier, or 0 */
    bool clamp;
} vector_part;

typedef enum address_space { GLOBAL, FLAT, SCRATCH, LDS } address_space;

typedef enum atomic_operation {
    ATOMIC_ADD,
    ATOMIC_SWAP,
    ATOMIC_COMPARE_SWAP,
    ATOMIC_SUB,
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_INC,
    ATOMIC_DEC,
} atomic_operation;

/* The address is the sum of `address`, `base` and an offset. */
typedef struct memory_access {
    address_space space;
    operand address, base;
    unsigned base_shift; /* MUBUF's scalar offset counts the bytes of a whole wave */
    unsigned count;      /* 2 for LDS instructions with two addresses */
    i32 offsets[2];
    operand data[2]; /* for each address; or an atomic's value, and the one to compare with */
    operand result;  /* of an atomic that returns the old value */
    unsigned size;   /* in bytes */
    bool is_signed, is_float;
    atomic_operation atomic;
} memory_access;

typedef struct wave wave;
typedef struct instruction instruction;
typedef void executor(wave *self, const instruction *in);

struct instruction {
    executor *execute;
    union {
        struct {
            operand operands[4]; /* the result comes first */
            u64 (*scalar)(u64 a, u64 b, u32 *scc);
            const struct matrix_operation *matrix;
            u32 immediate;
            bool signed_factors[2];
        };
        struct {
            vector_part parts[2];
            dpp *dpp; /* owned; usually null */
        } vector;
        memory_access memory;
    };
    u64 next_address;
    char *text; /* owned */
};

#endif
