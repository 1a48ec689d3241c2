#include "kernels/common/rows.h"

#include <inttypes.h>

weft_status wf_rows_of(weft_array in, uint64_t row_length, weft_tensor *matrix) {
    uint64_t total = wf_length(in);
    if (row_length != 0 && total % row_length != 0) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the input's %" PRIu64 " elements are no whole number of rows of %" PRIu64,
                       total, row_length);
    }
    *matrix = weft_tensor_of(
        in.view, in.type,
        WEFT_SHAPE(row_length ? total / row_length : 1, row_length ? row_length : total));
    return WEFT_OK;
}

enum { LEAST_ROWS_ACROSS = 16, LANES_PER_UNIT = 2048 };

/* The distance between neighbours along the innermost of some axes that has more than one index. */
static uint64_t step_along(const weft_tensor *tensor, uint32_t first, uint32_t end) {
    while (end > first && tensor->shape[end - 1] == 1) {
        end--;
    }
    return end > first ? wf_stride_size(tensor, end - 1) : 0;
}

wf_rows wf_rows_in(const weft_tensor *tensor, uint32_t axes) {
    const uint32_t kept = tensor->rank - axes;
    wf_rows rows = {.count = 1, .length = 1};
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        *(axis < kept ? &rows.count : &rows.length) *= tensor->shape[axis];
    }
    uint64_t between_rows = step_along(tensor, 0, kept);
    rows.across = rows.count >= LEAST_ROWS_ACROSS && between_rows != 0 &&
                  between_rows < step_along(tensor, kept, tensor->rank);
    return rows;
}

void wf_rows_fit_across(const wf_op *op, wf_rows *rows, uint64_t most_chunks) {
    const uint64_t longest =
        op->cpu ? 4096 : 16384; /* for precision, and for drivers that limit loops */
    uint64_t share =
        rows->count * rows->length / ((op->cpu ? 64ULL : LANES_PER_UNIT) * op->compute_units);
    share = wf_max(wf_min(wf_max(share, 64), longest), wf_divide_up(rows->length, most_chunks));
    rows->chunk = wf_min(wf_power_of_two_up(share), rows->limit);
    rows->min_lanes = 1;
    wf_rows_fit_team(op, rows, 4, 1, op->cpu ? 32 : 128);
}

void wf_rows_fit_team(const wf_op *op, wf_rows *rows, uint32_t quads, uint32_t max_lanes,
                      uint32_t group_size) {
    uint64_t needed = wf_max(wf_divide_up(wf_min(rows->chunk, rows->length), 4), 1);
    uint64_t lanes = wf_power_of_two_up(wf_divide_up(needed, quads));
    if (!op->cpu) {
        lanes = wf_max(lanes, wf_min(wf_power_of_two_up(needed), rows->min_lanes));
    }
    rows->lanes = (uint32_t)wf_max(wf_min(lanes, wf_min(max_lanes, op->max_group_size)), 1);
    rows->quads = (uint32_t)wf_min(wf_divide_up(needed, rows->lanes), quads);
    rows->group_size = wf_group_size(op, wf_max(group_size, rows->lanes));
}

bool wf_next_piece(const wf_rows *rows, wf_piece *piece) {
    piece->column += piece->push.length;
    if (piece->column >= rows->length) {
        piece->column = 0;
        piece->row += piece->row_count;
    }
    if (piece->row >= rows->count) {
        return false;
    }
    uint64_t length = wf_min(rows->length - piece->column, rows->limit);
    uint64_t fit = wf_max(rows->limit / wf_max(rows->length, 1), 1);
    /* With a multiple of 8 rows, the next piece is as well aligned as this one. */
    piece->row_count = wf_min(fit > 8 ? fit - fit % 8 : fit, rows->count - piece->row);
    piece->first = piece->row * rows->length + piece->column;
    piece->size = piece->row_count * length;
    piece->first_team = piece->row * wf_chunks_in_row(rows) + piece->column / rows->chunk;
    uint64_t chunks = wf_max(wf_divide_up(length, rows->chunk), 1);
    piece->push = (struct wf_rows_push){(uint32_t)(piece->row_count * chunks), (uint32_t)length,
                                        (uint32_t)rows->chunk, (uint32_t)chunks};
    return true;
}

wf_access wf_piece_access(const wf_piece *piece, const wf_strided *arrays, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (arrays[i].array.view.buffer && !wf_has_quads(&arrays[i])) {
            return WF_NARROW;
        }
    }
    if (piece->push.length % 4 == 0) {
        return WF_WIDE;
    }
    return piece->row_count == 1 ? WF_WIDE_RAGGED : WF_NARROW;
}

weft_status wf_launch_piece(const wf_op *op, const wf_rows *rows, const wf_piece *piece,
                            wf_launch *launch) {
    wf_add_define(launch, "ACROSS", rows->across);
    launch->length_passed = piece->first;
    launch->group_size = rows->group_size;
    launch->constants[0] = rows->lanes;
    launch->constants[1] = rows->quads;
    uint64_t groups = wf_divide_up(piece->push.teams, rows->group_size / rows->lanes);
    return wf_op_launch(op, launch, weft_grid1(groups));
}
