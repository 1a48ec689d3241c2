/* NVIDIA's driver after a fault, as seen on an H100: nothing finishes and no wait fails. Once a
 * second device has been opened, submissions fail. */
#include "tests/vulkan/disguise.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static atomic_bool stalled, lost;
static PFN_vkCreateDevice real_create_device;

static VkResult create_device(VkPhysicalDevice adapter, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device) {
    lost = stalled;
    return real_create_device(adapter, info, allocator, device);
}

static VkResult read_counter(VkDevice device, VkSemaphore semaphore, uint64_t *value) {
    *value = 0;
    return stalled ? VK_SUCCESS : real.GetSemaphoreCounterValue(device, semaphore, value);
}

static VkResult wait_for(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout_ns) {
    if (stalled) {
        usleep(timeout_ns / 1000);
    }
    return stalled ? VK_TIMEOUT : real.WaitSemaphores(device, info, timeout_ns);
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence) {
    return lost ? VK_ERROR_DEVICE_LOST : real.QueueSubmit(queue, count, batches, fence);
}

static void be_nvidia(wf_vk_adapter *adapter) {
    static wf_vk_instance instance;
    instance = *adapter->instance;
    real_create_device = instance.CreateDevice;
    instance.CreateDevice = create_device;
    adapter->instance = &instance;
    adapter->driver.driverID = VK_DRIVER_ID_NVIDIA_PROPRIETARY;
}

static void hide_faults(wf_vk_functions *functions) {
    functions->GetSemaphoreCounterValue = read_counter;
    functions->WaitSemaphores = wait_for;
    functions->QueueSubmit = submit;
}

/* Stalls in a kernel on one queue, and waits on another that follows it. */
static void stall(const char *seconds, bool unchecked, uint64_t timeout_ns, weft_status expected) {
    weft_device *device = NULL;
    weft_queue *second = NULL;
    weft_kernel *kernel = NULL;
    weft_buffer *buffer = NULL;
    weft_event *event = NULL;
    stalled = lost = false;
    setenv("WEFT_VULKAN_STALL_SECONDS", seconds, 1);
    OK(open_disguised((disguise){be_nvidia, hide_faults}, &device));
    OK(weft_queue_create(device, &second));
    OK(create_step(device, unchecked, &kernel));
    OK(weft_buffer_create(second, sizeof(uint32_t), NULL, &buffer));
    stalled = true;
    OK(step(weft_device_queue(device), kernel, buffer, 1));
    OK(weft_fill(second, weft_whole(buffer), 0));
    OK(weft_event_record(second, NULL, &event));
    REFUSED(weft_event_wait(event, timeout_ns), expected, "");
    stalled = false;
    REFUSED(weft_wait(second), expected == WEFT_TIMEOUT ? WEFT_OK : expected, "");
    weft_event_release(event);
    weft_buffer_release(buffer);
    weft_kernel_release(kernel);
    weft_queue_release(second);
    weft_device_release(device);
}

static void a_blocking_wait_finds_the_fault(void **state) {
    (void)state;
    stall("1", true, WEFT_FOREVER, WEFT_ERROR_DEVICE_LOST);
}

static void a_wait_with_a_time_out_finds_the_fault(void **state) {
    (void)state;
    stall("1", true, 60000000000, WEFT_ERROR_DEVICE_LOST);
}

static void a_kernel_that_cannot_fault_is_left_alone(void **state) {
    (void)state;
    stall("1", false, 1600000000, WEFT_TIMEOUT);
    assert_false(lost);
}

/* The wait is longer than the timeout under WEFT_CHECK, and sleeps throughout. */
static void by_default_a_long_kernel_is_left_alone(void **state) {
    (void)state;
    stall("", true, 5800000000, WEFT_TIMEOUT);
    assert_false(lost);
}

int test_stalls(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_blocking_wait_finds_the_fault),
        cmocka_unit_test(a_wait_with_a_time_out_finds_the_fault),
        cmocka_unit_test(by_default_a_long_kernel_is_left_alone),
        cmocka_unit_test(a_kernel_that_cannot_fault_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
