/* Where devices disagreed on a kernel from tests/random. */
#include "conformance/case.h"

#include <string.h>

static void uniform_buffer_of_one_byte(wf_test *t) {
    weft_view results = wf_output(t, 16);
    WF_RUN(t, wf_kernel(t, "language/found_at_random.comp ONE_BYTE"), 1,
           wf_input(t, (uint8_t[]){5}, 1), results);
    wf_expect_exact(t, "results", WEFT_TYPE_I32, results, (int32_t[]){5, 5, 5, 5});
}

static void highest_bit_of_a_converted_float(wf_test *t) {
    weft_view results = wf_output(t, 16);
    WF_RUN(t, wf_kernel(t, "language/found_at_random.comp"), 1,
           wf_input(t, (float[]){0, 1, -1, 8}, 16), results);
    wf_expect_exact(t, "results", WEFT_TYPE_I32, results, (int32_t[]){3, 3, 4, 2});
}

/* The least value is its own negation. The kernel's last form is abs(). */
static void check_negations(wf_test *t, const char *kernel, size_t size, int32_t least) {
    enum { LANES = 4, READS = 7, FORMS = 6, COUNT = FORMS * READS * LANES };
    const int32_t operands[LANES] = {least, -2, 0, 7};
    char values[COUNT * sizeof(int16_t)];
    int32_t want[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        int32_t x = operands[i % LANES];
        int32_t n = x == least || (x > 0 && i / LANES / READS == FORMS - 1) ? x : -x;
        const int32_t reads[READS] = {n, n, n >> 1, n / 3, n > 3 ? n : 3, -(n < 0), n < -1};
        want[i] = reads[i / LANES % READS];
        memcpy(values + i * size, &x, size);
    }
    weft_view results = wf_output(t, sizeof want);
    WF_RUN(t, wf_kernel(t, kernel), 1, wf_input(t, values, COUNT * size), results);
    wf_expect_exact(t, "results", WEFT_TYPE_I32, results, want);
}

static void widening_a_negated_short(wf_test *t) {
    check_negations(t, "language/found_at_random.comp SHORTS", sizeof(int16_t), INT16_MIN);
}

static void widening_a_negated_byte(wf_test *t) {
    check_negations(t, "language/found_at_random.comp BYTES", sizeof(int8_t), INT8_MIN);
}

static void shifting_a_negation_to_its_sign(wf_test *t) {
    enum { LANES = 4, COUNT = 4 * LANES };
    int32_t values[COUNT];
    int32_t want[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        values[i] = (int32_t[LANES]){INT32_MIN, -2, 0, 7}[i % LANES];
        want[i] = (int32_t[LANES]){-1, 0, 0, -1}[i % LANES];
    }
    weft_view results = wf_output(t, sizeof want);
    WF_RUN(t, wf_kernel(t, "language/found_at_random.comp SIGN_SHIFTS"), 1,
           wf_input(t, values, sizeof values), results);
    wf_expect_exact(t, "results", WEFT_TYPE_I32, results, want);
}

/* The kernel's stores for the unset element lie past the results, and are dropped. */
static void branch_on_an_unset_element(wf_test *t) {
    const int32_t values[] = {7, 3, 8, -10};
    weft_view results = wf_output(t, sizeof values);
    WF_RUN(t, wf_kernel(t, "language/found_at_random.comp UNSET"), 1,
           wf_input(t, values, sizeof values), results);
    wf_expect_exact(t, "results", WEFT_TYPE_I32, results, (int32_t[]){0, 4, -1, 17});
}

static void sign_of_a_constant(wf_test *t) {
    weft_view results = wf_output(t, 4 * sizeof(int32_t));
    WF_RUN(t, wf_kernel(t, "language/found_at_random.comp SIGNS"), 1, results, results);
    wf_expect_exact(t, "results", WEFT_TYPE_I32, results, (int32_t[]){-1, -1, -1, 1});

    weft_kernel *kernel = NULL;
    weft_kernel_options options = {
        .source.code = "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
                       "const int16_t wrong = sign(int16_t(-17));\nvoid main() {}\n"};
    WF_REFUSED(t, weft_kernel_create(t->device, &options, &kernel), WEFT_ERROR_UNSUPPORTED,
               "write out the value");
}

