// Intrinsics of doubles. Each thread reads x and y from the start of its row, and fills the rest in
// the order of hlsl_double() in sources/maths.c.
RWStructuredBuffer<double> rows : register(u0);

static const uint COLUMNS = 54;
static const double THIRD = sqrt(1.0L / 9);
static double growth = exp((double)(rows[0] < 9));

[numthreads(64, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
    uint at = id * COLUMNS;
    double x = rows[at++], y = rows[at++], sine, cosine, whole, exponent;
    double3 v = double3(x, y, x * y);
    sincos(x, sine, cosine);
    double part = modf(1e3 * x, whole), significand = frexp(y, exponent);
    double2 up = double2(0, 1);
    double results[] = {
        acos(x / 4), asin(x / 4), atan(x), atan2(y, x), cos(1e6 * x), sin(1e6 * x), tan(x), cosh(x),
        sinh(x), tanh(x), exp(x) * 3, exp2(v).z, log(y), log2(y), log10(y), pow(y, x),
        pow(v, 3).z, pow(2, v).y, sqrt(y), rsqrt(y), ceil(1e9 * x), floor(1e9 * x), trunc(1e9 * x),
        round(1e9 * x), frac(y), length(v), distance(v.xy, v.yz), normalize(v).y, radians(x),
        degrees(x), ldexp(x, y), sine, cosine, step(y, y - 1e-12L) + (int)isinf(1e300L * y) + (int)isfinite(1e300L * y),
        THIRD, growth,
        // Floats and integers keep the intrinsics of floats.
        round(pow(2.0, id / 64) + sqrt(float2(id * id, 4)).x + length(int2(3, 4)) + exp2(id / 64)),
        (int)isnan(x),
        lerp(x, y, 0.25), lerp(1, v, x).y, smoothstep(0, 5, v).y, cross(v, float3(0, 0, 1)).x,
        reflect(v.xy, up).y, refract(double2(x / 4, -1), up, y / 5).x, faceforward(v, v, v).z,
        part / 1e3, whole, significand, exponent, lerp(x, y, id < 99),
        lerp(int2(1, 3), 5, 0.5).y + smoothstep(0, 2, 1), cross(int3(1, 0, 0), float3(0, id, 0)).z,
    };
    for (uint i = 0; i < COLUMNS - 2; i++) {
        rows[at + i] = results[i];
    }
}
