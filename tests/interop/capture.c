/* A host that captures a CUDA stream in the global mode, as PyTorch does. Weft must work on other
 * streams meanwhile, and refuse work on the captured one without harm to either side. */
#include "host.h"

#include <cuda_runtime_api.h>

enum { STEPS = 200 };

static const char source[] = "layout(local_size_x = 1) in;\n"
                             "layout(binding = 0) buffer Count { uint count; };\n"
                             "void main() { count++; }\n";

static uint32_t count_with_weft(void) {
    weft_device *device = NULL;
    weft_kernel *kernel = NULL;
    weft_buffer *buffer = NULL;
    uint32_t count = 0;
    CHECK(weft_device_open("cuda", &device));
    weft_queue *queue = weft_device_queue(device);
    CHECK(weft_kernel_create(device, &(weft_kernel_options){.source.code = source}, &kernel));
    CHECK(weft_buffer_create(queue, sizeof count, NULL, &buffer));
    weft_binding binding = weft_bind(0, weft_whole(buffer));
    weft_arguments arguments = {.bindings = &binding, .binding_count = 1};
    for (int i = 0; i < STEPS; i++) {
        CHECK(weft_dispatch(queue, kernel, weft_grid1(1), &arguments));
    }
    CHECK(weft_read(queue, weft_whole(buffer), &count));
    weft_buffer_release(buffer);
    weft_kernel_release(kernel);
    weft_device_release(device);
    return count;
}

static void refuse_on_shared_stream(cudaStream_t stream) {
    weft_device *device = NULL;
    weft_queue *queue = NULL;
    weft_kernel *kernel = NULL;
    weft_buffer *buffer = NULL;
    cudaGraph_t graph = NULL;
    uint32_t count = 0;
    size_t nodes = 0;
    CHECK(weft_device_open("cuda", &device));
    CHECK(weft_queue_wrap(device, stream, &queue));
    CHECK(weft_kernel_create(device, &(weft_kernel_options){.source.code = source}, &kernel));
    CHECK(weft_buffer_create(queue, sizeof count, NULL, &buffer));
    weft_binding binding = weft_bind(0, weft_whole(buffer));
    weft_arguments arguments = {.bindings = &binding, .binding_count = 1};
    for (int i = 0; i < STEPS; i++) {
        CHECK(weft_dispatch(queue, kernel, weft_grid1(1), &arguments));
    }
    CHECK(weft_native_barrier(queue, NULL, 0));
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CHECK(weft_dispatch(queue, kernel, weft_grid1(1), &arguments) != WEFT_ERROR_INVALID);
    CHECK(weft_read(queue, weft_whole(buffer), &count) != WEFT_ERROR_INVALID);
    CHECK(weft_wait(queue) != WEFT_ERROR_INVALID);
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphGetNodes(graph, NULL, &nodes));
    CHECK(nodes);
    CHECK(cudaGraphDestroy(graph));
    CHECK(weft_dispatch(queue, kernel, weft_grid1(1), &arguments));
    CHECK(weft_read(queue, weft_whole(buffer), &count));
    CHECK(count - (STEPS + 1));
    weft_buffer_release(buffer);
    weft_kernel_release(kernel);
    weft_queue_release(queue);
    weft_device_release(device);
}

int main(void) {
    cudaStream_t stream = NULL;
    cudaGraph_t graph = NULL;
    if (cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) != cudaSuccess) {
        puts("no CUDA device");
        return HOST_SKIP;
    }
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CHECK(count_with_weft() - STEPS);
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
    CHECK(cudaThreadExchangeStreamCaptureMode(&mode));
    CHECK(mode != cudaStreamCaptureModeGlobal);
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphDestroy(graph));
    refuse_on_shared_stream(stream);
    CHECK(cudaStreamDestroy(stream));
    puts("passed");
    return 0;
}
