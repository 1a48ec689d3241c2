/* Small copies and fills as kernel launches. The driver's own commands would end a batch, and so
 * cost several times more. */
#include "backends/cuda/cuda.h"

enum {
    GROUP_SIZE = 128,
    VECTOR_SIZE = 16,
    MAX_SIZE = WF_MAX_YIELDING_GROUPS * GROUP_SIZE * VECTOR_SIZE,
    /* Loading the kernel pays only in a program whose copies have ended this many batches. */
    MIN_ENDED_BATCHES = 32,
};

void wf_cuda_transfers_init(wf_cuda_transfers *transfers, wf_cuhip_device *device) {
    *transfers = (wf_cuda_transfers){.kernel = {wf_cuhip_program_create, (wf_device *)device,
                                                device->traits, .group_size = GROUP_SIZE}};
}

/* A wrapped allocation may start anywhere, and the kernel needs one that is aligned for vectors. */
static void realign(wf_range *range, wf_memory *memory) {
    char *start = wf_range_start(range);
    range->offset = (uintptr_t)start % VECTOR_SIZE;
    memory->allocation = (wf_allocation *)(start - range->offset);
    range->memory = memory;
}

bool wf_cuda_transfer_pack(wf_cuda_transfers *transfers, const wf_command *command,
                           wf_packed_launch *launch) {
    wf_command rest = *command;
    wf_range *to = rest.type == WF_COPY ? &rest.copy.to : &rest.fill.to;
    wf_memory memories[2];
    realign(to, &memories[0]);
    uint64_t alignment = to->offset | to->size;
    if (rest.type == WF_COPY) {
        realign(&rest.copy.from, &memories[1]);
        alignment |= rest.copy.from.offset;
    }
    if (to->size > MAX_SIZE || alignment % sizeof(uint32_t)) {
        return false;
    }
    /* If the kernel cannot be built, as without NVRTC, the driver's commands remain in use. */
    if (!transfers->kernel.program && (++transfers->ended_batches != MIN_ENDED_BATCHES ||
                                       wf_transfer_kernel_build(&transfers->kernel) != WEFT_OK)) {
        return false;
    }
    wf_transfer_part part;
    wf_transfer_next_part(&transfers->kernel, &rest, &part);
    wf_launch_pack(&part.dispatch, launch);
    return true;
}
