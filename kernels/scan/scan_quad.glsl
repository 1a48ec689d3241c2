// Needs combine(), EXCLUSIVE, and SCAN_LANES, the size of a team within a subgroup.

// Scans one quad of each lane, starting from `prefix`, and then adds all of them to `prefix`.
VALUE4 scan_quad(VALUE4 quad, inout VALUE prefix) {
    quad.y = combine(quad.x, quad.y);
    quad.z = combine(quad.y, quad.z);
    quad.w = combine(quad.z, quad.w);
    VALUE before = prefix;
    VALUE through = quad.w;
#if SUBGROUP_SIZE > 1
    uint lane = gl_SubgroupInvocationID % SCAN_LANES;
    [[unroll]] for (uint distance = 1; distance < SCAN_LANES; distance *= 2) {
        VALUE joined = combine(subgroupShuffleUp(through, distance), through);
        through = lane >= distance ? joined : through;
    }
    VALUE joined = combine(prefix, subgroupShuffleUp(through, 1));
    before = lane > 0 ? joined : prefix;
    through = subgroupShuffle(through, gl_SubgroupInvocationID - lane + SCAN_LANES - 1);
#endif
    prefix = combine(prefix, through);
    quad = VALUE4(combine(before, quad.x), combine(before, quad.y), combine(before, quad.z),
                  combine(before, quad.w));
    return EXCLUSIVE == 1 ? VALUE4(before, quad.xyz) : quad;
}
