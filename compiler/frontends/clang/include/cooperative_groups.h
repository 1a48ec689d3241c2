// Cooperative groups: the grid, the block, and parts of a warp.
#pragma once
#pragma clang force_cuda_host_device begin

// This has no definition, so a kernel that calls it is refused by this name.
void __weft_grid_sync() __asm__("grid_group::sync");

namespace cooperative_groups {

// Any group. The others derive from it, and its kind is a constant once calls are inlined.
class thread_group {
  public:
    enum kind { lanes, block, grid };
    thread_group(kind of, unsigned long long rank, unsigned long long count, unsigned mask = ~0U)
        : _kind(of), _mask(mask), _rank(rank), _count(count) {}

    unsigned long long thread_rank() const { return _rank; }
    unsigned long long num_threads() const { return _count; }
    unsigned long long size() const { return _count; }

    void sync() const {
        if (_kind == lanes) {
            __syncwarp(_mask);
        } else if (_kind == block) {
            __syncthreads();
        } else {
            __weft_grid_sync();
        }
    }

    kind _kind;
    unsigned _mask; // its lanes in this warp
    unsigned long long _rank, _count;
};

template <class Group> inline void sync(const Group &group) { group.sync(); }
template <class Group> inline void synchronize(const Group &group) { group.sync(); }
template <class Group> inline auto thread_rank(const Group &group) { return group.thread_rank(); }
template <class Group> inline auto group_size(const Group &group) { return group.size(); }

// ---- Blocks and the grid ----

class thread_block : public thread_group {
  public:
    thread_block() : thread_group(block, thread_rank(), size()) {}
    static void sync() { __syncthreads(); }
    static unsigned thread_rank() {
        return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    }
    static unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
    static unsigned size() { return num_threads(); }
    static dim3 group_index() { return blockIdx; }
    static dim3 thread_index() { return threadIdx; }
    static dim3 dim_threads() { return blockDim; }
    static dim3 group_dim() { return blockDim; }
};

class grid_group : public thread_group {
  public:
    grid_group()
        : thread_group(grid, block_rank() * thread_block::size() + thread_block::thread_rank(),
                       num_blocks() * thread_block::size()) {}
    static bool is_valid() { return false; } // which says that it cannot sync
    static unsigned long long block_rank() {
        return (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    static unsigned long long num_blocks() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
    static dim3 block_index() { return blockIdx; }
    static dim3 dim_blocks() { return gridDim; }
    static dim3 group_dim() { return gridDim; }
    static dim3 dim_threads() {
        return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
    }
    static dim3 thread_index() {
        return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z};
    }
};

// Only tiles of more than a warp would need this memory.
template <unsigned max_block_size = 1024> struct block_tile_memory {};

inline grid_group this_grid() { return {}; }
inline thread_block this_thread_block() { return {}; }
template <unsigned n> inline thread_block this_thread_block(block_tile_memory<n> &) { return {}; }

// ---- Parts of a warp ----

// What tiles and coalesced groups share. `Group::_ranks()` turns a mask of lanes into one of ranks.
template <class Group> class __lane_group : public thread_group {
  public:
    __lane_group(unsigned mask, unsigned rank, unsigned count, unsigned part, unsigned parts)
        : thread_group(lanes, rank, count, mask), _part(part), _parts(parts) {}

    unsigned thread_rank() const { return _rank; }
    unsigned meta_group_rank() const { return _part; }
    unsigned meta_group_size() const { return _parts; }
    int any(int vote) const { return __any_sync(_mask, vote); }
    int all(int vote) const { return __all_sync(_mask, vote); }
    unsigned ballot(int vote) const { return ranks(__ballot_sync(_mask, vote)); }
    template <class T> unsigned match_any(T value) const { return ranks(__match_any_sync(_mask, value)); }
    template <class T> unsigned match_all(T value, int &same) const {
        return ranks(__match_all_sync(_mask, value, &same));
    }

  private:
    unsigned ranks(unsigned mask) const { return static_cast<const Group *>(this)->_ranks(mask); }
    unsigned _part, _parts;
};

template <unsigned width, class Parent = void> class thread_block_tile;

template <unsigned width>
class thread_block_tile<width, void> : public __lane_group<thread_block_tile<width, void>> {
    static_assert(width && width <= 32 && !(width & width - 1),
                  "a thread_block_tile of over 32 threads is not supported, and its size must be a power of two");
    static unsigned first() { return width < 32 ? __weft::lane() & -width : 0; }

