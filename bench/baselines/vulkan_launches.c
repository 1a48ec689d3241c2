/* A plan of launches through Vulkan: descriptor sets made beforehand, one command buffer, a global
 * barrier between dependent launches, one submit and a fence. */
#include "bench/baselines/baselines.h"
#include "bench/baselines/library.h"
#include "bench/launches.h"

#include <string.h>
#include <vulkan/vulkan_core.h>

#define INSTANCE_FUNCTIONS(X)                                                                      \
    X(vkCreateInstance)                                                                            \
    X(vkDestroyInstance)                                                                           \
    X(vkEnumeratePhysicalDevices)                                                                  \
    X(vkGetPhysicalDeviceProperties)                                                               \
    X(vkGetPhysicalDeviceQueueFamilyProperties)                                                    \
    X(vkGetPhysicalDeviceMemoryProperties)                                                         \
    X(vkCreateDevice)                                                                              \
    X(vkGetDeviceProcAddr)

/* These come straight from the driver, past the loader's trampolines. */
#define DEVICE_FUNCTIONS(X)                                                                        \
    X(vkDestroyDevice)                                                                             \
    X(vkGetDeviceQueue)                                                                            \
    X(vkCreateBuffer)                                                                              \
    X(vkDestroyBuffer)                                                                             \
    X(vkGetBufferMemoryRequirements)                                                               \
    X(vkAllocateMemory)                                                                            \
    X(vkFreeMemory)                                                                                \
    X(vkBindBufferMemory)                                                                          \
    X(vkMapMemory)                                                                                 \
    X(vkCreateDescriptorSetLayout)                                                                 \
    X(vkDestroyDescriptorSetLayout)                                                                \
    X(vkCreatePipelineLayout)                                                                      \
    X(vkDestroyPipelineLayout)                                                                     \
    X(vkCreateShaderModule)                                                                        \
    X(vkDestroyShaderModule)                                                                       \
    X(vkCreateComputePipelines)                                                                    \
    X(vkDestroyPipeline)                                                                           \
    X(vkCreateDescriptorPool)                                                                      \
    X(vkDestroyDescriptorPool)                                                                     \
    X(vkAllocateDescriptorSets)                                                                    \
    X(vkUpdateDescriptorSets)                                                                      \
    X(vkCreateCommandPool)                                                                         \
    X(vkDestroyCommandPool)                                                                        \
    X(vkAllocateCommandBuffers)                                                                    \
    X(vkBeginCommandBuffer)                                                                        \
    X(vkEndCommandBuffer)                                                                          \
    X(vkCmdBindPipeline)                                                                           \
    X(vkCmdBindDescriptorSets)                                                                     \
    X(vkCmdPushConstants)                                                                          \
    X(vkCmdDispatch)                                                                               \
    X(vkCmdPipelineBarrier)                                                                        \
    X(vkCmdFillBuffer)                                                                             \
    X(vkCmdCopyBuffer)                                                                             \
    X(vkCreateFence)                                                                               \
    X(vkDestroyFence)                                                                              \
    X(vkResetFences)                                                                               \
    X(vkWaitForFences)                                                                             \
    X(vkGetFenceStatus)                                                                            \
    X(vkQueueSubmit)

#define MAX_LISTED 16

#define TRY(call)                                                                                  \
    do {                                                                                           \
        VkResult tried = (call);                                                                   \
        if (tried != VK_SUCCESS) {                                                                 \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

typedef struct storage {
    VkBuffer buffer;
    VkDeviceMemory memory;
} storage;

typedef struct launcher {
    struct {
        INSTANCE_FUNCTIONS(WF_DECLARED_MEMBER)
    } loader;
    DEVICE_FUNCTIONS(WF_DECLARED_MEMBER)
    const wf_plan *plan;
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    storage slots, readback;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipelines[WF_STEP_KERNELS];
    VkDescriptorPool set_pool;
    VkDescriptorSet *sets; /* by the slot that is written */
    VkCommandPool command_pool;
    VkCommandBuffer commands; /* for the plan */
    VkCommandBuffer chores;   /* for all else */
    VkFence fence;
} launcher;

static bool call(wf_trial *trial, VkResult result) {
    if (result != VK_SUCCESS) {
        wf_trial_fault(trial, WF_FAILED, "Vulkan result %d", result);
    }
    return wf_trial_fine(trial);
}

/* ---- What is timed ---- */

static void barrier(const launcher *vk, VkCommandBuffer commands, VkPipelineStageFlags stage,
                    VkAccessFlags written, VkAccessFlags next) {
    VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, written, next};
    vk->vkCmdPipelineBarrier(commands, stage, stage, 0, 1, &memory, 0, NULL, 0, NULL);
}

static VkResult begin(const launcher *vk, VkCommandBuffer commands, bool once) {
    VkCommandBufferBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = once ? VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT : 0,
    };
    return vk->vkBeginCommandBuffer(commands, &info);
}

