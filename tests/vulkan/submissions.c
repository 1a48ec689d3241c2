/* How much work one submission takes. The device's clock is replaced by one on which a dispatch
 * takes a microsecond for each round of its loop. */
#include "tests/vulkan/disguise.h"

#include "base/util.h"

#include <string.h>

enum { SHORT_ROUNDS = 10, LONG_ROUNDS = 40000, DISPATCHES = 127, LIMIT_US = 300000 };
enum { MAX_HANDLES = 1024 };

/* The time that is recorded in each command buffer, and sampled by each query pool. */
static struct {
    const void *handle;
    uint64_t us;
} times[MAX_HANDLES];
static uint32_t rounds;
static _Atomic uint64_t longest_us, submissions;

static uint64_t *time_of(const void *handle) {
    size_t i = 0;
    while (times[i].handle && times[i].handle != handle) {
        i++;
    }
    times[i].handle = handle;
    return &times[i].us;
}

static VkResult begin(VkCommandBuffer buffer, const VkCommandBufferBeginInfo *info) {
    *time_of(buffer) = 0;
    return real.BeginCommandBuffer(buffer, info);
}

static void dispatch(VkCommandBuffer buffer, uint32_t x, uint32_t y, uint32_t z) {
    *time_of(buffer) += rounds;
    real.CmdDispatch(buffer, x, y, z);
}

static void push(VkCommandBuffer buffer, VkPipelineLayout layout, VkShaderStageFlags stages,
                 uint32_t offset, uint32_t size, const void *values) {
    memcpy(&rounds, values, sizeof rounds);
    real.CmdPushConstants(buffer, layout, stages, offset, size, values);
}

static void stamp(VkCommandBuffer buffer, VkPipelineStageFlagBits stage, VkQueryPool pool,
                  uint32_t query) {
    *time_of(pool) = *time_of(buffer) - (query ? *time_of(pool) : 0);
    real.CmdWriteTimestamp(buffer, stage, pool, query);
}

static VkResult read_stamps(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                            size_t size, void *data, VkDeviceSize stride,
                            VkQueryResultFlags flags) {
    VkResult result =
        real.GetQueryPoolResults(device, pool, first, count, size, data, stride, flags);
    memcpy(data, (uint64_t[]){0, *time_of(pool)}, 2 * sizeof(uint64_t));
    return result;
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *info, VkFence fence) {
    uint64_t us = 0;
    for (uint32_t i = 0; i < info->commandBufferCount; i++) {
        us += *time_of(info->pCommandBuffers[i]);
    }
    longest_us = wf_max(longest_us, us);
    submissions += info->commandBufferCount != 0;
    return real.QueueSubmit(queue, count, info, fence);
}

static void watch(wf_vk_functions *functions) {
    functions->BeginCommandBuffer = begin;
    functions->CmdDispatch = dispatch;
    functions->CmdPushConstants = push;
    functions->CmdWriteTimestamp = stamp;
    functions->GetQueryPoolResults = read_stamps;
    functions->QueueSubmit = submit;
}

static void tick_in_microseconds(wf_vk_adapter *adapter) {
    adapter->properties.limits.timestampPeriod = 1000;
}

typedef struct fixture {
    weft_device *device;
    weft_queue *queue;
    weft_kernel *kernel;
    weft_buffer *counter;
    uint32_t expected;
} fixture;

static int set_up(void **state) {
    static fixture f;
    const weft_kernel_options options = {
        .source.code = "layout(binding = 0) buffer B { uint count; };\n"
                       "layout(push_constant) uniform P { uint rounds; };\n"
                       "void main() { for (uint i = 0; i < rounds; i++) count++; }\n"};
    f = (fixture){0};
    memset(times, 0, sizeof times);
    OK(open_disguised((disguise){tick_in_microseconds, watch}, &f.device));
    f.queue = weft_device_queue(f.device);
    OK(weft_kernel_create(f.device, &options, &f.kernel));
    OK(weft_buffer_create(f.queue, sizeof f.expected, NULL, &f.counter));
    longest_us = 0;
    *state = &f;
    return 0;
}

static int tear_down(void **state) {
    fixture *f = *state;
    uint32_t count = 0;
    OK(weft_read(f->queue, weft_whole(f->counter), &count));
    assert_int_equal(count, f->expected);
    assert_in_range(longest_us, 1, LIMIT_US);
    weft_buffer_release(f->counter);
    weft_kernel_release(f->kernel);
    weft_device_release(f->device);
    return 0;
}

static void issue(const fixture *f, uint32_t loop_rounds) {
    for (int i = 0; i < DISPATCHES; i++) {
        OK(step(f->queue, f->kernel, f->counter, loop_rounds));
    }
}

static void run(fixture *f, uint32_t loop_rounds) {
    issue(f, loop_rounds);
    OK(weft_wait(f->queue));
    f->expected += DISPATCHES * loop_rounds;
}

static weft_graph *record(const fixture *f, uint32_t loop_rounds) {
    weft_graph *graph = NULL;
    OK(weft_graph_begin(f->queue));
    issue(f, loop_rounds);
    OK(weft_graph_end(f->queue, &graph));
    return graph;
}

/* Returns how many submissions the replay took. */
static uint64_t replay(fixture *f, weft_graph *graph, uint32_t loop_rounds) {
    submissions = 0;
    OK(weft_graph_replay(f->queue, graph));
    OK(weft_wait(f->queue));
    f->expected += DISPATCHES * loop_rounds;
    return submissions;
}

static void long_dispatches_follow_short_ones(void **state) {
    run(*state, SHORT_ROUNDS);
    run(*state, LONG_ROUNDS);
    run(*state, SHORT_ROUNDS);
    run(*state, LONG_ROUNDS);
}

static void a_long_graph_is_split(void **state) {
    weft_graph *graph = record(*state, LONG_ROUNDS);
    replay(*state, graph, LONG_ROUNDS);
    assert_in_range(replay(*state, graph, LONG_ROUNDS), DISPATCHES / 4, DISPATCHES / 2);
    weft_graph_release(graph);
}

static void a_short_graph_stays_whole(void **state) {
    weft_graph *graph = record(*state, SHORT_ROUNDS);
    replay(*state, graph, SHORT_ROUNDS);
    assert_int_equal(replay(*state, graph, SHORT_ROUNDS), 1);
    weft_graph_release(graph);
}

static void replays_do_not_pile_up(void **state) {
    enum { ROUNDS = 500, REPLAYS = 40 };
    fixture *f = *state;
    run(f, ROUNDS);
    weft_graph *graph = record(f, ROUNDS);
    for (int i = 0; i < REPLAYS; i++) {
        OK(weft_graph_replay(f->queue, graph));
    }
    f->expected += REPLAYS * DISPATCHES * ROUNDS;
    weft_graph_release(graph);
}

int test_submissions(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(long_dispatches_follow_short_ones, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_long_graph_is_split, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_short_graph_stays_whole, set_up, tear_down),
        cmocka_unit_test_setup_teardown(replays_do_not_pile_up, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