static void faults_of_glsl_compilers(wf_test *t) {
    const uint32_t given[] = {0, 1, 4, 7, 3, 9, 4, 2, 8, 1, 6};
    const uint32_t want[][4] = {
        {1000, 1003, 1013, 1014},
        {0x12345608, 0x12345608, 0x12345608, 0x12345608},
        {0x345678, 0x345678, 0x345678, 0x345678},
        {1, 2, 3, 4},
        {15, 12, 22, 15},
        {506, 506, 506, 506},
        {506, 506, 506, 506},
    };
    weft_view results = wf_output(t, sizeof want);
    WF_RUN(t, wf_kernel(t, "language/glsl_drivers.comp"), 1, wf_input(t, given, sizeof given),
           results, wf_input(t, &(uint32_t){5}, sizeof(uint32_t)));
    wf_expect_exact(t, "results", WEFT_TYPE_U32, results, want);
}

/* Each dividend is just below a multiple of its divisor, where a quotient in floats rounds up. */
static void check_narrow_division(wf_test *t, const char *kernel, weft_type type) {
    enum { GROUPS = 4, PAIRS = 64 * GROUPS, DIVISIONS = 4 };
    uint32_t operands[PAIRS][2];
    uint64_t mask = type == WEFT_TYPE_U64 ? UINT64_MAX : UINT32_MAX;
    size_t size = weft_type_size(type) * 2 * DIVISIONS * PAIRS;
    void *want = wf_scratch(t, size);
    for (size_t i = 0, at = 0; i < PAIRS; i++) {
        uint32_t b = operands[i][1] = 1 + wf_random_below(t, 4095);
        uint32_t a = operands[i][0] = (0xffffff - wf_random_below(t, 1 << 16)) / b * b - 1;
        uint64_t extended = (uint64_t)(int16_t)a & mask;
        const uint64_t divisions[DIVISIONS][2] = {
            {extended, b}, {extended, 10}, {a, b}, {a / 2, b}};
        for (size_t k = 0; k < DIVISIONS; k++) {
            wf_store_bits(type, want, at++, divisions[k][0] / divisions[k][1]);
            wf_store_bits(type, want, at++, divisions[k][0] % divisions[k][1]);
        }
    }
    weft_view results = wf_output(t, size);
    WF_RUN(t, wf_kernel(t, kernel), GROUPS, wf_input(t, operands, sizeof operands), results);
    wf_expect_exact(t, "results", type, results, want);
}

static void narrow_division_32_bits(wf_test *t) {
    check_narrow_division(t, "language/narrow_division.comp BITS=32", WEFT_TYPE_U32);
}

static void narrow_division_64_bits(wf_test *t) {
    check_narrow_division(t, "language/narrow_division.comp BITS=64", WEFT_TYPE_U64);
}

static void results_of_a_divergent_loop(wf_test *t) {
    enum { COUNT = 32, KEYS = COUNT + 4 };
    const uint32_t *keys = wf_random_bytes(t, KEYS * sizeof *keys);
    uint32_t want[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        want[i] = 10;
        for (size_t next = 1; next <= keys[i] % 5; next++) {
            want[i] = keys[i + next] % 3 == 0 ? 21 : want[i];
        }
    }
    weft_view results = wf_output(t, sizeof want);
    WF_RUN(t, wf_kernel(t, "language/loop_results.comp"), 1, wf_input(t, keys, KEYS * sizeof *keys),
           results);
    wf_expect_exact(t, "results", WEFT_TYPE_U32, results, want);
}

const wf_case wf_found_at_random_cases[] = {
    WF_CASE(uniform_buffer_of_one_byte),      WF_CASE(highest_bit_of_a_converted_float),
    WF_CASE(widening_a_negated_short),        WF_CASE(widening_a_negated_byte),
    WF_CASE(shifting_a_negation_to_its_sign), WF_CASE(sign_of_a_constant),
    WF_CASE(faults_of_glsl_compilers),        WF_CASE(narrow_division_32_bits),
    WF_CASE(narrow_division_64_bits),         WF_CASE(branch_on_an_unset_element),
    WF_CASE(results_of_a_divergent_loop),     {0},
};
