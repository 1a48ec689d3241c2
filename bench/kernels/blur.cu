// blur.comp, for CUDA's own compiler and with a texture object.
extern "C" __global__ void blur(unsigned long long frame, uchar4 *blurred, int width, int height,
                                float2 texel, float spacing) {
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    float4 sum = {0, 0, 0, 0};
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            float4 tap = tex2D<float4>(frame, (column + 0.5f + spacing * x) * texel.x,
                                       (row + 0.5f + spacing * y) * texel.y);
            sum.x += tap.x, sum.y += tap.y, sum.z += tap.z, sum.w += tap.w;
        }
    }
    const float scale = 255.0f / 9;
    if (column < width && row < height) {
        blurred[row * width + column] = make_uchar4(sum.x * scale + 0.5f, sum.y * scale + 0.5f,
                                                    sum.z * scale + 0.5f, sum.w * scale + 0.5f);
    }
}
