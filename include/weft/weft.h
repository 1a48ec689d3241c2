/* Weft: one API, and kernels written once, for Vulkan, OpenCL, CUDA, HIP, OpenGL ES and WebGPU.
 *
 * Errors    A call that can fail returns a status; weft_last_error() then names the cause. A call
 *           that is refused changes nothing. The library never prints, exits or aborts.
 * Options   Zero means the default, and so does a null pointer to an options struct. Leave the
 *           `reserved` members zero: later versions give them a meaning.
 * Order     A queue behaves as if its commands ran one after another, and starts them with no
 *           flush. Commands of different queues that touch one buffer, where at least one writes,
 *           run in the order of their calls.
 * Lifetime  Any object may be released at any time, even while work that uses it is in flight, and
 *           a device before its objects. Releasing a null pointer does nothing.
 * Threads   Any calls may run concurrently, on the same objects too, with three exceptions: an
 *           object is not used during or after its release; a graph is used by one thread at a
 *           time; and a queue that is recording belongs to the thread that began the recording.
 * Processes A program may exit, or dlclose() the library, with work in flight. In a child that was
 *           forked after devices were listed or opened, calls that need a driver fail at once.
 */
#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef _WIN32
#define WEFT_API __declspec(dllexport)
#else
#define WEFT_API __attribute__((visibility("default")))
#endif

typedef struct weft_device_list weft_device_list;
typedef struct weft_device weft_device;
typedef struct weft_queue weft_queue;
typedef struct weft_buffer weft_buffer;
typedef struct weft_kernel weft_kernel;
typedef struct weft_event weft_event;
typedef struct weft_graph weft_graph;

/* ---- Status ---------------------------------------------------------------------------------- */

typedef enum weft_status {
    WEFT_OK = 0,
    WEFT_TIMEOUT,             /* the work is not finished yet; nothing is wrong */
    WEFT_ERROR_INVALID,       /* a wrong argument, or a malformed module */
    WEFT_ERROR_UNSUPPORTED,   /* a feature or a size that the device or Weft lacks */
    WEFT_ERROR_COMPILE,       /* a fault in kernel source */
    WEFT_ERROR_NO_DEVICE,     /* no device fits the selector */
    WEFT_ERROR_OUT_OF_MEMORY, /* on the host or the device, which stays usable */
    WEFT_ERROR_IO,            /* a file cannot be read or written */
    WEFT_ERROR_DRIVER,        /* a driver or a compiler library failed, or is missing */
    WEFT_ERROR_DEVICE_LOST,   /* permanent: the objects can only be released */
} weft_status;

/* Why this thread's latest failed call failed. Valid until the thread's next call to Weft. */
WEFT_API const char *weft_last_error(void);

/* The library's version, such as "0.1.0". */
WEFT_API const char *weft_version(void);

/* ---- Devices --------------------------------------------------------------------------------- */

/* A set of WEFT_FEATURE_ bits. */
typedef uint64_t weft_features;

#define WEFT_FEATURE_INT8 (1ULL << 0)
#define WEFT_FEATURE_INT16 (1ULL << 1)
#define WEFT_FEATURE_INT64 (1ULL << 2)
#define WEFT_FEATURE_FLOAT16 (1ULL << 3)
#define WEFT_FEATURE_FLOAT64 (1ULL << 4)
#define WEFT_FEATURE_STORAGE8 (1ULL << 5)
#define WEFT_FEATURE_STORAGE16 (1ULL << 6)
#define WEFT_FEATURE_SCALAR_LAYOUT (1ULL << 7)
#define WEFT_FEATURE_DOT_PRODUCT (1ULL << 8)
#define WEFT_FEATURE_ATOMIC_INT64 (1ULL << 9)
#define WEFT_FEATURE_ATOMIC_FLOAT16 (1ULL << 10)
#define WEFT_FEATURE_ATOMIC_FLOAT32 (1ULL << 11)
#define WEFT_FEATURE_ATOMIC_FLOAT64 (1ULL << 12)
#define WEFT_FEATURE_ATOMIC_FLOAT_MIN_MAX (1ULL << 13)
#define WEFT_FEATURE_SUBGROUP_BASIC (1ULL << 14)
#define WEFT_FEATURE_SUBGROUP_VOTE (1ULL << 15)
#define WEFT_FEATURE_SUBGROUP_BALLOT (1ULL << 16)
#define WEFT_FEATURE_SUBGROUP_ARITHMETIC (1ULL << 17)
#define WEFT_FEATURE_SUBGROUP_SHUFFLE (1ULL << 18) /* relative shuffles too */
#define WEFT_FEATURE_SUBGROUP_CLUSTERED (1ULL << 19)
#define WEFT_FEATURE_SUBGROUP_QUAD (1ULL << 20)
#define WEFT_FEATURE_SUBGROUP_ROTATE (1ULL << 21)
#define WEFT_FEATURE_BUFFER_ADDRESS (1ULL << 22)
#define WEFT_FEATURE_BUFFER_ARRAYS (1ULL << 23) /* indexed by values that are not constant */
#define WEFT_FEATURE_VARIABLE_POINTERS (1ULL << 24)
#define WEFT_FEATURE_MEMORY_MODEL (1ULL << 25)
#define WEFT_FEATURE_FLOAT_CONTROLS (1ULL << 26)
#define WEFT_FEATURE_SHARED_ZERO_INIT (1ULL << 27)
#define WEFT_FEATURE_SHARED_LAYOUT (1ULL << 28)
#define WEFT_FEATURE_UNIFIED_MEMORY (1ULL << 29) /* every buffer can be mapped */
#define WEFT_FEATURE_HOST_BINDINGS (1ULL << 30)  /* kernels can use WEFT_MEMORY_HOST buffers */
#define WEFT_FEATURE_TIMESTAMPS (1ULL << 31)
#define WEFT_FEATURE_BFLOAT16 (1ULL << 32)
#define WEFT_FEATURE_COOPERATIVE_MATRIX (1ULL << 33)
/* The following are hints on how best to write a kernel. Their absence refuses none. */
#define WEFT_FEATURE_ASYNC_COPY (1ULL << 34)        /* weft/tile.glsl copies in the background */
#define WEFT_FEATURE_WARPGROUP_MATRIX (1ULL << 35)  /* it also uses Hopper's wgmma and TMA */
#define WEFT_FEATURE_NONTEMPORAL_LOADS (1ULL << 36) /* such loads are never slower */
#define WEFT_FEATURE_FAST_DISPATCH (1ULL << 37)     /* a dispatch costs the host 1 to 2 us, not 4 */
#define WEFT_FEATURE_HALF_ROUNDS_EVEN (1ULL << 38)  /* packHalf2x16() rounds to nearest even */
#define WEFT_FEATURE_SMALL_PAGES (1ULL << 39)       /* accesses far apart in a buffer are slow */

