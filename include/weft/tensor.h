/* Tensors, and the operation library on them. The rules of <weft/ops.h> hold, with these changes:
 *
 * Axes      A negative axis counts from the last.
 * Inputs    An input is broadcast to the shape that is needed of it, as in NumPy. It may overlap an
 *           output in any way: unless it is the very same elements, it is copied first.
 * Outputs   No two elements of a call's outputs may be in the same place.
 */
#ifndef WEFT_TENSOR_H
#define WEFT_TENSOR_H

#include <weft/ops.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WEFT_MAX_AXES 8

/* Elements in a buffer. Like a view it owns nothing. An optional tensor is absent if it is zeroed.
 */
typedef struct weft_tensor {
    weft_buffer *buffer;
    uint64_t offset; /* in bytes, of the element whose indices are all 0 */
    weft_type type;
    uint32_t rank;
    uint64_t shape[WEFT_MAX_AXES];
    int64_t strides[WEFT_MAX_AXES]; /* in elements; 0 repeats, and a negative one runs backwards */
    /* Optional, with a rank of 1: one u32 or u64 on the device. An operation ends at that length,
     * if it is below shape[0], and leaves the later elements of its outputs alone. */
    weft_view length;
    const char *fault; /* why the view below could not be made; an operation then refuses it */
} weft_tensor;

/* ---- Views: none copies, or does anything on the device -------------------------------------- */

/* The elements from the view's start, with the last axis the fastest. They must fit the view. */
WEFT_API weft_tensor weft_tensor_of(weft_view view, weft_type type, uint32_t rank,
                                    const uint64_t *shape);
/* The same in a new buffer, whose size is rounded up to a multiple of 4 bytes. Release it with
 * weft_buffer_release(tensor->buffer). */
WEFT_API weft_status weft_tensor_create(weft_queue *queue, weft_type type, uint32_t rank,
                                        const uint64_t *shape, const weft_buffer_options *options,
                                        weft_tensor *tensor);
/* For C: a rank and a shape, as in weft_tensor_of(view, WEFT_TYPE_F32, WEFT_SHAPE(rows, 768)). */
#define WEFT_SHAPE(...)                                                                            \
    (uint32_t)(sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t)), (const uint64_t[]) {         \
        __VA_ARGS__                                                                                \
    }

WEFT_API uint64_t weft_tensor_count(weft_tensor tensor);
/* The bytes from the tensor's lowest element to its highest: for weft_read(), if it is dense. */
WEFT_API weft_view weft_tensor_view(weft_tensor tensor);

/* `count` indices of an axis, from `first` on and `step` apart. */
WEFT_API weft_tensor weft_tensor_slice(weft_tensor tensor, int axis, uint64_t first, uint64_t count,
                                       int64_t step);
/* One index of an axis, which the result lacks. */
WEFT_API weft_tensor weft_tensor_select(weft_tensor tensor, int axis, uint64_t index);
/* Exchanges two axes. */
WEFT_API weft_tensor weft_tensor_swap(weft_tensor tensor, int axis, int other);
/* Axis i of the result is axis order[i] of the tensor. */
WEFT_API weft_tensor weft_tensor_permute(weft_tensor tensor, const int *order);
WEFT_API weft_tensor weft_tensor_broadcast(weft_tensor tensor, uint32_t rank,
                                           const uint64_t *shape);
/* The same elements in the same order. Axes that it joins must lie one within the other. */
WEFT_API weft_tensor weft_tensor_reshape(weft_tensor tensor, uint32_t rank, const uint64_t *shape);
/* The same bytes as another type. With another size, the last axis must be dense, and changes. */
WEFT_API weft_tensor weft_tensor_as(weft_tensor tensor, weft_type type);

/* ---- Map ------------------------------------------------------------------------------------- */

#define WEFT_MAX_RESULTS 4

