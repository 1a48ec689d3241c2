#include "maths.h"

#define REAL float
#define F(name) name##f
#define INTRINSIC(name) __f##name
#define FMA_RU __fmaf_ru

__global__ void maths(float *results, const float *arguments, int count) {
    int at = blockIdx.x * blockDim.x + threadIdx.x;
    CUDA_FUNCTIONS(EVALUATE)
}
