// Each of two warps gives one tile of 2 a b + c. The product skips columns 16 to 31 and 48 to 63 of
// a, b is stored by columns, and the result passes through shared memory.
#include <mma.h>

namespace wmma = nvcuda::wmma;

__global__ void matrices(SUM *d, const FACTOR *a, const FACTOR *b, const SUM *c) {
    __shared__ __align__(32) SUM staged[2][16 * 16];
    const int warp = threadIdx.x / 32;
    wmma::fragment<wmma::matrix_a, 16, 16, 16, FACTOR, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, FACTOR, wmma::col_major> right;
    wmma::fragment<wmma::accumulator, 16, 16, 16, SUM> sums, added;
    wmma::fill_fragment(sums, 0);
    for (int k = 0; k < 64; k += 32) {
        wmma::load_matrix_sync(left, a + k, 64);
        wmma::load_matrix_sync(right, b + 16 * 64 * warp + k, 64);
        wmma::mma_sync(sums, left, right, sums);
    }
    wmma::load_matrix_sync(added, c + 16 * warp, 32, wmma::mem_row_major);
    for (int i = 0; i < sums.num_elements; i++) {
        sums.x[i] = 2 * sums.x[i] + added.x[i];
    }
    wmma::store_matrix_sync(staged[warp], sums, 16, wmma::mem_col_major);
    __syncthreads();
    for (int i = threadIdx.x; i < 16 * 32; i += 64) {
        d[i] = staged[i % 32 / 16][i % 16 * 16 + i / 32];
    }
}
