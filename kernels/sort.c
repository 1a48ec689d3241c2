/* A radix sort, a byte a pass from the lowest. Each pass counts the digits of every tile, scans the
 * counts, and scatters. That reads the keys twice, but no group ever waits for another. */
#include "kernels/op.h"

#include <inttypes.h>

#define KEY_TYPES                                                                                  \
    (WF_TYPE_BIT(WEFT_TYPE_U32) | WF_TYPE_BIT(WEFT_TYPE_I32) | WF_TYPE_BIT(WEFT_TYPE_F32) |        \
     WF_TYPE_BIT(WEFT_TYPE_U64) | WF_TYPE_BIT(WEFT_TYPE_I64) | WF_TYPE_BIT(WEFT_TYPE_F64))
#define FLOAT_KEY_TYPES (KEY_TYPES & WF_FLOAT_TYPES)
#define UNSIGNED_KEY_TYPES (WF_TYPE_BIT(WEFT_TYPE_U32) | WF_TYPE_BIT(WEFT_TYPE_U64))

enum { DIGITS = 256, ROW_SIZE = DIGITS * sizeof(uint32_t), RUNS_PER_UNIT = 32, MAX_UNROLLED = 64 };

/* The bindings of sort_scatter.comp; sort_count.comp has the first three. */
enum { KEYS, TILE_STARTS, RUN_STARTS, SORTED_KEYS, VALUES, SORTED_VALUES, BINDING_COUNT };

typedef struct sort_push {
    uint32_t last_key[2];
    uint32_t count, shift, flip, float_flip;
    uint32_t run_tiles, first_run, runs;
    uint32_t window_first, window_length;
} sort_push;

typedef struct records {
    weft_array keys;
    weft_array values; /* absent if it has no buffer */
} records;

typedef struct sorter {
    wf_op *op;
    uint64_t length;
    bool descending;
    uint32_t group_size, items;
    uint64_t tile;
    uint64_t piece_length; /* a whole number of runs */
    weft_array tile_starts, run_counts, run_starts;
    sort_push push;
} sorter;

static uint32_t words_in(weft_array array) {
    return array.view.buffer ? (uint32_t)weft_type_size(array.type) / 4 : 0;
}

static weft_array words_of(weft_array array, uint64_t first, uint64_t count) {
    return weft_array_of(wf_part(array, first, count).view, WEFT_TYPE_U32);
}

/* The longest tile that shared memory takes: longer blocks of equal digits are written faster. */
static void plan_tile(sorter *s, records in) {
    static const wf_knob knobs[] = {
        {"group_size", {128, 256, 512}}, {"items", {8, 12, 16, 20, 24, 28, 32, 36}}, {0}};
    const wf_op *op = s->op;
    uint64_t widest = 4 * wf_max(words_in(in.keys), words_in(in.values));
    uint32_t choice[] = {256, widest == 8 || words_in(in.values) ? 16 : 32};
    /* Keys of one size behave alike. */
    wf_op_tuned(op, knobs, words_in(in.keys) == 1 ? WEFT_TYPE_F32 : WEFT_TYPE_F64,
                words_in(in.values), choice);
    /* Every subgroup needs a row of counters. */
    s->group_size = wf_group_size(op, op->cpu ? 1 : wf_min(choice[0], 16 * op->subgroup_size));
    uint64_t rows = s->group_size / op->subgroup_size + 2;
    uint64_t room = wf_min(op->device->limits.max_shared_size - rows * ROW_SIZE, op->max_view_size);
    uint64_t items = op->cpu ? 2048 / s->group_size : wf_max(choice[1], DIGITS / s->group_size);
    if (!op->cpu && s->length < items * s->group_size * op->compute_units) {
        items = wf_min(items, wf_max(8, DIGITS / s->group_size));
    }
    s->items = (uint32_t)wf_min(items, room / (widest * s->group_size));
    s->tile = (uint64_t)s->items * s->group_size;
}

