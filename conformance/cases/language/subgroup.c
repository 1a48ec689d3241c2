/* Subgroup operations at every width, in partial subgroups and in divergent flow. The kernel tells
 * which invocations share a subgroup, so nothing is assumed about that. */
#include "conformance/cases/language/table.h"

#include <string.h>
#include <sys/param.h>

/* As in subgroup/subgroup.comp. The first pass is in uniform flow. */
enum { GROUPS = 4, MAX_COUNT = 128 * GROUPS, PASSES = 3, MAX_SIZE = 64 };

typedef struct place {
    uint32_t subgroup, lane, size, subgroup_count;
} place;

typedef struct lanes {
    bool active[MAX_SIZE];
    uint32_t x[MAX_SIZE];
    uint32_t thread[MAX_SIZE]; /* the local invocation index */
} lanes;

/* What a reference sees of one pass. */
typedef struct pass {
    size_t group_size;
    const place *places;
    lanes subgroups[MAX_COUNT]; /* those of group g start at g * group_size */
} pass;

static size_t subgroup_of(const pass *current, size_t invocation) {
    return invocation - invocation % current->group_size + current->places[invocation].subgroup;
}

static const lanes *own_lanes(const wf_table_row *row) {
    const pass *current = row->extra;
    return &current->subgroups[subgroup_of(current, row->index)];
}

static uint64_t value_at(wf_table_row *row, uint64_t lane) {
    row->undefined |= lane >= MAX_SIZE || !own_lanes(row)->active[lane];
    return row->undefined ? 0 : own_lanes(row)->x[lane];
}

/* ---- The tables' words, as C ---- */

