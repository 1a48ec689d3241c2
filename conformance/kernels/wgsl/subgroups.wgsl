// Each invocation sets a bit for each group of operations that is right.
enable subgroups;

@group(0) @binding(0) var<storage, read_write> results: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) n: u32, @builtin(subgroup_invocation_id) lane: u32,
        @builtin(subgroup_size) size: u32) {
    let votes = countOneBits(subgroupBallot(lane % 2 == 0));
    let right = array(
        subgroupAdd(1u) == size && subgroupAnd(lane) == 0,
        subgroupExclusiveAdd(2) == i32(2 * lane) && subgroupInclusiveAdd(vec2f(1)).y == f32(lane + 1),
        subgroupMin(-i32(lane)) == 1 - i32(size) && subgroupMax(lane) == size - 1,
        subgroupOr(lane) == size - 1 && subgroupMul(1.0) == 1 && subgroupXor(0) == 0,
        subgroupAll(lane < size) && subgroupAny(lane == 0) && !subgroupAny(lane == size),
        votes.x + votes.y + votes.z + votes.w == (size + 1) / 2,
        subgroupBroadcast(lane + 5, 0) == 5 && subgroupBroadcastFirst(lane) == 0,
        subgroupShuffle(lane, size - 1 - lane) == size - 1 - lane,
        subgroupShuffleXor(lane, size - 1) == size - 1 - lane,
        subgroupElect() == (lane == 0),
    );
    var bits = 0u;
    for (var i = 0u; i < 10; i++) { bits |= u32(right[i]) << i; }
    results[n] = bits;
}