/* The name of one feature, such as "float16"; null for anything but one known bit. */
WEFT_API const char *weft_feature_name(weft_features feature);

typedef enum weft_device_type {
    WEFT_DEVICE_CPU,
    WEFT_DEVICE_INTEGRATED_GPU,
    WEFT_DEVICE_DISCRETE_GPU,
} weft_device_type;

typedef enum weft_language {
    WEFT_LANGUAGE_AUTO, /* by the path's ending; else SPIR-V by its magic number, or GLSL */
    WEFT_LANGUAGE_GLSL,
    WEFT_LANGUAGE_HLSL,
    WEFT_LANGUAGE_SPIRV,
    WEFT_LANGUAGE_OPENCL, /* these three go to the vendor's compiler on their own backend */
    WEFT_LANGUAGE_CUDA,
    WEFT_LANGUAGE_HIP,
    WEFT_LANGUAGE_WGSL,
    WEFT_LANGUAGE_SLANG,
} weft_language;

typedef struct weft_limits {
    uint64_t max_buffer_size;
    uint64_t max_binding_size;  /* of a view that a kernel uses */
    uint32_t max_group_threads; /* x * y * z */
    uint32_t max_group_size[3];
    uint32_t max_groups[3]; /* of one launch; larger direct grids are split for you */
    uint32_t max_shared_size;
    uint32_t subgroup_size;     /* what a kernel gets unless it asks for another */
    uint32_t min_subgroup_size; /* each power of two in this range can be asked for */
    uint32_t max_subgroup_size;
    uint32_t max_registers; /* 32-bit ones for an invocation, at `subgroup_size`; 0 where unknown */
    /* The driver ends an invocation's loops after this many iterations in total, and the dispatch
     * then fails. 0 for no limit. */
    uint32_t max_loop_iterations;
    uint32_t reserved[13];
} weft_limits;

/* Owned by the library, which may add members at the end. */
typedef struct weft_device_info {
    const char *backend; /* "vulkan", "opencl", "cuda", "hip", "gles", "webgpu" or an outside one */
    uint32_t index;      /* within its backend, as in the selector "vulkan:1" */
    weft_device_type type;
    char name[256];
    char driver[256];       /* name and version */
    char architecture[64];  /* such as "sm_90", "gfx942" or "xe-hpg"; empty where unknown */
    uint32_t vendor_id;     /* PCI; 0 where unknown */
    uint32_t compute_units; /* 0 where unknown */
    uint64_t memory_size;
    weft_features features;
    weft_limits limits;
    weft_language native_language; /* of the native source that it runs; AUTO for none */
} weft_device_info;

/* A backend that was asked for and has no device. */
typedef struct weft_absent_backend {
    const char *backend;
    char reason[512];
} weft_absent_backend;

/* A selector is a backend ("cuda"), a backend and an index ("vulkan:1") or part of a device's name,
 * in any letter case. Naming a backend starts no other driver.
 *
 * Lists the devices that fit `selector`, or all for null or "", best first. None is no error. */
WEFT_API weft_status weft_list_devices(const char *selector, weft_device_list **list);
/* Both return null past the end. */
WEFT_API const weft_device_info *weft_device_list_get(const weft_device_list *list, size_t index);
WEFT_API const weft_absent_backend *weft_device_list_absent(const weft_device_list *list,
                                                            size_t index);
