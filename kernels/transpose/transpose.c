#include "kernels/transpose/transpose.h"

#define MAX_QUADS 8
#define SECTOR_SIZE 32
#define ANY_BUT_BYTES                                                                              \
    (WF_ALL_TYPES & ~(WF_TYPE_BIT(WEFT_TYPE_I8) | WF_TYPE_BIT(WEFT_TYPE_U8) |                      \
                      WF_TYPE_BIT(WEFT_TYPE_BOOL8) | WF_TYPE_BIT(WEFT_TYPE_C128)))

/* The arrays are seen as u16 or u32, with `parts` of those in an element. */
typedef struct transposition {
    weft_array in, out;
    uint64_t rows, columns, parts;
    uint32_t tile_rows, tile_columns, group_size;
    uint32_t sector; /* as in the kernel */
} transposition;

/* A rectangle of the input, in each of several matrices. */
typedef struct piece {
    uint64_t matrix, row, column;
    uint64_t matrices, rows, columns;
} piece;

static uint32_t tile_side(uint64_t extent, uint64_t most) {
    return (uint32_t)wf_max(wf_min(wf_power_of_two_up(extent), most), 4);
}

/* Returns how many rows above its own a tile reads; see SECTOR in the kernel. */
static uint64_t halo_of(const transposition *t) {
    return t->sector == 1 ? 0 : t->sector / t->parts;
}

static void plan(const wf_op *op, transposition *t, weft_type type) {
    static const wf_knob knobs[] = {{"group_size", {64, 128, 256, 512, 1024}},
                                    {"tile_rows", {16, 32, 64, 128}},
                                    {"tile_columns", {16, 32, 64, 128}},
                                    {0}};
    uint64_t value_size = weft_type_size(t->in.type);
    bool splits_sectors = (t->out.view.offset | t->rows * t->parts * value_size) % SECTOR_SIZE != 0;
    /* An unaligned row wastes part of a sector at each end, so such tiles are made larger. */
    bool ragged = !op->cpu && (splits_sectors || t->columns % 8 != 0);
    bool halves = !op->cpu && value_size == 2;
    uint32_t choice[] = {64, 32, op->cpu ? 32 : 64};
    if (ragged || halves) {
        choice[0] = ragged ? 256 : 128;
        choice[1] = ragged && halves ? 128 : 64;
    }
    wf_op_tuned(op, knobs, type, ragged, choice);
    uint64_t group_size = wf_group_size(op, choice[0]);
    uint64_t area = wf_min(choice[1] * choice[2], 4 * MAX_QUADS * group_size / t->parts);
    do {
        /* If the matrix is narrower than the tile, the tile grows along the other axis. */
        t->tile_columns = tile_side(t->columns, wf_min(choice[2], area / 4));
        t->tile_rows = tile_side(t->rows, area / t->tile_columns);
        t->tile_columns = tile_side(t->columns, area / t->tile_rows);
        uint32_t sector = (uint32_t)(SECTOR_SIZE / value_size);
        bool tall = t->rows > t->tile_rows && t->tile_rows * t->parts >= 4 * sector;
        t->sector = !op->cpu && splits_sectors && tall ? sector : 1;
        area /= 2;
    } while ((t->tile_rows + halo_of(t)) * (t->tile_columns * t->parts * value_size + 4) >
             op->device->limits.max_shared_size);
    t->group_size =
        wf_group_size(op, wf_min(group_size, t->tile_rows * t->tile_columns * t->parts / 4));
}

