// These have no definitions, so that only a kernel that uses one is refused, by its name and line.
#pragma once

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