WEFT_API void weft_device_list_release(weft_device_list *list);

/* Opens the best device that fits `selector`. Null or "" stands for the variable WEFT_DEVICE, and
 * without that for the strongest GPU on its fastest backend, or a CPU driver if there is no GPU. */
WEFT_API weft_status weft_device_open(const char *selector, weft_device **device);
WEFT_API const weft_device_info *weft_device_get_info(const weft_device *device);
/* The device closes, after finishing its work, once all its objects are released too. */
WEFT_API void weft_device_release(weft_device *device);

/* A kind of data that a library keeps with each device, such as its compiled kernels. The address
 * of this struct is the key, so it is usually static. */
typedef struct weft_attachment {
    weft_status (*create)(weft_device *device, void **data);
    void (*destroy)(void *data);
} weft_attachment;

/* Gives the device's data of that kind, and creates it on first use. Threads that race may each
 * create one; all get the same, and the others are destroyed. The data may own objects of the
 * device, but no queue, since it is destroyed only once the device and all its queues are
 * released. */
WEFT_API weft_status weft_device_attachment(weft_device *device, const weft_attachment *kind,
                                            void **data);

/* Takes a message from a kernel's debugPrintfEXT(). It must not call Weft. */
typedef void weft_log_callback(void *context, const char *kernel_label, const char *message);
/* A dispatch of a kernel that prints blocks until it is done, and then gives the callback its
 * messages on the same thread. Without a callback they are dropped. */
WEFT_API weft_status weft_device_set_log(weft_device *device, weft_log_callback *callback,
                                         void *context);

/* ---- Queues and events ----------------------------------------------------------------------- */

#define WEFT_MAX_QUEUES 8 /* of one device, the default one included */
#define WEFT_FOREVER UINT64_MAX

/* The default queue, which lives as long as its device and needs no release. */
WEFT_API weft_queue *weft_device_queue(weft_device *device);
/* A queue whose commands, copies included, may overlap those of the others. */
WEFT_API weft_status weft_queue_create(weft_device *device, weft_queue **queue);
WEFT_API weft_device *weft_queue_device(const weft_queue *queue);
WEFT_API void weft_queue_release(weft_queue *queue);

/* Blocks until every command so far has finished. */
WEFT_API weft_status weft_wait(weft_queue *queue);

typedef struct weft_event_options {
    bool timed; /* take a device timestamp; needs WEFT_FEATURE_TIMESTAMPS */
    uint64_t reserved[3];
} weft_event_options;

/* An event completes when every command so far has finished. */
WEFT_API weft_status weft_event_record(weft_queue *queue, const weft_event_options *options,
                                       weft_event **event);
/* Returns WEFT_TIMEOUT if the event has not completed after `timeout_ns`. A timeout of 0 polls. */
WEFT_API weft_status weft_event_wait(weft_event *event, uint64_t timeout_ns);
/* Makes later commands of the queue wait for `event`. The host blocks only if the event belongs to
 * another device. */
WEFT_API weft_status weft_queue_wait_event(weft_queue *queue, weft_event *event);
/* Waits for two timed events of one device and gives the device time between them. */
WEFT_API weft_status weft_event_elapsed(weft_event *start, weft_event *end, double *seconds);
WEFT_API void weft_event_release(weft_event *event);

/* ---- Buffers --------------------------------------------------------------------------------- */

typedef enum weft_memory {
    WEFT_MEMORY_DEVICE, /* the fastest for kernels */
    WEFT_MEMORY_HOST,   /* pinned and mappable: copies to and from it need no staging */
    WEFT_MEMORY_SHARED, /* mapped at one lasting address, and used by kernels at full speed */
    /* For an image alone: texture units read it, on a device that has them for its format and size.
     * Elsewhere this is WEFT_MEMORY_DEVICE. Views of it show the layout of weft_image. */
    WEFT_MEMORY_TEXTURE,
} weft_memory;

typedef struct weft_buffer_options {
    weft_memory memory;
    bool uninitialized; /* skip the zeroing: contents are whatever this device's pool last held */
    const void *data;   /* initial contents, as many bytes as the buffer has */
    uint64_t reserved[3];
    /* The contents start undefined, and matter only to the commands that this queue is given before
     * the buffer's release. A graph that is being recorded then reuses one buffer for many such
     * requests, so its size may be larger than was asked for. */
    bool scratch;
} weft_buffer_options;

/* A range of bytes in a buffer. Size 0 is empty. */
typedef struct weft_view {
    weft_buffer *buffer;
    uint64_t offset;
    uint64_t size;
} weft_view;

/* Takes `size` bytes, which may be 0, from the device's pool. Every queue of the device can use the
 * buffer. Creation happens at once, even on a queue that is recording. */
WEFT_API weft_status weft_buffer_create(weft_queue *queue, uint64_t size,
                                        const weft_buffer_options *options, weft_buffer **buffer);
WEFT_API uint64_t weft_buffer_size(const weft_buffer *buffer);
WEFT_API void weft_buffer_release(weft_buffer *buffer);

