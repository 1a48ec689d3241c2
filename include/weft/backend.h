/* The table that a backend fills in. Weft's own backends use this same one;
 * docs/writing-a-backend.md shows how to add one. Names that start with wf_ belong to this
 * interface, which, unlike <weft/weft.h>, may change from one release to the next:
 * WEFT_BACKEND_VERSION says when.
 *
 * A backend never validates: the core has checked every argument, tracks hazards, pools memory,
 * decides when to submit, and destroys an object only when the device is done with it. Calls on one
 * queue never overlap. All others may come from any thread at any time. A failure is reported with
 * weft_backend_fail(), as WEFT_ERROR_DEVICE_LOST if the device cannot go on.
 */
#ifndef WEFT_BACKEND_H
#define WEFT_BACKEND_H

#include <weft/backend_hopper.h>
#include <weft/interop.h>
#include <weft/quirks.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WEFT_BACKEND_VERSION 4

/* A growable array of bytes, for text, a binary or an array of structs. A zeroed one is empty. Once
 * an append runs out of memory, `failed` is set and further appends do nothing. Unless `data` is
 * null, a NUL follows the contents. */
typedef struct wf_bytes {
    char *data;
    size_t size;
    size_t capacity;
    bool failed;
} wf_bytes;

/* ---- What the translator makes --------------------------------------------------------------- */

#define WF_SPIRV_VERSION(major, minor) ((uint32_t)(major) << 16 | (uint32_t)(minor) << 8)

/* How OpenCL C reaches a subgroup. */
typedef enum wf_subgroups {
    WF_SUBGROUPS_SINGLE, /* no help from the driver: each invocation is a subgroup */
    WF_SUBGROUPS_AMDGCN, /* clang's built-in functions for the AMD chip `gfx` */
    WF_SUBGROUPS_INTEL,  /* cl_intel_subgroups and cl_intel_required_subgroup_size */
    WF_SUBGROUPS_PTX,    /* inline PTX */
} wf_subgroups;

/* For SPIR-V that is cross-compiled, the compiler that translates it once more. Such SPIR-V has
 * only 32-bit types and no arrays of buffers: slot n is a storage buffer at binding n. */
typedef enum wf_cross_compiler {
    WF_CROSS_COMPILER_NONE,
    WF_CROSS_COMPILER_SPIRV_CROSS, /* into ESSL, for OpenGL ES */
    WF_CROSS_COMPILER_NAGA,        /* inside wgpu; some kernels are given to it as WGSL */
} wf_cross_compiler;

/* Describes what generated code may assume. Its bytes are hashed into cache keys, so it holds no
 * pointers and must start zeroed. */
typedef struct wf_target {
    weft_language language; /* SPIRV, OPENCL, CUDA or HIP */
    uint32_t spirv_version; /* the highest that the driver takes; 1.6 for translated targets */
    weft_features features;
    uint32_t subgroup_size;
    uint32_t max_push_size;  /* SPIR-V: a larger argument block spills into a uniform buffer */
    uint32_t sm;             /* NVIDIA's compute capability, as 90, under CUDA and OpenCL; else 0 */
    uint32_t gfx;            /* AMD's chip, as 0x942, under HIP and OpenCL; else 0 */
    uint32_t dpas_lanes;     /* OpenCL: the subgroup size that Intel's matrix units take, or 0 */
    wf_subgroups subgroups;  /* OpenCL */
    bool free_subgroup_size; /* OpenCL: the driver picks it for kernels that cannot tell */
    bool native_half;        /* OpenCL: cl_khr_fp16 */
    bool cpu;
    bool precise_exp2;          /* the core sets this: the chip's exp2() is within 2 ulp */
    uint8_t preserves_specials; /* SPIR-V: the sum of the widths with SignedZeroInfNanPreserve */
    bool dependent_launch;      /* optional; see <weft/backend_hopper.h> */
    wf_cross_compiler cross_compiler;
    /* SPIR-V: a kernel with more takes its buffers by address. 0 where that cannot be done. */
    uint32_t max_storage_buffers;
    uint32_t max_shared_size; /* the core sets this; 0 for no known limit */
    wf_quirks quirks; /* a backend may set some, and the core adds those of drivers that it knows */
} wf_target;