static weft_status plan(sorter *s, records in) {
    wf_op *op = s->op;
    plan_tile(s, in);
    const weft_array arrays[] = {in.keys, in.values};
    uint64_t piece_tiles = wf_piece_length(op, arrays, WF_COUNT(arrays)) / s->tile;
    uint64_t tiles = wf_divide_up(s->length, s->tile);
    uint64_t most_runs = op->max_view_size / ROW_SIZE;
    uint64_t run_tiles = wf_divide_up(tiles, wf_min(RUNS_PER_UNIT * op->compute_units, most_runs));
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
    return wf_op_scratch(op, WEFT_TYPE_U32, runs * DIGITS, &s->run_starts);
}

/* Keys are sorted as unsigned numbers, once some of their bits are inverted. */
static void choose_digit(sorter *s, weft_type type, unsigned byte) {
    unsigned bytes = (unsigned)weft_type_size(type);
    uint32_t sign = WF_TYPE_BIT(type) & UNSIGNED_KEY_TYPES ? 0 : 0x80;
    uint32_t reversal = s->descending ? UINT32_MAX : 0;
    s->push.shift = byte % 4 * 8;
    s->push.flip = (byte == bytes - 1 ? sign : 0) ^ (reversal & 0xff);
    s->push.float_flip = byte / 4 == bytes / 4 - 1 ? INT32_MAX : UINT32_MAX;
    /* The least float has all its bits set. */
    bool floats = WF_TYPE_BIT(type) & FLOAT_KEY_TYPES;
    uint32_t low = floats ? UINT32_MAX : ~reversal;
    uint32_t top = floats && s->descending ? UINT32_MAX : low ^ sign << 24;
    s->push.last_key[0] = bytes == 4 ? top : low;
    s->push.last_key[1] = top;
}

/* Sets the push constants and the input bindings, and returns the number of tiles. */
static uint64_t select_piece(sorter *s, records from, uint64_t first, weft_array *arrays) {
    s->push.count = (uint32_t)wf_min(s->piece_length, s->length - first);
    s->push.first_run = (uint32_t)(first / s->tile / s->push.run_tiles);
    uint64_t tiles = wf_divide_up(s->push.count, s->tile);
    arrays[KEYS] = words_of(from.keys, first, s->push.count);
    arrays[VALUES] = words_of(from.values, first, s->push.count);
    arrays[TILE_STARTS] = wf_part(s->tile_starts, first / s->tile * DIGITS, tiles * DIGITS);
    return tiles;
}

static weft_status count_digits(sorter *s, records from, wf_launch launch) {
    weft_array arrays[BINDING_COUNT] = {[RUN_STARTS] = s->run_counts};
    launch.file = "sort_count.comp";
    launch.arrays = arrays;
    launch.array_count = RUN_STARTS + 1;
    for (uint64_t first = 0; first < s->length; first += s->piece_length) {
        uint64_t runs = wf_divide_up(select_piece(s, from, first, arrays), s->push.run_tiles);
        WF_TRY(wf_op_launch(s->op, &launch, weft_grid1(runs)));
    }
    return weft_scan(s->op->queue, s->run_starts, s->run_counts,
                     &(weft_scan_options){.exclusive = true});
}

/* A key may go anywhere, so each piece of the input meets each window of the output. */
static weft_status scatter(sorter *s, records to, records from, wf_launch launch) {
    weft_array arrays[BINDING_COUNT] = {[RUN_STARTS] = s->run_starts};
    launch.file = "sort_scatter.comp";
    launch.arrays = arrays;
    launch.array_count = BINDING_COUNT;
    for (uint64_t first = 0; first < s->length; first += s->piece_length) {
        uint64_t tiles = select_piece(s, from, first, arrays);
        for (uint64_t window = 0; window < s->length; window += s->piece_length) {
            s->push.window_first = (uint32_t)window;
            s->push.window_length = (uint32_t)wf_min(s->piece_length, s->length - window);
            arrays[SORTED_KEYS] = words_of(to.keys, window, s->push.window_length);
            arrays[SORTED_VALUES] = words_of(to.values, window, s->push.window_length);
            WF_TRY(wf_op_launch(s->op, &launch, weft_grid1(tiles)));
        }
    }
    return WEFT_OK;
}

