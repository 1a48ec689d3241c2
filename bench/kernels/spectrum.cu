// The product between cuFFT's two transforms: each row of complex numbers times one spectrum, and
// scaled. A thread takes two numbers, and a row has `pairs` of them.
extern "C" __global__ void __launch_bounds__(256)
    multiply(float4 *__restrict__ rows, const float4 *__restrict__ spectrum, unsigned pairs,
             unsigned count, float scale) {
    unsigned i = blockIdx.x * 256 + threadIdx.x;
    if (i < count) {
        float4 a = rows[i], b = spectrum[i % pairs];
        rows[i] = make_float4((a.x * b.x - a.y * b.y) * scale, (a.x * b.y + a.y * b.x) * scale,
                              (a.z * b.z - a.w * b.w) * scale, (a.z * b.w + a.w * b.z) * scale);
    }
}
