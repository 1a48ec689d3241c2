/* weft/tile.glsl in a user's kernel, on small whole numbers, so that results are exact. */
#include "conformance/case.h"

#include <weft/tile.h>

typedef struct product {
    weft_type type;
    bool a_by_rows, b_by_rows;
    const weft_tile *forced; /* null for the device's own choice */
    bool series;             /* with tensor copies, and clusters that multicast a */
    bool unchecked;          /* as tensor copies need */
} product;

static weft_kernel *build(wf_test *t, const product *p, const weft_tile *tile) {
    const char *type = p->type == WEFT_TYPE_I8 ? "I8" : p->type == WEFT_TYPE_F16 ? "F16" : "BF16";
    weft_kernel_options options = wf_kernel_options(
        t, wf_text(t,
                   "language/tile.comp TILE_%s TILE_BODY=%d TILE_M=%u TILE_N=%u TILE_K=%u "
                   "TILE_STAGES=%u TILE_LANES=%u TILE_WARPS_DOWN=%u TILE_WARPS_ACROSS=%u "
                   "TILE_A_BY_ROWS=%d TILE_B_BY_ROWS=%d%s",
                   type, tile->body, tile->m, tile->n, tile->k, tile->stages, tile->lanes,
                   tile->warps_down, tile->warps_across, p->a_by_rows, p->b_by_rows,
                   p->series ? " TILE_SERIES TILE_BOXES TILE_PAIRS" : ""));
    options.unchecked = p->unchecked;
    options.subgroup_size = tile->body == WEFT_TILE_MMA ? tile->lanes : 0;
    if (!p->forced) { /* the tile that is chosen for a device must be within its limits */
        weft_kernel *kernel = NULL;
        WF_OK(t, weft_kernel_create(t->device, &options, &kernel));
        weft_kernel_release(kernel);
    }
    return wf_kernel_or_skip(t, &options);
}

static void *whole_numbers(wf_test *t, weft_type type, size_t count) {
    void *values = wf_random_bytes(t, count * weft_type_size(type));
    for (size_t i = 0; type != WEFT_TYPE_I8 && i < count; i++) {
        wf_store_real(type, values, i, wf_random_below(t, 15) - 7.0);
    }
    return values;
}

static void check(wf_test *t, const product *p, const weft_tile *tile, weft_kernel *kernel,
                  const uint32_t sizes[3]) {
    size_t m = sizes[0], n = sizes[1], k = sizes[2], size = weft_type_size(p->type);
    wf_context(t, "%zu x %zu x %zu", m, n, k);
    const void *a = whole_numbers(t, p->type, m * k), *b = whole_numbers(t, p->type, k * n);
    weft_view d = wf_output(t, 4 * m * n);
    weft_view a_view = wf_input(t, a, m * k * size), b_view = wf_input(t, b, k * n * size);
    weft_view spare = wf_output(t, 4 * m * n);
    weft_grid groups = weft_grid2((n - 1) / tile->n + 1, p->series ? 1 : (m - 1) / tile->m + 1);
    /* A backend may send a run of dispatches in a form that it reuses for other kernels and grids.
     */
    for (int left = p->unchecked && t->info->type != WEFT_DEVICE_CPU ? 100 : 0; left >= 0; left--) {
        wf_launch(t, t->queue, kernel, groups, sizes, 3 * sizeof *sizes,
                  WF_VIEWS(a_view, b_view, left > 0 ? spare : d));
    }
    weft_type sum_type = p->type == WEFT_TYPE_I8 ? WEFT_TYPE_I32 : WEFT_TYPE_F32;
    double *want = wf_scratch(t, m * n * sizeof *want);
    for (size_t i = 0; i < m * n; i++) {
        size_t row = i / n, column = i % n;
        for (size_t j = 0; j < k; j++) {
            want[i] += wf_load_real(p->type, a, p->a_by_rows ? row * k + j : j * m + row) *
                       wf_load_real(p->type, b, p->b_by_rows ? j * n + column : column * k + j);
        }
    }
    wf_expect_near(t, "d", sum_type, d, want, (wf_tolerance){0});
}

static bool multiplies_blocks(const wf_test *t) {
    const weft_matrix_shape *shapes = NULL;
    for (size_t n = weft_device_matrix_shapes(t->device, &shapes); n--;) {
        bool whole = shapes[n].m == 16 && shapes[n].n == 16;
        bool part = shapes[n].m == 8 && shapes[n].n == t->info->limits.subgroup_size;
        if ((whole || part) && shapes[n].k == 16 && shapes[n].factor == WEFT_TYPE_F16 &&
            shapes[n].sum == WEFT_TYPE_F32) {
            return true;
        }
    }
    return false;
}