static inline weft_view weft_slice(weft_buffer *buffer, uint64_t offset, uint64_t size) {
    weft_view view = {buffer, offset, size};
    return view;
}

static inline weft_view weft_whole(weft_buffer *buffer) {
    return weft_slice(buffer, 0, weft_buffer_size(buffer));
}

/* Uploads asynchronously. `data` has been read when the call returns, and may be reused. */
WEFT_API weft_status weft_write(weft_queue *queue, weft_view to, const void *data);
/* Blocks until `data` holds the bytes. */
WEFT_API weft_status weft_read(weft_queue *queue, weft_view from, void *data);
/* Returns at once. `data` holds the bytes after the next weft_wait() on the queue, or a successful
 * wait for a later event of it, and must stay valid until then. */
WEFT_API weft_status weft_read_async(weft_queue *queue, weft_view from, void *data);
/* The views have equal sizes and do not overlap. One of them may be on another device, of any
 * backend; the call then blocks until the source has been read. */
WEFT_API weft_status weft_copy(weft_queue *queue, weft_view to, weft_view from);
/* Repeats the four bytes of `pattern` from the view's start. Any offset and size will do. */
WEFT_API weft_status weft_fill(weft_queue *queue, weft_view to, uint32_t pattern);

/* Waits for all work on the buffer and gives its bytes. They are the host's until the
 * next command that uses the buffer. Needs WEFT_MEMORY_HOST, WEFT_MEMORY_SHARED or
 * WEFT_FEATURE_UNIFIED_MEMORY. Only a shared buffer may need a copy. Each call gives the same
 * pointer. */
WEFT_API weft_status weft_buffer_map(weft_buffer *buffer, void **data);
/* Gives the address for GL_EXT_buffer_reference. From then on, every kernel that loads or stores
 * through any address is ordered as if it used this buffer. Such accesses are not
 * bounds-checked. */
WEFT_API weft_status weft_buffer_address(weft_buffer *buffer, uint64_t *address);

typedef struct weft_memory_usage {
    uint64_t used;      /* device memory in live buffers */
    uint64_t pooled;    /* held for reuse; weft_device_trim() gives it back */
    uint64_t available; /* what the driver could still give this process */
    uint64_t reserved[5];
} weft_memory_usage;

WEFT_API weft_status weft_device_memory(weft_device *device, weft_memory_usage *usage);
/* Returns the pool's spare memory to the driver, after waiting for any work that still uses it. */
WEFT_API weft_status weft_device_trim(weft_device *device);

/* ---- Images ---------------------------------------------------------------------------------- */

/* Kernels see UI and I as integers and the rest as floats: from 0 to 1 where there is no suffix,
 * and from -1 to 1 for SNORM. SRGB colours are linear in a kernel. */
// clang-format off
typedef enum weft_format {
    WEFT_FORMAT_NONE,
    WEFT_FORMAT_R8, WEFT_FORMAT_RGBA8, WEFT_FORMAT_R16F, WEFT_FORMAT_RGBA16F,
    WEFT_FORMAT_R32F, WEFT_FORMAT_RGBA32F, WEFT_FORMAT_R32UI, WEFT_FORMAT_R32I,
    WEFT_FORMAT_RG8, WEFT_FORMAT_RG16F, WEFT_FORMAT_RG32F, WEFT_FORMAT_RGBA8_SRGB,
    WEFT_FORMAT_R16, WEFT_FORMAT_RG16, WEFT_FORMAT_RGBA16,
    WEFT_FORMAT_R8_SNORM, WEFT_FORMAT_RG8_SNORM, WEFT_FORMAT_RGBA8_SNORM,
    WEFT_FORMAT_R16_SNORM, WEFT_FORMAT_RG16_SNORM, WEFT_FORMAT_RGBA16_SNORM,
    WEFT_FORMAT_R8UI, WEFT_FORMAT_RG8UI, WEFT_FORMAT_RGBA8UI,
    WEFT_FORMAT_R8I, WEFT_FORMAT_RG8I, WEFT_FORMAT_RGBA8I,
    WEFT_FORMAT_R16UI, WEFT_FORMAT_RG16UI, WEFT_FORMAT_RGBA16UI,
    WEFT_FORMAT_R16I, WEFT_FORMAT_RG16I, WEFT_FORMAT_RGBA16I,
    WEFT_FORMAT_RG32UI, WEFT_FORMAT_RGBA32UI, WEFT_FORMAT_RG32I, WEFT_FORMAT_RGBA32I,
    WEFT_FORMAT_RGB10A2, WEFT_FORMAT_RG11B10F, /* packed in a word, with red in the low bits */
} weft_format;
// clang-format on

/* Bytes in one texel, and a name such as "rgba8"; 0 and null for an unknown format. */
WEFT_API size_t weft_format_size(weft_format format);
WEFT_API const char *weft_format_name(weft_format format);

typedef enum weft_image_kind {
    WEFT_IMAGE_PLAIN, /* of one, two or three dimensions */
    WEFT_IMAGE_ARRAY, /* `depth` counts layers of one or two dimensions */
    WEFT_IMAGE_CUBE,  /* `depth` counts square faces: +X, -X, +Y, -Y, +Z and -Z of each cube */
} weft_image_kind;

