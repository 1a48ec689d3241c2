/* Makes a loop over the lanes of each row of vector_operations.inc. */
#include "isa/arithmetic.h"
#include "isa/vector.h"

/* load_TYPE() and store_TYPE() take the address of a lane's low word. */
#define WORD_TYPE(type, loaded, stored)                                                            \
    static inline type load_##type(const u32 *word) {                                              \
        return (type)(loaded);                                                                     \
    }                                                                                              \
    static inline void store_##type(u32 *word, type value) {                                       \
        *word = (u32)(stored);                                                                     \
    }
WORD_TYPE(u16, *word, value)
WORD_TYPE(i16, *word, (u16)value)
WORD_TYPE(f16, half_from_bits(*word), half_bits(value))
WORD_TYPE(u32, *word, value)
WORD_TYPE(i32, *word, value)
WORD_TYPE(f32, float_from_bits(*word), float_bits(value))

static inline u64 load_u64(const u32 *word) {
    return *word | (u64)word[MAX_LANES] << 32;
}

static inline void store_u64(u32 *word, u64 value) {
    word[0] = (u32)value;
    word[MAX_LANES] = (u32)(value >> 32);
}

#define load_i64(word) (i64) load_u64(word)
#define load_f64(word) double_from_bits(load_u64(word))
#define load_bit(word) load_u32(word)
#define load_none(word) 0
#define store_i64(word, value) store_u64(word, (u64)(value))
#define store_f64(word, value) store_u64(word, double_bits(value))
#define store_bit(word, value) store_u32(word, value)
#define store_none(word, value)

#define VALUE(name, R, A, B, C, result) OPERATION(name, R, none, A, B, C, result, 0)
#define FLAGGED(name, R, A, B, C, result, flag) OPERATION(name, R, bit, A, B, C, result, flag)

#define OPERATION(name, R, F, A, B, C, result, flag)                                               \
    static void name(const vector_input *in, vector_output *restrict out) {                        \
        EACH_LANE(lane, in->width) {                                                               \
            const A a = load_##A(in->sources[0] + lane);                                           \
            __attribute__((unused)) const B b = load_##B(in->sources[1] + lane);                   \
            __attribute__((unused)) const C c = load_##C(in->sources[2] + lane);                   \
            store_##R(out->values + lane, (R)(result));                                            \
            store_##F(out->flags + lane, flag);                                                    \
        }                                                                                          \
    }
#include "isa/vector_operations.inc"
#undef OPERATION

#define OPERATION(name, R, F, A, B, C, ...)                                                        \
    {#name, name, type_##R, type_##F, {type_##A, type_##B, type_##C}},
static const vector_operation operations[] = {
#include "isa/vector_operations.inc"
};

const vector_operation *find_vector_operation(const char *name) {
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        if (operations[i].name[2] == name[2] && strcmp(operations[i].name, name) == 0) {
            return &operations[i];
        }
    }
    return NULL;
}
