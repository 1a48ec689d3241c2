/* Atomics, and values that pass between groups. */
#include "conformance/case.h"

#include <math.h>

/* ---- Integers, as in language/atomic.comp ---- */

enum { GROUP_SIZE = 96, GROUPS = 20, CELLS = 10, EXCHANGED = 8 };

static const char *const cell_names[CELLS] = {
    "count",
    "sum",
    "unsigned minimum",
    "signed maximum",
    "unsigned maximum",
    "signed minimum",
    "and with or",
    "xor",
    "exchange",
    "compare and swap",
};

static bool is_less(uint64_t a, uint64_t b, bool is_signed, size_t bits) {
    uint64_t flip = (uint64_t)is_signed << (bits - 1);
    return (a ^ flip) < (b ^ flip);
}

static void apply(uint64_t *cells, uint64_t value, size_t bits) {
    uint64_t even_bit = 1ULL << value % (bits / 2) * 2;
    cells[0] += 1;
    cells[1] += value;
    cells[2] = is_less(value, cells[2], false, bits) ? value : cells[2];
    cells[3] = is_less(cells[3], value, true, bits) ? value : cells[3];
    cells[4] = is_less(cells[4], value, false, bits) ? value : cells[4];
    cells[5] = is_less(value, cells[5], true, bits) ? value : cells[5];
    cells[6] = (cells[6] & ~even_bit) | 2 * even_bit;
    cells[7] ^= value;
    cells[9] += value;
}

typedef struct integer_run {
    weft_type type;
    const void *values, *before, *after, *returned;
} integer_run;

/* Checks one set of cells, on which `count` invocations from `first` worked. Whatever the order,
 * the count hands out each number once, and the exchanges lose no value. */
static void check_cells(wf_test *t, const integer_run *run, size_t set, size_t first,
                        size_t count) {
    weft_type type = run->type;
    size_t size = weft_type_size(type);
    uint64_t want[CELLS];
    for (size_t k = 0; k < CELLS; k++) {
        want[k] = wf_load_bits(type, run->before, set * CELLS + k);
    }
    uint64_t start = want[0];
    bool *seen = wf_scratch(t, count);
    for (size_t i = first; i < first + count; i++) {
        uint64_t value = wf_load_bits(type, run->values, i);
        uint64_t ticket = (uint32_t)(wf_load_bits(type, run->returned, 2 * i) - start);
        WF_EXPECT(t, ticket < count && !seen[ticket]);
        seen[ticket] = true;
        apply(want, value, 8 * size);
        want[EXCHANGED] += value - wf_load_bits(type, run->returned, 2 * i + 1);
    }
    for (size_t k = 0; k < CELLS; k++) {
        wf_compare_exact(t, cell_names[k], type,
                         (const char *)run->after + (set * CELLS + k) * size, &want[k], 1);
    }
}

/* Host buffers are checked too, because PCIe carries only some of a GPU's atomics. */
typedef struct cell_kind {
    weft_type type;
    bool on_host;
} cell_kind;

static weft_view new_cells(wf_test *t, bool on_host, const void *values, size_t size) {
    if (!on_host) {
        return wf_input(t, values, size);
    }
    weft_view cells =
        weft_whole(wf_buffer(t, size, &(weft_buffer_options){.memory = WEFT_MEMORY_HOST}));
    WF_OK(t, weft_write(t->queue, cells, values));
    return cells;
}

static void integers(wf_test *t) {
    const cell_kind *kind = t->data;
    weft_type type = kind->type;
    size_t size = weft_type_size(type);
    size_t count = (size_t)GROUPS * GROUP_SIZE;
    weft_kernel *kernel = wf_kernel(t, wf_text(t, "language/atomic.comp BITS=%zu", 8 * size));
    for (uint32_t in_shared = 0; in_shared < 2; in_shared++) {
        wf_context(t, "in %s", in_shared ? "shared memory" : "a buffer");
        integer_run run = {type, wf_random_bytes(t, count * size),
                           .before = wf_random_bytes(t, size * GROUPS * CELLS)};
        weft_view cells = new_cells(t, kind->on_host, run.before, size * GROUPS * CELLS);
        weft_view returned = wf_output(t, 2 * count * size);
        WF_RUN_PUSH(t, kernel, GROUPS, in_shared, wf_input(t, run.values, count * size), cells,
                    returned);
        run.after = wf_fetch(t, cells);
        run.returned = wf_fetch(t, returned);
        size_t each = in_shared ? GROUP_SIZE : count;
        for (size_t first = 0; first < count; first += each) {
            check_cells(t, &run, first / each, first, each);
        }
    }
}

/* ---- Floats, as in language/float_atomic.comp ---- */

enum { FLOAT_GROUP_SIZE = 64, FLOAT_GROUPS = 8, FLOAT_COUNT = FLOAT_GROUP_SIZE * FLOAT_GROUPS };

