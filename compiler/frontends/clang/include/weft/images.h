// Calls that ../../lower/images.c turns into SPIR-V's image instructions. The handles of the image
// and the sampler come before the instruction's own operands.
#pragma once

#include <weft/primitives.h>

#pragma clang force_cuda_host_device begin

// No kernel writes what this reads.
template <class R, class... A> [[gnu::const]] R __weft_image_pure(int opcode, int shape, A...);
template <class R, class... A> R __weft_image_effect(int opcode, int shape, A...);

namespace __weft {

enum Shape { Dim1D, Dim2D, Dim3D, DimCube, Layered = 0x10, Storage = 0x20, IntegerTexels = 0x40 };
enum Format {
    AnyFormat = 0,
    Rgba32f = 1,
    R32f = 3,
    Rg32f = 6,
    Rgba32ui = 30,
    Rgba16ui = 31,
    Rgba8ui = 32,
    R32ui = 33,
    Rg32ui = 35,
    Rg16ui = 36,
    Rg8ui = 37,
    R16ui = 38,
    R8ui = 39,
};
enum ImageOp {
    OpImageSampleExplicitLod = 88,
    OpImageFetch = 95,
    OpImageGather = 96,
    OpImageRead = 98,
    OpImageWrite = 99,
    OpImageQuerySizeLod = 103,
    OpImageQuerySize = 104,
};
enum ImageOperands { Lod = 2, Grad = 4 };

constexpr int image_shape(int shape, bool integer, int format = AnyFormat) {
    return shape | (integer ? IntegerTexels : 0) | format << 8;
}

// The axes of an image that is no cube, with that of its layers.
constexpr int axis_count(int shape) { return (shape & 3) + 1 + (shape & Layered) / Layered; }

// Gives the extents, and then the number of layers. The rest is 1.
template <int shape, class H> inline vector<int, 3> image_size(H image) {
    constexpr int count = axis_count(shape);
    using size = __type_pack_element<count - 1, int, vector<int, 2>, vector<int, 3>>;
    size got = shape & Storage ? __weft_image_pure<size>(OpImageQuerySize, shape, image, image)
                               : __weft_image_pure<size>(OpImageQuerySizeLod, shape, image, image, 0);
    if constexpr (count == 1) {
        return {got, 1, 1};
    } else {
        return {got[0], got[1], count == 3 ? got[count - 1] : 1};
    }
}

} // namespace __weft

#pragma clang force_cuda_host_device end