static weft_status transpose_piece(const wf_op *op, const transposition *t, const piece *p) {
    uint64_t size = t->rows * t->columns;
    uint64_t earlier = (p->matrices - 1) * size;
    const weft_array arrays[] = {
        wf_part(t->in, (p->matrix * size + p->row * t->columns + p->column) * t->parts,
                (earlier + (p->rows - 1) * t->columns + p->columns) * t->parts),
        wf_part(t->out, (p->matrix * size + p->column * t->rows + p->row) * t->parts,
                (earlier + (p->columns - 1) * t->rows + p->rows) * t->parts),
    };
    /* A pitch can exceed 32 bits only if the piece has a single row, which never uses it. */
    const uint32_t push[] = {(uint32_t)p->rows,
                             (uint32_t)p->columns,
                             (uint32_t)(t->columns * t->parts),
                             (uint32_t)(t->rows * t->parts),
                             (uint32_t)(size * t->parts),
                             (uint32_t)(arrays[1].view.offset / weft_type_size(t->out.type))};
    bool wide = (t->rows | t->columns | p->rows | p->columns) * t->parts % 4 == 0 &&
                wf_is_aligned(arrays[0]) && wf_is_aligned(arrays[1]);
    wf_launch launch = {
        .file = "transpose/transpose.comp",
        .defines = {{"THIN", !op->cpu && !wide && p->rows == t->rows && t->rows <= t->tile_rows &&
                                 t->rows * t->parts < 32}},
        .group_size = t->group_size,
        .constants = {t->tile_rows, t->tile_columns, (uint32_t)t->parts, t->sector},
        .access = wide ? WF_WIDE : WF_NARROW,
        .value_type = WEFT_TYPE_U32,
        .arrays = arrays,
        .array_count = WF_COUNT(arrays),
        .push = push,
        .push_size = sizeof push,
    };
    uint64_t tiles = wf_divide_up(p->rows + halo_of(t), t->tile_rows) *
                     wf_divide_up(p->columns, t->tile_columns);
    return wf_op_launch(op, &launch, weft_grid1(p->matrices * tiles));
}

/* How many lines of `length` fit a binding: a multiple of 8 if it can be, to keep alignment. */
static uint64_t lines_in(uint64_t limit, uint64_t length) {
    uint64_t fit = wf_max(limit / length, 1);
    return fit > 8 ? fit - fit % 8 : fit;
}

/* A piece binds a band of the input's rows and a band of the output's. */
static weft_status transpose_pieces(const wf_op *op, const transposition *t, uint64_t matrices) {
    uint64_t limit = wf_piece_length(op, &t->in, 1) / t->parts;
    bool whole = t->rows * t->columns <= limit;
    uint64_t batch = lines_in(limit, t->rows * t->columns);
    uint64_t rows = whole ? t->rows : lines_in(limit, t->columns);
    uint64_t columns = whole ? t->columns : lines_in(limit, t->rows);
    for (piece p = {0}; p.matrix < matrices; p.matrix += batch) {
        p.matrices = wf_min(batch, matrices - p.matrix);
        for (p.row = 0; p.row < t->rows; p.row += rows) {
            p.rows = wf_min(rows, t->rows - p.row);
            for (p.column = 0; p.column < t->columns; p.column += columns) {
                p.columns = wf_min(columns, t->columns - p.column);
                WF_TRY(transpose_piece(op, t, &p));
            }
        }
    }
    return WEFT_OK;
}

weft_status wf_transpose(const wf_op *op, weft_array out, weft_array in, uint64_t rows,
                         uint64_t columns) {
    WF_TRY(wf_check_array("the input", in, ANY_BUT_BYTES));
    WF_TRY(wf_check_array("the output", out, WF_TYPE_BIT(in.type)));
    WF_TRY(wf_check_length("the output", out, wf_length(in)));
    WF_TRY(wf_check_apart("the input", in, out, false));
    uint64_t matrices = 0;
    WF_TRY(wf_count_matrices(in, rows, columns, &matrices));
    if (matrices == 0 || rows == 1 || columns == 1) {
        return weft_copy(op->queue, out.view, in.view);
    }
    size_t size = weft_type_size(in.type);
    weft_type part = size == 2 ? WEFT_TYPE_U16 : WEFT_TYPE_U32;
    transposition t = {
        .in = weft_array_of(in.view, part),
        .out = weft_array_of(out.view, part),
        .rows = rows,
        .columns = columns,
        .parts = size == 8 ? 2 : 1,
    };
    plan(op, &t, size == 2 ? WEFT_TYPE_F16 : size == 4 ? WEFT_TYPE_F32 : WEFT_TYPE_F64);
    return transpose_pieces(op, &t, matrices);
}

weft_status weft_transpose(weft_queue *queue, weft_array out, weft_array in, uint64_t rows,
                           uint64_t columns) {
    wf_op op;
    WF_TRY(wf_op_begin(&op, "transpose", queue));
    return wf_op_end(&op, wf_transpose(&op, out, in, rows, columns));
}
