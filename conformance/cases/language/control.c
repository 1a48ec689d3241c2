/* Float controls: the rounding mode, and what becomes of denormals. */
#include "conformance/cases/language/table.h"

#include <float.h>
#include <math.h>

#define V uint64_t
#define OPERAND(k) wf_operand_bits(row, k)
#define FLOAT_OPERAND(k) (float)wf_load_real(WEFT_TYPE_F32, &(uint64_t){OPERAND(k)}, 0)
#define EXACT(glsl, reference) wf_check_bits(row, #glsl, reference)
#define ROUNDED(exact) float_bits(rounding(row, exact))

static uint64_t float_bits(float value) {
    return wf_load_bits(WEFT_TYPE_F32, &value, 0);
}

static void rows(wf_table_row *row, float (*rounding)(wf_table_row *, double)) {
#include "conformance/kernels/tables/controls.glsl"
}

static float to_nearest(wf_table_row *row, double exact) {
    (void)row;
    return (float)exact;
}

static float toward_zero(wf_table_row *row, double exact) {
    float nearest = to_nearest(row, exact);
    return fabsf(nearest) > fabs(exact) ? nextafterf(nearest, 0) : nearest;
}

/* The operands are normal, and a zero's sign is left open. */
static float flushed(wf_table_row *row, double exact) {
    row->undefined = exact < 0;
    return fabs(exact) < FLT_MIN ? 0 : (float)exact;
}

static void nearest_rows(wf_table_row *row) {
    rows(row, to_nearest);
}

static void toward_zero_rows(wf_table_row *row) {
    rows(row, toward_zero);
}

static void flushed_rows(wf_table_row *row) {
    rows(row, flushed);
}

/* Their sums and products need rounding in a float, and none in a double. */
static void inexact_operands(wf_test *t, weft_type type, size_t index, void *operands) {
    (void)index;
    for (size_t k = 0; k < 3; k++) {
        wf_store_real(WEFT_TYPE_F32, operands, k, wf_random_real(t, 0.1, 10));
    }
    wf_store_bits(type, operands, 3, wf_random(t));
}

/* Many of their differences and products are denormal, and all are exact. */
static void tiny_operands(wf_test *t, weft_type type, size_t index, void *operands) {
    for (size_t k = 0; k < 2; k++) {
        wf_store_real(WEFT_TYPE_F32, operands, k, FLT_MIN * (1 + wf_random_below(t, 256) / 128.0));
    }
    wf_store_real(WEFT_TYPE_F32, operands, 2, index % 2 ? 0.25 : 2);
    wf_store_bits(type, operands, 3, index);
}

/* The feature does not promise every mode, so a device may refuse one by name. */
#define CONTROL(name, defines, operands, table)                                                    \
    WF_TABLE(name, WEFT_FEATURE_FLOAT_CONTROLS, "tables/controls.comp " defines, WEFT_TYPE_U32, 4, \
             operands, table, .optional = true)

const wf_case wf_float_control_cases[] = {
    CONTROL("keep_denormals", "MODE=4459 CAPABILITY=4464", tiny_operands, nearest_rows),
    CONTROL("flush_denormals", "MODE=4460 CAPABILITY=4465", tiny_operands, flushed_rows),
    CONTROL("round_to_nearest", "MODE=4462 CAPABILITY=4467", inexact_operands, nearest_rows),
    CONTROL("round_toward_zero", "MODE=4463 CAPABILITY=4468", inexact_operands, toward_zero_rows),
    {0},
};
