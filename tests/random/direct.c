#include "tests/random/direct.h"

#include "io/files.h"
#include "tests/random/must.h"

#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

enum { BINDINGS = 5, BINDING_CAPACITY = 1 << 20, PUSH_CAPACITY = 128 };

struct wf_direct {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    VkBuffer buffer;
    VkDeviceMemory memory;
    char *mapped; /* BINDING_CAPACITY bytes for each binding */
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkDescriptorPool descriptor_pool;
    VkDescriptorSet set;
    VkCommandPool command_pool;
    VkCommandBuffer commands;
};

static VkDescriptorType type_of(uint32_t binding) {
    return binding == 0 ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

static void pick_device(wf_direct *direct) {
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    MUST(vkCreateInstance(&info, NULL, &direct->instance));
    VkPhysicalDevice found[16];
    uint32_t count = 16;
    MUST(vkEnumeratePhysicalDevices(direct->instance, &count, found) || count == 0);
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(found[i], &properties);
        if (i == 0 || properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU) {
            direct->physical = found[i];
        }
    }
}

/* Enables every feature. Drivers list a queue family that can do everything first. */
static void create_device(wf_direct *direct) {
    VkPhysicalDeviceVulkan12Features newer = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkPhysicalDeviceVulkan11Features older = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                                              .pNext = &newer};
    VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = &older};
    vkGetPhysicalDeviceFeatures2(direct->physical, &features);
    features.features.robustBufferAccess = VK_FALSE;
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .pNext = &features,
                               .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    MUST(vkCreateDevice(direct->physical, &info, NULL, &direct->device));
    vkGetDeviceQueue(direct->device, 0, 0, &direct->queue);

    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    MUST(vkCreateCommandPool(direct->device, &pool, NULL, &direct->command_pool));
    VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = direct->command_pool,
                                            .commandBufferCount = 1};
    MUST(vkAllocateCommandBuffers(direct->device, &commands, &direct->commands));
}

static void create_buffer(wf_direct *direct) {
    VkBufferCreateInfo buffer = {
        VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = BINDINGS * BINDING_CAPACITY,
        .usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    MUST(vkCreateBuffer(direct->device, &buffer, NULL, &direct->buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(direct->device, direct->buffer, &needs);
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(direct->physical, &memory);
    uint32_t type = 0; /* Vulkan promises that one fits */
    while (!(needs.memoryTypeBits >> type & 1) ||
           !(memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)) {
        type++;
    }
    VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                       .allocationSize = needs.size, .memoryTypeIndex = type};
    MUST(vkAllocateMemory(direct->device, &allocation, NULL, &direct->memory));
    MUST(vkBindBufferMemory(direct->device, direct->buffer, direct->memory, 0));
    MUST(
        vkMapMemory(direct->device, direct->memory, 0, VK_WHOLE_SIZE, 0, (void **)&direct->mapped));
}

static void create_descriptors(wf_direct *direct) {
    VkDescriptorSetLayoutBinding bindings[BINDINGS];
    VkDescriptorPoolSize sizes[BINDINGS];
    for (uint32_t i = 0; i < BINDINGS; i++) {
        bindings[i] =
            (VkDescriptorSetLayoutBinding){i, type_of(i), 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
        sizes[i] = (VkDescriptorPoolSize){type_of(i), 1};
    }
    VkDescriptorSetLayoutCreateInfo set_layout = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = BINDINGS,
        .pBindings = bindings};
    MUST(vkCreateDescriptorSetLayout(direct->device, &set_layout, NULL, &direct->set_layout));
    VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, PUSH_CAPACITY};
    VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1, .pSetLayouts = &direct->set_layout,
                                         .pushConstantRangeCount = 1, .pPushConstantRanges = &push};
    MUST(vkCreatePipelineLayout(direct->device, &layout, NULL, &direct->layout));
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                       .poolSizeCount = BINDINGS, .pPoolSizes = sizes};
    MUST(vkCreateDescriptorPool(direct->device, &pool, NULL, &direct->descriptor_pool));
    VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorPool = direct->descriptor_pool,
                                       .descriptorSetCount = 1, .pSetLayouts = &direct->set_layout};
    MUST(vkAllocateDescriptorSets(direct->device, &set, &direct->set));
}

