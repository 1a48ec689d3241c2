#include "kernels/common/op.h"

#include <math.h>
#include <weft/tile.h>

#define HALF_TYPES (WF_TYPE_BIT(WEFT_TYPE_F16) | WF_TYPE_BIT(WEFT_TYPE_BF16))
#define MAX_HEAD_SIZE 128
#define PIECE 16        /* bytes that the kernel reads at once */
#define LEAST_SLICE 256 /* keys */
#define MAX_SLICES 64
#define CPU_SLICE 16384 /* keys; a CPU driver may bound how often an invocation loops */
#define LOG2_E 1.4426950408889634

enum { QUERIES, KEYS, VALUES, RESULTS, ARRAY_COUNT };

typedef struct push {
    uint32_t query_count, key_count, head_size, key_head_pitch, heads_per_key_head;
    int32_t lead;
    float scale;
    uint32_t sign_bits, slice_size;
} push;

typedef struct attention {
    weft_array arrays[ARRAY_COUNT];
    uint64_t heads, key_heads;
    push push;
    weft_tile tile;
    uint32_t width, strips;
    bool shared_queries;
    bool plain;         /* attention_plain.comp runs, for which `tile` gives only m and n */
    uint32_t parts;     /* of that kernel: the invocations for each query */
    uint32_t slices;    /* into which the keys are cut */
    weft_array partial; /* the slices' results, if there are several */
} attention;

static weft_status check_arrays(const weft_array *arrays) {
    static const char *const names[] = {"q", "k", "v", "the output"};
    for (int i = 0; i < ARRAY_COUNT; i++) {
        WF_TRY(wf_check_array(names[i], arrays[i],
                              i == QUERIES ? HALF_TYPES : WF_TYPE_BIT(arrays[QUERIES].type)));
    }
    for (int i = 0; i < RESULTS; i++) {
        WF_TRY(wf_check_apart(names[i], arrays[i], arrays[RESULTS], false));
    }
    WF_TRY(wf_check_length(names[VALUES], arrays[VALUES], wf_length(arrays[KEYS])));
    return wf_check_length(names[RESULTS], arrays[RESULTS], wf_length(arrays[QUERIES]));
}

static weft_status read_options(const wf_op *op, const weft_attention_options *options,
                                attention *a) {
    WF_TRY(WF_CHECK_OPTIONS(options));
    uint64_t size = options->head_size;
    if (size == 0 || size % 8 != 0 || size > MAX_HEAD_SIZE) {
        return wf_fail(size ? WEFT_ERROR_UNSUPPORTED : WEFT_ERROR_INVALID,
                       "head_size must be a multiple of 8, from 8 to %d", MAX_HEAD_SIZE);
    }
    WF_TRY(wf_count_matrices(a->arrays[QUERIES], options->queries, size, &a->heads));
    WF_TRY(wf_count_matrices(a->arrays[KEYS], options->keys, size, &a->key_heads));
    if (a->heads > 0 && options->keys > 0 && (a->key_heads == 0 || a->heads % a->key_heads != 0)) {
        return wf_fail(WEFT_ERROR_INVALID, "q has %llu heads, which is no multiple of k's %llu",
                       (unsigned long long)a->heads, (unsigned long long)a->key_heads);
    }
    if (wf_max(options->queries, options->keys) > wf_piece_length(op, a->arrays, 1) / size) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "one head is larger than a binding of this device");
    }
    double scale = options->scale ? *options->scale : 1 / sqrt((double)size);
    if (!(fabs(scale) < 1e30)) {
        return wf_fail(WEFT_ERROR_INVALID, "the scale must be a number below 1e30");
    }
    a->push = (push){
        .query_count = (uint32_t)options->queries,
        .key_count = (uint32_t)options->keys,
        .head_size = (uint32_t)size,
        .key_head_pitch = (uint32_t)(options->keys * size),
        .heads_per_key_head = (uint32_t)wf_min(a->heads / wf_max(a->key_heads, 1), UINT32_MAX),
        .lead = (int32_t)(options->keys + (options->causal ? 1 - options->queries : 0)),
        .scale = (float)fmax(fabs(scale) * LOG2_E, 1e-37), /* a masked score stays infinite */
        .sign_bits = scale < 0 ? 0x80008000 : 0,
    };
    return WEFT_OK;
}

/* Heads that share their keys and need no mask are treated as one head with all of their queries,
 * so that the keys are read once. */
static void join_heads(const wf_op *op, attention *a) {
    push *p = &a->push;
    uint64_t queries = (uint64_t)p->query_count * p->heads_per_key_head;
    if (p->lead >= (int64_t)p->key_count &&
        queries <= wf_piece_length(op, a->arrays, 1) / p->head_size) {
        p->query_count = (uint32_t)queries;
        p->heads_per_key_head = 1;
        a->heads = a->key_heads;
    }
}

/* Several invocations share a query if one lacks the registers for all of its sums. */
static void plan_plain(const wf_op *op, attention *a) {
    uint64_t parts = op->cpu ? 1 : wf_divide_up(a->push.head_size, op->tiling->attention_sums);
    a->parts = (uint32_t)wf_min(wf_power_of_two_up(parts), 4);
    a->tile = (weft_tile){.m = wf_group_size(op, 64 * a->parts) / a->parts, .n = 16};
}

