/* Chooses an attention's kernel, its tile and its slices, and dispatches them. */
#include "kernels/attention/attention.h"

#include "base/architecture.h"

#include <math.h>
#include <weft/tile.h>

#define PIECE 16        /* bytes by which the cooperative bodies pad a row */
#define LEAST_SLICE 256 /* keys, where a group has many rows */
#define MAX_SLICES 64
#define CPU_SLICE 4096   /* keys; a CPU driver may bound how often an invocation loops */
#define MERGED_AT_ONCE 4 /* slices, by one invocation of attention_merge.comp */
#define LOG2_E 1.4426950408889634

/* As in operands.glsl. */
typedef struct push {
    uint32_t row_count, key_count, head_size, key_heads, shared_heads, all_key_heads;
    uint32_t queries_left, causal, window;
    float scale;
    uint32_t slice_count;
    uint32_t pitches[WF_RESULTS + 1][3], bias_pitches[4];
    uint32_t count_pitch, table_pitch, page_size, page_count;
} push;

typedef struct plan {
    push push;
    wf_launch launch;
    uint32_t rows, keys; /* of a group, and of one of its steps */
    uint32_t width;      /* 64, 128 or 256, and at least the head size */
    uint32_t groups_per_unit, least_slice;
} plan;

static uint32_t pitch_of(const weft_tensor *tensor, uint32_t axis) {
    return axis < tensor->rank && tensor->shape[axis] > 1 ? (uint32_t)tensor->strides[axis] : 0;
}

static push push_of(const wf_attention *a) {
    const uint64_t *out = a->operands[WF_RESULTS].shape, *k = a->operands[WF_KEYS].shape;
    push p = {
        .row_count = (uint32_t)(out[WF_HEAD] / k[WF_HEAD] * out[WF_POSITION]),
        .key_count = a->key_count,
        .head_size = (uint32_t)out[WF_COLUMN],
        .key_heads = (uint32_t)k[WF_HEAD],
        .shared_heads = (uint32_t)(out[WF_HEAD] / k[WF_HEAD]),
        .all_key_heads = (uint32_t)(out[WF_BATCH] * k[WF_HEAD]),
        .queries_left = a->queries_left,
        .causal = a->causal,
        .window = a->window,
        /* It is never 0, so that a masked score stays infinite. */
        .scale = (float)copysign(fmax(fabs(a->scale) * LOG2_E, 1e-37), a->scale),
        .count_pitch = pitch_of(&a->operands[WF_COUNTS], WF_BATCH),
        .table_pitch = pitch_of(&a->operands[WF_PAGES], WF_BATCH),
        .page_size = (uint32_t)k[WF_POSITION],
        .page_count = (uint32_t)wf_min(k[WF_BATCH], INT32_MAX),
    };
    for (uint32_t axis = WF_BATCH; axis <= WF_COLUMN; axis++) {
        p.bias_pitches[axis] = pitch_of(&a->operands[WF_BIAS], axis);
        for (int i = WF_QUERIES; i <= WF_RESULTS && axis < WF_COLUMN; i++) {
            p.pitches[i][axis] = pitch_of(&a->operands[i], axis);
        }
    }
    return p;
}

/* They take registers, so a step then has fewer keys. */
static bool has_extra_loads(const wf_attention *a) {
    return a->operands[WF_BIAS].rank || a->operands[WF_PAGES].rank;
}

/* ---- Without matrix units ---- */

static void plan_decode(const wf_op *op, const wf_attention *a, plan *p) {
    /* An invocation takes 128 bytes of shared memory, and the rest is below another 64. */
    uint32_t size = wf_group_size(op, op->cpu ? 64 : 256);
    while (size > 64 && size * 192 > op->device->limits.max_shared_size) {
        size /= 2;
    }
    bool crowded = has_extra_loads(a) && op->tiling->attention_sums < 64;
    uint32_t own_keys = a->operands[WF_KEYS].type == WEFT_TYPE_F32 || crowded ? 2 : 4;
    p->rows = 4;
    p->least_slice = LEAST_SLICE / 2;
    p->keys = own_keys * size / (p->width / 8);
    p->groups_per_unit = 512 / (uint32_t)wf_max(size, op->cpu ? 256 : 64);
    p->launch = (wf_launch){
        .file = "attention/attention_decode.comp",
        .defines = {{"WIDTH", p->width}, {"OWN_KEYS", own_keys}},
        .group_size = size,
    };
}

