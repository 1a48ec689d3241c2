#include <stdio.h>
#include <weft/weft.h>

int main(void) {
    weft_kernel_options add = {.source.code = "layout(local_size_x = 64) in;\
        layout(binding = 0) buffer A { float a[]; }; layout(binding = 1) buffer B { float b[]; };\
        void main() { a[gl_GlobalInvocationID.x] += b[gl_GlobalInvocationID.x]; }"};
    float x[] = {1, 2, 3}, y[] = {10, 20, 30};
    weft_device *device; /* these objects live until the program ends */
    weft_kernel *kernel;
    weft_buffer *a, *b;
    weft_queue *queue = weft_device_open(NULL, &device) ? NULL : weft_device_queue(device);
    if (queue && !weft_kernel_create(device, &add, &kernel) &&
        !weft_buffer_create(queue, sizeof x, &(weft_buffer_options){.data = x}, &a) &&
        !weft_buffer_create(queue, sizeof y, &(weft_buffer_options){.data = y}, &b)) {
        weft_binding bindings[] = {weft_bind(0, weft_whole(a)), weft_bind(1, weft_whole(b))};
        weft_arguments arguments = {.bindings = bindings, .binding_count = 2};
        if (!weft_dispatch_threads(queue, kernel, weft_grid1(3), &arguments) &&
            !weft_read(queue, weft_whole(a), x)) {
            return printf("%g %g %g\n", x[0], x[1], x[2]) < 0;
        }
    }
    fprintf(stderr, "%s\n", weft_last_error());
    return 1;
}
