/* A least-significant-digit radix sort, with digits of one byte. Each pass counts the digits of
 * every tile, scans the counts, and scatters the keys. That reads the keys twice, but no group ever
 * waits for another. A run is the consecutive tiles that one group counts. */
#include "kernels/sort/sort.h"

#include <inttypes.h>

enum { DIGITS = 256, NO_BYTE = 8, ROW_SIZE = DIGITS * sizeof(uint32_t), RUNS_PER_UNIT = 32 };
/* Up to this many runs, each group adds up their counts itself, which is faster than a scan. */
enum { FEW_RUNS = 128 };
enum { MASK_BITS = 32, MAX_TEAMS = 16, CPU_TILE = 2048 };
enum { LONG_SORT_SIZE = 96 << 10 }; /* bytes of keys for each compute unit */
enum { VOTES = 1, ATOMICS };

/* The bindings of sort_radix.glsl. */
enum { KEYS, SORTED_KEYS, VALUES, SORTED_VALUES, TILE_STARTS, RUN_COUNTS, SEEN, BINDING_COUNT };

typedef struct sort_push {
    wf_key_order order;
    uint32_t count, byte;
    uint32_t run_tiles, first_run, runs;
    uint32_t window_first, window_length;
    uint32_t partner;
} sort_push;

typedef struct sorter {
    wf_op *op;
    uint64_t length;
    bool scanned, rank_by_atomics; /* as in the kernels */
    uint32_t group_size, lanes, items;
    uint64_t tile;
    uint64_t piece_length; /* a whole number of runs */
    weft_array tile_starts, run_counts, run_starts, seen;
    sort_push push;
} sorter;

/* Picks a group of up to `wanted` invocations, and returns the shared memory left for its tile. */
static uint64_t plan_group(sorter *s, uint32_t wanted) {
    const wf_op *op = s->op;
    uint64_t shared = op->device->limits.max_shared_size;
    s->lanes = op->subgroup_size > 1 ? op->subgroup_size : op->cpu ? 1 : MASK_BITS;
    /* Every team needs a row of counters, and two if it is no subgroup. The group needs three. */
    uint64_t team_size = s->lanes > op->subgroup_size ? 2 * ROW_SIZE : ROW_SIZE;
    uint64_t teams = op->cpu ? 1 : wf_min(wf_power_of_two_up(shared) / 4 / team_size, MAX_TEAMS);
    s->group_size = wf_group_size(op, wf_min(wanted, teams * s->lanes));
    return shared - s->group_size / s->lanes * team_size - 3ULL * ROW_SIZE;
}

/* Picks the longest tile that fits shared memory, since its stores coalesce best. */
static void plan_tile(sorter *s, wf_records in) {
    static const wf_knob knobs[] = {{"group_size", {128, 256, 512}},
                                    {"items", {8, 12, 16, 20, 24, 28, 32, 36}},
                                    {"ranking", {VOTES, ATOMICS}},
                                    {0}};
    const wf_op *op = s->op;
    uint64_t widest = wf_words_in(in.keys) == 2 || wf_words_in(in.values) == 2 ? 8 : 4;
    wf_sort_tile tile = widest == 8 ? op->tiling->sort_64 : op->tiling->sort_32;
    if (op->subgroup_size == 1) {
        tile.items_per_thread = (uint32_t)wf_min(tile.items_per_thread, 16);
    } else if (op->tiling->long_sort.group_size &&
               s->length * widest >= (uint64_t)LONG_SORT_SIZE * op->compute_units) {
        tile = op->tiling->long_sort;
    }
    uint32_t choice[] = {tile.group_size, tile.items_per_thread, ATOMICS};
    /* Keys of one size behave alike. */
    wf_op_tuned(op, knobs, wf_words_in(in.keys) == 1 ? WEFT_TYPE_F32 : WEFT_TYPE_F64,
                wf_words_in(in.values), choice);
    s->rank_by_atomics = choice[2] == ATOMICS && op->subgroup_size > 1;
    uint64_t room = wf_min(plan_group(s, choice[0]), op->max_view_size);
    uint64_t group_size = wf_max(s->group_size, 1);
    /* Shorter tiles spread a short array over the device. */
    uint64_t share = wf_power_of_two_up(wf_divide_up(s->length, group_size * op->compute_units));
    /* A CPU's plan keeps a tile in local arrays, of which a GPU may have only 8 KiB. */
    uint64_t cpu_tile = op->device->type == WEFT_DEVICE_CPU ? CPU_TILE : DIGITS;
    uint64_t items = op->cpu ? cpu_tile / group_size : wf_min(choice[1], wf_max(share, 8));
    items = wf_min(items, room / (widest * group_size));
    s->items = (uint32_t)(items > 4 ? items - items % 4 : items);
    s->tile = s->items * group_size;
}

