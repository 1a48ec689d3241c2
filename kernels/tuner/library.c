/* Tuning of the library's operations. */
#include "base/platform.h"
#include "kernels/tuner/search.h"
#include "kernels/tuner/store.h"
#include "kernels/tuner/tuned.h"
#include "kernels/tuner/workloads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLOCK_LENGTH (1U << 16) /* of the random values, which repeat */
#define MIN_LENGTH (1ULL << 20)
#define MAX_LENGTH (1ULL << 26)

typedef struct subject {
    wf_op op;
    const wf_workload *workload;
    wf_operands operands;
    wf_tuning_trial trial;
} subject;

static weft_status choose(void *context, const wf_choice *choice) {
    subject *s = context;
    for (size_t i = 0; i < WF_MAX_KNOBS; i++) {
        s->trial.values[i] = (uint32_t)choice->values[i];
    }
    return WEFT_OK;
}

static weft_status run(void *context) {
    subject *s = context;
    wf_begin_trial(s->op.library, &s->trial);
    weft_status status = s->workload->call(s->op.queue, &s->operands);
    wf_end_trial(s->op.library, &s->trial);
    return status;
}

/* Large enough to leave the caches, and small enough for the copies that checking needs. */
static uint64_t workload_length(const wf_op *op) {
    uint64_t fits = wf_min(op->device->memory_size / 128, op->device->limits.max_buffer_size / 8);
    uint64_t length = op->device->type == WEFT_DEVICE_CPU ? 4 * MIN_LENGTH : MAX_LENGTH;
    return wf_max(wf_min(length, wf_power_of_two_up(fits + 1) / 2), MIN_LENGTH);
}

/* Floats lean to the positive side, so that a sum's error stays small beside the sum. */
static weft_status randomize(wf_op *op, weft_array array, uint32_t seed) {
    uint32_t *words = malloc(BLOCK_LENGTH * sizeof *words);
    if (!words) {
        return wf_out_of_memory();
    }
    for (size_t i = 0; i < BLOCK_LENGTH; i++) {
        seed = seed * 747796405U + 2891336453U;
        words[i] = (seed ^ seed >> 15) * 0x2c1b3c6dU;
    }
    weft_operand block = {.name = "bits", .kind = WEFT_OPERAND_REPEATED};
    weft_status status = wf_op_scratch(op, WEFT_TYPE_U32, BLOCK_LENGTH, &block.array);
    if (status == WEFT_OK) {
        status = weft_write(op->queue, block.array.view, words);
    }
    free(words);
    WF_TRY(status);
    if (WF_TYPE_BIT(array.type) & WF_FLOAT_TYPES) {
        return weft_map(op->queue, array, "f32(i32(bits)) / 2147483648.0 + 0.0005", &block, 1);
    }
    return weft_map(op->queue, weft_array_of(array.view, WEFT_TYPE_U32), "bits", &block, 1);
}

static weft_status make_operands(subject *s, weft_type type) {
    wf_operands *o = &s->operands;
    uint64_t length = workload_length(&s->op);
    WF_TRY(wf_op_scratch(&s->op, type, length, &o->out));
    WF_TRY(wf_op_scratch(&s->op, type, length, &o->a));
    WF_TRY(wf_op_scratch(&s->op, type, length, &o->b));
    WF_TRY(randomize(&s->op, o->a, 1));
    return randomize(&s->op, o->b, 2);
}

static weft_status tune_workload(subject *s, weft_type type, const weft_tune_options *options) {
    WF_TRY(make_operands(s, type));
    WF_TRY(run(s));
    if (!s->trial.knobs) {
        return WEFT_OK; /* this device takes a path that has nothing to tune */
    }
    WF_TRY(weft_fill(s->op.queue, s->operands.out.view, UINT32_MAX)); /* NaN in every float type */
    wf_search search = {
        .queue = s->op.queue,
        .section = WF_LIBRARY_SECTION,
        .name = s->trial.name,
        .context = s,
        .choose = choose,
        .run = run,
        .written = &s->operands.out.view,
        .written_count = 1,
        .outputs = &s->operands.out,
        .output_count = 1,
    };
    int64_t values[WF_MAX_KNOBS][WF_MAX_KNOB_VALUES];
    for (size_t i = 0; s->trial.knobs[i].name; i++) {
        const wf_knob *knob = &s->trial.knobs[i];
        wf_dimension *dimension = &search.dimensions[search.dimension_count++];
        snprintf(dimension->name, sizeof dimension->name, "%s", knob->name);
        dimension->values = values[i];
        for (size_t k = 0; k < WF_MAX_KNOB_VALUES && knob->values[k]; k++) {
            values[i][dimension->count++] = knob->values[k];
        }
        search.defaults.values[i] = s->trial.values[i];
    }
    wf_choice winner;
    WF_TRY(wf_search_run(&search, options, &winner));
    wf_forget_tuning(s->op.library);
    return WEFT_OK;
}

static bool fits(const char *filter, const char *name) {
    for (const char *rest = filter; rest && *rest; rest += *rest == ',') {
        char glob[256];
        size_t size = strcspn(rest, ",");
        snprintf(glob, sizeof glob, "%.*s", (int)wf_min(size, sizeof glob), rest);
        if (wf_matches_glob(glob, name)) {
            return true;
        }
        rest += size;
    }
    return !filter || !*filter;
}

weft_status weft_tune_library(weft_queue *queue, const char *filter,
                              const weft_tune_options *options) {
    const weft_tune_options chosen = options ? *options : (weft_tune_options){0};
    WF_REQUIRE(queue);
    WF_TRY(wf_check_tune_options(queue, &chosen));
    bool found = false;
    for (const wf_workload *workload = wf_workloads; workload->name; workload++) {
        for (unsigned types = workload->types; types; types &= types - 1) {
            for (uint64_t shapes = workload->shapes; shapes; shapes &= shapes - 1) {
                weft_type type = (weft_type)__builtin_ctz(types);
                subject s = {.workload = workload, .operands.shape = shapes & -shapes & ~1ULL};
                wf_workload_name(workload->name, type, s.operands.shape, s.trial.name);
                if (fits(filter, s.trial.name)) {
                    found = true;
                    WF_TRY(wf_op_begin(&s.op, s.trial.name, queue));
                    WF_TRY(wf_op_end(&s.op, tune_workload(&s, type, &chosen)));
                }
            }
        }
    }
    return found ? WEFT_OK
                 : wf_fail(WEFT_ERROR_INVALID,
                           "tune: no workload fits '%s'; they are named like softmax/f32/1024",
                           filter);
}
