// Texture and surface objects. The first level of `plane` has 4 x 2 texels that count from 0, and
// its second holds 100 and 200. `layers` has six faces of 2 x 2 that count from 0.
__device__ float between(TEXTURE from, float x) {
    return tex2D<float>(from, x, 0.5f);
}

extern "C" __global__ void look_up(float *out, TEXTURE plane, float shift, TEXTURE colours,
                                   TEXTURE unused, TEXTURE cube, TEXTURE layers, SURFACE bytes,
                                   int channel) {
    *out++ = between(plane, 1.5f + shift);
    *out++ = tex2DLod<float>(plane, 3, 1, 1);
    *out++ = tex2DGrad<float>(plane, 1, 1, make_float2(2, 0), make_float2(0, 0));
    float4 around = tex2Dgather<float4>(plane, 2, 1, channel);
    *out++ = around.x + 10 * around.y + 100 * around.z + 1000 * around.w;
    char2 pair;
    tex1Dfetch(&pair, colours, 1);
    *out++ = pair.x;
    *out++ = pair.y;
    *out++ = texCubemap<float>(cube, 0.3f, -1, -0.3f);
    *out++ = layers ? tex2DLayered<float>(layers, 0.75f, 0.25f, 4) : -1;

    uchar4 last = surf2Dread<uchar4>(bytes, 400, 7, CLAMP);
    *out++ = last.y;
    *out++ = surf2Dread<unsigned>(bytes, -4, 0, ZERO);
    surf2Dwrite(make_uchar4(last.w, last.z, last.y, last.x), bytes, 4, 0);
    surf2Dwrite(1.0f, bytes, 0, 1);
}
