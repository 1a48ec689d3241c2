/* The references of the tables whose operands and results are integers. */
#include "conformance/cases/language/table.h"

#include <float.h>
#include <sys/param.h>

/* ---- The tables' words, as C ---- */

typedef uint32_t uint;
typedef __attribute__((unused)) uint64_t V;
#define V(value) (value)
typedef __attribute__((unused)) int64_t SIGNED;

#define BITS (8 * (int)weft_type_size(row->type))
#define OPERAND(k) wf_operand_bits(row, k)
#define EXACT(glsl, reference) wf_check_bits(row, #glsl, (uint64_t)(reference))
#define SIGNED(value) extend_sign(value, BITS)
#define INT(value) ((int32_t)(value))
#define PICK(index, ...) ((const uint64_t[]){__VA_ARGS__})[(index) % 4]
#define wrap(value) ((value)&low_bits(BITS))

static uint64_t low_bits(int count) {
    return count ? UINT64_MAX >> (64 - count) : 0;
}

static uint64_t sign_bit(int bits) {
    return low_bits(bits) ^ low_bits(bits) >> 1;
}

static int64_t extend_sign(uint64_t value, int bits) {
    uint64_t sign = sign_bit(bits);
    return (int64_t)(((value & low_bits(bits)) ^ sign) - sign);
}

static int64_t quotient(int64_t a, int64_t b) {
    return b ? a / b : 0;
}

static int count_bits(uint64_t value) {
    return value ? (int)(value % 2) + count_bits(value / 2) : 0;
}

/* -1 for 0. */
static int highest_bit(uint64_t value) {
    return value ? 1 + highest_bit(value / 2) : -1;
}

static uint64_t reverse_bits(uint64_t value) {
    uint64_t result = 0;
    for (int i = 0; i < 32; i++) {
        result = result << 1 | (value >> i & 1);
    }
    return result;
}

static uint64_t bits_as(weft_type type, double value) {
    uint64_t bits = 0;
    wf_store_real(type, &bits, 0, value);
    return bits;
}

#define half_bits(value) bits_as(WEFT_TYPE_F16, value)
#define float_bits(value) bits_as(WEFT_TYPE_F32, value)
#define double_bits(value) bits_as(WEFT_TYPE_F64, value)

static uint64_t weigh(uint64_t x, uint64_t y, uint64_t z, uint64_t w) {
    return x + 3 * y + 5 * z + 7 * w;
}

static int64_t dot_bytes(uint64_t a, uint64_t b, bool a_signed, bool b_signed) {
    int64_t sum = 0;
    for (int i = 0; i < 4; i++, a >>= 8, b >>= 8) {
        sum += (a_signed ? extend_sign(a, 8) : (uint8_t)a) *
               (b_signed ? extend_sign(b, 8) : (uint8_t)b);
    }
    return sum;
}

static int64_t saturate(int64_t value) {
    return MAX(MIN(value, INT32_MAX), INT32_MIN);
}

#define FUNCTION static
#define UNROLL
#define DONT_UNROLL
#include "conformance/kernels/tables/flow_functions.glsl"

/* ---- Tables ---- */

static void integer_rows(wf_table_row *row) {
#include "conformance/kernels/tables/integer.glsl"
}

static void bits_rows(wf_table_row *row) {
#include "conformance/kernels/tables/bits.glsl"
}

static void word_rows(wf_table_row *row) {
#include "conformance/kernels/tables/word.glsl"
}

static void mixed_widths_rows(wf_table_row *row) {
#include "conformance/kernels/tables/mixed_widths.glsl"
}

static void dot_rows(wf_table_row *row) {
#include "conformance/kernels/tables/dot.glsl"
}

static void flow_rows(wf_table_row *row) {
#include "conformance/kernels/tables/flow.glsl"
}

static void composite_rows(wf_table_row *row) {
#include "conformance/kernels/tables/composite.glsl"
}

static uint64_t head(const wf_table_row *row, uint32_t index) {
    return index < 8 ? wf_load_bits(row->type, row->operands, index) : 0;
}

#define HEAD(index) head(row, (uint32_t)(index))

static void indices_rows(wf_table_row *row) {
#include "conformance/kernels/tables/indices.glsl"
}

/* ---- Operands ---- */

enum { EDGES = 16, OPERANDS = 5 };

static uint64_t edge_value(size_t index, int bits) {
    uint64_t sign = sign_bit(bits);
    uint64_t half = 1ULL << bits / 2;
    const uint64_t edges[EDGES] = {0,        1,        2,        3,     7,       100,
                                   half - 1, half,     -1ULL,    -2ULL, -100ULL, sign,
                                   sign - 1, sign + 1, sign / 2, -half};
    return edges[index % EDGES] & low_bits(bits);
}

