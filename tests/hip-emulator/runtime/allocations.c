/* Device memory is the host's own, so a device address is a pointer. The regions that kernels may
 * access are kept in a search tree. */
#include "runtime/runtime.h"

#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Only so much of an allocation is poisoned, since a large one may never be touched. */
enum { MAX_POISONED = 4 << 20 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *regions;
static atomic_size_t used[2]; /* of the device's memory, and of the host's */

/* Regions that overlap are equal. */
static int compare_regions(const void *first, const void *second) {
    const region *a = first, *b = second;
    return a->start < b->start ? -(b->start - a->start >= a->size) : a->start - b->start >= b->size;
}

bool add_region(region added) {
    region *node = malloc(sizeof *node);
    if (!node) {
        return false;
    }
    *node = added;
    pthread_mutex_lock(&lock);
    bool stored = tsearch(node, &regions, compare_regions);
    pthread_mutex_unlock(&lock);
    if (!stored) {
        free(node);
    }
    return stored; // NOLINT(clang-analyzer-unix.Malloc): the tree holds it
}

void remove_region(u64 start) {
    region key = {.start = start, .size = 1};
    pthread_mutex_lock(&lock);
    region **found = tfind(&key, &regions, compare_regions), *node = found ? *found : NULL;
    tdelete(&key, &regions, compare_regions);
    pthread_mutex_unlock(&lock);
    free(node);
}

bool find_region(u64 address, region *found) {
    region key = {.start = address, .size = 1};
    pthread_mutex_lock(&lock);
    region **node = tfind(&key, &regions, compare_regions);
    if (node) {
        *found = **node;
    }
    pthread_mutex_unlock(&lock);
    return node;
}

/* A page that belongs to no region follows each allocation, so that an overrun meets no other. */
static size_t mapped_size(size_t size) {
    return size + 4096;
}

static hipError_t allocate(void **result, size_t size, bool on_host) {
    *result = NULL;
    if (size == 0 || size > MEMORY_SIZE) {
        return size ? hipErrorOutOfMemory : hipSuccess;
    }
    void *start = MAP_FAILED;
    if (atomic_fetch_add(&used[on_host], size) + size <= MEMORY_SIZE) {
        start = mmap(NULL, mapped_size(size), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    }
    if (start == MAP_FAILED || !add_region((region){(uintptr_t)start, size, on_host})) {
        used[on_host] -= size;
        return hipErrorOutOfMemory;
    }
    *result = memset(start, POISON_BYTE, size < MAX_POISONED ? size : MAX_POISONED);
    return hipSuccess;
}

/* As in HIP, this waits for every stream. */
static hipError_t release(void *start, bool on_host) {
    region found;
    if (!find_region((uintptr_t)start, &found) || found.start != (uintptr_t)start ||
        found.on_host != on_host) {
        return start ? hipErrorInvalidValue : hipSuccess;
    }
    hipError_t error = hipDeviceSynchronize();
    remove_region(found.start);
    munmap(start, mapped_size(found.size));
    used[on_host] -= found.size;
    return error;
}

hipError_t hipMalloc(void **ptr, size_t size) {
    return allocate(ptr, size, false);
}

hipError_t hipFree(void *ptr) {
    return release(ptr, false);
}

hipError_t hipHostMalloc(void **ptr, size_t size, unsigned flags) {
    (void)flags;
    return allocate(ptr, size, true);
}

hipError_t hipHostFree(void *ptr) {
    return release(ptr, true);
}

hipError_t hipHostGetDevicePointer(void **devPtr, void *hstPtr, unsigned flags) {
    region found;
    *devPtr = hstPtr;
    bool known = find_region((uintptr_t)hstPtr, &found) && found.on_host;
    return known && !flags ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipPointerGetAttribute(void *data, hipPointer_attribute attribute, hipDeviceptr_t ptr) {
    region found;
    if (attribute != HIP_POINTER_ATTRIBUTE_DEVICE_POINTER) {
        return hipErrorNotSupported;
    }
    *(void **)data = ptr;
    return find_region((uintptr_t)ptr, &found) ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipMemGetInfo(size_t *free, size_t *total) {
    size_t taken = used[false];
    *free = taken < MEMORY_SIZE ? MEMORY_SIZE - taken : 0;
    *total = MEMORY_SIZE;
    return hipSuccess;
}
