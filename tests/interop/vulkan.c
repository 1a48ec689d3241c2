/* An engine with its own Vulkan device, on which it enables a few features. Any message of the
 * validation layer, if the environment loads that, is printed and fails the test. */
#include "host.h"

#include <vulkan/vulkan_core.h>

enum { OFFSET = 20 };

static VkInstance instance;
static VkDevice device;
static VkQueue queue;
static VkCommandPool pool;
static VkBuffer buffer;
static VkDeviceMemory memory;

static VkCommandBuffer begin(void) {
    const VkCommandBufferAllocateInfo wanted = {.sType =
                                                    VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                .commandPool = pool,
                                                .commandBufferCount = 1};
    const VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    CHECK(vkAllocateCommandBuffers(device, &wanted, &commands));
    CHECK(vkBeginCommandBuffer(commands, &info));
    return commands;
}

static void submit(VkCommandBuffer commands) {
    const VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .commandBufferCount = 1,
                               .pCommandBuffers = &commands};
    CHECK(vkEndCommandBuffer(commands));
    CHECK(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE));
}

static void create_device(weft_native_device *native) {
    static const float priority = 1;
    static const VkPhysicalDeviceFeatures core = {.shaderInt64 = VK_TRUE};
    static const VkPhysicalDeviceVulkan12Features recent = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .shaderInt8 = VK_TRUE};
    static const VkDeviceQueueCreateInfo queues = {.sType =
                                                       VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                                   .queueCount = 1,
                                                   .pQueuePriorities = &priority};
    static const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                            .pNext = &recent,
                                            .queueCreateInfoCount = 1,
                                            .pQueueCreateInfos = &queues,
                                            .pEnabledFeatures = &core};
    const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .apiVersion = VK_API_VERSION_1_2};
    const VkInstanceCreateInfo start = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                        .pApplicationInfo = &application};
    VkPhysicalDevice physical = VK_NULL_HANDLE;
    uint32_t count = 1;
    CHECK(vkCreateInstance(&start, NULL, &instance));
    CHECK(vkEnumeratePhysicalDevices(instance, &count, &physical) < 0 || count == 0);
    CHECK(vkCreateDevice(physical, &info, NULL, &device));
    vkGetDeviceQueue(device, 0, 0, &queue);
    *native = (weft_native_device){.instance = instance,
                                   .api_version = application.apiVersion,
                                   .physical_device = physical,
                                   .context = device,
                                   .queue_count = 1,
                                   .create_info = &info};
}

static void create_buffer(void) {
    const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                     .size = OFFSET + HOST_SIZE,
                                     .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                              VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                              VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkMemoryRequirements needs;
    CHECK(vkCreateBuffer(device, &info, NULL, &buffer));
    vkGetBufferMemoryRequirements(device, buffer, &needs);
    const VkMemoryAllocateInfo wanted = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                         .allocationSize = needs.size,
                                         .memoryTypeIndex = __builtin_ctz(needs.memoryTypeBits)};
    CHECK(vkAllocateMemory(device, &wanted, NULL, &memory));
    CHECK(vkBindBufferMemory(device, buffer, memory, 0));
}

void host_open(host *self) {
    create_device(&self->device);
    create_buffer();
    const VkCommandPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    CHECK(vkCreateCommandPool(device, &info, NULL, &pool));
    VkCommandBuffer commands = begin();
    vkCmdFillBuffer(commands, buffer, OFFSET, HOST_SIZE, HOST_ONE);
    submit(commands);
    self->backend = "vulkan";
    self->queue = queue;
    self->buffer = (weft_native_buffer){.handle = buffer, .offset = OFFSET, .size = HOST_SIZE};
    self->offered = WEFT_FEATURE_INT8 | WEFT_FEATURE_INT64;
    self->withheld = WEFT_FEATURE_FLOAT16 | WEFT_FEATURE_FLOAT64 | WEFT_FEATURE_BUFFER_ADDRESS;
}

void host_copy(const weft_native_buffer *to, const weft_native_buffer *from) {
    const VkBufferCopy region = {from->offset, to->offset, to->size};
    VkCommandBuffer commands = begin();
    vkCmdCopyBuffer(commands, from->handle, to->handle, 1, &region);
    submit(commands);
}

void host_close(void) {
    CHECK(vkDeviceWaitIdle(device));
    vkDestroyCommandPool(device, pool, NULL);
    vkDestroyBuffer(device, buffer, NULL);
    vkFreeMemory(device, memory, NULL);
    vkDestroyDevice(device, NULL);
    vkDestroyInstance(instance, NULL);
}
