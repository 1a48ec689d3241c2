/* hiprtc and an OpenCL driver in one process, where each may bring a clang. The argument names the
 * one that starts. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft/weft.h>

static const weft_kernel_options options = {.source.code =
                                                "layout(local_size_x = 1) in;\n"
                                                "layout(binding = 0) buffer Data { uint word; };\n"
                                                "void main() { word += 7u; }\n"};

static void check(weft_status status) {
    if (status != WEFT_OK) {
        puts(weft_last_error());
        bool absent = status == WEFT_ERROR_NO_DEVICE || strstr(weft_last_error(), "no hiprtc");
        exit(absent ? 77 : EXIT_FAILURE);
    }
}

static void compile_for_hip(void) {
    void *code = NULL;
    size_t size = 0;
    check(weft_compile(&options, "hip", "gfx90a", &code, &size));
    weft_free(code);
}

static uint32_t run_on_opencl(void) {
    weft_device *device = NULL;
    weft_kernel *kernel = NULL;
    weft_buffer *buffer = NULL;
    uint32_t word = 0;
    check(weft_device_open("opencl", &device));
    weft_queue *queue = weft_device_queue(device);
    check(weft_kernel_create(device, &options, &kernel));
    check(weft_buffer_create(queue, sizeof word, NULL, &buffer));
    weft_binding binding = weft_bind(0, weft_whole(buffer));
    check(weft_dispatch(queue, kernel, weft_grid1(1),
                        &(weft_arguments){.bindings = &binding, .binding_count = 1}));
    check(weft_read(queue, weft_whole(buffer), &word));
    weft_buffer_release(buffer);
    weft_kernel_release(kernel);
    weft_device_release(device);
    return word;
}

static void *use_both(void *word) {
    compile_for_hip();
    *(uint32_t *)word = run_on_opencl();
    return NULL;
}

int main(int count, char **arguments) {
    if (count > 1 && strcmp(arguments[1], "hip") == 0) {
        compile_for_hip();
    }
    uint32_t word = run_on_opencl();
    compile_for_hip();
    weft_device_list *list = NULL;
    check(weft_list_devices(NULL, &list));
    weft_device_list_release(list);
    pthread_t other;
    uint32_t other_word = 0;
    if (pthread_create(&other, NULL, use_both, &other_word) == 0) {
        pthread_join(other, NULL);
    }
    return word == 7 && other_word == 7 ? EXIT_SUCCESS : EXIT_FAILURE;
}
