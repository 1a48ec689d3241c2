/* A kernel: its reflection, laid out for dispatch, and the programs built from it. */
#ifndef WEFT_CORE_KERNEL_H
#define WEFT_CORE_KERNEL_H

#include "backends/backend.h"
#include "base/digest.h"
#include "core/queue/deferred.h"

#include <stdatomic.h>
#include <string.h>

/* A C struct of push constants may be padded up to a multiple of this. */
#define WF_PUSH_PADDING 16

/* A slot takes one view. A kernel has one for each buffer or image that it uses, and so one for
 * each element of an array of them. */
typedef struct wf_binding_slot {
    uint32_t set, binding, element;
    uint32_t alignment;
    uint64_t offset_mask; /* The driver cannot bind at an offset that has any of these bits. */
    uint64_t max_size;    /* The kernel sees at most this many bytes of a view. */
    wf_view_shape shape;  /* What the plain variant assumes of the view. */
    bool writes;
    bool in_words;     /* The kernel may reach the last bytes of a view through their whole word. */
    bool pcie_atomics; /* A view of host memory needs WF_VARIANT_HOST_ATOMICS. */
    const weft_resource_info *resource;
    weft_buffer *own; /* Of a variable in C source: what is used if nothing is bound. */
} wf_binding_slot;

typedef struct wf_variant {
    wf_program *program;
    wf_calling calling;
    /* A kernel with images has a list of variants for each combination of WF_VARIANT_ bits, with
     * one for each set of modes. */
    wf_image_modes modes;
    struct wf_variant *next;
} wf_variant;

struct weft_kernel {
    wf_deferred_object deferred;
    weft_device *device;
    _Atomic uint32_t references;
    weft_kernel_info info;
    uint32_t address_access;
    uint32_t max_groups[3];

    uint32_t slot_count;
    /* The slot at `slot_count` is for the group counts of an indirect dispatch. */
    wf_binding_slot slots[WF_MAX_SLOTS];
    bool has_parameters; /* it takes values beside its buffers, in place of push constants */
    uint32_t value_count;
    wf_binding_slot *value_slots;

    /* Portable source has a module, and perhaps a native variant; native source has no module. */
    wf_module *module;
    const wf_reflection *reflection;
    uint32_t argument_size; /* The bytes of the push constants and the images' extents. */
    bool has_images;        /* Samplers count too. */
    bool logs;              /* It writes messages or bounds reports to its last slot. */
    wf_variant *native;     /* It points to `native_storage`, or is null. */
    wf_variant native_storage;
    weft_resource_info *native_resources;
    char *label;
    char *entry;

    wf_digest digest; /* It covers the module and all options that shape its code. */
    uint32_t subgroup_size;
    bool unchecked;
    bool no_new_overlaps;
    unsigned plain_variant; /* Every variant has these bits on this device. */
    uint64_t shift_mask;    /* The offset_mask of every slot under WF_VARIANT_SHIFTED. */
    pthread_mutex_t build_lock;
    _Atomic(wf_variant *) variants[WF_VARIANT_COUNT];
};

weft_kernel *wf_kernel_retain(weft_kernel *kernel);

/* Returns null if the variant is not built yet. `modes` is null for a kernel with no images. */
static inline const wf_variant *wf_kernel_variant(const weft_kernel *kernel, unsigned variant,
                                                  const wf_image_modes *modes) {
    const wf_variant *built =
        atomic_load_explicit(&kernel->variants[variant], memory_order_acquire);
    while (modes && built && memcmp(&built->modes, modes, sizeof *modes) != 0) {
        built = built->next;
    }
    return built;
}

/* Builds the variant, unless another thread just has. */
weft_status wf_kernel_build_variant(weft_kernel *kernel, unsigned variant,
                                    const wf_image_modes *modes, const wf_variant **built);

#endif
