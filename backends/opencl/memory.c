/* Allocations, as plain buffers, pinned host memory or shared virtual memory (SVM). */
#include "backends/opencl/opencl.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A driver may also say that the device's memory is full with CL_OUT_OF_RESOURCES. */
static weft_status check_allocation(cl_int result, const char *call) {
    weft_status status = wf_cl_check(result, call);
    return result == CL_OUT_OF_RESOURCES ? WEFT_ERROR_OUT_OF_MEMORY : status;
}

#define ALLOCATING(name, ...) check_allocation(wf_cl.name(__VA_ARGS__), "cl" #name)

static weft_status create_buffer(const wf_cl_device *device, cl_mem_flags flags,
                                 wf_cl_allocation *allocation) {
    cl_int result = CL_SUCCESS;
    allocation->buffer = wf_cl.CreateBuffer(device->context, CL_MEM_READ_WRITE | flags,
                                            allocation->size, allocation->svm, &result);
    return check_allocation(result, "clCreateBuffer");
}

/* Drivers transfer at full speed when they recognise a host pointer as one of these mappings. */
static weft_status allocate_pinned(wf_cl_device *device, wf_cl_allocation *allocation) {
    WF_TRY(create_buffer(device, CL_MEM_ALLOC_HOST_PTR, allocation));
    cl_int result = CL_SUCCESS;
    allocation->pinned = wf_cl.EnqueueMapBuffer(device->allocation_queue, allocation->buffer,
                                                CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                                allocation->size, 0, NULL, NULL, &result);
    return check_allocation(result, "clEnqueueMapBuffer");
}

/* The SVM is also wrapped in a cl_mem, so that commands treat it like any other buffer. */
static weft_status allocate_svm(wf_cl_device *device, wf_cl_allocation *allocation) {
    cl_svm_mem_flags grain = device->backing == WF_CL_UNIFIED ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0;
    allocation->svm =
        wf_cl.SVMAlloc(device->context, CL_MEM_READ_WRITE | grain, allocation->size, 0);
    if (!allocation->svm) {
        return wf_fail(WEFT_ERROR_OUT_OF_MEMORY, "clSVMAlloc failed");
    }
    device->svm_blocks.failed = false; /* An append that failed earlier left the list intact. */
    wf_bytes_append(&device->svm_blocks, &allocation->svm, sizeof allocation->svm);
    WF_TRY(wf_bytes_status(&device->svm_blocks));
    return create_buffer(device, CL_MEM_USE_HOST_PTR, allocation);
}

/* Builds the kernel that tells a buffer's address, unless that is done. The device is locked. */
static weft_status prepare_probe(wf_cl_device *device) {
    static const char source[] = "kernel void probe(global ulong *to) { *to = (ulong)to; }";
    if (device->probe) {
        return WEFT_OK;
    }
    wf_bytes text = {.data = (char *)source, .size = strlen(source)};
    cl_program program = NULL;
    weft_status status =
        wf_cl_build(device, &(wf_code){.text = &text, .name = "weft"}, "", &program);
    if (status == WEFT_OK) {
        cl_int result = CL_SUCCESS;
        device->probe = wf_cl.CreateKernel(program, "probe", &result);
        status = wf_cl_check(result, "clCreateKernel");
    }
    if (program) {
        wf_cl.ReleaseProgram(program);
    }
    return status;
}

/* Drivers allocate at a buffer's first use. This uses it now, so that a lack of memory is reported
 * by the call that creates it. */
static weft_status allocate_plain(wf_cl_device *device, wf_cl_allocation *allocation,
                                  uint64_t *address) {
    WF_TRY(create_buffer(device, 0, allocation));
    if (device->backing != WF_CL_PROBED) {
        WF_TRY(ALLOCATING(EnqueueMigrateMemObjects, device->allocation_queue, 1,
                          &allocation->buffer, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL,
                          NULL));
        return ALLOCATING(Finish, device->allocation_queue);
    }
    WF_TRY(prepare_probe(device));
    size_t one = 1;
    WF_TRY(WF_CL(SetKernelArg, device->probe, 0, sizeof(cl_mem), &allocation->buffer));
    WF_TRY(ALLOCATING(EnqueueNDRangeKernel, device->allocation_queue, device->probe, 1, NULL, &one,
                      &one, 0, NULL, NULL));
    return WF_CL(EnqueueReadBuffer, device->allocation_queue, allocation->buffer, CL_TRUE, 0,
                 sizeof *address, address, 0, NULL, NULL);
}

