/* Makes the operation library build its kernels, by calling each operation with the types and
 * shapes that choose between them. No result is read, so the driver need not run anything.
 *
 * Usage: build_library SELECTOR GLOB...   calls the workloads whose names fit a glob */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <weft/ops.h>

#define F16 WEFT_TYPE_F16
#define BF16 WEFT_TYPE_BF16
#define F32 WEFT_TYPE_F32
#define F64 WEFT_TYPE_F64
#define I8 WEFT_TYPE_I8
#define U32 WEFT_TYPE_U32
#define U64 WEFT_TYPE_U64

enum { BUFFER_SIZE = 1 << 28, BUFFER_COUNT = 4, LARGE = 1 << 24 };

typedef struct workload {
    const char *name;
    weft_status (*call)(const struct workload *);
    weft_type type;
    uint64_t sizes[3];
    unsigned form; /* each function says what it means */
} workload;

static weft_queue *queue;
static weft_buffer *buffers[BUFFER_COUNT];

static weft_array array(int buffer, weft_type type, uint64_t count) {
    return weft_elements(buffers[buffer], type, 0, count);
}

static weft_status map(const workload *w) {
    const weft_operand operands[] = {weft_input("a", array(1, w->type, w->sizes[0])),
                                     weft_input("b", array(2, w->type, w->sizes[0]))};
    return weft_map(queue, array(0, w->type, w->sizes[0]), "gelu(a*b)", operands, 2);
}

/* Rows and their length. The form is the operator. */
static weft_status reduce(const workload *w) {
    const weft_reduce_options options = {.op = w->form, .row_length = w->sizes[1]};
    return weft_reduce(queue,
                       array(0, w->form == WEFT_OPERATOR_ARGMAX ? U32 : w->type, w->sizes[0]),
                       array(1, w->type, w->sizes[0] * w->sizes[1]), &options);
}

static weft_status scan(const workload *w) {
    return weft_scan(queue, array(0, w->type, w->sizes[0]), array(1, w->type, w->sizes[0]), NULL);
}

static weft_status compact(const workload *w) {
    return weft_compact(queue, array(0, w->type, w->sizes[0]), array(1, U32, 1),
                        array(2, w->type, w->sizes[0]), array(3, U32, w->sizes[0]));
}

/* Elements and bins. */
static weft_status histogram(const workload *w) {
    return weft_histogram(queue, array(0, U32, w->sizes[1]), array(1, w->type, w->sizes[0]), NULL);
}

/* With a form of 1, each key has a value. */
static weft_status sort(const workload *w) {
    uint64_t count = w->sizes[0];
    weft_sort_options options = {0};
    if (w->form) {
        options.values_out = array(2, U32, count);
        options.values = array(3, U32, count);
    }
    return weft_sort(queue, array(0, w->type, count), array(1, w->type, count), &options);
}

/* Rows and their length. */
static weft_status softmax(const workload *w) {
    uint64_t count = w->sizes[0] * w->sizes[1];
    return weft_softmax(queue, array(0, w->type, count), array(1, w->type, count),
                        &(weft_softmax_options){.row_length = w->sizes[1]});
}

/* Rows and their length. A form of 1 is the RMS norm. */
static weft_status norm(const workload *w) {
    uint64_t count = w->sizes[0] * w->sizes[1];
    const weft_norm_options options = {.row_length = w->sizes[1],
                                       .weight = array(2, w->type, w->sizes[1])};
    return (w->form ? weft_rms_norm : weft_layer_norm)(queue, array(0, w->type, count),
                                                       array(1, w->type, count), &options);
}

static weft_status transpose(const workload *w) {
    uint64_t count = w->sizes[0] * w->sizes[1];
    return weft_transpose(queue, array(0, w->type, count), array(1, w->type, count), w->sizes[0],
                          w->sizes[1]);
}

/* The side of the image, and that of the filter. */
static weft_status convolve(const workload *w) {
    uint64_t side = w->sizes[0];
    uint32_t taps = (uint32_t)w->sizes[1];
    const weft_convolve_options options = {
        .rows = side, .columns = side, .filter_rows = taps, .filter_columns = taps};
    return weft_convolve(queue, array(0, w->type, side * side), array(1, w->type, side * side),
                         array(2, w->type, taps * taps), &options);
}

/* m, n and k. */
enum { A_TRANSPOSED = 1, B_TRANSPOSED = 2 };
static weft_status matmul(const workload *w) {
    const weft_matmul_options options = {.m = w->sizes[0], .n = w->sizes[1], .k = w->sizes[2]};
    weft_matrix a = weft_dense(array(1, w->type, options.m * options.k));
    weft_matrix b = weft_dense(array(2, w->type, options.k * options.n));
    a.transposed = w->form & A_TRANSPOSED;
    b.transposed = w->form & B_TRANSPOSED;
    weft_array c = array(0, w->type == I8 ? WEFT_TYPE_I32 : w->type, options.m * options.n);
    return weft_matmul(queue, weft_dense(c), a, b, &options);
}

