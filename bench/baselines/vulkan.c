#include "bench/baselines/vulkan.h"

#include <string.h>

#define MAX_LISTED 16
#define STAGING_SIZE (32U << 20)
#define PUSH_SIZE 16

bool wf_raw_vulkan_call(wf_trial *trial, VkResult result) {
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER) { /* weft_compile() makes SPIR-V 1.6 */
        wf_trial_fault(trial, WF_ABSENT, "this baseline needs Vulkan 1.3");
    } else if (result != VK_SUCCESS) {
        wf_trial_fault(trial, result == VK_ERROR_OUT_OF_DEVICE_MEMORY ? WF_ABSENT : WF_FAILED,
                       "Vulkan result %d", result);
    }
    return wf_trial_fine(trial);
}

/* ---- Commands ---- */

static void barrier(const wf_raw_vulkan_state *vk, VkCommandBuffer commands,
                    VkPipelineStageFlags stage, VkAccessFlags written, VkAccessFlags next) {
    VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, written, next};
    vk->vkCmdPipelineBarrier(commands, stage, stage, 0, 1, &memory, 0, NULL, 0, NULL);
}

static VkResult begin(const wf_raw_vulkan_state *vk, VkCommandBuffer commands,
                      VkCommandBufferUsageFlags usage) {
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, .flags = usage};
    return vk->vkBeginCommandBuffer(commands, &info);
}

static VkResult submit(const wf_raw_vulkan_state *vk, const VkCommandBuffer *commands,
                       uint32_t count, bool fenced) {
    VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = count,
                         .pCommandBuffers = commands};
    WF_VK_TRY(fenced ? vk->vkResetFences(vk->device, 1, &vk->fence) : VK_SUCCESS);
    return vk->vkQueueSubmit(vk->queue, 1, &info, fenced ? vk->fence : VK_NULL_HANDLE);
}

static VkResult block(const wf_raw_vulkan_state *vk) {
    return vk->vkWaitForFences(vk->device, 1, &vk->fence, VK_TRUE, UINT64_MAX);
}

VkResult wf_raw_vulkan_begin(const wf_raw_vulkan_state *vk, VkCommandBufferUsageFlags usage) {
    return begin(vk, vk->commands, usage);
}

void wf_raw_vulkan_barrier(const wf_raw_vulkan_state *vk) {
    barrier(vk, vk->commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
            VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
}

VkResult wf_raw_vulkan_submit(const wf_raw_vulkan_state *vk, uint32_t count, bool fenced) {
    return submit(vk, &vk->commands, count, fenced);
}

void wf_raw_vulkan_block(wf_trial *trial, void *state) {
    wf_raw_vulkan_call(trial, block(state));
}

void wf_raw_vulkan_poll(wf_trial *trial, void *state) {
    const wf_raw_vulkan_state *vk = state;
    VkResult result;
    do {
        result = vk->vkGetFenceStatus(vk->device, vk->fence);
    } while (result == VK_NOT_READY);
    wf_raw_vulkan_call(trial, result);
}

/* ---- Buffers ---- */

static VkResult add_buffer(wf_raw_vulkan_state *vk, size_t size, VkMemoryPropertyFlags flags) {
    VkBuffer *buffer = &vk->buffers[vk->buffer_count];
    VkDeviceMemory *memory = &vk->memories[vk->buffer_count++];
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    WF_VK_TRY(vk->vkCreateBuffer(vk->device, &info, NULL, buffer));
    VkMemoryRequirements needs;
    vk->vkGetBufferMemoryRequirements(vk->device, *buffer, &needs);
    VkPhysicalDeviceMemoryProperties types;
    vk->loader.vkGetPhysicalDeviceMemoryProperties(vk->physical, &types);
    for (uint32_t i = 0; i < types.memoryTypeCount; i++) {
        if (needs.memoryTypeBits >> i & 1 &&
            (types.memoryTypes[i].propertyFlags & flags) == flags) {
            VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL,
                                               needs.size, i};
            WF_VK_TRY(vk->vkAllocateMemory(vk->device, &allocation, NULL, memory));
            return vk->vkBindBufferMemory(vk->device, *buffer, *memory, 0);
        }
    }
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

static void full_barrier(const wf_raw_vulkan_state *vk) {
    barrier(vk, vk->chores, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT,
            VK_ACCESS_MEMORY_WRITE_BIT, VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
}

static VkResult copy_now(const wf_raw_vulkan_state *vk, VkBuffer from, VkBuffer to,
                         VkBufferCopy range) {
    WF_VK_TRY(begin(vk, vk->chores, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT));
    full_barrier(vk);
    vk->vkCmdCopyBuffer(vk->chores, from, to, 1, &range);
    full_barrier(vk);
    WF_VK_TRY(vk->vkEndCommandBuffer(vk->chores));
    WF_VK_TRY(submit(vk, &vk->chores, 1, true));
    return block(vk);
}

VkResult wf_raw_vulkan_upload(wf_raw_vulkan_state *vk, const void *data, size_t size,
                              VkBuffer *buffer) {
    WF_VK_TRY(add_buffer(vk, size, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT));
    *buffer = vk->buffers[vk->buffer_count - 1];
    for (size_t done = 0; done < size; done += STAGING_SIZE) {
        size_t part = size - done < STAGING_SIZE ? size - done : STAGING_SIZE;
        memcpy(vk->staging, (const char *)data + done, part);
        WF_VK_TRY(copy_now(vk, vk->buffers[0], *buffer, (VkBufferCopy){0, done, part}));
    }
    return VK_SUCCESS;
}

VkResult wf_raw_vulkan_download(const wf_raw_vulkan_state *vk, VkBuffer buffer, void *data,
                                size_t size) {
    for (size_t done = 0; done < size; done += STAGING_SIZE) {
        size_t part = size - done < STAGING_SIZE ? size - done : STAGING_SIZE;
        WF_VK_TRY(copy_now(vk, buffer, vk->buffers[0], (VkBufferCopy){done, 0, part}));
        memcpy((char *)data + done, vk->staging, part);
    }
    return VK_SUCCESS;
}

VkResult wf_raw_vulkan_make_set(const wf_raw_vulkan_state *vk, const VkDescriptorBufferInfo *views,
                                uint32_t count, VkDescriptorSet *set) {
    VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                        vk->set_pool, 1, &vk->set_layout};
    WF_VK_TRY(vk->vkAllocateDescriptorSets(vk->device, &info, set));
    VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = *set,
        .descriptorCount = count,
        .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
        .pBufferInfo = views,
    };
    vk->vkUpdateDescriptorSets(vk->device, 1, &write, 0, NULL);
    return VK_SUCCESS;
}

