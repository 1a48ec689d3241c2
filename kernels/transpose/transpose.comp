#version 450
// Transposes through a tile in shared memory, so that reads and writes both run along rows. The
// arrays hold 16- or 32-bit values, and an element is PARTS of them: two for a double. Pitches count
// values. The host defines THIN as 1 if the output's rows are so short that a tile has them whole.
// Bindings 2 and 3 have only places: where each matrix starts in the input and in the output.
#include "common/common.glsl"

layout(constant_id = 1) const uint TILE_ROWS = 4;
layout(constant_id = 2) const uint TILE_COLUMNS = 4;
layout(constant_id = 3) const uint PARTS = 1;
// A 32-byte sector of memory is slow to write if two groups each write a part of it. So each row
// that a tile writes is shifted back to start at a multiple of SECTOR values. For that, the tile
// also reads HALO rows of the input above its own.
layout(constant_id = 4) const uint SECTOR = 1;
// Tiles are numbered column by column within bands of this many rows of tiles, or 0 for all.
// The groups that run together then touch few pages of memory, at a cost of 3% where those are large.
layout(constant_id = 5) const uint BAND = 0;

const uint HALO = SECTOR == 1 ? 0 : SECTOR / PARTS;
const uint IN_LANES = TILE_COLUMNS * PARTS / 4; // quads in a line of the tile
const uint OUT_LANES = TILE_ROWS * PARTS / 4;
const uint IN_QUADS = (HALO + TILE_ROWS) * IN_LANES;
const uint OUT_QUADS = TILE_COLUMNS * OUT_LANES;
const uint LOADS = (IN_QUADS + GROUP_SIZE - 1) / GROUP_SIZE; // for each invocation

layout(push_constant) uniform Push {
    uint rows; // of this piece of the input
    uint columns;
    uint in_pitch;
    uint out_pitch;
    uint out_skew; // from a sector's start to the output's
    TRAILER
};

#define NAME source
#define BINDING 0
#include "common/input.glsl"
#define NAME result
#define BINDING 1
#include "common/output.glsl"

// ---- The tile ----

// 16-bit values are packed two to a word, so that a tile holds as many bytes as with wider ones.
const uint PER_WORD = TYPE_0 == U16 ? 2 : 1;
const uint PITCH = TILE_COLUMNS * PARTS / PER_WORD + 1; // odd, against bank conflicts
#define IN_STEP quad_step(IN_LANES)

shared uint tile[(HALO + TILE_ROWS) * PITCH];

uint word_of(uint line, uint at) {
    return line * PITCH + at / (PER_WORD * IN_STEP) * IN_STEP + at % IN_STEP;
}

void put_quad(uint line, uint at, uvec4 quad) {
    uvec4 words = PER_WORD == 2 ? uvec2(pack_u16(quad.xy), pack_u16(quad.zw)).xyxy : quad;
    UNROLLED(k, 4 / PER_WORD) {
        tile[word_of(line, at) + k * IN_STEP] = words[k];
    }
}

uint get_value(uint line, uint at) {
    return tile[word_of(line, at)] >> at / IN_STEP % PER_WORD * 16 & ~0u >> (PER_WORD - 1) * 16;
}

// ---- Moving ----

struct Corner {
    uint matrix;
    uint row;
    uint column;
};

// These give the row and the column of an invocation's quad `q`, in rows of `lanes` quads. The two
// terms are kept separate so that the first is a constant after unrolling.
uint line_of(uint q, uint lanes) {
    return q * GROUP_SIZE / lanes + gl_LocalInvocationID.x / lanes;
}

uint lane_of(uint q, uint lanes) {
    return q * GROUP_SIZE % lanes + gl_LocalInvocationID.x % lanes;
}