static weft_status plan(sorter *s, wf_records in) {
    wf_op *op = s->op;
    plan_tile(s, in);
    const weft_array arrays[] = {in.keys, in.values};
    uint64_t piece_tiles = wf_piece_length(op, arrays, WF_COUNT(arrays)) / s->tile;
    uint64_t tiles = wf_divide_up(s->length, s->tile);
    uint64_t most_runs = op->max_view_size / ROW_SIZE;
    s->scanned = tiles > 4 * FEW_RUNS;
    uint64_t wanted_runs = s->scanned ? RUNS_PER_UNIT * op->compute_units : FEW_RUNS;
    uint64_t run_tiles = wf_divide_up(tiles, wf_min(wanted_runs, most_runs));
    /* A CPU driver may bound how often an invocation loops. */
    run_tiles = wf_min(run_tiles, op->cpu ? wf_min(piece_tiles, 16) : piece_tiles);
    uint64_t runs = wf_divide_up(tiles, run_tiles);
    if (s->length > UINT32_MAX - s->tile || runs > most_runs) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "%" PRIu64 " keys are over the limit of %" PRIu64,
                       s->length, wf_min(UINT32_MAX - s->tile, most_runs * run_tiles * s->tile));
    }
    s->piece_length = (piece_tiles - piece_tiles % run_tiles) * s->tile;
    s->push.run_tiles = (uint32_t)run_tiles;
    s->push.runs = tiles > 1 ? (uint32_t)runs : 0;
    WF_TRY(wf_op_scratch(op, WEFT_TYPE_U32, tiles * DIGITS, &s->tile_starts));
    WF_TRY(wf_op_scratch(op, WEFT_TYPE_U32, runs * DIGITS, &s->run_counts));
    s->run_starts = s->run_counts;
    if (!s->scanned) {
        return WEFT_OK;
    }
    WF_TRY(wf_op_scratch(op, WEFT_TYPE_U32, runs * DIGITS, &s->run_starts));
    WF_TRY(wf_op_scratch(op, WEFT_TYPE_U32, 2ULL * wf_words_in(in.keys), &s->seen));
    return wf_op_clear(op, s->seen);
}

/* Sets the push constants and the input bindings, and returns the number of tiles. */
static uint64_t select_piece(sorter *s, wf_records from, uint64_t first, weft_array *arrays) {
    s->push.count = (uint32_t)wf_min(s->piece_length, s->length - first);
    s->push.first_run = (uint32_t)(first / s->tile / s->push.run_tiles);
    uint64_t tiles = wf_divide_up(s->push.count, s->tile);
    arrays[KEYS] = wf_words_of(from.keys, first, s->push.count);
    arrays[VALUES] = wf_words_of(from.values, first, s->push.count);
    arrays[TILE_STARTS] = wf_part(s->tile_starts, first / s->tile * DIGITS, tiles * DIGITS);
    return tiles;
}

