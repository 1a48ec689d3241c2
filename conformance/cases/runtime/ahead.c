/* Compiling ahead: many kernels at once, dry runs, and weft_prepare(). */
#include "conformance/cases/steps.h"

#include <dirent.h>
#include <stdlib.h>
#include <weft/ops.h>

enum { COUNT = 200, SIZE = 4 * COUNT, KERNELS = 6 };

static void release_kernel(void *kernel) {
    weft_kernel_release(kernel);
}

/* Kernel i stores i + 1, if `bad` does not have bit i. */
static weft_kernel_options *numbered_kernels(wf_test *t, unsigned bad) {
    weft_kernel_options *options = wf_scratch(t, KERNELS * sizeof *options);
    for (unsigned i = 0; i < KERNELS; i++) {
        options[i].source.path = wf_text(t, "number%u.comp", i);
        options[i].source.code = wf_text(t,
                                         "#version 450\nlayout(binding = 0) buffer B { uint b; };\n"
                                         "void main() { b = %u%s; }\n",
                                         i + 1, bad >> i & 1 ? " + absent" : "");
    }
    return options;
}

static void many_kernels(wf_test *t) {
    weft_kernel *kernels[KERNELS];
    WF_OK(t, weft_kernels_create(t->device, NULL, 0, NULL));
    WF_OK(t, weft_kernels_create(t->device, numbered_kernels(t, 0), KERNELS, kernels));
    for (unsigned i = 0; i < KERNELS; i++) {
        wf_defer(t, release_kernel, kernels[i]);
    }
    for (unsigned i = 0; i < KERNELS; i++) {
        weft_view out = wf_output(t, 4);
        WF_RUN(t, kernels[i], 1, out);
        wf_expect_filled(t, "the kernel's number", out, i + 1);
    }
}

static void many_kernels_fail_as_one(wf_test *t) {
    weft_kernel *kernels[KERNELS];
    const weft_kernel_options *options = numbered_kernels(t, 1 << 2 | 1 << 3);
    WF_REFUSED(t, weft_kernels_create(t->device, options, KERNELS, kernels), WEFT_ERROR_COMPILE,
               "number2.comp:3");
    for (unsigned i = 0; i < KERNELS; i++) {
        WF_EXPECT(t, !kernels[i]);
    }
    WF_REFUSED(t, weft_kernels_create(NULL, options, 1, kernels), WEFT_ERROR_INVALID, "device");
    WF_REFUSED(t, weft_kernels_create(t->device, NULL, 1, kernels), WEFT_ERROR_INVALID, "options");
}

static void dry_run_runs_nothing(wf_test *t) {
    weft_view view = wf_words(t, COUNT, 1);
    weft_view other = wf_words(t, COUNT, 2);
    WF_OK(t, weft_graph_begin(t->queue));
    WF_OK(t, weft_fill(t->queue, view, 3));
    weft_graph *graph = wf_end_graph(t, t->queue);

    WF_OK(t, weft_dry_run_begin(t->queue));
    wf_affine(t, t->queue, view, view, 2, 0);
    WF_OK(t, weft_fill(t->queue, weft_slice(view.buffer, 1, 10), 4));
    WF_OK(t, weft_copy(t->queue, view, other));
    WF_OK(t, weft_write(t->queue, weft_slice(view.buffer, 0, 4), &(uint32_t){5}));
    WF_OK(t, weft_graph_replay(t->queue, graph));
    weft_view made = wf_input(t, &(uint32_t){6}, 4);
    weft_dry_run_end(t->queue);
    wf_expect_filled(t, "after the dry run", view, 1);
    wf_expect_filled(t, "a buffer made during it", made, 6);
    wf_expect_usable(t);
}

