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

/* One thing to bind: an element of a used resource. */
typedef struct wf_binding_slot {
    uint32_t set, binding, element;
    uint32_t alignment;
    uint64_t offset_mask; /* the bits of an offset at which the driver cannot bind */
    uint64_t max_size;    /* the kernel sees no more of a view than this */
    wf_view_shape shape;  /* that the plain variant assumes */
    bool writes;
    bool pcie_atomics; /* a view of host memory needs WF_VARIANT_HOST_ATOMICS */
    const weft_resource_info *resource;
} wf_binding_slot;

typedef struct wf_variant {
    wf_program *program;
    wf_calling calling;
    /* For a kernel with images, each combination of bits has a list. */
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
    wf_binding_slot
        slots[WF_MAX_SLOTS]; /* the one after the last is for an indirect grid's counts */
    uint32_t value_count;
    wf_binding_slot *value_slots;

    /* Portable source has a module, and perhaps a native variant; native source has no module. */
    wf_module *module;
    const wf_reflection *reflection;
    uint32_t argument_size; /* of the push constants and the images' extents */
    bool has_images;        /* or samplers */
    bool logs;              /* its last slot is the log's */
    wf_variant *native;     /* points to the next member, or is null */
    wf_variant native_storage;
    weft_resource_info *native_resources;
    char *label;
    char *entry;

    wf_digest digest; /* of the module and of all options that shape its code */
    uint32_t subgroup_size;
    bool unchecked;
    bool no_new_overlaps;
    unsigned plain_variant; /* the bits that every variant has on this device */
    uint64_t shift_mask;    /* the offset_mask of every slot under WF_VARIANT_SHIFTED */
    pthread_mutex_t build_lock;
    _Atomic(wf_variant *) variants[WF_VARIANT_COUNT];
};

weft_kernel *wf_kernel_retain(weft_kernel *kernel);

/* Null if it is not built yet. `modes` is null for a kernel with no images. */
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
