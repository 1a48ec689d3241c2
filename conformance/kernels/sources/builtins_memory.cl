// Runs as groups of 4 x 2 x 2. Each work-item has a row of 32 in each of the first three buffers.
__constant float table[] = {1, 2, 3, 4, 5, 6, 7};

kernel void memory(global float *rows, global half *halves, global uint *ids,
                   global const float *in, global const half *half_in, global float *copied,
                   local float *tile) {
    local float4 wide_tile[16];
    uint item = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * 4 + get_local_id(0);
    uint group = get_group_id(0), t = group * 16 + item;
    global float *row = rows + 32 * t;
    global half *half_row = halves + 32 * t;

    event_t event = async_work_group_strided_copy(tile, in + group, 21, 3, 0);
    event = async_work_group_copy(wide_tile, (global const float4 *)in + group, 16, event);
    prefetch(in, 64);
    wait_group_events(1, &event);
    event = async_work_group_strided_copy(copied + group, tile, 21, 2, 0);
    wait_group_events(1, &event);

    float own[6];
    vstore3(vload3(item % 7, tile), 1, own);
    vstore3(vload3(item % 2, table + 1), 0, own);
    vstore2(vload2(item % 3, own), 0, row);
    vstore8(vload8(t, in + 1), 0, row + 2);
    vstore4(wide_tile[15 - item], 0, row + 10);
    vstore16(vload_half16(t % 2, half_in + 1), 0, row + 14);
    atomic_xchg(row + 30, vload_half(t, half_in));
    row[31] = vloada_half3(t % 8, half_in).z;

    float4 x = vload4(t, in);
    vstore_half4(x, 0, half_row);
    vstore_half4_rte(x, 1, half_row);
    vstorea_half4_rtz(x, 2, half_row);
    vstorea_half3_rtp(x.xyz, 3, half_row);
    vstore_half_rtp(x.w, 15, half_row);
    vstore_half16_rtn((float16)(x, x, x, x), 1, half_row);

    for (uint n = 0; n < 4; n++) {
        uint axis = n % 3;
        vstore8((uint8)(get_global_id(axis), get_global_size(axis), get_local_id(axis),
                        get_local_size(axis), get_group_id(axis), get_num_groups(axis),
                        get_global_offset(axis), get_work_dim()),
                4 * t + n, ids);
    }
}
