// What the other headers are written in: calls that ../../lower/primitives.c turns into single
// instructions of SPIR-V. Their numbers are SPIR-V's.
#pragma once
#pragma clang force_cuda_host_device begin

// A component of a built-in variable.
extern "C" [[gnu::const]] unsigned __weft_builtin(int builtin, int component);
// A function of GLSL.std.450.
template <class R, class... A> [[gnu::const]] R __weft_glsl(int function, A...);
// An instruction whose result depends on its operands alone.
template <class R, class... A> [[gnu::const]] R __weft_pure(int opcode, A...);
// The same, but never fused with another, and correctly rounded if it is a division.
template <class R, class... A> [[gnu::const]] R __weft_precise(int opcode, A...);
// A barrier, or an instruction that involves other invocations.
template <class R, class... A> R __weft_effect(int opcode, A...);

namespace __weft {

template <class T, int N> using vector = T __attribute__((ext_vector_type(N)));

enum BuiltIn {
    NumWorkgroups = 24,
    WorkgroupSize = 25,
    WorkgroupId = 26,
    LocalInvocationId = 27,
    SubgroupLocalInvocationId = 41,
};
enum Scope { Device = 1, Workgroup = 2, Subgroup = 3 };
enum Semantics { AcquireRelease = 0x8, BufferMemory = 0x40, SharedMemory = 0x100 };
enum Op {
    OpFAdd = 129,
    OpFSub = 131,
    OpFMul = 133,
    OpFDiv = 136,
    OpControlBarrier = 224,
    OpMemoryBarrier = 225,
};

template <int scope, int memory = BufferMemory | SharedMemory> inline void barrier() {
    __weft_effect<void>(OpControlBarrier, scope, scope, AcquireRelease | memory);
}

inline void group_fence() {
    __weft_effect<void>(OpMemoryBarrier, Workgroup, AcquireRelease | BufferMemory | SharedMemory);
}

inline void device_fence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

template <class To, class From> inline To bit_cast(const From &value) {
    return __builtin_bit_cast(To, value);
}

// Replaces *p by update(*p) atomically, and returns the old value.
template <class T, class F> inline T atomic_update(T *p, F update) {
    T old = *(volatile T *)p;
    while (!__atomic_compare_exchange_n(p, &old, update(old), false, 0, 0)) {
    }
    return old;
}

} // namespace __weft

#pragma clang force_cuda_host_device end
