// Images and samplers.
#pragma once

#include <weft/images.h>
#include <weft/opencl/types.h>

namespace cl {
template <int shape> struct image;
}

// These have clang's names for the types.
#define IMAGES(name, shape)                                                                        \
    using ocl_##name##_ro = cl::image<shape>;                                                      \
    using ocl_##name##_wo = cl::image<int(shape) | __weft::Storage>;
IMAGES(image1d, __weft::Dim1D)
IMAGES(image1d_buffer, __weft::Dim1D)
IMAGES(image1d_array, __weft::Dim1D | __weft::Layered)
IMAGES(image2d, __weft::Dim2D)
IMAGES(image2d_array, __weft::Dim2D | __weft::Layered)
IMAGES(image3d, __weft::Dim3D)
struct ocl_sampler;

namespace cl {

template <class T, int shape> constexpr int with_texels = __weft::image_shape(shape, Integer<element<T>>);

template <class T, int shape, class At> T read_texel(image<shape> *from, At at) {
    return __weft_image_pure<T>(__weft::OpImageFetch, with_texels<T, shape>, from, from, at);
}

// An integer names the centre of its texel, or a layer.
template <class T, int shape, class At> T read_texel(image<shape> *from, ocl_sampler *how, At at) {
    auto point = generate<packed<float, width<At>>>([=](int n) {
        float given = component(at, n);
        return Integer<element<At>> && n <= (shape & 3) ? given + 0.5f : given;
    });
    return __weft_image_pure<T>(__weft::OpImageSampleExplicitLod, with_texels<T, shape>, from, how,
                                point, __weft::Lod, 0.0f);
}

template <class T, int shape, class At> void write_texel(image<shape> *to, At at, T value) {
    __weft_image_effect<void>(__weft::OpImageWrite, with_texels<T, shape>, to, to, at, value);
}

float4 read_imagef(auto... a) { return read_texel<float4>(a...); }
int4 read_imagei(auto... a) { return read_texel<int4>(a...); }
uint4 read_imageui(auto... a) { return read_texel<uint4>(a...); }
half4 read_imageh(auto... a) { return __builtin_convertvector(read_imagef(a...), half4); }

void write_imagef(auto to, auto at, float4 value) { write_texel(to, at, value); }
void write_imagei(auto to, auto at, int4 value) { write_texel(to, at, value); }
void write_imageui(auto to, auto at, uint4 value) { write_texel(to, at, value); }
void write_imageh(auto to, auto at, half4 value) { write_texel(to, at, promote(value)); }

template <int shape> int get_image_width(image<shape> *of) { return __weft::image_size<shape>(of)[0]; }
template <int shape> int get_image_height(image<shape> *of) { return __weft::image_size<shape>(of)[1]; }
template <int shape> int get_image_depth(image<shape> *of) { return __weft::image_size<shape>(of)[2]; }

template <int shape> ulong get_image_array_size(image<shape> *of) {
    return __weft::image_size<shape>(of)[__weft::axis_count(shape) - 1];
}

template <int shape> auto get_image_dim(image<shape> *of) {
    int3 size = __weft::image_size<shape>(of);
    if constexpr ((shape & 3) == __weft::Dim3D) {
        return int4{size[0], size[1], size[2], 0};
    } else {
        return int2{size[0], size[1]};
    }
}

} // namespace cl
