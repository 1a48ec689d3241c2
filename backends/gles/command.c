/* Commands as messages, and how the worker runs them. */
#include "backends/gles/gles.h"

#include "base/util.h"

#include <string.h>

#define DEVICE_BARRIER_BITS                                                                        \
    (GL_SHADER_STORAGE_BARRIER_BIT | GL_COMMAND_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT)

enum { WORD_SIZE = sizeof(GLuint), QUAD_SIZE = 4 * WORD_SIZE };

typedef struct command_message {
    wf_gl_message head;
    bool barrier;
    wf_gl_program program;
    uint32_t groups[3];
    uint32_t pattern;
    uint32_t range_count;
    uint32_t quad_count; /* of arguments, which follow the ranges */
    wf_gl_range indirect;
    wf_gl_range ranges[];
} command_message;

typedef struct fence_message {
    wf_gl_message head;
    wf_gl_fence *fence;
} fence_message;

/* ---- On the worker ---- */

/* GL orders all but what kernels read and write. For that, each later use names its own bit. */
static void enter(wf_gl_device *device, bool barrier, GLbitfield use) {
    if (barrier) {
        device->owed |= device->raised;
        device->raised = 0;
    }
    if (device->owed & use) {
        device->gl.MemoryBarrier(device->owed & use);
        device->owed &= ~use;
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
        device->raised |= ranges[i].mapped ? GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT_EXT : 0;
    }
    device->raised |= DEVICE_BARRIER_BITS;
}

static void run_dispatch(wf_gl_device *device, const wf_gl_message *message) {
    const command_message *dispatch = (const command_message *)message;
    const wf_gl_context *gl = &device->gl;
    enter(device, dispatch->barrier,
          GL_SHADER_STORAGE_BARRIER_BIT | (dispatch->indirect.buffer ? GL_COMMAND_BARRIER_BIT : 0));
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

/* A part of a range, from the nearest offset that can be bound. Gives the words before the part. */
static wf_gl_range bindable(const wf_gl_device *device, wf_gl_range range, GLintptr start,
                            GLsizeiptr size, GLuint *skipped) {
    GLintptr shift = (range.offset + start) % device->alignment;
    *skipped = (GLuint)shift / WORD_SIZE;
    return (wf_gl_range){range.buffer, range.mapped, range.offset + start - shift, shift + size};
}

/* Runs move.comp for a fill, which has one range, or for a copy of whole words. */
static void run_move(wf_gl_device *device, const wf_gl_message *message) {
    enum { PART_SIZE = 64 << 20, GROUP_SIZE = 128 * QUAD_SIZE }; /* within every driver's limits */
    const command_message *move = (const command_message *)message;
    const wf_gl_range to = move->ranges[0];
    const wf_gl_range from = move->ranges[move->range_count - 1];
    enter(device, move->barrier, GL_SHADER_STORAGE_BARRIER_BIT);
    for (GLintptr start = 0; start < to.size; start += PART_SIZE) {
        GLsizeiptr size = (GLsizeiptr)wf_min((uint64_t)(to.size - start), PART_SIZE);
        GLuint given[2][4] = {{0, 0, (GLuint)size / WORD_SIZE},
                              {move->range_count > 1, move->pattern}};
        const wf_gl_range parts[] = {bindable(device, to, start, size, &given[0][0]),
                                     bindable(device, from, start, size, &given[0][1])};
        bind(device, device->move, parts, WF_COUNT(parts));
        device->gl.Uniform4uiv(device->move.arguments, WF_COUNT(given), *given);
        device->gl.DispatchCompute((GLuint)wf_divide_up((uint64_t)size, GROUP_SIZE), 1, 1);
    }
}

static void run_byte_copy(wf_gl_device *device, const wf_gl_message *message) {
    const command_message *copy = (const command_message *)message;
    const wf_gl_range *to = &copy->ranges[0];
    const wf_gl_range *from = &copy->ranges[1];
    enter(device, copy->barrier, GL_BUFFER_UPDATE_BARRIER_BIT);
    device->gl.BindBuffer(GL_COPY_READ_BUFFER, from->buffer);
    device->gl.BindBuffer(GL_COPY_WRITE_BUFFER, to->buffer);
    device->gl.CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, from->offset,
                                 to->offset, to->size);
}

static void run_copy(wf_gl_device *device, const wf_gl_message *message) {
    enum { LARGE = 1 << 20 }; /* for which a CPU driver's own copy, a memcpy(), is the faster */
    const wf_gl_range *ranges = ((const command_message *)message)->ranges;
    bool words = (ranges[0].offset | ranges[1].offset | ranges[0].size) % WORD_SIZE == 0;
    if (words && !(device->gl.software && ranges[0].size >= LARGE)) {
        run_move(device, message);
    } else {
        run_byte_copy(device, message);
    }
}

static void run_barrier(wf_gl_device *device, const wf_gl_message *message) {
    (void)message;
    enter(device, true, 0);
}

static void run_fence(wf_gl_device *device, const wf_gl_message *message) {
    enter(device, true, GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT_EXT);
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
    const command_message start = {
        .head.run = run_dispatch,
        .barrier = barrier,
        .program = *(const wf_gl_program *)dispatch->program,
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

void wf_gl_encode(wf_bytes *messages, const wf_command *command) {
    if (command->type == WF_DISPATCH) {
        encode_dispatch(messages, command->barrier, &command->dispatch);
    } else if (command->type == WF_COPY) {
        add(messages,
            (command_message){.head.run = run_copy, .barrier = command->barrier, .range_count = 2},
            (const wf_range[]){command->copy.to, command->copy.from});
    } else {
        add(messages,
            (command_message){.head.run = run_move,
                              .barrier = command->barrier,
                              .pattern = command->fill.pattern,
                              .range_count = 1},
            &command->fill.to);
    }
}

void wf_gl_encode_barrier(wf_bytes *messages) {
    const wf_gl_message message = {run_barrier, sizeof message};
    wf_bytes_append(messages, &message, sizeof message);
}

void wf_gl_encode_fence(wf_bytes *messages, wf_gl_fence *fence) {
    const fence_message message = {{run_fence, sizeof message}, fence};
    wf_bytes_append(messages, &message, sizeof message);
}
