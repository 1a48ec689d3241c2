/* Products of activations with packed weights. A token is a row of the activations. */
#include "kernels/expression/expression.h"
#include "kernels/weights/weights.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

/* The bindings of linear.glsl and of its kernels. */
enum { WEIGHTS, RESULT, BIAS, SOURCE, NORM_WEIGHT, STAGED, TOKEN_SCALES, SLICES, BINDING_COUNT };

enum {
    MOST_PLAIN_TOKENS = 2, /* on a device with matrix units */
    STAGE_UNIT = 256,      /* the staged depth is a multiple of this, and so is every stage's */
    WARPS_OF_UNIT = 32,    /* that run at once, with the registers of linear_plain.comp */
    SLOT_SIZE = 48,        /* bytes of shared memory, in linear_plain.comp */
};

/* One dispatch's share of a call: some tokens, and some rows of the weights. */
typedef struct linear {
    const weft_weights *weights;
    const weft_linear_options *options;
    weft_tile tile;
    wf_access access, in_access;
    weft_array arrays[BINDING_COUNT];
    struct {
        struct wf_weights_push weights;
        uint32_t tokens, in_pitch, out_pitch;
        float epsilon;
        uint32_t padded_depth, staged_size, slice_depth, slices;
    } push;
} linear;

static weft_status write_activation(const void *context, wf_bytes *text) {
    const weft_linear_options *options = context;
    const wf_variable variables[] = {{"x", WEFT_TYPE_F32, 0}, {"y", WEFT_TYPE_F32, 0}};
    const wf_expression expression = {options->activation ? options->activation : "x",
                                      variables,
                                      1 + options->gated,
                                      WEFT_TYPE_F32,
                                      {WEFT_TYPE_F32},
                                      1};
    return wf_expression_write(&expression, "activate", text);
}

/* Binds the arrays whose bits are in `used`. A kernel that has no result shares its code among all
 * activations. */
static weft_status launch_with(const wf_op *op, const linear *l, wf_launch *launch, unsigned used,
                               bool streams, weft_grid groups) {
    weft_array arrays[BINDING_COUNT] = {0};
    for (int i = 0; i < BINDING_COUNT; i++) {
        arrays[i] = used >> i & 1 ? l->arrays[i] : arrays[i];
    }
    const bool finishes = used >> RESULT & 1;
    const char *activation = finishes ? l->options->activation : NULL;
    wf_add_define(launch, "FORMAT", used >> WEIGHTS & 1 ? l->weights->format : 0);
    wf_add_define(launch, "IN_ACCESS", used >> SOURCE & 1 ? l->in_access : 0);
    wf_add_define(launch, "GATED", finishes && l->options->gated);
    wf_add_define(launch, "ACCUMULATES", finishes && l->options->accumulate);
    wf_add_define(launch, "STREAMS", streams);
    launch->access = finishes ? l->access : WF_NARROW;
    launch->gathers = (uint64_t)!wf_is_aligned(arrays[BIAS]) << BIAS;
    launch->generator = (wf_generator){finishes ? write_activation : NULL,
                                       l->options,
                                       {activation, activation ? strlen(activation) + 1 : 0},
                                       false};
    launch->arrays = arrays;
    launch->array_count = BINDING_COUNT;
    launch->push = &l->push;
    launch->push_size = sizeof l->push;
    return wf_op_launch(op, launch, groups);
}

#define FINISHING (1U << WEIGHTS | 1U << RESULT | 1U << BIAS)
#define READING (1U << SOURCE | 1U << NORM_WEIGHT)
#define STAGING (1U << STAGED | 1U << TOKEN_SCALES)

/* ---- With plain multiply-adds ---- */

/* Few strips fill the device only if many lanes share the depth of each, but all groups should
 * still run at once. Many tokens are worth staging only for several strips. */
