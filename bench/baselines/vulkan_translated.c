/* A `translate` benchmark's GLSL on bare Vulkan, from a command buffer that is recorded once, with
 * copies of the trial's tensors. */
#include "bench/baselines/vulkan.h"
#include "bench/translated.h"

typedef struct runner {
    wf_raw_vulkan_state vk;
    VkBuffer buffers[WF_MAX_INPUTS + 1]; /* of each input, and then of the output */
    void *host;                          /* room for any one of them */
} runner;

static size_t slot_of(const wf_trial *trial, const wf_tensor *tensor) {
    return tensor == &trial->out ? WF_MAX_INPUTS : (size_t)(tensor - trial->in);
}

static void mirror_tensors(wf_trial *trial, runner *own) {
    uint64_t largest = trial->out.view.size;
    for (size_t i = 0; i < WF_MAX_INPUTS; i++) {
        largest = trial->in[i].view.size > largest ? trial->in[i].view.size : largest;
    }
    own->host = wf_trial_allocate(trial, largest);
    wf_poison_output(trial);
    for (size_t i = 0; i <= WF_MAX_INPUTS && wf_trial_fine(trial); i++) {
        weft_view view = i < WF_MAX_INPUTS ? trial->in[i].view : trial->out.view;
        if (view.buffer && wf_trial_call(trial, weft_read(trial->queue, view, own->host))) {
            wf_raw_vulkan_call(
                trial, wf_raw_vulkan_upload(&own->vk, own->host, view.size, &own->buffers[i]));
        }
    }
}

static VkResult record(const wf_trial *trial, const runner *own) {
    const wf_translated_work *translated = trial->shared;
    const wf_raw_vulkan_state *vk = &own->vk;
    WF_VK_TRY(wf_raw_vulkan_begin(vk, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT));
    vk->vkCmdBindPipeline(vk->commands, VK_PIPELINE_BIND_POINT_COMPUTE, vk->pipelines[0]);
    for (const wf_translated_launch *pass = translated->passes;
         pass < translated->passes + translated->pass_count; pass++) {
        VkDescriptorBufferInfo views[WF_RAW_VULKAN_BINDINGS];
        for (uint32_t i = 0; i < translated->tensor_count; i++) {
            views[i] = (VkDescriptorBufferInfo){own->buffers[slot_of(trial, pass->tensors[i])], 0,
                                                VK_WHOLE_SIZE};
        }
        VkDescriptorSet set;
        WF_VK_TRY(wf_raw_vulkan_make_set(vk, views, translated->tensor_count, &set));
        wf_raw_vulkan_barrier(vk);
        vk->vkCmdBindDescriptorSets(vk->commands, VK_PIPELINE_BIND_POINT_COMPUTE, vk->layout, 0, 1,
                                    &set, 0, NULL);
        vk->vkCmdPushConstants(vk->commands, vk->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                               sizeof pass->numbers, pass->numbers);
        vk->vkCmdDispatch(vk->commands, pass->groups[0], pass->groups[1], 1);
    }
    return vk->vkEndCommandBuffer(vk->commands);
}

static void open_runner(wf_trial *trial, void *state) {
    const wf_translated_work *translated = trial->shared;
    const uint32_t *groups = translated->passes[0].groups;
    if (groups[0] > trial->info->limits.max_groups[0] ||
        groups[1] > trial->info->limits.max_groups[1]) {
        wf_trial_fault(trial, WF_ABSENT, "the grid is too large for one vkCmdDispatch");
    }
    runner *own = state;
    if (wf_raw_vulkan_open(trial, &own->vk, translated->pass_count) &&
        wf_raw_vulkan_add_pipeline(trial, &own->vk, translated->files[WF_IN_GLSL], NULL)) {
        mirror_tensors(trial, own);
    }
    if (wf_trial_fine(trial)) {
        wf_raw_vulkan_call(trial, record(trial, own));
    }
}

static void run_runner(wf_trial *trial, void *state) {
    wf_raw_vulkan_call(trial, wf_raw_vulkan_submit(state, 1, false));
}

static void wait_runner(wf_trial *trial, void *state) {
    if (wf_raw_vulkan_call(trial, wf_raw_vulkan_submit(state, 0, true))) {
        (trial->info->type == WEFT_DEVICE_CPU ? wf_raw_vulkan_block : wf_raw_vulkan_poll)(trial,
                                                                                          state);
    }
}

static void collect_runner(wf_trial *trial, void *state) {
    const runner *own = state;
    if (wf_raw_vulkan_call(trial, wf_raw_vulkan_download(&own->vk, own->buffers[WF_MAX_INPUTS],
                                                         own->host, trial->out.view.size))) {
        wf_trial_call(trial, weft_write(trial->queue, trial->out.view, own->host));
    }
}

const wf_implementation wf_handwritten_vulkan = {
    .name = "handwritten",
    .backend = "vulkan",
    .state_size = sizeof(runner),
    .open = open_runner,
    .run = run_runner,
    .wait = wait_runner,
    .collect = collect_runner,
    .close = wf_raw_vulkan_close,
};
