// Texture objects and surface objects.
#pragma once

#include <weft/images.h>

#ifdef __HIPCC__
#define WEFT_API(name) hip##name
typedef struct __hip_texture *hipTextureObject_t;
typedef struct __hip_surface *hipSurfaceObject_t;
#else
#define WEFT_API(name) cuda##name
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;
#endif

enum WEFT_API(TextureReadMode) { WEFT_API(ReadModeElementType), WEFT_API(ReadModeNormalizedFloat) };
enum WEFT_API(SurfaceBoundaryMode) {
    WEFT_API(BoundaryModeZero),
    WEFT_API(BoundaryModeClamp),
    WEFT_API(BoundaryModeTrap),
};

#pragma clang force_cuda_host_device begin

namespace __weft {

using texture = WEFT_API(TextureObject_t);
using surface = WEFT_API(SurfaceObject_t);
using floats = vector<float, 4>;
using words = vector<unsigned, 4>;

// ---- Textures ----

template <class T> auto first_channel(T texel, int) -> decltype(texel.x);
template <class T> T first_channel(T texel, long);

template <class T> struct texel {
    using channel = decltype(first_channel(T(), 0));
    static constexpr int count = sizeof(T) / sizeof(channel);
    static constexpr bool integer = __is_integral(channel);
    static_assert(sizeof(channel) <= 4 && count != 3 && (integer || sizeof(channel) == 4),
                  "a texel has 1, 2 or 4 floats, or integers of at most 32 bits");
    using fetched = __type_pack_element<integer, floats, words>;

    // What is most likely to be bound.
    static constexpr int format() {
        constexpr int formats[][3] = {{R8ui, Rg8ui, Rgba8ui},
                                      {R16ui, Rg16ui, Rgba16ui},
                                      {R32ui, Rg32ui, Rgba32ui},
                                      {R32f, Rg32f, Rgba32f}};
        return formats[integer ? sizeof(channel) / 2 : 3][count / 2];
    }
};

template <class T, int shape, int opcode, class... A> inline T look_up(texture from, A... operands) {
    using traits = texel<T>;
    constexpr int typed = image_shape(shape, traits::integer, traits::format());
    auto all = __weft_image_pure<typename traits::fetched>(opcode, typed, from, from, operands...);
    struct {
        typename traits::channel channels[traits::count];
    } result;
    for (int n = 0; n < traits::count; n++) {
        result.channels[n] = all[n];
    }
    return bit_cast<T>(result);
}

template <class T, int shape, class... A> inline T sample(texture from, floats at, A... operands) {
    return look_up<T, shape, OpImageSampleExplicitLod>(from, at, operands...);
}

inline floats point(float x, float y = 0, float z = 0, float w = 0) { return {x, y, z, w}; }
inline float gradient(float step) { return step; }
inline vector<float, 2> gradient(float2 step) { return {step.x, step.y}; }
inline vector<float, 3> gradient(float4 step) { return {step.x, step.y, step.z}; }

// ---- Surfaces ----

inline vector<int, 3> place(int x, int y = 0, int z = 0) { return {x, y, z}; }

template <class T> constexpr int surface_shape(int shape) {
    static_assert(sizeof(T) <= 16 && (sizeof(T) & (sizeof(T) - 1)) == 0,
                  "a surface is accessed by 1, 2, 4, 8 or 16 bytes");
    constexpr int formats[] = {R8ui, R16ui, R32ui, Rg32ui, Rgba32ui};
    return image_shape(shape | Storage, true, formats[__builtin_ctz(sizeof(T))]);
}

// The first coordinate counts bytes. An access that would trap is harmless instead.
template <class T, int shape>
inline vector<int, 3> surface_texel(surface of, vector<int, 3> at, int mode) {
    at[0] >>= __builtin_ctz(sizeof(T));
    if (mode == WEFT_API(BoundaryModeClamp)) {
        vector<int, 3> last = image_size<shape>(of) - 1;
        at = __builtin_elementwise_max(__builtin_elementwise_min(at, last), place(0));
    }
    return at;
}

template <class T, int dim> inline T read_surface(surface from, vector<int, 3> at, int mode) {
    constexpr int shape = surface_shape<T>(dim);
    at = surface_texel<T, shape>(from, at, mode);
    words bits = __weft_image_effect<words>(OpImageRead, shape, from, from, at);
    T value;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

template <class T, int dim>
inline void write_surface(T value, surface to, vector<int, 3> at, int mode) {
    constexpr int shape = surface_shape<T>(dim);
    unsigned bits[4] = {};
    __builtin_memcpy(bits, &value, sizeof value);
    __weft_image_effect<void>(OpImageWrite, shape, to, to, surface_texel<T, shape>(to, at, mode),
                              words{bits[0], bits[1], bits[2], bits[3]});
}

} // namespace __weft

#define WEFT_LIST(...) __VA_ARGS__

// Each function also has a form that stores its result through a pointer.
#define WEFT_READ(name, Handle, parameters, ...)                                                   \
    template <class T> inline T name(__weft::Handle from, WEFT_LIST parameters) {                  \
        return __VA_ARGS__;                                                                        \
    }                                                                                              \
    template <class T> inline void name(T *result, __weft::Handle from, WEFT_LIST parameters) {    \
        *result = __VA_ARGS__;                                                                     \
    }

#define WEFT_TEXTURE(name, shape, Step, parameters, ...)                                           \
    WEFT_READ(name, texture, parameters,                                                           \
              __weft::sample<T, shape>(from, __weft::point(__VA_ARGS__), __weft::Lod, 0.0f))       \
    WEFT_READ(name##Lod, texture, (WEFT_LIST parameters, float level),                             \
              __weft::sample<T, shape>(from, __weft::point(__VA_ARGS__), __weft::Lod, level))      \
    WEFT_READ(name##Grad, texture, (WEFT_LIST parameters, Step dx, Step dy),                       \
              __weft::sample<T, shape>(from, __weft::point(__VA_ARGS__), __weft::Grad,             \
                                       __weft::gradient(dx), __weft::gradient(dy)))

#define WEFT_MODE WEFT_API(SurfaceBoundaryMode) mode = WEFT_API(BoundaryModeTrap)
#define WEFT_SURFACE(name, shape, parameters, ...)                                                 \
    WEFT_READ(name##read, surface, (WEFT_LIST parameters, WEFT_MODE),                              \
              __weft::read_surface<T, shape>(from, __weft::place(__VA_ARGS__), mode))              \
    template <class T>                                                                             \
    inline void name##write(T value, __weft::surface to, WEFT_LIST parameters, WEFT_MODE) {        \
        __weft::write_surface<T, shape>(value, to, __weft::place(__VA_ARGS__), mode);              \
    }

