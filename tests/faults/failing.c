#include "tests/faults/failing.h"

#include "backends/backend.h"
#include "base/platform.h"

#include <string.h>

fault_plan faults;

/* ---- Host memory ---- */

#define WRAP_ALLOCATOR(type, name, parameters, ...)                                                \
    type real_##name parameters __asm__("__real_" #name);                                          \
    type failing_##name parameters __asm__("__wrap_" #name);                                       \
    type failing_##name parameters {                                                               \
        return --faults.allocations_left == 0 ? NULL : real_##name(__VA_ARGS__);                   \
    }

WRAP_ALLOCATOR(void *, malloc, (size_t size), size)
WRAP_ALLOCATOR(void *, calloc, (size_t count, size_t size), count, size)
WRAP_ALLOCATOR(void *, realloc, (void *memory, size_t size), memory, size)
WRAP_ALLOCATOR(void *, aligned_alloc, (size_t alignment, size_t size), alignment, size)
WRAP_ALLOCATOR(char *, strdup, (const char *text), text)

/* ---- The backend ---- */

/* The linker gives the core these tables for the real ones. A build may lack some backends. */
#define BACKENDS(X) X(vulkan) X(opencl) X(gles) X(webgpu)
#define TABLES(name)                                                                               \
    extern const wf_backend real_##name __asm__("__real_wf_" #name "_backend")                     \
        __attribute__((weak));                                                                     \
    wf_backend wrapped_##name __asm__("__wrap_wf_" #name "_backend");
BACKENDS(TABLES)

static const wf_backend *real;

/* `made` is how many objects a successful call adds. */
#define FAILING(name, made, parameters, ...)                                                       \
    static weft_status name parameters {                                                           \
        if (--faults.calls_left == 0) {                                                            \
            return wf_fail(faults.status, "planted in " #name);                                    \
        }                                                                                          \
        weft_status status = real->name(__VA_ARGS__);                                              \
        faults.objects += status == WEFT_OK ? (made) : 0;                                          \
        return status;                                                                             \
    }

#define DESTROYING(name, parameters, ...)                                                          \
    static void name parameters {                                                                  \
        real->name(__VA_ARGS__);                                                                   \
        faults.objects--;                                                                          \
    }

/* clang-format off */
FAILING(enumerate, 0, (wf_bytes *a), a)
FAILING(device_open, 1, (const weft_device_info *a, wf_traits *b, wf_device **c), a, b, c)
FAILING(memory_allocate, 1, (wf_device *a, weft_memory b, uint64_t c, wf_memory *d), a, b, c, d)
FAILING(memory_available, 0, (wf_device *a, uint64_t *b), a, b)
FAILING(program_create, 1, (wf_device *a, const wf_program_desc *b, wf_bytes *c, wf_signature *d,
                            wf_program **e), a, b, c, d, e)
FAILING(queue_create, 1, (wf_device *a, wf_queue **b), a, b)
FAILING(enqueue, 0, (wf_queue *a, const wf_command *b), a, b)
FAILING(submit, 0, (wf_queue *a), a)
FAILING(signal, 1, (wf_queue *a, bool b, wf_fence **c), a, b, c)
FAILING(await, 0, (wf_queue *a, wf_fence *b), a, b)
FAILING(fence_poll, 0, (wf_device *a, wf_fence *b), a, b)
FAILING(fence_block, 0, (wf_device *a, wf_fence *b), a, b)
FAILING(fence_elapsed, 0, (wf_device *a, wf_fence *b, wf_fence *c, double *d), a, b, c, d)
FAILING(graph_create, 1, (wf_device *a, const wf_command *b, size_t c, wf_graph **d), a, b, c, d)
FAILING(graph_launch, 0, (wf_queue *a, wf_graph *b), a, b)
DESTROYING(device_close, (wf_device *a), a)
DESTROYING(memory_free, (wf_device *a, const wf_memory *b), a, b)
DESTROYING(program_destroy, (wf_device *a, wf_program *b), a, b)
DESTROYING(queue_destroy, (wf_queue *a), a)
DESTROYING(fence_release, (wf_device *a, wf_fence *b), a, b)
DESTROYING(graph_destroy, (wf_device *a, wf_graph *b), a, b)
/* clang-format on */

/* The core would poll a backend that cannot block, an unknown number of times. */
static weft_status block_by_polling(wf_device *device, wf_fence *fence) {
    weft_status status = fence_poll(device, fence);
    while (status == WEFT_TIMEOUT) {
        wf_sleep_ns(20000);
        status = real->fence_poll(device, fence);
    }
    return status;
}

void wrap_backend(const char *name) {
#define PAIR(name) {&real_##name, &wrapped_##name},
    const struct {
        const wf_backend *real;
        wf_backend *wrapped;
    } pairs[] = {BACKENDS(PAIR)};
    wf_backend *table = NULL;
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        *pairs[i].wrapped = pairs[i].real ? *pairs[i].real : (wf_backend){.name = ""};
        if (strcmp(pairs[i].wrapped->name, name) == 0) {
            real = pairs[i].real;
            table = pairs[i].wrapped;
        }
    }
    if (!table) {
        return;
    }
#define WRAP(member) table->member = real->member ? (member) : NULL
    WRAP(enumerate);
    WRAP(device_open);
    WRAP(device_close);
    WRAP(memory_allocate);
    WRAP(memory_free);
    WRAP(memory_available);
    WRAP(program_create);
    WRAP(program_destroy);
    WRAP(queue_create);
    WRAP(queue_destroy);
    WRAP(enqueue);
    WRAP(submit);
    WRAP(signal);
    WRAP(await);
    WRAP(fence_poll);
    WRAP(fence_elapsed);
    WRAP(fence_release);
    WRAP(graph_create);
    WRAP(graph_launch);
    WRAP(graph_destroy);
    table->fence_block = real->fence_block ? fence_block : block_by_polling;
}
