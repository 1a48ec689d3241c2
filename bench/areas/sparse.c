/* A square matrix in compressed sparse rows times a dense one, beside cuSPARSE. The inputs are the
 * row offsets, the columns, the values and the dense factor. The second size is that factor's
 * width, if it is no vector. */
#include "bench/areas/areas.h"
#include "bench/baselines/baselines.h"

#include <math.h>
#include <weft/sparse.h>

#define MAX_ROWS (1 << 26)

/* Returns the length of a row, and writes its columns in rising order unless `columns` is null. */
typedef uint32_t row_maker(uint32_t size, uint32_t row, uint32_t *columns);

typedef struct problem {
    uint32_t *offsets, *columns;
    wf_tensor values, dense; /* in f32 */
} problem;

/* Seven points on a cube with a side of `size`. */
static uint32_t stencil_row(uint32_t size, uint32_t row, uint32_t *columns) {
    const uint32_t plane = size * size, x = row % size, y = row / size % size, z = row / plane;
    const bool there[] = {z > 0, y > 0, x > 0, true, x + 1 < size, y + 1 < size, z + 1 < size};
    const uint32_t steps[] = {-plane, -size, -1U, 0, 1, size, plane};
    uint32_t length = 0;
    for (size_t i = 0; i < 7; length += there[i++]) {
        if (columns && there[i]) {
            columns[length] = row + steps[i];
        }
    }
    return length;
}

/* Lengths have a Pareto distribution with an index of 1.5 and a mean of 16. Each entry lies at
 * random in its own part of the row. */
static uint32_t power_law_row(uint32_t size, uint32_t row, uint32_t *columns) {
    const uint32_t seed = wf_scramble(row + 1);
    const uint32_t length = (uint32_t)fmin(5.5 * pow((seed + 1.0) * 0x1p-32, -1 / 1.5), size);
    const uint32_t part = size / length;
    for (uint32_t i = 0; columns && i < length; i++) {
        columns[i] = i * part + (uint32_t)((uint64_t)wf_scramble(seed + i) * part >> 32);
    }
    return length;
}

static uint64_t width_of(const wf_trial *trial) {
    return trial->size[1] ? trial->size[1] : 1;
}

static double expected_sum(wf_trial *trial, uint64_t index) {
    const problem *p = trial->shared;
    const uint64_t width = width_of(trial), row = index / width;
    double sum = 0;
    for (uint32_t i = p->offsets[row]; i < p->offsets[row + 1]; i++) {
        sum += wf_tensor_value(&p->values, i) *
               wf_tensor_value(&p->dense, p->columns[i] * width + index % width);
    }
    return sum;
}

static weft_tensor list_of(const wf_tensor *data) {
    return weft_tensor_of(data->view, data->type, 1, &data->count);
}

static wf_tensor uploaded(wf_trial *trial, const uint32_t *indices, uint64_t count) {
    wf_tensor tensor = wf_tensor_blank(trial, WEFT_TYPE_I32, count);
    if (wf_trial_fine(trial)) {
        wf_trial_call(trial, weft_write(trial->queue, tensor.view, indices));
    }
    return tensor;
}

static wf_tensor converted(wf_trial *trial, const wf_tensor *floats) {
    wf_tensor tensor = wf_tensor_blank(trial, trial->benchmark->type, floats->count);
    if (wf_trial_fine(trial)) {
        wf_trial_call(trial, weft_tensor_copy(trial->queue, list_of(&tensor), list_of(floats)));
    }
    return tensor;
}

static void prepare(wf_trial *trial, double wanted_rows, row_maker *make_row) {
    if (wanted_rows > MAX_ROWS) {
        wf_trial_fault(trial, WF_ABSENT, "a benchmark's matrix has up to 2^26 rows");
        return;
    }
    const uint32_t size = (uint32_t)trial->size[0], rows = (uint32_t)wanted_rows;
    problem *p = trial->shared = wf_trial_allocate(trial, sizeof *p);
    uint32_t *offsets = wf_trial_allocate(trial, (rows + 1) * sizeof *offsets);
    for (uint32_t row = 0; offsets && row < rows; row++) {
        offsets[row + 1] = offsets[row] + make_row(size, row, NULL);
    }
    uint32_t *columns = offsets ? wf_trial_allocate(trial, offsets[rows] * sizeof *columns) : NULL;
    if (!columns) {
        return;
    }
    for (uint32_t row = 0; row < rows; row++) {
        make_row(size, row, columns + offsets[row]);
    }
    *p = (problem){
        offsets, columns, wf_tensor_random(trial, WEFT_TYPE_F32, offsets[rows]), {.count = 0}};
    p->dense = wf_tensor_random(trial, WEFT_TYPE_F32, rows * width_of(trial));
    trial->in[0] = uploaded(trial, offsets, rows + 1ULL);
    trial->in[1] = uploaded(trial, columns, offsets[rows]);
    trial->in[2] = converted(trial, &p->values);
    trial->in[3] = converted(trial, &p->dense);
    trial->out = wf_tensor_blank(trial, trial->benchmark->type, p->dense.count);
    trial->work.bytes = (double)trial->out.view.size;
    for (size_t i = 0; i < WF_MAX_INPUTS; i++) {
        trial->work.bytes += (double)trial->in[i].view.size;
    }
    trial->expected = expected_sum;
    trial->tolerance = trial->out.type == WEFT_TYPE_F64 ? 1e-14 : 1e-5;
}

static void prepare_stencil(wf_trial *trial) {
    prepare(trial, pow((double)trial->size[0], 3), stencil_row);
}

static void prepare_power_law(wf_trial *trial) {
    prepare(trial, (double)trial->size[0], power_law_row);
}

static void run_product(wf_trial *trial, void *state) {
    (void)state;
    const uint64_t shape[] = {trial->in[0].count - 1, width_of(trial)};
    const weft_csr matrix = {list_of(&trial->in[0]), list_of(&trial->in[1]),
                             list_of(&trial->in[2])};
    const weft_tensor out = weft_tensor_reshape(list_of(&trial->out), 2, shape);
    const weft_tensor dense = weft_tensor_reshape(list_of(&trial->in[3]), 2, shape);
    wf_trial_call(trial, weft_sparse_matmul(trial->queue, out, &matrix, dense, NULL));
}

#define CUSPARSE(element) run_product, {&wf_cusparse}, .type = WEFT_TYPE_##element

const wf_benchmark wf_sparse_benchmarks[] = {
    {"sparse/stencil", {256}, {32}, prepare_stencil, CUSPARSE(F64)},
    {"sparse/power-law", {1 << 22}, {1 << 14}, prepare_power_law, CUSPARSE(F32)},
    {"sparse/power-law-matrix", {1 << 19, 64}, {1 << 11, 16}, prepare_power_law, CUSPARSE(F32)},
    {0},
};
