#include "backends/cuhip/cuhip.h"

#include "base/util.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static weft_status add_parameter(wf_cuhip_program *program, uint64_t size) {
    uint64_t end = program->offsets[program->parameter_count] + size;
    if (end > WF_MAX_ARGUMENTS_SIZE) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "the kernel's parameters take more than %d bytes",
                       WF_MAX_ARGUMENTS_SIZE);
    }
    program->offsets[++program->parameter_count] = (uint16_t)end;
    return WEFT_OK;
}

static uint64_t first_tensor_map(const wf_calling *calling) {
    return wf_round_up(calling->block_size,
                       calling->hopper.tensor_map_count ? WF_TENSOR_MAP_SIZE : 1);
}

/* Arguments are packed with no padding: the driver copies each one from a pointer to it. */
static weft_status lay_out(wf_cuhip_program *program, const wf_program_desc *desc,
                           const wf_signature *signature) {
    uint32_t count = program->native ? signature->count : desc->slot_count;
    for (uint32_t i = 0; i < count; i++) {
        bool pointer = !program->native || signature->parameters[i].pointer;
        WF_TRY(add_parameter(program, pointer ? sizeof(void *) : signature->parameters[i].size));
    }
    if (!program->native && desc->calling.block_size) {
        WF_TRY(add_parameter(program, first_tensor_map(&desc->calling) +
                                          (uint64_t)desc->calling.hopper.tensor_map_count *
                                              WF_TENSOR_MAP_SIZE));
    }
    return WEFT_OK;
}

/* Launches may be held and sent later, so whatever could fail one is refused here. */
static weft_status check_limits(const wf_cuhip_program *program, const char *name) {
    const wf_cuhip_device *device = program->device;
    const wf_vendor *vendor = device->vendor;
    int most = 0;
    int fixed = 0;
    int result =
        vendor->driver->function_attribute(&most, WF_FUNCTION_MAX_THREADS, program->function);
    if (result == 0) {
        result =
            vendor->driver->function_attribute(&fixed, WF_FUNCTION_SHARED_SIZE, program->function);
    }
    WF_TRY(wf_cuhip_check(vendor, result, "describe a kernel"));
    if (program->group_size[0] * program->group_size[1] * program->group_size[2] > (uint32_t)most) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "%s fits groups of at most %d threads", name, most);
    }
    uint64_t shared = (uint64_t)fixed + program->shared_size;
    if (shared > device->max_shared_size) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "%s needs %" PRIu64 " bytes of shared memory, over the limit of %u", name,
                       shared, device->max_shared_size);
    }
    if (program->shared_size && vendor->allow_shared) {
        result = vendor->allow_shared(program->function, (int)program->shared_size);
    }
    return wf_cuhip_check(vendor, result, "give a kernel its shared memory");
}

static weft_status load(wf_cuhip_program *program, const wf_program_desc *desc,
                        const wf_bytes *packed, wf_signature *signature) {
    const wf_vendor *vendor = program->device->vendor;
    wf_entry_point entry;
    weft_value binary;
    WF_TRY(wf_entry_unpack(packed, &entry, &binary));
    WF_TRY(lay_out(program, desc, &entry.signature));
    if (signature) {
        *signature = entry.signature;
    }
    wf_entered entered = wf_cuhip_enter(program->device);
    int result = vendor->driver->module_load(&program->module, binary.data);
    if (result == 0) {
        result = vendor->driver->module_function(&program->function, program->module, entry.name);
    }
    weft_status status = result == 0 ? check_limits(program, desc->code.name)
                                     : wf_cuhip_fail(vendor, result, "load a kernel");
    wf_cuhip_leave(entered);
    return status;
}

/* Makes the form that is cached. */
static weft_status build(const wf_cuhip_program *program, const wf_code *code, wf_bytes *packed) {
    wf_entry_point entry = {.name = WF_ENTRY_NAME};
    wf_bytes binary = {0};
    weft_status status = wf_cuhip_compile(&program->device->toolchain, code,
                                          program->native ? &entry : NULL, &binary);
    wf_bytes_append(packed, &entry, sizeof entry);
    wf_bytes_append(packed, binary.data, binary.size);
    wf_bytes_free(&binary);
    return status == WEFT_OK ? wf_bytes_status(packed) : status;
}