static weft_status allocate(wf_cl_device *device, weft_memory kind, wf_cl_allocation *allocation,
                            wf_memory *memory) {
    if (kind == WEFT_MEMORY_HOST && device->backing != WF_CL_UNIFIED) {
        WF_TRY(allocate_pinned(device, allocation));
        memory->host = allocation->pinned;
        return WEFT_OK;
    }
    /* A driver may accept more than the device has, and then fail later or page to the host. */
    if (allocation->size > device->memory_size - device->allocated) {
        return wf_fail(WEFT_ERROR_OUT_OF_MEMORY, "%" PRIu64 " of %" PRIu64 " bytes are in use",
                       device->allocated, device->memory_size);
    }
    if (device->backing == WF_CL_SVM || device->backing == WF_CL_UNIFIED) {
        WF_TRY(allocate_svm(device, allocation));
        memory->host = device->backing == WF_CL_UNIFIED ? allocation->svm : NULL;
        memory->address = (uintptr_t)allocation->svm;
    } else {
        WF_TRY(allocate_plain(device, allocation, &memory->address));
    }
    device->allocated += allocation->size;
    return WEFT_OK;
}

static void forget_svm(wf_bytes *blocks, const void *svm) {
    void **pointers = (void **)blocks->data;
    size_t count = blocks->size / sizeof *pointers;
    for (size_t i = 0; i < count; i++) {
        if (pointers[i] == svm) {
            pointers[i] = pointers[count - 1];
            wf_bytes_truncate(blocks, blocks->size - sizeof *pointers);
            return;
        }
    }
}

static void release(wf_cl_device *device, wf_cl_allocation *allocation) {
    if (allocation->pinned) {
        wf_cl.EnqueueUnmapMemObject(device->allocation_queue, allocation->buffer,
                                    allocation->pinned, 0, NULL, NULL);
        wf_cl.Finish(device->allocation_queue);
    }
    if (allocation->buffer) {
        wf_cl.ReleaseMemObject(allocation->buffer);
    }
    if (allocation->svm) {
        forget_svm(&device->svm_blocks, allocation->svm);
        wf_cl.SVMFree(device->context, allocation->svm);
    }
    free(allocation);
}

weft_status wf_cl_memory_allocate(wf_device *handle, weft_memory kind, uint64_t size,
                                  wf_memory *memory) {
    wf_cl_device *device = (wf_cl_device *)handle;
    wf_cl_allocation *allocation = calloc(1, sizeof *allocation);
    if (!allocation) {
        return wf_out_of_memory();
    }
    *memory = (wf_memory){.allocation = (wf_allocation *)allocation};
    pthread_mutex_lock(&device->lock);
    allocation->size = size;
    allocation->serial = ++device->last_serial;
    weft_status status = allocate(device, kind, allocation, memory);
    if (status != WEFT_OK) {
        release(device, allocation);
    }
    pthread_mutex_unlock(&device->lock);
    return status;
}

void wf_cl_memory_free(wf_device *handle, const wf_memory *memory) {
    wf_cl_device *device = (wf_cl_device *)handle;
    wf_cl_allocation *allocation = (wf_cl_allocation *)memory->allocation;
    pthread_mutex_lock(&device->lock);
    device->allocated -= allocation->pinned ? 0 : allocation->size;
    release(device, allocation);
    pthread_mutex_unlock(&device->lock);
}

weft_status wf_cl_memory_wrap(wf_device *handle, const weft_native_buffer *native,
                              wf_allocation **result, uint64_t *offset) {
    wf_cl_device *device = (wf_cl_device *)handle;
    cl_context context = NULL;
    size_t size = 0;
    if (native->handle) {
        wf_cl.GetMemObjectInfo(native->handle, CL_MEM_CONTEXT, sizeof context, &context, NULL);
        wf_cl.GetMemObjectInfo(native->handle, CL_MEM_SIZE, sizeof size, &size, NULL);
    }
    if (context != device->context || native->size > size || native->offset > size - native->size) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the range to wrap is not inside a cl_mem of the device's context");
    }
    wf_cl_allocation *allocation = calloc(1, sizeof *allocation);
    if (!allocation) {
        return wf_out_of_memory();
    }
    allocation->buffer = native->handle;
    pthread_mutex_lock(&device->lock);
    allocation->serial = ++device->last_serial;
    pthread_mutex_unlock(&device->lock);
    *result = (wf_allocation *)allocation;
    *offset = native->offset;
    return WEFT_OK;
}

weft_status wf_cl_declare_svm(wf_cl_device *device, cl_kernel kernel) {
    weft_status status = WEFT_OK;
    pthread_mutex_lock(&device->lock);
    if (device->svm_blocks.size) {
        status = WF_CL(SetKernelExecInfo, kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                       device->svm_blocks.size, device->svm_blocks.data);
    }
    pthread_mutex_unlock(&device->lock);
    return status;
}
