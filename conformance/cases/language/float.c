/* The references of the tables whose operands and results are floats. */
#include "conformance/cases/language/table.h"

#include <math.h>

/* ---- The tables' words, as C ---- */

typedef uint32_t uint;
typedef __attribute__((unused)) double V;
#define V(value) (value)
typedef __attribute__((unused)) int INT;

#define BITS (8 * weft_type_size(row->type))
#define INDEX ((uint)row->index)
#define INT(value) ((int)(value))
#define OPERAND(k) wf_operand_real(row, k)
#define NEAR(glsl, reference, ulps, absolute) wf_check_real(row, #glsl, reference, ulps, absolute)
#define EXACT(glsl, reference) wf_check_real(row, #glsl, reference, 0, 0)
#define ULP(value) wf_ulp(row->type, value)

/* From "Precision of GLSL.std.450 Instructions" in the Vulkan specification. */
#define SINE_ERROR (BITS == 16 ? 0x1p-7 : 0x1p-11)
#define ARC_ULPS (BITS == 16 ? 5 : 4096)
#define EXP_ULPS(x) ((BITS == 16 ? 1 : 3) + 2 * fabs(x))
#define LOG_ERROR(log, x) ((x) < 0.5 || (x) > 2 ? 3 * ULP(log(x)) : BITS == 16 ? 0x1p-7 : 0x1p-21)

static bool is_tie(double value) {
    return value - floor(value) == 0.5;
}

static double floored_mod(double x, double y) {
    return x - y * floor(x / y);
}

static double smooth(double position) {
    double t = fmin(fmax(position, 0), 1);
    return t * t * (3 - 2 * t);
}

typedef double matrix[4][4]; /* by columns */

static double dot(const double *x, const double *y, uint length) {
    return length ? x[0] * y[0] + dot(x + 1, y + 1, length - 1) : 0;
}

static double product(matrix left, matrix right, uint column, uint row, uint inner) {
    double sum = 0;
    for (uint k = 0; k < inner; k++) {
        sum += left[k][row] * right[column][k];
    }
    return sum;
}

/* The determinant of the columns and rows whose bits are set. */
static double determinant(matrix m, uint columns, uint rows) {
    if (!columns) {
        return 1;
    }
    double sum = 0;
    double sign = 1;
    for (uint row = 0; row < 4; row++) {
        if (rows >> row & 1) {
            sum += sign * m[__builtin_ctz(columns)][row] *
                   determinant(m, columns & (columns - 1), rows ^ 1U << row);
            sign = -sign;
        }
    }
    return sum;
}

static double inverse(matrix m, uint all, uint column, uint row) {
    double minor = determinant(m, all ^ 1U << row, all ^ 1U << column);
    return ((column + row) % 2 ? -minor : minor) / determinant(m, all, all);
}

static double refracted(const double *ray, const double *normal, double eta, uint part) {
    double cosine = dot(ray, normal, 4);
    double k = 1 - eta * eta * (1 - cosine * cosine);
    return k < 0 ? 0 : eta * ray[part] - (eta * cosine + sqrt(k)) * normal[part];
}

/* ---- Tables, and their operands ---- */

static void store_all(weft_type type, void *operands, const double *values, size_t count) {
    for (size_t k = 0; k < count; k++) {
        wf_store_real(type, operands, k, values[k]);
    }
}

/* Far enough from 0 to be normal in every type. */
static double random_within(wf_test *t, double limit) {
    double size = wf_random_real(t, 0x1p-6, limit);
    return wf_random_below(t, 2) ? size : -size;
}

static void float_operands(wf_test *t, weft_type type, size_t index, void *operands) {
    const double edges[] = {0, 0.25, 0.5, 1, 1.5, 2.5, 3, 8, -0.25, -0.5, -1, -1.5, -2.5, -8};
    size_t n = WF_LENGTH(edges);
    double values[5];
    values[0] = index < n * n ? edges[index % n] : random_within(t, 8);
    values[1] = index < n * n ? edges[index / n] : random_within(t, 8);
    values[2] = random_within(t, 8);
    values[3] = exp2(index < 9 ? (double)index - 4 : wf_random_real(t, -4, 5));
    values[4] = random_within(t, 0.98);
    store_all(type, operands, values, WF_LENGTH(values));
}

static void float_rows(wf_table_row *row) {
#include "conformance/kernels/tables/float.glsl"
}

static void transcendental_rows(wf_table_row *row) {
#include "conformance/kernels/tables/transcendental.glsl"
}

static void bfloat_rows(wf_table_row *row) {
#include "conformance/kernels/tables/bfloat.glsl"
}

static void matrix_operands(wf_test *t, weft_type type, size_t index, void *operands) {
    (void)index;
    for (size_t k = 0; k < 32; k++) {
        wf_store_real(type, operands, k, wf_random_below(t, 7) - 3.0);
    }
}

