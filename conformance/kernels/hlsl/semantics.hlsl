// Expressions that glslang compiles wrongly unless Weft rewrites them.
#include "checks.hlsl"

RWByteAddressBuffer bytes : register(u1); // 64 zeros

static uint zero, calls;
groupshared uint slot;

// Values that no compiler can know.
#define F(x) ((x) + asfloat(zero))
#define I(x) ((x) + asint(zero))
#define U(x) (uint(x) + zero)

float next() {
    return ++calls;
}

void remainders_and_shifts() {
    CHECK(fmod(F(-7.5), 2), -1.5);
    CHECK(F(7.5) % -2, 1.5);
    CHECK(-7.5 % 2.0, -1.5);
    CHECK(I(-7) % 3, -1);
    CHECK(I(7) % I(-3), 1);
    int known = -7;
    CHECK(known % 3, -1);
    known %= 4;
    CHECK(known, -3);
    CHECK(2 * I(7) % 4 * 3, 6);
    CHECK(U(1) << U(33), 2);
    uint wide = 36;
    CHECK(256 >> wide, 16);
    CHECK(1 + I(1) << 1 + 1, 8);
}

void conversions() {
    int i = I(3);
    i *= 1.5;
    CHECK(i, 4);
    int list[3] = {10, 10, 10};
    calls = 0;
    list[(int)next()] *= 0.5;
    CHECK(list[1] + calls, 6);
    CHECK(0x80000000 >> 31, 1);
    CHECK(F(1) * 0xFFFFFFFF > 0, 1);
    CHECK(asfloat(2.5), 2.5);
    CHECK(asint(0xFFFFFFFFu), -1);
    CHECK((int2(1, 4) < int2(2, 3)).y, 0);
    CHECK(any(int2(1, 2) == int2(1, 3)), 1);
    CHECK(any(float2(0, 0.5)), 1);
}

void intrinsics() {
    CHECK(abs(U(0x80000001)) & 0xFF, 1);
    CHECK(sign(F(3)) / 2, 0);
    CHECK(sign(U(0x80000000)), 1);
    CHECK(dot(uint2(U(0x80000000), 3), uint2(1, 0)) > 0, 1);
    CHECK(mad(I(3), 4, 5), 17);
    CHECK(ldexp(F(3), 2), 12);
    float exponent;
    CHECK(frexp(F(12), exponent), 0.75);
    CHECK(exponent, 4);
    CHECK(ldexp(F(3), max(I(2), 1)), 12);
    CHECK(round(length(int2(I(3), 4))), 5);
    CHECK(saturate(max(I(2), 1)), 1);
    CHECK(floor(min(U(8), 16u)), 8);
    CHECK(lit(F(0.5), 0.5, 3).z, 0.125);
    CHECK(round(F(2.5)), 2);
    CHECK(min(asfloat(U(0x7FC00000)), 1), 1);
    CHECK(select(I(1) > 0, 2, 3), 2);
    calls = 0;
    float s, c;
    sincos(F(0), s, c);
    CHECK(c - s, 1);
    CHECK(f16tof32(f32tof16(float2(F(1), next()))).y + calls, 2);
    slot = 0;
    InterlockedCompareStore(slot, 0, 7);
    CHECK(slot, 7);
}

void matrices() {
    static const float2x2 known = {1, 2, 3, 4};
    float2x2 m = {1, 2, 3, F(4)};
    CHECK((m * m)[0][1], 4);
    CHECK((known * known)[0][1], 4);
    CHECK(mul(m, m)[0][1], 10);
    CHECK((mul(m, m) * m)[0][1], 20);
    CHECK(mul(m * m, known)[0][0], 13);
    CHECK(mul(m, float2(1, 0)).y, 3);
    float2x2 twos = (float2x2)2;
    CHECK(twos[1][0], 2);
    m *= m;
    CHECK(m[1][0], 9);
}

void byte_addresses() {
    uint size, old;
    bytes.GetDimensions(size);
    CHECK(size, 64);
    bytes.Store2(0, uint2(1, 2));
    bytes.Store2(0, bytes.Load2(0).yx);
    CHECK(bytes.Load(4), 1);
    bytes.Store(8, F(1.5));
    CHECK(asfloat(bytes.Load(8)), 1.5);
    bytes.Store<float2>(12, float2(F(1), 2.5));
    CHECK(bytes.Load<float>(16), 2.5);
    bytes.InterlockedAdd(20, 3);
    bytes.InterlockedCompareStore(20, 3, 9);
    bytes.InterlockedMax(20, 5, old);
    CHECK(old, 9);
}

// Expressions that must stay constant.
static const uint SIZE = 6;
static const int HALF = (int(SIZE) + 1) >> 1;

[numthreads(SIZE % 5, 1, 1)]
void Semantics() {
    zero = bytes.Load(60);
    remainders_and_shifts();
    conversions();
    intrinsics();
    matrices();
    byte_addresses();
    float sized[HALF % 4] = {1, 2, 3};
    switch (I(2)) {
    case SIZE % 4:
        CHECK(sized[I(2)], 3);
        break;
    default:
        CHECK(0, 1);
    }
}
