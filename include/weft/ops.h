/* Weft's operation library on dense arrays. <weft/tensor.h> has the same operations and more, on
 * tensors of any shape and strides. The rules below hold for both.
 *
 * Calls     An operation is a few dispatches on its queue: it is asynchronous and can be recorded
 *           in a graph. The first call with new types or a new kind of shape compiles a kernel,
 *           which the device keeps. Scratch memory comes from the device's pool.
 * Types     Unless stated: all floats, integers and booleans; f64 needs WEFT_FEATURE_FLOAT64.
 *           Arithmetic on f16 and bf16 is done in f32, and on booleans and integers of 8 and 16
 *           bits in i32. Results are rounded to the output's nearest value; to an integer type,
 *           floats round toward zero and saturate, NaN gives 0, and other integers wrap.
 * Sizes     Any number of elements will do, 0 included, and a view may start at any element.
 *           Arrays that are too large for one binding are processed in pieces.
 * Overlap   An output overlaps no input, except where it may be the very same range ("in place").
 * Results   The same call on the same device, with the same tuning, gives the same bits.
 */
#ifndef WEFT_OPS_H
#define WEFT_OPS_H

#include <weft/weft.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The elements in a view, whose offset and size are multiples of the type's size. A matrix is
 * stored row after row. An optional array is absent if it has no buffer. */
typedef struct weft_array {
    weft_view view;
    weft_type type;
} weft_array;

static inline weft_array weft_array_of(weft_view view, weft_type type) {
    weft_array array = {view, type};
    return array;
}

static inline weft_array weft_elements(weft_buffer *buffer, weft_type type, uint64_t first,
                                       uint64_t count) {
    uint64_t size = weft_type_size(type);
    return weft_array_of(weft_slice(buffer, first * size, count * size), type);
}

/* ---- Map ------------------------------------------------------------------------------------- */

#define WEFT_MAX_OPERANDS 60
#define WEFT_MAX_EXPRESSION_SIZE 4096

/* Which value an operand has at the output's element i. */
typedef enum weft_operand_kind {
    WEFT_OPERAND_ARRAY,     /* array[i] */
    WEFT_OPERAND_SCALAR,    /* `value`, as `array.type`; it changes with no recompile */
    WEFT_OPERAND_REPEATED,  /* array[i % its length]: a bias for each column, or a single value */
    WEFT_OPERAND_STRETCHED, /* array[i / (the output's length / its length)]: a value a row */
    WEFT_OPERAND_TABLE,     /* for tensors: any element that the expression names, as t[i, j] */
    WEFT_OPERAND_INDEX,     /* for tensors: the element's index on an axis, as i32 */
} weft_operand_kind;

typedef struct weft_operand {
    const char *name;
    weft_operand_kind kind;
    weft_array array;
    double value;
    uint64_t reserved[2];
} weft_operand;

static inline weft_operand weft_input(const char *name, weft_array array) {
    weft_operand operand = {name, WEFT_OPERAND_ARRAY, array, 0, {0, 0}};
    return operand;
}

/* An f32 scalar, which keeps its full precision in a map that has an f64 array. */
static inline weft_operand weft_scalar(const char *name, double value) {
    weft_operand operand = {
        name, WEFT_OPERAND_SCALAR, {{NULL, 0, 0}, WEFT_TYPE_F32}, value, {0, 0}};
    return operand;
}

/* Sets each element of `out` to `expression`, such as "relu(a*b+c)*0.5", in one fused kernel. May
 * be in place. An expression has C's operators, conversions and maths, numbers, the operands' names
 * and casts such as f32(x); docs/operations.md lists it all.
 *
 * A fault in it is WEFT_ERROR_COMPILE, with the position. */
WEFT_API weft_status weft_map(weft_queue *queue, weft_array out, const char *expression,
                              const weft_operand *operands, size_t operand_count);
/* The type of the expression's value, for a caller that must choose the output's. It has 32 bits
 * or more. Only the names and the types of the operands are read. */
WEFT_API weft_status weft_map_type(const char *expression, const weft_operand *operands,
                                   size_t operand_count, weft_type *type);

/* ---- Reduce and scan ------------------------------------------------------------------------- */

/* Minima and maxima are NaN if any element is. Integer sums wrap. */
typedef enum weft_operator {
    WEFT_OPERATOR_SUM,
    WEFT_OPERATOR_MIN,
    WEFT_OPERATOR_MAX,
    WEFT_OPERATOR_ARGMIN, /* the first position in its row, as u32, i32, u64 or i64 */
    WEFT_OPERATOR_ARGMAX,
    WEFT_OPERATOR_DOT,
    WEFT_OPERATOR_CUSTOM,
} weft_operator;

