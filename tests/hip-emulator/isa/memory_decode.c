/* Decodes loads, stores and atomics. Their names are regular, so they are read word by word:
 * ds_load_2addr_b64 is the address space, the action, a variant and the type. */
#include "isa/decode.h"

#include <ctype.h>
#include <stdlib.h>

typedef enum encoding { SMEM, DS, FLAT_ADDRESS, GLOBAL_ADDRESS, SCRATCH_ADDRESS, MUBUF } encoding;

/* Compilers use buffer instructions only for scratch memory, on chips before gfx940 and gfx1100. */
static const struct {
    const char *word;
    address_space space;
} encodings[] = {
    [SMEM] = {"s", GLOBAL},
    [DS] = {"ds", LDS},
    [FLAT_ADDRESS] = {"flat", FLAT},
    [GLOBAL_ADDRESS] = {"global", GLOBAL},
    [SCRATCH_ADDRESS] = {"scratch", SCRATCH},
    [MUBUF] = {"buffer", SCRATCH},
};

static const struct {
    const char *word;
    atomic_operation operation;
    char type; /* where the word implies one */
} atomics[] = {
    {"add", ATOMIC_ADD, 0},
    {"sub", ATOMIC_SUB, 0},
    {"and", ATOMIC_AND, 0},
    {"or", ATOMIC_OR, 0},
    {"xor", ATOMIC_XOR, 0},
    {"inc", ATOMIC_INC, 0},
    {"dec", ATOMIC_DEC, 0},
    {"min", ATOMIC_MIN, 0},
    {"max", ATOMIC_MAX, 0},
    {"umin", ATOMIC_MIN, 'u'},
    {"umax", ATOMIC_MAX, 'u'},
    {"smin", ATOMIC_MIN, 'i'},
    {"smax", ATOMIC_MAX, 'i'},
    {"fmin", ATOMIC_MIN, 'f'},
    {"fmax", ATOMIC_MAX, 'f'},
    {"swap", ATOMIC_SWAP, 0},
    {"storexchg", ATOMIC_SWAP, 0},
    {"cmpswap", ATOMIC_COMPARE_SWAP, 0},
    {"cmpstore", ATOMIC_COMPARE_SWAP, 0},
    {"cmpst", ATOMIC_COMPARE_SWAP, 0},
};

/* What a name says. */
typedef struct form {
    encoding encoding;
    executor *execute;
    atomic_operation atomic;
    char type; /* b, u, i or f */
    unsigned size;
    bool two_addresses, stride_64;
    bool half, high; /* the data is one half of a register */
    bool returns;
} form;

static bool read_word(const char *word, form *f) {
    const struct {
        const char *word;
        bool *flag;
    } flags[] = {{"2addr", &f->two_addresses},
                 {"stride64", &f->stride_64},
                 {"d16", &f->half},
                 {"hi", &f->high},
                 {"rtn", &f->returns}};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (strcmp(word, flags[i].word) == 0) {
            *flags[i].flag = true;
            return true;
        }
    }
    for (size_t i = 0; f->encoding != SMEM && i < COUNT_OF(atomics); i++) {
        if (strcmp(word, atomics[i].word) == 0) {
            f->execute = execute_atomic;
            f->atomic = atomics[i].operation;
            f->type = atomics[i].type;
            return true;
        }
    }
    if (strcmp(word, "load") == 0) {
        f->execute = f->encoding == SMEM ? execute_scalar_load : execute_load;
    } else if (strcmp(word, "store") == 0 && f->encoding != SMEM) {
        f->execute = execute_store;
    } else if (strcmp(word, "x2") == 0) {
        f->size = 8;
    } else if (strchr("buif", word[0]) && isdigit(word[1])) {
        f->type = word[0];
        f->size = (unsigned)strtoul(word + 1, NULL, 10) / 8;
    } else {
        return strcmp(word, "atomic") == 0;
    }
    return true;
}

static bool read_name(const statement *s, form *f) {
    char name[MAX_NAME], *rest = name;
    memcpy(name, s->name, sizeof name);
    const char *word = strsep(&rest, "_");
    *f = (form){.size = 4};
    while (strcmp(word, encodings[f->encoding].word) != 0) {
        if (++f->encoding == COUNT_OF(encodings)) {
            return false;
        }
    }
    while ((word = strsep(&rest, "_"))) {
        if (!read_word(word, f)) {
            return false;
        }
    }
    return f->execute;
}

/* The operands are: the result if any, the address, the data if any, and then the scalar base.
 * MUBUF has its data first, and a descriptor before the base. */
static void assign_operands(statement *s, const form *f, memory_access *access) {
    const operand *next = s->operands;
    bool loads = f->execute == execute_load || f->execute == execute_scalar_load;
    if (loads || f->encoding == MUBUF) {
        access->data[0] = access->data[1] = *next++;
        access->data[1].index += f->size / 4;
    } else if (f->execute == execute_atomic &&
               (f->encoding == DS ? f->returns
                                  : s->operand_count == 4U - (f->encoding == FLAT_ADDRESS))) {
        access->result = *next++;
    }
    access->address = *next++;
    if (f->encoding == MUBUF) {
        take_flag(s, "offen");
        access->base_shift = s->chip->wave_size == 64 ? 6 : 5;
        next++;
    } else if (!loads) {
        access->data[0] = access->data[1] = *next++;
        access->data[1].index += f->size / 4;
        if (f->encoding == DS && next < s->operands + s->operand_count) {
            access->data[1] = *next++;
        }
    }
    access->base = *next;
}

bool decode_memory(statement *s, instruction *in) {
    form f;
    if (!read_name(s, &f) || (f.encoding == MUBUF && f.execute == execute_atomic)) {
        return false;
    }
    memory_access *access = &in->memory;
    in->execute = f.execute;
    *access = (memory_access){
        .space = encodings[f.encoding].space,
        .count = f.two_addresses ? 2 : 1,
        .offsets = {(i32)take_number(s, "offset", 0)},
        .size = f.size,
        .is_signed = f.type == 'i',
        .is_float = f.type == 'f',
        .atomic = f.atomic,
    };
    assign_operands(s, &f, access);
    if (f.two_addresses) {
        long stride = f.stride_64 ? 64L * f.size : f.size;
        access->offsets[0] = (i32)(take_number(s, "offset0", 0) * stride);
        access->offsets[1] = (i32)(take_number(s, "offset1", 0) * stride);
    }
    if (f.half) {
        access->data[0].bits = 16;
        access->data[0].shift = f.high ? 16 : 0;
    }
    if (name_starts_with(s, "ds_cmpst_")) { /* it has the value to compare with first */
        operand compared = access->data[0];
        access->data[0] = access->data[1];
        access->data[1] = compared;
    }
    return true;
}
