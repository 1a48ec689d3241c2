/* A host on the CUDA runtime, which copies with cuBLAS. With INTEROP_DEFAULT_STREAM set, it has no
 * stream of its own. */
#include "host.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

static cudaStream_t stream;
static cublasHandle_t blas;
static float *memory;

void host_open(host *self) {
    static float ones[HOST_FLOATS];
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0) {
        puts("no CUDA device");
        exit(HOST_SKIP);
    }
    for (int i = 0; i < HOST_FLOATS; i++) {
        ones[i] = 1;
    }
    if (!getenv("INTEROP_DEFAULT_STREAM")) {
        CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    }
    CHECK(cublasCreate(&blas));
    CHECK(cublasSetStream(blas, stream));
    CHECK(cudaMalloc((void **)&memory, HOST_SIZE + sizeof *memory));
    CHECK(cudaMemcpyAsync(memory + 1, ones, HOST_SIZE, cudaMemcpyHostToDevice, stream));
    *self = (host){
        .backend = "cuda",
        .queue = stream ? (void *)stream : WEFT_DEFAULT_STREAM,
        .buffer = {.address = (uintptr_t)(memory + 1), .size = HOST_SIZE},
    };
}

static float *floats_of(const weft_native_buffer *buffer) {
    union {
        uint64_t address;
        float *pointer;
    } start = {buffer->address};
    return start.pointer;
}

void host_copy(const weft_native_buffer *to, const weft_native_buffer *from) {
    CHECK(cublasScopy(blas, HOST_FLOATS, floats_of(from), 1, floats_of(to), 1));
}

void host_close(void) {
    CHECK(cudaStreamSynchronize(stream));
    CHECK(cudaFree(memory));
    CHECK(cublasDestroy(blas));
    CHECK(stream ? cudaStreamDestroy(stream) : cudaSuccess);
}
