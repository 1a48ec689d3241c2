#include "weigh.h"

#include <stdio.h>

static weft_status run(weft_device *device, weft_kernel **kernel, weft_buffer **out) {
    weft_queue *queue = weft_device_queue(device);
    weft_kernel_options options = weigh_kernel();
    float y[5];
    if (weft_kernel_create(device, &options, kernel) ||
        weft_buffer_create(queue, sizeof y, NULL, out)) {
        return WEFT_ERROR_INVALID;
    }
    weigh_push push = {.signed_ = -1,
                       .position = {0, 0, 2},
                       .weights_1 = 3,
                       .turn_1_0 = 4,
                       .light_power_at_96 = 7,
                       .light_power_at_112 = 2};
    weft_binding binding = weft_bind(0, weft_whole(*out));
    weft_arguments arguments = {
        .bindings = &binding, .binding_count = 1, .push = &push, .push_size = sizeof push};
    if (weft_dispatch(queue, *kernel, weft_grid1(1), &arguments) ||
        weft_read(queue, binding.view, y)) {
        return WEFT_ERROR_INVALID;
    }
    printf("%g %g %g %g %g\n", y[0], y[1], y[2], y[3], y[4]);
    return WEFT_OK;
}

int main(void) {
    weft_device *device = NULL;
    weft_kernel *kernel = NULL;
    weft_buffer *out = NULL;
    bool failed = weft_device_open(NULL, &device) || run(device, &kernel, &out);
    if (failed) {
        fprintf(stderr, "%s\n", weft_last_error());
    }
    weft_buffer_release(out);
    weft_kernel_release(kernel);
    weft_device_release(device);
    return failed;
}