#define WEFT_LAYERS(dim) (__weft::dim | __weft::Layered)

WEFT_READ(tex1Dfetch, texture, (int x),
          __weft::look_up<T, __weft::Dim1D, __weft::OpImageFetch>(from, x))

WEFT_TEXTURE(tex1D, __weft::Dim1D, float, (float x), x)
WEFT_TEXTURE(tex2D, __weft::Dim2D, float2, (float x, float y), x, y)
WEFT_TEXTURE(tex3D, __weft::Dim3D, float4, (float x, float y, float z), x, y, z)
WEFT_TEXTURE(texCubemap, __weft::DimCube, float4, (float x, float y, float z), x, y, z)
WEFT_TEXTURE(tex1DLayered, WEFT_LAYERS(Dim1D), float, (float x, int layer), x, layer)
WEFT_TEXTURE(tex2DLayered, WEFT_LAYERS(Dim2D), float2, (float x, float y, int layer), x, y,
             layer)
WEFT_TEXTURE(texCubemapLayered, WEFT_LAYERS(DimCube), float4,
             (float x, float y, float z, int layer), x, y, z, layer)

// SPIR-V takes only a constant for the channel.
#define WEFT_GATHER(n)                                                                             \
    __weft::look_up<T, __weft::Dim2D, __weft::OpImageGather>(from, __weft::point(x, y), n)
WEFT_READ(tex2Dgather, texture, (float x, float y, int channel = 0),
          channel == 0   ? WEFT_GATHER(0)
          : channel == 1 ? WEFT_GATHER(1)
          : channel == 2 ? WEFT_GATHER(2)
                         : WEFT_GATHER(3))

// The faces of cubes are layers.
WEFT_SURFACE(surf1D, __weft::Dim1D, (int x), x)
WEFT_SURFACE(surf2D, __weft::Dim2D, (int x, int y), x, y)
WEFT_SURFACE(surf3D, __weft::Dim3D, (int x, int y, int z), x, y, z)
WEFT_SURFACE(surf1DLayered, WEFT_LAYERS(Dim1D), (int x, int layer), x, layer)
WEFT_SURFACE(surf2DLayered, WEFT_LAYERS(Dim2D), (int x, int y, int layer), x, y, layer)
WEFT_SURFACE(surfCubemap, WEFT_LAYERS(Dim2D), (int x, int y, int face), x, y, face)
WEFT_SURFACE(surfCubemapLayered, WEFT_LAYERS(Dim2D), (int x, int y, int face), x, y, face)

#pragma clang force_cuda_host_device end

#undef WEFT_GATHER
#undef WEFT_LAYERS
#undef WEFT_SURFACE
#undef WEFT_MODE
#undef WEFT_TEXTURE
#undef WEFT_READ
#undef WEFT_LIST
#undef WEFT_API
