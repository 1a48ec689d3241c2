// Every way to declare a buffer. The inputs hold 0, 1, 2 ... as floats, which shows their layout.
struct Body {
    float mass;
    float3 position;
};
struct Push {
    float scale;
    float offsets[2];
    float2x2 turn;
};

StructuredBuffer<Body> bodies : register(t0);
RWStructuredBuffer<float> results : register(u0), unused : register(u1);
cbuffer Settings : register(b0) {
    float first;
    float3 direction;
    float list[2];
    float last;
    float2x2 by_columns;
};
[[vk::binding(5, 1)]] StructuredBuffer<float> placed : register(t1);
ByteAddressBuffer spaced : register(t0, space2);
AppendStructuredBuffer<float> appended;
float loose;
[[vk::push_constant]] Push push;

[numthreads(1, 1, 1)]
void Other() {
    results[0] = -1;
}

[numthreads(1, 1, 1)]
void main() {
    results[0] = bodies[1].position.y;
    results[1] = direction.x;
    results[2] = last;
    results[3] = by_columns[0][1];
    results[4] = placed[3];
    results[5] = asfloat(spaced.Load(8));
    results[6] = loose;
    results[7] = push.offsets[1];
    results[8] = push.turn[0][1];
    appended.Append(push.scale + 40);
    appended.Append(41);
}