typedef struct weft_reduce_options {
    weft_operator op;
    uint64_t row_length;    /* default: the whole input is one row */
    weft_array other;       /* DOT: the second factor, as long as the input */
    const char *expression; /* CUSTOM: of `a` and `b`, as for a map; associative and commutative */
    double identity;        /* CUSTOM: the value that changes nothing */
    uint64_t reserved[4];
} weft_reduce_options;

/* `out` has an element for each row. Elements are combined as f64 if any array is, else as f32 if
 * any is a float, else in the input's type, widened to the output's. With an empty input, every
 * element of `out` gets the identity, or for a position all ones. */
WEFT_API weft_status weft_reduce(weft_queue *queue, weft_array out, weft_array in,
                                 const weft_reduce_options *options);

typedef struct weft_scan_options {
    weft_operator op; /* SUM, MIN, MAX or CUSTOM */
    bool exclusive;   /* out[i] leaves in[i] out, so out[0] is the identity */
    const char *expression;
    double identity;
    uint64_t reserved[4];
} weft_scan_options;

/* out[i] combines in[0] to in[i]. May be in place. */
WEFT_API weft_status weft_scan(weft_queue *queue, weft_array out, weft_array in,
                               const weft_scan_options *options);

/* ---- Compact, histogram and sort ------------------------------------------------------------- */

/* Copies the elements of `in` whose `flags` are not zero to the start of `out`, in order, and
 * leaves the rest of `out` alone. `count`, one u32 or u64, gets their number, including any that do
 * not fit. The elements may be of any type of up to 8 bytes. */
WEFT_API weft_status weft_compact(weft_queue *queue, weft_array out, weft_array count,
                                  weft_array in, weft_array flags);

typedef struct weft_histogram_options {
    double lower, upper; /* default: 0 and the number of bins */
    uint64_t reserved[4];
} weft_histogram_options;

/* Counts the elements in each of the equal `bins`, u32, that span [lower, upper). Bin i starts
 * exactly at lower + (upper - lower) * i / bins, taken in f64. At most 2^24 bins. */
WEFT_API weft_status weft_histogram(weft_queue *queue, weft_array bins, weft_array in,
                                    const weft_histogram_options *options);

typedef struct weft_sort_options {
    weft_array values_out, values; /* optional: of 4 or 8 bytes each, moved with their keys */
    bool descending;
    uint64_t reserved[4];
} weft_sort_options;

/* A stable sort of u32, i32, f32, u64, i64 or f64 keys, fewer than 2^32 - 2^16. Floats sort by
 * IEEE 754's total order: -NaN, -inf, ..., -0, +0, ..., +inf, +NaN. May be in place. */
WEFT_API weft_status weft_sort(weft_queue *queue, weft_array out, weft_array keys,
                               const weft_sort_options *options);

/* ---- Softmax and norms: floats only, and each may be in place -------------------------------- */

typedef struct weft_softmax_options {
    uint64_t row_length; /* default: the whole input is one row */
    double scale;        /* positive, and applied to the input; default 1 */
    uint64_t reserved[4];
} weft_softmax_options;

/* exp(x) / sum(exp(x)) in each row. Entries of -inf give 0, even if the whole row is so. */
WEFT_API weft_status weft_softmax(weft_queue *queue, weft_array out, weft_array in,
                                  const weft_softmax_options *options);

typedef struct weft_norm_options {
    uint64_t row_length;     /* default: the whole input is one row */
    weft_array weight, bias; /* each optional, and as long as a row */
    double epsilon;          /* default 1e-5 */
    uint64_t reserved[4];
} weft_norm_options;

/* (x - mean(x)) / sqrt(variance(x) + epsilon) * weight + bias in each row. */
WEFT_API weft_status weft_layer_norm(weft_queue *queue, weft_array out, weft_array in,
                                     const weft_norm_options *options);
/* x / sqrt(mean(x * x) + epsilon) * weight + bias in each row. */
WEFT_API weft_status weft_rms_norm(weft_queue *queue, weft_array out, weft_array in,
                                   const weft_norm_options *options);

/* ---- Transpose and convolution --------------------------------------------------------------- */

/* Transposes each of the matrices of `rows` by `columns` that `in` holds. Both arrays have the same
 * type, which may be any of 2, 4 or 8 bytes. */
WEFT_API weft_status weft_transpose(weft_queue *queue, weft_array out, weft_array in, uint64_t rows,
                                    uint64_t columns);

#define WEFT_MAX_FILTER_SIZE 31 /* on each axis */

typedef enum weft_border {
    WEFT_BORDER_ZERO,  /* the image is zero past its edges */
    WEFT_BORDER_CLAMP, /* its edges are repeated */
    WEFT_BORDER_VALID, /* the output is smaller: it has the places where the whole filter fits */
} weft_border;

