/* Chooses the tile for conv_warpgroups.comp, and whether it gathers its input or copies patches. A
 * cost model, fitted on an H100, estimates each candidate's time in cycles of a compute unit. */
#include "kernels/neural/lower.h"

#include <math.h>

#define LINE_SIZE 128 /* bytes, of each line of a stage */
#define MIN_STAGES 4
#define MAX_STAGES 8
#define MIN_PATCH_TAPS 4 /* the kernel copies the next patch during these */
#define HALO_STEP 32     /* lines: a patch's size is a constant of the kernel */

static const uint32_t sides[][2] = {{128, 64},  {256, 64},  {128, 128}, {192, 128},
                                    {256, 128}, {128, 256}, {192, 256}};

/* The positions that are the rows of the product. */
typedef struct grid {
    uint64_t rows, columns; /* of each image */
    uint64_t halo;          /* the lines of a patch beyond its tile, or 0 to gather */
} grid;

typedef struct candidate {
    grid grid;
    uint32_t m, n, stages;
    uint32_t residents; /* groups that share a compute unit */
    uint64_t tiles;
} candidate;

/* Pads the grid until a tap that runs off a row's end, or an image's, lands in the padding before
 * the next one. Returns false if the layer does not suit patches. */
static bool pad_grid(const wf_layer *layer, grid *padded) {
    const wf_window *windows = layer->windows;
    uint64_t extents[2], reaches[2];
    for (uint32_t i = 0; i < 2; i++) {
        if (windows[i].stride != 1 || windows[i].start > 0) {
            return false;
        }
        const uint64_t before = (uint64_t)-windows[i].start,
                       outputs = layer->out.shape[WF_HEIGHT + i];
        reaches[i] = (windows[i].size - 1ULL) * windows[i].dilation;
        extents[i] = wf_max(layer->in.shape[WF_HEIGHT + i] + before,
                            outputs + reaches[i] - wf_min(before, reaches[i]));
    }
    *padded = (grid){extents[0], extents[1],
                     wf_round_up(reaches[0] * extents[1] + reaches[1], HALO_STEP)};
    return windows[0].size * windows[1].size >= MIN_PATCH_TAPS &&
           wf_group_inputs(layer) % WF_STAGE_DEPTH == 0 &&
           extents[0] * extents[1] <= INT32_MAX / 2 / layer->out.shape[WF_IMAGES];
}

static uint32_t count_warpgroups(const candidate *c) {
    return c->m == 192 ? 3 : 2;
}

/* The stages that fit if so many groups share a compute unit. */
static uint32_t count_stages(const wf_op *op, const candidate *c, uint32_t residents) {
    const uint64_t patches = c->grid.halo ? 2 * (c->m + c->grid.halo) : 0;
    const uint64_t spare = 64; /* lines, for the tile library's scratch and the mbarriers */
    const uint64_t lines = op->device->limits.max_shared_size / residents / LINE_SIZE;
    const uint64_t room = lines - wf_min(lines, patches + spare);
    return (uint32_t)wf_min(room / (c->n + (c->grid.halo ? 0 : c->m)), MAX_STAGES);
}

/* A step's time is set by the matrix units, by shared memory, or by one warpgroup's own round: its
 * turn, and then the work that prepares later ones. Narrow tiles fall short of all three. */
static double step_time(const wf_layer *layer, const candidate *c, double residents) {
    const double m = c->m, n = c->n, taps = layer->windows[0].size * layer->windows[1].size;
    const double input_lines = c->grid.halo ? (m + (double)c->grid.halo) / taps : m;
    const double multiplying = m * n / 32, reading = m * (64 + n) / 64 + input_lines + n;
    const double round = multiplying / count_warpgroups(c) + (c->grid.halo ? 560 : 650);
    return fmax(fmax(multiplying, reading), round / residents) * (1 + 32 / n);
}

static double estimate(const wf_op *op, const wf_layer *layer, const candidate *c,
                       uint64_t slice_depth) {
    const double each_sum = 0.07, each_tile = 1500;
    const uint64_t depth = wf_depth_of(layer), slices = wf_divide_up(depth, slice_depth);
    const uint64_t steps = wf_divide_up(wf_min(slice_depth, depth), WF_STAGE_DEPTH);
    const uint64_t waves = wf_divide_up(c->tiles * slices, op->compute_units);
    const uint64_t residents = wf_min(c->residents, waves);
    return (double)wf_round_up(waves, residents) *
           ((double)steps * step_time(layer, c, (double)residents) +
            (each_sum * c->m * c->n + each_tile) / (double)residents);
}

/* Fills in the rest of a candidate with a grid and sides. Returns whether it fits the device. */
static bool complete(const wf_op *op, const wf_layer *layer, candidate *c) {
    const bool small = c->m * c->n <= 128 * 128 && count_stages(op, c, 2) >= MIN_STAGES;
    c->residents = small ? 2 : 1;
    c->stages = count_stages(op, c, c->residents);
    c->tiles = layer->groups * wf_divide_up(wf_group_outputs(layer), c->n) *
               wf_divide_up(layer->out.shape[WF_IMAGES] * c->grid.rows * c->grid.columns, c->m);
    return c->stages >= MIN_STAGES &&
           128 * count_warpgroups(c) <= op->device->limits.max_group_threads;
}

void wf_plan_turns(const wf_op *op, const wf_layer *layer, wf_units_plan *plan) {
    const uint64_t slice_depth = plan->tiles.slice_depth,
                   slices = wf_divide_up(wf_depth_of(layer), slice_depth);
    grid grids[] = {{layer->out.shape[WF_HEIGHT], layer->out.shape[WF_WIDTH], 0}, {0}};
    const size_t grid_count = slices == 1 && pad_grid(layer, &grids[1]) ? 2 : 1;
    candidate best = {0};
    double least = INFINITY;
    for (size_t i = 0; i < grid_count * WF_COUNT(sides); i++) {
        candidate c = {.grid = grids[i % grid_count],
                       .m = sides[i / grid_count][0],
                       .n = sides[i / grid_count][1]};
        double time = complete(op, layer, &c) ? estimate(op, layer, &c, slice_depth) : INFINITY;
        if (time < least) {
            least = time;
            best = c;
        }
    }
    if (best.m == 0) {
        return;
    }
    const bool on_wgmma = op->tiling->half.body == WEFT_TILE_WARPGROUP;
    plan->launch = (wf_launch){
        .file = "neural/conv_warpgroups.comp",
        .defines = {{layer->in.type == WEFT_TYPE_F16 ? "TILE_F16" : "TILE_BF16", 1},
                    {"TILE_BODY", on_wgmma ? WEFT_TILE_WARPGROUP : WEFT_TILE_PLAIN},
                    {"POINTWISE", wf_is_pointwise(layer) && layer->groups == 1 &&
                                      wf_pixel_pitch(&layer->in) != 0},
                    {"TILE_M", best.m},
                    {"TILE_N", best.n},
                    {"TILE_STAGES", best.stages},
                    /* Pixels that share sectors of memory are read through the cache. */
                    {"TILE_CACHED", wf_group_inputs(layer) % (2ULL * WF_PIECE) != 0},
                    {"PATCH_LINES", best.grid.halo ? (int64_t)(best.m + best.grid.halo) : 0}},
    };
    plan->tiles = (wf_layer_tiles){wf_divide_up(wf_group_outputs(layer), best.n), best.grid.rows,
                                   best.grid.columns, slice_depth};
    plan->tile_columns = best.n;
    plan->group_count =
        wf_min(best.tiles, wf_max((uint64_t)best.residents * op->compute_units / slices, 1));
}