typedef struct weft_tensor_operand {
    const char *name;
    weft_operand_kind kind; /* ARRAY, SCALAR, TABLE or INDEX */
    int axis;               /* of an INDEX */
    weft_tensor tensor;     /* of a SCALAR, only the type */
    double value;           /* of a SCALAR; the real part of a complex one */
    double imaginary;
    int64_t integer; /* added to the `value` of an integer type, for those that no double holds */
    uint64_t reserved[2];
} weft_tensor_operand;

/* Operands of the four kinds. A scalar is an f32, as for weft_scalar(). */
WEFT_API weft_tensor_operand weft_tensor_input(const char *name, weft_tensor tensor);
WEFT_API weft_tensor_operand weft_tensor_scalar(const char *name, double value);
WEFT_API weft_tensor_operand weft_tensor_table(const char *name, weft_tensor tensor);
WEFT_API weft_tensor_operand weft_tensor_index(const char *name, int axis);

/* weft_map() for up to WEFT_MAX_RESULTS outputs of one shape, of any types, complex ones included.
 * The expression has a value for each, with commas between, and may name values first:
 * "t = table[i] * x; t + 1, t - 1". A table gives 0 outside its shape, and must fit a binding. */
WEFT_API weft_status weft_tensor_map(weft_queue *queue, const weft_tensor *outs, size_t out_count,
                                     const char *expression, const weft_tensor_operand *operands,
                                     size_t operand_count);
/* The types of the expression's values, and their number, as for weft_map_type(). */
WEFT_API weft_status weft_tensor_map_types(const char *expression,
                                           const weft_tensor_operand *operands,
                                           size_t operand_count, weft_type types[WEFT_MAX_RESULTS],
                                           size_t *count);
/* Copies, and converts if the types differ. With swapped axes, this is a transpose. */
WEFT_API weft_status weft_tensor_copy(weft_queue *queue, weft_tensor out, weft_tensor in);

/* ---- Reduce, scan, softmax and norms --------------------------------------------------------- */

typedef struct weft_tensor_reduce_options {
    weft_operator op;       /* any but DOT, which is the map "x * y" */
    const char *expression; /* CUSTOM: as for weft_reduce() */
    double identity;
    /* Optional: what is reduced in place of the input. It is an expression of `x`, the input, and
     * of the operands, which are broadcast to its shape. */
    const char *map;
    const weft_tensor_operand *operands;
    size_t operand_count;
    uint64_t reserved[4];
} weft_tensor_reduce_options;

/* Reduces the axes along which `out` would be broadcast to the input: those where its extent is 1,
 * and the leading ones that it lacks. A position counts through those axes, the last the fastest.
 */
WEFT_API weft_status weft_tensor_reduce(weft_queue *queue, weft_tensor out, weft_tensor in,
                                        const weft_tensor_reduce_options *options);

WEFT_API weft_status weft_tensor_scan(weft_queue *queue, weft_tensor out, weft_tensor in, int axis,
                                      const weft_scan_options *options);

/* `scale` is positive, or 0 for 1. */
WEFT_API weft_status weft_tensor_softmax(weft_queue *queue, weft_tensor out, weft_tensor in,
                                         int axis, double scale);

typedef struct weft_tensor_norm_options {
    weft_tensor weight, bias; /* each optional, with one axis */
    double epsilon;           /* default 1e-5 */
    uint64_t reserved[4];
} weft_tensor_norm_options;

WEFT_API weft_status weft_tensor_layer_norm(weft_queue *queue, weft_tensor out, weft_tensor in,
                                            int axis, const weft_tensor_norm_options *options);
WEFT_API weft_status weft_tensor_rms_norm(weft_queue *queue, weft_tensor out, weft_tensor in,
                                          int axis, const weft_tensor_norm_options *options);

/* ---- Compact, histogram and filters ---------------------------------------------------------- */

/* weft_compact() over all elements, in order. `count` is one u32 or u64. Make it the `length` of
 * `out`, and the next operation takes just the elements that were kept. */
WEFT_API weft_status weft_tensor_compact(weft_queue *queue, weft_tensor out, weft_tensor count,
                                         weft_tensor in, weft_tensor flags);
WEFT_API weft_status weft_tensor_histogram(weft_queue *queue, weft_tensor bins, weft_tensor in,
                                           const weft_histogram_options *options);
