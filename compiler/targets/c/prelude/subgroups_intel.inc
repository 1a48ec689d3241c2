// cl_intel_subgroups, which has no ballot.

//: wf_ballot
WF_FN wf_mask wf_ballot(wf_mask mask, bool x) {
    return sub_group_reduce_add((wf_mask)x << wf_lane()) & mask;
}

//: wf_shuffle_idx_u32
WF_FN u32 wf_shuffle_idx_u32(wf_mask mask, u32 x, u32 lane) {
    return intel_sub_group_shuffle(x, lane % WF_LANES);
}
