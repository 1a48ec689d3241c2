/* Small copies and fills as launches. The driver's own end a batch, and cost several times more. */
#include "backends/cuda/cuda.h"

#include <stdlib.h>
#include <string.h>

enum {
    GROUP_SIZE = 512,
    MAX_SIZE = WF_MAX_YIELDING_GROUPS * GROUP_SIZE * 4,
    /* The driver compiles the kernel, which a program that ends few batches would not win back. */
    BREAKS_TO_BEAR = 32,
};

typedef struct arguments {
    void *to, *from;
    uint32_t count, pattern;
} arguments;

extern const weft_source wf_mover_source[];

static const char plain_head[] = ".version 6.0\n.target sm_50\n.address_size 64\n"
                                 ".func wait_for_turn { ret; }\n";
static const char early_head[] =
    ".version 7.8\n.target sm_90\n.address_size 64\n"
    ".func wait_for_turn { griddepcontrol.wait; griddepcontrol.launch_dependents; ret; }\n";

static bool load(wf_cuhip_program *program) {
    const wf_driver *driver = &wf_cuda.shared;
    wf_bytes ptx = {0};
    wf_bytes_printf(&ptx, "%s%s", program->device->dependent_launch ? early_head : plain_head,
                    (const char *)wf_mover_source[0].code);
    wf_entered entered = wf_cuhip_enter(program->device);
    bool loaded = wf_bytes_status(&ptx) == WEFT_OK &&
                  driver->module_load(&program->module, ptx.data) == 0 &&
                  driver->module_function(&program->function, program->module, "weft_move") == 0;
    wf_cuhip_leave(entered);
    wf_bytes_free(&ptx);
    return loaded;
}

/* Null if it cannot be made. */
static wf_cuhip_program *create_program(wf_cuhip_device *device) {
    wf_cuhip_program *program = malloc(sizeof *program);
    if (!program) {
        return NULL;
    }
    *program = (wf_cuhip_program){
        .device = device,
        .references = 1,
        .group_size = {GROUP_SIZE, 1, 1},
        .parameter_count = 4,
        .offsets = {offsetof(arguments, to), offsetof(arguments, from), offsetof(arguments, count),
                    offsetof(arguments, pattern), sizeof(arguments)},
    };
    if (!load(program)) {
        wf_cuhip_program_release(program);
        return NULL;
    }
    return program;
}

bool wf_cuda_mover_pack(wf_cuda_mover *mover, wf_cuhip_device *device, const wf_command *command,
                        wf_launch *launch) {
    bool copies = command->type == WF_COPY;
    const wf_range *to = copies ? &command->copy.to : &command->fill.to;
    const arguments given = {
        .to = wf_range_start(to),
        .from = copies ? wf_range_start(&command->copy.from) : NULL,
        .count = (uint32_t)(to->size / 4),
        .pattern = copies ? 0 : command->fill.pattern,
    };
    if (to->size > MAX_SIZE || (to->size | (uintptr_t)given.to | (uintptr_t)given.from) % 4) {
        return false;
    }
    if (!mover->program && ++mover->breaks == BREAKS_TO_BEAR) {
        mover->program = create_program(device);
    }
    if (!mover->program) {
        return false;
    }
    launch->program = mover->program;
    launch->groups[0] = (given.count + GROUP_SIZE - 1) / GROUP_SIZE;
    launch->groups[1] = launch->groups[2] = 1;
    memcpy(launch->arguments, &given, sizeof given);
    return true;
}
