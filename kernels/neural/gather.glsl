// Gathers the left factor from the input. An invocation copies from the same OWN_ROWS rows of a tile
// for every stage: those that OWN_ROW(n) gives.
uint corners[OWN_ROWS]; // the piece under the window's first tap
uint inside[OWN_ROWS];  // a bit for each row of the window that is in the image, then for each column

void aim_gather(uvec3 tile) {
    uvec2 pixels[OWN_ROWS];
    UNROLLED(n, OWN_ROWS) {
        uvec3 at = locate_position(tile.x + OWN_ROW(n));
        pixels[n] = window_corner(at.yz);
        corners[n] = piece_of(at.x, tile.z * group_inputs, pixels[n]);
        pixels[n].x = at.x < in_shape.x ? pixels[n].x : in_shape.z;
        inside[n] = 0;
    }
    UNROLLED(axis, 2) {
        [[dont_unroll]] for (uint tap = 0; tap < window_size[axis]; tap++) {
            uint bit = 1u << (axis * window_size.x + tap);
            UNROLLED(n, OWN_ROWS) {
                inside[n] |= pixels[n][axis] + tap * dilation[axis] < in_shape[2 + axis] ? bit : 0;
            }
        }
    }
}

// Where a depth lies in every window.
struct source {
    uint channel;
    uint offset; // in pieces from the corner
    uint needed; // bits of `inside`
};

source source_of(uint k) {
    uvec3 tap = locate_depth(k);
    uvec2 offsets = tap.yz * dilation * PIECE_STRIDES.zw;
    uint end = DEPTH_END, needed = k < end ? 1u << tap.y | 1u << (window_size.x + tap.z) : ~0u;
    return source(tap.x, tap.x / TILE_PIECE + offsets.x + offsets.y, needed);
}

uvec4 gather(const uint n, const source from) {
    uint at = corners[n] + from.offset;
    return (inside[n] & from.needed) == from.needed ? image[at] : uvec4(0);
}