static weft_status run_plain(wf_op *op, const linear *l) {
    const uint64_t strips = wf_divide_up(l->push.weights.rows, WF_STRIP_ROWS);
    const bool ample = op->tiling->float_sums >= 64;
    const bool streams = l->push.tokens <= 2 && !op->cpu;
    const uint64_t tokens = l->push.tokens <= 2 ? l->push.tokens : ample ? 8 : 2;
    if (!ample && op->subgroup_size > 1) { /* narrower subgroups have more registers a lane */
        op->subgroup_size = op->device->limits.min_subgroup_size;
    }
    const uint64_t room = op->device->limits.max_shared_size / (32 * SLOT_SIZE * tokens);
    const uint64_t fitting = wf_power_of_two_up(WARPS_OF_UNIT * op->compute_units / strips + 1) / 2;
    const uint64_t least =
        op->features & WEFT_FEATURE_WARPGROUP_MATRIX ? 8 : 4; /* Hopper prefetches a round */
    uint64_t deep = streams ? wf_min(wf_max(fitting, least), 16) : 1;
    deep = wf_min(deep, wf_power_of_two_up(wf_divide_up(l->weights->steps, 4)));
    deep = wf_min(deep, wf_min(wf_power_of_two_up(room + 1) / 2, op->max_group_size / 32));
    /* A device with no subgroups has no instruction for dot products either. */
    const bool integers = l->weights->format >= WEFT_WEIGHTS_Q8_0 && !op->cpu &&
                          op->subgroup_size > 1 && op->features & WEFT_FEATURE_DOT_PRODUCT;
    wf_launch launch = {.file = "weights/linear_plain.comp",
                        .defines = {{"INTEGERS", integers},
                                    {"BRANCHES", !(op->features & WEFT_FEATURE_NONTEMPORAL_LOADS)}},
                        .group_size = wf_group_size(op, 32 * wf_max(deep, 4)),
                        .constants = {(uint32_t)tokens, (uint32_t)deep}};
    return launch_with(op, l, &launch, FINISHING | READING, streams && ample,
                       weft_grid2(wf_divide_up(l->push.tokens, tokens),
                                  wf_divide_up(strips, launch.group_size / 32 / deep)));
}

/* ---- On matrix units ---- */

static bool has_units(const wf_op *op, const weft_tile *tile) {
    /* Tests give a CPU driver a GPU's schedule, and the plain body then stands in for matrix units.
     * Narrower subgroups lack the registers for a strip. */
    return !op->cpu && (tile->body == WEFT_TILE_PLAIN
                            ? op->device->type == WEFT_DEVICE_CPU
                            : op->features & WEFT_FEATURE_COOPERATIVE_MATRIX && tile->lanes >= 32);
}

static weft_status stage_tokens(wf_op *op, linear *l) {
    l->push.staged_size = l->push.tokens * l->push.padded_depth;
    WF_TRY(wf_op_scratch(op, WEFT_TYPE_U32, l->push.staged_size / 2, &l->arrays[STAGED]));
    WF_TRY(wf_op_scratch(op, WEFT_TYPE_F32, l->push.tokens, &l->arrays[TOKEN_SCALES]));
    const uint64_t slots = l->push.padded_depth / 8;
    wf_launch launch = {.file = "weights/linear_stage.comp",
                        .group_size =
                            wf_group_size(op, wf_min(wf_power_of_two_up(slots / 2), 512))};
    launch.constants[0] = (uint32_t)wf_min(wf_divide_up(slots, launch.group_size), 4);
    return launch_with(op, l, &launch, READING | STAGING, false, weft_grid1(l->push.tokens));
}

/* The rows of a warpgroup tile that finish first. A taller tile reads the tokens less often, but
 * may leave compute units idle in the last wave, or need the depth cut into slices. */
