/* What a kernel finds when it starts: its arguments, and the registers that its descriptor asks
 * for. LLVM's "User Guide for AMDGPU Backend" specifies both. */
#include "runtime/runtime.h"

#include <stdlib.h>

/* HSA's kernel dispatch packet, as far as kernels read it. */
typedef struct dispatch_packet {
    u16 header, dimensions, group_size[3], reserved;
    u32 grid_size[3], scratch_size, lds_size;
} dispatch_packet;

/* The rest are 0: grids have no offsets and no partial groups, and there is no printf or heap. */
static u64 hidden_argument(const launch *job, const char *kind) {
    size_t axis = (size_t)(kind[strlen(kind) - 1] - 'x');
    if (strstr(kind, "_block_count_")) {
        return job->groups[axis];
    }
    if (strstr(kind, "_group_size_")) {
        return job->threads[axis];
    }
    if (strstr(kind, "_dynamic_lds_size")) {
        return job->lds_size - job->kernel->descriptor->lds_size;
    }
    return strstr(kind, "_grid_dims") ? 3 : 0;
}

static void pack_arguments(launch *job, void **values) {
    const kernel *function = job->kernel;
    for (size_t i = 0; i < function->argument_count; i++) {
        const kernel_argument *argument = &function->arguments[i];
        bool is_hidden = strncmp(argument->kind, "hidden_", strlen("hidden_")) == 0;
        u64 hidden = is_hidden ? hidden_argument(job, argument->kind) : 0;
        memcpy(job->arguments + argument->offset, is_hidden ? &hidden : *values++, argument->size);
    }
    dispatch_packet packet = {.dimensions = 3,
                              .scratch_size = function->descriptor->scratch_size,
                              .lds_size = job->lds_size};
    for (size_t axis = 0; axis < 3; axis++) {
        packet.group_size[axis] = (u16)job->threads[axis];
        packet.grid_size[axis] = job->groups[axis] * job->threads[axis];
    }
    memcpy(job->packet, &packet, sizeof packet);
}

/* The hardware counts the threads along an axis in 32 bits. */
static bool is_valid(const launch *job) {
    u64 threads = 1;
    for (size_t axis = 0; axis < 3; axis++) {
        u64 along = (u64)job->groups[axis] * job->threads[axis];
        threads *= job->threads[axis];
        if (along == 0 || along > UINT32_MAX || threads > job->kernel->max_threads ||
            (axis > 0 && job->groups[axis] > UINT16_MAX)) {
            return false;
        }
    }
    return job->lds_size <= MAX_LDS_SIZE;
}

hipError_t hipModuleLaunchKernel(hipFunction_t f, unsigned gridDimX, unsigned gridDimY,
                                 unsigned gridDimZ, unsigned blockDimX, unsigned blockDimY,
                                 unsigned blockDimZ, unsigned sharedMemBytes, hipStream_t stream,
                                 void **kernelParams, void **extra) {
    /* The compiler may widen a load of the last arguments. */
    size_t padded = (f->descriptor->arguments_size + 63) / 64 * 64;
    launch header = {
        .kernel = f,
        .groups = {gridDimX, gridDimY, gridDimZ},
        .threads = {blockDimX, blockDimY, blockDimZ},
        .lds_size = f->descriptor->lds_size + sharedMemBytes,
        .size = sizeof header.packet + padded,
    };
    if (extra || sharedMemBytes > MAX_LDS_SIZE || !is_valid(&header)) {
        return hipErrorInvalidConfiguration;
    }
    launch *job = aligned_alloc(_Alignof(launch), sizeof header + padded);
    if (!job) {
        return hipErrorOutOfMemory;
    }
    *job = header;
    memset(job->arguments, POISON_BYTE, padded);
    pack_arguments(job, kernelParams);
    return enqueue(stream, run_launch, job);
}

/* The first bits of the descriptor's properties each ask for one of these, in this order. */
static void set_user_sgprs(const launch *job, wave *self) {
    const struct {
        unsigned count;
        u64 value;
    } offered[] = {
        {4, 0}, /* the buffer descriptor of scratch memory */
        {2, (uintptr_t)job->packet},
        {2, 0}, /* the queue */
        {2, (uintptr_t)job->arguments},
        {2, 0}, /* the dispatch's id */
        {2, 0}, /* the flat address of scratch memory */
        {1, self->machine->scratch_size},
    };
    unsigned next = 0;
    for (size_t i = 0; i < COUNT_OF(offered); i++) {
        if (job->kernel->descriptor->properties >> i & 1) {
            write_pair(self, next, offered[i].value);
            next += offered[i].count;
        }
    }
}

/* RDNA 4 has the group's id in trap registers. Before it, the axes that the descriptor asks for
 * follow the user's SGPRs. */
static void set_group_id(const launch *job, const u32 group[3], unsigned number, wave *self) {
    enum { USER_COUNT_SHIFT = 1, GROUP_ID_X_SHIFT = 7 };
    if (self->machine->chip->generation >= 12) {
        self->sgprs[TTMP0 + 9] = group[0];
        self->sgprs[TTMP0 + 7] = group[1] | group[2] << 16;
        self->sgprs[TTMP0 + 8] = number << 25;
        return;
    }
    u32 resources = job->kernel->descriptor->resources_2, next = resources >> USER_COUNT_SHIFT & 31;
    for (size_t axis = 0; axis < 3; axis++) {
        if (resources >> (GROUP_ID_X_SHIFT + axis) & 1) {
            self->sgprs[next++] = group[axis];
        }
    }
}

static void set_thread_ids(const launch *job, unsigned number, wave *self) {
    const u32 *size = job->threads;
    u32 first = number * self->width, left = size[0] * size[1] * size[2] - first;
    u32 x = first % size[0], y = first / size[0] % size[1], z = first / size[0] / size[1];
    bool packed = self->machine->chip->packs_thread_ids;
    for (size_t lane = 0; lane < self->width; lane++) {
        self->vgprs[0][lane] = packed ? x | y << 10 | z << 20 : x;
        if (!packed) {
            self->vgprs[1][lane] = y;
            self->vgprs[2][lane] = z;
        }
        x = x + 1 < size[0] ? x + 1 : 0;
        y = x > 0 ? y : y + 1 < size[1] ? y + 1 : 0;
        z += x == 0 && y == 0;
    }
    write_pair(self, EXEC, low_bits(left < self->width ? left : self->width));
}

void start_wave(const launch *job, const u32 group[3], unsigned number, wave *self) {
    enum { WAVE_32 = 1 << 10, FLOAT_MODE_SHIFT = 12 };
    const kernel_descriptor *descriptor = job->kernel->descriptor;
    const program *code = job->kernel->program;
    const instruction *entry =
        instruction_at(code, (uintptr_t)descriptor + (u64)descriptor->entry_offset);
    self->next = code->instructions;
    if (!entry || descriptor->preloaded_arguments ||
        self->width != (descriptor->properties & WAVE_32 ? 32 : 64)) {
        fault(self, "this entry point, wave size or preloading of arguments is not emulated");
    }
    set_mode(self, descriptor->resources_1 >> FLOAT_MODE_SHIFT & 0xff);
    memset(self->sgprs, POISON_BYTE, EXEC * sizeof(u32));
    set_user_sgprs(job, self);
    set_group_id(job, group, number, self);
    set_thread_ids(job, number, self);
    self->next = entry;
    self->state = WAVE_RUNNING;
}