static VkResult record(const launcher *vk) {
    const wf_plan *plan = vk->plan;
    VkCommandBuffer commands = vk->commands;
    TRY(begin(vk, commands, plan->kind != WF_PLAN_REPLAY));
    for (uint32_t i = 0; i < plan->count; i++) {
        const wf_launch *launch = &plan->launches[i];
        if (i > 0 && plan->kind != WF_PLAN_INDEPENDENT) {
            barrier(vk, commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
                    VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
        }
        if (i == 0 || launch->kernel != launch[-1].kernel) {
            vk->vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                  vk->pipelines[launch->kernel]);
        }
        vk->vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, vk->layout, 0, 1,
                                    &vk->sets[launch->to], 0, NULL);
        vk->vkCmdPushConstants(commands, vk->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                               sizeof launch->value, &launch->value);
        vk->vkCmdDispatch(commands, launch->groups, 1, 1);
    }
    return vk->vkEndCommandBuffer(commands);
}

static VkResult submit(const launcher *vk, VkCommandBuffer commands) {
    VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                         .pCommandBuffers = &commands};
    TRY(vk->vkResetFences(vk->device, 1, &vk->fence));
    return vk->vkQueueSubmit(vk->queue, 1, &info, vk->fence);
}

static VkResult block(const launcher *vk) {
    return vk->vkWaitForFences(vk->device, 1, &vk->fence, VK_TRUE, UINT64_MAX);
}

static void run_launcher(wf_trial *trial, void *state) {
    const launcher *vk = state;
    if (vk->plan->kind == WF_PLAN_REPLAY || call(trial, record(vk))) {
        call(trial, submit(vk, vk->commands));
    }
}

static void wait_blocking(wf_trial *trial, void *state) {
    call(trial, block(state));
}

static void wait_polling(wf_trial *trial, void *state) {
    const launcher *vk = state;
    VkResult result;
    do {
        result = vk->vkGetFenceStatus(vk->device, vk->fence);
    } while (result == VK_NOT_READY);
    call(trial, result);
}

/* ---- Set-up ---- */

static VkResult find_device(launcher *vk, const char *name) {
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    TRY(vk->loader.vkCreateInstance(&info, NULL, &vk->instance));
    VkPhysicalDevice devices[MAX_LISTED];
    uint32_t count = MAX_LISTED;
    VkResult listed = vk->loader.vkEnumeratePhysicalDevices(vk->instance, &count, devices);
    for (uint32_t i = 0; listed >= VK_SUCCESS && i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vk->loader.vkGetPhysicalDeviceProperties(devices[i], &properties);
        if (strcmp(properties.deviceName, name) == 0) {
            vk->physical = devices[i];
            return VK_SUCCESS;
        }
    }
    return VK_ERROR_INITIALIZATION_FAILED;
}

static uint32_t compute_family(const launcher *vk) {
    VkQueueFamilyProperties families[MAX_LISTED];
    uint32_t count = MAX_LISTED;
    vk->loader.vkGetPhysicalDeviceQueueFamilyProperties(vk->physical, &count, families);
    uint32_t family = 0;
    while (family + 1 < count && !(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT)) {
        family++;
    }
    return family;
}

static VkResult create_device(launcher *vk) {
    const float priority = 1;
    uint32_t family = compute_family(vk);
    VkDeviceQueueCreateInfo queue = {
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, family, 1, &priority};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue};
    TRY(vk->loader.vkCreateDevice(vk->physical, &info, NULL, &vk->device));
