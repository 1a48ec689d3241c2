/* The table of tiles by architecture, and the rules for whatever the table leaves open. */
#include "kernels/common/tiling.h"

#include "base/architecture.h"
#include "base/util.h"

#define KIB 1024U

/* The first row that matches a device counts. A member that it leaves zero comes from the rules
 * below, and so does everything for a device with no row. The columns of the tiles are:
 *
 *     half, int8     body, m, n, depth_bytes, stages, warps_down, warps_across
 *     narrow_*       the same
 *     attention_*    queries, keys, stages, strips, shared_queries
 *     sort_*         group_size, items_per_thread
 */
static const struct row {
    wf_chips chips;
    wf_tiling tiling;
} table[] = {
    /* Hopper's wgmma. With heads of 64, three groups of one warpgroup overlap better than one group
     * of two. With heads of 128, the two warpgroups take turns, which needs a third stage. */
    {{.features = WEFT_FEATURE_WARPGROUP_MATRIX},
     {.half = {WEFT_TILE_WARPGROUP, 128, 256, 128, 4},
      .int8 = {WEFT_TILE_WARPGROUP, 128, 256, 128, 4},
      .attention_64 = {64, 96, 2, 1},
      .attention_128 = {128, 128, 3, 1}}},
    /* NVIDIA from Ampere on, with mma.sync and cp.async. The product's stages take 144 KiB, and
     * shrink where there is less. In attention, two strips share each load of keys and values. */
    {{.architecture = "sm_*", .features = WEFT_FEATURE_ASYNC_COPY},
     {.half = {WEFT_TILE_MMA, 128, 256, 128, 3},
      .int8 = {WEFT_TILE_MMA, 128, 256, 128, 3},
      .attention_64 = {128, 64, 2, 2},
      .attention_128 = {128, 32, 2, 2, true}}},
    /* Turing has 64 KiB of shared memory, so only shallow stages leave room for two groups. */
    {{.architecture = "sm_75"},
     {.half = {WEFT_TILE_COOPERATIVE, 128, 128, 64, 1, 2, 2},
      .int8 = {WEFT_TILE_COOPERATIVE, 128, 128, 64, 1, 2, 2},
      .narrow_convolution = {WEFT_TILE_COOPERATIVE, 64, 64, 64, 1, 2, 2},
      .attention_64 = {128, 64, 1, 1},
      .attention_128 = {64, 32, 1, 1}}},
    /* NVIDIA's Vulkan compiler finds the registers for a stage of whole cache lines. */
    {{.vendor_id = WF_VENDOR_NVIDIA},
     {.half = {WEFT_TILE_COOPERATIVE, 128, 128, 128, 1, 2, 2},
      .int8 = {WEFT_TILE_COOPERATIVE, 128, 128, 128, 1, 2, 2},
      .attention_sums = 128}},

    /* The rows for AMD and Intel are the largest tiles that compile without spills (tests/chips).
     * None has been timed. CDNA's waves of 64 need no row. */
    {{.architecture = "gfx9*"}, {.integer_sums = 64}},
    /* RDNA 4. Vulkan also offers waves of 64 on RDNA, but WMMA is no faster with them. */
    {{.architecture = "gfx12*"},
     {.lanes = 32,
      .half = {WEFT_TILE_COOPERATIVE, 128, 128, 64, 1, 2, 4},
      .int8 = {WEFT_TILE_COOPERATIVE, 128, 128, 64, 1, 2, 4},
      .integer_sums = 64,
      .double_sums = 64,
      .attention_64 = {128, 64, 1, 1},
      .attention_128 = {64, 32, 1, 1}}},
    /* On RDNA 3 both halves of a wave hold each factor, which doubles its registers. With two
     * stages, and with shared queries, fewer are held at once. Older chips have no matrix units. */
    {{.vendor_id = WF_VENDOR_AMD},
     {.lanes = 32,
      .half = {WEFT_TILE_COOPERATIVE, 128, 128, 64, 2, 2, 4},
      .int8 = {WEFT_TILE_COOPERATIVE, 128, 128, 64, 2, 2, 4},
      .integer_sums = 64,
      .double_sums = 64,
      .attention_64 = {64, 32, 1, 1},
      .attention_128 = {64, 32, 1, 1, true}}},
    /* On Intel's chips only the narrowest subgroups reach the matrix units, and they have 128
     * registers a lane. Those subgroups are of 8 up to Xe-HPG, and of 16 from Xe-HPC and Xe2 on. */
    {{.architecture = "xe-lp*"},
     {.subgroup_size = 16, .float_sums = 32, .sort_32 = {256, 8}, .sort_64 = {256, 8}}},
    {{.architecture = "xe-hpg"},
     {.lanes = 8,
      .subgroup_size = 16,
      .half = {WEFT_TILE_COOPERATIVE, 64, 64, 32, 2, 4, 2},
      .int8 = {WEFT_TILE_COOPERATIVE, 64, 64, 32, 2, 4, 2},
      .narrow_convolution = {WEFT_TILE_COOPERATIVE, 64, 64, 32, 2, 4, 4},
      .float_sums = 32,
      .sort_32 = {256, 8},
      .sort_64 = {256, 8}}},
    {{.architecture = "xe*"},
     {.lanes = 16,
      .subgroup_size = 16,
      .half = {WEFT_TILE_COOPERATIVE, 128, 128, 32, 2, 4, 4},
      .int8 = {WEFT_TILE_COOPERATIVE, 128, 128, 32, 2, 4, 4},
      .float_sums = 32,
      .sort_32 = {256, 16},
      .sort_64 = {256, 8}}},
};

