#include "backends/gles/gles.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct gl_allocation {
    GLuint buffer;
    uint64_t size;
    bool mapped;
    void *host;
} gl_allocation;

GLuint wf_gl_buffer(const wf_memory *memory) {
    return ((const gl_allocation *)memory->allocation)->buffer;
}

static weft_status delete_buffer(wf_gl_device *device, void *argument) {
    const gl_allocation *allocation = argument;
    device->gl.DeleteBuffers(1, &allocation->buffer);
    memset(device->bound, 0, sizeof device->bound); /* GL may reuse the buffer's name */
    device->allocated -= allocation->size;
    return WEFT_OK;
}

static weft_status create_buffer(wf_gl_device *device, void *argument) {
    const GLbitfield mapping =
        GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT_EXT | GL_MAP_COHERENT_BIT_EXT;
    const wf_gl_context *gl = &device->gl;
    gl_allocation *allocation = argument;
    /* Drivers allow more than the device has, and then fail later or move buffers to the host. */
    if (allocation->size > device->info.memory_size - device->allocated) {
        return wf_fail(WEFT_ERROR_OUT_OF_MEMORY, "%" PRIu64 " of %" PRIu64 " bytes are in use",
                       device->allocated, device->info.memory_size);
    }
    device->allocated += allocation->size;
    gl->GenBuffers(1, &allocation->buffer);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, allocation->buffer);
    gl->BufferStorageEXT(GL_COPY_WRITE_BUFFER, (GLsizeiptr)allocation->size, NULL,
                         allocation->mapped ? mapping | GL_CLIENT_STORAGE_BIT_EXT : 0);
    weft_status status = wf_gl_check(gl, "allocate memory");
    if (status == WEFT_OK && allocation->mapped) {
        allocation->host =
            gl->MapBufferRange(GL_COPY_WRITE_BUFFER, 0, (GLsizeiptr)allocation->size, mapping);
        status = wf_gl_check(gl, "map memory");
    }
    if (status != WEFT_OK) {
        delete_buffer(device, allocation);
    }
    return status;
}

weft_status wf_gl_memory_allocate(wf_device *handle, weft_memory kind, uint64_t size,
                                  wf_memory *memory) {
    wf_gl_device *device = (wf_gl_device *)handle;
    gl_allocation *allocation = malloc(sizeof *allocation);
    if (!allocation) {
        return wf_out_of_memory();
    }
    bool mapped = kind == WEFT_MEMORY_HOST || (device->info.features & WEFT_FEATURE_UNIFIED_MEMORY);
    *allocation = (gl_allocation){.size = size, .mapped = mapped};
    weft_status status = wf_gl_call(device, create_buffer, allocation);
    if (status != WEFT_OK) {
        free(allocation);
        return status;
    }
    *memory = (wf_memory){.allocation = (wf_allocation *)allocation, .host = allocation->host};
    return WEFT_OK;
}

void wf_gl_memory_free(wf_device *handle, const wf_memory *memory) {
    wf_gl_call((wf_gl_device *)handle, delete_buffer, memory->allocation);
    free(memory->allocation);
}