static void dry_run_refusals(wf_test *t) {
    weft_view view = wf_words(t, COUNT, 1);
    weft_graph *graph = NULL;
    uint32_t word = 0;
    weft_dry_run_end(t->queue);
    WF_OK(t, weft_dry_run_begin(t->queue));
    WF_REFUSED(t, weft_fill(t->queue, weft_slice(view.buffer, 4, SIZE), 0), WEFT_ERROR_INVALID, "");
    WF_REFUSED(t, weft_read(t->queue, weft_slice(view.buffer, 0, 4), &word), WEFT_ERROR_INVALID,
               "dry run");
    WF_REFUSED(t, weft_wait(t->queue), WEFT_ERROR_INVALID, "dry run");
    WF_REFUSED(t, weft_dry_run_begin(t->queue), WEFT_ERROR_INVALID, "dry run");
    WF_REFUSED(t, weft_graph_begin(t->queue), WEFT_ERROR_INVALID, "dry run");
    WF_REFUSED(t, weft_graph_end(t->queue, &graph), WEFT_ERROR_INVALID, "not recording");
    WF_REFUSED(t, weft_graph_last_call(t->queue, &(weft_call){0}), WEFT_ERROR_INVALID,
               "not recording");
    weft_dry_run_end(t->queue);

    WF_OK(t, weft_graph_begin(t->queue));
    WF_REFUSED(t, weft_dry_run_begin(t->queue), WEFT_ERROR_INVALID, "record");
    weft_dry_run_end(t->queue); /* which leaves a recording alone */
    WF_OK(t, weft_fill(t->queue, view, 2));
    WF_OK(t, weft_graph_replay(t->queue, wf_end_graph(t, t->queue)));
    wf_expect_filled(t, "result", view, 2);
    WF_OK(t, weft_dry_run_begin(wf_queue(t))); /* and the queue is released like that */
}

static void restore_dump_folder(void *earlier) {
    if (*(char *)earlier) {
        setenv("WEFT_DUMP", earlier, 1);
    } else {
        unsetenv("WEFT_DUMP");
    }
}

/* A folder in which whatever is compiled from now on leaves a file. */
static const char *watch_compiler(wf_test *t) {
    const char *earlier = getenv("WEFT_DUMP");
    wf_defer(t, restore_dump_folder, wf_text(t, "%s", earlier ? earlier : ""));
    const char *folder = wf_folder(t);
    setenv("WEFT_DUMP", folder, 1);
    return folder;
}

static size_t file_count(wf_test *t, const char *path) {
    DIR *folder = opendir(path);
    WF_EXPECT(t, folder);
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        count += entry->d_name[0] != '.';
    }
    closedir(folder);
    return count;
}

/* On a view that is not aligned, which needs a variant of its kernel on most devices. */
static weft_status count_up(weft_queue *queue, uint64_t size, void *buffer) {
    weft_array array = weft_elements(buffer, WEFT_TYPE_U32, 1, size);
    weft_operand operand = weft_input("x", array);
    return weft_map(queue, array, size < 100 ? "x + 7001 - 7000" : "x + 7002 - 7001", &operand, 1);
}

static void nothing_compiles_after_prepare(wf_test *t) {
    weft_buffer *buffer = wf_words(t, 1 + COUNT, 0).buffer;
    WF_OK(t, weft_prepare(t->queue, count_up, buffer, 1, COUNT));
    wf_expect_filled(t, "after preparing", weft_whole(buffer), 0);
    const char *folder = watch_compiler(t);
    uint32_t want[COUNT];
    for (uint32_t size = 1; size <= COUNT; size++) {
        WF_OK(t, count_up(t->queue, size, buffer));
        want[COUNT - size] = size;
    }
    wf_expect_exact(t, "counts", WEFT_TYPE_U32, weft_slice(buffer, 4, SIZE), want);
    WF_EQUAL(t, file_count(t, folder), 0);
    wf_kernel_from(t, numbered_kernels(t, 0));
    WF_EXPECT(t, file_count(t, folder) > 0);
}

static void prepare_passes_a_failure_on(wf_test *t) {
    weft_buffer *buffer = wf_words(t, COUNT, 0).buffer;
    WF_REFUSED(t, weft_prepare(t->queue, count_up, buffer, COUNT - 1, COUNT), WEFT_ERROR_INVALID,
               "map");
    wf_expect_usable(t);
}

const wf_case wf_ahead_cases[] = {
    WF_CASE(many_kernels),
    WF_CASE(many_kernels_fail_as_one),
    WF_CASE(dry_run_runs_nothing),
    WF_CASE(dry_run_refusals),
    WF_CASE(nothing_compiles_after_prepare),
    WF_CASE(prepare_passes_a_failure_on),
    {0},
};