wf_direct *wf_direct_open(void) {
    wf_direct *direct = calloc(1, sizeof *direct);
    MUST(!direct);
    pick_device(direct);
    create_device(direct);
    create_buffer(direct);
    create_descriptors(direct);
    return direct;
}

static size_t read_into(const char *path, void *to, size_t capacity) {
    void *data;
    size_t size;
    MUST(wf_read_input(path, &data, &size) || size > capacity);
    memcpy(to, data, size);
    free(data);
    return size;
}

static size_t bind_file(wf_direct *direct, uint32_t binding, const char *path) {
    VkDescriptorBufferInfo range = {direct->buffer, .offset = binding * BINDING_CAPACITY};
    range.range = read_into(path, direct->mapped + range.offset, BINDING_CAPACITY);
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = direct->set,
                                  .dstBinding = binding,
                                  .descriptorCount = 1,
                                  .descriptorType = type_of(binding),
                                  .pBufferInfo = &range};
    vkUpdateDescriptorSets(direct->device, 1, &write, 0, NULL);
    return range.range;
}

static VkPipeline create_pipeline(wf_direct *direct, const char *path) {
    VkShaderModuleCreateInfo module = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO};
    void *code;
    MUST(wf_read_input(path, &code, &module.codeSize));
    module.pCode = code;
    VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"},
        .layout = direct->layout,
    };
    MUST(vkCreateShaderModule(direct->device, &module, NULL, &info.stage.module));
    VkPipeline pipeline;
    MUST(vkCreateComputePipelines(direct->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkDestroyShaderModule(direct->device, info.stage.module, NULL);
    free(code);
    return pipeline;
}

static void dispatch(wf_direct *direct, VkPipeline pipeline, const wf_job_options *options) {
    VkCommandBuffer commands = direct->commands;
    char push[PUSH_CAPACITY] = {0};
    read_into(options->push_path, push, sizeof push);
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    MUST(vkBeginCommandBuffer(commands, &begin));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, direct->layout, 0, 1,
                            &direct->set, 0, NULL);
    vkCmdPushConstants(commands, direct->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof push, push);
    vkCmdDispatch(commands, options->groups.x, options->groups.y, options->groups.z);
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                         0, 1, &barrier, 0, NULL, 0, NULL);
    MUST(vkEndCommandBuffer(commands));
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                           .pCommandBuffers = &commands};
    MUST(vkQueueSubmit(direct->queue, 1, &submit, VK_NULL_HANDLE));
    MUST(vkQueueWaitIdle(direct->queue));
}

void wf_direct_run(wf_direct *direct, const wf_job_options *options) {
    MUST(options->binds.count != BINDINGS);
    size_t sizes[BINDINGS];
    for (uint32_t i = 0; i < BINDINGS; i++) {
        sizes[i] = bind_file(direct, i, options->binds.items[i].value);
    }
    VkPipeline pipeline = create_pipeline(direct, options->kernel.source.path);
    dispatch(direct, pipeline, options);
    vkDestroyPipeline(direct->device, pipeline, NULL);
    for (size_t i = 0; i < options->saves.count; i++) {
        const wf_pair *save = &options->saves.items[i];
        size_t binding = strtoul(save->name, NULL, 10) % BINDINGS;
        weft_value body = {direct->mapped + binding * BINDING_CAPACITY, sizes[binding]};
        MUST(wf_write_outputs(&(wf_output){.path = save->value, .body = body}, 1));
    }
}

void wf_direct_close(wf_direct *direct) {
    vkDestroyDescriptorPool(direct->device, direct->descriptor_pool, NULL);
    vkDestroyPipelineLayout(direct->device, direct->layout, NULL);
    vkDestroyDescriptorSetLayout(direct->device, direct->set_layout, NULL);
    vkDestroyBuffer(direct->device, direct->buffer, NULL);
    vkFreeMemory(direct->device, direct->memory, NULL);
    vkDestroyCommandPool(direct->device, direct->command_pool, NULL);
    vkDestroyDevice(direct->device, NULL);
    vkDestroyInstance(direct->instance, NULL);
    free(direct);
}
