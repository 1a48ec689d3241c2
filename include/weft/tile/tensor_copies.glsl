// Part of weft/tile.glsl: tensor copies, with which Hopper's TMA unit fills a whole factor on one
// instruction, and the mbarriers that tell when they have finished. In the names for kernels, a
// "box" is what one tensor copy moves, a "signal" is an mbarrier, and a "pair" is a cluster of two.

// ---- Functions that the translator replaces with instructions ----

bool weft_tensor_copy(const uint place, const uint lines, const uint panels, const uvec4 first,
                      const uint length, const uint line_count, const uint pitch,
                      const uint matrix_pitch, const uint per_piece, const uvec3 corner,
                      const uint mbarrier, const bool multicast) {
    return false;
}

// Waits for both groups of a cluster. Unlike barrier(), it does not make stores visible.
void weft_cluster_barrier() {
    barrier();
}

void weft_mbarrier_prepare(const uint place, const uint count) {}

void weft_mbarrier_commit(const uint place) {}

void weft_mbarrier_wait(const uint place, const uint round) {}

// ---- For kernels ----

// Initialises the mbarriers. Call it once, before any other function here.
void tile_prepare_signals() {
#if TILE_SIGNALS > 0
    weft_mbarrier_prepare(TILE_MEMORY, TILE_SIGNALS);
    barrier();
#ifdef TILE_PAIRS
    weft_cluster_barrier();
#endif
#endif
}

// Starts a tensor copy from a batch of matrices to a factor, with zeros outside the matrix. If that
// is not possible, it returns false, and the caller must fill the factor.
//     signal      the number of the mbarrier that counts the copy
//     first       element 0 of the buffer's array of uvec4
//     shape       the elements in a line, the lines in a matrix, and the pitches of lines and of
//                 matrices; each must be a push constant
//     corner      where the factor starts: the element along the line, the line, and the matrix
//     multicast   with TILE_PAIRS, whether the cluster's other group makes the very same call
bool tile_copy_box(const uvec4 factor, const uint signal, const uvec4 first, const uvec4 shape,
                   const uvec3 corner, const bool multicast) {
#if TILE_SIGNALS > 0
    uint matrix = shape.x == 0 || shape.y == 0 ? ~0u : shape.w < TILE_PIECE ? 0 : corner.z;
    return weft_tensor_copy(factor.x, factor.y, factor.z / 8, first, shape.x, shape.y, shape.z, shape.w,
                            TILE_PIECE, uvec3(corner.x / TILE_PIECE, corner.y, matrix),
                            TILE_MEMORY + signal, multicast);
#else
    return false;
#endif
}

bool tile_copy_box(const uvec4 factor, const uint signal, const uvec4 first, const uvec4 shape,
                   const uvec3 corner) {
    return tile_copy_box(factor, signal, first, shape, corner, false);
}

// Closes an mbarrier's batch of tensor copies, which may be empty.
void tile_signal_commit(const uint signal) {
#if TILE_SIGNALS > 0
    weft_mbarrier_commit(TILE_MEMORY + signal);
#endif
}

// Waits for the mbarrier's batch number `round`, counted from 0. The whole group then sees the
// copies, with no barrier().
void tile_signal_wait(const uint signal, const uint round) {
#if TILE_SIGNALS > 0
    weft_mbarrier_wait(TILE_MEMORY + signal, round);
#endif
}
