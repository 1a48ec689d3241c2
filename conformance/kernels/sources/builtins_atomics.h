/* Applies each atomic function to a cell of its own, in local memory and then in global memory. */
/* clang-format off */
#define APPLY(prefix, U, space, cells) \
    prefix##_add(cells, x); \
    prefix##_sub(cells + 1, x); \
    prefix##_inc(cells + 2); \
    prefix##_dec(cells + 3); \
    prefix##_min(cells + 4, x); \
    prefix##_max(cells + 5, x); \
    prefix##_min((volatile space U *)cells + 6, (U)x); \
    prefix##_max((volatile space U *)cells + 7, (U)x); \
    prefix##_and(cells + 8, x | y); \
    prefix##_or(cells + 9, x & y); \
    prefix##_xor(cells + 10, x); \
    prefix##_add(cells + 11, prefix##_cmpxchg(cells + 12, first, first + 1) == first); \
    prefix##_add(cells + 13, prefix##_xchg(cells + 14, first + 2));

#define KERNEL(prefix, T, U) \
    kernel void atomics(volatile global T *cells, global const T *in) { \
        volatile local T own[16]; \
        uint t = get_local_id(0); \
        T x = in[t], y = in[t + 16], first = in[32]; \
        own[t] = first; \
        barrier(CLK_LOCAL_MEM_FENCE); \
        APPLY(prefix, U, local, own) \
        mem_fence(CLK_LOCAL_MEM_FENCE); \
        APPLY(prefix, U, global, cells) \
        write_mem_fence(CLK_GLOBAL_MEM_FENCE); \
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); \
        cells[16 + t] = own[t]; \
    }
