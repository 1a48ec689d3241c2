// These have no definitions, so that only a kernel that uses one is refused, by its name and line.
#pragma once

typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

#define WEFT_READ(name)                                                                            \
    template <class T, class... A> __device__ T name(unsigned long long, A...);                    \
    template <class T, class... A> __device__ void name(T *, unsigned long long, A...);
#define WEFT_TEXTURE(shape)                                                                        \
    WEFT_READ(tex##shape) WEFT_READ(tex##shape##Lod) WEFT_READ(tex##shape##Grad)                   \
    WEFT_READ(surf##shape##read)                                                                   \
    template <class T, class... A> __device__ void surf##shape##write(T, A...);

WEFT_READ(tex1Dfetch)
WEFT_READ(tex2Dgather)
WEFT_TEXTURE(1D)
WEFT_TEXTURE(2D)
WEFT_TEXTURE(3D)
WEFT_TEXTURE(1DLayered)
WEFT_TEXTURE(2DLayered)
WEFT_TEXTURE(Cubemap)
WEFT_TEXTURE(CubemapLayered)
#undef WEFT_TEXTURE
#undef WEFT_READ

typedef long clock_t;
extern "C" {
__host__ __device__ clock_t clock();
__device__ long long clock64();
__host__ __device__ void *malloc(size_t), free(void *);
__device__ unsigned __isGlobal(const void *), __isShared(const void *);
__device__ unsigned __isConstant(const void *), __isLocal(const void *);
__device__ size_t __cvta_generic_to_shared(const void *), __cvta_generic_to_global(const void *);
}
__device__ void *operator new(size_t), *operator new[](size_t);
__device__ void operator delete(void *) noexcept, operator delete[](void *) noexcept;
__device__ void operator delete(void *, size_t) noexcept;