/* ---- Rules ---- */

/* What the rules know of a device. */
typedef struct budget {
    uint32_t registers; /* of an invocation, less those that addresses and counters take */
    uint32_t lanes;
    uint32_t shared_size;
    bool async_copy;
} budget;

enum { SPARE_REGISTERS = 40, USUAL_REGISTERS = 128, CPU_REGISTERS = 255 };

static budget budget_of(const weft_device_info *device, uint32_t lanes) {
    const weft_limits *limits = &device->limits;
    uint32_t registers = limits->max_registers             ? limits->max_registers
                         : device->type == WEFT_DEVICE_CPU ? CPU_REGISTERS
                                                           : USUAL_REGISTERS;
    return (budget){(uint32_t)wf_max(registers, SPARE_REGISTERS) - SPARE_REGISTERS, lanes,
                    limits->max_shared_size, (device->features & WEFT_FEATURE_ASYNC_COPY) != 0};
}

/* An invocation holds its share of the sums, of the factors of one step, and of the next stage. */
static uint32_t product_registers(const wf_product_tile *tile, uint32_t lanes) {
    uint32_t threads = lanes * tile->warps_down * tile->warps_across;
    uint32_t factor_lines = tile->m / tile->warps_down + tile->n / tile->warps_across;
    return tile->m * tile->n / threads + factor_lines * 8 / lanes +
           (tile->m + tile->n) * tile->depth_bytes / 4 / threads;
}

static wf_product_tile product_rule(const budget *b) {
    const weft_tile_body body = b->async_copy ? WEFT_TILE_COOPERATIVE_ASYNC : WEFT_TILE_COOPERATIVE;
    const uint32_t stages = b->async_copy ? 4 : 1;
    const wf_product_tile tiles[] = {{body, 128, 128, 64, stages, 2, 2},
                                     {body, 128, 128, 64, stages, 2, 4},
                                     {body, 64, 64, 64, stages, 2, 2},
                                     {body, 64, 64, 64, stages, 4, 2}};
    size_t i = 0;
    while (i + 1 < WF_COUNT(tiles) && product_registers(&tiles[i], b->lanes) > b->registers) {
        i++;
    }
    return tiles[i];
}

/* An invocation holds its share of the results and scores in f32, of the queries and weights in 16
 * bits, and of the next block of keys. */
