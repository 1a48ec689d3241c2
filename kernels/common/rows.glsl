// Assigns rows to teams. Each row is cut into chunks, and a team of LANES invocations processes one
// chunk, a tile at a time. In a tile, each lane has QUADS quads. For example, 32 lanes with 4 quads
// each take a chunk of 1024 elements in two tiles. The host's side is rows.h, which
// defines ACROSS as 1 if neighbouring teams take neighbouring rows, and not neighbouring chunks.
layout(constant_id = 1) const uint LANES = 1;
layout(constant_id = 2) const uint QUADS = 1;

const uint STRIDE = 4 * LANES; // from one quad of a lane to its next
const uint TILE = QUADS * STRIDE;

#define LANE (THREAD % LANES)
#define STEP quad_step(LANES)

struct Rows {
    uint teams;
    uint row_length;
    uint chunk;
    uint chunks; // in a row
};

struct Team {
    uint index;
    uint row;
    uint row_start;
    uint start; // of its chunk
    uint end;
    // The last group may have spare teams. They repeat the last live team's work, so that control
    // flow stays uniform, and store nothing.
    bool live;
};

Team team_in(Rows rows, uint group) {
    Team team;
    uint index = group * (GROUP_SIZE / LANES) + (LANES == GROUP_SIZE ? 0 : THREAD / LANES);
    team.live = LANES == GROUP_SIZE || index < rows.teams;
    team.index = min(index, rows.teams - 1);
#if ACROSS
    uint row_count = rows.teams / rows.chunks;
    team.row = team.index % row_count;
    team.index = team.row * rows.chunks + team.index / row_count;
#else
    team.row = rows.chunks == 1 ? team.index : team.index / rows.chunks;
#endif
    team.row_start = team.row * rows.row_length;
    team.start = team.row_start + (team.index - team.row * rows.chunks) * rows.chunk;
    team.end = min(team.start + rows.chunk, team.row_start + rows.row_length);
    return team;
}

// Returns the first index of this lane's quad `q`, in the tile that starts at index `tile`.
uint quad_in(uint tile, uint q) {
    return tile + q * STRIDE + quad_start(LANE);
}
