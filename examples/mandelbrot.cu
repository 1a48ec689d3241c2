// Draws the Mandelbrot set as text, with one thread for each character.
__device__ char shade(float2 c, int steps) {
    float2 z = {0, 0};
    for (int i = 0; i < steps; i++) {
        z = {z.x * z.x - z.y * z.y + c.x, 2 * z.x * z.y + c.y};
        if (z.x * z.x + z.y * z.y > 4) {
            return " .:-=+*"[min(i / 3, 6)];
        }
    }
    return '#';
}

__global__ void mandelbrot(char *picture, int steps) {
    const int column = threadIdx.x, row = blockIdx.x;
    const float2 c = {(column + 0.5f) / blockDim.x * 2.8f - 2.1f,
                      (row + 0.5f) / gridDim.x * 2.2f - 1.1f};
    picture[row * blockDim.x + column] = column == blockDim.x - 1 ? '\n' : shade(c, steps);
}
