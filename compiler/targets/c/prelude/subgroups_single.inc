// Subgroups of one invocation, for OpenCL drivers that have no others.

//: wf_lane
#define wf_lane() 0u

//: wf_sync_$O
#define wf_sync_$O(mask) ((void)0)

//: wf_ballot
WF_FN wf_mask wf_ballot(wf_mask mask, bool x) { return x; }

//: wf_shuffle_idx_u32
WF_FN u32 wf_shuffle_idx_u32(wf_mask mask, u32 x, u32 lane) { return x; }
