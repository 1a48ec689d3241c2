// Declarations that glslang compiles wrongly, or refuses, unless Weft rewrites them. Every input
// holds the floats 0, 1, 2 and so on.
#pragma kernel Step SCALE=3 WIDE
#pragma multi_compile LOW HIGH
#include "checks.hlsl"

// A global that is not static is a uniform, whatever its initial value.
const float first;
const float gain = 50;
float bias = 60;

struct Cell {
    static const uint SIDES = 6;
    float a, b;
};
struct Orders {
    row_major float4x4 rows;
    column_major float4x4 columns;
};
#pragma pack_matrix(row_major)
struct ByRows { float4x4 m; };
#pragma pack_matrix(column_major)
struct ByColumns { float4x4 m; };
typedef row_major float4x4 Rows;

StructuredBuffer<Cell> cells : register(t1);
StructuredBuffer<ByRows> by_rows : register(t2);
StructuredBuffer<ByColumns> by_columns : register(t3);
ConstantBuffer<Orders> orders : register(b4);
cbuffer Mixed : register(b5) {
    float before;
    static const float FIFTY = 50;
    float after;
    Rows rows;
};

static const float K = 1;
float f() { return 10; }
namespace n {
static const float K = 2;
float f() { return 20; }
float sum() { return f() + K; }
}

static const float2 TAPS[] = {1, 2, 3, 4};
static const vector<float, 2> PAIRS[2] = {float2(1, 2), 3, 4};

float unused() { return 0; }
static const float TWO = asfloat(0x40000000), TEN = f();

float Step(float a, float b) { return a + b; }
float corner(Orders copy) { return copy.rows[0][1]; }

void uniforms_and_members() {
    CHECK(first + gain * 10 + bias, 12);
    CHECK(cells[1].b, 3);
    CHECK(cells[1].SIDES + Cell::SIDES, 12);
    CHECK(FIFTY + after, 51);
}

void matrix_order() {
    CHECK(by_rows[0].m[0][1], 1);
    CHECK(by_columns[0].m[0][1], 4);
    CHECK(orders.rows[0][1], 1);
    CHECK(orders.columns[0][1], 20);
    CHECK(corner(orders), 1);
    CHECK(rows[0][1], 5);
}

void scopes() {
    CHECK(n::sum(), 22);
    CHECK(f() + K + n::K, 13);
    CHECK(Step(1, 2), 3);
    for (int i = 0; i < 3; i++) {
    }
    CHECK(i, 3);
}

void initial_values() {
    CHECK(TAPS[1].x * 10 + TAPS[0].y, 32);
    CHECK(PAIRS[1].y, 4);
    CHECK(TWO + TEN, 12);
    unsigned int wrapped = (unsigned int)cells[0].a - 1;
    CHECK(wrapped >> 31, 1);
}

void macros() {
#if defined(WIDE) && defined(LOW) && !defined(HIGH)
    CHECK(SCALE, 3);
#endif
#if defined(__spirv__) && !defined(VULKAN) && !defined(GL_core_profile) && 64u > 32
    CHECK(__HLSL_VERSION, 2018);
#endif
}

[numthreads(1, 1, 1)]
void Step() {
    uniforms_and_members();
    matrix_order();
    scopes();
    initial_values();
    macros();
}
