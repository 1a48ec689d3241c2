// Six words for each invocation.
RWStructuredBuffer<uint> results : register(u0);
groupshared static uint lanes[64];

uint lane() {
    return WaveGetLaneIndex();
}

[numthreads(64, 1, 1)]
void main(uint id : SV_GroupIndex) {
    lanes[id] = lane();
    GroupMemoryBarrierWithGroupSync();
    bool2 equal = WaveActiveAllEqual(uint2(7, id));
    results[6 * id] = WaveGetLaneIndex();
    results[6 * id + 1] = WavePrefixSum(lane() + 1);
    results[6 * id + 2] = WavePrefixProduct(lane() < 8 ? 2u : 1u);
    results[6 * id + 3] = WavePrefixCountBits(lane() % 2 == 0);
    results[6 * id + 4] = equal.x + 2 * (equal.y == (WaveGetLaneCount() == 1));
    results[6 * id + 5] = lanes[63 - id];
}