/* What a dispatch may need beyond the plain case. Each combination is compiled when first used. */
enum {
    WF_VARIANT_UNALIGNED = 1 << 0,    /* a view starts off its wide alignment: no wide accesses */
    WF_VARIANT_SHIFTED = 1 << 1,      /* views start some way into what the driver binds */
    WF_VARIANT_OVERLAPPING = 1 << 2,  /* a written view overlaps another: no `restrict` */
    WF_VARIANT_LARGE = 1 << 3,        /* a size or a shift needs more than 32 bits */
    WF_VARIANT_SPLIT = 1 << 4,        /* the launch is one part of a larger grid */
    WF_VARIANT_INDIRECT = 1 << 5,     /* a row of groups loops over a grid that a buffer gives */
    WF_VARIANT_RAGGED = 1 << 6,       /* a view ends within an element: each scalar is checked */
    WF_VARIANT_HOST_ATOMICS = 1 << 7, /* atomics may reach host memory: see `pcie_atomics` */
    WF_VARIANT_COUNT = 1 << 8,
};

/* How generated code is called.
 *
 * It has a slot for each element of each resource of wf_program_desc.info; under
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
#define WF_MAX_BLOCK_SIZE (WF_MAX_ARGUMENT_SIZE + 16 * WF_MAX_SLOTS + 24 + 8 * WF_MAX_TEXTURES)

/* An image in texture memory keeps its slot, through which the kernel fetches and stores texels.
 * Only samples come from its texture, each of one level, at coordinates from 0 to 1. The kernel has
 * one use for each pair of a texture and a sampler, and takes the nth as follows:
 *
 *   CUDA      a texture object, among the uint64_t that end the block
 *   OpenCL C  an image, among the parameters that follow the block
 *   Vulkan    a combined image sampler at binding WF_FIRST_TEXTURE_BINDING + n
 *   ESSL      texture unit n
 *   WebGPU    a texture at binding WF_FIRST_TEXTURE_BINDING + 2n, and its sampler at the next */
#define WF_MAX_TEXTURES 16
#define WF_FIRST_TEXTURE_BINDING (WF_MAX_SLOTS + 1)

typedef enum wf_texture_shape {
    WF_TEXTURE_NONE,
    WF_TEXTURE_2D,
    WF_TEXTURE_LAYERS, /* of two dimensions */
    WF_TEXTURE_3D,
    WF_TEXTURE_CUBE, /* six faces, which are filtered across their edges */
} wf_texture_shape;

/* A sampler's number is twice its weft_address, which is not BORDER, plus its weft_filter. */
#define WF_SAMPLER_COUNT 6
#define WF_SAMPLER_FILTER(sampler) ((weft_filter)((sampler) % 2))
#define WF_SAMPLER_ADDRESS(sampler) ((weft_address)((sampler) / 2))

typedef struct wf_texture_use {
    uint8_t slot, shape, sampler;
} wf_texture_use;

typedef struct wf_calling {
    uint32_t block_size; /* a multiple of 8 */
    /* Offsets into the block, or WF_ABSENT. The first two tables have an entry a slot: a uint32_t,
     * or a uint64_t under WF_VARIANT_LARGE. */
    uint32_t sizes_at;  /* each view's bytes */
    uint32_t shifts_at; /* bytes from the start of what is bound to the start of the view */
    uint32_t grid_at;   /* six uint32_t: this launch's first group, and the whole grid's counts */
    uint32_t addresses_at; /* under `by_address`, a uint64_t for each slot */
    bool by_address;       /* no slot is bound, and a spilled block is binding 0 */
    bool spilled;
    uint32_t dynamic_shared_size; /* CUDA and HIP: to be given at launch */
    wf_hopper_calling hopper;     /* zero without WEFT_FEATURE_WARPGROUP_MATRIX */
    uint32_t texture_count;
    wf_texture_use textures[WF_MAX_TEXTURES];
} wf_calling;

/* ---- Objects and commands -------------------------------------------------------------------- */

/* Opaque to the core. Each backend casts these to and from its own types. */
typedef struct wf_device wf_device;
typedef struct wf_allocation wf_allocation;
typedef struct wf_texture wf_texture;
typedef struct wf_program wf_program;
typedef struct wf_queue wf_queue;
typedef struct wf_fence wf_fence;
typedef struct wf_graph wf_graph;

#define WF_MAX_MATRIX_SHAPES 32