static void multiply(wf_test *t) {
    const product *p = t->data;
    weft_tile tile;
    WF_OK(t, weft_tile_choose(t->device, p->type, &tile));
    if (p->forced && p->forced->body == WEFT_TILE_MMA) {
        tile = *p->forced;
        if (t->info->limits.min_subgroup_size > 32 || t->info->limits.max_subgroup_size < 32) {
            wf_test_skip(t, "needs subgroups of 32");
        }
    } else if (p->forced) {
        tile = *p->forced;
        tile.lanes = t->info->limits.subgroup_size;
        if (tile.body != WEFT_TILE_WARPGROUP && (!multiplies_blocks(t) || tile.lanes < 4)) {
            wf_test_skip(t, "needs cooperative matrices of 16 by 16, in subgroups of 4 or more");
        }
    }
    weft_kernel *kernel = build(t, p, &tile);
    check(t, p, &tile, kernel, (const uint32_t[]){16, 32, 16});
    check(t, p, &tile, kernel, (const uint32_t[]){tile.m + 16, tile.n + 32, 5 * tile.k + 16});
    if (p->series) { /* the copies run several tiles ahead */
        check(t, p, &tile, kernel, (const uint32_t[]){4 * tile.m + 16, 32, 16});
    }
}

static void refusals(wf_test *t) {
    weft_tile tile;
    WF_REFUSED(t, weft_tile_choose(t->device, WEFT_TYPE_F32, &tile), WEFT_ERROR_UNSUPPORTED, "f16");
    WF_REFUSED(t, weft_tile_choose(NULL, WEFT_TYPE_F16, &tile), WEFT_ERROR_INVALID, "device");
}

static const weft_tile cooperative = {WEFT_TILE_COOPERATIVE, 64, 64, 32, .stages = 1};
/* Its warps need more shared memory to put out their sums than its stage has. */
static const weft_tile shallow = {WEFT_TILE_COOPERATIVE, 64, 64, 16, .stages = 1, .warps_down = 4,
                                  .warps_across = 2};
static const weft_tile asynchronous = {WEFT_TILE_COOPERATIVE_ASYNC, 64, 64, 32, .stages = 3};
static const weft_tile warpgroup = {WEFT_TILE_WARPGROUP, 64, 64, 64, .stages = 3};
static const weft_tile mma = {WEFT_TILE_MMA, 64, 64, 32, .stages = 3, .lanes = 32};
static const weft_tile large_mma = {WEFT_TILE_MMA, 64, 96, 64, .stages = 3, .lanes = 32};
static const weft_tile odd_mma = {WEFT_TILE_MMA, 32, 96, 48, .stages = 2, .lanes = 32};

#define PRODUCT(name, type, ...)                                                                   \
    {                                                                                              \
        name, multiply, 0, &(const product) {                                                      \
            WEFT_TYPE_##type, __VA_ARGS__                                                          \
        }                                                                                          \
    }

const wf_case wf_tile_cases[] = {
    PRODUCT("f16_rows_by_rows", F16, true, true, .forced = NULL),
    PRODUCT("bf16_columns_by_columns", BF16, false, false, .forced = NULL),
    PRODUCT("i8", I8, true, false, .forced = NULL),
    PRODUCT("cooperative_body", F16, true, false, .forced = &cooperative),
    PRODUCT("shallow_stage", F16, true, false, .forced = &shallow),
    PRODUCT("asynchronous_body", F16, false, true, .forced = &asynchronous),
    PRODUCT("warpgroup_body", F16, false, true, .forced = &warpgroup),
    PRODUCT("mma_body", F16, true, true, .forced = &large_mma),
    PRODUCT("mma_body_i8", I8, true, false, .forced = &mma),
    PRODUCT("mma_body_with_odd_sides", BF16, false, true, .forced = &odd_mma),
    PRODUCT("series_in_mma_body", F16, false, false, &large_mma, .series = true),
    PRODUCT("series_with_tensor_copies", F16, false, true, .series = true, .unchecked = true),
    PRODUCT("series_in_warpgroup_body", BF16, true, false, &warpgroup, .series = true),
    WF_CASE(refusals),
    {0},
};
