// The common calls of CUDA's and HIP's runtimes, for host code that stands beside kernels. That code
// is parsed and never compiled, so these are only declared, and take any arguments.
#pragma once

#ifdef __HIPCC__
#define WEFT_API(name) hip##name
#define hipDeviceProp_t hipDeviceProp
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(name) name
#define hipLaunchKernelGGL(kernel, grid, block, shared, stream, ...)                               \
    kernel<<<grid, block, shared, stream>>>(__VA_ARGS__)
#else
#define WEFT_API(name) cuda##name
#define CUDART_VERSION 12000
#define CUDA_VERSION 12000
#endif

typedef enum WEFT_API(Error) { WEFT_API(Success) } WEFT_API(Error_t);
typedef struct __weft_stream *WEFT_API(Stream_t);
typedef struct __weft_event *WEFT_API(Event_t);
typedef struct WEFT_API(Array) *WEFT_API(Array_t);
typedef struct WEFT_API(MipmappedArray) *WEFT_API(MipmappedArray_t);
typedef struct __weft_memory *WEFT_API(ExternalMemory_t);
typedef struct __weft_semaphore *WEFT_API(ExternalSemaphore_t);
enum WEFT_API(ResourceType) : int;
enum WEFT_API(MemAllocationHandleType) : int;
struct WEFT_API(Extent) { size_t width, height, depth; };
struct WEFT_API(PitchedPtr) { void *ptr; size_t pitch, xsize, ysize; };
struct WEFT_API(ChannelFormatDesc) { int x, y, z, w, f; };
struct WEFT_API(IpcMemHandle_t) { char reserved[64]; };
struct WEFT_API(IpcEventHandle_t) { char reserved[64]; };

enum WEFT_API(MemcpyKind) {
    WEFT_API(MemcpyHostToHost),
    WEFT_API(MemcpyHostToDevice),
    WEFT_API(MemcpyDeviceToHost),
    WEFT_API(MemcpyDeviceToDevice),
    WEFT_API(MemcpyDefault),
};

struct WEFT_API(DeviceProp) {
    char name[256];
    size_t totalGlobalMem, sharedMemPerBlock;
    int major, minor, multiProcessorCount, warpSize, maxThreadsPerBlock;
    int maxThreadsPerMultiProcessor, maxThreadsDim[3], maxGridSize[3];
};

#define WEFT_CALL(name) WEFT_API(Error_t) WEFT_API(name)(...);
WEFT_CALL(Malloc) WEFT_CALL(MallocManaged) WEFT_CALL(MallocHost) WEFT_CALL(MallocPitch)
WEFT_CALL(HostAlloc) WEFT_CALL(HostMalloc) WEFT_CALL(Free) WEFT_CALL(FreeHost) WEFT_CALL(HostFree)
WEFT_CALL(Memcpy) WEFT_CALL(MemcpyAsync) WEFT_CALL(Memcpy2D) WEFT_CALL(MemcpyToSymbol)
WEFT_CALL(MemcpyFromSymbol) WEFT_CALL(Memset) WEFT_CALL(MemsetAsync) WEFT_CALL(MemPrefetchAsync)
WEFT_CALL(GetDevice) WEFT_CALL(SetDevice) WEFT_CALL(GetDeviceCount) WEFT_CALL(GetDeviceProperties)
WEFT_CALL(DeviceSynchronize) WEFT_CALL(DeviceReset) WEFT_CALL(GetLastError)
WEFT_CALL(PeekAtLastError) WEFT_CALL(StreamCreate) WEFT_CALL(StreamDestroy)
WEFT_CALL(StreamSynchronize) WEFT_CALL(StreamWaitEvent) WEFT_CALL(EventCreate)
WEFT_CALL(EventDestroy) WEFT_CALL(EventRecord) WEFT_CALL(EventSynchronize)
WEFT_CALL(EventElapsedTime) WEFT_CALL(MemGetInfo)
#undef WEFT_CALL

const char *WEFT_API(GetErrorString)(...), *WEFT_API(GetErrorName)(...);

// clang makes a call of this from <<<...>>>.
int cudaConfigureCall(dim3, dim3, size_t = 0, WEFT_API(Stream_t) = nullptr);
#undef WEFT_API