static uint32_t attention_registers(const wf_attention_tile *tile, uint32_t width, uint32_t lanes) {
    uint32_t threads = lanes * tile->queries / 16 / tile->strips;
    return 24 * tile->strips * (width + tile->keys) / lanes + tile->keys * width / 2 / threads;
}

/* Two strips share each load of keys and values, but take twice the registers. */
static wf_attention_tile attention_rule(const budget *b, uint32_t width) {
    const wf_attention_tile tiles[] = {{128, 64, 1, 2, false},
                                       {128, 64, 1, 1, false},
                                       {64, 32, 1, 1, false},
                                       {32, 16, 1, 1, false}};
    size_t i = 0;
    while (i + 1 < WF_COUNT(tiles) &&
           attention_registers(&tiles[i], width, b->lanes) > b->registers) {
        i++;
    }
    return tiles[i];
}

/* About 5 registers go to each key while it is ranked. */
static wf_sort_tile sort_rule(const budget *b, uint32_t words, uint32_t most) {
    uint32_t items = b->registers / (5 * words) / 4 * 4;
    return (wf_sort_tile){256, (uint32_t)wf_min(wf_max(items, 8), most)};
}

static wf_tiling apply_rules(const budget *b) {
    uint32_t sums = b->registers >= 192  ? 128
                    : b->registers >= 96 ? 64
                    : b->registers >= 56 ? 32
                                         : 16;
    /* Longer runs of equal digits are written faster, so a long sort takes the longest tile. */
    bool ample = b->shared_size >= 96 * KIB && b->registers >= 88;
    return (wf_tiling){
        .half = product_rule(b),
        .int8 = product_rule(b),
        .float_sums = sums,
        .attention_sums = b->registers >= 192 ? 64 : 32,
        .attention_64 = attention_rule(b, 64),
        .attention_128 = attention_rule(b, 128),
        .sort_32 = sort_rule(b, 1, 36),
        .sort_64 = sort_rule(b, 2, 16),
        .long_sort = ample ? (wf_sort_tile){512, 24} : (wf_sort_tile){0},
    };
}

static uint32_t offered_or_default(const weft_limits *limits, uint32_t size) {
    bool offered = size >= limits->min_subgroup_size && size <= limits->max_subgroup_size;
    return size && offered ? size : limits->subgroup_size;
}

wf_tiling wf_choose_tiling(const weft_device_info *device) {
    wf_tiling row = {0};
    for (size_t i = 0; i < WF_COUNT(table); i++) {
        if (wf_chips_include(&table[i].chips, device)) {
            row = table[i].tiling;
            break;
        }
    }
    const weft_limits *limits = &device->limits;
    uint32_t lanes = (uint32_t)wf_max(offered_or_default(limits, row.lanes), 1);
    const budget b = budget_of(device, lanes);
    const wf_tiling rule = apply_rules(&b);
    const uint32_t sums = row.float_sums ? row.float_sums : rule.float_sums;
    return (wf_tiling){
        .lanes = lanes,
        .subgroup_size = offered_or_default(limits, row.subgroup_size),
        .half = row.half.m ? row.half : rule.half,
        .int8 = row.int8.m ? row.int8 : rule.int8,
        .narrow_convolution = row.narrow_convolution,
        .float_sums = sums,
        .integer_sums = row.integer_sums ? (uint32_t)wf_min(row.integer_sums, sums) : sums,
        .double_sums = row.double_sums ? (uint32_t)wf_min(row.double_sums, sums) : sums,
        .attention_sums = row.attention_sums ? row.attention_sums : rule.attention_sums,
        .attention_64 = row.attention_64.queries ? row.attention_64 : rule.attention_64,
        .attention_128 = row.attention_128.queries ? row.attention_128 : rule.attention_128,
        .sort_32 = row.sort_32.group_size ? row.sort_32 : rule.sort_32,
        .sort_64 = row.sort_64.group_size ? row.sort_64 : rule.sort_64,
        .long_sort = row.long_sort.group_size ? row.long_sort : rule.long_sort,
    };
}
