/* Guarded buffers, and comparisons of their contents. */
#include "conformance/harness/harness.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { GUARD_SIZE = 256 };

static void release_buffer(void *buffer) {
    weft_buffer_release(buffer);
}

/* A separate function, so that the list of deferred calls shows which buffers have guards. */
static void release_guarded(void *view) {
    weft_buffer_release(((weft_view *)view)->buffer);
}

weft_buffer *wf_buffer(wf_test *t, uint64_t size, const weft_buffer_options *options) {
    weft_buffer *buffer = NULL;
    WF_OK(t, weft_buffer_create(t->queue, size, options, &buffer));
    wf_defer(t, release_buffer, buffer);
    return buffer;
}

static uint8_t pattern_byte(uint32_t pattern, uint64_t offset) {
    return (uint8_t)(pattern >> offset % 4 * 8);
}

weft_view wf_guarded(wf_test *t, const void *data, uint64_t size, uint32_t misalignment) {
    weft_view *view = wf_scratch(t, sizeof *view);
    *view = weft_slice(NULL, GUARD_SIZE + misalignment, size);
    uint64_t total = view->offset + size + GUARD_SIZE;
    size_t mark = wf_mark(t);
    uint32_t *words = wf_scratch(t, total + 3);
    for (uint64_t i = 0; 4 * i < total; i++) {
        words[i] = WF_POISON;
    }
    if (data) {
        memcpy((char *)words + view->offset, data, size);
    }
    weft_buffer_options options = {.data = words};
    WF_OK(t, weft_buffer_create(t->queue, total, &options, &view->buffer));
    wf_release_since(t, mark);
    wf_defer(t, release_guarded, view);
    return *view;
}

weft_view wf_input(wf_test *t, const void *data, uint64_t size) {
    return wf_guarded(t, data, size, 0);
}

weft_view wf_output(wf_test *t, uint64_t size) {
    return wf_guarded(t, NULL, size, 0);
}

static void check_guard(wf_test *t, weft_view inside, uint64_t offset) {
    uint8_t bytes[GUARD_SIZE];
    WF_OK(t, weft_read(t->queue, weft_slice(inside.buffer, offset, GUARD_SIZE), bytes));
    for (uint64_t i = 0; i < GUARD_SIZE; i++) {
        if (bytes[i] != pattern_byte(WF_POISON, offset + i)) {
            wf_test_fail(t, "byte %" PRId64 " of a view of %" PRIu64 " bytes was set to 0x%02x",
                         (int64_t)(offset + i - inside.offset), inside.size, bytes[i]);
        }
    }
}

void *wf_fetch(wf_test *t, weft_view view) {
    void *bytes = wf_scratch(t, view.size);
    WF_OK(t, weft_read(t->queue, view, bytes));
    const wf_state *state = wf_state_of(t);
    for (size_t i = 0; i < state->deferred_count; i++) {
        const weft_view *inside = state->deferred[i].object;
        if (state->deferred[i].release == release_guarded && inside->buffer == view.buffer) {
            check_guard(t, *inside, inside->offset - GUARD_SIZE);
            check_guard(t, *inside, inside->offset + inside->size);
        }
    }
    return bytes;
}

static bool is_poison(weft_type type, const void *values, size_t index) {
    const uint32_t poison[] = {WF_POISON, WF_POISON};
    return wf_load_bits(type, values, index) == wf_load_bits(type, poison, 0);
}

static const char *describe(wf_test *t, weft_type type, const void *values, size_t index) {
    size_t size = weft_type_size(type);
    uint64_t bits = wf_load_bits(type, values, index) << (64 - 8 * size) >> (64 - 8 * size);
    return wf_text(t, "%.*g (0x%0*" PRIx64 "%s)", size == 8 ? 20 : 10,
                   wf_load_real(type, values, index), (int)(2 * size), bits,
                   is_poison(type, values, index) ? ", poison" : "");
}

void wf_compare_exact(wf_test *t, const char *what, weft_type type, const void *got,
                      const void *want, size_t count) {
    if (!count || memcmp(got, want, count * weft_type_size(type)) == 0) {
        return;
    }
    size_t i = 0;
    while (wf_load_bits(type, got, i) == wf_load_bits(type, want, i)) {
        i++;
    }
    wf_test_fail(t, "%s[%zu] is %s, expected %s", what, i, describe(t, type, got, i),
                 describe(t, type, want, i));
}

bool wf_is_near(weft_type type, const void *got, size_t index, double want, double bound) {
    double value = wf_load_real(type, got, index);
    if (isnan(want)) {
        return isnan(value) && !is_poison(type, got, index);
    }
    return value == want || (isfinite(want) && fabs(value - want) <= bound);
}

void wf_compare_near(wf_test *t, const char *what, weft_type type, const void *got,
                     const double *want, size_t count, wf_tolerance tolerance) {
    for (size_t i = 0; i < count; i++) {
        double bound = tolerance.absolute + tolerance.relative * fabs(want[i]) +
                       (tolerance.ulps != 0 ? tolerance.ulps * wf_ulp(type, want[i]) : 0) +
                       (tolerance.each ? tolerance.each[i] : 0);
        if (!wf_is_near(type, got, i, want[i], bound)) {
            wf_test_fail(t, "%s[%zu] is %s, expected %.17g within %.3g", what, i,
                         describe(t, type, got, i), want[i], bound);
        }
    }
}

void wf_expect_exact(wf_test *t, const char *what, weft_type type, weft_view got,
                     const void *want) {
    size_t mark = wf_mark(t);
    wf_compare_exact(t, what, type, wf_fetch(t, got), want, got.size / weft_type_size(type));
    wf_release_since(t, mark);
}

void wf_expect_near(wf_test *t, const char *what, weft_type type, weft_view got, const double *want,
                    wf_tolerance tolerance) {
    size_t mark = wf_mark(t);
    wf_compare_near(t, what, type, wf_fetch(t, got), want, got.size / weft_type_size(type),
                    tolerance);
    wf_release_since(t, mark);
}

void wf_expect_filled(wf_test *t, const char *what, weft_view got, uint32_t pattern) {
    size_t mark = wf_mark(t);
    uint32_t *want = wf_scratch(t, got.size + 3);
    for (uint64_t i = 0; 4 * i < got.size; i++) {
        want[i] = pattern;
    }
    wf_expect_exact(t, what, got.size % 4 ? WEFT_TYPE_U8 : WEFT_TYPE_U32, got, want);
    wf_release_since(t, mark);
}
