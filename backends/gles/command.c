/* Commands as messages, and how the worker runs them. */
#include "backends/gles/gles.h"

#include "base/util.h"

#include <string.h>

#define DEVICE_BARRIER_BITS                                                                        \
    (GL_SHADER_STORAGE_BARRIER_BIT | GL_COMMAND_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT |       \
     GL_PIXEL_BUFFER_BARRIER_BIT)

enum { WORD_SIZE = sizeof(GLuint), QUAD_SIZE = 4 * WORD_SIZE };

typedef struct command_message {
    wf_gl_message head;
    bool barrier;
    wf_gl_program program;
    uint32_t groups[3];
    uint32_t range_count;
    uint32_t quad_count; /* of arguments, which follow the ranges */
    wf_gl_range indirect;
    wf_gl_range ranges[];
} command_message;

/* It comes before a dispatch, once for each of its textures. */
typedef struct texture_message {
    wf_gl_message head;
    const wf_gl_texture *texture;
    uint32_t unit, sampler;
} texture_message;

typedef struct load_message {
    wf_gl_message head;
    bool barrier;
    const wf_gl_texture *to;
    const wf_texture_desc *desc;
    wf_gl_range from;
} load_message;

typedef struct fence_message {
    wf_gl_message head;
    wf_gl_fence *fence;
} fence_message;

/* ---- On the worker ---- */

/* GL orders all commands by itself, except after the accesses of kernels. A later command must then
 * call glMemoryBarrier() with the bit for its own kind of access, which is `use`. */
static void issue_barrier(wf_gl_device *device, bool barrier, GLbitfield use) {
    if (barrier) {
        device->pending_bits |= device->recent_bits;
        device->recent_bits = 0;
    }
    if (device->pending_bits & use) {
        device->gl.MemoryBarrier(device->pending_bits & use);
        device->pending_bits &= ~use;
    }
}

static void bind(wf_gl_device *device, wf_gl_program program, const wf_gl_range *ranges,
                 uint32_t count) {
    if (device->bound_program != program.name) {
        device->gl.UseProgram(device->bound_program = program.name);
    }
    for (uint32_t i = 0; i < count; i++) {
        wf_gl_range *bound = &device->bound[i];
        if (bound->buffer != ranges[i].buffer || bound->offset != ranges[i].offset ||
            bound->size != ranges[i].size) {
            *bound = ranges[i];
            device->gl.BindBufferRange(GL_SHADER_STORAGE_BUFFER, i, bound->buffer, bound->offset,
                                       bound->size);
        }
        device->recent_bits |= ranges[i].mapped ? GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT_EXT : 0;
    }
    device->recent_bits |= DEVICE_BARRIER_BITS;
}

static void run_dispatch(wf_gl_device *device, const wf_gl_message *message) {
    const command_message *dispatch = (const command_message *)message;
    const wf_gl_context *gl = &device->gl;
    issue_barrier(device, dispatch->barrier,
                  GL_SHADER_STORAGE_BARRIER_BIT |
                      (dispatch->indirect.buffer ? GL_COMMAND_BARRIER_BIT : 0));
    bind(device, dispatch->program, dispatch->ranges, dispatch->range_count);
    if (dispatch->program.arguments >= 0) {
        gl->Uniform4uiv(dispatch->program.arguments, (GLsizei)dispatch->quad_count,
                        (const GLuint *)(dispatch->ranges + dispatch->range_count));
    }
    if (dispatch->indirect.buffer) {
        gl->BindBuffer(GL_DISPATCH_INDIRECT_BUFFER, dispatch->indirect.buffer);
        gl->DispatchComputeIndirect(dispatch->indirect.offset);
    } else {
        gl->DispatchCompute(dispatch->groups[0], dispatch->groups[1], dispatch->groups[2]);
    }
}

static void run_copy(wf_gl_device *device, const wf_gl_message *message) {
    const command_message *copy = (const command_message *)message;
    const wf_gl_range *to = &copy->ranges[0];
    const wf_gl_range *from = &copy->ranges[1];
    issue_barrier(device, copy->barrier, GL_BUFFER_UPDATE_BARRIER_BIT);
    device->gl.BindBuffer(GL_COPY_READ_BUFFER, from->buffer);
    device->gl.BindBuffer(GL_COPY_WRITE_BUFFER, to->buffer);
    device->gl.CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, from->offset,
                                 to->offset, to->size);
}

static void run_bind_texture(wf_gl_device *device, const wf_gl_message *message) {
    const texture_message *use = (const texture_message *)message;
    device->gl.ActiveTexture(GL_TEXTURE0 + use->unit);
    device->gl.BindTexture(use->texture->target, use->texture->name);
    device->gl.BindSampler(use->unit, device->samplers[use->sampler]);
}