/* As TILE_MEMORY in attention.comp. Only the mma body has neither padding nor scratch memory. */
static uint32_t shared_size(const attention *a, const wf_attention_tile *tile) {
    uint32_t rows = 2 * tile->stages * tile->keys + (tile->shared_queries ? tile->queries : 0);
    return a->tile.body == WEFT_TILE_MMA ? rows * 2 * a->width
                                         : rows * (2 * a->width + PIECE) + 64 * tile->queries;
}

/* Gives each warp one strip, of at most `queries` in all. */
static void limit_queries(wf_attention_tile *tile, uint32_t queries) {
    if (tile->queries > queries) {
        tile->queries = queries;
        tile->strips = 1;
        tile->stages = (uint32_t)wf_min(tile->stages, 2); /* only two warpgroups need a third */
    }
}

/* Takes the table's tile, and shrinks it to fit the queries, the group and shared memory. */
static void plan(const wf_op *op, attention *a) {
    weft_tile *tile = &a->tile;
    *tile = wf_choose_tile(weft_queue_device(op->queue), op->tiling, a->arrays[QUERIES].type);
    if (tile->body != WEFT_TILE_WARPGROUP &&
        (!(op->features & WEFT_FEATURE_COOPERATIVE_MATRIX) || op->subgroup_size == 1)) {
        tile->body = WEFT_TILE_PLAIN;
    }
    /* Tests give a CPU driver a GPU's schedule, and only they run attention in the plain tile body.
     */
    bool tests_tiles = op->device->type == WEFT_DEVICE_CPU &&
                       op->device->limits.max_shared_size >= 32 << 10 &&
                       op->features & WEFT_FEATURE_COOPERATIVE_MATRIX;
    /* A subgroup of fewer than 32 lacks the registers for a strip of 16 queries. */
    a->plain = op->cpu || tile->lanes < 32 || (tile->body == WEFT_TILE_PLAIN && !tests_tiles);
    if (a->plain) {
        plan_plain(op, a);
        return;
    }
    a->width = a->push.head_size > 64 ? 128 : 64;
    wf_attention_tile chosen = tile->body == WEFT_TILE_PLAIN
                                   ? (wf_attention_tile){64, 64, 2, .strips = 1}
                               : a->width > 64 ? op->tiling->attention_128
                                               : op->tiling->attention_64;
    uint32_t threads = chosen.queries / 16 / chosen.strips * tile->lanes;
    if (a->push.query_count <= 64 || threads > op->max_group_size) {
        limit_queries(&chosen, 64);
    }
    while (chosen.keys > 16 && shared_size(a, &chosen) > op->device->limits.max_shared_size) {
        if (tile->body == WEFT_TILE_MMA && chosen.stages > 1) {
            chosen.stages = 1;
        } else {
            chosen.keys = (uint32_t)wf_round_up(chosen.keys / 2, 16);
        }
    }
    if (!chosen.shared_queries) { /* they pass through the blocks of keys and values */
        limit_queries(&chosen, 2 * chosen.stages * chosen.keys);
    }
    tile->m = chosen.queries;
    tile->n = chosen.keys;
    tile->stages = chosen.stages;
    a->strips = chosen.strips;
    a->shared_queries = chosen.shared_queries;
}

/* Where the queries are too few to fill the device, groups share out the keys too. */
static weft_status slice_keys(wf_op *op, attention *a) {
    push *p = &a->push;
    uint64_t groups = a->heads * wf_divide_up(p->query_count, a->tile.m);
    uint64_t length = a->heads * p->query_count * (p->head_size + 4);
    uint64_t room = wf_piece_length(op, &(weft_array){.type = WEFT_TYPE_F32}, 1) / length;
    uint64_t most = wf_min(wf_min(p->key_count / LEAST_SLICE, MAX_SLICES), room);
    uint64_t fewest = op->cpu ? wf_divide_up(p->key_count, CPU_SLICE) : 1;
    uint64_t wanted = wf_max(wf_min(wf_max(2 * op->compute_units / groups, fewest), most), 1);
    p->slice_size = (uint32_t)wf_round_up(wf_divide_up(p->key_count, wanted), a->tile.n);
    a->slices = (uint32_t)wf_divide_up(p->key_count, p->slice_size);
    return a->slices > 1 ? wf_op_scratch(op, WEFT_TYPE_F32, a->slices * length, &a->partial)
                         : WEFT_OK;
}

static weft_status merge_slices(const wf_op *op, const attention *a, weft_array results) {
    uint32_t quads = (uint32_t)wf_length(results) / 4, row_quads = a->push.head_size / 4;
    const uint32_t sizes[] = {quads / row_quads, row_quads, a->slices};
    const weft_array arrays[] = {a->partial, results};
    wf_launch launch = {
        .file = "attention/attention_merge.comp",
        .group_size = wf_group_size(op, 64),
        .access = WF_WIDE,
        .value_type = WEFT_TYPE_F32,
        .arrays = arrays,
        .array_count = WF_COUNT(arrays),
        .push = sizes,
        .push_size = sizeof sizes,
    };
    return wf_op_launch(op, &launch, weft_grid1(wf_divide_up(quads, launch.group_size)));
}