/* Texels in a buffer, row after row and slice after slice, with no padding. Each further mip level
 * follows at the next multiple of 4 bytes, with all its layers, and has half the extents, rounded
 * down to at least 1. Like a view an image owns nothing, and any buffer's bytes may be taken as
 * one. An extent of 0 is empty; a 2D image has a depth of 1. */
typedef struct weft_image {
    weft_buffer *buffer;
    uint64_t offset; /* a multiple of 4 and of a texel's size */
    uint32_t width, height, depth;
    weft_format format : 16;
    weft_image_kind kind : 8;
    uint32_t levels : 8; /* 0 is 1 */
} weft_image;

/* Creates a buffer that holds exactly the image. Release it with
 * weft_buffer_release(image->buffer). */
WEFT_API weft_status weft_image_create(weft_queue *queue, weft_format format, uint32_t width,
                                       uint32_t height, uint32_t depth,
                                       const weft_buffer_options *options, weft_image *image);
/* The same, with the extents, format, kind and levels of `shape`. */
WEFT_API weft_status weft_image_create_like(weft_queue *queue, weft_image shape,
                                            const weft_buffer_options *options, weft_image *image);
/* Whether texture units sample the image, which is so if it is all of one that was created in
 * WEFT_MEMORY_TEXTURE and the device has a texture of its kind, format and size. */
WEFT_API bool weft_image_has_texture(weft_image image);
/* In bytes, with all levels; UINT64_MAX if it overflows. */
WEFT_API uint64_t weft_image_size(weft_image image);
/* One mip level as an image of its own, to bind or to copy. It is empty past the last level. */
WEFT_API weft_image weft_image_level(weft_image image, uint32_t level);

/* For weft_write(), weft_read(), weft_copy() and weft_fill(), in texture memory too. */
static inline weft_view weft_image_view(weft_image image) {
    return weft_slice(image.buffer, image.offset, weft_image_size(image));
}

typedef enum weft_filter { WEFT_FILTER_NEAREST, WEFT_FILTER_LINEAR } weft_filter;

typedef enum weft_address {
    WEFT_ADDRESS_CLAMP,
    WEFT_ADDRESS_REPEAT,
    WEFT_ADDRESS_MIRROR, /* repeats, with every other copy reversed */
    WEFT_ADDRESS_BORDER, /* texels outside are zeros */
} weft_address;

typedef enum weft_coordinates {
    WEFT_COORDINATES_AUTO,       /* normalized in shaders; texels in CUDA, HIP and OpenCL C */
    WEFT_COORDINATES_NORMALIZED, /* from 0 to 1 */
    WEFT_COORDINATES_TEXELS,     /* from 0 to the extent */
} weft_coordinates;

typedef struct weft_sampler {
    weft_filter filter;
    weft_address address; /* on every axis */
    uint64_t reserved[2];
    weft_filter mip_filter; /* between levels */
    weft_coordinates coordinates;
} weft_sampler;

/* ---- Kernels --------------------------------------------------------------------------------- */

#define WEFT_MAX_BINDINGS 64   /* that a kernel uses, counting each element of an array */
#define WEFT_MAX_PUSH_SIZE 512 /* on every device */
#define WEFT_VARIABLE_SET 1    /* has the `__constant__` and `__device__` variables of C source */

typedef struct weft_source {
    const char *path;  /* read unless `code` is set; names the source in messages */
    const void *code;  /* text, or SPIR-V words */
    size_t size;       /* of `code` in bytes; 0 for text that ends with a NUL */
    const char *entry; /* default: the only entry point, or "main" */
    weft_language language;
    uint64_t reserved[2];
} weft_source;

/* The value of a specialization constant. Set `integer`, or for a float constant either member. */
typedef struct weft_constant {
    uint32_t id;
    int64_t integer;
    double real;
} weft_constant;

typedef struct weft_kernel_options {
    weft_source source;
    const char *label;          /* names the kernel in messages; default: the source's path */
    const char *const *defines; /* "NAME" or "NAME=VALUE" */
    size_t define_count;
    const char *const *include_dirs; /* searched after the including file's folder */
    size_t include_dir_count;
    const weft_source *headers; /* files in memory that #include finds first, by `path` */
    size_t header_count;
    const weft_constant *constants;
    size_t constant_count;
    /* Replacements for a portable `source`, each used on its own backend. A variant's parameters
     * are a pointer for each binding that `source` uses, in the order of reflection, and then its
     * push constants, if any, as one struct. It is launched with the same group size. */
    const weft_source *native_variants;
    size_t native_variant_count;
    uint32_t group_size[3]; /* of CUDA, HIP or OpenCL C, where 0 is 1; a shader has its own */
    /* Bytes of `extern __shared__` memory, or of each `__local` parameter past `local_sizes`. */
    uint32_t dynamic_shared_size;
    uint32_t subgroup_size;        /* a required size, from the device's range */
    uint32_t unsized_array_length; /* of arrays of buffers declared with []; default 8 */
    bool unchecked; /* no bounds checks: an access past a binding's end is then undefined */
    /* A dispatch blocks until it is done, and fails if it went out of range, saying where. This
     * overrides `unchecked`. The variable WEFT_CHECK=1 sets it for every kernel. */
    bool report_bounds;
    /* Makes a graph refuse to replay the kernel if weft_graph_set_buffer() has made a written
     * binding overlap another that it did not overlap when recorded. */
    bool no_new_overlaps;
    uint64_t reserved[5];
    const uint32_t *local_sizes; /* bytes for each of OpenCL C's `__local` parameters, in order */
    size_t local_size_count;
    /* Float arithmetic treats NaN and infinity as IEEE 754 does and keeps the order that is
     * written, on every backend. Products and sums may still fuse, and functions keep their
     * precision. */
    bool strict_math;
    /* CUDA, HIP or OpenCL C goes through clang and Weft's compiler on its own backend too, as it
     * does on the others. It then has bounds checks. */
    bool portable;
} weft_kernel_options;

