// cl_khr_subgroup_ballot and cl_khr_subgroup_shuffle.

//: wf_ballot
WF_FN wf_mask wf_ballot(wf_mask mask, bool x) {
    uint4 bits = sub_group_ballot(x);
    return (wf_mask)upsample(bits.y, bits.x) & mask;
}

//: wf_shuffle_idx_u32
WF_FN u32 wf_shuffle_idx_u32(wf_mask mask, u32 x, u32 lane) {
    return sub_group_shuffle(x, lane % WF_LANES);
}