/* Of any size and either sign. */
static uint64_t random_value(wf_test *t, int bits) {
    uint64_t high = wf_random(t);
    uint64_t value = (high << 32 | wf_random(t)) & low_bits(bits);
    value >>= wf_random_below(t, 2) ? 0 : wf_random_below(t, (uint32_t)bits);
    return wf_random_below(t, 2) ? value : ~value & low_bits(bits);
}

/* Every pair of edge values, then random ones: three of any kind, a shift and a divisor. */
static void integer_operands(wf_test *t, weft_type type, size_t index, void *operands) {
    int bits = 8 * (int)weft_type_size(type);
    bool edges = index / EDGES < EDGES;
    uint64_t a = edges ? edge_value(index, bits) : random_value(t, bits);
    uint64_t b = edges ? edge_value(index / EDGES, bits) : random_value(t, bits);
    uint64_t c = index % 2 ? edge_value(wf_random(t), bits) : random_value(t, bits);
    bool overflows = a == sign_bit(bits) && b == low_bits(bits);
    const uint64_t values[OPERANDS] = {a, b, c, wf_random_below(t, (uint32_t)bits),
                                       b && !overflows ? b : 5};
    for (size_t k = 0; k < OPERANDS; k++) {
        wf_store_bits(type, operands, k, values[k]);
    }
}

#define SCALARS(name, needs, kernel, type, rows)                                                   \
    WF_TABLE(name, needs, "tables/" kernel, type, OPERANDS, integer_operands, rows,                \
             .vectors = false)
#define VECTORS(name, needs, kernel, type, rows)                                                   \
    WF_TABLE(name, needs, "tables/" kernel, type, OPERANDS, integer_operands, rows, .vectors = true)

const wf_case wf_integer_cases[] = {
    VECTORS("8_bits", 0, "integer.comp BITS=8", WEFT_TYPE_U8, integer_rows),
    VECTORS("16_bits", 0, "integer.comp BITS=16", WEFT_TYPE_U16, integer_rows),
    VECTORS("32_bits", 0, "integer.comp BITS=32", WEFT_TYPE_U32, integer_rows),
    VECTORS("64_bits", 0, "integer.comp BITS=64", WEFT_TYPE_U64, integer_rows),
    {"constant_operands", wf_run_folded_table, 0,
     &(const wf_table){"tables/integer.comp BITS=32 FOLDED", WEFT_TYPE_U32, OPERANDS,
                       integer_operands, integer_rows, .vectors = true}},
    VECTORS("bit_operations", 0, "bits.comp BITS=32", WEFT_TYPE_U32, bits_rows),
    VECTORS("bit_operations_optimized", 0, "bits.spv", WEFT_TYPE_U32, bits_rows),
    SCALARS("packing_and_literals", 0, "word.comp", WEFT_TYPE_U32, word_rows),
    VECTORS("32_bits_beside_swap", 0, "integer.comp BITS=32 SWAPS", WEFT_TYPE_U32, integer_rows),
    VECTORS("bit_operations_beside_swap", 0, "bits.comp BITS=32 SWAPS", WEFT_TYPE_U32, bits_rows),
    SCALARS("packing_beside_swap", 0, "word.comp SWAPS", WEFT_TYPE_U32, word_rows),
    SCALARS("mixed_widths", WEFT_FEATURE_FLOAT64, "mixed_widths.comp", WEFT_TYPE_U64,
            mixed_widths_rows),
    SCALARS("dot_products", WEFT_FEATURE_DOT_PRODUCT, "dot.comp", WEFT_TYPE_U32, dot_rows),
    {0},
};

const wf_case wf_structure_cases[] = {
    SCALARS("control_flow", 0, "flow.comp", WEFT_TYPE_U32, flow_rows),
    SCALARS("control_flow_optimized", 0, "flow.spv", WEFT_TYPE_U32, flow_rows),
    SCALARS("control_flow_beside_swap", 0, "flow.comp SWAPS", WEFT_TYPE_U32, flow_rows),
    SCALARS("computed_indices", 0, "indices.comp", WEFT_TYPE_U32, indices_rows),
    SCALARS("composites", 0, "composite.comp", WEFT_TYPE_U32, composite_rows),
    SCALARS("composites_beside_swap", 0, "composite.comp SWAPS", WEFT_TYPE_U32, composite_rows),
    SCALARS("composites_optimized", 0, "composite.spv", WEFT_TYPE_U32, composite_rows),
    {0},
};
