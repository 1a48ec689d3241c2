/* Passes data from the host's API to Weft, back, and to Weft again, with no wait in between. */
#include "host.h"

enum { ROUNDS = 3, STEPS = 50, GROUP = 64 };

static const char source[] = "#version 450\n"
                             "layout(local_size_x = 64) in;\n"
                             "layout(binding = 0) buffer Values { float values[]; };\n"
                             "void main() { values[gl_GlobalInvocationID.x] += 1.0; }\n";

static void count_up(weft_queue *queue, weft_kernel *kernel, weft_view view) {
    weft_binding binding = weft_bind(0, view);
    weft_arguments arguments = {.bindings = &binding, .binding_count = 1};
    for (int i = 0; i < STEPS; i++) {
        CHECK(weft_dispatch(queue, kernel, weft_grid1(HOST_FLOATS / GROUP), &arguments));
    }
}

static void copy_natively(weft_queue *queue, weft_view to, weft_view from) {
    const weft_view views[] = {to, from};
    weft_native_buffer target;
    weft_native_buffer origin;
    CHECK(weft_buffer_native(to, &target));
    CHECK(weft_buffer_native(from, &origin));
    CHECK(weft_native_barrier(queue, views, 2));
    host_copy(&target, &origin);
    CHECK(weft_native_barrier(queue, views, 2));
}

int main(void) {
    host program = {0};
    host_open(&program);
    weft_device *device = NULL;
    weft_queue *shared = NULL;
    weft_buffer *theirs = NULL;
    weft_buffer *ours = NULL;
    weft_kernel *kernel = NULL;
    CHECK(weft_device_wrap(program.backend, &program.device, &device));
    weft_features features = weft_device_get_info(device)->features;
    CHECK((~features & program.offered) || (features & program.withheld));
    CHECK(weft_kernel_create(device, &(weft_kernel_options){.source.code = source}, &kernel));
    CHECK(weft_queue_wrap(device, program.queue, &shared));
    CHECK(weft_buffer_wrap(shared, &program.buffer, &theirs));
    weft_queue *own = weft_device_queue(device);
    CHECK(weft_buffer_create(own, HOST_SIZE, NULL, &ours));

    for (int round = 0; round < ROUNDS; round++) {
        count_up(round % 2 ? own : shared, kernel, weft_whole(theirs));
        copy_natively(shared, weft_whole(ours), weft_whole(theirs));
        count_up(round % 2 ? shared : own, kernel, weft_whole(ours));
        copy_natively(shared, weft_whole(theirs), weft_whole(ours));
    }
    static float values[HOST_FLOATS];
    CHECK(weft_read(own, weft_whole(theirs), values));
    for (int i = 0; i < HOST_FLOATS; i++) {
        CHECK(values[i] - (1 + 2 * ROUNDS * STEPS));
    }

    weft_kernel_release(kernel);
    weft_buffer_release(ours);
    weft_buffer_release(theirs);
    weft_queue_release(shared);
    weft_device_release(device);
    host_close();
    puts("passed");
    return 0;
}
