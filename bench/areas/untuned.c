/* Kinds of shape for the area `untuned`: tiny, odd, skinny and unaligned ones. Each run draws its
 * own sizes, so that no kernel can have been tuned for them. */
#include "bench/areas/areas.h"

/* Between half of `most` and all of it. A multiple of 2, 4, 8 or 16 stays one, since some
 * benchmarks require that, and since vendors' libraries are at their best there. */
uint64_t wf_draw_extent(uint64_t most, uint32_t random) {
    uint64_t step = (most | 16) & -(most | 16);
    return most ? most - random % ((most / step + 1) / 2) * step : 0;
}

const wf_resizing wf_untuned_sizes[] = {
    {"transfer/upload", {4}, {4}, 0},
    {"transfer/upload", {4000036}, {400012}, 4},
    {"transfer/download", {4}, {4}, 0},
    {"transfer/download", {4000036}, {400012}, 4},
    {"memory/copy", {400000028}, {4000036}, 4},

    {"map/add", {1}, {1}, 0},
    {"map/add", {100000007}, {1000003}, 4},
    {"map/fused-f16", {33554467}, {1000003}, 4},
    {"map/broadcast", {1000003, 33}, {30011, 33}, 0},
    {"reduce/sum", {65537}, {1}, 0},
    {"reduce/sum", {100000007}, {1000003}, 4},
    {"reduce/rows", {10000019, 3}, {300007, 3}, 0},
    {"reduce/rows", {7, 10000019}, {7, 150001}, 0},
    {"reduce/argmax", {1, 50257}, {1, 50257}, 0},
    {"reduce/argmax", {3000017, 10}, {100003, 10}, 0},
    {"scan/sum", {1009}, {1009}, 0},
    {"scan/sum", {1000003}, {65537}, 0},
    {"scan/sum", {100000007}, {1000003}, 4},
    {"sort/u32", {1009}, {1009}, 0},
    {"sort/u32", {65537}, {10007}, 0},
    {"sort/u32", {1000003}, {65537}, 0},
    {"sort/u32", {30000001}, {300007}, 4},
    {"histogram/random", {30000001, 65536}, {300007, 65536}, 4},
    {"compact/half", {30000001}, {300007}, 4},
    {"transpose/f32", {8191, 8209}, {1021, 1031}, 0},
    {"transpose/f32", {3, 20000003}, {3, 300007}, 0},
    {"transpose/f32", {20000003, 3}, {300007, 3}, 0},
    {"transpose/f16", {8191, 8209}, {1021, 1031}, 0},
    {"softmax/f16", {4000037, 7}, {100003, 7}, 0},
    {"softmax/f16", {1021, 50257}, {11, 50257}, 0},
    {"softmax/f16", {1, 50257}, {1, 50257}, 0},
    {"layer-norm/bf16", {65537, 769}, {1021, 769}, 0},
    {"rms-norm/f32", {1, 4096}, {1, 4096}, 0},
    {"rms-norm/f32", {1000003, 33}, {30011, 33}, 0},
    {"rms-norm/f32", {4099, 16411}, {37, 16411}, 0},
    {"convolve/f32", {1081, 1921, 3}, {541, 961, 3}, 0},
    {"convolve/f32", {2160, 3840, 15}, {135, 240, 15}, 0},

    {"matmul/f32", {127, 131, 137}, {31, 37, 41}, 0},
    {"matmul/f32", {2039, 2053, 2063}, {251, 257, 263}, 0},
    {"matmul/f32", {8, 4096, 4096}, {8, 1024, 1024}, 0},
    {"matmul/f32", {4096, 1, 4096}, {1024, 1, 1024}, 0},
    {"matmul/f32", {64, 64, 65536}, {16, 16, 16384}, 0},
    {"matmul/f16", {2039, 2053, 2063}, {127, 131, 137}, 0},
    {"matmul/f16", {8192, 8192, 64}, {512, 512, 16}, 0},
    {"matmul/f16", {64, 64, 65536}, {16, 16, 16384}, 0},
    {"matmul/bf16-transposed", {1, 14336, 4096}, {1, 1792, 512}, 0},
    {"matmul/bf16-transposed", {32, 14336, 4096}, {8, 896, 256}, 0},
    {"matmul/f16", {333, 5000, 3000}, {21, 312, 184}, 0},
    {"matmul/f16", {1536, 3072, 768}, {96, 192, 48}, 0},
    {"matmul/f16", {16, 8192, 8192}, {16, 512, 512}, 0},
    {"matmul/f16-batched", {200, 136, 72}, {25, 17, 9}, 0},
    {"matmul/i8-transposed", {3000, 2000, 1008}, {184, 120, 64}, 0},
    {"attention/64", {512, 77, 64}, {4, 77, 64}, 0},
    {"attention/128-causal", {32, 1021, 80}, {1, 127, 80}, 0},
    {0},
};
