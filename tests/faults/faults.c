/* Runs one program again and again, with each call of the backend and then each host allocation
 * failing in turn. It must report the failure or give the right result, and leave nothing behind.
 * Usage: test_faults BACKEND */
#include "tests/faults/failing.h"

#include "base/error.h"

#include <weft/ops.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { COUNT = 64 };

static const char source[] = "#include \"factor.glsl\"\n"
                             "layout(local_size_x = 64) in;\n"
                             "layout(binding = 0) buffer B { uint b[]; };\n"
                             "layout(push_constant) uniform P { uint addend; };\n"
                             "void main() { uint i = gl_GlobalInvocationID.x;\n"
                             "              b[i] = b[i] * FACTOR + addend; }\n";

static const char *backend;

typedef struct program {
    weft_device *device;
    weft_queue *second;
    weft_kernel *kernel;
    weft_buffer *data, *copy;
    weft_graph *graph;
    weft_event *start, *end;
    uint32_t words[COUNT];
    uint32_t total;
} program;

static weft_status scale(program *p, weft_queue *queue, uint32_t addend) {
    weft_binding binding = weft_bind(0, weft_whole(p->data));
    weft_arguments arguments = {
        .bindings = &binding, .binding_count = 1, .push = &addend, .push_size = sizeof addend};
    return weft_dispatch(queue, p->kernel, weft_grid1(1), &arguments);
}

static weft_status set_up(program *p) {
    weft_source header = {.path = "factor.glsl", .code = "#define FACTOR 2"};
    weft_kernel_options options = {.source.code = source, .headers = &header, .header_count = 1};
    WF_TRY(weft_device_open(backend, &p->device));
    weft_queue *queue = weft_device_queue(p->device);
    WF_TRY(weft_queue_create(p->device, &p->second));
    WF_TRY(weft_kernel_create(p->device, &options, &p->kernel));
    WF_TRY(weft_buffer_create(queue, sizeof p->words, NULL, &p->data));
    WF_TRY(weft_buffer_create(queue, 2 << 20, NULL, &p->copy));
    WF_TRY(weft_buffer_set_label(p->data, "data"));
    WF_TRY(weft_graph_begin(queue));
    WF_TRY(scale(p, queue, 1));
    WF_TRY(weft_copy(queue, weft_slice(p->copy, 0, sizeof p->words), weft_whole(p->data)));
    return weft_graph_end(queue, &p->graph);
}

static weft_status compute(program *p) {
    weft_queue *queue = weft_device_queue(p->device);
    const weft_event_options timed = {.timed = true};
    const uint32_t ten = 10;
    weft_memory_usage usage;
    double seconds = 0;
    WF_TRY(weft_event_record(queue, &timed, &p->start));
    WF_TRY(scale(p, queue, 3));
    WF_TRY(weft_write(queue, weft_slice(p->data, 0, sizeof ten), &ten));
    WF_TRY(weft_graph_replay(p->second, p->graph));
    WF_TRY(weft_graph_set_push(p->graph, 0, &ten, sizeof ten));
    WF_TRY(weft_graph_replay(queue, p->graph));
    WF_TRY(weft_event_record(queue, &timed, &p->end));
    WF_TRY(weft_read_async(p->second, weft_slice(p->copy, 0, sizeof p->words), p->words));
    weft_array sum = weft_elements(p->copy, WEFT_TYPE_U32, COUNT, 1);
    WF_TRY(weft_reduce(queue, sum, weft_elements(p->data, WEFT_TYPE_U32, 0, COUNT), NULL));
    WF_TRY(weft_read(queue, sum.view, &p->total));
    WF_TRY(weft_wait(p->second));
    WF_TRY(weft_event_elapsed(p->start, p->end, &seconds));
    WF_TRY(weft_device_trim(p->device));
    WF_TRY(weft_device_memory(p->device, &usage));
    return scale(p, queue, 0); /* in flight while all is released */
}

/* Returns whether the planned failure came. */
static bool run(_Atomic long *countdown, long failing_call, weft_status status) {
    program p = {0};
    faults.status = status;
    faults.calls_left = faults.allocations_left = -1;
    *countdown = failing_call;
    wf_set_error("%s", "");
    weft_status result = set_up(&p);
    result = result == WEFT_OK ? compute(&p) : result;
    if (result == WEFT_OK) {
        assert_int_equal(p.words[0], (10 * 2 + 1) * 2 + 10);
        assert_int_equal(p.words[COUNT - 1], (3 * 2 + 1) * 2 + 10);
        assert_int_equal(p.total, p.words[0] + (COUNT - 1) * p.words[1]);
    } else if (*countdown > 0 ||
               !(strstr(weft_last_error(), "planted") || strstr(weft_last_error(), "memory"))) {
        fail_msg("with call %ld failing, status %d: %s", failing_call, result, weft_last_error());
    }
    if (result == WEFT_ERROR_DEVICE_LOST && p.device) {
        assert_int_equal(weft_wait(weft_device_queue(p.device)), WEFT_ERROR_DEVICE_LOST);
    }
    weft_device_release(p.device);
    weft_kernel_release(p.kernel);
    weft_buffer_release(p.data);
    weft_buffer_release(p.copy);
    weft_graph_release(p.graph);
    weft_event_release(p.start);
    weft_event_release(p.end);
    weft_queue_release(p.second);
    assert_int_equal(faults.objects, 0);
    return *countdown <= 0;
}