static weft_status run_pass(sorter *s, records to, records from, unsigned byte) {
    choose_digit(s, from.keys.type, byte);
    wf_launch launch = {
        .defines = {{"KEY_WORDS", words_in(from.keys)},
                    {"FLOATS", (WF_TYPE_BIT(from.keys.type) & FLOAT_KEY_TYPES) != 0},
                    {"HIGH", byte >= 4},
                    {"UNROLL", s->items <= MAX_UNROLLED && !s->op->cpu}},
        .group_size = s->group_size,
        .constants = {s->items},
        .value_type = WEFT_TYPE_U32,
        .push = &s->push,
        .push_size = sizeof s->push,
    };
    if (s->push.runs != 0) {
        WF_TRY(count_digits(s, from, launch));
    }
    /* Equal keys with no values cannot be told apart, so the first pass need keep no order. */
    launch.defines[4] = (wf_define){"STABLE", byte > 0 || words_in(from.values) || s->op->cpu};
    launch.defines[5] = (wf_define){"VALUE_WORDS", words_in(from.values)};
    launch.defines[6] = (wf_define){"WINDOWED", s->length > s->piece_length};
    return scatter(s, to, from, launch);
}

static weft_status check_records(records out, records in) {
    WF_TRY(wf_check_array("the array of keys", in.keys, KEY_TYPES));
    WF_TRY(wf_check_array("the output", out.keys, WF_TYPE_BIT(in.keys.type)));
    WF_TRY(wf_check_length("the output", out.keys, wf_length(in.keys)));
    WF_TRY(wf_check_apart("the array of keys", in.keys, out.keys, true));
    if (!in.values.view.buffer && !out.values.view.buffer) {
        return WEFT_OK;
    }
    WF_TRY(wf_check_array("values", in.values, KEY_TYPES));
    WF_TRY(wf_check_array("values_out", out.values, WF_TYPE_BIT(in.values.type)));
    WF_TRY(wf_check_length("values", in.values, wf_length(in.keys)));
    WF_TRY(wf_check_length("values_out", out.values, wf_length(in.keys)));
    WF_TRY(wf_check_apart("values", in.values, out.values, true));
    /* All input is read before any output is written, so only the outputs can clash. */
    return wf_check_apart("values_out", out.values, out.keys, false);
}

static weft_status sort(wf_op *op, weft_array out, weft_array keys,
                        const weft_sort_options *options) {
    WF_TRY(WF_CHECK_OPTIONS(options));
    records from = {keys, options->values};
    records ends[2] = {[1] = {out, options->values_out}};
    WF_TRY(check_records(ends[1], from));
    sorter s = {.op = op, .length = wf_length(keys), .descending = options->descending};
    if (s.length == 0) {
        return WEFT_OK;
    }
    WF_TRY(plan(&s, from));
    WF_TRY(wf_op_scratch(op, keys.type, s.length, &ends[0].keys));
    if (words_in(from.values)) {
        WF_TRY(wf_op_scratch(op, from.values.type, s.length, &ends[0].values));
    }
    /* An even number of passes, to and fro, ends in the output. */
    for (unsigned byte = 0; byte < weft_type_size(keys.type); byte++) {
        WF_TRY(run_pass(&s, ends[byte % 2], from, byte));
        from = ends[byte % 2];
    }
    return WEFT_OK;
}

weft_status weft_sort(weft_queue *queue, weft_array out, weft_array keys,
                      const weft_sort_options *options) {
    static const weft_sort_options defaults;
    wf_op op;
    WF_TRY(wf_op_begin(&op, "sort", queue));
    return wf_op_end(&op, sort(&op, out, keys, options ? options : &defaults));
}
