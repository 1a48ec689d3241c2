/* From an instruction's text to its decoded form. */
#ifndef HIP_EMULATOR_ISA_DECODE_H
#define HIP_EMULATOR_ISA_DECODE_H

#include "isa/instruction.h"

enum { MAX_OPERANDS = 6, MAX_MODIFIERS = 12, MAX_NAME = 64 };

/* `global_load_dword v1, v[2:3], off offset:8 glc` has a name, three operands and two modifiers. */
typedef struct statement {
    const chip *chip;
    u32 first_word;      /* of its encoding */
    char name[MAX_NAME]; /* as RDNA 3 spells it */
    operand operands[MAX_OPERANDS];
    unsigned operand_count;
    char modifiers[MAX_MODIFIERS][MAX_NAME]; /* emptied as they are taken */
    unsigned modifier_count;
} statement;

/* ---- statement.c ---- */

/* Returns the second half of a dual-issue instruction, or null. */
const char *parse_statement(const char *text, statement *s);
bool is_named(const statement *s, const char *name);
bool name_starts_with(const statement *s, const char *prefix);
/* The arguments may point into the old name. */
__attribute__((format(printf, 2, 3))) void rename_statement(statement *s, const char *format, ...);

/* A decoder takes each modifier that it understands. One that is left makes the instruction
 * unknown, unless it only steers caches. */
bool take_flag(statement *s, const char *name);
/* The text after "NAME:", or null. */
const char *take_text(statement *s, const char *name);
long take_number(statement *s, const char *name, long otherwise);
/* A list such as op_sel:[1,0,1], with its first item in bit 0. */
unsigned take_bits(statement *s, const char *name, unsigned otherwise);
bool took_all_modifiers(const statement *s);

/* Gives a constant the bits that it has as a value of `type`. */
operand with_type(operand source, value_type type);
/* VCC or EXEC, as wide as the chip's waves. */
operand mask_register(const chip *target, unsigned index);

/* ---- spelling.c ---- */

/* Generations name the same instruction differently. This gives RDNA 3's name. */
void respell(char name[MAX_NAME]);

/* ---- One decoder for each kind of instruction. It returns false for the other kinds. ---- */

typedef bool decoder(statement *s, instruction *in);
decoder decode_control, decode_scalar, decode_cross_lane, decode_memory, decode_matrix,
    decode_vector;
bool decode_dual(statement *first, statement *second, instruction *in);
/* Null if the statement has no DPP pattern. The caller frees the result. */
dpp *decode_dpp(statement *s);

executor execute_vector, execute_vector_pair, execute_vector_with_dpp;
executor execute_load, execute_store, execute_atomic, execute_scalar_load;

#endif