static uint32_t warpgroup_rows(const wf_op *op, const linear *l, uint64_t token_tiles) {
    enum { TOKEN_COST = 112, SLICING_COST = 80 * 4096 }; /* in the time of one weight */
    uint32_t best = 0;
    for (uint64_t rows = 128, least = UINT64_MAX; rows <= (l->weights->code_bits <= 8 ? 256 : 192);
         rows += 64) {
        uint64_t tiles = token_tiles * wf_divide_up(l->push.weights.rows, rows);
        uint64_t slices = wf_max(op->compute_units / tiles, 1);
        uint64_t time = wf_divide_up(tiles, op->compute_units) * (rows + TOKEN_COST) *
                            l->push.padded_depth / slices +
                        (slices > 1 ? SLICING_COST : 0);
        best = time < least ? (uint32_t)rows : best;
        least = wf_min(least, time);
    }
    return best;
}

/* Each warp has one strip, or two if that fits its registers. Few tokens take deep stages, so that
 * many loads of weights are in flight. */
static weft_tile plan_tile(const wf_op *op, const linear *l) {
    weft_tile tile = l->tile;
    const bool ample = op->tiling->float_sums >= 128 && tile.body != WEFT_TILE_PLAIN;
    const uint32_t code_quads = (uint32_t)wf_divide_up(l->weights->code_bits, 4);
    /* The table gives shallow stages to chips whose cooperative matrices take many registers. */
    const bool bulky = tile.body == WEFT_TILE_COOPERATIVE && tile.k < WF_STEP_DEPTH;
    const uint64_t most_tokens = ample && !(bulky && code_quads > 2) ? 128 : 64;
    tile.n = (uint32_t)wf_min(wf_max(wf_power_of_two_up(l->push.tokens), 16), most_tokens);
    const bool few = tile.n <= 32;
    const uint32_t held_quads = few && ample ? 4 : 1 + (few || tile.body == WEFT_TILE_WARPGROUP);
    tile.k = WF_STEP_DEPTH * (uint32_t)wf_max(held_quads / code_quads, 1);
    tile.m = ample ? 128 : 64;
    const bool two_strips = tile.body == WEFT_TILE_COOPERATIVE ? !bulky : !few;
    tile.warps_down = ample && !two_strips ? 8 : 4;
    if (tile.body == WEFT_TILE_WARPGROUP && !few) {
        tile.m = warpgroup_rows(op, l, wf_divide_up(l->push.tokens, tile.n));
        tile.warps_down = tile.m == 192 ? 12 : 8;
    }
    tile.stages = tile.body == WEFT_TILE_WARPGROUP     ? 4
                  : tile.body == WEFT_TILE_PLAIN       ? 1
                  : tile.body == WEFT_TILE_COOPERATIVE ? 2
                                                       : 3;
    while (tile.stages > 2 &&
           tile.stages * tile.n * (2 * tile.k + 16) > op->device->limits.max_shared_size) {
        tile.stages--;
    }
    return tile;
}

