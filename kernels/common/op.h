/* What every operation is built from. An entry point reads:
 *
 *     wf_op op;
 *     WF_TRY(wf_op_begin(&op, "scan", queue));
 *     return wf_op_end(&op, scan(&op, out, in, options));
 */
#ifndef WEFT_KERNELS_OP_H
#define WEFT_KERNELS_OP_H

#include "base/bytes.h"
#include "base/util.h"
#include "kernels/common/tiling.h"

#include <weft/tensor.h>

#define WF_MAX_SCRATCH 80 /* enough for a copy of each operand of a map */

struct wf_op;

/* Work for the end of an operation that has not failed. It is the start of a block from malloc().
 */
typedef struct wf_op_step {
    weft_status (*run)(struct wf_op *op, const struct wf_op_step *step);
    struct wf_op_step *next;
} wf_op_step;

/* One call of an operation. Plan with these members, not with weft_device_info: they follow
 * weft_ops_configure(). */
typedef struct wf_op {
    const char *name;
    weft_queue *queue;
    const weft_device_info *device;
    const wf_tiling *tiling;
    weft_features features;
    uint32_t subgroup_size;  /* 1 where kernels use no subgroup operations */
    uint32_t max_group_size; /* a power of two */
    uint32_t compute_units;  /* never 0 */
    uint64_t max_view_size;  /* a power of two up to 2 GiB, so that indices fit 31 bits */
    bool slow_dispatch;      /* the device lacks WEFT_FEATURE_FAST_DISPATCH */
    bool cpu;
    bool untuned;

    struct wf_library *library;
    wf_op_step *last_steps;
    size_t scratch_count;
    weft_buffer *scratch[WF_MAX_SCRATCH];
} wf_op;

weft_status wf_op_begin(wf_op *op, const char *name, weft_queue *queue);
/* Runs the last steps, releases the scratch, and puts the operation's name before a failure's
 * message. */
weft_status wf_op_end(wf_op *op, weft_status status);
/* Allocates uninitialized memory, which lasts until the operation ends. wf_op_clear() zeroes it. */
weft_status wf_op_scratch(wf_op *op, weft_type type, uint64_t count, weft_array *array);
/* Releases the scratch that was taken since `scratch_count` was `kept`. */
void wf_op_release_scratch(wf_op *op, size_t kept);

/* ---- Arrays (array.c) ---- */

#define WF_TYPE_BIT(type) (1U << (type))
#define WF_FLOAT_TYPES                                                                             \
    (WF_TYPE_BIT(WEFT_TYPE_F32) | WF_TYPE_BIT(WEFT_TYPE_F16) | WF_TYPE_BIT(WEFT_TYPE_BF16) |       \
     WF_TYPE_BIT(WEFT_TYPE_F64))
#define WF_SINGLE_TYPES (WF_FLOAT_TYPES & ~WF_TYPE_BIT(WEFT_TYPE_F64)) /* computed with in f32 */
#define WF_INTEGER_TYPES (WF_TYPE_BIT(WEFT_TYPE_U64 + 1) - WF_TYPE_BIT(WEFT_TYPE_I8))
#define WF_SIGNED_TYPES                                                                            \
    (WF_TYPE_BIT(WEFT_TYPE_I8) | WF_TYPE_BIT(WEFT_TYPE_I16) | WF_TYPE_BIT(WEFT_TYPE_I32) |         \
     WF_TYPE_BIT(WEFT_TYPE_I64))
#define WF_BOOL_TYPES (WF_TYPE_BIT(WEFT_TYPE_BOOL) | WF_TYPE_BIT(WEFT_TYPE_BOOL8))
#define WF_COMPLEX_TYPES (WF_TYPE_BIT(WEFT_TYPE_C64) | WF_TYPE_BIT(WEFT_TYPE_C128))
#define WF_NUMBER_TYPES (WF_FLOAT_TYPES | WF_INTEGER_TYPES | WF_BOOL_TYPES)
#define WF_ALL_TYPES (WF_NUMBER_TYPES | WF_COMPLEX_TYPES)

static inline bool wf_is(weft_type type, unsigned types) {
    return (unsigned)type <= WEFT_TYPE_C128 && (types & WF_TYPE_BIT(type)) != 0;
}

