// Copies by a whole group. They are made at once, so waiting for them is only a barrier.
#pragma once
#include <cooperative_groups.h>
#pragma clang force_cuda_host_device begin

namespace cooperative_groups {

// The counts are of elements.
template <class Group, class T>
inline void memcpy_async(const Group &group, T *to, size_t room, const T *from, size_t count) {
    for (size_t n = group.thread_rank(); n < (room < count ? room : count); n += group.size()) {
        to[n] = from[n];
    }
}

template <class Group, class T>
inline void memcpy_async(const Group &group, T *to, const T *from, size_t bytes) {
    const size_t whole = bytes / sizeof(T), rest = bytes % sizeof(T);
    memcpy_async(group, to, whole, from, whole);
    memcpy_async(group, (char *)(to + whole), rest, (const char *)(from + whole), rest);
}

template <class Group> inline void wait(const Group &group) { group.sync(); }
template <unsigned pending, class Group> inline void wait_prior(const Group &group) { group.sync(); }

} // namespace cooperative_groups

#pragma clang force_cuda_host_device end
