// examples/kernels/reduce.comp, as an OpenCL programmer writes it.
#define GROUP 256

__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void reduce(global const float *restrict values, global float *restrict sums, uint count) {
    local float tree[GROUP];
    uint thread = get_local_id(0);
    uint i = get_global_id(0);
    tree[thread] = i < count ? values[i] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint width = GROUP / 2; width > 0; width /= 2) {
        if (thread < width) {
            tree[thread] += tree[thread + width];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (thread == 0) {
        sums[get_group_id(0)] = tree[0];
    }
}
