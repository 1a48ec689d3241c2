#version 450
// Transposes through a tile in shared memory, so that reads and writes both run along rows. An
// element is PARTS of the arrays' values, and all lengths of lines below count those.
#include "common.glsl"

layout(constant_id = 1) const uint TILE_ROWS = 4;
layout(constant_id = 2) const uint TILE_COLUMNS = 4;
layout(constant_id = 3) const uint PARTS = 1;

const uint IN_LANES = TILE_COLUMNS * PARTS / 4; // quads in a line of the tile
const uint OUT_LANES = TILE_ROWS * PARTS / 4;
const uint TILE_QUADS = TILE_ROWS * IN_LANES;
const uint QUADS = (TILE_QUADS + GROUP_SIZE - 1) / GROUP_SIZE; // for each invocation
const uint PITCH = TILE_COLUMNS * PARTS + 1;                   // odd, to spread over the banks

layout(push_constant) uniform Push {
    uint rows; // of this piece of the input
    uint columns;
    uint in_pitch;
    uint out_pitch;
    uint matrix_pitch;
};

#define NAME source
#define BINDING 0
#include "input.glsl"
#define NAME result
#define BINDING 1
#include "output.glsl"

shared uint tile[TILE_ROWS * PITCH];

void main() {
    uint tiles_down = (rows + TILE_ROWS - 1) / TILE_ROWS;
    uint tiles_across = (columns + TILE_COLUMNS - 1) / TILE_COLUMNS;
    uint row = gl_WorkGroupID.x % tiles_down * TILE_ROWS;
    uint column = gl_WorkGroupID.x / tiles_down % tiles_across * TILE_COLUMNS;
    uint matrix = gl_WorkGroupID.x / tiles_down / tiles_across * matrix_pitch;

    uvec4 quads[QUADS];
    UNROLLED(q, QUADS) {
        uint place = (q * GROUP_SIZE + gl_LocalInvocationID.x) % TILE_QUADS;
        uint line = matrix + min(row + place / IN_LANES, rows - 1) * in_pitch;
        quads[q] = source_get4_until(line + column * PARTS + quad_start(place % IN_LANES),
                                     quad_step(IN_LANES), line + columns * PARTS, 0);
    }
    UNROLLED(q, QUADS) {
        uint place = q * GROUP_SIZE + gl_LocalInvocationID.x;
        uint first = place / IN_LANES * PITCH + quad_start(place % IN_LANES);
        if (TILE_QUADS >= GROUP_SIZE || place < TILE_QUADS) {
            UNROLLED(k, 4) {
                tile[first + k * quad_step(IN_LANES)] = quads[q][k];
            }
        }
    }
    barrier();
    UNROLLED(q, QUADS) {
        uint place = q * GROUP_SIZE + gl_LocalInvocationID.x;
        uint across = place / OUT_LANES;
        uint first = quad_start(place % OUT_LANES);
        if (across < TILE_COLUMNS && column + across < columns) {
            uvec4 down = quad_indices(first, quad_step(OUT_LANES));
            uvec4 at = down / PARTS * PITCH + across * PARTS + down % PARTS;
            uint line = matrix + (column + across) * out_pitch;
            result_set4_until(line + row * PARTS + first, quad_step(OUT_LANES), line + rows * PARTS,
                              uvec4(tile[at.x], tile[at.y], tile[at.z], tile[at.w]));
        }
    }
}
