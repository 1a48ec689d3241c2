// Finishes a tile four channels at a time, for any output and any matrix units.

// The blocks of sums whose loads are in flight together.
#define BATCH (TILE_BODY == TILE_WARPGROUP ? 4 : 1)
#define QUAD_MASK 0x3ffffffcu

void finish_tile(uvec3 tile, inout TILE_SUMS(sums, TILE_COLUMNS)) {
    TILE_UNROLL for (uint strip = 0; strip < TILE_STRIPS; strip++)
    TILE_UNROLL for (uint first = 0; first < TILE_COLUMNS / 16; first += BATCH) {
        vec4 quads[BATCH][TILE_QUADS];
        uint places[BATCH][TILE_QUADS];
        bool wanted[BATCH][TILE_QUADS];
        TILE_UNROLL for (uint block = 0; block < BATCH; block++) {
            uvec2 positions[TILE_QUADS];
            tile_quads(sums[strip][first + block], positions, quads[block]);
            UNROLLED(n, TILE_QUADS) {
                uint pixel = pixel_at(tile.x + tile_first_row(strip) + positions[n].x);
                uint column = tile.y + tile_first_column(TILE_COLUMNS) + positions[n].y;
                uint channel = tile.z * group_outputs + column;
                uint place = row_place(pixel) + channel;
                const uint passed = 16 * (first + block);
#if ACCESS == NARROW
                UNROLLED(j, 4) {
                    if (pixel != NO_PIXEL && column + passed + j < group_outputs) {
                        finish(place + passed + j, channel + passed + j, quads[block][n][j]);
                    }
                }
#else
                // The masks change nothing, but let a compiler make `passed` an instruction's offset.
                bool in_group = WHOLE_TILES != 0 || column + passed < group_outputs;
                places[block][n] = in_group ? (place & QUAD_MASK) + passed : 0;
                wanted[block][n] = all(bvec2(pixel != NO_PIXEL, in_group));
                quads[block][n] = with_additions(places[block][n], in_group ? (channel & QUAD_MASK) + passed : 0, quads[block][n]);
#endif
            }
        }
#if ACCESS != NARROW
        TILE_UNROLL for (uint block = 0; block < BATCH; block++) {
            UNROLLED(n, TILE_QUADS) {
                if (wanted[block][n]) {
                    store_activated(places[block][n], quads[block][n]);
                }
            }
        }
#endif
    }
}