/* `what` is the user's name for it, such as "the input". `types` is a set of WF_TYPE_BIT. */
weft_status wf_check_type(const char *what, weft_type type, unsigned types);
weft_status wf_check_array(const char *what, weft_array array, unsigned types);
weft_status wf_check_length(const char *what, weft_array array, uint64_t length);
/* Refuses overlap with the output; if `in_place`, the very same elements are allowed. */
weft_status wf_check_apart(const char *what, weft_array array, weft_array out, bool in_place);
/* How many matrices of that shape `in` holds; it must be a whole number. */
weft_status wf_count_matrices(weft_array in, uint64_t rows, uint64_t columns, uint64_t *count);
#define WF_CHECK_OPTIONS(options)                                                                  \
    wf_check_reserved((options)->reserved, sizeof(options)->reserved, "its options")
/* Refuses arithmetic in f64 on a device without it. */
weft_status wf_check_arithmetic(const wf_op *op, weft_type type);

static inline uint64_t wf_length(weft_array array) {
    return array.view.size / wf_max(weft_type_size(array.type), 1);
}

static inline weft_array wf_part(weft_array array, uint64_t first, uint64_t count) {
    uint64_t size = weft_type_size(array.type);
    weft_view view = weft_slice(array.view.buffer, array.view.offset + first * size, count * size);
    return weft_array_of(view, array.type);
}

static inline bool wf_overlap(weft_array first, weft_array second) {
    weft_view a = first.view;
    weft_view b = second.view;
    return a.buffer && a.buffer == b.buffer &&
           wf_max(a.offset, b.offset) < wf_min(a.offset + a.size, b.offset + b.size);
}

/* Whether an array is aligned for accessing four elements at once. */
static inline bool wf_is_aligned(weft_array array) {
    return array.view.offset % wf_min(4 * weft_type_size(array.type), 16) == 0;
}

/* Longer arrays are processed in pieces. Returns a piece's length: the largest power of two of
 * elements that fits a binding, for each of `arrays`. */
uint64_t wf_piece_length(const wf_op *op, const weft_array *arrays, size_t count);
/* Applies C's usual arithmetic conversions. The result has 32 bits or more, and is no boolean. */
weft_type wf_common_type(weft_type a, weft_type b);

static inline weft_type wf_promoted(weft_type type) {
    return wf_common_type(type, type);
}

/* The unsigned type in which elements of up to 8 bytes are moved unchanged. */
weft_type wf_bits_type(weft_type type);
/* Converts `value` to a real type from wf_common_type(), for from_words() in a kernel. Refuses a
 * value out of range. */
weft_status wf_to_words(const char *what, double value, weft_type type, uint32_t words[2]);

/* Where a strided array has its element i: i + first is cut into indices by the extents, the last
 * axis the fastest, and these give a place after `base`. The first extent is not used. */
typedef struct wf_layout {
    uint32_t rank; /* 0 for a dense array */
    uint32_t first, base;
    uint32_t extents[WEFT_MAX_AXES];
    int32_t strides[WEFT_MAX_AXES];
} wf_layout;

/* An array that input.glsl or output.glsl reads as if it were dense. With a layout, it fits one
 * binding; with a layout and no buffer, a kernel has only its places. */
typedef struct wf_strided {
    weft_array array;
    wf_layout layout;
} wf_strided;

static inline wf_strided wf_strided_part(wf_strided whole, uint64_t first, uint64_t count) {
    if (whole.layout.rank == 0) {
        whole.array = wf_part(whole.array, first, count);
    }
    whole.layout.first += whole.layout.rank ? (uint32_t)first : 0;
    return whole;
}

/* Whether each four elements from a multiple of 4 on are one aligned quad, or all in one place. */
bool wf_has_quads(const wf_strided *strided);

static inline uint64_t wf_power_of_two_up(uint64_t value) {
    return value <= 1 ? 1 : 2ULL << (63 - __builtin_clzll(value - 1));
}

/* ---- Kernels (launch.c and recipe.c) ---- */

#define WF_MAX_DEFINES 28
#define WF_MAX_ARRAYS 72 /* of a launch, counting the absent ones */
#define WF_MAX_CONSTANTS 8

/* How input.glsl and output.glsl reach four elements. */
typedef enum wf_access {
    WF_NARROW,      /* one by one */
    WF_WIDE,        /* at once: the arrays are aligned, and every range ends on a multiple of 4 */
    WF_WIDE_RAGGED, /* the same, but a range may end anywhere */
} wf_access;

