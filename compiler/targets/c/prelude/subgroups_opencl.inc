// What cl_khr_subgroups and cl_intel_subgroups have in common. The driver deals out the lanes.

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

// A barrier would need every lane. Those that are here run in step.
//: wf_sync_part
#define wf_sync_part(mask) wf_fence_group()
