/* The scalar ALU's integer instructions. RDNA 4's scalar floats are decoded as vector ones. */
#include "isa/arithmetic.h"
#include "isa/decode.h"
#include "isa/wave.h"

/* X(name, the types of the result r and the sources a and b, r, the new SCC).
 * Where the text has no operand for b, it is the old value of the result's register. */
#define BITWISE(X, suffix, type, width)                                                            \
    X(s_mov_##suffix, type, type, none, a, scc)                                                    \
    X(s_cmov_##suffix, type, type, type, scc ? a : b, scc)                                         \
    X(s_cselect_##suffix, type, type, type, scc ? a : b, scc)                                      \
    X(s_not_##suffix, type, type, none, ~a, r != 0)                                                \
    X(s_and_##suffix, type, type, type, (a & b), r != 0)                                           \
    X(s_or_##suffix, type, type, type, a | b, r != 0)                                              \
    X(s_xor_##suffix, type, type, type, a ^ b, r != 0)                                             \
    X(s_nand_##suffix, type, type, type, ~(a & b), r != 0)                                         \
    X(s_nor_##suffix, type, type, type, ~(a | b), r != 0)                                          \
    X(s_xnor_##suffix, type, type, type, ~(a ^ b), r != 0)                                         \
    X(s_and_not0_##suffix, type, type, type, (~a & b), r != 0)                                     \
    X(s_and_not1_##suffix, type, type, type, (a & ~b), r != 0)                                     \
    X(s_or_not0_##suffix, type, type, type, ~a | b, r != 0)                                        \
    X(s_or_not1_##suffix, type, type, type, a | ~b, r != 0)                                        \
    X(s_lshl_##suffix, type, type, u32, a << b % (width), r != 0)                                  \
    X(s_lshr_##suffix, type, type, u32, a >> b % (width), r != 0)                                  \
    X(s_bfm_##suffix, type, u32, u32, low_bits(a % (width)) << b % (width), scc)                   \
    X(s_bitset0_##suffix, type, u32, type, (b & ~((u64)1 << a % (width))), scc)                    \
    X(s_bitset1_##suffix, type, u32, type, b | (u64)1 << a % (width), scc)                         \
    X(s_bitcmp0_##suffix, none, type, u32, 0, !(a >> b % (width)&1))                               \
    X(s_bitcmp1_##suffix, none, type, u32, 0, a >> b % (width)&1)                                  \
    X(s_bcnt0_i32_##suffix, i32, type, none, (width)-__builtin_popcountll(a), r != 0)              \
    X(s_bcnt1_i32_##suffix, i32, type, none, __builtin_popcountll(a), r != 0)                      \
    X(s_ctz_i32_##suffix, i32, type, none, trailing_zeros(a), scc)                                 \
    X(s_clz_i32_##type, i32, type, none, leading_zeros(a, width), scc)                             \
    X(s_bfe_##type, type, type, u32, a >> b % (width)&low_bits(b >> 16 & 127), r != 0)

#define COMPARISONS(X, type)                                                                       \
    X(s_cmp_eq_##type, none, type, type, 0, a == b)                                                \
    X(s_cmp_lg_##type, none, type, type, 0, a != b)                                                \
    X(s_cmp_lt_##type, none, type, type, 0, a < b)                                                 \
    X(s_cmp_le_##type, none, type, type, 0, a <= b)                                                \
    X(s_cmp_gt_##type, none, type, type, 0, a > b)                                                 \
    X(s_cmp_ge_##type, none, type, type, 0, a >= b)

#define OPERATIONS(X)                                                                              \
    BITWISE(X, b32, u32, 32)                                                                       \
    BITWISE(X, b64, u64, 64)                                                                       \
    COMPARISONS(X, u32)                                                                            \
    COMPARISONS(X, i32)                                                                            \
    COMPARISONS(X, u64)                                                                            \
    X(s_movk_i32, i32, i16, none, a, scc)                                                          \
    X(s_cmovk_i32, i32, i16, i32, scc ? a : b, scc)                                                \
    X(s_addk_i32, i32, i16, i32, a + b, r != (i64)a + b)                                           \
    X(s_mulk_i32, i32, i16, i32, (a * b), scc)                                                     \
    X(s_add_u32, u32, u32, u32, a + b, r < a)                                                      \
    X(s_sub_u32, u32, u32, u32, a - b, b > a)                                                      \
    X(s_add_i32, i32, i32, i32, a + b, r != (i64)a + b)                                            \
    X(s_sub_i32, i32, i32, i32, a - b, r != (i64)a - b)                                            \
    X(s_addc_u32, u32, u32, u32, a + b + scc, (u64)a + b + scc > UINT32_MAX)                       \
    X(s_subb_u32, u32, u32, u32, a - b - scc, (u64)b + scc > a)                                    \
    X(s_add_nc_u64, u64, u64, u64, a + b, scc)                                                     \
    X(s_sub_nc_u64, u64, u64, u64, a - b, scc)                                                     \
    X(s_mul_i32, i32, i32, i32, (a * b), scc)                                                      \
    X(s_mul_u64, u64, u64, u64, (a * b), scc)                                                      \
    X(s_mul_hi_u32, u32, u32, u32, (u64)a *b >> 32, scc)                                           \
    X(s_mul_hi_i32, i32, i32, i32, (i64)a *b >> 32, scc)                                           \
    X(s_min_u32, u32, u32, u32, MIN(a, b), a < b)                                                  \
    X(s_min_i32, i32, i32, i32, MIN(a, b), a < b)                                                  \
    X(s_max_u32, u32, u32, u32, MAX(a, b), a >= b)                                                 \
    X(s_max_i32, i32, i32, i32, MAX(a, b), a >= b)                                                 \
    X(s_abs_i32, i32, i32, none, a < 0 ? -a : a, r != 0)                                           \
    X(s_ashr_i32, i32, i32, u32, a >> b % 32, r != 0)                                              \
    X(s_ashr_i64, i64, i64, u32, a >> b % 64, r != 0)                                              \
    X(s_lshl1_add_u32, u32, u32, u32, (a << 1) + b, ((u64)a << 1) + b > UINT32_MAX)                \
    X(s_lshl2_add_u32, u32, u32, u32, (a << 2) + b, ((u64)a << 2) + b > UINT32_MAX)                \
    X(s_lshl3_add_u32, u32, u32, u32, (a << 3) + b, ((u64)a << 3) + b > UINT32_MAX)                \
    X(s_lshl4_add_u32, u32, u32, u32, (a << 4) + b, ((u64)a << 4) + b > UINT32_MAX)                \
    X(s_bfe_i32, i32, i32, u32, sign_extend(a >> b % 32, MIN(b >> 16 & 127, 32)), r != 0)          \
    X(s_bfe_i64, i64, i64, u32, sign_extend(a >> b % 64, MIN(b >> 16 & 127, 64)), r != 0)          \
    X(s_sext_i32_i8, i32, u32, none, sign_extend(a, 8), scc)                                       \
    X(s_sext_i32_i16, i32, i16, none, a, scc)                                                      \
    X(s_brev_b32, u32, u32, none, reverse_bits(a), scc)                                            \
    X(s_brev_b64, u64, u64, none, (u64)reverse_bits(a) << 32 | reverse_bits(a >> 32), scc)         \
    X(s_cls_i32, i32, i32, none, leading_signs(a, 32), scc)                                        \
    X(s_cls_i32_i64, i32, i64, none, leading_signs(a, 64), scc)                                    \
    X(s_pack_ll_b32_b16, u32, u32, u32, pack(a, b), scc)                                           \
    X(s_pack_lh_b32_b16, u32, u32, u32, pack(a, b >> 16), scc)                                     \
    X(s_pack_hl_b32_b16, u32, u32, u32, pack(a >> 16, b), scc)                                     \
    X(s_pack_hh_b32_b16, u32, u32, u32, pack(a >> 16, b >> 16), scc)

#define DEFINE(name, R, A, B, result, new_scc)                                                     \
    static u64 name(u64 first, u64 second, u32 *flag) {                                            \
        __attribute__((unused)) const A a = (A)first;                                              \
        __attribute__((unused)) const B b = (B)second;                                             \
        __attribute__((unused)) const u32 scc = *flag;                                             \
        const R r = (R)(result);                                                                   \
        *flag = (new_scc);                                                                         \
        return (u64)r;                                                                             \
    }
OPERATIONS(DEFINE)

typedef struct scalar_operation {
    const char *name;
    u64 (*compute)(u64 a, u64 b, u32 *scc);
    value_type result, a, b;
} scalar_operation;

#define ROW(name, R, A, B, ...) {#name, name, type_##R, type_##A, type_##B},
static const scalar_operation operations[] = {OPERATIONS(ROW)};

static void execute_scalar(wave *self, const instruction *in) {
    u64 a = read_scalar(self, &in->operands[1]), b = read_scalar(self, &in->operands[2]);
    write_scalar(self, &in->operands[0], in->scalar(a, b, &self->sgprs[SCC]));
}

/* The second source is EXEC. It gets the result, and the result's register its old value. */
static void execute_saving_exec(wave *self, const instruction *in) {
    u64 a = read_scalar(self, &in->operands[1]), exec = read_scalar(self, &in->operands[2]);
    write_scalar(self, &in->operands[2], in->scalar(a, exec, &self->sgprs[SCC]));
    write_scalar(self, &in->operands[0], exec);
}

bool decode_scalar(statement *s, instruction *in) {
    const char *saves = strstr(s->name, "_saveexec");
    if (saves) {
        rename_statement(s, "%.*s%s", (int)(saves - s->name), s->name, saves + strlen("_saveexec"));
        s->operands[s->operand_count++] = mask_register(s->chip, EXEC);
    } else if (name_starts_with(s, "s_cmpk_")) {
        rename_statement(s, "s_cmp_%s", s->name + strlen("s_cmpk_"));
        if (strstr(s->name, "_i32")) {
            s->operands[1].value = (u64)sign_extend(s->operands[1].value, 16);
        }
    }
    for (size_t i = 0; s->name[0] == 's' && i < COUNT_OF(operations); i++) {
        const scalar_operation *operation = &operations[i];
        if (is_named(s, operation->name)) {
            unsigned first = operation->result != type_none;
            in->execute = saves ? execute_saving_exec : execute_scalar;
            in->scalar = operation->compute;
            in->operands[0] = first ? s->operands[0] : (operand){.index = DISCARDED};
            in->operands[1] = with_type(s->operands[first], operation->a);
            in->operands[2] =
                with_type(s->operands[first + 1 < s->operand_count ? first + 1 : 0], operation->b);
            return true;
        }
    }
    return false;
}