static void fail_each(_Atomic long *countdown, weft_status status, long at_least) {
    long call = 1;
    while (run(countdown, call, status)) {
        call++;
    }
    print_message("%ld calls failed in turn\n", call - 1);
    assert_true(call > at_least);
}

static void backend_calls_run_out_of_memory(void **state) {
    (void)state;
    fail_each(&faults.calls_left, WEFT_ERROR_OUT_OF_MEMORY, 30);
}

static void backend_calls_lose_the_device(void **state) {
    (void)state;
    fail_each(&faults.calls_left, WEFT_ERROR_DEVICE_LOST, 30);
}

static void host_allocations_fail(void **state) {
    (void)state;
    fail_each(&faults.allocations_left, WEFT_OK, 60);
}

/* ---- Large downloads ---- */

/* Some backends copy this in pieces, and the C library unmaps it when it is freed. */
enum { LARGE_SIZE = 40 << 20, MARKER = 0x5A };

typedef struct download {
    weft_device *device;
    weft_queue *queue;
    weft_buffer *to, *from;
} download;

static download prepare_download(void) {
    const weft_buffer_options host = {.memory = WEFT_MEMORY_HOST, .uninitialized = true};
    download made = {0};
    faults.calls_left = faults.allocations_left = -1;
    assert_int_equal(weft_device_open(backend, &made.device), WEFT_OK);
    made.queue = weft_device_queue(made.device);
    assert_int_equal(weft_buffer_create(made.queue, LARGE_SIZE, &host, &made.to), WEFT_OK);
    assert_int_equal(weft_buffer_create(made.queue, LARGE_SIZE, NULL, &made.from), WEFT_OK);
    return made;
}

static weft_status start_download(const download *job) {
    return weft_copy(job->queue, weft_whole(job->to), weft_whole(job->from));
}

static void release_download(const download *job) {
    weft_buffer_release(job->to);
    weft_buffer_release(job->from);
    weft_device_release(job->device);
    assert_int_equal(faults.objects, 0);
}

static void a_refused_download_writes_nothing_later(void **state) {
    (void)state;
    download job = prepare_download();
    char *bytes = NULL;
    assert_int_equal(weft_wait(job.queue), WEFT_OK);
    faults.allocations_left = 3;
    weft_status status = start_download(&job);
    faults.allocations_left = -1;
    assert_true(status == WEFT_OK || status == WEFT_ERROR_OUT_OF_MEMORY);
    assert_int_equal(weft_buffer_map(job.to, (void **)&bytes), WEFT_OK);
    bytes[0] = MARKER;
    assert_int_equal(weft_fill(job.queue, weft_slice(job.from, 0, 4), 0), WEFT_OK);
    assert_int_equal(weft_wait(job.queue), WEFT_OK);
    assert_int_equal(bytes[0], MARKER);
    release_download(&job);
}

static void a_device_closes_over_a_download_that_it_cannot_await(void **state) {
    (void)state;
    download job = prepare_download();
    assert_int_equal(start_download(&job), WEFT_OK);
    faults.status = WEFT_ERROR_DEVICE_LOST;
    faults.calls_left = 1;
    assert_int_equal(weft_wait(job.queue), WEFT_ERROR_DEVICE_LOST);
    release_download(&job);
}

/* Staging memory that grew with each would take at least ten allocations a download. */
static void downloads_with_no_wait_reuse_their_memory(void **state) {
    (void)state;
    enum { DOWNLOADS = 16, MAX_ALLOCATIONS = 100 };
    download job = prepare_download();
    faults.allocations_left = MAX_ALLOCATIONS;
    for (int i = 0; i < DOWNLOADS; i++) {
        assert_int_equal(start_download(&job), WEFT_OK);
    }
    faults.allocations_left = -1;
    release_download(&job);
}

/* ---- The compiler ---- */

/* The first program takes its kernels from the cache, so the compiler gets a turn of its own. */
static void host_allocations_fail_in_the_compiler(void **state) {
    (void)state;
    weft_source header = {.path = "factor.glsl", .code = "#define FACTOR 2"};
    weft_kernel_options options = {.source.code = source, .headers = &header, .header_count = 1};
    setenv("WEFT_CACHE_MIB", "0", 1);
    char *expected = NULL;
    size_t size = 0;
    faults.allocations_left = -1;
    assert_int_equal(weft_compile(&options, "opencl", NULL, (void **)&expected, &size), WEFT_OK);
    for (long call = 1; faults.allocations_left <= 0; call++) {
        char *code = NULL;
        faults.allocations_left = call;
        weft_status status = weft_compile(&options, "opencl", NULL, (void **)&code, &size);
        if (status == WEFT_OK ? strcmp(code, expected) != 0 : status != WEFT_ERROR_OUT_OF_MEMORY) {
            fail_msg("with allocation %ld failing, status %d: %s", call, status, weft_last_error());
        }
        weft_free(code);
    }
    faults.allocations_left = -1;
    weft_free(expected);
}

int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(backend_calls_run_out_of_memory),
        cmocka_unit_test(backend_calls_lose_the_device),
        cmocka_unit_test(host_allocations_fail),
        cmocka_unit_test(a_refused_download_writes_nothing_later),
        cmocka_unit_test(a_device_closes_over_a_download_that_it_cannot_await),
        cmocka_unit_test(downloads_with_no_wait_reuse_their_memory),
        cmocka_unit_test(host_allocations_fail_in_the_compiler),
    };
    backend = count > 1 ? arguments[1] : "vulkan";
    wrap_backend(backend);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
