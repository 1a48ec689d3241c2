#include "maths.h"

#define REAL double
#define F(name) name
#define INTRINSIC(name) __d##name
#define FMA_RU __fma_ru

__global__ void maths(double *results, const double *arguments, int count) {
    int at = blockIdx.x * blockDim.x + threadIdx.x;
    CUDA_FUNCTIONS(EVALUATE)
}