/* What the core must know of an open device, beyond its weft_device_info. */
typedef struct wf_traits {
    wf_target target;
    /* The driver can bind a range at multiples of these powers of two. 0 means only at the start of
     * an allocation. For a view at any other offset, the core binds from a lower one and uses
     * WF_VARIANT_SHIFTED. */
    uint32_t storage_alignment;
    uint32_t uniform_alignment;
    uint64_t max_uniform_size; /* of a uniform binding, which is cut to this; 0 for no limit */
    uint64_t max_axis_threads; /* groups times group size on one axis; 0 for no limit */
    bool indirect;             /* takes wf_dispatch.indirect; else the core uses the variant */
    /* The driver finds hazards itself, between whole allocations. Each buffer then gets its own,
     * and any two views of one count as overlapping. */
    bool tracks_allocations;
    /* HIP: host memory takes only PCIe's atomics: integer add, swap and compare-and-swap. */
    bool pcie_atomics;
    uint32_t batch_size; /* the core submits when this many commands are held; 0 for time alone */
    char compiler[128];  /* part of cache keys, with the device's name and driver */
    /* The shapes of cooperative matrices, for a driver that takes SPIR-V. For C targets the core
     * fills them in. */
    weft_matrix_shape shapes[WF_MAX_MATRIX_SHAPES];
    uint32_t shape_count;
} wf_traits;

typedef struct wf_memory {
    wf_allocation *allocation;
    void *host;       /* a lasting, coherent mapping: for WEFT_MEMORY_HOST, or unified memory */
    uint64_t address; /* with WEFT_FEATURE_BUFFER_ADDRESS */
} wf_memory;

typedef struct wf_range {
    const wf_memory *memory;
    uint64_t offset;
    uint64_t size;
} wf_range;

#define WF_MAX_TEXTURE_LEVELS 17

typedef struct wf_texture_level {
    uint32_t width, height, depth; /* none is 0; `depth` counts slices, layers or faces */
    uint64_t offset;               /* of its texels in the image, which has no padding */
} wf_texture_level;

typedef struct wf_texture_desc {
    wf_texture_shape shape;
    weft_format format; /* not of integers */
    uint32_t level_count;
    wf_texture_level levels[WF_MAX_TEXTURE_LEVELS];
} wf_texture_desc;

/* A parameter of native source. */
typedef struct wf_parameter {
    bool pointer;
    bool local;    /* OpenCL C's __local, which takes neither a slot nor a value */
    uint32_t size; /* of a value; 0 where the driver does not tell */
} wf_parameter;

typedef struct wf_signature {
    uint32_t count;
    wf_parameter parameters[WF_MAX_SLOTS];
    uint32_t group_size[3]; /* if the source fixes it; else zeros */
} wf_signature;

/* The bytes of `extern __shared__` memory, which is region 0, or of a `__local` parameter. */
static inline uint32_t wf_dynamic_shared_size(const weft_kernel_options *options, size_t region) {
    return region < options->local_size_count ? options->local_sizes[region]
                                              : options->dynamic_shared_size;
}

/* Code for a driver. */
typedef struct wf_code {
    weft_language language; /* the target's, or WGSL */
    const wf_bytes *text;   /* or SPIR-V words */
    const char *name;       /* for messages */
    const char *entry;      /* null for the only kernel of native source */
    /* Set for a user's native source, for its defines, include folders and headers. */
    const weft_kernel_options *native;
} wf_code;

typedef struct wf_program_desc {
    wf_code code;                 /* `text` is null when `cached` is set */
    const wf_bytes *cached;       /* what an earlier creation left in `binary` */
    const weft_kernel_info *info; /* for native source, only the group size */
    unsigned variant;
    wf_calling calling; /* for native source, only the dynamic shared size */
    uint32_t slot_count;
    uint32_t subgroup_size; /* required, or 0 */
    bool unchecked;         /* generated code has no bounds checks */
} wf_program_desc;

typedef struct wf_dispatch {
    wf_program *program;
    uint32_t groups[3];    /* none is 0 */
    wf_range indirect;     /* if it has memory, the counts are there instead */
    const wf_range *slots; /* none is empty */
    uint32_t slot_count;
    const void *block; /* see wf_calling */
    uint32_t block_size;
    /* Native source has no block, and instead has an entry here for each parameter. An entry with
     * no data takes the next slot, whose range may then start at any offset. */
    const weft_value *values;
    wf_texture *const *textures; /* one for each use of wf_calling; null if there are none */
} wf_dispatch;

