#include "backends/vulkan/stall.h"

#include "base/platform.h"

#include <stdlib.h>

enum { PROBE_INTERVAL_NS = 200000000, CHECKING_TIMEOUT_S = 5 };

void wf_vk_stalls_open(wf_vk_device *device) {
    const char *text = getenv("WEFT_VULKAN_STALL_SECONDS");
    char *end = NULL;
    uint64_t seconds = text ? strtoull(text, &end, 10) : 0;
    uint64_t by_default = wf_variable_is_on("WEFT_CHECK") ? CHECKING_TIMEOUT_S : 0;
    seconds = text && end != text && !*end ? (uint32_t)seconds : by_default;
    bool hides_faults = device->adapter.driver.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY;
    device->stalls.timeout_ns = hides_faults ? seconds * 1000000000 : 0;
    pthread_mutex_init(&device->stalls.lock, NULL);
}

static void join_thread(wf_vk_device *device) {
    if (device->stalls.has_thread) {
        pthread_join(device->stalls.thread, NULL);
    }
}

void wf_vk_stalls_close(wf_vk_device *device) {
    join_thread(device);
    pthread_mutex_destroy(&device->stalls.lock);
}

void wf_vk_watch(wf_vk_timeline *timeline, bool watched) {
    wf_vk_device *device = timeline->device;
    pthread_mutex_lock(&device->stalls.lock);
    for (size_t i = 0; i < WF_VK_MAX_TIMELINES; i++) {
        if (device->stalls.timelines[i] == (watched ? NULL : timeline)) {
            device->stalls.timelines[i] = watched ? timeline : NULL;
            break;
        }
    }
    pthread_mutex_unlock(&device->stalls.lock);
}

/* This blocks until the GPU is free, so it runs on a thread of its own. */
static void *open_second_device(void *argument) {
    wf_vk_device *device = argument;
    const wf_vk_instance *instance = device->adapter.instance;
    const float priority = 0;
    const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueCount = 1,
                                           .pQueuePriorities = &priority};
    const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queue};
    VkDevice second = VK_NULL_HANDLE;
    if (instance->CreateDevice(device->adapter.handle, &info, NULL, &second) == VK_SUCCESS) {
        ((PFN_vkDestroyDevice)instance->GetDeviceProcAddr(second, "vkDestroyDevice"))(second, NULL);
    }
    device->stalls.opening = false;
    return NULL;
}

/* One queue's fault holds up the others too. */
static bool may_have_faulted(wf_vk_device *device) {
    for (size_t i = 0; i < WF_VK_MAX_TIMELINES; i++) {
        wf_vk_timeline *each = device->stalls.timelines[i];
        if (each && !wf_vk_timeline_has_reached(each, each->last_that_may_fault)) {
            return true;
        }
    }
    return false;
}

/* The caller holds `stalls.lock`. */
static VkResult examine(wf_vk_timeline *timeline, uint64_t now) {
    wf_vk_device *device = timeline->device;
    uint64_t finished = timeline->finished;
    if (!timeline->stalled_since || timeline->stalled_after != finished) {
        timeline->stalled_since = now;
        timeline->stalled_after = finished;
        return VK_SUCCESS;
    }
    uint64_t timeout = device->stalls.timeout_ns;
    if (timeout && now >= timeline->stalled_since + timeout && !device->stalls.opening &&
        may_have_faulted(device)) {
        join_thread(device);
        timeline->stalled_since = now;
        device->stalls.opening = true;
        device->stalls.has_thread =
            pthread_create(&device->stalls.thread, NULL, open_second_device, device) == 0;
        if (!device->stalls.has_thread) {
            device->stalls.opening = false;
        }
    }
    const VkSubmitInfo nothing = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO};
    return wf_vk_shared_queue_submit(device, timeline->queue, &nothing, VK_NULL_HANDLE);
}

VkResult wf_vk_examine_stall(wf_vk_timeline *timeline) {
    uint64_t now = wf_now_ns();
    pthread_mutex_t *lock = &timeline->device->stalls.lock;
    if (now < timeline->next_probe || pthread_mutex_trylock(lock) != 0) {
        return VK_SUCCESS;
    }
    timeline->next_probe = now + PROBE_INTERVAL_NS;
    VkResult result = examine(timeline, now);
    pthread_mutex_unlock(lock);
    return result;
}
