/* Copies and fills as dispatches of transfer.comp, for the backends whose driver does them slowly
 * or not at all. The kernel is compiled to SPIR-V when Weft is built, so it needs no shaderc. */
#ifndef WEFT_BACKENDS_TRANSFER_H
#define WEFT_BACKENDS_TRANSFER_H

#include "backends/backend.h"

#include <stdatomic.h>

/* A device's copy of the kernel. The backend sets the first four members and zeroes the rest. */
typedef struct wf_transfer_kernel {
    __typeof__(((wf_backend *)0)->program_create) create_program;
    wf_device *device;
    const wf_traits *traits; /* The core keeps these for as long as the device is open. */
    uint32_t group_size;
    _Atomic(wf_program *) program; /* It is null until first used. The backend destroys it. */
} wf_transfer_kernel;

/* Creates the program, unless that is done. Calls that might create it must not overlap. */
weft_status wf_transfer_kernel_build(wf_transfer_kernel *kernel);

/* One dispatch, with the storage that it points to. */
typedef struct wf_transfer_part {
    wf_dispatch dispatch;
    wf_range slots[2];
    struct {
        int32_t to, from, size;
        uint32_t pattern;
        uint64_t shifts[2]; /* These are passed only where a binding has no offset. */
    } block;
} wf_transfer_part;

/* Takes as much as one dispatch can do off the front of `rest`, a copy or a fill. Returns false
 * when nothing is left.
 *
 * The kernel binds and accesses whole words. Where the target starts or ends inside a word, that
 * word is read and written back, so no other command may write it at the same time. */
bool wf_transfer_next_part(const wf_transfer_kernel *kernel, wf_command *rest,
                           wf_transfer_part *part);

#endif