#define LOAD(name) vk->name = (PFN_##name)vk->loader.vkGetDeviceProcAddr(vk->device, #name);
    DEVICE_FUNCTIONS(LOAD)
    vk->vkGetDeviceQueue(vk->device, family, 0, &vk->queue);

    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                    VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family};
    TRY(vk->vkCreateCommandPool(vk->device, &pool, NULL, &vk->command_pool));
    VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                            vk->command_pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    TRY(vk->vkAllocateCommandBuffers(vk->device, &commands, &vk->commands));
    TRY(vk->vkAllocateCommandBuffers(vk->device, &commands, &vk->chores));
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    return vk->vkCreateFence(vk->device, &fence, NULL, &vk->fence);
}

static VkResult create_storage(const launcher *vk, VkMemoryPropertyFlags flags, storage *made) {
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = vk->plan->slot_count * WF_SLOT_SIZE,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    TRY(vk->vkCreateBuffer(vk->device, &info, NULL, &made->buffer));
    VkMemoryRequirements needs;
    vk->vkGetBufferMemoryRequirements(vk->device, made->buffer, &needs);
    VkPhysicalDeviceMemoryProperties memory;
    vk->loader.vkGetPhysicalDeviceMemoryProperties(vk->physical, &memory);
    for (uint32_t i = 0; i < memory.memoryTypeCount; i++) {
        if (needs.memoryTypeBits >> i & 1 &&
            (memory.memoryTypes[i].propertyFlags & flags) == flags) {
            VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL,
                                               needs.size, i};
            TRY(vk->vkAllocateMemory(vk->device, &allocation, NULL, &made->memory));
            return vk->vkBindBufferMemory(vk->device, made->buffer, made->memory, 0);
        }
    }
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

static VkResult create_layouts(launcher *vk) {
    VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
        {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
    };
    VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           NULL, 0, 2, bindings};
    TRY(vk->vkCreateDescriptorSetLayout(vk->device, &set, NULL, &vk->set_layout));
    VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(uint32_t)};
    VkPipelineLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, 1, &vk->set_layout, 1, &push};
    return vk->vkCreatePipelineLayout(vk->device, &layout, NULL, &vk->layout);
}

static VkResult create_sets(launcher *vk) {
    const wf_plan *plan = vk->plan;
    VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 2 * plan->slot_count};
    VkDescriptorPoolCreateInfo pool = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, plan->slot_count, 1, &size};
    TRY(vk->vkCreateDescriptorPool(vk->device, &pool, NULL, &vk->set_pool));
    VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                        vk->set_pool, 1, &vk->set_layout};
    for (const wf_launch *launch = plan->launches; launch < plan->launches + plan->count;
         launch++) {
        if (vk->sets[launch->to]) {
            continue;
        }
        TRY(vk->vkAllocateDescriptorSets(vk->device, &info, &vk->sets[launch->to]));
        VkDescriptorBufferInfo views[] = {
            {vk->slots.buffer, launch->from * WF_SLOT_SIZE, WF_SLOT_SIZE},
            {vk->slots.buffer, launch->to * WF_SLOT_SIZE, WF_SLOT_SIZE},
        };
        VkWriteDescriptorSet write = {
            .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .dstSet = vk->sets[launch->to],
            .descriptorCount = 2,
            .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
            .pBufferInfo = views,
        };
        vk->vkUpdateDescriptorSets(vk->device, 1, &write, 0, NULL);
    }
    return VK_SUCCESS;
}

static VkResult create_pipeline(wf_trial *trial, launcher *vk, uint32_t kernel) {
    VkShaderModuleCreateInfo source = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO};
    void *code = wf_step_compile(trial, "step.comp", kernel, "spirv", NULL, &source.codeSize);
    source.pCode = code;
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"},
        .layout = vk->layout,
    };
    VkResult result = code ? vk->vkCreateShaderModule(vk->device, &source, NULL, &info.stage.module)
                           : VK_ERROR_INITIALIZATION_FAILED;
    weft_free(code);
    TRY(result);
    result = vk->vkCreateComputePipelines(vk->device, VK_NULL_HANDLE, 1, &info, NULL,
                                          &vk->pipelines[kernel]);
    vk->vkDestroyShaderModule(vk->device, info.stage.module, NULL);
    return result;
}

