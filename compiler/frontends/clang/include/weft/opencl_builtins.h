// OpenCL C's built-in functions, in C++. ../../opencl_builtins.c writes a caller for each overload
// that a kernel uses, if it finds the function's name in this file.
#pragma once

#include <weft/primitives.h>

using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;
using ulong = unsigned long;
using half = _Float16;

#define VECTORS(T)                                                                                 \
    using T##2 = __weft::vector<T, 2>;                                                             \
    using T##3 = __weft::vector<T, 3>;                                                             \
    using T##4 = __weft::vector<T, 4>;                                                             \
    using T##8 = __weft::vector<T, 8>;                                                             \
    using T##16 = __weft::vector<T, 16>;
VECTORS(char) VECTORS(uchar) VECTORS(short) VECTORS(ushort) VECTORS(int) VECTORS(uint)
VECTORS(long) VECTORS(ulong) VECTORS(half) VECTORS(float) VECTORS(double)

namespace cl {

// ---- Work-items ----

template <int builtin> ulong component(uint axis, uint beyond) {
    uint x = __weft_builtin(builtin, 0), y = __weft_builtin(builtin, 1);
    return axis == 0 ? x : axis == 1 ? y : axis == 2 ? __weft_builtin(builtin, 2) : beyond;
}

inline ulong get_local_id(uint axis) { return component<__weft::LocalInvocationId>(axis, 0); }
inline ulong get_group_id(uint axis) { return component<__weft::WorkgroupId>(axis, 0); }
inline ulong get_local_size(uint axis) { return component<__weft::WorkgroupSize>(axis, 1); }
inline ulong get_num_groups(uint axis) { return component<__weft::NumWorkgroups>(axis, 1); }
inline ulong get_global_size(uint axis) { return get_num_groups(axis) * get_local_size(axis); }
inline ulong get_global_offset(uint) { return 0; }
inline uint get_work_dim() { return 3; } // as Weft launches every kernel

inline ulong get_global_id(uint axis) {
    return get_group_id(axis) * get_local_size(axis) + get_local_id(axis);
}

inline void barrier(uint flags) {
    constexpr uint global_fence = 2;
    if (flags & global_fence) {
        __weft::barrier<__weft::Workgroup>();
    } else {
        __weft::barrier<__weft::Workgroup, __weft::SharedMemory>();
    }
}

} // namespace cl
