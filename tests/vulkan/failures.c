/* Drivers that fail in each way that the specification allows. */
#include "tests/vulkan/disguise.h"

#include <stdatomic.h>
#include <string.h>

/* ---- Each call in turn, leaving rubbish in its output ---- */

static _Atomic long calls_left;

static bool fails_now(void) {
    return --calls_left == 0;
}

#define CREATED_TYPES(X)                                                                           \
    X(Buffer)                                                                                      \
    X(CommandPool)                                                                                 \
    X(DescriptorPool)                                                                              \
    X(DescriptorSetLayout)                                                                         \
    X(DescriptorUpdateTemplate)                                                                    \
    X(Fence)                                                                                       \
    X(PipelineCache)                                                                               \
    X(PipelineLayout)                                                                              \
    X(QueryPool)                                                                                   \
    X(Semaphore)                                                                                   \
    X(ShaderModule)

#define MAKER(name, Info, Type)                                                                    \
    static VkResult failing_##name(VkDevice device, const Info *info,                              \
                                   const VkAllocationCallbacks *allocator, Vk##Type *made) {       \
        memset((void *)made, 0xa5, sizeof(Vk##Type));                                              \
        return fails_now() ? VK_ERROR_OUT_OF_HOST_MEMORY                                           \
                           : real.name(device, info, allocator, made);                             \
    }
#define X(Type) MAKER(Create##Type, Vk##Type##CreateInfo, Type)
CREATED_TYPES(X)
#undef X
MAKER(AllocateMemory, VkMemoryAllocateInfo, DeviceMemory)

static VkResult failing_begin(VkCommandBuffer buffer, const VkCommandBufferBeginInfo *info) {
    return fails_now() ? VK_ERROR_OUT_OF_HOST_MEMORY : real.BeginCommandBuffer(buffer, info);
}

static VkResult failing_submit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches,
                               VkFence fence) {
    return fails_now() ? VK_ERROR_OUT_OF_HOST_MEMORY
                       : real.QueueSubmit(queue, count, batches, fence);
}

static void fail_in_turn(wf_vk_functions *functions) {
#define X(Type) functions->Create##Type = failing_Create##Type;
    CREATED_TYPES(X)
#undef X
    functions->AllocateMemory = failing_AllocateMemory;
    functions->BeginCommandBuffer = failing_begin;
    functions->QueueSubmit = failing_submit;
}

static void be_older(wf_vk_adapter *adapter) {
    adapter->descriptor_buffer.descriptorBuffer = VK_FALSE;
}

static void be_oldest(wf_vk_adapter *adapter) {
    be_older(adapter);
    adapter->timeline.timelineSemaphore = VK_FALSE;
    adapter->pushing.maxPushDescriptors = 0;
}

typedef struct program {
    weft_device *device;
    weft_kernel *kernel;
    weft_buffer *buffer;
    weft_graph *graph;
    weft_event *event;
    uint32_t result;
} program;

static weft_status run(program *p, disguise as) {
    WF_TRY(open_disguised(as, &p->device));
    weft_queue *queue = weft_device_queue(p->device);
    WF_TRY(create_step(p->device, false, &p->kernel));
    WF_TRY(weft_buffer_create(queue, sizeof p->result, NULL, &p->buffer));
    WF_TRY(step(queue, p->kernel, p->buffer, 1));
    WF_TRY(weft_event_record(queue, &(weft_event_options){.timed = true}, &p->event));
    WF_TRY(weft_graph_begin(queue));
    WF_TRY(step(queue, p->kernel, p->buffer, 2));
    WF_TRY(weft_graph_end(queue, &p->graph));
    WF_TRY(weft_graph_replay(queue, p->graph));
    return weft_read(queue, weft_whole(p->buffer), &p->result);
}

static void release(const program *p) {
    weft_event_release(p->event);
    weft_graph_release(p->graph);
    weft_buffer_release(p->buffer);
    weft_kernel_release(p->kernel);
    weft_device_release(p->device);
}

static void fail_each_call(void (*edit_adapter)(wf_vk_adapter *adapter)) {
    long call = 0;
    do {
        program p = {0};
        calls_left = ++call;
        if (run(&p, (disguise){edit_adapter, fail_in_turn}) == WEFT_OK) {
            assert_int_equal(p.result, 5);
        } else if (calls_left > 0 || !strstr(weft_last_error(), "out of host memory")) {
            fail_msg("with call %ld failing: %s", call, weft_last_error());
        }
        release(&p);
    } while (calls_left <= 0);
    assert_true(call > 15);
}

static void each_call_fails(void **state) {
    (void)state;
    fail_each_call(NULL);
    fail_each_call(be_older);
    fail_each_call(be_oldest);
}

/* ---- A lost device whose waits succeed ---- */

static atomic_bool waited;

static VkResult succeed_anyway(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout) {
    (void)device, (void)info, (void)timeout;
    waited = true;
    return VK_SUCCESS;
}

static VkResult stall_then_lose(VkDevice device, VkSemaphore semaphore, uint64_t *value) {
    (void)device, (void)semaphore;
    *value = 0;
    return waited ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
}

static void lose_quietly(wf_vk_functions *functions) {
    functions->WaitSemaphores = succeed_anyway;
    functions->GetSemaphoreCounterValue = stall_then_lose;
}

static void a_successful_wait_hides_no_loss(void **state) {
    (void)state;
    program p = {0};
    REFUSED(run(&p, (disguise){.edit_functions = lose_quietly}), WEFT_ERROR_DEVICE_LOST, "lost");
    release(&p);
}

int test_failures(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_call_fails),
        cmocka_unit_test(a_successful_wait_hides_no_loss),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
