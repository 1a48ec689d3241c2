#include "tests/core/model.h"

#include <stdlib.h>

int model_setup(void **state) {
    static fixture current;
    model = (model_state){.memory_limit = 1ULL << 30};
    setenv("WEFT_CACHE_MIB", "0", 1);
    OK(weft_device_open("opencl", &current.device));
    current.queue = weft_device_queue(current.device);
    weft_kernel_options options = {.source.code = MODEL_KERNEL};
    OK(weft_kernel_create(current.device, &options, &current.kernel));
    *state = &current;
    return 0;
}

int model_teardown(void **state) {
    fixture *current = *state;
    weft_device_release(current->device);
    weft_kernel_release(current->kernel);
    assert_int_equal(model.allocated, 0);
    assert_int_equal(model.programs, 0);
    assert_int_equal(model.fences, 0);
    assert_int_equal(model.graphs, 0);
    return 0;
}

weft_buffer *model_buffer(weft_queue *queue, uint64_t size) {
    weft_buffer *buffer = NULL;
    OK(weft_buffer_create(queue, size, NULL, &buffer));
    return buffer;
}

weft_status model_dispatch(weft_queue *queue, weft_kernel *kernel, weft_view to, weft_view from,
                           uint32_t addend) {
    weft_binding bindings[] = {weft_bind(0, to), weft_bind(1, from)};
    weft_arguments arguments = {
        .bindings = bindings, .binding_count = 2, .push = &addend, .push_size = sizeof addend};
    return weft_dispatch(queue, kernel, weft_grid1(to.size / sizeof addend), &arguments);
}
