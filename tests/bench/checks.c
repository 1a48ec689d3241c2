/* The benchmarks' checks must catch a wrong result, and a caught implementation is never timed. */
#include "bench/harness/harness.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define COUNT 100000

/* `out` should equal in[0]. */
static double expect_input(wf_trial *trial, uint64_t index) {
    return wf_tensor_value(&trial->in[0], index);
}

static void prepare_floats(wf_trial *trial) {
    trial->in[0] = wf_tensor_random(trial, trial->benchmark->type, COUNT);
    trial->out = wf_tensor_blank(trial, trial->benchmark->type, COUNT);
    trial->expected = expect_input;
}

static void prepare_words(wf_trial *trial) {
    prepare_floats(trial);
    trial->permutes = true;
}

static void prepare_sort(wf_trial *trial) {
    prepare_words(trial);
    trial->sorts = true;
}

static void prepare_no_answer(wf_trial *trial) {
    prepare_floats(trial);
    trial->expected = NULL;
}

static void copy(wf_trial *trial, uint64_t first, uint64_t end) {
    uint64_t size = weft_type_size(trial->out.type);
    weft_view to = weft_slice(trial->out.view.buffer, first * size, (end - first) * size);
    weft_view from = weft_slice(trial->in[0].view.buffer, to.offset, to.size);
    wf_trial_call(trial, weft_copy(trial->queue, to, from));
}

static void copy_all(wf_trial *trial, void *state) {
    (void)state;
    copy(trial, 0, COUNT);
}

/* Element 101 lies in none of the sampled windows. */
static void skip_one(wf_trial *trial, void *state) {
    (void)state;
    copy(trial, 0, 101);
    copy(trial, 102, COUNT);
}

static void spoil_last(wf_trial *trial, void *state) {
    copy_all(trial, state);
    weft_view last = weft_slice(trial->out.view.buffer, trial->out.view.size - 2, 2);
    wf_trial_call(trial, weft_fill(trial->queue, last, 0));
}

/* `reason` is part of the message, or null where the result is right. */
static void judge(void **device, wf_benchmark benchmark, const char *reason) {
    static const wf_implementation honest = {.name = "baseline", .run = copy_all};
    wf_trial_action *run = benchmark.run;
    benchmark.run = NULL;
    benchmark.implementations[0] = &honest; /* its result must not pass for the next one's */
    benchmark.implementations[1] = &(wf_implementation){.name = "weft", .run = run};
    wf_comparison comparison = {.trial.benchmark = &benchmark};
    wf_trial_begin(&comparison.trial, *device);
    wf_comparison_prepare(&comparison);
    wf_comparison_time(&comparison, true);
    wf_comparison_end(&comparison);
    const wf_timing *entry = &comparison.entries[1];
    assert_int_equal(entry->fault.outcome, reason ? WF_FAILED : WF_FINE);
    assert_non_null(strstr(entry->fault.reason, reason ? reason : ""));
    assert_int_equal(entry->sample_count == 0, reason != NULL);
}

static void floats(void **device) {
    const weft_type types[] = {WEFT_TYPE_F32, WEFT_TYPE_F16, WEFT_TYPE_BF16};
    for (size_t i = 0; i < sizeof types / sizeof types[0]; i++) {
        wf_benchmark benchmark = {.prepare = prepare_floats, .type = types[i]};
        benchmark.run = copy_all;
        judge(device, benchmark, NULL);
        benchmark.run = skip_one;
        judge(device, benchmark, "1 words were never written");
        benchmark.run = spoil_last;
        judge(device, benchmark, "element 99999 is");
    }
}

static void permutations(void **device) {
    wf_benchmark benchmark = {.prepare = prepare_words, .run = copy_all, .type = WEFT_TYPE_U32};
    judge(device, benchmark, NULL);
    benchmark.run = skip_one;
    judge(device, benchmark, "not the input's");
    benchmark.run = copy_all;
    benchmark.prepare = prepare_sort;
    judge(device, benchmark, "out of order");
}

static void benchmark_without_a_check(void **device) {
    judge(device, (wf_benchmark){.prepare = prepare_no_answer, .run = copy_all}, "does not say");
}

static int open_device(void **state) {
    weft_device *device = NULL;
    weft_status status = weft_device_open(NULL, &device);
    *state = device;
    return (int)status;
}

static int release_device(void **state) {
    weft_device_release(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats),
        cmocka_unit_test(permutations),
        cmocka_unit_test(benchmark_without_a_check),
    };
    return cmocka_run_group_tests(tests, open_device, release_device);
}
