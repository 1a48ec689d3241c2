/* Kernels: creating them, setting their arguments and launching them. */
#include "backends/opencl/opencl.h"

#include "base/platform.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct program {
    cl_program built;
    size_t group_size[3];
    uint32_t parameter_count; /* of native source */
    uint64_t locals;          /* a bit for each of those that is __local */
    uint32_t texture_count;
    bool native;
    bool uses_addresses;
    atomic_bool has_launched;

    pthread_mutex_t lock; /* A cl_kernel stores its arguments, so only one thread may launch it. */
    cl_kernel kernel;
    /* The arguments that are already set, to spare calls of clSetKernelArg(). */
    uint64_t bound[WF_MAX_SLOTS]; /* each allocation's serial, or 0 for a part of one */
    bool block_set;
    char block[WF_MAX_BLOCK_SIZE];
} program;

static weft_status check_group(const wf_cl_device *device, const program *self, const char *name) {
    size_t required[3] = {0};
    size_t most = 0;
    cl_ulong shared = 0;
    WF_TRY(WF_CL(GetKernelWorkGroupInfo, self->kernel, device->id,
                 CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required, NULL));
    WF_TRY(WF_CL(GetKernelWorkGroupInfo, self->kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE,
                 sizeof most, &most, NULL));
    WF_TRY(WF_CL(GetKernelWorkGroupInfo, self->kernel, device->id, CL_KERNEL_LOCAL_MEM_SIZE,
                 sizeof shared, &shared, NULL));
    if (required[0] && memcmp(required, self->group_size, sizeof required) != 0) {
        return wf_fail(WEFT_ERROR_INVALID, "%s requires the group size %zu,%zu,%zu", name,
                       required[0], required[1], required[2]);
    }
    /* NVIDIA's answers are of no use: it reports a limit of 256 threads for every kernel, and more
     * shared memory than the kernel declares. */
    if (device->is_nvidia) {
        return WEFT_OK;
    }
    if (self->group_size[0] * self->group_size[1] * self->group_size[2] > most) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "%s fits groups of at most %zu threads", name, most);
    }
    if (shared > device->max_shared_size) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "%s needs %" PRIu64 " bytes of shared memory, over the limit of %u", name,
                       (uint64_t)shared, device->max_shared_size);
    }
    return WEFT_OK;
}

/* Intel's GPUs with matrix units can give a hardware thread 256 registers instead of 128, which
 * matrices need. A core then runs half as many threads, and that may be as few as 32. */
static const char *register_options(const wf_cl_device *device, const weft_kernel_info *info) {
    const uint32_t *size = info->group_size;
    bool fits = size[0] * size[1] * size[2] <= 32 * device->dpas_lanes;
    return fits && info->features & WEFT_FEATURE_COOPERATIVE_MATRIX
               ? " -cl-intel-256-GRF-per-thread"
               : "";
}

static weft_status set_local_sizes(program *self, const wf_signature *signature,
                                   const weft_kernel_options *options) {
    for (cl_uint i = 0, region = 0; i < signature->count; i++) {
        if (!signature->parameters[i].local) {
            continue;
        }
        uint32_t size = wf_dynamic_shared_size(options, region++);
        if (size == 0) {
            return wf_fail(WEFT_ERROR_INVALID,
                           "parameter %u is __local: give it a dynamic shared size", i);
        }
        WF_TRY(WF_CL(SetKernelArg, self->kernel, i, size, NULL));
        self->locals |= 1ULL << i;
    }
    return WEFT_OK;
}