static weft_status count_digits(sorter *s, wf_records from, wf_launch launch) {
    weft_array arrays[BINDING_COUNT] = {[RUN_COUNTS] = s->run_counts, [SEEN] = s->seen};
    launch.file = "sort/sort_count.comp";
    wf_add_define(&launch, "FIRST", s->scanned && s->push.byte == 0);
    launch.arrays = arrays;
    launch.array_count = BINDING_COUNT;
    for (uint64_t first = 0; first < s->length; first += s->piece_length) {
        uint64_t runs = wf_divide_up(select_piece(s, from, first, arrays), s->push.run_tiles);
        launch.length_passed = first;
        WF_TRY(wf_op_launch(s->op, &launch, weft_grid1(runs)));
    }
    const weft_scan_options options = {.exclusive = true};
    return s->scanned ? weft_scan(s->op->queue, s->run_starts, s->run_counts, &options) : WEFT_OK;
}

/* A key may go anywhere, so each piece of the input is dispatched for each window of the output. */
static weft_status scatter(sorter *s, wf_records to, wf_records from, wf_launch launch) {
    weft_array arrays[BINDING_COUNT] = {[RUN_COUNTS] = s->run_starts, [SEEN] = s->seen};
    bool windowed = s->length > s->piece_length;
    launch.file = "sort/sort_scatter.comp";
    wf_add_define(&launch, "LANES", s->lanes);
    wf_add_define(&launch, "WINDOWED", windowed);
    /* Every window must see the same order. */
    wf_add_define(&launch, "RANK_BY_ATOMICS", s->rank_by_atomics && !windowed);
    launch.arrays = arrays;
    launch.array_count = BINDING_COUNT;
    for (uint64_t first = 0; first < s->length; first += s->piece_length) {
        uint64_t tiles = select_piece(s, from, first, arrays);
        launch.length_passed = first;
        for (uint64_t window = 0; window < s->length; window += s->piece_length) {
            s->push.window_first = (uint32_t)window;
            s->push.window_length = (uint32_t)wf_min(s->piece_length, s->length - window);
            arrays[SORTED_KEYS] = wf_words_of(to.keys, window, s->push.window_length);
            arrays[SORTED_VALUES] = wf_words_of(to.values, window, s->push.window_length);
            WF_TRY(wf_op_launch(s->op, &launch, weft_grid1(tiles)));
        }
    }
    return WEFT_OK;
}

weft_status wf_radix_sort(const wf_sort *sort) {
    sorter s = {.op = sort->op, .length = sort->length, .push.order = sort->order};
    WF_TRY(plan(&s, sort->in));
    /* Passes alternate between the scratch and the output, and the last writes the output. In
     * place, the first must write the scratch, which may take a pass with nothing to sort by. */
    uint32_t passes = (uint32_t)wf_divide_up(sort->order.bit_count, 8);
    passes += passes % 2 == 1 && wf_writes_its_input(sort);
    wf_records ends[2] = {sort->out};
    WF_TRY(passes > 1 ? wf_sort_scratch(sort, &ends[1]) : WEFT_OK);
    wf_launch launch = wf_records_launch(sort);
    wf_add_define(&launch, "UNROLL", !s.op->cpu);
    wf_add_define(&launch, "SCANNED", s.scanned);
    launch.group_size = s.group_size;
    launch.constants[0] = s.items;
    launch.push = &s.push;
    launch.push_size = sizeof s.push;
    wf_records from = sort->in;
    for (; s.push.byte < passes; s.push.byte++) {
        const uint32_t later = passes - 1 - s.push.byte;
        const uint32_t partner = passes - 1 - (later ^ 1);
        s.push.partner = s.push.byte > 0 && partner > 0 ? partner : NO_BYTE;
        if (s.push.runs != 0) {
            WF_TRY(count_digits(&s, from, launch));
        }
        WF_TRY(scatter(&s, ends[later % 2], from, launch));
        from = ends[later % 2];
    }
    return WEFT_OK;
}
