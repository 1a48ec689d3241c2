/* Matrix products of m by k and k by n, for the sizes m, n and k, beside cuBLAS and CLBlast. */
#include "bench/areas/areas.h"
#include "bench/baselines/baselines.h"

static void prepare_transposed(wf_trial *trial) {
    trial->b_transposed = true;
    wf_prepare_product(trial);
}

static void prepare_batched(wf_trial *trial) {
    trial->batch = 64;
    wf_prepare_product(trial);
}

static void run_product(wf_trial *trial, void *state) {
    (void)state;
    weft_matrix a = weft_dense(wf_tensor_array(&trial->in[0]));
    weft_matrix b = {wf_tensor_array(&trial->in[1]), .transposed = trial->b_transposed};
    a.array.type = b.array.type = trial->benchmark->type;
    weft_matmul_options options = {
        .m = trial->size[0], .n = trial->size[1], .k = trial->size[2], .batch = trial->batch};
    wf_trial_call(
        trial, weft_matmul(trial->queue, weft_dense(wf_tensor_array(&trial->out)), a, b, &options));
}

#define CUBLAS(element) run_product, {&wf_cublas}, .type = WEFT_TYPE_##element

const wf_benchmark wf_matmul_benchmarks[] = {
    {"matmul/f32",
     {4096, 4096, 4096},
     {256, 256, 256},
     wf_prepare_product,
     run_product,
     .implementations = {&wf_cublas, &wf_clblast}},
    {"matmul/f16",
     {4096, 4096, 4096},
     {128, 128, 128},
     wf_prepare_product,
     CUBLAS(F16),
     .curve = true},
    {"matmul/f16-ragged", {4000, 3000, 5000}, {120, 88, 152}, wf_prepare_product, CUBLAS(F16)},
    {"matmul/f16-vector", {1, 16384, 16384}, {1, 512, 512}, wf_prepare_product, CUBLAS(F16)},
    {"matmul/f16-8-rows", {8, 14336, 4096}, {8, 512, 256}, prepare_transposed, CUBLAS(F16)},
    {"matmul/bf16-transposed",
     {4096, 4096, 4096},
     {128, 128, 128},
     prepare_transposed,
     CUBLAS(BF16)},
    {"matmul/f16-batched", {512, 512, 512}, {24, 24, 24}, prepare_batched, CUBLAS(F16)},
    {"matmul/i8-transposed", {4096, 4096, 4096}, {128, 128, 128}, prepare_transposed, CUBLAS(I8)},
    {0},
};