static weft_status run_heads(const wf_op *op, const attention *a, uint64_t first, uint64_t count) {
    const push *p = &a->push;
    uint64_t query_size = (uint64_t)p->query_count * p->head_size;
    uint64_t key_size = (uint64_t)p->key_count * p->head_size;
    uint64_t first_key = first / p->heads_per_key_head * key_size;
    uint64_t key_length = wf_divide_up(count, p->heads_per_key_head) * key_size;
    weft_array results = wf_part(a->arrays[RESULTS], first * query_size, count * query_size);
    bool sliced = a->slices > 1;
    const weft_array arrays[] = {
        wf_part(a->arrays[QUERIES], first * query_size, count * query_size),
        wf_part(a->arrays[KEYS], first_key, key_length),
        wf_part(a->arrays[VALUES], first_key, key_length),
        sliced ? a->partial : results,
    };
    wf_launch launch = {
        .file = "attention/attention.comp",
        .defines = {{"TILE_BODY", a->tile.body},
                    {"TILE_M", a->tile.m},
                    {"TILE_N", a->tile.n},
                    {"TILE_LANES", a->tile.lanes},
                    {"TILE_STAGES", a->tile.stages},
                    {"STRIPS", a->strips},
                    {"SHARED_QUERIES", a->shared_queries},
                    {"SLICED", sliced},
                    {"WIDTH", a->width},
                    {"BF16", arrays[QUERIES].type == WEFT_TYPE_BF16}},
        .arrays = arrays,
        .array_count = ARRAY_COUNT,
        .push = p,
        .push_size = sizeof *p,
    };
    const wf_launch plain = {
        .file = "attention/attention_plain.comp",
        .defines = {{"TILE_M", a->tile.m},
                    {"TILE_N", a->tile.n},
                    {"SLICED", sliced},
                    {"PARTS", a->parts},
                    {"WIDTH", p->head_size}},
        .group_size = a->tile.m * a->parts,
        .access = WF_WIDE,
        .value_type = WEFT_TYPE_F32,
        .arrays = arrays,
        .array_count = ARRAY_COUNT,
        .push = p,
        .push_size = sizeof *p,
    };
    WF_TRY(wf_op_launch(op, a->plain ? &plain : &launch,
                        weft_grid3(wf_divide_up(p->query_count, a->tile.m), count, a->slices)));
    return sliced ? merge_slices(op, a, results) : WEFT_OK;
}

/* Cuts the heads into dispatches whose arrays fit a binding. Each has either all the query heads of
 * some key heads, or some query heads of one key head. */
static weft_status run_pieces(const wf_op *op, const attention *a) {
    const push *p = &a->push;
    uint64_t rows = wf_piece_length(op, a->arrays, 1) / p->head_size;
    uint64_t group = p->heads_per_key_head;
    uint64_t most = wf_min(rows / p->query_count, rows / p->key_count * group);
    for (uint64_t first = 0, count; first < a->heads; first += count) {
        count = most >= group ? wf_min(most - most % group, a->heads - first)
                              : wf_min(most, group - first % group);
        WF_TRY(run_heads(op, a, first, count));
    }
    return WEFT_OK;
}

static weft_status attend(wf_op *op, attention a, const weft_attention_options *options) {
    if (!options) {
        return wf_fail(WEFT_ERROR_INVALID, "it needs options, which give the sizes");
    }
    WF_TRY(check_arrays(a.arrays));
    WF_TRY(read_options(op, options, &a));
    weft_view out = a.arrays[RESULTS].view;
    if (a.heads == 0 || options->keys == 0) {
        return weft_fill(op->queue, out, 0);
    }
    join_heads(op, &a);
    plan(op, &a);
    if (wf_uses_subgroups(a.tile.body)) {
        op->subgroup_size = a.tile.lanes;
    }
    WF_TRY(slice_keys(op, &a));
    for (int i = 0; i < ARRAY_COUNT; i++) {
        weft_array given = a.arrays[i];
        if (given.view.offset % PIECE != 0) {
            WF_TRY(wf_op_scratch(op, given.type, wf_length(given), &a.arrays[i]));
            WF_TRY(i == RESULTS ? WEFT_OK : weft_copy(op->queue, a.arrays[i].view, given.view));
        }
    }
    WF_TRY(run_pieces(op, &a));
    return out.offset % PIECE != 0 ? weft_copy(op->queue, out, a.arrays[RESULTS].view) : WEFT_OK;
}

weft_status weft_attention(weft_queue *queue, weft_array out, weft_array q, weft_array k,
                           weft_array v, const weft_attention_options *options) {
    wf_op op;
    WF_TRY(wf_op_begin(&op, "attention", queue));
    return wf_op_end(&op, attend(&op, (attention){.arrays = {q, k, v, out}}, options));
}
