/* The WebGPU backend with the submit thread that it has on a GPU, made to lag behind the caller. */
#include "backends/webgpu/batch.h"
#include "base/platform.h"
#include "core/device/device.h"
#include "tests/ok.h"

enum { LAG_NS = 1000000 };

static wf_wg_library real;
static const wf_wg_device *backend;

static WGPUComputePassEncoder begin_pass_late(WGPUCommandEncoder encoder,
                                              const WGPUComputePassDescriptor *descriptor) {
    if (backend->submit_thread.running &&
        pthread_equal(pthread_self(), backend->submit_thread.thread)) {
        wf_sleep_ns(LAG_NS);
    }
    return real.CommandEncoderBeginComputePass(encoder, descriptor);
}

static weft_device *open_with_slow_helper(void) {
    weft_device *device = NULL;
    OK(weft_device_open("webgpu", &device));
    ((wf_wg_device *)device->handle)->cpu = false;
    wf_wg_submit_thread_init((wf_wg_device *)device->handle, false);
    backend = (wf_wg_device *)device->handle;
    real = wf_wg;
    wf_wg.CommandEncoderBeginComputePass = begin_pass_late;
    return device;
}

/* New views push out the bind groups of a few that every batch uses. */
static void bind_groups_outlast_earlier_batches(void **state) {
    (void)state;
    enum { VIEWS = 3 * WF_WG_GROUPS, FAVOURITES = 32, STRIDE = 64 };
    static uint32_t counts[VIEWS][STRIDE];
    const weft_kernel_options options = {.source.code =
                                             "layout(local_size_x = 1) in;\n"
                                             "layout(binding = 0) buffer B { uint count; };\n"
                                             "void main() { count++; }\n"};
    weft_device *device = open_with_slow_helper();
    weft_queue *queue = weft_device_queue(device);
    weft_kernel *kernel = NULL;
    weft_buffer *buffer = NULL;
    OK(weft_kernel_create(device, &options, &kernel));
    OK(weft_buffer_create(queue, sizeof counts, NULL, &buffer));
    for (size_t step = 0; step < (size_t)2 * VIEWS; step++) {
        size_t n = step / 2 % (step % 2 ? FAVOURITES : VIEWS);
        weft_binding binding = weft_bind(0, weft_slice(buffer, n * sizeof *counts, sizeof *counts));
        OK(weft_dispatch(queue, kernel, weft_grid1(1),
                         &(weft_arguments){.bindings = &binding, .binding_count = 1}));
    }
    OK(weft_read(queue, weft_whole(buffer), counts));
    for (size_t n = 0; n < VIEWS; n++) {
        assert_int_equal(counts[n][0], 1 + (n < FAVOURITES ? VIEWS / FAVOURITES : 0));
    }
    weft_buffer_release(buffer);
    weft_kernel_release(kernel);
    weft_device_release(device);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(bind_groups_outlast_earlier_batches)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
