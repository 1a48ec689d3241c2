/* On the stand-in for CUDA: a queue refuses work while its stream is being captured, and takes work
 * again afterwards, while a native dispatch is never refused. tests/interop/capture.c checks the
 * same on a real driver. */
#include "tests/interop/host.h"

#include <string.h>

static void expect_refusal(weft_status status) {
    CHECK(status != WEFT_ERROR_INVALID || !strstr(weft_last_error(), "being captured"));
}

int main(void) {
    static const weft_kernel_options options = {
        .source.code = "layout(local_size_x = 1) in; layout(binding = 0) buffer B { uint n; };"
                       "void main() { n++; }"};
    int capturing = 0;
    weft_device *device = NULL;
    weft_queue *queue = NULL;
    weft_kernel *kernel = NULL;
    weft_buffer *buffer = NULL;
    weft_event *event = NULL;
    if (weft_device_open("cuda", &device) != WEFT_OK) {
        puts(weft_last_error());
        return strstr(weft_last_error(), "no NVRTC") ? HOST_SKIP : EXIT_FAILURE;
    }
    CHECK(weft_queue_wrap(device, &capturing, &queue));
    CHECK(weft_kernel_create(device, &options, &kernel));
    CHECK(weft_buffer_create(queue, 4, NULL, &buffer));
    weft_binding binding = weft_bind(0, weft_whole(buffer));
    const weft_arguments arguments = {.bindings = &binding, .binding_count = 1};
    CHECK(weft_native_barrier(queue, NULL, 0));

    capturing = 1;
    expect_refusal(weft_dispatch(queue, kernel, weft_grid1(1), &arguments));
    expect_refusal(weft_fill(queue, weft_whole(buffer), 0));
    expect_refusal(weft_event_record(queue, NULL, &event));
    expect_refusal(weft_native_barrier(queue, NULL, 0));
    expect_refusal(weft_wait(queue));
    weft_native_buffer native;
    CHECK(weft_buffer_native(weft_whole(buffer), &native));
    CHECK(weft_dispatch_native(&capturing, kernel, weft_grid1(1), &arguments) !=
          WEFT_ERROR_INVALID);
    binding.view = weft_slice(NULL, native.address, native.size);
    CHECK(weft_dispatch_native(&capturing, kernel, weft_grid1(1), &arguments));
    binding.view = weft_whole(buffer);
    capturing = 0;

    CHECK(weft_dispatch(queue, kernel, weft_grid1(1), &arguments));
    CHECK(weft_wait(queue));
    weft_buffer_release(buffer);
    weft_kernel_release(kernel);
    weft_queue_release(queue);
    weft_device_release(device);
    return EXIT_SUCCESS;
}
