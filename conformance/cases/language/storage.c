/* Stores of padded, narrow and aliased values, and arrays of buffers. */
#include "conformance/cases/steps.h"

#include <string.h>

enum { KEPT = -1 };

/* `want` has each word's value as a float, or KEPT. */
static void expect_words(wf_test *t, const char *what, weft_view got, const int *want) {
    uint32_t *bits = wf_scratch(t, got.size);
    for (size_t i = 0; i < got.size / 4; i++) {
        bits[i] = WF_POISON;
        if (want[i] != KEPT) {
            wf_store_real(WEFT_TYPE_F32, bits, i, want[i]);
        }
    }
    wf_expect_exact(t, what, WEFT_TYPE_F32, got, bits);
}

/* Each word of the source holds its own index. */
static void stores_keep_padding(wf_test *t) {
    const int tight[] = {1,  5,    9,  KEPT, 0,  4,    8,  KEPT, 1,  5,  9, KEPT,
                         12, KEPT, 14, 15,   16, KEPT, 18, 19,   20, 24, 28};
    const int parts[] = {KEPT, 15, KEPT, 14};
    const int loose[] = {0,    1,    KEPT, KEPT, 4,    5,    KEPT, KEPT, 8,    9,
                         KEPT, KEPT, KEPT, 18,   KEPT, KEPT, KEPT, 19,   KEPT, KEPT,
                         20,   KEPT, KEPT, KEPT, 24,   KEPT, KEPT, KEPT, 28,   KEPT};
    float source[32];
    for (size_t i = 0; i < WF_LENGTH(source); i++) {
        source[i] = (float)i;
    }
    weft_view tight_view = wf_output(t, sizeof tight + 4 + sizeof parts);
    weft_view loose_view = wf_output(t, sizeof loose);
    WF_RUN(t, wf_kernel(t, "language/stores.comp"), 1, wf_input(t, source, sizeof source),
           tight_view, loose_view);
    weft_view part = weft_slice(tight_view.buffer, tight_view.offset, sizeof tight);
    expect_words(t, "std430", part, tight);
    wf_expect_filled(t, "bool", weft_slice(part.buffer, part.offset + part.size, 4), 1);
    expect_words(t, "swizzle", weft_slice(part.buffer, part.offset + part.size + 4, 16), parts);
    expect_words(t, "std140", loose_view, loose);
}

static void aliased_binding(wf_test *t) {
    const uint32_t two = 0x40000000;
    uint32_t want[8][4];
    for (uint32_t i = 0; i < WF_LENGTH(want); i++) {
        memcpy(want[i], (uint32_t[]){two, two + i, two + i + 1, two + 1}, sizeof want[i]);
    }
    weft_view view = wf_output(t, sizeof want);
    WF_RUN(t, wf_kernel(t, "language/aliases.comp"), 1, view);
    wf_expect_exact(t, "words", WEFT_TYPE_U32, view, want);
}

/* The views start and end inside words, and the grid runs past them. */
static void narrow_values(wf_test *t) {
    enum { COUNT = 101 };
    weft_type type = *(const weft_type *)t->data;
    uint32_t size = (uint32_t)weft_type_size(type);
    uint64_t bytes = (uint64_t)COUNT * size;
    weft_kernel *kernel = wf_kernel(t, wf_text(t, "language/narrow.comp BITS=%u", 8 * size));
    const void *from = wf_random_bytes(t, 4 * bytes);
    void *want = wf_scratch(t, bytes);
    void *want_vectors = wf_scratch(t, 4 * bytes);
    for (size_t i = 0; i < COUNT; i++) {
        wf_store_bits(type, want, i, (uint64_t)((int64_t)wf_load_bits(type, from, i) / 3 + COUNT));
    }
    for (size_t i = 0; i < 4ULL * COUNT; i++) {
        wf_store_bits(type, want_vectors, i,
                      wf_load_bits(type, from, i ^ 3) % (1U << 8 * size) / 3);
    }
    for (uint32_t offset = 0; offset <= 3 * size; offset += size) {
        wf_context(t, "offset %u", offset);
        weft_view to = wf_guarded(t, NULL, bytes, offset);
        weft_view vectors = wf_guarded(t, from, 4 * bytes, offset);
        WF_RUN(t, kernel, 2, wf_guarded(t, from, bytes, 3 * offset), to, vectors);
        wf_expect_exact(t, "scalars", type, to, want);
        wf_expect_exact(t, "vectors", type, vectors, want_vectors);
    }
}