/* ---- Set-up ---- */

static VkResult find_device(wf_raw_vulkan_state *vk, const char *name) {
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    WF_VK_TRY(vk->loader.vkCreateInstance(&info, NULL, &vk->instance));
    VkPhysicalDevice devices[MAX_LISTED];
    uint32_t count = MAX_LISTED;
    VkResult listed = vk->loader.vkEnumeratePhysicalDevices(vk->instance, &count, devices);
    for (uint32_t i = 0; listed >= VK_SUCCESS && i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vk->loader.vkGetPhysicalDeviceProperties(devices[i], &properties);
        if (strcmp(properties.deviceName, name) == 0) {
            vk->physical = devices[i];
            return properties.apiVersion >= VK_API_VERSION_1_3 ? VK_SUCCESS
                                                               : VK_ERROR_INCOMPATIBLE_DRIVER;
        }
    }
    return VK_ERROR_INITIALIZATION_FAILED;
}

/* One that cannot draw is the fastest, where there is one. */
static uint32_t compute_family(const wf_raw_vulkan_state *vk) {
    VkQueueFamilyProperties families[MAX_LISTED];
    uint32_t count = MAX_LISTED;
    vk->loader.vkGetPhysicalDeviceQueueFamilyProperties(vk->physical, &count, families);
    uint32_t family = 0;
    for (uint32_t i = 0; i < count; i++) {
        VkQueueFlags flags = families[i].queueFlags;
        VkQueueFlags so_far = families[family].queueFlags;
        if (flags & VK_QUEUE_COMPUTE_BIT &&
            (!(so_far & VK_QUEUE_COMPUTE_BIT) || so_far & ~flags & VK_QUEUE_GRAPHICS_BIT)) {
            family = i;
        }
    }
    return family;
}

static VkResult create_device(wf_raw_vulkan_state *vk) {
    const float priority = 1;
    uint32_t family = compute_family(vk);
    VkDeviceQueueCreateInfo queue = {
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, family, 1, &priority};
    VkPhysicalDeviceVulkan13Features features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .maintenance4 = VK_TRUE};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features,
                               .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    WF_VK_TRY(vk->loader.vkCreateDevice(vk->physical, &info, NULL, &vk->device));