#define LANE (((const pass *)row->extra)->places[row->index].lane)
#define SIZE (((const pass *)row->extra)->places[row->index].size)
#define INT(value) ((int32_t)(value))
#define THREAD(lane) own_lanes(row)->thread[lane]
#define AT(lane) value_at(row, lane)
#define EXACT(glsl, reference)                                                                     \
    row->undefined = !own_lanes(row)->active[LANE];                                                \
    wf_check_bits(row, #glsl, (uint64_t)(reference))

#define FOLD(from, to, start, step)                                                                \
    __extension__({                                                                                \
        uint64_t s = (uint64_t)(start);                                                            \
        for (uint64_t l = (from); l < (to); l++) {                                                 \
            __attribute__((unused)) uint64_t v = own_lanes(row)->x[l];                             \
            s = own_lanes(row)->active[l] ? (uint64_t)(step) : s;                                  \
        }                                                                                          \
        s;                                                                                         \
    })
#define ALL(start, step) FOLD(0, SIZE, start, step)
#define BELOW(start, step) FOLD(0, LANE, start, step)
#define UP_TO(start, step) FOLD(0, LANE + 1, start, step)
#define CLUSTER(n, start, step) FOLD(LANE - LANE % (n), LANE - LANE % (n) + (n), start, step)

#define OWN_VALUE __attribute__((unused)) const uint64_t x = wf_operand_bits(row, 0)

/* The rounds in which past_break_and_continue() reaches its sum, as bits. */
static uint64_t rounds_done(uint64_t x) {
    return x & ((2U << (x >> 8) % 4) - 1);
}

static void ballot_rows(wf_table_row *row) {
    OWN_VALUE;
#include "conformance/kernels/subgroup/ballot.glsl"
}

static void arithmetic_rows(wf_table_row *row) {
    OWN_VALUE;
#include "conformance/kernels/subgroup/arithmetic.glsl"
}

static void shuffle_rows(wf_table_row *row) {
    OWN_VALUE;
#include "conformance/kernels/subgroup/shuffle.glsl"
}

static void clustered_rows(wf_table_row *row) {
    OWN_VALUE;
#include "conformance/kernels/subgroup/clustered.glsl"
}

static void quad_rows(wf_table_row *row) {
    OWN_VALUE;
#include "conformance/kernels/subgroup/quad.glsl"
}

static void rotate_rows(wf_table_row *row) {
    OWN_VALUE;
#include "conformance/kernels/subgroup/rotate.glsl"
}

static void types_rows(wf_table_row *row) {
    OWN_VALUE;
#include "conformance/kernels/subgroup/types.glsl"
}

static void flow_rows(wf_table_row *row) {
    OWN_VALUE;
#include "conformance/kernels/subgroup/flow.glsl"
}

/* ---- Running a table ---- */

/* Each lane of each subgroup belongs to one invocation at most, and their count is right. */
static void check_places(wf_test *t, const pass *current, uint32_t size) {
    const place *places = current->places;
    bool(*taken)[MAX_SIZE] = wf_scratch(t, MAX_COUNT * sizeof *taken);
    for (size_t i = 0; i / current->group_size < GROUPS; i++) {
        wf_context(t, "width %u, invocation %zu", size, i);
        WF_EQUAL(t, places[i].size, size);
        size_t first = i - i % current->group_size;
        uint32_t highest = 0;
        for (size_t k = first; k < first + current->group_size; k++) {
            highest = MAX(highest, places[k].subgroup);
        }
        WF_EQUAL(t, places[i].subgroup_count, highest + 1);
        WF_EXPECT(t, highest < current->group_size && places[i].lane < size);
        WF_EXPECT(t, !taken[subgroup_of(current, i)][places[i].lane]);
        taken[subgroup_of(current, i)][places[i].lane] = true;
    }
}

static void set_pass(pass *current, const uint32_t *operands, uint32_t round) {
    memset(current->subgroups, 0, sizeof current->subgroups);
    for (size_t i = 0; i / current->group_size < GROUPS; i++) {
        uint32_t path = operands[GROUPS * current->group_size + i];
        lanes *own = &current->subgroups[subgroup_of(current, i)];
        own->active[current->places[i].lane] =
            !round || (round <= path % 4 && (path >> 2 * round) % 4);
        own->x[current->places[i].lane] = operands[i];
        own->thread[current->places[i].lane] = (uint32_t)(i % current->group_size);
    }
}

/* `required` is 0 for the device's own size. */
static void check_width(wf_test *t, const wf_table *table, uint32_t required) {
    uint32_t size = required ? required : t->info->limits.subgroup_size;
    wf_context(t, "width %u", size);
    WF_EXPECT(t, size <= MAX_SIZE);
    weft_kernel_options options = wf_kernel_options(t, table->kernel);
    options.subgroup_size = required;
    weft_kernel *kernel = wf_kernel_from(t, &options);
    const uint32_t *extent = weft_kernel_get_info(kernel)->group_size;
    pass *current = wf_scratch(t, sizeof *current);
    current->group_size = (size_t)extent[0] * extent[1];
    size_t count = GROUPS * current->group_size;
    WF_EXPECT(t, current->group_size > 0 && count <= MAX_COUNT);
    const uint32_t *operands = wf_random_bytes(t, 8 * count);
    current->places = &(place){.size = size};
    wf_table_row row = {WEFT_TYPE_U32, .count = count, .operands = operands, .extra = current};
    size_t pass_words = wf_count_rows(table, row) * count;
    weft_view results = wf_output(t, 4 * pass_words * PASSES);
    weft_view places = wf_output(t, count * sizeof(place));
    WF_RUN(t, kernel, GROUPS, wf_input(t, operands, 8 * count), results, places);

    current->places = wf_fetch(t, places);
    check_places(t, current, size);
    const uint32_t *got = wf_fetch(t, results);
    for (uint32_t round = 0; round < PASSES; round++) {
        wf_context(t, "width %u, %s flow", size, round ? "divergent" : "uniform");
        set_pass(current, operands, round);
        wf_check_rows(t, table, row, got + round * pass_words);
    }
}

static void at_every_width(wf_test *t) {
    const weft_limits *limits = &t->info->limits;
    for (uint32_t size = limits->min_subgroup_size;
         size <= MIN(limits->max_subgroup_size, MAX_SIZE); size *= 2) {
        check_width(t, t->data, size == limits->subgroup_size ? 0 : size);
    }
}

static void asking_for_default_width(wf_test *t) {
    check_width(t, t->data, t->info->limits.subgroup_size);
}

/* A device with no subgroups gives them through shared memory, in the size that is asked for. */
static void emulated(wf_test *t) {
    if (t->info->limits.max_subgroup_size > 1) {
        wf_test_skip(t, "needs a device with no subgroups");
    }
    check_width(t, t->data, 32);
}

#define TABLE(define, table)                                                                       \
    &(const wf_table) {                                                                            \
        "subgroup/subgroup.comp " define, WEFT_TYPE_U32, 1, .rows = (table)                        \
    }
#define NEEDS(kind) WEFT_FEATURE_SUBGROUP_##kind
#define ALL_TYPES                                                                                  \
    (WEFT_FEATURE_FLOAT64 | NEEDS(ARITHMETIC) | NEEDS(SHUFFLE) | NEEDS(BALLOT) | NEEDS(VOTE))

const wf_case wf_subgroup_cases[] = {
    {"vote_and_ballot", at_every_width, NEEDS(VOTE) | NEEDS(BALLOT), TABLE("BALLOT", ballot_rows)},
    {"arithmetic", at_every_width, NEEDS(ARITHMETIC), TABLE("ARITHMETIC", arithmetic_rows)},
    {"shuffle", at_every_width, NEEDS(SHUFFLE), TABLE("SHUFFLE", shuffle_rows)},
    {"group_of_several_rows", at_every_width, NEEDS(SHUFFLE),
     TABLE("SHUFFLE ROWS=6", shuffle_rows)},
    {"clustered", at_every_width, NEEDS(CLUSTERED), TABLE("CLUSTERED", clustered_rows)},
    {"quad", at_every_width, NEEDS(QUAD), TABLE("QUAD", quad_rows)},
    {"rotate", at_every_width, NEEDS(ROTATE), TABLE("ROTATE", rotate_rows)},
    {"other_types", at_every_width, ALL_TYPES, TABLE("TYPES", types_rows)},
    {"control_flow", at_every_width, NEEDS(ARITHMETIC), TABLE("FLOW", flow_rows)},
    {"control_flow_in_whole_subgroups", at_every_width, NEEDS(ARITHMETIC),
     TABLE("FLOW GROUP_SIZE=128", flow_rows)},
    {"required_size", asking_for_default_width, NEEDS(SHUFFLE), TABLE("SHUFFLE", shuffle_rows)},
    {"emulated_ballot", emulated, 0, TABLE("BALLOT", ballot_rows)},
    {"emulated_arithmetic", emulated, 0, TABLE("ARITHMETIC", arithmetic_rows)},
    {"emulated_shuffle", emulated, 0, TABLE("SHUFFLE ROWS=6", shuffle_rows)},
    {"emulated_clustered", emulated, 0, TABLE("CLUSTERED", clustered_rows)},
    {"emulated_quad", emulated, 0, TABLE("QUAD", quad_rows)},
    {"emulated_rotate", emulated, 0, TABLE("ROTATE", rotate_rows)},
    {"emulated_types", emulated, WEFT_FEATURE_FLOAT64, TABLE("TYPES", types_rows)},
    {"emulated_flow", emulated, 0, TABLE("FLOW", flow_rows)},
    {0},
};