/* 0 if the driver does not tell. */
static uint32_t attribute_of(const wf_cuhip_program *program, int attribute) {
    const wf_vendor *vendor = program->device->vendor;
    int value = 0;
    wf_entered entered = wf_cuhip_enter(program->device);
    int result = vendor->driver->function_attribute(&value, attribute, program->function);
    wf_cuhip_leave(entered);
    return result == 0 ? (uint32_t)value : 0;
}

static void unload(const wf_cuhip_program *program) {
    if (program->module) {
        const wf_vendor *vendor = program->device->vendor;
        wf_entered entered = wf_cuhip_enter(program->device);
        vendor->driver->module_unload(program->module);
        wf_cuhip_leave(entered);
    }
}

/* The compiler spends every register that one group leaves it, often just to keep values that it
 * could load again. A large group then has its compute unit to itself, and the unit idles at each
 * barrier; so does one with too few groups that fill and multiply cooperative matrices by turns.
 * Shaders were written for Vulkan's compilers, which do not go so far. */
enum {
    ENOUGH_REGISTERS = 64,     /* a thread, for a second group to be worth trying */
    MATRIX_REGISTERS = 128,    /* a thread, for a kernel with cooperative matrices */
    MATRIX_EXCESS = 40,        /* registers beyond those that it may be able to spare */
    SMALL_SHARED_SIZE = 24576, /* two such groups fit on every chip, and four on those that count */
    BEARABLE_SPILL = 96,       /* bytes a thread */
};

/* How many groups a second build should make room for on a compute unit; 0 if none is needed. */
static uint32_t missed_groups(const wf_cuhip_program *program, const wf_program_desc *desc) {
    uint32_t threads = program->group_size[0] * program->group_size[1] * program->group_size[2];
    uint32_t all = program->device->vendor->unit_registers, share = all / (2 * threads);
    if (program->native || share < ENOUGH_REGISTERS || program->shared_size > 0 ||
        desc->info->shared_size > SMALL_SHARED_SIZE) {
        return 0;
    }
    if (share < 2 * ENOUGH_REGISTERS) {
        return attribute_of(program, WF_FUNCTION_REGISTERS) > share ? 2 : 0;
    }
    if (!(desc->info->features & WEFT_FEATURE_COOPERATIVE_MATRIX) || threads < 128) {
        return 0;
    }
    /* The compiler may also stop short of MATRIX_REGISTERS, and spill a little to get there. */
    uint32_t registers = attribute_of(program, WF_FUNCTION_REGISTERS);
    uint32_t spilled = attribute_of(program, WF_FUNCTION_LOCAL_SIZE);
    bool near = registers > MATRIX_REGISTERS
                    ? registers <= MATRIX_REGISTERS + MATRIX_EXCESS
                    : registers < MATRIX_REGISTERS && spilled > 0 && spilled <= BEARABLE_SPILL;
    return near ? all / (MATRIX_REGISTERS * threads) : 0;
}

/* Builds the kernel again with room for more groups, and takes that unless it spills too much. */
static void try_more_groups(wf_cuhip_program *program, const wf_program_desc *desc,
                            wf_bytes *packed) {
    uint32_t groups = missed_groups(program, desc);
    if (groups == 0) {
        return;
    }
    wf_cuhip_program other = {.device = program->device};
    memcpy(other.group_size, program->group_size, sizeof other.group_size);
    wf_bytes text = {0};
    wf_bytes_printf(&text, "#define WF_MIN_GROUPS , %u\n%s", groups, desc->code.text->data);
    wf_code code = desc->code;
    code.text = &text;
    wf_bytes other_packed = {0};
    if (!text.failed && build(&other, &code, &other_packed) == WEFT_OK &&
        load(&other, desc, &other_packed, NULL) == WEFT_OK &&
        attribute_of(&other, WF_FUNCTION_LOCAL_SIZE) <=
            attribute_of(program, WF_FUNCTION_LOCAL_SIZE) + BEARABLE_SPILL) {
        unload(program);
        program->module = other.module;
        program->function = other.function;
        wf_bytes_free(packed);
        *packed = other_packed;
    } else {
        unload(&other);
        wf_bytes_free(&other_packed);
    }
    wf_bytes_free(&text);
}