/* Several invocations share a row if one lacks the registers for all of its sums. */
static void plan_plain(const wf_op *op, plan *p) {
    uint64_t wanted = op->cpu ? 1 : wf_divide_up(p->push.head_size, op->tiling->attention_sums);
    uint32_t parts = (uint32_t)wf_min(wf_power_of_two_up(wanted), p->width > 128 ? 8 : 4);
    p->rows = wf_group_size(op, wf_min(64 * parts, 256)) / parts;
    p->keys = p->width > 128 ? 8 : 16;
    p->launch = (wf_launch){
        .file = "attention/attention_plain.comp",
        .defines = {{"WIDTH", p->push.head_size}, {"PARTS", parts}},
        .group_size = p->rows * parts,
    };
}

/* ---- On matrix units ---- */

/* Gives false if the device has no tile that suits. */
static bool choose_body(const wf_op *op, weft_type type, uint32_t width, weft_tile *tile) {
    if (op->cpu || type == WEFT_TYPE_F32) {
        return false;
    }
    *tile = wf_choose_tile(weft_queue_device(op->queue), op->tiling, type);
    if (tile->body != WEFT_TILE_WARPGROUP &&
        (!(op->features & WEFT_FEATURE_COOPERATIVE_MATRIX) || op->subgroup_size == 1)) {
        tile->body = WEFT_TILE_PLAIN;
    }
    if (width > 128) { /* only these have the registers and the shared memory */
        return tile->body == WEFT_TILE_WARPGROUP ||
               (tile->body == WEFT_TILE_MMA && op->device->limits.max_shared_size >= 48 << 10);
    }
    /* Tests give a CPU driver a GPU's schedule, and only they run attention in the plain tile body.
     */
    bool tests_tiles = op->device->type == WEFT_DEVICE_CPU &&
                       op->device->limits.max_shared_size >= 32 << 10 &&
                       op->features & WEFT_FEATURE_COOPERATIVE_MATRIX;
    /* A subgroup of fewer than 32 lacks the registers for a strip of 16 rows. */
    return tile->lanes >= 32 && (tile->body != WEFT_TILE_PLAIN || tests_tiles);
}

/* As TILE_MEMORY in attention.comp. Only the mma body has neither padding nor scratch memory. */
static uint32_t shared_size(weft_tile_body body, uint32_t width, const wf_attention_tile *tile) {
    uint32_t rows = 2 * tile->stages * tile->keys + (tile->shared_queries ? tile->queries : 0);
    return body == WEFT_TILE_MMA ? rows * 2 * width
                                 : rows * (2 * width + PIECE) + 64 * tile->queries;
}

/* Gives each warp one strip, of at most `queries` in all. */
static void limit_queries(wf_attention_tile *tile, uint32_t queries) {
    if (tile->queries > queries) {
        tile->queries = queries;
        tile->strips = 1;
        tile->stages = (uint32_t)wf_min(tile->stages, 2); /* only two warpgroups need a third */
    }
}

