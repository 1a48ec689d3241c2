// What the kernels of a matrix product share: their arguments, and what becomes of a finished sum.
// The grid's y counts slices of the depth k, and its z the batch. The host defines:
//     A_ALONG_K, B_ALONG_K   1 if that factor's neighbouring elements differ in depth
//     A_ACCESS, B_ACCESS     as ACCESS, which is the output's
//     BETA                   1 to read the output
//     BIAS_BY_ROW            1 if the host has swapped the factors
#include "generated.glsl" // activate(x)

layout(push_constant) uniform Push {
    uvec2 alpha_words;
    uvec2 beta_words;
    uint batch;
    uint m;
    uint n;
    uint k;
    uint slice_depth;
    uint a_pitch; // along the axis on which elements are not neighbours
    uint a_batch_pitch;
    uint b_pitch;
    uint b_batch_pitch;
    uint c_row_pitch;
    uint c_column_pitch;
    uint c_batch_pitch;
    uint c_slice_pitch;
};

#ifndef MATRIX
#define MATRIX gl_WorkGroupID.z
#endif
#define DEPTH_START (gl_WorkGroupID.y * slice_depth)
#define DEPTH_END min(DEPTH_START + slice_depth, k)

#if TYPE_0 == I8 || TYPE_0 == I32
#define SUM int
#define SUM4 ivec4
#else
#define SUM VALUE
#define SUM4 VALUE4
#endif

#define NAME result
#define BINDING 2
#include "common/output.glsl"
#if BETA
#define NAME earlier
#define BINDING 2
#include "common/input.glsl"
#endif
#if TYPE_3 != ABSENT
#define NAME bias
#define BINDING 3
#include "common/input.glsl"
#endif

uint place_of(uint row, uint column) {
    return MATRIX * c_batch_pitch + gl_WorkGroupID.y * c_slice_pitch + row * c_row_pitch +
           (ACCESS == NARROW ? column * c_column_pitch : column);
}

// The element must be inside the output.
VALUE finished(uint row, uint column, SUM sum) {
    VALUE x = from_words(alpha_words) * VALUE(sum);
#if BETA
    x += from_words(beta_words) * VALUE(earlier_get(place_of(row, column)));
#endif
#if TYPE_3 != ABSENT
    x += VALUE(bias_get(BIAS_BY_ROW != 0 ? row : column));
#endif
    return activate(x);
}

void store(uint row, uint column, SUM sum) {
    if (row < m && column < n) {
        result_set(place_of(row, column), finished(row, column, sum));
    }
}

// Four columns from a multiple of 4 on.
void store4(uint row, uint column, SUM4 sums) {
#if ACCESS == NARROW
    UNROLLED(j, 4) {
        store(row, column + j, sums[j]);
    }
#else
    if (row < m && column < n) {
        VALUE4 quad;
        UNROLLED(j, 4) {
            quad[j] = finished(row, column + j, sums[j]);
        }
        result_set4(place_of(row, column), 1, quad);
    }
#endif
}

// The first row and column of a tile. Tiles are numbered column by column within bands that are 8
// tiles high, so that the groups that run together share both factors in the cache.
uvec2 tile_origin(uint tile, uint tile_rows, uint tile_columns) {
    uint down = (m + tile_rows - 1) / tile_rows;
    uint band_size = 8 * ((n + tile_columns - 1) / tile_columns);
    uint first = tile / band_size * 8;
    uint height = min(down - first, 8);
    uint place = tile % band_size;
    return uvec2((first + place % height) * tile_rows, place / height * tile_columns);
}
