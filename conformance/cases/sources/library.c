/* What CUDA's and HIP's headers give, but for maths and warps. */
#include "conformance/cases/sources/support.h"

#include <stdio.h>
#include <string.h>

/* ---- Kernels that are written with checks.h ---- */

static void expect_checks(wf_test *t, weft_kernel *kernel, size_t count) {
    typedef struct record {
        uint32_t line, got, want, unused;
    } record;
    weft_view out = wf_output(t, count * sizeof(record));
    WF_CALL(t, kernel, weft_grid1(1), WF_POINTER(out), WF_VALUE(uint32_t, 0));
    const record *records = wf_fetch(t, out);
    const char *wrong = "";
    for (const record *each = records; each < records + count; each++) {
        WF_EXPECT(t, each->line && each->line != WF_POISON);
        if (each->got != each->want) {
            wrong = wf_text(t, "%s line %u gives %#x, expected %#x;", wrong, each->line, each->got,
                            each->want);
        }
    }
    if (*wrong) {
        wf_test_fail(t, "%s", wrong + 1);
    }
}

static void run_checks(wf_test *t, const char *file, size_t count) {
    WF_EACH_BUILD(kernel, t, file, .group_size = {1}) {
        expect_checks(t, kernel, count);
    }
}

static void intrinsics(wf_test *t) {
    run_checks(t, "intrinsics.cu", 64);
}

static void doubles(wf_test *t) {
    run_checks(t, "doubles.cu", 12);
}

static void small_floats(wf_test *t) {
    run_checks(t, "small_floats.cu", 38);
}

/* From the module alone, since HIP on NVIDIA's platform has no such operators. */
static void hip(wf_test *t) {
    expect_checks(t, wf_c_kernel(t, "library.hip", 0, (weft_kernel_options){.group_size = {1}}), 5);
}

/* ---- Atomics ---- */

static void atomics(wf_test *t) {
    enum { BITS_OF_32 = 0x42000000 };
    const int32_t start[14] = {[4] = -1};
    const int32_t want[14] = {-127 * 64, -122, 122,     -1,     ~0xFF,    0xFF,  128,
                              8,         2,    3 * 128, 4 * 63, 22 * 128, 64064, BITS_OF_32};
    WF_EACH_BUILD(kernel, t, "atomics.cu", .group_size = {64}) {
        weft_view words = wf_input(t, start, sizeof start);
        WF_CALL(t, kernel, weft_grid1(2), WF_POINTER(words));
        wf_expect_exact(t, "words", WEFT_TYPE_I32, words, want);
    }
}

static void small_atomics(wf_test *t) {
    const uint16_t zeros[3] = {0};
    WF_EACH_BUILD(kernel, t, "small_atomics.cu", .group_size = {24}) {
        weft_view views[5];
        for (size_t n = 0; n < WF_LENGTH(views); n++) {
            views[n] = wf_input(t, zeros, n < 3 ? 6 : 4);
        }
        WF_CALL(t, kernel, weft_grid1(2), WF_POINTER(views[0]), WF_POINTER(views[1]),
                WF_POINTER(views[2]), WF_POINTER(views[3]), WF_POINTER(views[4]));
        const double sums[] = {16, 32, 48}, pair[] = {48, -96};
        const wf_tolerance none = {0};
        wf_expect_near(t, "halves", WEFT_TYPE_F16, views[0], sums, none);
        wf_expect_near(t, "brains", WEFT_TYPE_BF16, views[1], sums, none);
        wf_expect_exact(t, "shorts", WEFT_TYPE_U16, views[2], (uint16_t[]){0xAB00, 0, 0xAB02});
        wf_expect_near(t, "pair", WEFT_TYPE_F16, views[3], pair, none);
        wf_expect_near(t, "brain_pair", WEFT_TYPE_BF16, views[4], pair, none);
    }
}

/* ---- Addresses and printf ---- */

static uint64_t address_of(wf_test *t, weft_view view) {
    uint64_t address = 0;
    WF_OK(t, weft_buffer_address(view.buffer, &address));
    return address + view.offset;
}

static void pointers_in_arguments_and_memory(wf_test *t) {
    typedef struct job {
        int32_t scale, padding;
        uint64_t first, sums;
    } job;
    uint64_t list = 0;
    for (uint64_t value = 1; value <= 3; value++) {
        list = address_of(t, wf_input(t, (uint64_t[]){list, value}, 16));
    }
    const uint64_t rows[] = {0, address_of(t, wf_input(t, (int32_t[]){7, 8}, 8))};
    WF_EACH_BUILD(kernel, t, "addresses.cu", .group_size = {4}) {
        weft_view sums = wf_output(t, 16), out = wf_output(t, 16);
        WF_CALL(t, kernel, weft_grid1(1), WF_VALUE(job, {10, 0, list, address_of(t, sums)}),
                WF_POINTER(wf_input(t, rows, sizeof rows)), WF_POINTER(out));
        wf_expect_exact(t, "sums", WEFT_TYPE_I32, sums, (int32_t[]){60, 61, 62, 63});
        wf_expect_exact(t, "out", WEFT_TYPE_I32, out, (int32_t[]){60, 102, 8, 63});
    }
}

enum { LOG_SIZE = 128 };

static void take_message(void *log, const char *kernel_label, const char *message) {
    (void)kernel_label;
    size_t used = strlen(log);
    (void)snprintf((char *)log + used, LOG_SIZE - used, "%s", message);
}

static void stop_listening(void *device) {
    weft_device_set_log(device, NULL, NULL);
}

/* The vendor's build would print to the standard output, so this runs the module alone. */
static void print(wf_test *t) {
    char *log = wf_scratch(t, LOG_SIZE);
    WF_OK(t, weft_device_set_log(t->device, take_message, log));
    wf_defer(t, stop_listening, t->device);
    weft_kernel *kernel = wf_c_kernel(t, "print.cu", 0, (weft_kernel_options){.group_size = {2}});
    WF_CALL(t, kernel, weft_grid1(1), WF_VALUE(int32_t, 11), WF_VALUE(float, 2.5F));
    if (strcmp(log, "-11    11|b   |L 2.50 0.5 text|   pad| 94489280512 100%\n") != 0) {
        wf_test_fail(t, "the log has \"%s\"", log);
    }
}

const wf_case wf_c_library_cases[] = {
    WF_CASE(intrinsics, .needs = WEFT_FEATURE_FLOAT64),
    WF_CASE(doubles, .needs = WEFT_FEATURE_FLOAT64),
    WF_CASE(small_floats, .needs = WEFT_FEATURE_FLOAT64),
    WF_CASE(hip, .needs = WEFT_FEATURE_FLOAT64),
    WF_CASE(atomics, .needs = WEFT_FEATURE_FLOAT64),
    WF_CASE(small_atomics, .needs = WEFT_FEATURE_ATOMIC_FLOAT16),
    WF_CASE(pointers_in_arguments_and_memory, .needs = WEFT_FEATURE_BUFFER_ADDRESS),
    WF_CASE(print, .needs = WEFT_FEATURE_FLOAT64),
    {0},
};
