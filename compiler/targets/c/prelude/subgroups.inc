// Subgroup operations, built on a dialect's wf_lane, wf_ballot and wf_shuffle_idx_u32.
// Each takes the mask of the lanes that call it. WF_LANES is the subgroup size.

//: wf_mask
#if WF_LANES > 32
typedef u64 wf_mask;
#else
typedef u32 wf_mask;
#endif

//: wf_first_lanes
#define wf_first_lanes(count) (~(wf_mask)0 >> (8 * sizeof(wf_mask) - (count)))

//: wf_full
#define wf_full wf_first_lanes(WF_LANES)

//: wf_subgroup_id
#define wf_subgroup_id() (wf_local_index() / WF_LANES)

//: wf_subgroup_count
#define wf_subgroup_count() ((WF_X * WF_Y * WF_Z + WF_LANES - 1) / WF_LANES)

//: wf_subgroup_members
#define wf_subgroup_members() wf_min_u32(WF_X * WF_Y * WF_Z - wf_subgroup_id() * WF_LANES, WF_LANES)

//: wf_local_index
#define wf_local_index() \
    (wf_local_id(0) + WF_X * ((WF_Y > 1 ? wf_local_id(1) : 0) + (WF_Z > 1 ? WF_Y * wf_local_id(2) : 0)))

//: wf_lanes_eq
WF_FN wf_mask wf_lanes_eq(void) { return (wf_mask)1 << wf_lane(); }

//: wf_lanes_lt
WF_FN wf_mask wf_lanes_lt(void) { return wf_lanes_eq() - 1; }

//: wf_lanes_le
WF_FN wf_mask wf_lanes_le(void) { return wf_lanes_lt() | wf_lanes_eq(); }

//: wf_lanes_gt
WF_FN wf_mask wf_lanes_gt(void) { return wf_full & ~wf_lanes_le(); }

//: wf_lanes_ge
WF_FN wf_mask wf_lanes_ge(void) { return wf_full & ~wf_lanes_lt(); }

// These count the lanes in a mask, or find the lowest or the highest, which is ~0 for an empty mask.
//: wf_lanes_$O O=popcount,lsb,msb
WF_FN u32 wf_lanes_$O(wf_mask bits) {
    return WF_LANES > 32 ? (u32)wf_$O_u64(bits) : wf_$O_u32((u32)bits);
}

//: wf_lanes_from
WF_FN wf_mask wf_lanes_from(u32 low, u32 high) { return (wf_mask)((u64)high << 32 | low) & wf_full; }

//: wf_elect
WF_FN bool wf_elect(wf_mask mask) { return (mask & wf_lanes_lt()) == 0; }

// Returns the lanes that take the same side of a branch as this one.
//: wf_alike
WF_FN wf_mask wf_alike(wf_mask mask, bool x) {
    wf_mask yes = wf_ballot(mask, x);
    return x ? yes : mask & ~yes;
}

//: wf_any
WF_FN bool wf_any(wf_mask mask, bool x) { return wf_ballot(mask, x) != 0; }

//: wf_all
WF_FN bool wf_all(wf_mask mask, bool x) { return wf_ballot(mask, !x) == 0; }

// ---- Shuffles ----

//: wf_shuffle_bfly_u32
WF_FN u32 wf_shuffle_bfly_u32(wf_mask mask, u32 x, u32 bits) {
    return wf_shuffle_idx_u32(mask, x, wf_lane() ^ bits);
}

//: wf_shuffle_up_u32
WF_FN u32 wf_shuffle_up_u32(wf_mask mask, u32 x, u32 distance) {
    return wf_shuffle_idx_u32(mask, x, wf_lane() - distance);
}

//: wf_shuffle_down_u32
WF_FN u32 wf_shuffle_down_u32(wf_mask mask, u32 x, u32 distance) {
    return wf_shuffle_idx_u32(mask, x, wf_lane() + distance);
}

