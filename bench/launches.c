#include "bench/launches.h"

#include "bench/baselines/library.h"

#define MAX_LAUNCHES (1 << 20)

static const uint32_t factors[WF_STEP_KERNELS] = {3, 5, 7, 11};
static const char *const defines[WF_STEP_KERNELS] = {"FACTOR=3u", "FACTOR=5u", "FACTOR=7u",
                                                     "FACTOR=11u"};

const char *const *wf_step_define(uint32_t kernel) {
    return &defines[kernel];
}

void *wf_step_compile(wf_trial *trial, const char *file, uint32_t kernel, const char *target,
                      const char *architecture, size_t *size) {
    return wf_baseline_compile(trial, file, defines[kernel], target, architecture, size);
}

static bool is_mixed(const wf_plan *plan) {
    return plan->kind == WF_PLAN_MIXED || plan->kind == WF_PLAN_LOOP;
}

static void draw_launches(wf_trial *trial) {
    wf_plan *plan = trial->shared;
    bool independent = plan->kind == WF_PLAN_INDEPENDENT;
    for (uint32_t i = 0; i < plan->count; i++) {
        uint32_t random = wf_scramble(++plan->drawn);
        plan->launches[i] = (wf_planned_launch){
            .kernel = random % plan->kernel_count,
            .groups = is_mixed(plan) ? 1 + (random >> 16) % WF_STEP_GROUPS : 1,
            .from = independent ? 0 : i % 2,
            .to = independent ? i + 1 : 1 - i % 2,
            .value = random,
        };
    }
}

void wf_plan_prepare(wf_trial *trial) {
    uint32_t count = (uint32_t)trial->size[0];
    if (count > MAX_LAUNCHES) {
        wf_trial_fault(trial, WF_ABSENT, "a plan has at most %d launches", MAX_LAUNCHES);
    }
    wf_plan *plan = wf_trial_allocate(trial, sizeof *plan + count * sizeof(wf_planned_launch));
    if (!plan) {
        return;
    }
    plan->kind = (wf_plan_kind)trial->benchmark->variant;
    plan->kernel_count = is_mixed(plan) ? WF_STEP_KERNELS : 1;
    plan->slot_count = plan->kind == WF_PLAN_INDEPENDENT ? count + 1 : 2;
    plan->count = count;
    trial->shared = plan;
    draw_launches(trial);
    trial->vary = plan->kind == WF_PLAN_MIXED ? draw_launches : NULL;
    trial->work.calls = count;
    trial->waits_each_run = true;
}

void wf_plan_verify(wf_trial *trial, const uint32_t *words) {
    const wf_plan *plan = trial->shared;
    uint32_t(*slots)[WF_SLOT_WORDS] = wf_trial_allocate(trial, plan->slot_count * WF_SLOT_SIZE);
    if (!slots) {
        return;
    }
    for (const wf_planned_launch *launch = plan->launches; launch < plan->launches + plan->count;
         launch++) {
        for (uint32_t i = 0; i < launch->groups * WF_STEP_THREADS; i++) {
            slots[launch->to][i] =
                slots[launch->from][i] * factors[launch->kernel] + launch->value + i;
        }
    }
    for (uint32_t i = 0; i < plan->slot_count * WF_SLOT_WORDS; i++) {
        if (words[i] != slots[i / WF_SLOT_WORDS][i % WF_SLOT_WORDS]) {
            wf_trial_fault(trial, WF_FAILED, "wrong result in word %u of slot %u",
                           i % WF_SLOT_WORDS, i / WF_SLOT_WORDS);
        }
    }
}
