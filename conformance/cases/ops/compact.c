#include "conformance/cases/ops/support.h"

#include <string.h>

enum { HALF_KEPT, ALL_KEPT, FEW_KEPT, TOO_MANY_KEPT, VARIANT_COUNT };

static void check(wf_test *t, const wf_shape *shape) {
    int variant = shape->variant % VARIANT_COUNT;
    size_t count = shape->rows * shape->columns;
    size_t size = weft_type_size(shape->type);
    size_t room = variant == TOO_MANY_KEPT ? count / 3 : count;
    const char *values = wf_random_bytes(t, count * size);
    weft_array in = {wf_guarded(t, values, count * size, shape->skew * size), shape->type};
    weft_array out = wf_poisoned(t, shape->type, room, shape->skew);
    char *want = wf_fetch(t, out.view);
    double *flags = wf_doubles(t, count);
    uint64_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        bool keep = wf_random_below(t, variant == ALL_KEPT   ? 1
                                       : variant == FEW_KEPT ? 1000
                                                             : 2) == 0;
        flags[i] = keep ? -0.25 : i % 2 ? 0.0 : -0.0;
        if (keep && kept++ < room) {
            memcpy(want + (kept - 1) * size, values + i * size, size);
        }
    }
    weft_array total = wf_poisoned(t, variant % 2 ? WEFT_TYPE_U64 : WEFT_TYPE_U32, 1, 0);
    WF_OK(t, weft_compact(t->queue, out, total, in,
                          wf_sample_of(t, WEFT_TYPE_F32, flags, count, 0).array));
    wf_expect_exact(t, "count", total.type, total.view, &kept);
    wf_expect_exact(t, "out", out.type, out.view, want);
}

static void tiny(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F32, 1, 0, .skew = 0},
                    {WEFT_TYPE_F32, 1, 1, .variant = ALL_KEPT});
}

static void many_tiles(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F32, 1, 500009, .variant = TOO_MANY_KEPT},
                    {WEFT_TYPE_F32, 1, 6000011, .skew = 0});
}

static void halves_in_words(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F16, 1, 5001, .skew = 1, WF_IN_WORDS});
}

static void pieces(wf_test *t) {
    for (int variant = 0; variant < VARIANT_COUNT; variant++) {
        WF_CHECK_SHAPES(t, check,
                        {WEFT_TYPE_U64, 1, 50001, .skew = 1, .variant = variant, WF_IN_PIECES});
    }
}

static void subgroup_widths(wf_test *t) {
    wf_check_widths(t, check, (wf_shape){WEFT_TYPE_U32, 1, 100000, .skew = 0});
}

static void refusals(wf_test *t) {
    weft_array in = wf_poisoned(t, WEFT_TYPE_U32, 12, 0);
    weft_array out = wf_poisoned(t, WEFT_TYPE_U32, 12, 0);
    weft_array count = wf_poisoned(t, WEFT_TYPE_U32, 1, 0);
    WF_REFUSED(t, weft_compact(t->queue, in, count, in, in), WEFT_ERROR_INVALID, "overlaps");
    WF_REFUSED(t, weft_compact(t->queue, out, count, in, count), WEFT_ERROR_INVALID,
               "must have 12");
    WF_REFUSED(t, weft_compact(t->queue, out, out, in, in), WEFT_ERROR_INVALID, "must have 1");
    wf_expect_filled(t, "count", count.view, WF_POISON);
}

const wf_case wf_ops_compact_cases[] = {
    WF_CASE(tiny),
    WF_CASE(many_tiles),
    WF_CASE(halves_in_words),
    WF_CASE(pieces),
    WF_CASE(subgroup_widths),
    WF_CASE(refusals),
    {0},
};