typedef enum wf_command_type { WF_DISPATCH, WF_COPY, WF_FILL, WF_LOAD_TEXTURE } wf_command_type;

/* Valid during the call that takes it. */
typedef struct wf_command {
    wf_command_type type;
    bool barrier; /* it depends on earlier commands of its queue, or they on it */
    union {
        wf_dispatch dispatch;
        struct {
            wf_range to, from; /* of equal size, at any offsets, apart and not empty */
        } copy;
        struct {
            wf_range to; /* offset and size are multiples of 4; not empty */
            uint32_t pattern;
        } fill;
        struct {
            wf_texture *to;
            const wf_texture_desc *desc; /* it lasts as long as the texture */
            wf_range from;               /* whole words of device memory, at a multiple of 256 */
        } load;
    };
} wf_command;

/* ---- The table ------------------------------------------------------------------------------- */

/* The functions behind <weft/interop.h>. Unlike the rest of a backend, they check the handles that
 * the user gives, where they can. */
typedef struct wf_interop {
    /* `native` arrives zeroed. */
    void (*device_native)(wf_device *device, weft_native_device *native);
    /* Like `device_open`, but also fills in `info`, all but `backend`. */
    weft_status (*device_wrap)(const weft_native_device *native, weft_device_info *info,
                               wf_traits *traits, wf_device **device);
    weft_status (*queue_native)(wf_queue *queue, void **native);
    /* Sends an idle queue's later commands to `native`, or for null to its own again. */
    weft_status (*queue_attach)(wf_queue *queue, void *native);
    /* Submits, and orders all work so far on the native queue before all later work and fences. */
    weft_status (*queue_barrier)(wf_queue *queue);
    /* Null where memory has only an address. */
    void *(*memory_native)(const wf_memory *memory);
    /* Gives an allocation for a range that is not empty, and the range's offset in it. */
    weft_status (*memory_wrap)(wf_device *device, const weft_native_buffer *native,
                               wf_allocation **allocation, uint64_t *offset);
    /* Optional. */
    void (*memory_unwrap)(const wf_memory *memory);
    /* Optional: starts a dispatch on the user's native queue at once, even during a capture. */
    weft_status (*launch)(wf_device *device, void *native, const wf_command *command);
} wf_interop;