/* Compiles a kernel or takes it from the cache. What the device lacks is refused here, by name. */
WEFT_API weft_status weft_kernel_create(weft_device *device, const weft_kernel_options *options,
                                        weft_kernel **kernel);
/* The same for `count` kernels, side by side on all cores. If any fails, none is made, and the
 * message is that of the first. */
WEFT_API weft_status weft_kernels_create(weft_device *device, const weft_kernel_options *options,
                                         size_t count, weft_kernel **kernels);
WEFT_API void weft_kernel_release(weft_kernel *kernel);
/* The HLSL compiler's warnings, as lines of text, from this thread's last weft_kernel_create(),
 * weft_compile() or weft_reflect(); "" if there were none. The cache keeps them too. */
WEFT_API const char *weft_last_warnings(void);

typedef enum weft_type {
    WEFT_TYPE_F32,
    WEFT_TYPE_F16,
    WEFT_TYPE_BF16,
    WEFT_TYPE_F64,
    WEFT_TYPE_I8,
    WEFT_TYPE_U8,
    WEFT_TYPE_I16,
    WEFT_TYPE_U16,
    WEFT_TYPE_I32,
    WEFT_TYPE_U32,
    WEFT_TYPE_I64,
    WEFT_TYPE_U64,
    WEFT_TYPE_BOOL,  /* four bytes, as in GLSL */
    WEFT_TYPE_BOOL8, /* one byte, as in C and NumPy */
    WEFT_TYPE_C64,   /* a complex number of two f32, the real part first */
    WEFT_TYPE_C128,  /* the same, of two f64 */
} weft_type;

/* Bytes in one value, and a name such as "f32"; 0 and null for an unknown type. */
WEFT_API size_t weft_type_size(weft_type type);
WEFT_API const char *weft_type_name(weft_type type);

/* A texel in memory is `channels` values of `type`. A packed format has one U32. */
typedef struct weft_format_layout {
    weft_type type;
    uint32_t channels; /* 0 for an unknown format */
    bool integer;      /* kernels see integers */
} weft_format_layout;

WEFT_API weft_format_layout weft_format_get_layout(weft_format format);

/* A product of cooperative matrices of subgroup scope: m by k times k by n, added to m by n. */
typedef struct weft_matrix_shape {
    uint32_t m, n, k;
    weft_type factor;
    weft_type sum;
    bool accelerated; /* by a matrix unit, rather than computed by plain loops */
    uint32_t reserved[2];
} weft_matrix_shape;

/* Returns how many shapes the device multiplies. The list lives as long as the device. */
WEFT_API size_t weft_device_matrix_shapes(const weft_device *device,
                                          const weft_matrix_shape **shapes);

typedef enum weft_resource_type {
    WEFT_RESOURCE_STORAGE_BUFFER,
    WEFT_RESOURCE_UNIFORM_BUFFER,
    WEFT_RESOURCE_VALUE, /* a parameter of native source that is no pointer */
    WEFT_RESOURCE_STORAGE_IMAGE,
    WEFT_RESOURCE_SAMPLED_IMAGE, /* with or without a sampler of its own */
    WEFT_RESOURCE_SAMPLER,
} weft_resource_type;

#define WEFT_ACCESS_READ 1U
#define WEFT_ACCESS_WRITE 2U

/* One binding, with all its declarations. For native source, one parameter. */
typedef struct weft_resource_info {
    weft_resource_type type;
    uint32_t set;
    uint32_t binding;    /* for native source, the parameter's position */
    uint32_t count;      /* of elements; 1 unless it is an array */
    uint32_t access;     /* WEFT_ACCESS_ bits, from the code's real loads, stores and atomics */
    uint32_t alignment;  /* a view's offset is a multiple of this: the widest scalar accessed */
    uint32_t value_size; /* of a WEFT_RESOURCE_VALUE; 0 where the driver does not tell */
    bool used;           /* if not, it needs no binding and ignores one */
    bool unsized;        /* an array declared with []: elements left unbound are empty */
    const char *const *names; /* of its blocks and variables, and its HLSL register */
    size_t name_count;
    uint32_t dimensions; /* of an image or of one of its layers: 1, 2 or 3 */
    /* Of an image, as declared; else RGBA8, R32UI or R32I. Any format of floats may be bound in
     * place of another, and likewise for integers. */
    weft_format format;
    /* Of a buffer: the bit (1 << type) of each weft_type whose arrays can be its contents. Those
     * are the declared scalars, integers of either sign, and bytes. 0 where the source does not
     * tell. */
    uint32_t scalar_types;
    /* Of a buffer that is one array: the distance between its elements, and the bytes of an
     * element's scalars. These are 16 and 12 for vec3[], and 0 for any other buffer. */
    uint32_t element_stride, element_size;
    weft_image_kind image_kind;
    uint32_t reserved[2];
} weft_resource_info;