//: wf_shuffle_$O_$T T=?64
WF_FN $T wf_shuffle_$O_$T(wf_mask mask, $T x, u32 lane) {
    u64 low = wf_shuffle_$O_u32(mask, (u32)wf_bits_$T(x), lane);
    u64 high = wf_shuffle_$O_u32(mask, (u32)(wf_bits_$T(x) >> 32), lane);
    return wf_as_$T(high << 32 | low);
}

//: wf_shuffle_$O_$T
WF_FN $T wf_shuffle_$O_$T(wf_mask mask, $T x, u32 lane) {
    return wf_as_$T(wf_shuffle_$O_u32(mask, wf_bits_$T(x), lane));
}

// ---- Arithmetic ----

// If a sum were fused with the product that made x, lanes would get different totals.
//: wf_fold_add_$T T=f*
#define wf_fold_add_$T wf_precise_add_$T

//: wf_fold_$O_$T
#define wf_fold_$O_$T wf_$O_$T

// An inclusive scan over the lanes in `members`, which may have gaps. It uses pointer jumping: in
// each step a lane reads from its predecessor, and then takes over that lane's predecessor.
//: wf_sparse_$O_$T
WF_FN $T wf_sparse_$O_$T(wf_mask mask, wf_mask members, $T x) {
    u32 previous = wf_lanes_msb(members & wf_lanes_lt());
    for (u32 span = 1; span < WF_LANES; span *= 2) {
        u32 source = previous == ~0u ? wf_lane() : previous;
        $T below = wf_shuffle_idx_$T(mask, x, source);
        u32 further = wf_shuffle_idx_u32(mask, previous, source);
        x = previous == ~0u ? x : wf_$O_$T(below, x);
        previous = further;
    }
    return x;
}

//: wf_cluster_$O_$T
WF_FN $T wf_cluster_$O_$T(wf_mask mask, $T x, u32 size) {
    if (mask == wf_full) {
#pragma unroll
        for (u32 bit = size / 2; bit > 0; bit /= 2) {
            x = wf_fold_$O_$T(x, wf_shuffle_bfly_$T(wf_full, x, bit));
        }
        return x;
    }
    wf_mask members = mask & wf_first_lanes(size) << (wf_lane() & ~(size - 1));
    return wf_shuffle_idx_$T(mask, wf_sparse_$O_$T(mask, members, x), wf_lanes_msb(members));
}

//: wf_reduce_$O_$T
WF_FN $T wf_reduce_$O_$T(wf_mask mask, $T x) { return wf_cluster_$O_$T(mask, x, WF_LANES); }

//: wf_scan_step_$O_$T
WF_FN $T wf_scan_step_$O_$T($T x, u32 distance) {
    $T below = wf_shuffle_up_$T(wf_full, x, distance);
    return wf_lane() >= distance ? wf_$O_$T(below, x) : x;
}

//: wf_inclusive_$O_$T
WF_FN $T wf_inclusive_$O_$T(wf_mask mask, $T x) {
    if (mask != wf_full) {
        return wf_sparse_$O_$T(mask, mask, x);
    }
#pragma unroll
    for (u32 distance = 1; distance < WF_LANES; distance *= 2) {
        x = wf_scan_step_$O_$T(x, distance);
    }
    return x;
}

//: wf_exclusive_add_$T T=u*
WF_FN $T wf_exclusive_add_$T(wf_mask mask, $T x, $T identity) {
    return wf_inclusive_add_$T(mask, x) - x;
}

//: wf_exclusive_$O_$T
WF_FN $T wf_exclusive_$O_$T(wf_mask mask, $T x, $T identity) {
    x = wf_inclusive_$O_$T(mask, x);
    x = mask == wf_full ? wf_shuffle_up_$T(wf_full, x, 1)
                        : wf_shuffle_idx_$T(mask, x, wf_lanes_msb(mask & wf_lanes_lt()));
    return wf_elect(mask) ? identity : x;
}