  public:
    thread_block_tile(unsigned parent_rank, unsigned parent_size)
        : thread_block_tile::__lane_group(~0U >> 32 - width << first(), parent_rank % width, width,
                                          parent_rank / width, (parent_size + width - 1) / width) {}

    static constexpr unsigned num_threads() { return width; }
    static constexpr unsigned size() { return width; }
    template <class T> T shfl(T value, int rank) const { return __shfl_sync(0, value, rank, width); }
    template <class T> T shfl_up(T value, unsigned delta) const { return __shfl_up_sync(0, value, delta, width); }
    template <class T> T shfl_down(T value, unsigned delta) const { return __shfl_down_sync(0, value, delta, width); }
    template <class T> T shfl_xor(T value, unsigned bits) const { return __shfl_xor_sync(0, value, bits, width); }
    static unsigned _ranks(unsigned mask) { return mask >> first(); }
};

template <unsigned width, class Parent> class thread_block_tile : public thread_block_tile<width> {
    using thread_block_tile<width>::thread_block_tile;
};

class coalesced_group : public __lane_group<coalesced_group> {
  public:
    explicit coalesced_group(unsigned mask, unsigned part = 0, unsigned parts = 1)
        : __lane_group(mask, __builtin_popcount(mask & ~(~0U << __weft::lane())),
                       __builtin_popcount(mask), part, parts) {}

    unsigned num_threads() const { return _count; }
    unsigned size() const { return _count; }
    template <class T> T shfl(T value, unsigned rank) const { return __shfl_sync(0, value, _lane(rank)); }
    template <class T> T shfl_up(T value, unsigned delta) const {
        return shfl(value, thread_rank() - (delta <= thread_rank() ? delta : 0));
    }
    template <class T> T shfl_down(T value, unsigned delta) const {
        return shfl(value, thread_rank() + (delta < size() - thread_rank() ? delta : 0));
    }

    // The lane that has a rank, by bisection.
    unsigned _lane(unsigned rank) const {
        unsigned lane = 0;
#pragma unroll
        for (unsigned step = 16; step; step /= 2) {
            lane += __builtin_popcount(_mask & ~(~0U << lane + step)) <= rank ? step : 0;
        }
        return rank ? lane : __builtin_ctz(_mask);
    }

    unsigned _ranks(unsigned mask) const {
        unsigned ranks = 0;
        for (; mask; mask &= mask - 1) {
            ranks |= 1U << __builtin_popcount(_mask & (mask & -mask) - 1);
        }
        return ranks;
    }
};

inline coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
inline thread_block_tile<1> this_thread() { return {0, 1}; }

template <unsigned width, class Parent>
inline thread_block_tile<width, Parent> tiled_partition(const Parent &parent) {
    return {unsigned(parent.thread_rank()), unsigned(parent.size())};
}

inline coalesced_group tiled_partition(const thread_group &parent, unsigned width) {
    const unsigned part = unsigned(parent.thread_rank()) / width;
    unsigned mask;
    if (parent._kind == parent.lanes) {
        const coalesced_group all(parent._mask);
        const unsigned end = (part + 1) * width;
        mask = all._mask & ~0U << all._lane(part * width) & (end < all.size() ? ~(~0U << all._lane(end)) : ~0U);
    } else {
        mask = ~0U >> 32 - width << (__weft::lane() & -width);
    }
    return coalesced_group(mask, part, (unsigned(parent.size()) + width - 1) / width);
}

template <class Group, class Label>
inline coalesced_group labeled_partition(const __lane_group<Group> &parent, Label label) {
    const unsigned mask = __match_any_sync(parent._mask, label), first = __builtin_ctz(mask);
    const unsigned leaders = __ballot_sync(parent._mask, __weft::lane() == first);
    return coalesced_group(mask, __builtin_popcount(leaders & ~(~0U << first)), __builtin_popcount(leaders));
}

template <class Group> inline coalesced_group binary_partition(const __lane_group<Group> &parent, bool side) {
    const unsigned chosen = __ballot_sync(parent._mask, side);
    const bool whole = !chosen || chosen == parent._mask;
    return coalesced_group(side ? chosen : parent._mask & ~chosen, side && !whole, whole ? 1 : 2);
}

template <class Group, class F, class... A> inline void invoke_one(const Group &group, F &&function, A &&...arguments) {
    if (group.thread_rank() == 0) {
        function(static_cast<A &&>(arguments)...);
    }
}

} // namespace cooperative_groups

#pragma clang force_cuda_host_device end
