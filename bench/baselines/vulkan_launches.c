/* A plan of launches through Vulkan: descriptor sets made beforehand, one command buffer, a global
 * barrier between dependent launches, one submit and a fence. */
#include "bench/baselines/vulkan.h"
#include "bench/launches.h"

typedef struct launcher {
    wf_raw_vulkan_state vk;
    VkBuffer slots;
    VkDescriptorSet *sets; /* by the slot that is written */
} launcher;

static VkResult record(const launcher *own, const wf_plan *plan) {
    const wf_raw_vulkan_state *vk = &own->vk;
    VkCommandBuffer commands = vk->commands;
    bool once = plan->kind != WF_PLAN_REPLAY;
    WF_VK_TRY(wf_raw_vulkan_begin(vk, once ? VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT : 0));
    for (uint32_t i = 0; i < plan->count; i++) {
        const wf_planned_launch *launch = &plan->launches[i];
        if (i > 0 && plan->kind != WF_PLAN_INDEPENDENT) {
            wf_raw_vulkan_barrier(vk);
        }
        if (i == 0 || launch->kernel != launch[-1].kernel) {
            vk->vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                  vk->pipelines[launch->kernel]);
        }
        vk->vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, vk->layout, 0, 1,
                                    &own->sets[launch->to], 0, NULL);
        vk->vkCmdPushConstants(commands, vk->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                               sizeof launch->value, &launch->value);
        vk->vkCmdDispatch(commands, launch->groups, 1, 1);
    }
    return vk->vkEndCommandBuffer(commands);
}

static void run_launcher(wf_trial *trial, void *state) {
    const wf_plan *plan = trial->shared;
    if (plan->kind == WF_PLAN_REPLAY || wf_raw_vulkan_call(trial, record(state, plan))) {
        wf_raw_vulkan_call(trial, wf_raw_vulkan_submit(state, 1, true));
    }
}

static VkResult set_up(launcher *own, const wf_plan *plan, const void *zeros) {
    WF_VK_TRY(wf_raw_vulkan_upload(&own->vk, zeros, plan->slot_count * WF_SLOT_SIZE, &own->slots));
    for (const wf_planned_launch *launch = plan->launches; launch < plan->launches + plan->count;
         launch++) {
        VkDescriptorBufferInfo views[] = {
            {own->slots, launch->from * WF_SLOT_SIZE, WF_SLOT_SIZE},
            {own->slots, launch->to * WF_SLOT_SIZE, WF_SLOT_SIZE},
        };
        if (!own->sets[launch->to]) {
            WF_VK_TRY(wf_raw_vulkan_make_set(&own->vk, views, 2, &own->sets[launch->to]));
        }
    }
    return plan->kind == WF_PLAN_REPLAY ? record(own, plan) : VK_SUCCESS;
}

static void open_launcher(wf_trial *trial, void *state) {
    const wf_plan *plan = trial->shared;
    launcher *own = state;
    own->sets = (VkDescriptorSet *)wf_trial_allocate(trial, plan->slot_count * sizeof *own->sets);
    const void *zeros = wf_trial_allocate(trial, plan->slot_count * WF_SLOT_SIZE);
    bool fine = wf_raw_vulkan_open(trial, &own->vk, plan->slot_count);
    for (uint32_t i = 0; fine && i < plan->kernel_count; i++) {
        fine = wf_raw_vulkan_add_pipeline(trial, &own->vk, "step.comp", *wf_step_define(i));
    }
    if (fine) {
        wf_raw_vulkan_call(trial, set_up(own, plan, zeros));
    }
}

static void verify_launcher(wf_trial *trial, void *state) {
    const launcher *own = state;
    size_t size = ((const wf_plan *)trial->shared)->slot_count * WF_SLOT_SIZE;
    uint32_t *words = wf_trial_allocate(trial, size);
    if (words &&
        wf_raw_vulkan_call(trial, wf_raw_vulkan_download(&own->vk, own->slots, words, size))) {
        wf_plan_verify(trial, words);
    }
}

#define LAUNCHER                                                                                   \
    .backend = "vulkan", .state_size = sizeof(launcher), .open = open_launcher,                    \
    .run = run_launcher, .verify = verify_launcher, .close = wf_raw_vulkan_close

const wf_implementation wf_raw_vulkan = {.name = "raw", LAUNCHER, .wait = wf_raw_vulkan_block};
const wf_implementation wf_raw_vulkan_polled = {
    .name = "raw-polled", LAUNCHER, .wait = wf_raw_vulkan_poll};