static void matrix_rows(wf_table_row *row) {
    matrix A, B, D;
    for (uint k = 0; k < 16; k++) {
        A[k / 4][k % 4] = OPERAND(k);
        B[k / 4][k % 4] = OPERAND(16 + k);
        D[k / 4][k % 4] = OPERAND(k) / 16 + (k % 5 == 0);
    }
    const double *x = A[0], *y = B[0], *z = B[1], unit[] = {0.5, -0.5, 0.5, 0.5};
#include "conformance/kernels/tables/matrix.glsl"
}

static void special_operands(wf_test *t, weft_type type, size_t index, void *operands) {
    (void)t;
    const double values[] = {NAN, INFINITY, -INFINITY, 0.0, -0.0, 1, -1, 2.5};
    store_all(type, operands, (double[]){values[index % 8], values[index / 8 % 8]}, 2);
}

static void special_rows(wf_table_row *row) {
#include "conformance/kernels/tables/special.glsl"
}

static void precise_operands(wf_test *t, weft_type type, size_t index, void *operands) {
    (void)index;
    float a = (float)random_within(t, 8);
    float b = (float)random_within(t, 8);
    store_all(type, operands, (double[]){a, b, a * b, 65536}, 4);
}

static void precise_rows(wf_table_row *row) {
#include "conformance/kernels/tables/precise.glsl"
}

static void own_index(wf_test *t, weft_type type, size_t index, void *operands) {
    (void)t;
    wf_store_real(type, operands, 0, (double)index);
}

static void layout_rows(wf_table_row *row) {
#include "conformance/kernels/tables/layout.glsl"
}

static void scalar_layout_rows(wf_table_row *row) {
#include "conformance/kernels/tables/scalar_layout.glsl"
}

#define VECTORS(name, needs, kernel, type, rows)                                                   \
    WF_TABLE(name, needs, "tables/" kernel, type, 5, float_operands, rows, .vectors = true)
#define MATRICES(name, needs, kernel, type)                                                        \
    WF_TABLE(name, needs, "tables/" kernel, type, 32, matrix_operands, .rows = matrix_rows)
#define SINGLES(name, needs, kernel, count, operands, table)                                       \
    WF_TABLE(name, needs, "tables/" kernel, WEFT_TYPE_F32, count, operands, .rows = (table))

const wf_case wf_float_cases[] = {
    VECTORS("16_bits", 0, "float.comp BITS=16", WEFT_TYPE_F16, float_rows),
    VECTORS("32_bits", 0, "float.comp BITS=32", WEFT_TYPE_F32, float_rows),
    VECTORS("64_bits", WEFT_FEATURE_FLOAT64, "float.comp BITS=64", WEFT_TYPE_F64, float_rows),
    {"constant_operands", wf_run_folded_table, 0,
     &(const wf_table){"tables/float.comp BITS=32 FOLDED", WEFT_TYPE_F32, 5, float_operands,
                       float_rows, .vectors = true}},
    VECTORS("transcendental_16_bits", 0, "transcendental.comp BITS=16", WEFT_TYPE_F16,
            transcendental_rows),
    VECTORS("transcendental_32_bits", 0, "transcendental.comp BITS=32", WEFT_TYPE_F32,
            transcendental_rows),
    WF_TABLE("bfloat16", 0, "tables/bfloat.comp", WEFT_TYPE_BF16, 5, float_operands, bfloat_rows,
             .optional = true),
    MATRICES("matrices_16_bits", 0, "matrix.comp BITS=16", WEFT_TYPE_F16),
    MATRICES("matrices_32_bits", 0, "matrix.comp BITS=32", WEFT_TYPE_F32),
    VECTORS("32_bits_beside_swap", 0, "float.comp BITS=32 SWAPS", WEFT_TYPE_F32, float_rows),
    VECTORS("transcendental_beside_swap", 0, "transcendental.comp BITS=32 SWAPS", WEFT_TYPE_F32,
            transcendental_rows),
    MATRICES("matrices_beside_swap", 0, "matrix.comp BITS=32 SWAPS", WEFT_TYPE_F32),
    MATRICES("matrices_64_bits", WEFT_FEATURE_FLOAT64, "matrix.comp BITS=64", WEFT_TYPE_F64),
    SINGLES("precise", 0, "precise.comp", 4, precise_operands, precise_rows),
    SINGLES("nan_infinity_and_zero", WEFT_FEATURE_FLOAT_CONTROLS, "special.comp", 2,
            special_operands, special_rows),
    {0},
};

const wf_case wf_layout_cases[] = {
    SINGLES("std140_and_std430", 0, "layout.comp", 1, own_index, layout_rows),
    SINGLES("std140_and_std430_optimized", 0, "layout.spv", 1, own_index, layout_rows),
    SINGLES("scalar", WEFT_FEATURE_SCALAR_LAYOUT, "scalar_layout.comp", 1, own_index,
            scalar_layout_rows),
    {0},
};
