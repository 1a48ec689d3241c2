// Subgroups through cl_intel_subgroups. The driver decides which invocations form a subgroup.

//: wf_lane
#define wf_lane() get_sub_group_local_id()

//: wf_subgroup_id
#define wf_subgroup_id() get_sub_group_id()

//: wf_subgroup_count
#define wf_subgroup_count() get_num_sub_groups()

//: wf_subgroup_members
#define wf_subgroup_members() get_sub_group_size()

//: wf_sync_whole
#define wf_sync_whole(mask) sub_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

// In divergent flow a barrier would wait for absent lanes. The active ones run in lockstep, so a
// fence is enough.
//: wf_sync_part
#define wf_sync_part(mask) wf_fence_group()

// The extension has no ballot.
//: wf_ballot
WF_FN wf_mask wf_ballot(wf_mask mask, bool x) {
    return sub_group_reduce_add((wf_mask)x << wf_lane()) & mask;
}

//: wf_shuffle_idx_u32
WF_FN u32 wf_shuffle_idx_u32(wf_mask mask, u32 x, u32 lane) {
    return intel_sub_group_shuffle(x, lane % WF_LANES);
}
