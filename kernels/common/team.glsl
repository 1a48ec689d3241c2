// Declares a reduction over a team: LANES consecutive invocations, a power of two up to GROUP_SIZE.
// Define these, then include this; all but LANES are undefined again:
//     NAME             the function to declare: ITEM NAME(ITEM item)
//     ITEM             a scalar or a vector, or a struct for which SHUFFLE(item, mask) is defined
//     COMBINE(a, b)    commutative
// The whole group calls it together, and all of a team get the same result. The order of combining
// is fixed. Calling one such function a second time needs a barrier() in between.
#ifndef SHUFFLE
#define SHUFFLE subgroupShuffleXor
#endif

shared ITEM JOIN(NAME, _items)[LANES > SUBGROUP_SIZE ? GROUP_SIZE / SUBGROUP_SIZE : 1];

#if SUBGROUP_SIZE > 1
ITEM JOIN(NAME, _in_subgroup)(ITEM item, uint lanes) {
    [[unroll]] for (uint mask = 1; mask < SUBGROUP_SIZE; mask *= 2) {
        if (mask < lanes) {
            ITEM other = SHUFFLE(item, mask);
            item = COMBINE(item, other);
        }
    }
    return item;
}

ITEM NAME(ITEM item) {
    item = JOIN(NAME, _in_subgroup)(item, LANES);
    if (LANES > SUBGROUP_SIZE) {
        // Each subgroup stores its result in shared memory, and then combines those of its team.
        const uint parts = LANES / SUBGROUP_SIZE;
        uint lane = THREAD % SUBGROUP_SIZE;
        if (lane == 0) {
            JOIN(NAME, _items)[THREAD / SUBGROUP_SIZE] = item;
        }
        barrier();
        uint first = THREAD / LANES * parts + (lane & parts - 1);
        item = JOIN(NAME, _items)[first];
        for (uint part = SUBGROUP_SIZE; part < parts; part += SUBGROUP_SIZE) {
            item = COMBINE(item, JOIN(NAME, _items)[first + part]);
        }
        item = JOIN(NAME, _in_subgroup)(item, parts);
    }
    return item;
}
#else
// Combining as a tree makes the rounding error grow only with the logarithm of LANES.
ITEM NAME(ITEM item) {
    if (LANES > 1) {
        uint lane = THREAD % LANES;
        JOIN(NAME, _items)[THREAD] = item;
        barrier();
        for (uint distance = LANES / 2; distance > 0; distance /= 2) {
            if (lane < distance) {
                item = COMBINE(item, JOIN(NAME, _items)[THREAD + distance]);
                JOIN(NAME, _items)[THREAD] = item;
            }
            barrier();
        }
        item = JOIN(NAME, _items)[THREAD - lane];
    }
    return item;
}
#endif

#undef NAME
#undef ITEM
#undef COMBINE
#undef SHUFFLE
