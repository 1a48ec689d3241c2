/* The compiler's interface, from SPIR-V to the code that a driver takes. The compiler knows no
 * driver, only a wf_target. docs/compiler.md is its guide. */
#ifndef WEFT_COMPILER_COMPILER_H
#define WEFT_COMPILER_COMPILER_H

#include "base/bytes.h"

#include <weft/backend.h>

#define WF_MODE_MAXIMALLY_RECONVERGES 6023 /* an SpvExecutionMode that older headers lack */

/* The features with which a kernel can tell how invocations form subgroups. */
#define WF_SUBGROUP_FEATURES                                                                       \
    (((WEFT_FEATURE_SUBGROUP_ROTATE << 1) - WEFT_FEATURE_SUBGROUP_BASIC) |                         \
     WEFT_FEATURE_COOPERATIVE_MATRIX)

/* One entry point of a module, specialised and analysed. Never changed once made, so several
 * threads may generate code from it at once. */
typedef struct wf_module wf_module;

/* What the plain variant assumes of the view in one slot. A dispatch whose view breaks an
 * assumption needs the variant that is named beside it. */
typedef struct wf_view_shape {
    /* The view starts at a multiple of this power of two, up to 16; otherwise
     * WF_VARIANT_UNALIGNED. */
    uint32_t wide_alignment;
    /* Its size is a multiple of this, which is often 1; otherwise WF_VARIANT_RAGGED. */
    uint32_t granule;
    /* It has at least this many bytes; otherwise WF_VARIANT_RAGGED. */
    uint32_t least_size;
} wf_view_shape;

/* The format, the levels and the sampler that code is generated for, for one wf_image_resource. */
typedef struct wf_image_mode {
    uint8_t format, last_level;
    uint8_t filter, address, mip_filter;
    bool in_texels;  /* coordinates run to the extent, rather than to 1 */
    uint8_t texture; /* the wf_texture_shape of the image's texture */
} wf_image_mode;

/* An image or a sampler that the code uses. */
typedef struct wf_image_resource {
    const weft_resource_info *info;
    uint32_t slot; /* of an image's first element */
    /* Where its extents are in the block of arguments, as three uint32_t for each element. */
    uint32_t extents_at;
    wf_image_mode mode; /* with the declared format, and with no sampler bound */
    bool untyped;       /* a CUDA surface: any image's rows are taken as texels of that format */
    bool fixed;         /* a sampler that OpenCL C source defines, which takes no binding */
} wf_image_resource;

typedef struct wf_image_modes {
    wf_image_mode of[WF_MAX_IMAGES];
} wf_image_modes;

/* What the core needs to know of one resource of a kernel in CUDA, HIP or OpenCL C. */
typedef struct wf_c_parameter {
    uint32_t offset;         /* of a value, among the push constants */
    const void *first_value; /* of a variable; null for zeros */
} wf_c_parameter;

typedef struct wf_reflection {
    weft_kernel_info info;   /* all but `label` */
    uint32_t address_access; /* WEFT_ACCESS_ bits, of accesses through buffer addresses */
    wf_view_shape shapes[WEFT_MAX_BINDINGS]; /* by slot */
    bool atomic_slots[WEFT_MAX_BINDINGS];    /* whether an atomic updates each slot */
    bool address_atomics;                    /* or memory behind a buffer address */
    /* `info` as a backend sees it: the resources are the used buffers, the used images as storage
     * buffers, and last, if the kernel `logs`, that of compiler/log.h. */
    weft_kernel_info linkage;
    bool logs;
    bool logs_records; /* without this, it needs only the log's header */
    wf_image_resource images[WF_MAX_IMAGES];
    uint32_t image_count;
    uint32_t argument_size;           /* of the push constants and the extents */
    const wf_c_parameter *parameters; /* one for each of `info.resources`; null for a shader */
    /* A specialization constant that has neither a default nor a value, or null. */
    const weft_constant_info *missing_constant;
} wf_reflection;

/* Refuses anything but valid Vulkan SPIR-V, of either byte order and any alignment in memory. */
weft_status wf_spirv_validate(const void *spirv, size_t size);

/* Takes valid SPIR-V, and from `options` the constants, subgroup size, array length and checks. */
weft_status wf_module_create(const void *spirv, size_t size, const char *entry,
                             const weft_kernel_options *options, wf_module **module);
/* Decides how the kernel gets its subgroups on a device that has the sizes from `least` to `most`:
 * as they are, as halves of the device's, or through shared memory. Gives the size to require of
 * the driver, or 0. This changes the reflection, so call it first. */
weft_status wf_module_choose_subgroups(wf_module *module, const wf_target *target, uint32_t least,
                                       uint32_t most, uint32_t *required);
/* For a driver with WF_QUIRK_LIMITS_LOOPS. If the kernel has loops, it gets a log in which it says
 * whether the driver cut any short. Call this before any other use of the module. */
weft_status wf_module_report_cut_loops(wf_module *module);
const wf_reflection *wf_module_reflection(const wf_module *module);
/* In this machine's byte order. */
const wf_bytes *wf_module_spirv(const wf_module *module);
void wf_module_destroy(wf_module *module);

/* The usual shapes of cooperative matrices on a target whose language is C. Returns their count. */
uint32_t wf_list_matrix_shapes(const wf_target *target,
                               weft_matrix_shape shapes[WF_MAX_MATRIX_SHAPES]);

struct wf_ir;

/* A callback that sees the IR after the reader and after each pass that runs. */
typedef struct wf_pass_observer {
    void (*after_pass)(struct wf_ir *ir, const char *pass, bool changed, void *context);
    void *context;
} wf_pass_observer;

/* The observer that the variable WEFT_DEBUG asks for; usually none. */
wf_pass_observer wf_debug_observer(void);
/* Whether that prints the IR, so that a cache must not stand in for the compiler. */
bool wf_prints_passes(void);

typedef struct wf_generate_options {
    const wf_target *target;
    unsigned variant;            /* WF_VARIANT_ bits */
    const wf_image_modes *modes; /* null for the declared formats and the default sampler */
    wf_pass_observer observer;   /* zero for wf_debug_observer() */
    /* For a target like WebGPU's, makes standard WGSL that runs without Weft: it has the source's
     * groups and bindings, asks its buffers for their sizes, and keeps no log. */
    bool for_browser;
} wf_generate_options;

typedef struct wf_generated {
    weft_language language; /* the target's, or for some kernels WGSL in place of naga's SPIR-V */
    wf_bytes code;
    wf_calling calling;
    wf_bytes reflection; /* under `for_browser`, the JSON of docs/browser.md; free it too */
} wf_generated;

/* What the target cannot express is refused by name. Free `result->code`, after a failure too. */
weft_status wf_module_generate(const wf_module *module, const wf_generate_options *options,
                               wf_generated *result);

#endif
