// One step of gradient descent is accumulate(), and then descend().
import peak;

StructuredBuffer<float2> points;
RWStructuredBuffer<float> weights;
RWStructuredBuffer<Atomic<float>> gradient;

[Differentiable]
float loss(float4 w, no_diff float2 point) {
    float error = peak(w, point.x) - point.y;
    return error * error;
}

[shader("compute")]
[numthreads(64, 1, 1)]
void accumulate(uint i : SV_DispatchThreadID, uniform uint count) {
    if (i < count) {
        var w = diffPair(float4(weights[0], weights[1], weights[2], weights[3]));
        bwd_diff(loss)(w, points[i], 1.0 / count);
        for (int k = 0; k < 4; k++) {
            gradient[k].add(w.d[k]);
        }
    }
}

[shader("compute")]
[numthreads(4, 1, 1)]
void descend(uint k : SV_DispatchThreadID, uniform float rate) {
    weights[k] -= rate * gradient[k].load();
    gradient[k].store(0);
}
