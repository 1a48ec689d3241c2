// Each check leaves its line, its value and the value that HLSL defines.
RWStructuredBuffer<float> checks : register(u0);
static uint count;

void record(float line_number, float got, float want) {
    checks[3 * count + 1] = line_number;
    checks[3 * count + 2] = got;
    checks[3 * count + 3] = want;
    checks[0] = ++count;
}

#define CHECK(got, want) record(__LINE__, (float)(got), want)