static void run_load(wf_gl_device *device, const wf_gl_message *message) {
    const load_message *load = (const load_message *)message;
    const wf_gl_context *gl = &device->gl;
    const wf_gl_texture *to = load->to;
    issue_barrier(device, load->barrier,
                  to->loader ? GL_SHADER_STORAGE_BARRIER_BIT : GL_PIXEL_BUFFER_BARRIER_BIT);
    if (!to->loader) {
        wf_gl_texture_copy(gl, to, load->desc, load->from);
        return;
    }
    const GLuint extent[4] = {load->desc->levels[0].width, load->desc->levels[0].height};
    bind(device, *to->loader, &load->from, 1);
    gl->Uniform4uiv(to->loader->arguments, 1, extent);
    gl->BindImageTexture(0, to->name, 0, GL_FALSE, 0, GL_WRITE_ONLY, to->format);
    gl->MemoryBarrier(GL_SHADER_IMAGE_ACCESS_BARRIER_BIT); /* for earlier samples */
    gl->DispatchCompute((GLuint)wf_divide_up(extent[0], WF_LOADER_WIDTH),
                        (GLuint)wf_divide_up(extent[1], WF_LOADER_HEIGHT), 1);
    gl->MemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT);
}

static void run_barrier(wf_gl_device *device, const wf_gl_message *message) {
    (void)message;
    issue_barrier(device, true, 0);
}

static void run_fence(wf_gl_device *device, const wf_gl_message *message) {
    issue_barrier(device, true, GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT_EXT);
    wf_gl_watch(device, ((const fence_message *)message)->fence);
}

/* ---- On the caller's thread ---- */

static wf_gl_range range_of(const wf_range *range) {
    return (wf_gl_range){wf_gl_buffer(range->memory), range->memory->host != NULL,
                         (GLintptr)range->offset, (GLsizeiptr)range->size};
}

static command_message *add(wf_bytes *messages, command_message start, const wf_range *ranges) {
    start.head.size = sizeof start + start.range_count * sizeof(wf_gl_range) +
                      (size_t)start.quad_count * QUAD_SIZE;
    command_message *added = wf_bytes_extend(messages, start.head.size);
    if (added) {
        *added = start;
        for (uint32_t i = 0; i < start.range_count; i++) {
            added->ranges[i] = range_of(&ranges[i]);
        }
    }
    return added;
}

static void encode_dispatch(wf_bytes *messages, bool barrier, const wf_dispatch *dispatch) {
    const wf_gl_program *program = (const wf_gl_program *)dispatch->program;
    for (uint32_t i = 0; i < program->texture_count; i++) {
        const texture_message use = {{run_bind_texture, sizeof use},
                                     (const wf_gl_texture *)dispatch->textures[i],
                                     i,
                                     program->samplers[i]};
        wf_bytes_append(messages, &use, sizeof use);
    }
    const command_message start = {
        .head.run = run_dispatch,
        .barrier = barrier,
        .program = *program,
        .groups = {dispatch->groups[0], dispatch->groups[1], dispatch->groups[2]},
        .range_count = dispatch->slot_count,
        .quad_count = (uint32_t)wf_divide_up(dispatch->block_size, QUAD_SIZE),
        .indirect = dispatch->indirect.memory ? range_of(&dispatch->indirect) : (wf_gl_range){0},
    };
    command_message *added = add(messages, start, dispatch->slots);
    if (added && dispatch->block_size) {
        memcpy(added->ranges + added->range_count, dispatch->block, dispatch->block_size);
    }
}

/* OpenGL ES has no call that fills a buffer, and NVIDIA's copy is 17 times slower than a kernel. A
 * CPU driver's copy is a memcpy(), which is the faster for large sizes. */
static bool prefers_kernel(const wf_gl_device *device, const wf_command *command) {
    enum { LARGE = 1 << 20 };
    const wf_range *to = &command->copy.to;
    return command->type == WF_FILL ||
           ((to->offset | command->copy.from.offset | to->size) % WORD_SIZE == 0 &&
            !(device->gl.software && to->size >= LARGE));
}

static weft_status encode_transfer(wf_gl_device *device, wf_bytes *messages, wf_command command) {
    if (!device->transfer.program) {
        pthread_mutex_lock(&device->build_lock);
        weft_status status = wf_transfer_kernel_build(&device->transfer);
        pthread_mutex_unlock(&device->build_lock);
        WF_TRY(status);
    }
    wf_transfer_part part;
    for (bool barrier = command.barrier; wf_transfer_next_part(&device->transfer, &command, &part);
         barrier = false) {
        encode_dispatch(messages, barrier, &part.dispatch);
    }
    return WEFT_OK;
}

weft_status wf_gl_encode(wf_gl_device *device, wf_bytes *messages, const wf_command *command) {
    if (command->type == WF_DISPATCH) {
        encode_dispatch(messages, command->barrier, &command->dispatch);
    } else if (command->type == WF_LOAD_TEXTURE) {
        const load_message load = {{run_load, sizeof load},
                                   command->barrier,
                                   (const wf_gl_texture *)command->load.to,
                                   command->load.desc,
                                   range_of(&command->load.from)};
        wf_bytes_append(messages, &load, sizeof load);
    } else if (prefers_kernel(device, command)) {
        return encode_transfer(device, messages, *command);
    } else {
        add(messages,
            (command_message){.head.run = run_copy, .barrier = command->barrier, .range_count = 2},
            (const wf_range[]){command->copy.to, command->copy.from});
    }
    return WEFT_OK;
}

void wf_gl_encode_barrier(wf_bytes *messages) {
    const wf_gl_message message = {run_barrier, sizeof message};
    wf_bytes_append(messages, &message, sizeof message);
}

void wf_gl_encode_fence(wf_bytes *messages, wf_gl_fence *fence) {
    const fence_message message = {{run_fence, sizeof message}, fence};
    wf_bytes_append(messages, &message, sizeof message);
}