// `inner` is true if the tile touches no edge of the matrix, and so needs no range checks.
void read_tile(Corner corner, bool inner) {
    uvec4 quads[LOADS];
    UNROLLED(q, LOADS) {
        uint row = line_of(q, IN_LANES);
        row = corner.row + ((q + 1) * GROUP_SIZE <= IN_QUADS ? row : min(row, HALO + TILE_ROWS - 1));
        row = inner ? row - HALO : min(max(row, HALO) - HALO, rows - 1);
        uint line = PLACE_2(corner.matrix) + row * in_pitch;
        uint first = line + corner.column * PARTS + quad_start(lane_of(q, IN_LANES));
        quads[q] = inner ? source_get4(first, IN_STEP)
                         : source_get4_until(first, IN_STEP, line + columns * PARTS, 0);
    }
    UNROLLED(q, LOADS) {
        if ((q + 1) * GROUP_SIZE <= IN_QUADS || line_of(q, IN_LANES) < HALO + TILE_ROWS) {
            put_quad(line_of(q, IN_LANES), quad_start(lane_of(q, IN_LANES)), quads[q]);
        }
    }
}

void write_quad(Corner corner, bool inner, uint across, uint lane) {
    const uint step = quad_step(OUT_LANES);
    uint line = PLACE_3(corner.matrix) + (corner.column + across) * out_pitch;
    uint down = HALO * PARTS - (out_skew + line) % SECTOR + quad_start(lane);
    uvec4 quad;
    UNROLLED(k, 4) {
        uint at = down + k * step;
        quad[k] = get_value(at / PARTS, across * PARTS + at % PARTS);
    }
    uint first = (corner.row - HALO) * PARTS + down; // wraps above the first row
    if (inner || (ACCESS == WIDE && first < rows * PARTS)) {
        result_set4(line + first, step, quad);
    } else if (ACCESS == NARROW) {
        UNROLLED(k, 4) {
            if (first + k * step < rows * PARTS) {
                result_set(line + first + k * step, quad[k]);
            }
        }
    }
}

void write_tile(Corner corner, bool inner) {
    UNROLLED(q, (OUT_QUADS + GROUP_SIZE - 1) / GROUP_SIZE) {
        uint across = line_of(q, OUT_LANES);
        if ((OUT_QUADS >= GROUP_SIZE || across < TILE_COLUMNS) &&
            (inner || corner.column + across < columns)) {
            write_quad(corner, inner, across, lane_of(q, OUT_LANES));
        }
    }
}

// A thin tile has whole rows of the output, which lie one after another in memory. Each would fill
// only part of a sector, so they are written as one contiguous range.
void write_thin_tile(Corner corner) {
    uint length = min(columns - corner.column, TILE_COLUMNS) * out_pitch;
    // Multiplying by this is far cheaper than dividing. It is exact for
    // pitches under 32 in tiles of up to 128 by 128.
    uint reciprocal = (1u << 20) / out_pitch + 1;
    UNROLLED(i, (4 * OUT_QUADS + GROUP_SIZE - 1) / GROUP_SIZE) {
        uint at = i * GROUP_SIZE + gl_LocalInvocationID.x;
        uint across = min(at, length - 1) * reciprocal >> 20;
        uint down = min(at, length - 1) - across * out_pitch;
        uint value = get_value(down / PARTS, across * PARTS + down % PARTS);
        if (at < length) {
            result_set(PLACE_3(corner.matrix) + corner.column * out_pitch + at, value);
        }
    }
}

void main() {
    uint tiles_down = (rows + HALO + TILE_ROWS - 1) / TILE_ROWS;
    uint tiles_across = (columns + TILE_COLUMNS - 1) / TILE_COLUMNS;
    uint tile = gl_WorkGroupID.x % (tiles_down * tiles_across);
    uint top = BAND == 0 ? 0 : tile / (BAND * tiles_across) * BAND;
    uint height = BAND == 0 ? tiles_down : min(tiles_down - top, BAND);
    uint place = tile - top * tiles_across;
    Corner corner = Corner(gl_WorkGroupID.x / (tiles_down * tiles_across),
                           (top + place % height) * TILE_ROWS, place / height * TILE_COLUMNS);
    bool inner = corner.row >= HALO && corner.row + TILE_ROWS <= rows &&
                 corner.column + TILE_COLUMNS <= columns;
    if (inner) {
        read_tile(corner, true);
    } else {
        read_tile(corner, false);
    }
    barrier();
    if (THIN == 1) {
        write_thin_tile(corner);
    } else if (inner) {
        write_tile(corner, true);
    } else {
        write_tile(corner, false);
    }
}
