/* The kernel that fills and copies on a discrete GPU, against memcpy(). */
#include "tests/vulkan/disguise.h"

#include "base/util.h"

#include <stdlib.h>
#include <string.h>

static long dispatches;

static void count_dispatch(VkCommandBuffer buffer, uint32_t x, uint32_t y, uint32_t z) {
    dispatches++;
    real.CmdDispatch(buffer, x, y, z);
}

static void count_dispatches(wf_vk_functions *functions) {
    functions->CmdDispatch = count_dispatch;
}

static void be_discrete(wf_vk_adapter *adapter) {
    adapter->properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
}

/* A buffer, and what it should hold. */
typedef struct mirror {
    weft_device *device;
    weft_queue *queue;
    weft_buffer *buffer;
    size_t size;
    unsigned char *expected;
} mirror;

static mirror open_mirror(size_t size) {
    mirror m = {.size = size, .expected = malloc(size)};
    assert_non_null(m.expected);
    for (size_t i = 0; i < size; i++) {
        m.expected[i] = (unsigned char)(i * 2654435761U >> 13);
    }
    OK(open_disguised((disguise){be_discrete, count_dispatches}, &m.device));
    m.queue = weft_device_queue(m.device);
    OK(weft_buffer_create(m.queue, size, &(weft_buffer_options){.data = m.expected}, &m.buffer));
    dispatches = 0;
    return m;
}

static void copy(const mirror *m, size_t to, size_t from, size_t size) {
    OK(weft_copy(m->queue, weft_slice(m->buffer, to, size), weft_slice(m->buffer, from, size)));
    memcpy(m->expected + to, m->expected + from, size);
}

static void fill(const mirror *m, size_t to, size_t size, uint32_t pattern) {
    OK(weft_fill(m->queue, weft_slice(m->buffer, to, size), pattern));
    for (size_t at = to; at < to + size; at += sizeof pattern) {
        memcpy(m->expected + at, &pattern, sizeof pattern);
    }
}

static void close_mirror(const mirror *m, long least_dispatches) {
    unsigned char *found = malloc(m->size);
    assert_non_null(found);
    assert_true(dispatches >= least_dispatches);
    OK(weft_read(m->queue, weft_whole(m->buffer), found));
    assert_true(memcmp(found, m->expected, m->size) == 0);
    free(found);
    free(m->expected);
    weft_buffer_release(m->buffer);
    weft_device_release(m->device);
}

static void every_alignment(void **state) {
    (void)state;
    static const size_t sizes[] = {1, 3, 4, 7, 260, 4096, 12301};
    static const size_t offsets[] = {0, 1, 2, 3, 4, 16, 21, 252, 255};
    enum { ROOM = 12800, SIZES = WF_COUNT(sizes), OFFSETS = WF_COUNT(offsets) };
    mirror m = open_mirror((size_t)ROOM * (1 + SIZES * OFFSETS * (OFFSETS + 1)));
    size_t room = ROOM;
    for (size_t i = 0; i < (size_t)SIZES * OFFSETS; i++) {
        size_t size = sizes[i / OFFSETS], to = offsets[i % OFFSETS];
        for (size_t j = 0; j < OFFSETS; j++, room += ROOM) {
            copy(&m, room + to, offsets[j], size);
        }
        fill(&m, room + to / 4 * 4, size / 4 * 4, 0x01020304 + (uint32_t)i);
        room += ROOM;
    }
    close_mirror(&m, 4L * OFFSETS * OFFSETS);
}

static void several_dispatches(void **state) {
    (void)state;
    const size_t size = (64 << 20) + 5000;
    mirror m = open_mirror(2 * size + 64);
    copy(&m, size + 24, 7, size);
    fill(&m, 12, size, 0xa1b2c3d4);
    close_mirror(&m, 4);
}

int test_copies(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_alignment),
        cmocka_unit_test(several_dispatches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
