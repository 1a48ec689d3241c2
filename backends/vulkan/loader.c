#include "backends/vulkan/loader.h"

#include "base/platform.h"
#include "base/util.h"

#include <pthread.h>
#include <stdio.h>

static struct {
    wf_vk_instance instance;
    weft_status status;
    char failure[512];
} loaded;

static const char *describe(VkResult result) {
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return "out of host memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        return "out of device memory";
    case VK_ERROR_INITIALIZATION_FAILED:
        return "the driver's initialization failed";
    case VK_ERROR_DEVICE_LOST:
        return "the device is lost, as after a kernel that faults or runs too long";
    case VK_ERROR_LAYER_NOT_PRESENT:
        return "a layer that the environment asks for is not installed";
    case VK_ERROR_INCOMPATIBLE_DRIVER:
        return "no driver is installed";
    case VK_ERROR_TOO_MANY_OBJECTS:
        return "too many objects";
    default:
        return "the driver failed";
    }
}

void wf_vk_report(VkResult result, const char *action) {
    wf_set_error("Vulkan cannot %s: %s (VkResult %d)", action, describe(result), (int)result);
}

static weft_status open_loader(PFN_vkGetInstanceProcAddr *find) {
    static const char *const names[] = {"libvulkan.so.1", NULL};
    static const wf_symbol symbol = {"vkGetInstanceProcAddr", 0, false};
    return wf_load_library("Vulkan loader", names, &symbol, 1, (void *)find);
}

weft_status wf_vk_load_instance(VkInstance handle, wf_vk_instance *instance) {
    PFN_vkGetInstanceProcAddr find = NULL;
    WF_TRY(open_loader(&find));
    instance->handle = handle;
#define X(name) instance->name = (PFN_vk##name)find(handle, "vk" #name);
    WF_VK_INSTANCE_FUNCTIONS(X)
#undef X
    return WEFT_OK;
}

static weft_status create_instance(wf_vk_instance *instance) {
    PFN_vkGetInstanceProcAddr find = NULL;
    WF_TRY(open_loader(&find));
    if (!find(NULL, "vkEnumerateInstanceVersion")) {
        return wf_fail(WEFT_ERROR_DRIVER, "the Vulkan loader is older than 1.1");
    }
    const VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .pEngineName = "Weft",
        .apiVersion = WF_VK_VERSION,
    };
    const char *portability = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR,
        .pApplicationInfo = &application,
        .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = &portability,
    };
    PFN_vkCreateInstance create = (PFN_vkCreateInstance)find(NULL, "vkCreateInstance");
    VkResult result = create(&info, NULL, &instance->handle);
    if (result == VK_ERROR_EXTENSION_NOT_PRESENT) { /* Such a loader lists all drivers anyway. */
        info.flags = 0;
        info.enabledExtensionCount = 0;
        result = create(&info, NULL, &instance->handle);
    }
    WF_VK_TRY(result, "start");
    return wf_vk_load_instance(instance->handle, instance);
}

static void load_once(void) {
    loaded.status = create_instance(&loaded.instance);
    snprintf(loaded.failure, sizeof loaded.failure, "%s", weft_last_error());
}

weft_status wf_vk_load(const wf_vk_instance **instance) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    *instance = &loaded.instance;
    return loaded.status == WEFT_OK ? WEFT_OK : wf_fail(loaded.status, "%s", loaded.failure);
}

/* A function of an enabled extension is preferred to the core one. A driver may return a core
 * function of a Vulkan version that is not in use, and that must not be called. */
static PFN_vkVoidFunction find_function(const wf_vk_instance *instance, VkDevice device,
                                        const char *name) {
    static const char *const suffixes[] = {"KHR", "EXT", ""};
    PFN_vkVoidFunction function = NULL;
    for (size_t i = 0; !function && i < WF_COUNT(suffixes); i++) {
        char whole[64];
        snprintf(whole, sizeof whole, "vk%s%s", name, suffixes[i]);
        function = instance->GetDeviceProcAddr(device, whole);
    }
    return function;
}

void wf_vk_load_device(const wf_vk_instance *instance, VkDevice device,
                       wf_vk_functions *functions) {
#define X(name) functions->name = (PFN_vk##name)find_function(instance, device, #name);
    WF_VK_DEVICE_FUNCTIONS(X)
#undef X
}