typedef struct weft_convolve_options {
    uint64_t rows, columns; /* of an image; the input holds any number of them */
    uint32_t filter_rows, filter_columns;
    weft_border border;
    bool flip; /* mirror the filter on both axes, as in mathematics */
    uint64_t reserved[4];
} weft_convolve_options;

/* As in neural networks, out[y][x] is the sum of filter[j][i] * in[y + j - top][x + i - left],
 * where top is (filter_rows - 1) / 2, or 0 for WEFT_BORDER_VALID, and left is alike. Floats only.
 */
WEFT_API weft_status weft_convolve(weft_queue *queue, weft_array out, weft_array in,
                                   weft_array filter, const weft_convolve_options *options);

/* ---- Matrix products ------------------------------------------------------------------------- */

/* A batch of matrices in an array, which may be longer than they need. Pitches count elements. */
typedef struct weft_matrix {
    weft_array array;
    bool transposed;      /* stored column after column */
    bool shared;          /* one matrix serves the whole batch */
    uint64_t pitch;       /* from one stored line to the next (leading dimension); default: dense */
    uint64_t batch_pitch; /* from one matrix to the next; default: its lines times `pitch` */
} weft_matrix;

/* Row after row, with no gaps. */
static inline weft_matrix weft_dense(weft_array array) {
    weft_matrix matrix = {array, false, false, 0, 0};
    return matrix;
}

typedef struct weft_matmul_options {
    uint64_t m, n, k;       /* `a` is m by k, `b` is k by n, and `c` is m by n */
    uint64_t batch;         /* default 1 */
    const double *alpha;    /* default 1; with 0, `a` and `b` are not read */
    double beta;            /* with 0, `c` is not read */
    weft_array bias;        /* optional: a value for each of the n columns */
    const char *activation; /* optional: an expression of `x`, as for a map, such as "gelu(x)" */
    uint64_t reserved[4];
} weft_matmul_options;

/* c = activation(alpha * a * b + beta * c + bias), for each matrix of the batch.
 *
 * Floats are summed in f32, with all of its precision, or in f64 if any array is. Matrix units are
 * used where `a` and `b` are both f16, bf16 or i8. Two i8 matrices are summed in i32, and `c` is
 * then i32 or a float. */
WEFT_API weft_status weft_matmul(weft_queue *queue, weft_matrix c, weft_matrix a, weft_matrix b,
                                 const weft_matmul_options *options);

/* ---- Attention ------------------------------------------------------------------------------- */

typedef struct weft_attention_options {
    uint64_t queries, keys; /* rows of each head */
    uint64_t head_size;     /* a multiple of 8, up to 256 */
    const double *scale;    /* default 1 / sqrt(head_size) */
    bool causal;            /* the last query sees every key, and each earlier one a key fewer */
    uint64_t reserved[4];
} weft_attention_options;

/* out = softmax(scale * q * transpose(k)) * v for each head, with no matrix of scores in memory.
 *
 * The arrays are all f32, all f16 or all bf16, and hold one head after another, a batch's too. If
 * `k` and `v` have fewer heads than `q`, each serves as many neighbouring ones. Sums are in f32. A
 * query that sees no key gives zeros. The lengths give the number of heads, so for a cache that is
 * partly filled, call weft_tensor_attention(). */
WEFT_API weft_status weft_attention(weft_queue *queue, weft_array out, weft_array q, weft_array k,
                                    weft_array v, const weft_attention_options *options);

/* ---- Compiling ahead ------------------------------------------------------------------------- */

/* Makes the calls of a program for one of its sizes, such as a prompt's length. */
typedef weft_status weft_workload(weft_queue *queue, uint64_t size, void *context);

/* Compiles, on all cores, every kernel that `workload` needs for each size from `first` to `last`,
 * so that no such call compiles later. The workload is called twice for each size, on this thread,
 * in a dry run of the queue: nothing runs. */
WEFT_API weft_status weft_prepare(weft_queue *queue, weft_workload *workload, void *context,
                                  uint64_t first, uint64_t last);

/* ---- Testing --------------------------------------------------------------------------------- */

typedef enum weft_schedule {
    WEFT_SCHEDULE_AUTO, /* by the device's type */
    WEFT_SCHEDULE_CPU,
    WEFT_SCHEDULE_GPU,
} weft_schedule;

typedef struct weft_ops_settings {
    uint32_t subgroup_size;    /* from the device's range, or 1 to use no subgroup operations */
    weft_schedule schedule;    /* whose defaults to take */
    uint64_t max_binding_size; /* below the device's, and at least 64 KiB */
    weft_features without;     /* features to do without */
    bool untuned;              /* ignore stored tuning */
    uint64_t reserved[4];
} weft_ops_settings;

/* Makes later operations on `device` run as they would on another kind of device. */
WEFT_API weft_status weft_ops_configure(weft_device *device, const weft_ops_settings *settings);

#ifdef __cplusplus
}
#endif

#endif