static void full_barrier(const launcher *vk) {
    barrier(vk, vk->chores, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT,
            VK_ACCESS_MEMORY_WRITE_BIT, VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
}

static VkResult finish_chores(const launcher *vk) {
    full_barrier(vk);
    TRY(vk->vkEndCommandBuffer(vk->chores));
    TRY(submit(vk, vk->chores));
    return block(vk);
}

static VkResult set_up(wf_trial *trial, launcher *vk) {
    TRY(find_device(vk, trial->info->name));
    TRY(create_device(vk));
    TRY(create_storage(vk, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, &vk->slots));
    TRY(create_storage(vk,
                       VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                       &vk->readback));
    TRY(create_layouts(vk));
    TRY(create_sets(vk));
    for (uint32_t i = 0; i < vk->plan->kernel_count; i++) {
        TRY(create_pipeline(trial, vk, i));
    }
    TRY(begin(vk, vk->chores, true));
    vk->vkCmdFillBuffer(vk->chores, vk->slots.buffer, 0, VK_WHOLE_SIZE, 0);
    TRY(finish_chores(vk));
    return vk->plan->kind == WF_PLAN_REPLAY ? record(vk) : VK_SUCCESS;
}

static void open_launcher(wf_trial *trial, void *state) {
    static const char *const files[] = {"libvulkan.so.1", NULL};
    static const char *const functions[] = {INSTANCE_FUNCTIONS(WF_DECLARED_NAME) NULL};
    launcher *vk = state;
    vk->plan = trial->shared;
    vk->sets = (VkDescriptorSet *)wf_trial_allocate(trial, vk->plan->slot_count * sizeof *vk->sets);
    if (wf_baseline_load(trial, files, functions, &vk->loader)) {
        call(trial, set_up(trial, vk));
    }
}

static VkResult read_slots(const launcher *vk, void **words) {
    VkBufferCopy all = {.size = vk->plan->slot_count * WF_SLOT_SIZE};
    TRY(begin(vk, vk->chores, true));
    full_barrier(vk);
    vk->vkCmdCopyBuffer(vk->chores, vk->slots.buffer, vk->readback.buffer, 1, &all);
    TRY(finish_chores(vk));
    return vk->vkMapMemory(vk->device, vk->readback.memory, 0, VK_WHOLE_SIZE, 0, words);
}

static void verify_launcher(wf_trial *trial, void *state) {
    void *words = NULL;
    if (call(trial, read_slots(state, &words))) {
        wf_plan_verify(trial, words);
    }
}

static void close_launcher(wf_trial *trial, void *state) {
    (void)trial;
    const launcher *vk = state;
    if (vk->device) {
        vk->vkDestroyFence(vk->device, vk->fence, NULL);
        vk->vkDestroyCommandPool(vk->device, vk->command_pool, NULL);
        vk->vkDestroyDescriptorPool(vk->device, vk->set_pool, NULL);
        for (size_t i = 0; i < WF_STEP_KERNELS; i++) {
            vk->vkDestroyPipeline(vk->device, vk->pipelines[i], NULL);
        }
        vk->vkDestroyPipelineLayout(vk->device, vk->layout, NULL);
        vk->vkDestroyDescriptorSetLayout(vk->device, vk->set_layout, NULL);
        vk->vkDestroyBuffer(vk->device, vk->slots.buffer, NULL);
        vk->vkDestroyBuffer(vk->device, vk->readback.buffer, NULL);
        vk->vkFreeMemory(vk->device, vk->slots.memory, NULL);
        vk->vkFreeMemory(vk->device, vk->readback.memory, NULL);
        vk->vkDestroyDevice(vk->device, NULL);
    }
    if (vk->instance) {
        vk->loader.vkDestroyInstance(vk->instance, NULL);
    }
}

#define LAUNCHER                                                                                   \
    .backend = "vulkan", .state_size = sizeof(launcher), .open = open_launcher,                    \
    .run = run_launcher, .verify = verify_launcher, .close = close_launcher

const wf_contender wf_raw_vulkan = {.name = "raw", LAUNCHER, .wait = wait_blocking};
const wf_contender wf_raw_vulkan_polled = {.name = "raw-polled", LAUNCHER, .wait = wait_polling};