weft_status wf_cuhip_program_create(wf_device *handle, const wf_program_desc *desc,
                                    wf_bytes *binary, wf_signature *signature,
                                    wf_program **result) {
    wf_cuhip_program *program = calloc(1, sizeof *program);
    if (!program) {
        return wf_out_of_memory();
    }
    program->device = (wf_cuhip_device *)handle;
    program->references = 1;
    program->native = signature != NULL;
    program->calling = desc->calling;
    program->shared_size = desc->calling.dynamic_shared_size;
    memcpy(program->group_size, desc->info->group_size, sizeof program->group_size);

    wf_bytes packed = {0};
    weft_status status = desc->cached ? WEFT_OK : build(program, &desc->code, &packed);
    if (status == WEFT_OK) {
        status = load(program, desc, desc->cached ? desc->cached : &packed, signature);
    }
    if (status == WEFT_OK && !desc->cached) {
        try_more_groups(program, desc, &packed);
    }
    if (status == WEFT_OK && binary && !desc->cached && !wf_code_reads_files(&desc->code)) {
        wf_bytes_append(binary, packed.data, packed.size);
    }
    wf_bytes_free(&packed);
    if (status != WEFT_OK) {
        wf_cuhip_program_release(program);
        return status;
    }
    *result = (wf_program *)program;
    return WEFT_OK;
}

wf_cuhip_program *wf_cuhip_program_retain(wf_cuhip_program *program) {
    atomic_fetch_add_explicit(&program->references, 1, memory_order_relaxed);
    return program;
}

void wf_cuhip_program_release(wf_cuhip_program *program) {
    if (!program || atomic_fetch_sub(&program->references, 1) != 1) {
        return;
    }
    unload(program);
    free(program);
}

void wf_cuhip_program_destroy(wf_device *device, wf_program *handle) {
    (void)device;
    wf_cuhip_program_release((wf_cuhip_program *)handle);
}

static void pack_block(const wf_cuhip_program *program, const wf_dispatch *dispatch, char *block) {
    const wf_calling *calling = &program->calling;
    memcpy(block, dispatch->block, calling->block_size);
    for (uint32_t n = 0; n < calling->texture_count; n++) {
        const wf_cuhip_texture *texture = (const wf_cuhip_texture *)dispatch->textures[n];
        const uint64_t *object = &texture->objects[calling->textures[n].sampler];
        memcpy(block + calling->block_size - (calling->texture_count - n) * sizeof *object, object,
               sizeof *object);
    }
    if (calling->hopper.tensor_map_count == 0) {
        return;
    }
    const wf_vendor *vendor = program->device->vendor;
    uint64_t first = first_tensor_map(calling);
    memset(block + calling->block_size, 0, first - calling->block_size);
    int entered = vendor->enter(program->device); /* this call is safe during a capture */
    for (size_t n = 0; n < calling->hopper.tensor_map_count; n++) {
        vendor->encode_tensor_map(&calling->hopper.tensor_maps[n], dispatch,
                                  block + first + n * WF_TENSOR_MAP_SIZE);
    }
    vendor->leave(entered);
}

void wf_launch_pack(const wf_dispatch *dispatch, wf_packed_launch *launch) {
    wf_cuhip_program *program = (wf_cuhip_program *)dispatch->program;
    launch->program = program;
    memcpy(launch->groups, dispatch->groups, sizeof launch->groups);
    uint32_t slot = 0;
    for (uint32_t i = 0; i < program->parameter_count; i++) {
        char *argument = launch->arguments + program->offsets[i];
        const void *value = program->native ? dispatch->values[i].data : NULL;
        if (!program->native && i == dispatch->slot_count) {
            pack_block(program, dispatch, argument);
        } else if (value) {
            memcpy(argument, value, program->offsets[i + 1] - program->offsets[i]);
        } else {
            void *address = wf_range_start(&dispatch->slots[slot++]);
            memcpy(argument, &address, sizeof address);
        }
    }
}

void wf_launch_parameters(wf_packed_launch *launch, void **parameters) {
    for (uint32_t i = 0; i < launch->program->parameter_count; i++) {
        parameters[i] = launch->arguments + launch->program->offsets[i];
    }
}