typedef struct wf_define {
    const char *name; /* a string literal: kernels are found by its address */
    int64_t value;
} wf_define;

/* Writes the file "generated.glsl". `key` identifies that text in the cache of kernels, so `write`
 * is called only when a kernel must be compiled. */
typedef struct wf_generator {
    weft_status (*write)(const void *context, wf_bytes *text);
    const void *context;
    weft_value key;
    /* The kernel's float arithmetic has nothing that a driver could simplify, as in a sum of loaded
     * values. It is compiled without `strict_math`, which is slow on OpenGL ES and WebGPU. */
    bool is_plain;
} wf_generator;

/* One dispatch. The kernel is compiled on first use, with no bounds checks and with the macros that
 * common.glsl lists. */
typedef struct wf_launch {
    const char *file;                     /* a string literal, such as "scan.comp" */
    wf_define defines[WF_MAX_DEFINES];    /* up to the first with no name */
    uint32_t group_size;                  /* constant 0; a multiple of the subgroup size */
    uint32_t constants[WF_MAX_CONSTANTS]; /* from id 1 on; 0 keeps the kernel's default */
    wf_access access;
    uint64_t gathers; /* a bit for each array that is reached one by one, whatever `access` is */
    weft_type value_type; /* VALUE in the kernel: a result of wf_common_type() */
    wf_generator generator;
    const weft_array *arrays;  /* for bindings 0 and up; one with no buffer is left unbound */
    const wf_strided *strided; /* in place of `arrays` */
    size_t array_count;
    const void *push;
    size_t push_size;
    /* These need TRAILER at the end of the kernel's push constants. */
    const uint32_t *words; /* for WORD(n) */
    size_t word_count;
    weft_view length;       /* optional: a count on the device, for limited() in length.glsl */
    uint64_t length_passed; /* the elements before this launch's first */
    bool in_words;          /* 8- and 16-bit elements are reached through their words */
} wf_launch;

weft_status wf_op_launch(const wf_op *op, const wf_launch *launch, weft_grid groups);
/* Zeroes an array of u32. Between dispatches, this costs less than weft_fill(). */
weft_status wf_op_clear(const wf_op *op, weft_array words);

static inline void wf_add_define(wf_launch *launch, const char *name, int64_t value) {
    size_t count = 0;
    while (launch->defines[count].name) {
        count++;
    }
    launch->defines[count] = (wf_define){name, value};
}

/* The group size nearest to `wanted`, a power of two, that the device takes. */
static inline uint32_t wf_group_size(const wf_op *op, uint64_t wanted) {
    return (uint32_t)wf_min(wf_max(wanted, op->subgroup_size), op->max_group_size);
}

/* How often a group polls for another group's result before it stops waiting. On a GPU this takes
 * about a millisecond, so it runs out only if the other group is not running. A CPU driver runs so
 * few groups at once that waiting does not pay. */
static inline uint32_t wf_max_polls(const wf_op *op) {
    return op->cpu || op->device->type == WEFT_DEVICE_CPU ? 1 : 2048;
}

/* ---- Operators (operator.c) ---- */

/* SUM, MIN, MAX or CUSTOM on values of one type. It must stay in place once made. */
typedef struct wf_combiner {
    wf_generator generator; /* defines VALUE combine(VALUE a, VALUE b) */
    uint32_t identity[2];   /* a push constant, for from_words() */
    const char *expression;
    weft_type type;
} wf_combiner;

/* `in` is the type of the elements, and `out` that of the results. */
weft_status wf_combiner_init(wf_combiner *combiner, weft_operator op, const char *expression,
                             double identity, weft_type in, weft_type out);

/* ---- Tuning (tuner/) ---- */

#define WF_MAX_KNOBS 4
#define WF_MAX_KNOB_VALUES 8

/* A choice that changes speed alone: an operation is right with any mix of its knobs' values. */
typedef struct wf_knob {
    const char *name;
    uint32_t values[WF_MAX_KNOB_VALUES]; /* up to the first 0 */
} wf_knob;

/* Replaces the defaults in `values` with this device's stored winner, if it has one for the
 * operation at this type and `shape`, a power of two or 0. `knobs` ends with one that has no name.
 * tuner/workloads.c lists the calls that the tuner times. */
void wf_op_tuned(const wf_op *op, const wf_knob *knobs, weft_type type, uint64_t shape,
                 uint32_t *values);

#endif
