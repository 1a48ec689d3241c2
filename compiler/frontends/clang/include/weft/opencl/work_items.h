// Work-item functions, barriers, fences, and the copies that a whole group makes.
#pragma once

#include <weft/opencl/types.h>

namespace cl {

template <int builtin> ulong along(uint axis, uint beyond) {
    uint x = __weft_builtin(builtin, 0), y = __weft_builtin(builtin, 1);
    return axis == 0 ? x : axis == 1 ? y : axis == 2 ? __weft_builtin(builtin, 2) : beyond;
}

inline ulong get_local_id(uint axis) { return along<__weft::LocalInvocationId>(axis, 0); }
inline ulong get_group_id(uint axis) { return along<__weft::WorkgroupId>(axis, 0); }
inline ulong get_local_size(uint axis) { return along<__weft::WorkgroupSize>(axis, 1); }
inline ulong get_num_groups(uint axis) { return along<__weft::NumWorkgroups>(axis, 1); }
inline ulong get_global_size(uint axis) { return get_num_groups(axis) * get_local_size(axis); }
inline ulong get_global_offset(uint) { return 0; }
inline uint get_work_dim() { return 3; } // as Weft launches every kernel

inline ulong get_global_id(uint axis) {
    return get_group_id(axis) * get_local_size(axis) + get_local_id(axis);
}

// ---- Barriers and fences ----

constexpr uint global_fence = 2;

inline void barrier(uint flags) {
    if (flags & global_fence) {
        __weft::barrier<__weft::Workgroup>();
    } else {
        __weft::barrier<__weft::Workgroup, __weft::SharedMemory>();
    }
}

// OpenCL C 1.2 promises no order between groups, but kernels use this fence for one.
inline void mem_fence(uint flags) {
    flags & global_fence ? __weft::device_fence() : __weft::group_fence();
}

inline void read_mem_fence(uint flags) { mem_fence(flags); }
inline void write_mem_fence(uint flags) { mem_fence(flags); }

// ---- Copies ----

// Each work-item copies its share at once, so waiting for any event is a barrier.
template <class T> void share_copy(T *to, T *from, uint count, ulong to_step, ulong from_step) {
    uint columns = get_local_size(0), rows = get_local_size(1);
    uint first = (get_local_id(2) * rows + get_local_id(1)) * columns + get_local_id(0);
    for (uint n = first; n < count; n += columns * rows * uint(get_local_size(2))) {
        to[n * to_step] = from[n * from_step];
    }
}

template <class T> void *async_work_group_copy(T *to, T *from, ulong count, void *event) {
    share_copy(to, from, count, 1, 1);
    return event;
}

// The stride is that of the side in global memory.
template <bool to_local, class T>
void *async_work_group_strided_copy(T *to, T *from, ulong count, ulong stride, void *event) {
    share_copy(to, from, count, to_local ? 1 : stride, to_local ? stride : 1);
    return event;
}

inline void wait_group_events(int, void *) { barrier(global_fence); }
inline void prefetch(void *, ulong) {}

} // namespace cl