/* Takes the table's tile, and shrinks it to fit the rows, the group and shared memory. */
static wf_attention_tile fit_tile(const wf_op *op, const wf_attention *a, const weft_tile *tile,
                                  const plan *p) {
    wf_attention_tile chosen = tile->body == WEFT_TILE_PLAIN
                                   ? (wf_attention_tile){64, 64, 2, .strips = 1}
                               : p->width > 128 ? (wf_attention_tile){64, 32, 2, 1, true}
                               : p->width > 64  ? op->tiling->attention_128
                                                : op->tiling->attention_64;
    uint32_t threads = chosen.queries / 16 / chosen.strips * tile->lanes;
    if (p->push.row_count <= 64 || threads > op->max_group_size) {
        limit_queries(&chosen, 64);
    }
    /* The table's tiles for AMD leave no register spare for more than the dense case. */
    chosen.shared_queries |= op->device->vendor_id == WF_VENDOR_AMD && p->width > 64 &&
                             (has_extra_loads(a) || a->operands[WF_COUNTS].rank ||
                              a->operands[WF_QUERIES].type != a->operands[WF_KEYS].type);
    if (has_extra_loads(a)) {
        chosen.keys = (uint32_t)wf_round_up(chosen.keys / 2, 16);
    }
    while (chosen.keys > 16 &&
           shared_size(tile->body, p->width, &chosen) > op->device->limits.max_shared_size) {
        if (tile->body == WEFT_TILE_MMA && chosen.stages > 1) {
            chosen.stages = 1;
        } else {
            chosen.keys = (uint32_t)wf_round_up(chosen.keys / 2, 16);
        }
    }
    if (!chosen.shared_queries) { /* they pass through the blocks of keys and values */
        limit_queries(&chosen, 2 * chosen.stages * chosen.keys);
    }
    return chosen;
}

/* A tensor copy cannot stop at a count or follow pages, and has one pitch for all heads. */
static bool allows_boxes(const wf_attention *a, push *p) {
    bool allowed = !a->operands[WF_COUNTS].rank && !a->operands[WF_PAGES].rank;
    for (int i = WF_KEYS; i <= WF_VALUES; i++) {
        uint32_t *pitches = p->pitches[i];
        pitches[WF_HEAD] = p->key_heads == 1 ? pitches[WF_BATCH] : pitches[WF_HEAD];
        pitches[WF_POSITION] = p->page_size == 1 ? p->head_size : pitches[WF_POSITION];
        allowed &= pitches[WF_POSITION] >= p->head_size &&
                   (p->all_key_heads == p->key_heads ||
                    pitches[WF_BATCH] == (uint64_t)p->key_heads * pitches[WF_HEAD]);
    }
    return allowed;
}

static void plan_tiles(wf_op *op, const wf_attention *a, const weft_tile *tile, plan *p) {
    const wf_attention_tile chosen = fit_tile(op, a, tile, p);
    p->rows = chosen.queries;
    p->keys = chosen.keys;
    p->launch = (wf_launch){
        .file = "attention/attention.comp",
        .defines = {{"TILE_BODY", tile->body},
                    {"TILE_LANES", tile->lanes},
                    {"TILE_STAGES", chosen.stages},
                    {"STRIPS", chosen.strips},
                    {"SHARED_QUERIES", chosen.shared_queries},
                    {"BOXES", tile->body == WEFT_TILE_WARPGROUP && allows_boxes(a, &p->push)},
                    {"WIDTH", p->width}},
    };
    if (wf_uses_subgroups(tile->body)) {
        op->subgroup_size = tile->lanes;
    }
}

/* ---- Dispatches ---- */

/* Where the rows are too few to fill the device, groups share out the keys too. Every slice's
 * results, `length` floats, must fit one binding. */
static uint32_t count_slices(const wf_op *op, const plan *p, uint64_t length) {
    const push *s = &p->push;
    uint64_t groups = s->all_key_heads * wf_divide_up(s->row_count, p->rows);
    uint64_t keys = s->causal && s->window ? wf_min(s->key_count, s->window) : s->key_count;
    uint64_t room = wf_piece_length(op, &(weft_array){.type = WEFT_TYPE_F32}, 1) / length;
    uint64_t most = wf_min(wf_min(keys / p->least_slice, MAX_SLICES), room);
    uint64_t fewest = op->device->type == WEFT_DEVICE_CPU ? wf_divide_up(keys, CPU_SLICE) : 1;
    uint64_t wanted = wf_max((uint64_t)p->groups_per_unit * op->compute_units / groups, fewest);
    uint64_t slices = wf_max(wf_min(wanted, most), 1);
    /* A few slices past a multiple of 8 would cost the merge another round of loads. */
    return (uint32_t)(slices > 16 ? slices - slices % 8 : slices);
}