/* Optional parts are null where the API has nothing to offer, and the core does the work. */
typedef struct wf_backend {
    const char *name;
    weft_language native_language; /* of the users' own source that it takes; AUTO for none */

    /* Loads the driver and appends a weft_device_info for each device, in a stable order; the core
     * sets `backend` and `index`. The message of a failure says why there is none. */
    weft_status (*enumerate)(wf_bytes *infos);
    /* `traits` arrives zeroed, and stays valid until the device closes. */
    weft_status (*device_open)(const weft_device_info *info, wf_traits *traits, wf_device **device);
    void (*device_close)(wf_device *device);

    /* `kind` is WEFT_MEMORY_DEVICE or WEFT_MEMORY_HOST, and `size` a multiple of 256. The core
     * divides allocations among buffers. */
    weft_status (*memory_allocate)(wf_device *device, weft_memory kind, uint64_t size,
                                   wf_memory *memory);
    void (*memory_free)(wf_device *device, const wf_memory *memory);
    /* Optional. Leaves `bytes`, the core's estimate, alone if the driver cannot tell. */
    weft_status (*memory_available)(wf_device *device, uint64_t *bytes);
    /* Optional, and only with `memory_available`: memory that the driver moves between the host and
     * the device, and that the host may touch while kernels use other memory. After a failure the
     * core makes WEFT_MEMORY_SHARED out of the other two kinds. */
    weft_status (*managed_allocate)(wf_device *device, uint64_t size, wf_memory *memory);
    void (*managed_free)(wf_device *device, const wf_memory *memory);

    /* Optional: a texture that can be filtered linearly. After a failure, as for a format or a size
     * that the device lacks, the core samples the image's buffer. Textures are written only by
     * WF_LOAD_TEXTURE, and never appear in the commands of `graph_create`. */
    weft_status (*texture_create)(wf_device *device, const wf_texture_desc *desc,
                                  wf_texture **texture);
    void (*texture_destroy)(wf_device *device, wf_texture *texture);

    /* Optional: the target and the binary for a chip, with no device. A null `architecture` asks
     * `offline_target` for a typical one; an unknown one is refused. */
    weft_status (*offline_target)(const char *architecture, wf_target *target);
    weft_status (*offline_build)(const char *architecture, const wf_code *code, wf_bytes *binary);

    /* Unless `binary` is null, the backend may append to it whatever makes a later creation fast,
     * and gets that back as `desc->cached`. `signature` is null except for native source, whose
     * parameters the backend writes there. */
    weft_status (*program_create)(wf_device *device, const wf_program_desc *desc, wf_bytes *binary,
                                  wf_signature *signature, wf_program **program);
    void (*program_destroy)(wf_device *device, wf_program *program);

    weft_status (*queue_create)(wf_device *device, wf_queue **queue);
    /* Waits for whatever is still running, which is nothing unless a call has failed. The queue's
     * fences are released by then; programs, graphs and memory are destroyed after it. */
    void (*queue_destroy)(wf_queue *queue);
    /* May start the command or hold it until `submit`, and allocates nothing once warm. The core
     * keeps fewer than WF_MAX_IN_FLIGHT unfinished on a queue. */
    weft_status (*enqueue)(wf_queue *queue, const wf_command *command);
    /* Starts all that is held. */
    weft_status (*submit)(wf_queue *queue);
    /* Submits, and gives a fence that completes when all so far has finished and its writes are
     * visible to the host. Host writes to mappings are visible to commands enqueued after them. */
    weft_status (*signal)(wf_queue *queue, bool timed, wf_fence **fence);
    /* Later commands wait for a fence of another queue, which may be released right after. */
    weft_status (*await)(wf_queue *queue, wf_fence *fence);

    /* WEFT_OK or, with no message, WEFT_TIMEOUT. */
    weft_status (*fence_poll)(wf_device *device, wf_fence *fence);
    /* Optional: sleeps until the fence completes, or declines with WEFT_TIMEOUT. */
    weft_status (*fence_block)(wf_device *device, wf_fence *fence);
    /* Both are timed and complete. */
    weft_status (*fence_elapsed)(wf_device *device, wf_fence *start, wf_fence *end,
                                 double *seconds);
    /* The fence need not be complete. */
    void (*fence_release)(wf_device *device, wf_fence *fence);

    /* These are optional. `graph_update` may be absent alone, and the other three only together. A
     * launch acts like one command with a barrier on either side. It may come on any queue, while
     * earlier launches are still running.
     *
     * `graph_create` may decline by leaving `*graph` null. The core then enqueues the commands one
     * by one, and asks again at the next replay. */
    weft_status (*graph_create)(wf_device *device, const wf_command *commands, size_t count,
                                wf_graph **graph);
    /* For later launches, gives a dispatch a new block, or other slots and groups. */
    weft_status (*graph_update)(wf_device *device, wf_graph *graph, size_t index,
                                const wf_dispatch *dispatch);
    weft_status (*graph_launch)(wf_queue *queue, wf_graph *graph);
    void (*graph_destroy)(wf_device *device, wf_graph *graph);

    const wf_interop *interop; /* optional */

    /* Marks a backend that is slower than the others on the same device. The default choice starts
     * it only if they have no device at all, or if they have no GPU and `may_have_gpu` returns
     * true. That function is optional, and must be quick. */
    bool last_resort;
    bool (*may_have_gpu)(void);
} wf_backend;

#define WF_MAX_IN_FLIGHT 16384

/* ---- Calls ----------------------------------------------------------------------------------- */

/* Adds a backend for the life of the process, and so must the table last. `version` is the caller's
 * WEFT_BACKEND_VERSION. The name is new, of lower-case letters and digits, and serves in selectors.
 */
WEFT_API weft_status weft_backend_register(const wf_backend *backend, uint32_t version);

/* What a backend's shared library defines, to call weft_backend_register(). Weft loads the
 * libraries whose paths the variable WEFT_BACKENDS lists, with colons between, and never searches
 * for any. */
WEFT_API weft_status weft_backend_main(void);

/* Sets the message of weft_last_error(), and returns `status`. */
#if defined(__GNUC__) && !defined(_WIN32)
__attribute__((format(printf, 2, 3)))
#endif
WEFT_API weft_status
weft_backend_fail(weft_status status, const char *format, ...);
WEFT_API weft_status weft_backend_append(wf_bytes *bytes, const void *data, size_t size);

#ifdef __cplusplus
}
#endif

#endif