static weft_status create_kernel(const wf_cl_device *device, const wf_program_desc *desc,
                                 program *self, wf_entry_point *entry) {
    bool inspect = self->native && !desc->cached;
    uint64_t arguments_size =
        (desc->slot_count + self->texture_count) * sizeof(cl_ulong) + desc->calling.block_size;
    if (!self->native && arguments_size > device->max_arguments_size) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "the bindings and push constants of %s take %" PRIu64
                       " bytes of arguments, over the driver's limit of %" PRIu64,
                       desc->code.name, arguments_size, device->max_arguments_size);
    }
    if (desc->cached) {
        weft_value binary;
        WF_TRY(wf_entry_unpack(desc->cached, entry, &binary));
        WF_TRY(wf_cl_load_binary(device, binary, &self->built));
    } else {
        WF_TRY(
            wf_cl_build(device, &desc->code, register_options(device, desc->info), &self->built));
    }
    if (inspect) {
        WF_TRY(wf_cl_find_entry(self->built, &desc->code, entry));
    }
    cl_int result = CL_SUCCESS;
    self->kernel = wf_cl.CreateKernel(self->built, entry->name, &result);
    WF_TRY(wf_cl_check(result, "clCreateKernel"));
    if (inspect) {
        WF_TRY(wf_cl_read_signature(self->kernel, entry));
    }
    self->parameter_count = entry->signature.count;
    if (self->native) {
        WF_TRY(set_local_sizes(self, &entry->signature, desc->code.native));
    }
    return check_group(device, self, desc->code.name);
}

weft_status wf_cl_program_create(wf_device *handle, const wf_program_desc *desc, wf_bytes *binary,
                                 wf_signature *signature, wf_program **result) {
    const wf_cl_device *device = (wf_cl_device *)handle;
    wf_prepare_thread_for_libraries();
    program *self = malloc(sizeof *self);
    if (!self) {
        return wf_out_of_memory();
    }
    const uint32_t *group_size = desc->info->group_size;
    *self = (program){
        .group_size = {group_size[0], group_size[1], group_size[2]},
        .texture_count = desc->calling.texture_count,
        .native = signature != NULL,
        .uses_addresses =
            device->backing != WF_CL_PROBED && desc->info->features & WEFT_FEATURE_BUFFER_ADDRESS,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    wf_entry_point entry = {.name = WF_ENTRY_NAME};
    weft_status status = create_kernel(device, desc, self, &entry);
    if (status != WEFT_OK) {
        wf_cl_program_destroy(handle, (wf_program *)self);
        return status;
    }
    if (binary && device->saves_binaries && !desc->cached && !wf_code_reads_files(&desc->code)) {
        wf_bytes_append(binary, &entry, sizeof entry);
        if (wf_cl_save_binary(self->built, binary) != WEFT_OK) {
            wf_bytes_free(binary);
        }
    }
    if (signature) {
        *signature = entry.signature;
    }
    *result = (wf_program *)self;
    return WEFT_OK;
}

void wf_cl_program_destroy(wf_device *device, wf_program *handle) {
    (void)device;
    program *self = (program *)handle;
    if (self->kernel) {
        wf_cl.ReleaseKernel(self->kernel);
    }
    if (self->built) {
        wf_cl.ReleaseProgram(self->built);
    }
    free(self);
}

static weft_status bind_whole(program *self, cl_uint index, const wf_cl_allocation *allocation) {
    if (self->bound[index] != allocation->serial) {
        WF_TRY(WF_CL(SetKernelArg, self->kernel, index, sizeof(cl_mem), &allocation->buffer));
        self->bound[index] = allocation->serial;
    }
    return WEFT_OK;
}

static weft_status set_arguments(program *self, const wf_dispatch *dispatch) {
    for (cl_uint i = 0; i < dispatch->slot_count; i++) {
        WF_TRY(bind_whole(self, i, wf_cl_allocation_of(&dispatch->slots[i])));
    }
    size_t size = dispatch->block_size;
    if (size && (!self->block_set || memcmp(self->block, dispatch->block, size) != 0)) {
        WF_TRY(WF_CL(SetKernelArg, self->kernel, dispatch->slot_count, size, dispatch->block));
        memcpy(self->block, dispatch->block, size);
        self->block_set = true;
    }
    for (cl_uint i = 0; i < self->texture_count; i++) {
        const cl_mem *image = &((const wf_cl_allocation *)dispatch->textures[i])->buffer;
        WF_TRY(WF_CL(SetKernelArg, self->kernel, dispatch->slot_count + (size != 0) + i,
                     sizeof(cl_mem), image));
    }
    return WEFT_OK;
}

/* Translated code adds a view's offset itself, but native source cannot. It gets an SVM pointer, or
 * else a sub-buffer, which the caller finds in `part` and releases after the launch. */
static weft_status bind_range(program *self, cl_uint index, const wf_range *range, cl_mem *part) {
    const wf_cl_allocation *allocation = wf_cl_allocation_of(range);
    if (range->offset == 0) {
        return bind_whole(self, index, allocation);
    }
    self->bound[index] = 0;
    if (allocation->svm) {
        return WF_CL(SetKernelArgSVMPointer, self->kernel, index,
                     (char *)allocation->svm + range->offset);
    }
    cl_int result = CL_SUCCESS;
    cl_buffer_region region = {range->offset, range->size};
    *part = wf_cl.CreateSubBuffer(allocation->buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region,
                                  &result);
    if (result == CL_MISALIGNED_SUB_BUFFER_OFFSET) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "parameter %u: this OpenCL driver cannot pass native source a view at that "
                       "offset; pass the whole buffer and the offset apart",
                       index);
    }
    WF_TRY(wf_cl_check(result, "clCreateSubBuffer"));
    return WF_CL(SetKernelArg, self->kernel, index, sizeof(cl_mem), part);
}

