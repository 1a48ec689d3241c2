module peak;

// A bell curve on a level base. The weights are its height, centre, width and base.
[Differentiable]
public float peak(float4 weights, no_diff float x) {
    float distance = (x - weights.y) / weights.z;
    return weights.x * exp(-0.5 * distance * distance) + weights.w;
}
