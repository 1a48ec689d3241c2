#version 450
// Transposes through a tile in shared memory, so that reads and writes both run along rows. An
// element is PARTS of the arrays' values, and all lengths of lines below count those. The host
// defines THIN.
#include "common/common.glsl"

layout(constant_id = 1) const uint TILE_ROWS = 4;
layout(constant_id = 2) const uint TILE_COLUMNS = 4;
layout(constant_id = 3) const uint PARTS = 1;
// Memory is slow to write a sector of which two groups have a part. So each line that a tile writes
// is moved back to a multiple of this many values, and the tile reads the rows above it for that.
layout(constant_id = 4) const uint SECTOR = 1;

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
    uint matrix_pitch;
    uint out_skew; // from a sector's start to the output's
};

#define NAME source
#define BINDING 0
#include "common/input.glsl"
#define NAME result
#define BINDING 1
#include "common/output.glsl"

// ---- The tile ----

// Neighbours in a quad share a word if they have 16 bits, so that as many bytes are under way.
const uint PER_WORD = TYPE_0 == U16 ? 2 : 1;
const uint PITCH = TILE_COLUMNS * PARTS / PER_WORD + 1; // odd, to spread over the banks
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
    uint matrix; // its first value
    uint row;
    uint column;
};

// Of an invocation's quad `q`, in lines of `lanes` quads. Apart, the first terms are constants.
uint line_of(uint q, uint lanes) {
    return q * GROUP_SIZE / lanes + gl_LocalInvocationID.x / lanes;
}

uint lane_of(uint q, uint lanes) {
    return q * GROUP_SIZE % lanes + gl_LocalInvocationID.x % lanes;
}

// `inner` tells that the tile touches no edge, which spares it all comparisons.
void read_tile(Corner corner, bool inner) {
    uvec4 quads[LOADS];
    UNROLLED(q, LOADS) {
        uint row = line_of(q, IN_LANES);
        row = corner.row + ((q + 1) * GROUP_SIZE <= IN_QUADS ? row : min(row, HALO + TILE_ROWS - 1));
        row = inner ? row - HALO : min(max(row, HALO) - HALO, rows - 1);
        uint line = corner.matrix + row * in_pitch;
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
    uint line = corner.matrix + (corner.column + across) * out_pitch;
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

// Where the tile has whole lines of the output, they lie one after another. Lines as short as these
// would each fill only part of a sector, so they are written as one.
void write_thin_tile(Corner corner) {
    uint length = min(columns - corner.column, TILE_COLUMNS) * out_pitch;
    // Far cheaper than dividing, and exact for pitches under 32 in tiles of up to 128 by 128.
    uint reciprocal = (1u << 20) / out_pitch + 1;
    UNROLLED(i, (4 * OUT_QUADS + GROUP_SIZE - 1) / GROUP_SIZE) {
        uint at = i * GROUP_SIZE + gl_LocalInvocationID.x;
        uint across = min(at, length - 1) * reciprocal >> 20;
        uint down = min(at, length - 1) - across * out_pitch;
        uint value = get_value(down / PARTS, across * PARTS + down % PARTS);
        if (at < length) {
            result_set(corner.matrix + corner.column * out_pitch + at, value);
        }
    }
}

void main() {
    uint tiles_down = (rows + HALO + TILE_ROWS - 1) / TILE_ROWS;
    uint tiles_across = (columns + TILE_COLUMNS - 1) / TILE_COLUMNS;
    uint strip = gl_WorkGroupID.x / tiles_down;
    Corner corner = Corner(strip / tiles_across * matrix_pitch,
                           gl_WorkGroupID.x % tiles_down * TILE_ROWS,
                           strip % tiles_across * TILE_COLUMNS);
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
