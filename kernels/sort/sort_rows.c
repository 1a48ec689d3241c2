/* Sorts short rows in shared memory. For the first keys of longer rows, each pass finds those of
 * every run, and these form the shorter rows of the next pass. */
#include "kernels/sort/sort.h"

enum { ITEMS = 8, LEAST_GROUP = 128, LARGEST_GROUP = 512 };
enum { LEAST_SHRINKING = 4 }; /* of a row in one pass; with less, a whole sort is faster */

/* The bindings of sort_rows.comp. */
enum { KEYS, SORTED_KEYS, POSITIONS, SORTED_POSITIONS, BINDING_COUNT };

typedef struct pass {
    wf_key_order order;
    uint32_t runs, row_runs, row_length;
    uint32_t run_bits, kept_bits, stored, is_last;
} pass;

static uint64_t longest_run(const wf_op *op, weft_type type) {
    uint64_t fitting = op->device->limits.max_shared_size / (weft_type_size(type) == 8 ? 12 : 8);
    return wf_min(wf_power_of_two_up(fitting + 1) / 2,
                  (uint64_t)ITEMS * wf_group_size(op, op->cpu ? LEAST_GROUP : LARGEST_GROUP));
}

static uint64_t rows_in_piece(const wf_op *op, const wf_row_sort *s) {
    const weft_array widths[] = {{.type = s->keys.type}, {.type = s->positions.type}};
    return wf_piece_length(op, widths, WF_COUNT(widths)) / s->row_length;
}

bool wf_rows_suit_groups(const wf_op *op, const wf_row_sort *s) {
    uint64_t run = longest_run(op, s->keys.type);
    return rows_in_piece(op, s) > 0 && (s->row_length <= run || s->kept * LEAST_SHRINKING <= run);
}

static uint32_t bits_for(uint64_t count) {
    return (uint32_t)__builtin_ctzll(wf_power_of_two_up(wf_max(count, ITEMS)));
}

/* Smaller groups wait less at their barriers, which counts once there are many of them. */
static uint64_t choose_run(const wf_op *op, const wf_row_sort *s, uint64_t rows, uint64_t length) {
    const uint64_t run = longest_run(op, s->keys.type);
    const bool many = rows * length > 4 * run * op->compute_units;
    return length <= run ? length : many && 4 * s->kept * LEAST_SHRINKING <= run ? run / 2 : run;
}

static weft_status sort_piece(wf_op *op, const wf_row_sort *s, uint64_t rows,
                              const wf_strided *ends) {
    wf_strided arrays[BINDING_COUNT] = {[KEYS] = ends[KEYS]};
    pass p = {s->order, .row_length = (uint32_t)s->row_length, .kept_bits = bits_for(s->kept)};
    wf_launch launch = wf_sort_launch(s->type, s->order);
    launch.file = "sort/sort_rows.comp";
    launch.value_type = wf_common_type(s->keys.type, WEFT_TYPE_U32);
    launch.strided = arrays;
    launch.array_count = BINDING_COUNT;
    launch.push = &p;
    launch.push_size = sizeof p;
    launch.length = s->length;
    while (!p.is_last) {
        p.run_bits = bits_for(choose_run(op, s, rows, p.row_length));
        p.row_runs = (uint32_t)wf_divide_up(p.row_length, 1U << p.run_bits);
        p.runs = (uint32_t)rows * p.row_runs;
        p.is_last = p.row_runs == 1;
        p.stored = (uint32_t)s->kept;
        arrays[SORTED_KEYS] = p.is_last ? ends[SORTED_KEYS] : (wf_strided){0};
        arrays[SORTED_POSITIONS] = p.is_last ? ends[SORTED_POSITIONS] : (wf_strided){0};
        if (!p.is_last) {
            WF_TRY(wf_op_scratch(op, s->keys.type, p.runs * s->kept, &arrays[SORTED_KEYS].array));
            WF_TRY(wf_op_scratch(op, WEFT_TYPE_U32, p.runs * s->kept,
                                 &arrays[SORTED_POSITIONS].array));
        }
        launch.group_size = wf_group_size(op, wf_max((1U << p.run_bits) / ITEMS, LEAST_GROUP));
        const uint32_t runs_in_tile = ITEMS * launch.group_size >> p.run_bits;
        WF_TRY(wf_op_launch(op, &launch, weft_grid1(wf_divide_up(p.runs, runs_in_tile))));
        arrays[KEYS] = arrays[SORTED_KEYS];
        arrays[POSITIONS] = arrays[SORTED_POSITIONS];
        p.row_length = p.row_runs * p.stored;
        launch.length = (weft_view){0};
    }
    return WEFT_OK;
}

static wf_strided rows_of(const weft_tensor *tensor, uint64_t first, uint64_t count) {
    const uint64_t length = tensor->buffer ? tensor->shape[tensor->rank - 1] : 0;
    return wf_strided_part(wf_strided_of(tensor), first * length, count * length);
}

weft_status wf_sort_in_groups(wf_op *op, wf_row_sort *s) {
    WF_TRY(wf_keep_apart(op, &s->keys, &s->out, false));
    WF_TRY(wf_keep_apart(op, &s->keys, &s->positions, false));
    WF_TRY(wf_stage_input(op, &s->keys, WF_STRIDED_FORM));
    WF_TRY(wf_stage_output(op, &s->out, WF_STRIDED_FORM, false));
    WF_TRY(wf_stage_output(op, &s->positions, WF_STRIDED_FORM, false));
    const uint64_t most = rows_in_piece(op, s);
    const size_t kept_scratch = op->scratch_count;
    op->subgroup_size = 1;
    for (uint64_t first = 0; first < s->rows; first += most) {
        const uint64_t rows = wf_min(most, s->rows - first);
        const wf_strided ends[] = {[KEYS] = rows_of(&s->keys, first, rows),
                                   [SORTED_KEYS] = rows_of(&s->out, first, rows),
                                   [SORTED_POSITIONS] = rows_of(&s->positions, first, rows)};
        WF_TRY(sort_piece(op, s, rows, ends));
        wf_op_release_scratch(op, kept_scratch);
    }
    return WEFT_OK;
}