static weft_status run_on_units(wf_op *op, linear *l) {
    const weft_tile tile = plan_tile(op, l);
    const uint64_t rows = l->push.weights.rows, quads = wf_divide_up(rows, 4);
    weft_grid groups = weft_grid2(wf_divide_up(l->push.tokens, tile.n), wf_divide_up(rows, tile.m));
    /* Few tiles are cut into slices of the depth, until each compute unit has enough warps. */
    const uint64_t wanted = op->compute_units *
                            (tile.n <= 32 && tile.body != WEFT_TILE_COOPERATIVE ? 16 : 8) /
                            tile.warps_down;
    const uint64_t room = op->max_view_size / (16 * quads * l->push.tokens);
    const uint64_t slices =
        wf_max(wf_min(wf_min(wanted / (groups.x * groups.y), room), l->push.padded_depth / 512), 1);
    l->push.slice_depth =
        (uint32_t)wf_round_up(wf_divide_up(l->push.padded_depth, slices), STAGE_UNIT);
    l->push.slices = (uint32_t)(groups.z = wf_divide_up(l->push.padded_depth, l->push.slice_depth));
    wf_launch launch = {.file = "weights/linear_units.comp",
                        .defines = {{"TILE_BODY", tile.body},
                                    {"TILE_M", tile.m},
                                    {"TILE_N", tile.n},
                                    {"TILE_K", tile.k},
                                    {"TILE_STAGES", tile.stages},
                                    {"TILE_LANES", tile.lanes},
                                    {"TILE_WARPS_DOWN", tile.warps_down},
                                    {tile.body == WEFT_TILE_WARPGROUP ? "TILE_BOXES" : NULL, 1}}};
    const uint32_t subgroup_size = op->subgroup_size;
    op->subgroup_size = wf_uses_subgroups(tile.body) ? tile.lanes : 1;
    const size_t kept = op->scratch_count;
    if (groups.z > 1) {
        WF_TRY(wf_op_scratch(op, WEFT_TYPE_F32, 4 * quads * l->push.tokens * groups.z,
                             &l->arrays[SLICES]));
    }
    WF_TRY(launch_with(op, l, &launch,
                       STAGING | (groups.z > 1 ? 1U << WEIGHTS | 1U << SLICES : FINISHING),
                       tile.n <= 64, groups));
    op->subgroup_size = subgroup_size;
    if (groups.z > 1) {
        wf_launch finish = {.file = "weights/linear_finish.comp",
                            .group_size = wf_group_size(op, 256)};
        WF_TRY(launch_with(op, l, &finish, FINISHING | 1U << SLICES, false,
                           weft_grid2(wf_divide_up(quads, finish.group_size), l->push.tokens)));
    }
    wf_op_release_scratch(op, kept);
    return WEFT_OK;
}

/* ---- Calls ---- */

/* The tensors of a call, of which the first two are matrices. */
enum { OUT, IN, GIVEN_BIAS, GIVEN_NORM_WEIGHT, TENSOR_COUNT };

static weft_status run_tokens(wf_op *op, linear *l, const weft_tensor *tensors, uint64_t first,
                              uint64_t count) {
    const weft_tensor in = weft_tensor_slice(tensors[IN], 0, first, count, 1);
    const weft_tensor out = weft_tensor_slice(tensors[OUT], 0, first, count, 1);
    const bool on_units = count > MOST_PLAIN_TOKENS && has_units(op, &l->tile);
    const uint64_t per_output = 1 + l->options->gated;
    l->arrays[SOURCE] = wf_array_of(&in);
    l->arrays[NORM_WEIGHT] = wf_strided_of(&tensors[GIVEN_NORM_WEIGHT]).array;
    l->in_access = wf_is_aligned(l->arrays[NORM_WEIGHT]) ? wf_row_access(&in) : WF_NARROW;
    l->push.tokens = (uint32_t)count;
    l->push.in_pitch = (uint32_t)in.strides[0];
    l->push.out_pitch = (uint32_t)out.strides[0];
    l->push.weights.depth = (uint32_t)l->weights->columns;
    WF_TRY(on_units ? stage_tokens(op, l) : WEFT_OK);
    for (wf_weight_rows part = {0}; wf_next_weight_rows(op, l->weights, &part);) {
        const weft_tensor columns =
            weft_tensor_slice(out, 1, part.first / per_output, part.push.rows / per_output, 1);
        l->arrays[WEIGHTS] = part.packed;
        l->arrays[RESULT] = wf_array_of(&columns);
        l->arrays[BIAS] =
            wf_part(wf_strided_of(&tensors[GIVEN_BIAS]).array, part.first, part.push.rows);
        l->access = wf_row_access(&columns);
        l->push.weights = part.push;
        WF_TRY(on_units ? run_on_units(op, l) : run_plain(op, l));
    }
    return WEFT_OK;
}