/* weft_convolve() over the last two axes. */
WEFT_API weft_status weft_tensor_convolve(weft_queue *queue, weft_tensor out, weft_tensor in,
                                          weft_tensor filter, weft_border border, bool flip);

/* ---- Gather and scatter ---------------------------------------------------------------------- */

/* out[..., j, ...] = in[..., indices[..., j, ...], ...], or 0 if that index is outside the axis.
 * The indices are integers of any type. For rows of a table, give them the shape [rows, 1]. */
WEFT_API weft_status weft_tensor_gather(weft_queue *queue, weft_tensor out, weft_tensor in,
                                        weft_tensor indices, int axis);
/* out[..., indices[..., j, ...], ...] = in[..., j, ...], unless that index is outside the axis. Of
 * several elements for one place, any one is kept. */
WEFT_API weft_status weft_tensor_scatter(weft_queue *queue, weft_tensor out, weft_tensor in,
                                         weft_tensor indices, int axis);
/* The same, adding them all. Floats are added in any order, so their last bits may vary. */
WEFT_API weft_status weft_tensor_scatter_add(weft_queue *queue, weft_tensor out, weft_tensor in,
                                             weft_tensor indices, int axis);

/* ---- Sort ------------------------------------------------------------------------------------ */

typedef struct weft_tensor_sort_options {
    weft_tensor indices;            /* optional output: where each key was, in any integer type */
    weft_tensor values_out, values; /* optional: moved with their keys */
    bool descending;
    uint32_t first_bit, bit_count; /* of integer keys, the only bits that count; default: all */
    uint64_t reserved[4];
} weft_tensor_sort_options;

/* A stable sort along an axis, in the order of weft_sort(), of keys of any real type. `out` is
 * optional. The outputs may be shorter along the axis, and then get the first of the sorted keys.
 */
WEFT_API weft_status weft_tensor_sort(weft_queue *queue, weft_tensor out, weft_tensor keys,
                                      int axis, const weft_tensor_sort_options *options);
WEFT_API weft_status weft_tensor_argsort(weft_queue *queue, weft_tensor indices, weft_tensor keys,
                                         int axis, bool descending);
/* The greatest elements, as many as the outputs' axis holds, from the greatest down. Either output
 * is optional. */
WEFT_API weft_status weft_tensor_top_k(weft_queue *queue, weft_tensor values, weft_tensor indices,
                                       weft_tensor in, int axis);

/* ---- Random numbers -------------------------------------------------------------------------- */

typedef enum weft_distribution {
    WEFT_RANDOM_BITS,    /* u32 or i32 */
    WEFT_RANDOM_UNIFORM, /* floats from 0 up to 1, which is left out */
    WEFT_RANDOM_NORMAL,  /* floats with a mean of 0 and a variance of 1, made in f32 */
} weft_distribution;

typedef struct weft_random_options {
    weft_distribution distribution;
    uint64_t seed;
    uint64_t first; /* the place of the first element in the seed's sequence; a multiple of 4 */
    uint64_t reserved[4];
} weft_random_options;

/* Philox4x32-10: an element depends only on the seed and its place, and has the same bits on every
 * device. */
WEFT_API weft_status weft_tensor_random(weft_queue *queue, weft_tensor out,
                                        const weft_random_options *options);

/* ---- Matrix products ------------------------------------------------------------------------- */

typedef struct weft_tensor_matmul_options {
    const double *alpha; /* these are as for weft_matmul() */
    double beta;
    weft_tensor bias;
    const char *activation;
    uint64_t reserved[4];
} weft_tensor_matmul_options;

/* weft_matmul() over the last two axes. */
WEFT_API weft_status weft_tensor_matmul(weft_queue *queue, weft_tensor c, weft_tensor a,
                                        weft_tensor b, const weft_tensor_matmul_options *options);

/* A layer's matrix, with a row for each output, packed for products. */
typedef struct weft_weights weft_weights;

