/* Cooperative matrices, on small whole numbers, so that results are exact. */
#include "conformance/case.h"

/* As in language/cooperative.comp. */
enum { TILES = 2, STRIDE = 80 };

typedef struct product {
    const char *defines;
    weft_type in, out;
} product;

/* Integers take their whole range. Half floats hold no large sums. */
static void *random_matrix(wf_test *t, weft_type type, size_t count) {
    void *values = wf_random_bytes(t, count * weft_type_size(type));
    for (size_t i = 0; wf_is_float(type) && i < count; i++) {
        wf_store_real(type, values, i, wf_random_below(t, 7) - 3.0);
    }
    return values;
}

static weft_view view_of(wf_test *t, weft_type type, const void *values, size_t count) {
    return wf_input(t, values, count * weft_type_size(type));
}

static void check_shape(wf_test *t, const product *types, weft_matrix_shape size) {
    wf_context(t, "%u by %u by %u", size.m, size.n, size.k);
    WF_EXPECT(t, size.m && size.n && size.k && size.n <= STRIDE && 2 * size.k <= STRIDE);
    size_t rows = (size_t)TILES * size.m;
    const weft_constant constants[] = {{0, TILES * (int64_t)t->info->limits.subgroup_size, 0},
                                       {1, size.m, 0},
                                       {2, size.n, 0},
                                       {3, size.k, 0}};
    weft_kernel_options options =
        wf_kernel_options(t, wf_text(t, "language/cooperative.comp %s", types->defines));
    options.constants = constants;
    options.constant_count = WF_LENGTH(constants);
    weft_kernel *kernel = wf_kernel_or_skip(t, &options);

    const void *a = random_matrix(t, types->in, rows * STRIDE);
    const void *b = random_matrix(t, types->in, 2ULL * size.n * STRIDE);
    const void *c = random_matrix(t, types->out, rows * STRIDE);
    void *want = wf_random_bytes(t, 4 * rows * STRIDE);
    void *want_transposed = wf_scratch(t, 4 * rows * size.n);
    weft_view d = view_of(t, types->out, want, rows * STRIDE);
    weft_view transposed = view_of(t, types->out, NULL, rows * size.n);
    uint32_t per_vector = 16 / (uint32_t)weft_type_size(types->in);
    WF_RUN_PUSH(t, kernel, 1, per_vector, view_of(t, types->in, a, rows * STRIDE),
                view_of(t, types->in, b, 2ULL * size.n * STRIDE),
                view_of(t, types->out, c, rows * STRIDE), d, transposed);

    for (size_t i = 0; i < rows * size.n; i++) {
        size_t row = i / size.n, column = i % size.n;
        double value = wf_load_real(types->out, c, row * STRIDE + column) + 1;
        for (size_t k = 0; k < 2ULL * size.k; k++) {
            value +=
                2 * wf_load_real(types->in, a, row * STRIDE + k) *
                wf_load_real(types->in, b, (k / size.k * size.n + column) * STRIDE + k % size.k);
        }
        wf_store_real(types->out, want, row * STRIDE + column, value);
        wf_store_real(types->out, want_transposed,
                      (row / size.m * size.n + column) * size.m + row % size.m, value);
    }
    wf_expect_exact(t, "d", types->out, d, want);
    wf_expect_exact(t, "transposed", types->out, transposed, want_transposed);
}

/* Each shape that the device has a matrix unit for, or else the first that it lists. A CPU gets the
 * smallest there is: with a whole matrix in one lane, PoCL takes very long to compile larger ones.
 */
static void multiply_and_add(wf_test *t) {
    const product *types = t->data;
    const weft_matrix_shape *shapes = NULL;
    bool any = false;
    for (size_t i = 0, count = weft_device_matrix_shapes(t->device, &shapes); i < count; i++) {
        if (shapes[i].factor == types->in && shapes[i].sum == types->out &&
            (shapes[i].accelerated || !any)) {
            bool cpu = t->info->type == WEFT_DEVICE_CPU;
            check_shape(t, types, cpu ? (weft_matrix_shape){.m = 8, .n = 8, .k = 8} : shapes[i]);
            any = true;
        }
    }
    if (!any) {
        wf_test_skip(t, "needs matrices of %s with sums of %s", weft_type_name(types->in),
                     weft_type_name(types->out));
    }
}

static void other_shapes_are_refused(wf_test *t) {
    const weft_constant constants[] = {{0, TILES * (int64_t)t->info->limits.subgroup_size, 0},
                                       {1, 12, 0}};
    weft_kernel_options options =
        wf_kernel_options(t, "language/cooperative.comp IN=float16_t OUT=float");
    options.constants = constants;
    options.constant_count = WF_LENGTH(constants);
    weft_kernel *kernel = NULL;
    WF_REFUSED(t, weft_kernel_create(t->device, &options, &kernel), WEFT_ERROR_UNSUPPORTED,
               "cooperative");
}

#define PRODUCT(name, defines, in, out)                                                            \
    {                                                                                              \
        name, multiply_and_add, WEFT_FEATURE_COOPERATIVE_MATRIX, &(const product) {                \
            defines, WEFT_TYPE_##in, WEFT_TYPE_##out                                               \
        }                                                                                          \
    }

const wf_case wf_cooperative_matrix_cases[] = {
    PRODUCT("f16_into_f32", "IN=float16_t OUT=float", F16, F32),
    PRODUCT("f16_into_f16", "IN=float16_t OUT=float16_t", F16, F16),
    PRODUCT("bf16_into_f32", "IN=bfloat16_t OUT=float BFLOAT", BF16, F32),
    PRODUCT("i8_into_i32", "IN=int8_t OUT=int", I8, I32),
    PRODUCT("u8_into_u32", "IN=uint8_t OUT=uint", U8, U32),
    WF_CASE(other_shapes_are_refused, .needs = WEFT_FEATURE_COOPERATIVE_MATRIX),
    {0},
};