static weft_status check_options(const weft_weights *weights, const weft_linear_options *options) {
    WF_TRY(WF_CHECK_OPTIONS(options));
    WF_TRY(options->activation ? wf_check_expression(options->activation) : WEFT_OK);
    if (options->gated && (!options->activation || weights->rows % 2 != 0)) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "gated weights need an even number of rows, and an activation of x and y");
    }
    if (options->epsilon != 0 && !(options->epsilon >= FLT_MIN && options->epsilon <= FLT_MAX)) {
        return wf_fail(WEFT_ERROR_INVALID, "epsilon is %g, but must be a positive, normal f32",
                       options->epsilon);
    }
    return WEFT_OK;
}

static weft_status check_tensors(const weft_weights *weights, bool gated, weft_tensor *tensors) {
    const weft_tensor *out = &tensors[OUT];
    WF_TRY(wf_check_output("the output", out, WF_SINGLE_TYPES));
    if (out->rank == 0 || out->shape[out->rank - 1] != weights->rows >> gated) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the output has the shape %s, but the weights give %" PRIu64 " columns",
                       wf_describe_shape(out).text, weights->rows >> gated);
    }
    weft_tensor like = *out;
    like.shape[like.rank - 1] = weights->columns;
    WF_TRY(wf_check_input("the input", &tensors[IN], WF_SINGLE_TYPES, &like));
    for (int i = GIVEN_BIAS; i <= GIVEN_NORM_WEIGHT; i++) {
        like =
            (weft_tensor){.rank = 1, .shape = {i == GIVEN_BIAS ? weights->rows : weights->columns}};
        if (wf_is_given(&tensors[i])) {
            WF_TRY(wf_check_input(i == GIVEN_BIAS ? "the bias" : "the norm's weight", &tensors[i],
                                  WF_SINGLE_TYPES, &like));
        }
    }
    return WEFT_OK;
}

static weft_status multiply(wf_op *op, const weft_tensor *out, const weft_tensor *in,
                            const weft_weights *weights, const weft_linear_options *options) {
    if (!weights) {
        return wf_fail(WEFT_ERROR_INVALID, "the weights are null");
    }
    weft_tensor tensors[] = {*out, *in, options->bias, options->norm_weight};
    WF_TRY(check_options(weights, options));
    WF_TRY(check_tensors(weights, options->gated, tensors));
    if (wf_count(out) == 0) {
        return WEFT_OK;
    }
    for (int i = IN; i < TENSOR_COUNT; i++) {
        WF_TRY(wf_keep_apart(op, &tensors[i], out, false));
        WF_TRY(i == IN ? wf_as_rows(op, &tensors[i], false, true)
                       : wf_stage_input(op, &tensors[i], WF_DENSE_FORM));
    }
    WF_TRY(wf_as_rows(op, &tensors[OUT], true, options->accumulate));
    linear l = {weights, options,
                wf_choose_tile(weft_queue_device(op->queue), op->tiling, WEFT_TYPE_F16),
                .push = {.epsilon = (float)(options->epsilon != 0 ? options->epsilon : 1e-5),
                         .padded_depth = (uint32_t)wf_round_up(weights->columns, STAGE_UNIT)}};
    const uint64_t tokens = tensors[OUT].shape[0], kept = op->scratch_count;
    const uint64_t most =
        wf_min(wf_min(wf_rows_in_binding(op, &tensors[OUT]), wf_rows_in_binding(op, &tensors[IN])),
               wf_max(op->max_view_size / 2 / l.push.padded_depth, 1));
    for (uint64_t first = 0; first < tokens; first += most) {
        WF_TRY(run_tokens(op, &l, tensors, first, wf_min(most, tokens - first)));
        wf_op_release_scratch(op, kept);
    }
    return WEFT_OK;
}

weft_status weft_linear(weft_queue *queue, weft_tensor out, weft_tensor in,
                        const weft_weights *weights, const weft_linear_options *options) {
    static const weft_linear_options defaults;
    wf_op op;
    WF_TRY(wf_op_begin(&op, "linear", queue));
    return wf_op_end(&op, multiply(&op, &out, &in, weights, options ? options : &defaults));
}
