// Counts the steps that each point of a Julia set takes to escape.
__global__ void julia(float *steps, int width, int height, float2 c, int limit) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) {
        return;
    }
    float2 z = {(x - width / 2) * 2.4f / height, (y - height / 2) * 2.4f / height};
    int n = 0;
    for (; n < limit && z.x * z.x + z.y * z.y < 4; n++) {
        z = {z.x * z.x - z.y * z.y + c.x, 2 * z.x * z.y + c.y};
    }
    steps[y * width + x] = n;
}
