#define DEVICE __device__
#include "language.h"

__global__ void language(int *rows, const int *a, const int *b, Settings settings, int n) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    fill_row(rows + t * COLUMNS, a, b, settings, t, n);
}
