// examples/kernels/add.comp, as an OpenCL programmer writes it.
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void add(global const float *restrict a, global const float *restrict b,
                global float *restrict sum, uint count) {
    uint i = get_global_id(0);
    if (i < count) {
        sum[i] = a[i] + b[i];
    }
}
