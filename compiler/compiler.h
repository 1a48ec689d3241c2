/* From SPIR-V to what a driver takes. The compiler knows no driver, only a wf_target. */
#ifndef WEFT_COMPILER_COMPILER_H
#define WEFT_COMPILER_COMPILER_H

#include "base/bytes.h"

#define WF_SPIRV_VERSION(major, minor) ((uint32_t)(major) << 16 | (uint32_t)(minor) << 8)

#define WF_MODE_MAXIMALLY_RECONVERGES 6023 /* an SpvExecutionMode that older headers lack */

/* How OpenCL C reaches a subgroup. */
typedef enum wf_subgroups {
    WF_SUBGROUPS_SINGLE, /* no help from the driver: each invocation is a subgroup */
    WF_SUBGROUPS_KHR,    /* cl_khr_subgroups with its non-uniform, ballot and shuffle extensions */
    WF_SUBGROUPS_INTEL,  /* cl_intel_subgroups and cl_intel_required_subgroup_size */
    WF_SUBGROUPS_PTX,    /* inline PTX */
} wf_subgroups;

/* Under `dependent_launch`, only a launch of up to this many groups may start early. Awaiting the
 * predecessor takes time in each group, which a larger grid would not win back. */
#define WF_MAX_EARLY_GROUPS 512

/* What code is made for. Its bytes are part of cache keys: it holds no pointers, and starts zeroed.
 */
typedef struct wf_target {
    weft_language language; /* SPIRV, OPENCL, CUDA or HIP */
    uint32_t spirv_version; /* the highest that the driver takes; 1.6 for translated targets */
    weft_features features;
    uint32_t subgroup_size;
    uint32_t max_push_size; /* SPIR-V: a larger argument block spills into a uniform buffer */
    uint32_t sm;            /* NVIDIA's compute capability, as 90, under CUDA and OpenCL; else 0 */
    uint32_t gfx;           /* AMD's chip under HIP, as 0x942; else 0 */
    wf_subgroups subgroups; /* OpenCL */
    bool native_half;       /* OpenCL: cl_khr_fp16 */
    bool cpu;
    bool dependent_launch; /* CUDA: launches may start early, so kernels await their predecessor */
} wf_target;

/* What a dispatch may need beyond the plain case. Each combination is compiled when first used. */
enum {
    WF_VARIANT_UNALIGNED = 1 << 0,   /* a view starts off its wide alignment: no wide accesses */
    WF_VARIANT_SHIFTED = 1 << 1,     /* views start some way into what the driver binds */
    WF_VARIANT_OVERLAPPING = 1 << 2, /* a written view overlaps another: no `restrict` */
    WF_VARIANT_LARGE = 1 << 3,       /* a size or a shift needs more than 32 bits */
    WF_VARIANT_SPLIT = 1 << 4,       /* the launch is one part of a larger grid */
    WF_VARIANT_INDIRECT = 1 << 5,    /* a row of groups loops over a grid that a buffer gives */
    WF_VARIANT_RAGGED = 1 << 6,      /* a view ends within an element: each scalar is checked */
    WF_VARIANT_COUNT = 1 << 7,
};

/* How generated code is called.
 *
 * It has a slot for each element of each resource of wf_reflection.linkage; under
 * WF_VARIANT_INDIRECT one more follows, with the three group counts. It also takes a block of
 * arguments: the push constants, the extents of images, then the tables below.
 *
 * In C the entry point is WF_ENTRY_NAME, with a pointer for each slot and then the block by value,
 * 8-byte aligned, unless it is empty. In SPIR-V the entry point has the same name, the nth used
 * resource is binding n of set 0, and the block is the push constants or, spilled, a uniform buffer
 * at the next binding. Under WF_VARIANT_SHIFTED, uniform resources become storage buffers. */