/* A scalar, a vector or an array of scalars among the push constants. Structs, matrices and other
 * arrays are listed by their parts, as "light.power" or "rows[2]". */
typedef struct weft_push_member_info {
    const char *name;
    weft_type type;
    uint32_t offset;
    uint32_t count;
    uint32_t stride;
    uint32_t set, binding; /* of a member of a uniform buffer */
    uint64_t reserved[1];
} weft_push_member_info;

typedef struct weft_constant_info {
    const char *name; /* "" if the module has none */
    weft_type type;
    weft_constant value; /* as specialised */
    uint64_t reserved[2];
} weft_constant_info;

/* Owned by the kernel; the library may add members at the end. */
typedef struct weft_kernel_info {
    const char *label;
    const char *entry;
    uint32_t group_size[3];
    uint32_t shared_size;
    uint32_t push_size;                  /* to the end of the last member */
    weft_features features;              /* that it needs */
    const weft_resource_info *resources; /* ordered by set and binding */
    size_t resource_count;
    const weft_push_member_info *push_members;
    size_t push_member_count;
    const weft_constant_info *constants;
    size_t constant_count;
    /* Of the uniform buffers that it uses, but for arrays of buffers and those of over 1,024 parts.
     */
    const weft_push_member_info *uniform_members;
    size_t uniform_member_count;
    /* Null, unless the push constants are OpenGL's plain uniforms. Then it has their initial
     * values, in `push_size` bytes, which a dispatch with no push constants uses. */
    const void *push_defaults;
} weft_kernel_info;

WEFT_API const weft_kernel_info *weft_kernel_get_info(const weft_kernel *kernel);

/* Compiles with no device. `target` is "spirv", "opencl", "cuda" or "hip"; for export "essl",
 * "msl" or "hlsl"; for a browser "wgsl", or "wgsl-reflection" for the JSON that describes that. The
 * result is SPIR-V or source text, or with `architecture` (such as "sm_90" or "gfx942") that chip's
 * binary. It is followed by a NUL that `size` does not count; give it to weft_free(). */
WEFT_API weft_status weft_compile(const weft_kernel_options *options, const char *target,
                                  const char *architecture, void **code, size_t *size);
WEFT_API void weft_free(void *code);

/* Owned by the library, which may add members at the end. */
typedef struct weft_reflection {
    const weft_kernel_info *info;
    const void *spirv; /* what weft_compile() gives */
    size_t spirv_size;
    const char *const *includes; /* the paths of the files that #include read */
    size_t include_count;
} weft_reflection;

/* Compiles and describes portable source with no device, for build tools. */
WEFT_API weft_status weft_reflect(const weft_kernel_options *options, weft_reflection **reflection);
WEFT_API void weft_reflection_release(weft_reflection *reflection);

/* ---- Dispatch -------------------------------------------------------------------------------- */

typedef enum weft_binding_type {
    WEFT_BINDING_BUFFER,
    WEFT_BINDING_VALUE, /* for a WEFT_RESOURCE_VALUE, or a shader's push constants in place of
                           `push` */
    WEFT_BINDING_IMAGE,
    /* Optional. A sampler2D takes one beside its image, under the same set and binding. */
    WEFT_BINDING_SAMPLER,
} weft_binding_type;

typedef struct weft_value {
    const void *data;
    size_t size;
} weft_value;

typedef struct weft_binding {
    weft_binding_type type;
    uint32_t set;
    uint32_t binding;
    uint32_t element;
    union {
        weft_view view;
        weft_value value;
        weft_image image;
        weft_sampler sampler;
        uint64_t reserved[4];
    };
} weft_binding;

/* A buffer binding in set 0. */
static inline weft_binding weft_bind(uint32_t binding, weft_view view) {
    weft_binding result = {WEFT_BINDING_BUFFER, 0, binding, 0, {view}};
    return result;
}

static inline weft_binding weft_bind_image(uint32_t binding, weft_image image) {
    weft_binding result = weft_bind(binding, weft_slice(NULL, 0, 0));
    result.type = WEFT_BINDING_IMAGE;
    result.image = image;
    return result;
}

/* `filter` is used between mip levels too. */
static inline weft_binding weft_bind_sampler(uint32_t binding, weft_filter filter,
                                             weft_address address) {
    weft_binding result = weft_bind(binding, weft_slice(NULL, 0, 0));
    weft_sampler sampler = {filter, address, {0, 0}, filter, WEFT_COORDINATES_AUTO};
    result.type = WEFT_BINDING_SAMPLER;
    result.sampler = sampler;
    return result;
}

