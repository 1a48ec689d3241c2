/* Copies and fills. */
#include "runtime/runtime.h"

#include <stdlib.h>

typedef struct transfer {
    char *to;
    const char *from; /* null for a fill */
    size_t size;
    int pattern;
} transfer;

static hipError_t run_transfer(void *data) {
    const transfer job = *(const transfer *)data;
    if (job.from) {
        memmove(job.to, job.from, job.size);
        return hipSuccess;
    }
    for (size_t at = 0; at < job.size; at += sizeof job.pattern) {
        memcpy(job.to + at, &job.pattern, sizeof job.pattern);
    }
    return hipSuccess;
}

static hipError_t enqueue_transfer(hipStream_t stream, transfer job) {
    transfer *copy = malloc(sizeof job);
    if (!copy) {
        return hipErrorOutOfMemory;
    }
    *copy = job;
    return enqueue(stream, run_transfer, copy);
}

typedef enum placement { PAGEABLE, ALLOCATED, OVERRUN } placement;

static placement placement_of(const void *start, size_t size) {
    region found;
    if (!find_region((uintptr_t)start, &found)) {
        return PAGEABLE;
    }
    return size <= found.start + found.size - (uintptr_t)start ? ALLOCATED : OVERRUN;
}

/* As in HIP, a copy of pageable memory has finished when the call returns. */
hipError_t hipMemcpyAsync(void *dst, const void *src, size_t sizeBytes, hipMemcpyKind kind,
                          hipStream_t stream) {
    (void)kind;
    placement to = placement_of(dst, sizeBytes), from = placement_of(src, sizeBytes);
    if (!dst || !src || to == OVERRUN || from == OVERRUN) {
        return hipErrorInvalidValue;
    }
    hipError_t error = enqueue_transfer(stream, (transfer){dst, src, sizeBytes, 0});
    return error || (to == ALLOCATED && from == ALLOCATED) ? error : hipStreamSynchronize(stream);
}

hipError_t hipMemsetD32Async(hipDeviceptr_t dst, int value, size_t count, hipStream_t stream) {
    size_t size = count * sizeof value;
    if (placement_of(dst, size) != ALLOCATED || (uintptr_t)dst % sizeof value) {
        return hipErrorInvalidValue;
    }
    return enqueue_transfer(stream, (transfer){dst, NULL, size, value});
}