typedef enum weft_weight_format {
    WEFT_WEIGHTS_F16,
    WEFT_WEIGHTS_BF16,
    WEFT_WEIGHTS_F8_E4M3,
    WEFT_WEIGHTS_F8_E5M2,
    WEFT_WEIGHTS_Q8_0, /* GGUF's blocks of 32 */
    WEFT_WEIGHTS_Q4_0,
    WEFT_WEIGHTS_Q4_K, /* GGUF's blocks of 256 */
    WEFT_WEIGHTS_Q6_K,
} weft_weight_format;

/* A name such as "q4_0"; null for an unknown format. */
WEFT_API const char *weft_weight_format_name(weft_weight_format format);
/* The bytes of a row as files store it; 0 if `columns` are no whole number of blocks. */
WEFT_API uint64_t weft_weight_row_size(weft_weight_format format, uint64_t columns);

typedef struct weft_weights_options {
    weft_weight_format format;
    uint64_t rows, columns;
    weft_tensor scales; /* optional, for FP8: a factor for each row, or one for all */
    uint64_t reserved[4];
} weft_weights_options;

/* Packs `data`, which holds the rows as files store them, and may be released afterwards. */
WEFT_API weft_status weft_weights_create(weft_queue *queue, weft_view data,
                                         const weft_weights_options *options,
                                         weft_weights **weights);
WEFT_API void weft_weights_release(weft_weights *weights);

typedef struct weft_linear_options {
    weft_tensor norm_weight; /* optional: each row of the input first goes through an RMS norm */
    double epsilon;          /* of that norm; default 1e-5 */
    weft_tensor bias;        /* optional: a value for each row of the weights */
    bool accumulate;         /* add the result to the output, as for a residual connection */
    const char *activation;  /* optional: an expression of `x`, as for a map */
    /* Rows 2j and 2j + 1 of the weights give the `x` and `y` of the activation, such as
     * "silu(x) * y", which gives column j. */
    bool gated;
    uint64_t reserved[4];
} weft_linear_options;

/* out = activation(in * transpose(weights) + bias) along the last axis, for f32, f16 and bf16. Sums
 * are in f32. On matrix units, weights and inputs are rounded to the 11 bits of f16. */
WEFT_API weft_status weft_linear(weft_queue *queue, weft_tensor out, weft_tensor in,
                                 const weft_weights *weights, const weft_linear_options *options);
/* out[..., :] = the row indices[...] of the weights, or zeros if there is none. */
WEFT_API weft_status weft_embedding(weft_queue *queue, weft_tensor out, weft_tensor indices,
                                    const weft_weights *weights);

/* ---- Attention ------------------------------------------------------------------------------- */

typedef struct weft_tensor_attention_options {
    const double *scale; /* default 1 / sqrt(head size) */
    bool causal;         /* the last query sees every key, and each earlier one a key fewer */
    uint64_t window;     /* a query sees no more keys than this up to its own; default: all */
    /* The rest are optional. */
    weft_tensor key_counts; /* [batch] of u32 or i32: later keys and values are never read */
    /* [batch, heads, queries, keys]: floats to add to the scaled scores, or booleans, where false
     * hides a key. */
    weft_tensor bias;
    /* [batch, pages] of u32 or i32: the pages of each sequence. `k` and `v` are then
     * [all pages, key heads, page size, head size], and a page that is not there holds zeros. */
    weft_tensor pages;
    uint64_t reserved[4];
} weft_tensor_attention_options;

/* weft_attention() for `q` and `out` of [batch, heads, queries, head size], and `k` and `v` of
 * [batch, key heads, keys, head size]. Leading axes may be left out. The head size is a multiple of
 * 8, up to 256. The types are f32, f16 or bf16, and that of `v` is that of `k`. On matrix
 * units, the queries and the weights are rounded to that type. */
WEFT_API weft_status weft_tensor_attention(weft_queue *queue, weft_tensor out, weft_tensor q,
                                           weft_tensor k, weft_tensor v,
                                           const weft_tensor_attention_options *options);

#ifdef __cplusplus
}
#endif

#endif