/* Read during the call only. Views may overlap. Bindings that the kernel does not use are ignored.
 * `push_size` is the kernel's, or that with a C struct's padding, up to a multiple of 16; a kernel
 * with no push constants ignores any. */
typedef struct weft_arguments {
    const weft_binding *bindings;
    size_t binding_count;
    const void *push;
    size_t push_size;
    uint64_t reserved[2];
} weft_arguments;

/* An extent of 0 on any axis is an empty grid, which runs nothing. */
typedef struct weft_grid {
    uint64_t x, y, z;
} weft_grid;

static inline weft_grid weft_grid3(uint64_t x, uint64_t y, uint64_t z) {
    weft_grid grid = {x, y, z};
    return grid;
}

static inline weft_grid weft_grid2(uint64_t x, uint64_t y) {
    return weft_grid3(x, y, 1);
}

static inline weft_grid weft_grid1(uint64_t x) {
    return weft_grid3(x, 1, 1);
}

/* Runs up to 2^32 - 1 groups an axis. The first dispatch with unaligned or overlapping views, or
 * another such unusual shape, compiles a variant of the kernel for it. */
WEFT_API weft_status weft_dispatch(weft_queue *queue, weft_kernel *kernel, weft_grid groups,
                                   const weft_arguments *arguments);
/* The same, with `threads` rounded up to whole groups. */
WEFT_API weft_status weft_dispatch_threads(weft_queue *queue, weft_kernel *kernel,
                                           weft_grid threads, const weft_arguments *arguments);
/* The same, with three uint32_t group counts, each within the device's `max_groups`, read on the
 * device. For native source alone the host reads them, so the call blocks and cannot be recorded.
 */
WEFT_API weft_status weft_dispatch_indirect(weft_queue *queue, weft_kernel *kernel,
                                            weft_view groups, const weft_arguments *arguments);

/* ---- Graphs ---------------------------------------------------------------------------------- */

/* Until weft_graph_end(), the queue records dispatches, copies, fills, writes (with their data) and
 * replays instead of running them. It refuses reads, waits and events. */
WEFT_API weft_status weft_graph_begin(weft_queue *queue);
/* The graph keeps its buffers and kernels alive. */
WEFT_API weft_status weft_graph_end(weft_queue *queue, weft_graph **graph);
/* Runs the recorded commands, on any queue of the same device. */
WEFT_API weft_status weft_graph_replay(weft_queue *queue, weft_graph *graph);
/* For later replays, puts `replacement` wherever `recorded` stood in the recording. */
WEFT_API weft_status weft_graph_set_buffer(weft_graph *graph, const weft_buffer *recorded,
                                           weft_buffer *replacement);
/* For later replays, sets the push constants of a dispatch, counted from 0 in recording order. */
WEFT_API weft_status weft_graph_set_push(weft_graph *graph, size_t dispatch, const void *push,
                                         size_t push_size);
WEFT_API void weft_graph_release(weft_graph *graph);

/* A handle to one recorded call: a dispatch, a copy, a fill, a replay or a whole operation. It is
 * valid for as long as its graph. */
typedef struct weft_call {
    size_t first, count; /* of the graph's commands */
} weft_call;

/* Gives the handle of the latest call on a queue that is recording. */
WEFT_API weft_status weft_graph_last_call(weft_queue *queue, weft_call *call);
/* For later replays, sets the push constants of a call that is one dispatch. */
WEFT_API weft_status weft_graph_set_call_push(weft_graph *graph, weft_call call, const void *push,
                                              size_t push_size);
/* For later replays, makes a call work on the bytes from `offset` on wherever it was recorded with
 * those of `recorded`. Each of its views that touches `recorded` moves by the same distance.
 * Both offsets, and the size of `recorded`, are multiples of 4. */
WEFT_API weft_status weft_graph_set_offset(weft_graph *graph, weft_call call, weft_view recorded,
                                           uint64_t offset);
/* For a library: the commands between these two count as one call. They nest, and do nothing unless
 * the queue is recording. */
WEFT_API void weft_call_begin(weft_queue *queue);
WEFT_API void weft_call_end(weft_queue *queue);

/* Until weft_dry_run_end(), the queue checks its commands and compiles the variants of kernels that
 * they need, but runs nothing. It refuses what a recording refuses. */
WEFT_API weft_status weft_dry_run_begin(weft_queue *queue);
WEFT_API void weft_dry_run_end(weft_queue *queue);

/* ---- Labels ---------------------------------------------------------------------------------- */

/* Names an object in messages and in the timeline of WEFT_TRACE; null removes the name. The text is
 * copied. No other thread may be using the object. Kernels take theirs in weft_kernel_options. */
WEFT_API weft_status weft_buffer_set_label(weft_buffer *buffer, const char *label);
WEFT_API weft_status weft_queue_set_label(weft_queue *queue, const char *label);
WEFT_API weft_status weft_graph_set_label(weft_graph *graph, const char *label);

#ifdef __cplusplus
}
#endif

#endif
