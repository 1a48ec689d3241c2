// Part of weft/tile.glsl: copies of a whole factor at once, for chips with a unit that makes them.

// ---- What the translator replaces ----

bool weft_tensor_copy(const uint place, const uint lines, const uint panels, const uvec4 first,
                   const uint length, const uint line_count, const uint pitch,
                   const uint matrix_pitch, const uint per_piece, const uvec3 corner,
                   const uint signal, const bool in_common) {
    return false;
}

// Waits for both groups of a pair, where boxes are copied in common. It shares no memory.
void weft_cluster_barrier() {
    barrier();
}

void weft_mbarrier_prepare(const uint place, const uint count) {}

void weft_mbarrier_commit(const uint place) {}

void weft_mbarrier_wait(const uint place, const uint round) {}

// ---- For kernels ----

// Comes once, before any other call here.
void tile_prepare_signals() {
#if TILE_SIGNALS > 0
    weft_mbarrier_prepare(TILE_MEMORY, TILE_SIGNALS);
    barrier();
#ifdef TILE_PAIRS
    weft_cluster_barrier();
#endif
#endif
}

// Starts to fill a factor from a batch of matrices, with zeros outside the matrix, or returns false
// and leaves that to the caller. `first` is the first element of their array of uvec4. `shape` is
// the elements of a line, the lines of a matrix, and the pitches of lines and of matrices; each is
// a push constant. `corner` is the factor's first element along its line, that line, and the matrix.
// With `in_common`, under TILE_PAIRS, the other group of the pair makes the very same call.
bool tile_copy_box(const uvec4 factor, const uint signal, const uvec4 first, const uvec4 shape,
                   const uvec3 corner, const bool in_common) {
#if TILE_SIGNALS > 0
    uint matrix = shape.x == 0 || shape.y == 0 ? ~0u : shape.w < TILE_PIECE ? 0 : corner.z;
    return weft_tensor_copy(factor.x, factor.y, factor.z / 8, first, shape.x, shape.y, shape.z, shape.w,
                         TILE_PIECE, uvec3(corner.x / TILE_PIECE, corner.y, matrix),
                         TILE_MEMORY + signal, in_common);
#else
    return false;
#endif
}

bool tile_copy_box(const uvec4 factor, const uint signal, const uvec4 first, const uvec4 shape,
                   const uvec3 corner) {
    return tile_copy_box(factor, signal, first, shape, corner, false);
}

// Closes a signal's batch of boxes, which may be empty.
void tile_signal_commit(const uint signal) {
#if TILE_SIGNALS > 0
    weft_mbarrier_commit(TILE_MEMORY + signal);
#endif
}

// Waits for its latest batch, which had `round` others before it. That needs no barrier().
void tile_signal_wait(const uint signal, const uint round) {
#if TILE_SIGNALS > 0
    weft_mbarrier_wait(TILE_MEMORY + signal, round);
#endif
}
