/* CUDA's wmma, on small whole numbers, so that results are exact. */
#include "conformance/cases/sources/support.h"

enum { SIDE = 16, COLUMNS = 2 * SIDE, STRIDE = 4 * SIDE, WARP = 32 };

typedef struct product {
    const char *file;
    weft_type factor, sum;
} product;

static void require_shape(wf_test *t, const product *types) {
    weft_language native = t->info->native_language;
    /* Where Weft generates C, it takes other depths than the chip's too. */
    bool pads = native == WEFT_LANGUAGE_CUDA || native == WEFT_LANGUAGE_HIP ||
                native == WEFT_LANGUAGE_OPENCL;
    const weft_matrix_shape *shapes = NULL;
    bool found = false;
    for (size_t i = weft_device_matrix_shapes(t->device, &shapes); i--;) {
        const weft_matrix_shape *s = &shapes[i];
        found |= s->accelerated && s->factor == types->factor && s->sum == types->sum &&
                 s->m == SIDE && s->n == SIDE && (s->k == SIDE || pads);
    }
    const weft_limits *limits = &t->info->limits;
    if (!found || limits->min_subgroup_size > WARP || limits->max_subgroup_size < WARP) {
        wf_test_skip(t, "needs matrix units for 16 by 16 by 16, in subgroups of 32");
    }
}

static const void *small_numbers(wf_test *t, weft_type type, size_t count, weft_view *view) {
    void *values = wf_scratch(t, count * weft_type_size(type));
    for (size_t i = 0; i < count; i++) {
        wf_store_real(type, values, i, wf_random_below(t, 15) - 7.0);
    }
    *view = wf_input(t, values, count * weft_type_size(type));
    return values;
}

static void multiply(wf_test *t) {
    const product *types = t->data;
    require_shape(t, types);
    weft_view views[3];
    const void *a = small_numbers(t, types->factor, (size_t)SIDE * STRIDE, &views[0]);
    const void *b = small_numbers(t, types->factor, (size_t)COLUMNS * STRIDE, &views[1]);
    const void *c = small_numbers(t, types->sum, (size_t)SIDE * COLUMNS, &views[2]);
    uint32_t want[SIDE * COLUMNS];
    for (size_t i = 0; i < WF_LENGTH(want); i++) {
        double sum = wf_load_real(types->sum, c, i);
        for (size_t k = 0; k < STRIDE; k += k % SIDE == SIDE - 1 ? SIDE + 1 : 1) {
            sum += 2 * wf_load_real(types->factor, a, i / COLUMNS * STRIDE + k) *
                   wf_load_real(types->factor, b, i % COLUMNS * STRIDE + k);
        }
        wf_store_real(types->sum, want, i, sum);
    }
    weft_kernel *kernel =
        wf_c_kernel(t, types->file, 0, (weft_kernel_options){.group_size = {2 * WARP}});
    weft_view d = wf_output(t, sizeof want);
    WF_CALL(t, kernel, weft_grid1(1), WF_POINTER(d), WF_POINTER(views[0]), WF_POINTER(views[1]),
            WF_POINTER(views[2]));
    wf_expect_exact(t, "d", types->sum, d, want);
}

#define PRODUCT(name, factor, sum)                                                                 \
    {                                                                                              \
#name, multiply, WEFT_FEATURE_COOPERATIVE_MATRIX, &(const product) {                       \
            "matrices_" #name ".cu", WEFT_TYPE_##factor, WEFT_TYPE_##sum                           \
        }                                                                                          \
    }

const wf_case wf_c_matrices_cases[] = {
    PRODUCT(half, F16, F32),
    PRODUCT(bfloat16, BF16, F32),
    PRODUCT(char, I8, I32),
    {0},
};
