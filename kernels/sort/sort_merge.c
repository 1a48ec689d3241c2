/* A multiway merge sort, for arrays so short that the number of dispatches decides the time. The
 * first pass sorts short runs by comparing all pairs of keys. Each later pass merges as many runs
 * as it can in about the time that another dispatch would cost. */
#include "kernels/sort/sort.h"

#include <math.h>

enum { OWN_KEYS = 32, MIN_STAGE = 256, MAX_STAGE_SIZE = 8192, CPU_KEYS = 128 };
/* These count for each compute unit. Up to KEYS_PER_UNIT keys, a radix sort is slower. The other
 * two are the comparisons and the binary searches that take about as long as a dispatch. */
enum { KEYS_PER_UNIT = 640, PAIRS_PER_UNIT = 1 << 17, SEARCHES_PER_UNIT = 1 << 12 };

bool wf_merging_pays(const wf_sort *sort) {
    const wf_op *op = sort->op;
    const weft_array arrays[] = {sort->in.keys, sort->in.values};
    /* Wide keys double a radix sort's passes. */
    uint64_t most = (uint64_t)KEYS_PER_UNIT * op->compute_units * wf_words_in(sort->in.keys);
    return sort->length <= wf_min(op->cpu ? CPU_KEYS : most, wf_piece_length(op, arrays, 2));
}

static weft_status run_pass(const wf_sort *sort, wf_records to, wf_records from, uint64_t run,
                            uint64_t span) {
    uint64_t length = sort->length;
    const weft_array arrays[] = {wf_words_of(from.keys, 0, length), wf_words_of(to.keys, 0, length),
                                 wf_words_of(from.values, 0, length),
                                 wf_words_of(to.values, 0, length)};
    const struct {
        wf_key_order order;
        uint32_t count, run, span;
    } push = {sort->order, (uint32_t)length, (uint32_t)run, (uint32_t)span};
    wf_launch launch = wf_records_launch(sort);
    launch.file = "sort/sort_rank.comp";
    wf_add_define(&launch, "SEARCHES", run > 1);
    bool long_span = run == 1 && span > 2ULL * MIN_STAGE;
    uint64_t slices = sort->op->cpu ? 1 : long_span ? 16 : 8;
    launch.group_size = wf_group_size(sort->op, slices * OWN_KEYS);
    launch.constants[0] = OWN_KEYS;
    launch.constants[1] =
        long_span ? MAX_STAGE_SIZE / (uint32_t)weft_type_size(from.keys.type) : MIN_STAGE;
    launch.arrays = arrays;
    launch.array_count = WF_COUNT(arrays);
    launch.push = &push;
    launch.push_size = sizeof push;
    return wf_op_launch(sort->op, &launch, weft_grid1(wf_divide_up(length, OWN_KEYS)));
}

/* How many runs each merge must take, so that `merges` passes turn `runs` runs into one. */
static uint64_t ways_for(uint64_t runs, unsigned merges) {
    return merges == 1 ? runs : (uint64_t)ceil(pow((double)runs, 1.0 / merges));
}

weft_status wf_merge_sort(const wf_sort *sort) {
    uint64_t length = sort->length;
    uint64_t units = sort->op->compute_units;
    uint64_t run = wf_round_up(PAIRS_PER_UNIT * units / length + 1, OWN_KEYS);
    run = length <= run * (sort->op->slow_dispatch ? 2 : 1) ? length : wf_min(run, MIN_STAGE);
    unsigned merges = run < length;
    uint64_t most_ways = wf_max(SEARCHES_PER_UNIT * units / length, 8);
    while (merges != 0 && ways_for(wf_divide_up(length, run), merges) > most_ways) {
        merges++;
    }
    /* Passes alternate between the scratch and the output, and the last writes the output. In
     * place, the first must write the scratch, which may take one more pass. */
    merges += merges % 2 == 0 && wf_writes_its_input(sort);
    wf_records ends[2] = {sort->out};
    if (merges != 0) {
        run = wf_min(run, MIN_STAGE);
        WF_TRY(wf_sort_scratch(sort, &ends[1]));
    }
    WF_TRY(run_pass(sort, ends[merges % 2], sort->in, 1, run));
    for (; merges != 0; merges--) {
        uint64_t span = run * ways_for(wf_divide_up(length, run), merges);
        WF_TRY(run_pass(sort, ends[(merges - 1) % 2], ends[merges % 2], run, span));
        run = span;
    }
    return WEFT_OK;
}
