#include "kernels/transpose/transpose.h"

#define BAND 64 /* rows of tiles */
#define MAX_QUADS 8
#define SECTOR_SIZE 32
#define ANY_BUT_BYTES                                                                              \
    (WF_ALL_TYPES & ~(WF_TYPE_BIT(WEFT_TYPE_I8) | WF_TYPE_BIT(WEFT_TYPE_U8) |                      \
                      WF_TYPE_BIT(WEFT_TYPE_BOOL8) | WF_TYPE_BIT(WEFT_TYPE_C128)))

/* The arrays are seen as u16 or u32, with `parts` of those in an element. */
typedef struct transposition {
    weft_array in, out;
    uint64_t rows, columns, parts;
    uint64_t in_pitch, out_pitch; /* between stored lines, in elements */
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

static void plan(const wf_op *op, transposition *t) {
    static const wf_knob knobs[] = {{"group_size", {64, 128, 256, 512, 1024}},
                                    {"tile_rows", {16, 32, 64, 128}},
                                    {"tile_columns", {16, 32, 64, 128}},
                                    {0}};
    const size_t size = weft_type_size(t->in.type);
    const weft_type type = size == 2 ? WEFT_TYPE_F16 : size == 4 ? WEFT_TYPE_F32 : WEFT_TYPE_F64;
    t->in.type = t->out.type = size == 2 ? WEFT_TYPE_U16 : WEFT_TYPE_U32;
    t->parts = size == 8 ? 2 : 1;
    uint64_t value_size = size / t->parts;
    bool splits_sectors =
        (t->out.view.offset | t->out_pitch * t->parts * value_size) % SECTOR_SIZE != 0;
    /* An unaligned row wastes part of a sector at each end, so such tiles are made larger. */
    bool ragged = !op->cpu && (splits_sectors || t->in_pitch % 8 != 0);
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

static bool starts_on_quads(const wf_layout *starts) {
    uint32_t bits = starts->base;
    for (uint32_t axis = 0; axis < starts->rank; axis++) {
        bits |= (uint32_t)starts->strides[axis];
    }
    return bits % 4 == 0;
}

/* `arrays` are the kernel's four bindings. */
static weft_status launch_piece(const wf_op *op, const transposition *t, const piece *p,
                                const wf_strided *arrays) {
    /* A pitch can exceed 32 bits only if the piece has a single row, which never uses it. */
    const uint32_t push[] = {(uint32_t)p->rows, (uint32_t)p->columns,
                             (uint32_t)(t->in_pitch * t->parts),
                             (uint32_t)(t->out_pitch * t->parts),
                             (uint32_t)(arrays[1].array.view.offset / weft_type_size(t->out.type))};
    bool wide = (t->in_pitch | t->out_pitch | p->rows | p->columns) * t->parts % 4 == 0;
    for (size_t i = 0; i < 2; i++) {
        wide &= wf_is_aligned(arrays[i].array) && starts_on_quads(&arrays[2 + i].layout);
    }
    wf_launch launch = {
        .file = "transpose/transpose.comp",
        .defines = {{"THIN", !op->cpu && !wide && p->rows == t->out_pitch &&
                                 t->rows <= t->tile_rows && t->rows * t->parts < 32}},
        .group_size = t->group_size,
        .constants = {t->tile_rows, t->tile_columns, (uint32_t)t->parts, t->sector,
                      op->features & WEFT_FEATURE_SMALL_PAGES ? BAND : 0},
        .access = wide ? WF_WIDE : WF_NARROW,
        .value_type = WEFT_TYPE_U32,
        .strided = arrays,
        .array_count = 4,
        .push = push,
        .push_size = sizeof push,
    };
    uint64_t tiles = wf_divide_up(p->rows + halo_of(t), t->tile_rows) *
                     wf_divide_up(p->columns, t->tile_columns);
    return wf_op_launch(op, &launch, weft_grid1(p->matrices * tiles));
}

static weft_status transpose_piece(const wf_op *op, const transposition *t, const piece *p) {
    uint64_t size = t->rows * t->columns;
    uint64_t earlier = (p->matrices - 1) * size;
    const wf_layout starts = {.rank = 1, .strides = {(int32_t)(size * t->parts)}};
    const wf_strided arrays[] = {
        {.array = wf_part(t->in, (p->matrix * size + p->row * t->columns + p->column) * t->parts,
                          (earlier + (p->rows - 1) * t->columns + p->columns) * t->parts)},
        {.array = wf_part(t->out, (p->matrix * size + p->column * t->rows + p->row) * t->parts,
                          (earlier + (p->columns - 1) * t->rows + p->rows) * t->parts)},
        {.layout = starts},
        {.layout = starts},
    };
    return launch_piece(op, t, p, arrays);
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
    transposition t = {in, out, rows, columns, .in_pitch = columns, .out_pitch = rows};
    plan(op, &t);
    return transpose_pieces(op, &t, matrices);
}

static wf_strided starts_of(weft_tensor tensor, uint64_t parts) {
    tensor.offset = wf_reach_of(&tensor).below * parts;
    tensor.buffer = NULL;
    tensor.rank--;
    tensor.shape[tensor.rank - 1] = 1;
    for (uint32_t axis = 0; axis < tensor.rank; axis++) {
        tensor.strides[axis] *= (int64_t)parts;
    }
    return wf_strided_of(&tensor);
}

weft_status wf_transpose_strided(const wf_op *op, const weft_tensor *out, const weft_tensor *in) {
    const uint32_t last = in->rank - 1;
    transposition t = {wf_array_of(in),
                       wf_array_of(out),
                       in->shape[last],
                       in->shape[last - 1],
                       .in_pitch = (uint64_t)in->strides[last],
                       .out_pitch = (uint64_t)out->strides[last - 1]};
    plan(op, &t);
    const wf_strided arrays[] = {
        {.array = t.in}, {.array = t.out}, starts_of(*in, t.parts), starts_of(*out, t.parts)};
    const piece all = {.matrices = wf_count(in) / (t.rows * t.columns), t.rows, t.columns};
    return launch_piece(op, &t, &all, arrays);
}

weft_status weft_transpose(weft_queue *queue, weft_array out, weft_array in, uint64_t rows,
                           uint64_t columns) {
    wf_op op;
    WF_TRY(wf_op_begin(&op, "transpose", queue));
    return wf_op_end(&op, wf_transpose(&op, out, in, rows, columns));
}
