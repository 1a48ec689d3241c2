/* MFMA and WMMA: D = A * B + C, where a wave's registers hold all four matrices between them.
 *
 * Every layout has one form. With `size` rows in A and as many columns in B, C and D, lane L holds
 * parts of row or column L % size. So the lanes come in sets of `size`, and the sets share the
 * other index out: each in turn takes a run of consecutive values of it. A lane's elements lie in
 * its registers in that order, from the low bits up. For instance, with two sets and runs of 4,
 * lane 19 holds k = 4..7 and 12..15 of row 3 of A.
 */
#include "isa/arithmetic.h"
#include "isa/decode.h"
#include "isa/wave.h"

enum { MAX_SIZE = 32, MAX_DEPTH = 32 };

typedef enum element_type { INT8, HALF, BFLOAT, INT32, FLOAT, DOUBLE } element_type;
static const unsigned element_bits[] = {8, 16, 16, 32, 32, 64};

/* As a run's length: each set of lanes holds the whole factor, and they must agree. */
enum { REPEATED = 0 };

typedef struct matrix_operation {
    const char *name;
    unsigned generation;
    unsigned size, depth;
    element_type factor, sum;
    unsigned factor_run, sum_run;
} matrix_operation;

static const matrix_operation operations[] = {
    {"v_mfma_f32_16x16x16_f16", 9, 16, 16, HALF, FLOAT, 4, 4},
    {"v_mfma_f32_16x16x16_bf16", 9, 16, 16, BFLOAT, FLOAT, 4, 4},
    {"v_mfma_f32_32x32x8_f16", 9, 32, 8, HALF, FLOAT, 4, 4},
    {"v_mfma_f32_32x32x8_bf16", 9, 32, 8, BFLOAT, FLOAT, 4, 4},
    {"v_mfma_i32_16x16x16i8", 9, 16, 16, INT8, INT32, 4, 4},
    {"v_mfma_i32_32x32x8i8", 9, 32, 8, INT8, INT32, 4, 4},
    {"v_mfma_i32_16x16x32_i8", 9, 16, 32, INT8, INT32, 8, 4},
    {"v_mfma_i32_32x32x16_i8", 9, 32, 16, INT8, INT32, 8, 4},
    {"v_mfma_f32_16x16x4_f32", 9, 16, 4, FLOAT, FLOAT, 1, 4},
    {"v_mfma_f32_32x32x2_f32", 9, 32, 2, FLOAT, FLOAT, 1, 4},
    {"v_mfma_f64_16x16x4_f64", 9, 16, 4, DOUBLE, DOUBLE, 1, 1},
    {"v_wmma_f32_16x16x16_f16", 11, 16, 16, HALF, FLOAT, REPEATED, 1},
    {"v_wmma_f32_16x16x16_bf16", 11, 16, 16, BFLOAT, FLOAT, REPEATED, 1},
    {"v_wmma_i32_16x16x16_iu8", 11, 16, 16, INT8, INT32, REPEATED, 1},
    {"v_wmma_f32_16x16x16_f16", 12, 16, 16, HALF, FLOAT, 4, 8},
    {"v_wmma_f32_16x16x16_bf16", 12, 16, 16, BFLOAT, FLOAT, 4, 8},
    {"v_wmma_i32_16x16x16_iu8", 12, 16, 16, INT8, INT32, 8, 8},
};

/* A matrix by its shared-out index first: A is transposed. Doubles hold every type exactly. */
typedef double matrix[MAX_DEPTH][MAX_SIZE];

static unsigned index_of(unsigned element, unsigned set, unsigned sets, unsigned run) {
    return run == REPEATED ? element : (element / run * sets + set) * run + element % run;
}

/* Reads each lane's element number `element`. */
static void read_element(const wave *self, const operand *source, element_type type, bool is_signed,
                         unsigned element, double *restrict values) {
    unsigned width = self->width, first_bit = element * element_bits[type], shift = first_bit % 32;
    u32 constant[2 * MAX_LANES];
    const u32 *words = constant;
    if (source->kind == OPERAND_VGPR) {
        words = self->vgprs[source->index + first_bit / 32];
    } else {
        EACH_LANE(lane, width) {
            constant[lane] = (u32)source->value;
            constant[lane + MAX_LANES] = (u32)(source->value >> 32);
        }
    }
    bool flush = self->machine->chip->flushes_half_products;
#define READ(wanted, value)                                                                        \
    if (type == (wanted)) {                                                                        \
        EACH_LANE(lane, width) {                                                                   \
            u32 word = words[lane] >> shift;                                                       \
            values[lane] = (value);                                                                \
        }                                                                                          \
    }
    READ(INT8, is_signed ? (i32)(word << 24) >> 24 : (i32)(word & 0xff))
    READ(HALF, flush ? flush_half(half_from_bits(word)) : half_from_bits(word))
    READ(BFLOAT, flush ? flush_float(bfloat_from_bits(word)) : bfloat_from_bits(word))
    READ(INT32, (i32)word)
    READ(FLOAT, float_from_bits(word))
    READ(DOUBLE, double_from_bits(word | (u64)words[lane + MAX_LANES] << 32))
}

