// Cooperative groups, in a block of two warps.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

__device__ int from_next(cg::thread_group group, int *cells, int x) {
    cells[group.thread_rank()] = x;
    group.sync();
    x = cells[(group.thread_rank() + 1) % group.size()];
    group.sync();
    return x;
}

__global__ void groups(int (*rows)[10], const int *in) {
    __shared__ int cells[64];
    const cg::thread_block block = cg::this_thread_block();
    const cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    const auto quad = cg::tiled_partition<4>(warp);
    const int t = block.thread_rank(), x = in[t];
    int *row = rows[cg::this_grid().thread_rank()];

    row[0] = 1000 * warp.meta_group_size() + 100 * warp.meta_group_rank() + 10 * quad.meta_group_rank() + quad.thread_rank();
    row[1] = from_next(block, cells, x);
    row[2] = from_next(cg::tiled_partition(block, 8), cells + t / 8 * 8, x);
    row[3] = cg::reduce(warp, float(x), cg::plus<float>());
    row[4] = cg::reduce(quad, float(x), cg::greater<float>());
    row[5] = cg::exclusive_scan(quad, x);
    row[6] = quad.ballot(x > 0);

    const cg::coalesced_group alike = cg::binary_partition(warp, x > 0);
    row[7] = 100 * alike.size() + alike.thread_rank();
    row[8] = alike.shfl_up(x, 1);

    // However the threads coalesce, each gets a place of its own.
    cells[t] = 0;
    block.sync();
    int place = 0;
    if (x > 0) {
        const cg::coalesced_group active = cg::coalesced_threads();
        if (active.thread_rank() == 0) {
            place = atomicAdd(&cells[0], active.size());
        }
        place = active.shfl(place, 0) + active.thread_rank();
        cells[1 + place] = 1;
    }
    block.sync();
    row[9] = t < cells[0] && cells[1 + t] == 1;
}