#define LOAD(name) vk->name = (PFN_##name)vk->loader.vkGetDeviceProcAddr(vk->device, #name);
    WF_RAW_VULKAN_DEVICE_FUNCTIONS(LOAD)
    vk->vkGetDeviceQueue(vk->device, family, 0, &vk->queue);

    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                    VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family};
    WF_VK_TRY(vk->vkCreateCommandPool(vk->device, &pool, NULL, &vk->command_pool));
    VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                            vk->command_pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    WF_VK_TRY(vk->vkAllocateCommandBuffers(vk->device, &commands, &vk->commands));
    WF_VK_TRY(vk->vkAllocateCommandBuffers(vk->device, &commands, &vk->chores));
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    return vk->vkCreateFence(vk->device, &fence, NULL, &vk->fence);
}

static VkResult create_layouts(wf_raw_vulkan_state *vk, uint32_t set_count) {
    VkDescriptorSetLayoutBinding bindings[WF_RAW_VULKAN_BINDINGS];
    for (uint32_t i = 0; i < WF_RAW_VULKAN_BINDINGS; i++) {
        bindings[i] = (VkDescriptorSetLayoutBinding){i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                     VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    }
    VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           NULL, 0, WF_RAW_VULKAN_BINDINGS, bindings};
    WF_VK_TRY(vk->vkCreateDescriptorSetLayout(vk->device, &set, NULL, &vk->set_layout));
    VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, PUSH_SIZE};
    VkPipelineLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, 1, &vk->set_layout, 1, &push};
    WF_VK_TRY(vk->vkCreatePipelineLayout(vk->device, &layout, NULL, &vk->layout));
    VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                 WF_RAW_VULKAN_BINDINGS * set_count};
    VkDescriptorPoolCreateInfo pool = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, set_count, 1, &size};
    return vk->vkCreateDescriptorPool(vk->device, &pool, NULL, &vk->set_pool);
}

static VkResult set_up(wf_raw_vulkan_state *vk, const char *name, uint32_t set_count) {
    WF_VK_TRY(find_device(vk, name));
    WF_VK_TRY(create_device(vk));
    WF_VK_TRY(create_layouts(vk, set_count));
    WF_VK_TRY(
        add_buffer(vk, STAGING_SIZE,
                   VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT));
    return vk->vkMapMemory(vk->device, vk->memories[0], 0, VK_WHOLE_SIZE, 0, &vk->staging);
}

bool wf_raw_vulkan_open(wf_trial *trial, wf_raw_vulkan_state *vk, uint32_t set_count) {
    static const char *const files[] = {"libvulkan.so.1", NULL};
    static const char *const functions[] = {WF_RAW_VULKAN_LOADER_FUNCTIONS(WF_DECLARED_NAME) NULL};
    return wf_baseline_load(trial, files, functions, &vk->loader) &&
           wf_raw_vulkan_call(trial, set_up(vk, trial->info->name, set_count));
}

bool wf_raw_vulkan_add_pipeline(wf_trial *trial, wf_raw_vulkan_state *vk, const char *file,
                                const char *define) {
    VkShaderModuleCreateInfo source = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO};
    void *code = wf_baseline_compile(trial, file, define, "spirv", NULL, &source.codeSize);
    source.pCode = code;
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"},
        .layout = vk->layout,
    };
    if (code && wf_raw_vulkan_call(trial, vk->vkCreateShaderModule(vk->device, &source, NULL,
                                                                   &info.stage.module))) {
        wf_raw_vulkan_call(trial,
                           vk->vkCreateComputePipelines(vk->device, VK_NULL_HANDLE, 1, &info, NULL,
                                                        &vk->pipelines[vk->pipeline_count++]));
        vk->vkDestroyShaderModule(vk->device, info.stage.module, NULL);
    }
    weft_free(code);
    return wf_trial_fine(trial);
}

void wf_raw_vulkan_close(wf_trial *trial, void *state) {
    (void)trial;
    const wf_raw_vulkan_state *vk = state;
    if (vk->device) {
        for (size_t i = 0; i < WF_RAW_VULKAN_OBJECTS; i++) {
            vk->vkDestroyPipeline(vk->device, vk->pipelines[i], NULL);
            vk->vkDestroyBuffer(vk->device, vk->buffers[i], NULL);
            vk->vkFreeMemory(vk->device, vk->memories[i], NULL);
        }
        vk->vkDestroyFence(vk->device, vk->fence, NULL);
        vk->vkDestroyCommandPool(vk->device, vk->command_pool, NULL);
        vk->vkDestroyDescriptorPool(vk->device, vk->set_pool, NULL);
        vk->vkDestroyPipelineLayout(vk->device, vk->layout, NULL);
        vk->vkDestroyDescriptorSetLayout(vk->device, vk->set_layout, NULL);
        vk->vkDestroyDevice(vk->device, NULL);
    }
    if (vk->instance) {
        vk->loader.vkDestroyInstance(vk->instance, NULL);
    }
}
