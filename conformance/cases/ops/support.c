#include "conformance/cases/ops/support.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

double *wf_doubles(wf_test *t, size_t count) {
    return wf_scratch(t, count * sizeof(double));
}

double wf_epsilon(weft_type type) {
    return type == WEFT_TYPE_F64 ? DBL_EPSILON : FLT_EPSILON;
}

/* The guards leave room to widen a view to whole words. */
static weft_array guarded(wf_test *t, weft_type type, const void *data, size_t count,
                          uint32_t skew) {
    uint32_t size = (uint32_t)weft_type_size(type);
    return weft_array_of(wf_guarded(t, data, count * size, skew * size), type);
}

wf_sample wf_sample_of(wf_test *t, weft_type type, const double *values, size_t count,
                       uint32_t skew) {
    void *stored = wf_scratch(t, count * weft_type_size(type));
    wf_sample sample = {.values = wf_doubles(t, count), .count = count};
    for (size_t i = 0; i < count; i++) {
        wf_store_real(type, stored, i, values[i]);
        sample.values[i] = wf_load_real(type, stored, i);
    }
    sample.array = guarded(t, type, stored, count, skew);
    return sample;
}

wf_sample wf_random_sample(wf_test *t, weft_type type, size_t count, double low, double high,
                           uint32_t skew) {
    double *values = wf_doubles(t, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = wf_random_real(t, type == WEFT_TYPE_U32 ? fmax(low, 0) : low, high);
    }
    return wf_sample_of(t, type, values, count, skew);
}

weft_array wf_poisoned(wf_test *t, weft_type type, size_t count, uint32_t skew) {
    return guarded(t, type, NULL, count, skew);
}

static void reset_settings(void *device) {
    weft_ops_configure(device, NULL);
}

void wf_configure(wf_test *t, weft_ops_settings settings) {
    settings.untuned = true;
    WF_OK(t, weft_ops_configure(t->device, &settings));
    wf_defer(t, reset_settings, t->device);
}

const char *wf_describe_settings(wf_test *t, weft_ops_settings settings) {
    return wf_text(t, "subgroups of %u, schedule %d%s%s", settings.subgroup_size,
                   (int)settings.schedule, settings.max_binding_size ? ", in pieces" : "",
                   settings.without ? ", in words" : "");
}

void wf_check_shapes(wf_test *t, wf_check *check, const wf_shape *shapes, size_t count) {
    for (const wf_shape *s = shapes; s < shapes + count; s++) {
        size_t mark = wf_mark(t);
        wf_context(t, "%zu by %zu of %s, skew %u, variant %d, %s", s->rows, s->columns,
                   weft_type_name(s->type), s->skew, s->variant,
                   wf_describe_settings(t, s->settings));
        wf_configure(t, s->settings);
        check(t, s);
        wf_release_since(t, mark);
    }
}

void wf_check_widths(wf_test *t, wf_check *check, wf_shape shape) {
    const weft_limits *limits = &t->info->limits;
    shape.settings.schedule = WEFT_SCHEDULE_GPU;
    for (uint32_t width = 1; width == 1 || width <= limits->max_subgroup_size; width *= 2) {
        if (width == 1 || width >= limits->min_subgroup_size) {
            shape.settings.subgroup_size = width;
            wf_check_shapes(t, check, &shape, 1);
        }
    }
}

size_t wf_random_extent(wf_test *t, size_t most) {
    double size = exp(wf_random_real(t, 0, log((double)most + 1)));
    switch (wf_random_below(t, 4)) {
    case 0:
        return ((size_t)size + 3) / 4 * 4;
    case 1:
        return (size_t)fmax(exp2(floor(log2(size))) + wf_random_below(t, 3) - 1, 1);
    default:
        return (size_t)size;
    }
}

long wf_random_rounds(void) {
    const char *rounds = getenv("WEFT_CONFORM_ROUNDS");
    return rounds ? strtol(rounds, NULL, 10) : 1;
}

weft_ops_settings wf_random_settings(wf_test *t) {
    weft_ops_settings settings = {0};
    settings.schedule = wf_random_below(t, 4) ? WEFT_SCHEDULE_GPU : WEFT_SCHEDULE_CPU;
    settings.subgroup_size = wf_random_below(t, 8) == 0;
    settings.max_binding_size = wf_random_below(t, 4) ? 0 : 65536;
    settings.without = wf_random_below(t, 4) ? 0 : WEFT_FEATURE_STORAGE16;
    return settings;
}

void wf_check_random(wf_test *t, wf_check *check, bool integers_too) {
    static const weft_type types[] = {WEFT_TYPE_F32, WEFT_TYPE_F16, WEFT_TYPE_BF16,
                                      WEFT_TYPE_F64, WEFT_TYPE_I32, WEFT_TYPE_U32};
    enum { MOST = 300000 };
    for (long left = wf_random_rounds(); left > 0; left--) {
        wf_shape shape = {.type = types[wf_random_below(t, integers_too ? 6 : 4)]};
        if (shape.type == WEFT_TYPE_F64 && !(t->info->features & WEFT_FEATURE_FLOAT64)) {
            shape.type = WEFT_TYPE_F32;
        }
        shape.columns = wf_random_extent(t, MOST);
        shape.rows = wf_random_extent(t, MOST / shape.columns + 1);
        shape.skew = wf_random_below(t, 2) ? 0 : wf_random_below(t, 8);
        shape.variant = (int)wf_random_below(t, 1 << 30);
        shape.settings = wf_random_settings(t);
        wf_check_shapes(t, check, &shape, 1);
    }
}