static void arguments_of_every_width(wf_test *t) {
    const weft_constant constants[] = {
        {0, -100, 0}, {1, 60000, 0}, {2, -(1LL << 40), 0}, {3, 0, -0.375}, {4, 0, 0.1}};
    const struct {
        uint32_t index;
        double real;
        int64_t whole;
    } push = {1, 1e300, -5000000000};
    const struct {
        int8_t tiny;
        uint16_t small;
        uint8_t bytes[3];
        double real;
        int64_t whole;
    } stored[2] = {[1] = {-3, 0x3E00, {1, 2, 200}, 0.7, 1LL << 50}};
    const double want[] = {-100, 60000, -0x1p41, -0.375, 0.1, 1e300,
                           -5e9, -3,    1.5,     200,    0.7, 0x1p50};
    weft_view results = wf_output(t, sizeof want);
    WF_RUN_PUSH(t,
                wf_specialized(t, "language/wide_arguments.comp", constants, WF_LENGTH(constants)),
                1, push, results, wf_input(t, stored, sizeof stored));
    wf_expect_exact(t, "results", WEFT_TYPE_F64, results, want);
}

/* Each element has its own size and offset. Of an unsized array the last is left unbound. */
static void check_buffer_array(wf_test *t, bool unsized) {
    const uint32_t lengths[] = {16, 3, 9, unsized ? 0 : 12};
    const uint32_t *words = wf_random_bytes(t, 256);
    uint32_t want[64][2];
    for (uint32_t i = 0; i < WF_LENGTH(want); i++) {
        uint32_t which = (i / 16 + (unsized ? i : 0)) % 4;
        want[i][0] = i % 16 < lengths[which] ? words[16 * which + i % 16] : 0;
        want[i][1] = lengths[which];
    }
    weft_binding bindings[6] = {{.view = wf_output(t, 4)},
                                {.element = 1, .view = wf_output(t, sizeof want)}};
    for (uint32_t i = 0; i < 4; i++) {
        bindings[2 + i] = weft_bind(1, wf_guarded(t, words + 16ULL * i, 4ULL * lengths[i], 4 * i));
        bindings[2 + i].element = i;
    }
    weft_kernel *kernel = wf_kernel(t, unsized ? "language/buffer_array.comp UNSIZED"
                                               : "language/buffer_array.comp FIXED");
    const weft_resource_info *inputs = &weft_kernel_get_info(kernel)->resources[1];
    WF_EQUAL(t, inputs->count, unsized ? 8 : 4);
    WF_EQUAL(t, inputs->unsized, unsized);
    weft_arguments arguments = {.bindings = bindings, .binding_count = unsized ? 5 : 6};
    WF_OK(t, weft_dispatch(t->queue, kernel, weft_grid1(4), &arguments));
    wf_expect_filled(t, "other output", bindings[0].view, WF_POISON);
    wf_expect_exact(t, "values and lengths", WEFT_TYPE_U32, bindings[1].view, want);
}

static void array_of_buffers(wf_test *t) {
    check_buffer_array(t, false);
}

static void unsized_array_of_buffers(wf_test *t) {
    check_buffer_array(t, true);
}

const wf_case wf_storage_cases[] = {
    WF_CASE(stores_keep_padding),
    WF_CASE(aliased_binding),
    {"8_bits", narrow_values, 0, &(const weft_type){WEFT_TYPE_I8}},
    {"16_bits", narrow_values, 0, &(const weft_type){WEFT_TYPE_I16}},
    WF_CASE(arguments_of_every_width, .needs = WEFT_FEATURE_FLOAT64),
    WF_CASE(array_of_buffers, .needs = WEFT_FEATURE_BUFFER_ARRAYS),
    WF_CASE(unsized_array_of_buffers, .needs = WEFT_FEATURE_BUFFER_ARRAYS),
    {0},
};