static void read_matrix(wave *self, const instruction *in, size_t which, unsigned sets,
                        matrix result) {
    const matrix_operation *op = in->matrix;
    bool is_factor = which < 2;
    unsigned run = is_factor ? op->factor_run : op->sum_run;
    unsigned length = is_factor ? op->depth : op->size, sharing = run == REPEATED ? 1 : sets;
    size_t row_size = op->size * sizeof(double);
    for (unsigned element = 0; element * sharing < length; element++) {
        double values[MAX_LANES];
        read_element(self, &in->operands[which + 1], is_factor ? op->factor : op->sum,
                     is_factor && in->signed_factors[which], element, values);
        if (run == REPEATED && memcmp(values, values + op->size, row_size) != 0) {
            fault(self, "the two halves of the wave hold different factors");
        }
        for (unsigned set = 0; set < sets; set++) {
            memcpy(result[index_of(element, set, sets, run)], values + set * op->size, row_size);
        }
    }
}

static void write_sums(wave *self, const instruction *in, unsigned sets, matrix sums) {
    const matrix_operation *op = in->matrix;
    unsigned words = element_bits[op->sum] / 32;
    for (unsigned element = 0; element * sets < op->size; element++) {
        for (unsigned set = 0; set < sets; set++) {
            const double *row = sums[index_of(element, set, sets, op->sum_run)];
            u32 *to = self->vgprs[in->operands[0].index + element * words] + set * op->size;
            for (size_t j = 0; j < op->size; j++) {
                if (op->sum == DOUBLE) {
                    to[j] = (u32)double_bits(row[j]);
                    to[j + MAX_LANES] = (u32)(double_bits(row[j]) >> 32);
                } else {
                    to[j] = op->sum == FLOAT ? float_bits((float)row[j]) : (u32)(i64)row[j];
                }
            }
        }
    }
}

/* A sum is rounded once. The hardware's order of rounding is not documented. */
static void multiply(wave *self, const instruction *in) {
    u64 exec = read_mask(self, EXEC);
    if (exec == 0) {
        return;
    }
    if (exec != low_bits(self->width)) {
        fault(self, "a matrix instruction needs every lane of the wave");
    }
    matrix a, b, sums;
    const unsigned size = in->matrix->size, sets = self->width / size;
    read_matrix(self, in, 0, sets, a);
    read_matrix(self, in, 1, sets, b);
    read_matrix(self, in, 2, sets, sums);
    enum { STRIP = 16 }; /* columns at a time, which stay in the host's registers */
    for (size_t i = 0; i < size; i++) {
        for (size_t first = 0; first < size; first += STRIP) {
            typedef double strip __attribute__((vector_size(STRIP * sizeof(double)), aligned(8)));
            strip sum = *(strip *)&sums[i][first];
            for (size_t k = 0; k < in->matrix->depth; k++) {
                sum += a[k][i] * *(strip *)&b[k][first];
            }
            *(strip *)&sums[i][first] = sum;
        }
    }
    write_sums(self, in, sets, sums);
}

bool decode_matrix(statement *s, instruction *in) {
    for (const matrix_operation *op = operations; op < operations + COUNT_OF(operations); op++) {
        if (op->generation != s->chip->generation || !is_named(s, op->name)) {
            continue;
        }
        in->execute = multiply;
        in->matrix = op;
        memcpy(in->operands, s->operands, sizeof in->operands);
        in->operands[3] = with_type(s->operands[3], op->sum == DOUBLE ? type_f64 : type_f32);
        /* WMMA's neg_lo tells which factors are signed. MFMA's always are. */
        unsigned signs = op->factor == INT8 && op->generation > 9 ? take_bits(s, "neg_lo", 0) : 3;
        in->signed_factors[0] = signs & 1;
        in->signed_factors[1] = signs & 2;
        return true;
    }
    return false;
}
