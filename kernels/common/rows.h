/* How rows are shared among teams of invocations: the host's side of rows.glsl. */
#ifndef WEFT_KERNELS_ROWS_H
#define WEFT_KERNELS_ROWS_H

#include "kernels/tensor/tensor.h"

/* Each row is cut into chunks, and each chunk has a team, which walks it a tile at a time. */
typedef struct wf_rows {
    uint64_t count;
    uint64_t length;
    uint64_t limit;     /* of a piece, from wf_piece_length() */
    uint64_t chunk;     /* a power of two up to `limit` if a row is longer than that */
    uint32_t min_lanes; /* of a team on a GPU, if the row has a quad for each */
    uint32_t group_size;
    uint32_t lanes; /* of a team */
    uint32_t quads; /* of a lane in a tile */
    /* Neighbours in memory lie in different rows, so each team is one lane, and neighbouring teams
     * take neighbouring rows. */
    bool across;
} wf_rows;

/* What one dispatch covers: some whole rows, or some chunks of one. */
typedef struct wf_piece {
    uint64_t first, size; /* in elements */
    uint64_t row, column; /* of `first` */
    uint64_t first_team;  /* counted over all rows */
    uint64_t row_count;
    struct wf_rows_push {
        uint32_t teams, length, chunk, chunks;
    } push;
} wf_piece;

/* Gives an array as a matrix with the user's row length, where 0 stands for all of it. */
weft_status wf_rows_of(weft_array in, uint64_t row_length, weft_tensor *matrix);
/* The rows of a tensor whose last `axes` axes make up a row. */
wf_rows wf_rows_in(const weft_tensor *tensor, uint32_t axes);
/* Sets `chunk` and the team for rows that are taken across, with at most `most_chunks` in each. */
void wf_rows_fit_across(const wf_op *op, wf_rows *rows, uint64_t most_chunks);
/* Sets `lanes`, `quads` and `group_size`: the smallest team whose tile holds a chunk with `quads`
 * quads a lane, or else one of `max_lanes`. */
void wf_rows_fit_team(const wf_op *op, wf_rows *rows, uint32_t quads, uint32_t max_lanes,
                      uint32_t group_size);

static inline uint64_t wf_chunks_in_row(const wf_rows *rows) {
    return wf_max(wf_divide_up(rows->length, rows->chunk), 1);
}

/* Moves `piece`, zeroed at first, to the next one. Returns false past the last. */
bool wf_next_piece(const wf_rows *rows, wf_piece *piece);
/* Chooses wide access if the piece's rows and the first `count` of `arrays` are aligned for it. */
wf_access wf_piece_access(const wf_piece *piece, const wf_strided *arrays, size_t count);
/* Sets the launch's group size and its first two constants, and dispatches it. */
weft_status wf_launch_piece(const wf_op *op, const wf_rows *rows, const wf_piece *piece,
                            wf_launch *launch);

#endif