/* Queries, keys and the head size. The form is the number of heads. */
static weft_status attention(const workload *w) {
    const weft_attention_options options = {
        .queries = w->sizes[0], .keys = w->sizes[1], .head_size = w->sizes[2], .causal = true};
    uint64_t queries = w->form * options.queries * options.head_size;
    uint64_t keys = w->form * options.keys * options.head_size;
    return weft_attention(queue, array(0, w->type, queries), array(1, w->type, queries),
                          array(2, w->type, keys), array(3, w->type, keys), &options);
}

static const workload workloads[] = {
    {"map/f32", map, F32, {LARGE}, 0},
    {"map/f16", map, F16, {LARGE}, 0},
    {"reduce/sum", reduce, F32, {1, LARGE}, WEFT_OPERATOR_SUM},
    {"reduce/argmax-rows", reduce, F16, {4096, 1000}, WEFT_OPERATOR_ARGMAX},
    {"scan/u32", scan, U32, {LARGE}, 0},
    {"compact/f32", compact, F32, {LARGE}, 0},
    {"histogram/few-bins", histogram, U32, {LARGE, 256}, 0},
    {"histogram/many-bins", histogram, F32, {LARGE, 1 << 20}, 0},
    {"sort/u32", sort, U32, {LARGE}, 0},
    {"sort/f32-pairs", sort, F32, {LARGE}, 1},
    {"sort/u64-pairs", sort, U64, {LARGE}, 1},
    {"sort/short", sort, U32, {2000}, 0},
    {"softmax/short-rows", softmax, F32, {65536, 128}, 0},
    {"softmax/long-rows", softmax, F16, {2048, 8192}, 0},
    {"softmax/one-row", softmax, F32, {1, LARGE}, 0},
    {"norm/layer", norm, F32, {4096, 4096}, 0},
    {"norm/rms", norm, BF16, {16384, 1024}, 1},
    {"transpose/f32", transpose, F32, {4096, 4096}, 0},
    {"convolve/3x3", convolve, F32, {4096, 3}, 0},
    {"convolve/15x15", convolve, F32, {4096, 15}, 0},
    {"matmul/f32", matmul, F32, {4096, 4096, 4096}, 0},
    {"matmul/f32-b-transposed", matmul, F32, {4096, 4096, 4096}, B_TRANSPOSED},
    {"matmul/f32-deep", matmul, F32, {200, 200, 16384}, 0},
    {"matmul/f32-small", matmul, F32, {8, 8, 8}, 0},
    {"matmul/f64", matmul, F64, {4096, 4096, 4096}, 0},
    {"matmul/f16", matmul, F16, {4096, 4096, 4096}, 0},
    {"matmul/f16-a-transposed", matmul, F16, {4096, 4096, 4096}, A_TRANSPOSED},
    {"matmul/f16-b-transposed", matmul, F16, {4096, 4096, 4096}, B_TRANSPOSED},
    {"matmul/f16-odd", matmul, F16, {501, 503, 505}, 0},
    {"matmul/f16-one-row", matmul, F16, {1, 8192, 8192}, B_TRANSPOSED},
    {"matmul/f16-eight-rows", matmul, F16, {8, 8192, 8192}, 0},
    {"matmul/bf16", matmul, BF16, {4096, 4096, 4096}, 0},
    {"matmul/i8", matmul, I8, {4096, 4096, 4096}, B_TRANSPOSED},
    {"attention/f16-64", attention, F16, {4096, 4096, 64}, 32},
    {"attention/f16-128", attention, F16, {4096, 4096, 128}, 32},
    {"attention/bf16-128", attention, BF16, {4096, 4096, 128}, 32},
    {"attention/f16-one-query", attention, F16, {1, 16384, 128}, 8},
};

static void check(weft_status status) {
    if (status != WEFT_OK) {
        fprintf(stderr, "%s\n", weft_last_error());
        exit(EXIT_FAILURE);
    }
}

static bool is_wanted(const workload *w, char **globs) {
    while (*globs && fnmatch(*globs, w->name, 0) != 0) {
        globs++;
    }
    return *globs != NULL;
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fprintf(stderr, "Usage: build_library SELECTOR GLOB...\n");
        return EXIT_FAILURE;
    }
    weft_device *device = NULL;
    check(weft_device_open(argv[1], &device));
    check(weft_ops_configure(device, &(weft_ops_settings){.untuned = true}));
    const weft_device_info *info = weft_device_get_info(device);
    printf("device %s %u\n", info->architecture[0] ? info->architecture : "unknown",
           info->limits.subgroup_size);
    queue = weft_device_queue(device);
    for (int i = 0; i < BUFFER_COUNT; i++) {
        check(weft_buffer_create(queue, BUFFER_SIZE, &(weft_buffer_options){.uninitialized = true},
                                 &buffers[i]));
    }
    for (const workload *w = workloads; w < workloads + sizeof workloads / sizeof *w; w++) {
        if (is_wanted(w, argv + 2) && (w->type != F64 || info->features & WEFT_FEATURE_FLOAT64)) {
            printf("workload %s\n", w->name);
            check(w->call(w));
            check(weft_wait(queue));
        }
    }
    for (int i = 0; i < BUFFER_COUNT; i++) {
        weft_buffer_release(buffers[i]);
    }
    weft_device_release(device);
    return EXIT_SUCCESS;
}
