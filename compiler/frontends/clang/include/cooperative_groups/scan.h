// Scans over tiles and coalesced groups.
#pragma once
#include <cooperative_groups/reduce.h>
#pragma clang force_cuda_host_device begin

namespace cooperative_groups {

template <class Group, class T, class Operator = plus<T>>
inline auto inclusive_scan(const Group &group, T value, Operator combine = {}) {
    decltype(combine(value, value)) total = value;
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
        const auto below = group.shfl_up(total, distance);
        if (group.thread_rank() >= distance) {
            total = combine(total, below);
        }
    }
    return total;
}

// The first thread gets a zero, whatever the operator.
template <class Group, class T, class Operator = plus<T>>
inline auto exclusive_scan(const Group &group, T value, Operator combine = {}) {
    auto below = group.shfl_up(inclusive_scan(group, value, combine), 1);
    return group.thread_rank() ? below : decltype(below){};
}

} // namespace cooperative_groups

#pragma clang force_cuda_host_device end