static weft_status merge_slices(const wf_op *op, const plan *p, weft_array slices,
                                weft_array results) {
    const weft_array arrays[] = {slices, results};
    const wf_launch launch = {
        .file = "attention/attention_merge.comp",
        .defines = {{"WIDTH", p->width}, {"AT_ONCE", MERGED_AT_ONCE}},
        .group_size = wf_group_size(op, 256),
        .access = WF_WIDE,
        .value_type = WEFT_TYPE_F32,
        .arrays = arrays,
        .array_count = WF_COUNT(arrays),
        .push = &p->push,
        .push_size = sizeof p->push,
    };
    uint64_t teams = launch.group_size / (p->width / 4);
    uint64_t parts = wf_power_of_two_up(wf_divide_up(p->push.slice_count, MERGED_AT_ONCE));
    uint64_t rows = (uint64_t)p->push.all_key_heads * p->push.row_count;
    return wf_op_launch(op, &launch, weft_grid1(wf_divide_up(rows * wf_min(parts, teams), teams)));
}

static void choose_kernel(wf_op *op, const wf_attention *a, plan *p) {
    weft_tile tile;
    bool on_units = choose_body(op, a->operands[WF_KEYS].type, p->width, &tile);
    /* With a count on the device, there may be far fewer keys than the slices allow for. */
    p->groups_per_unit = a->operands[WF_COUNTS].rank ? 1 : 2;
    if (p->push.row_count <= (on_units ? 8 : 16)) {
        plan_decode(op, a, p);
    } else if (on_units) {
        plan_tiles(op, a, &tile, p);
    } else {
        plan_plain(op, p);
    }
}

weft_status wf_run_attention(wf_op *op, const wf_attention *a) {
    plan p = {.push = push_of(a), .least_slice = LEAST_SLICE};
    p.width = (uint32_t)wf_max(wf_power_of_two_up(p.push.head_size), 64);
    choose_kernel(op, a, &p);
    weft_array arrays[WF_OPERAND_COUNT] = {0};
    for (int i = 0; i < WF_OPERAND_COUNT; i++) {
        arrays[i] = a->operands[i].rank ? wf_array_of(&a->operands[i]) : arrays[i];
    }
    const weft_array results = arrays[WF_RESULTS];
    const size_t kept = op->scratch_count;
    const uint64_t length =
        (uint64_t)p.push.all_key_heads * p.push.row_count * (p.push.head_size + 4);
    const uint32_t slices = p.push.slice_count = count_slices(op, &p, length);
    if (slices > 1) {
        WF_TRY(wf_op_scratch(op, WEFT_TYPE_F32, slices * length, &arrays[WF_RESULTS]));
    }
    wf_launch *launch = &p.launch;
    wf_add_define(launch, "TILE_M", p.rows);
    wf_add_define(launch, "TILE_N", p.keys);
    wf_add_define(launch, "LEAST_SLICE", p.least_slice);
    wf_add_define(launch, "SLICED", slices > 1);
    wf_add_define(launch, "GROUPED", p.push.shared_heads > 1);
    wf_add_define(launch, "WINDOWED", a->window != 0);
    launch->access = WF_WIDE;
    launch->value_type = WEFT_TYPE_F32;
    launch->arrays = arrays;
    launch->array_count = WF_COUNT(arrays);
    launch->push = &p.push;
    launch->push_size = sizeof p.push;
    WF_TRY(wf_op_launch(
        op, launch,
        weft_grid3(wf_divide_up(p.push.row_count, p.rows), p.push.all_key_heads, slices)));
    WF_TRY(slices > 1 ? merge_slices(op, &p, arrays[WF_RESULTS], results) : WEFT_OK);
    wf_op_release_scratch(op, kept);
    return WEFT_OK;
}