/* The values are small whole numbers, so that sums are exact. Gives what was returned. */
static const void *check_floats(wf_test *t, bool min_max) {
    const cell_kind *kind = t->data;
    weft_type type = kind->type;
    size_t size = weft_type_size(type);
    uint32_t limit = min_max ? 100000 : 3;
    void *values = wf_scratch(t, FLOAT_COUNT * size);
    double want[2 + 2 * FLOAT_GROUPS] = {0};
    for (size_t i = 0; i < FLOAT_COUNT; i++) {
        double value = (double)wf_random_below(t, 2 * limit + 1) - limit;
        size_t group = i / FLOAT_GROUP_SIZE;
        double *own = &want[2 + 2 * group];
        wf_store_real(type, values, i, value);
        want[0] = min_max ? fmin(want[0], value) : want[0] + value;
        want[1] = min_max ? fmax(want[1], value) : want[1] + 1;
        own[0] = min_max ? fmin(own[0], value) : own[0] + value;
        own[1] = min_max ? fmax(own[1], value) : (double)group;
    }
    const char *name =
        wf_text(t, "language/float_atomic.comp BITS=%zu%s", 8 * size, min_max ? " MIN_MAX" : "");
    weft_view cells =
        new_cells(t, kind->on_host, wf_scratch(t, sizeof want), WF_LENGTH(want) * size);
    weft_view returned = wf_output(t, FLOAT_COUNT * size);
    WF_RUN(t, wf_kernel(t, name), FLOAT_GROUPS, wf_input(t, values, FLOAT_COUNT * size), cells,
           returned);
    wf_expect_near(t, "cells", type, cells, want, (wf_tolerance){0});
    return wf_fetch(t, returned);
}

static void float_add(wf_test *t) {
    weft_type type = ((const cell_kind *)t->data)->type;
    const void *returned = check_floats(t, false);
    bool seen[FLOAT_COUNT] = {0};
    for (size_t i = 0; i < FLOAT_COUNT; i++) {
        double ticket = wf_load_real(type, returned, i);
        WF_EXPECT(t, ticket >= 0 && ticket < FLOAT_COUNT && !seen[(size_t)ticket]);
        seen[(size_t)ticket] = true;
    }
}

static void float_min_max(wf_test *t) {
    const float *returned = check_floats(t, true);
    float lowest = INFINITY;
    for (size_t i = 0; i < FLOAT_COUNT; i++) {
        lowest = fminf(lowest, returned[i]);
    }
    WF_EXPECT(t, lowest == 0);
}

/* ---- Through an address, as in language/address_atomic.comp ---- */

static void host_address(wf_test *t) {
    enum { THREADS = 64, START = 0x5500 };
    weft_view cells = new_cells(t, true, (uint32_t[]){0, START, START, 0}, 16);
    uint64_t address = 0;
    WF_OK(t, weft_buffer_address(cells.buffer, &address));
    wf_launch(t, t->queue, wf_kernel(t, "language/address_atomic.comp"), weft_grid1(1), &address,
              sizeof address, NULL, 0);
    wf_expect_exact(t, "maximum, or, sum of zeros and its old value", WEFT_TYPE_U32, cells,
                    (uint32_t[]){THREADS - 1, START | (THREADS - 1), START, START});
}

/* ---- Between groups ---- */

static void last_group_sees_all(wf_test *t) {
    enum { PARTS = 3000 };
    weft_view parts = weft_whole(wf_buffer(t, 4ULL * PARTS, NULL));
    uint32_t squares = 0;
    for (uint32_t i = 0; i < PARTS; i++) {
        squares += i * i;
    }
    for (uint32_t round = 1; round <= 10; round++) {
        weft_view state = wf_input(t, (uint32_t[3]){0}, 12);
        WF_RUN(t, wf_kernel(t, t->data), PARTS, state, parts);
        wf_expect_exact(t, "tickets, total and stored tickets", WEFT_TYPE_U32, state,
                        (uint32_t[]){PARTS, round * squares, PARTS});
    }
}

#define TYPE(name) (&(const cell_kind){WEFT_TYPE_##name, false})
#define ON_HOST(name) (&(const cell_kind){WEFT_TYPE_##name, true})
#define HOST WEFT_FEATURE_HOST_BINDINGS
#define INT64_ATOMICS WEFT_FEATURE_ATOMIC_INT64
/* Emulating them in shared memory needs a view of it as 64-bit integers. */
#define DOUBLE_ATOMICS                                                                             \
    (WEFT_FEATURE_FLOAT64 | WEFT_FEATURE_ATOMIC_INT64 | WEFT_FEATURE_SHARED_LAYOUT)

const wf_case wf_atomic_cases[] = {
    {"32_bits", integers, 0, TYPE(U32)},
    {"64_bits", integers, INT64_ATOMICS, TYPE(U64)},
    {"float_16_bits", float_add, 0, TYPE(F16)},
    {"float_32_bits", float_add, 0, TYPE(F32)},
    {"float_64_bits", float_add, DOUBLE_ATOMICS, TYPE(F64)},
    {"float_min_max", float_min_max, 0, TYPE(F32)},
    {"host_32_bits", integers, HOST, ON_HOST(U32)},
    {"host_64_bits", integers, HOST | INT64_ATOMICS, ON_HOST(U64)},
    {"host_float_32_bits", float_add, HOST, ON_HOST(F32)},
    {"host_float_64_bits", float_add, HOST | DOUBLE_ATOMICS, ON_HOST(F64)},
    {"host_float_min_max", float_min_max, HOST, ON_HOST(F32)},
    WF_CASE(host_address, .needs = HOST | WEFT_FEATURE_BUFFER_ADDRESS),
    {"coherent_and_volatile", last_group_sees_all, 0, "language/last_group.comp COHERENT"},
    {"memory_model", last_group_sees_all, WEFT_FEATURE_MEMORY_MODEL,
     "language/last_group.comp MEMORY_MODEL"},
    {0},
};