#define WF_ENTRY_NAME "weft_main"
#define WF_ABSENT UINT32_MAX
#define WF_MAX_SLOTS (WEFT_MAX_BINDINGS + 1)
#define WF_MAX_IMAGES 32 /* and samplers, counting each element of an array of images */
#define WF_EXTENTS_SIZE 12
#define WF_MAX_ARGUMENT_SIZE (WEFT_MAX_PUSH_SIZE + WF_MAX_IMAGES * WF_EXTENTS_SIZE)
#define WF_MAX_BLOCK_SIZE (WF_MAX_ARGUMENT_SIZE + 16 * WF_MAX_SLOTS + 24)

typedef struct wf_calling {
    uint32_t block_size; /* a multiple of 8 */
    /* Offsets into the block, or WF_ABSENT. The first two tables have an entry a slot: a uint32_t,
     * or a uint64_t under WF_VARIANT_LARGE. */
    uint32_t sizes_at;  /* each view's bytes */
    uint32_t shifts_at; /* bytes from the start of what is bound to the start of the view */
    uint32_t grid_at;   /* six uint32_t: this launch's first group, and the whole grid's counts */
    bool spilled;
    uint32_t dynamic_shared_size; /* CUDA and HIP: to be given at launch */
} wf_calling;

/* One entry point of a module, specialised and analysed. Never changed once made, so several
 * threads may generate code from it at once. */
typedef struct wf_module wf_module;

/* What the plain variant assumes of a view. */
typedef struct wf_view_shape {
    uint32_t wide_alignment; /* divides its start, or WF_VARIANT_UNALIGNED; a power of two to 16 */
    uint32_t granule;        /* divides its size, or WF_VARIANT_RAGGED; at least 1, and often 1 */
    uint32_t least_size;     /* it has this many bytes, or WF_VARIANT_RAGGED */
} wf_view_shape;

/* An image or a sampler that the code uses. */
typedef struct wf_image_resource {
    const weft_resource_info *info;
    uint32_t slot;       /* of an image's first element */
    uint32_t extents_at; /* in the block: three uint32_t for each element */
} wf_image_resource;

/* What code is made for, for each of those. */
typedef struct wf_image_mode {
    uint8_t format, filter, address;
} wf_image_mode;

typedef struct wf_image_modes {
    wf_image_mode of[WF_MAX_IMAGES];
} wf_image_modes;

typedef struct wf_reflection {
    weft_kernel_info info;   /* all but `label` */
    uint32_t address_access; /* WEFT_ACCESS_ bits, of accesses through buffer addresses */
    wf_view_shape shapes[WEFT_MAX_BINDINGS]; /* by slot */
    /* `info` as a backend sees it: the resources are the used buffers, the used images as storage
     * buffers, and last, if the kernel `logs`, that of compiler/log.h. */
    weft_kernel_info linkage;
    bool logs;
    wf_image_resource images[WF_MAX_IMAGES];
    uint32_t image_count;
    uint32_t argument_size; /* of the push constants and the extents */
} wf_reflection;

/* Refuses anything but valid Vulkan SPIR-V, of either byte order and any alignment in memory. */
weft_status wf_spirv_validate(const void *spirv, size_t size);

/* Takes valid SPIR-V, and from `options` the constants, subgroup size, array length and checks. */
weft_status wf_module_create(const void *spirv, size_t size, const char *entry,
                             const weft_kernel_options *options, wf_module **module);
const wf_reflection *wf_module_reflection(const wf_module *module);
/* In this machine's byte order. */
const wf_bytes *wf_module_spirv(const wf_module *module);
void wf_module_destroy(wf_module *module);

/* Appends SPIR-V or C source. What the target's language cannot express is refused by name. */
weft_status wf_module_generate(const wf_module *module, const wf_target *target, unsigned variant,
                               wf_bytes *code, wf_calling *calling);
/* The same, for other modes than the declared formats and the default sampler. */
weft_status wf_module_generate_for(const wf_module *module, const wf_target *target,
                                   unsigned variant, const wf_image_modes *modes, wf_bytes *code,
                                   wf_calling *calling);

#endif