static weft_status set_native_arguments(program *self, const wf_dispatch *dispatch, cl_mem *parts) {
    const wf_range *slot = dispatch->slots;
    for (cl_uint i = 0; i < self->parameter_count; i++) {
        const weft_value *value = &dispatch->values[i];
        if (self->locals >> i & 1) {
            continue;
        }
        self->bound[i] = value->data ? 0 : self->bound[i]; /* a null pointer comes as a value */
        if (!value->data) {
            WF_TRY(bind_range(self, i, slot++, &parts[i]));
        } else if (WF_CL(SetKernelArg, self->kernel, i, value->size, value->data) != WEFT_OK) {
            return wf_fail(WEFT_ERROR_INVALID, "parameter %u does not take a value of %zu bytes", i,
                           value->size);
        }
    }
    return WEFT_OK;
}

static weft_status launch(wf_cl_device *device, cl_command_queue queue, program *self,
                          const wf_dispatch *dispatch, cl_mem *parts) {
    WF_TRY(self->native ? set_native_arguments(self, dispatch, parts)
                        : set_arguments(self, dispatch));
    if (self->uses_addresses) {
        WF_TRY(wf_cl_declare_svm(device, self->kernel));
    }
    size_t threads[3];
    for (int axis = 0; axis < 3; axis++) {
        threads[axis] = dispatch->groups[axis] * self->group_size[axis];
    }
    cl_uint axes = threads[2] > 1 ? 3 : threads[1] > 1 ? 2 : 1;
    return WF_CL(EnqueueNDRangeKernel, queue, self->kernel, axes, NULL, threads, self->group_size,
                 0, NULL, NULL);
}

bool wf_cl_has_launched(const wf_program *handle) {
    return ((const program *)handle)->has_launched;
}

weft_status wf_cl_launch(wf_cl_device *device, cl_command_queue queue,
                         const wf_dispatch *dispatch) {
    wf_prepare_thread_for_libraries();
    program *self = (program *)dispatch->program;
    uint32_t count = self->parameter_count;
    cl_mem parts[WF_MAX_SLOTS];
    memset(parts, 0, count * sizeof parts[0]);
    pthread_mutex_lock(&self->lock);
    weft_status status = launch(device, queue, self, dispatch, parts);
    pthread_mutex_unlock(&self->lock);
    if (status == WEFT_OK && !self->native && !self->has_launched) {
        self->has_launched = true;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (parts[i]) {
            wf_cl.ReleaseMemObject(parts[i]);
        }
    }
    return status;
}
