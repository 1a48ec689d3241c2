// Each subgroup computes one tile of d = 2 (a b + c) - c + 1, where a is stored by rows and b by
// columns, and both have two steps of K. It stores d by rows, and through shared memory by columns.
// variant: IN=float16_t OUT=float
// variant: IN=float16_t OUT=float16_t
// variant: IN=bfloat16_t OUT=float BFLOAT
// variant: IN=int8_t OUT=int
// variant: IN=uint8_t OUT=uint
#version 450
#extension GL_KHR_cooperative_matrix : require
#ifdef BFLOAT
#extension GL_EXT_bfloat16 : require
#endif
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require

layout(local_size_x = 128, local_size_x_id = 0) in;
layout(constant_id = 1) const uint M = 16;
layout(constant_id = 2) const uint N = 16;
layout(constant_id = 3) const uint K = 32;

const uint TILES = 2;
const uint STRIDE = 80; // of every matrix in a buffer
const int ROWS = gl_CooperativeMatrixLayoutRowMajor;
const int COLUMNS = gl_CooperativeMatrixLayoutColumnMajor;

layout(binding = 0) readonly buffer A { IN a[]; };
layout(binding = 1) readonly buffer B { uvec4 b[]; };
layout(binding = 2) readonly buffer C { OUT c[]; };
layout(binding = 3) writeonly buffer D { OUT d[]; };
layout(binding = 4) writeonly buffer Transposed { OUT transposed[]; };
layout(push_constant) uniform Parameters { uint per_vector; }; // values of b in a uvec4

shared OUT staged[TILES * M * N];

#define SUMS coopmat<OUT, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>

void main() {
    uint tile = gl_SubgroupID;
    if (tile < TILES) {
        SUMS first;
        coopMatLoad(first, c, tile * M * STRIDE, STRIDE, ROWS);
        SUMS sums = first;
        for (uint k = 0; k < 2 * K; k += K) {
            coopmat<IN, gl_ScopeSubgroup, M, K, gl_MatrixUseA> left;
            coopmat<IN, gl_ScopeSubgroup, K, N, gl_MatrixUseB> right;
            coopMatLoad(left, a, tile * M * STRIDE + k, STRIDE, ROWS);
            coopMatLoad(right, b, k / K * N * STRIDE / per_vector, STRIDE / per_vector, COLUMNS);
            sums = coopMatMulAdd(left, right, sums);
        }
        sums = sums * OUT(2) - first + SUMS(3);
        for (int i = 0; i < sums.length(); i++) {
            sums[i] -= OUT(2);
        }
        coopMatStore(sums, d, tile * M * STRIDE, STRIDE, ROWS);
        coopMatStore(sums, staged, tile * M * N, M, COLUMNS);
    }
    barrier();
    for (uint i = gl_LocalInvocationID.x; i < TILES * M * N; i += gl_WorkGroupSize.x) {
        transposed[i] = staged[i];
    }
}
