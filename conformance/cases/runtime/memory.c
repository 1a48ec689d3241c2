/* The pool, host buffers, and large and asynchronous transfers. */
#include "conformance/cases/steps.h"

#include <string.h>
#include <time.h>

enum { COUNT = 256, SIZE = 4 * COUNT, MIB = 1 << 20 };

static const weft_buffer_options host_memory = {.memory = WEFT_MEMORY_HOST};

static weft_memory_usage usage(wf_test *t) {
    weft_memory_usage result;
    WF_OK(t, weft_device_memory(t->device, &result));
    return result;
}

static weft_memory_usage trimmed_usage(wf_test *t) {
    WF_OK(t, weft_device_trim(t->device));
    return usage(t);
}

static void hundred_thousand_buffers(wf_test *t) {
    enum { BUFFERS = 100000, SAMPLE = 97 };
    weft_buffer **buffers = wf_scratch(t, BUFFERS * sizeof *buffers);
    weft_view gathered = wf_words(t, BUFFERS / SAMPLE + 1, 0);
    uint32_t *want = wf_scratch(t, gathered.size);
    for (uint32_t i = 0; i < BUFFERS; i++) {
        WF_OK(t, weft_buffer_create(t->queue, 4 + 4 * (i % 64), NULL, &buffers[i]));
        if (i % SAMPLE == 0) {
            wf_affine(t, t->queue, weft_whole(buffers[i]), weft_whole(buffers[i]), 1, i);
        }
    }
    for (uint32_t i = 0; i < BUFFERS; i += SAMPLE) {
        weft_view last = weft_slice(buffers[i], weft_buffer_size(buffers[i]) - 4, 4);
        WF_OK(t, weft_copy(t->queue, weft_slice(gathered.buffer, 4ULL * (i / SAMPLE), 4), last));
        want[i / SAMPLE] = i;
    }
    wf_expect_filled(t, "untouched buffer", weft_whole(buffers[BUFFERS - 1]), 0);
    for (uint32_t i = 0; i < BUFFERS; i++) {
        weft_buffer_release(buffers[i]);
    }
    wf_expect_exact(t, "last words", WEFT_TYPE_U32, gathered, want);
}

static void usage_and_trim(wf_test *t) {
    weft_memory_usage before = trimmed_usage(t);
    WF_EXPECT(t, before.available > 0 && before.available <= t->info->memory_size);
    weft_view kept = wf_words(t, COUNT, 0);
    size_t mark = wf_mark(t);
    weft_view large = wf_words(t, 80 * MIB / 4, 2);
    WF_EXPECT(t, usage(t).used >= before.used + large.size);
    wf_slow_affine(t, t->queue, kept, large, 3, 1);
    wf_release_since(t, mark);
    weft_memory_usage after = trimmed_usage(t);
    WF_EXPECT(t, after.used < before.used + MIB);
    WF_EXPECT(t, after.pooled < before.pooled + large.size);
    wf_expect_filled(t, "result of work that the trim met", kept, 7);
}

/* The program neither waits for its work nor trims. */
static void idle_pool_shrinks(wf_test *t) {
    weft_memory_usage before = trimmed_usage(t);
    weft_view kept = wf_words(t, COUNT, 0);
    size_t mark = wf_mark(t);
    weft_view large = wf_words(t, 80 * MIB / 4, 2);
    wf_slow_affine(t, t->queue, kept, large, 3, 1);
    wf_release_since(t, mark);
    for (int i = 0; i < 1200 && usage(t).pooled >= before.pooled + large.size; i++) {
        nanosleep(&(struct timespec){0, 50000000}, NULL);
    }
    WF_EXPECT(t, usage(t).pooled < before.pooled + large.size);
    wf_expect_filled(t, "result of the work", kept, 7);
}

/* With no wait from the user, a loop that creates and releases takes no more and more memory. */
static void pool_reuses_memory(wf_test *t) {
    weft_memory_usage before = trimmed_usage(t);
    weft_view total = wf_words(t, COUNT, 0);
    for (int i = 0; i < 300; i++) {
        size_t mark = wf_mark(t);
        weft_view passing = weft_slice(wf_buffer(t, 2ULL * MIB, NULL), MIB, SIZE);
        wf_affine(t, t->queue, passing, total, 1, 1);
        WF_OK(t, weft_copy(t->queue, total, passing));
        wf_release_since(t, mark);
    }
    weft_memory_usage after = usage(t);
    WF_EXPECT(t, after.used + after.pooled < before.used + before.pooled + 300ULL * MIB);
    wf_expect_filled(t, "total", total, 300);
}

static void sizes_beyond_the_device(wf_test *t) {
    const uint64_t sizes[] = {t->info->limits.max_buffer_size + 1, 1ULL << 50, UINT64_MAX - 2,
                              UINT64_MAX};
    for (size_t i = 0; i < 2 * WF_LENGTH(sizes); i++) {
        weft_buffer *buffer = NULL;
        wf_context(t, "size %zu", i / 2);
        weft_status status =
            weft_buffer_create(t->queue, sizes[i / 2], i % 2 ? &host_memory : NULL, &buffer);
        WF_EXPECT(t, status == WEFT_ERROR_OUT_OF_MEMORY || status == WEFT_ERROR_UNSUPPORTED);
        WF_EXPECT(t, !buffer && strstr(weft_last_error(), "bytes"));
    }
    wf_expect_usable(t);
}

/* Asks for more than the device has in all. The pool gives up what it holds to serve a request. */
static void out_of_memory(wf_test *t) {
    if (t->info->type != WEFT_DEVICE_DISCRETE_GPU) {
        wf_test_skip(t, "needs a device with memory of its own");
    }
    /* An API that cannot tell reports its largest buffer, and may go on into the host's memory. */
    if (t->info->memory_size == t->info->limits.max_buffer_size &&
        t->info->memory_size <= INT32_MAX) {
        wf_test_skip(t, "needs an API that tells how much memory there is");
    }
    uint64_t size = t->info->memory_size / 8 * 5;
    size = size < t->info->limits.max_buffer_size ? size : t->info->limits.max_buffer_size;
    const weft_buffer_options options = {.uninitialized = true};
    weft_buffer *buffers[256] = {0};
    weft_status status = WEFT_OK;
    for (size_t i = 0; i < WF_LENGTH(buffers) && status == WEFT_OK; i++) {
        status = weft_buffer_create(t->queue, size, &options, &buffers[i]);
    }
    bool explained = strstr(weft_last_error(), "memory");
    for (size_t i = 0; i < WF_LENGTH(buffers); i++) {
        weft_buffer_release(buffers[i]);
    }
    WF_EQUAL(t, status, WEFT_ERROR_OUT_OF_MEMORY);
    WF_EXPECT(t, explained);
    WF_OK(t, weft_buffer_create(t->queue, size / 8 * 7, &options, &buffers[0]));
    weft_buffer_release(buffers[0]);
    WF_OK(t, weft_device_trim(t->device));
    wf_expect_usable(t);
}

static uint32_t *map(wf_test *t, weft_buffer *buffer) {
    void *data = NULL;
    WF_OK(t, weft_buffer_map(buffer, &data));
    return data;
}

static void host_buffer_copies(wf_test *t) {
    weft_buffer *up = wf_buffer(t, SIZE, &host_memory);
    weft_buffer *down = wf_buffer(t, SIZE, &host_memory);
    weft_view view = wf_words(t, COUNT, 0);
    weft_queue *other = wf_queue(t);
    wf_compare_exact(t, "new buffer", WEFT_TYPE_U32, map(t, up), (uint32_t[COUNT]){0}, COUNT);
    for (int round = 0; round < 3; round++) {
        const uint32_t *want = wf_random_bytes(t, SIZE);
        memcpy(map(t, up), want, SIZE);
        wf_slow_affine(t, t->queue, view, view, 1, 0);
        WF_OK(t, weft_copy(t->queue, view, weft_whole(up)));
        WF_OK(t, weft_copy(other, weft_whole(down), view));
        memset(map(t, up), 0, SIZE);
        wf_compare_exact(t, "downloaded", WEFT_TYPE_U32, map(t, down), want, COUNT);
    }
}

static void host_buffer_commands(wf_test *t) {
    uint8_t *want = wf_random_bytes(t, 301);
    weft_buffer *buffer = wf_buffer(t, 301, &(weft_buffer_options){WEFT_MEMORY_HOST, .data = want});
    WF_OK(t, weft_fill(t->queue, weft_slice(buffer, 1, 50), 0x07070707));
    WF_OK(t, weft_write(t->queue, weft_slice(buffer, 49, 3), "abc"));
    WF_OK(t, weft_copy(t->queue, weft_slice(buffer, 200, 99), weft_slice(buffer, 3, 99)));
    memset(want + 1, 7, 50);
    memcpy(want + 49, (char[]){'a', 'b', 'c'}, 3);
    memcpy(want + 200, want + 3, 99);
    wf_expect_exact(t, "read", WEFT_TYPE_U8, weft_whole(buffer), want);
    wf_compare_exact(t, "mapped", WEFT_TYPE_U8, map(t, buffer), want, 301);
}

static void check_mapped_kernel(wf_test *t, const weft_buffer_options *options) {
    weft_view view = weft_whole(wf_buffer(t, SIZE, options));
    for (uint32_t round = 0; round < 3; round++) {
        map(t, view.buffer)[COUNT - 1] = round;
        wf_slow_affine(t, t->queue, view, view, 3, 1);
        WF_EQUAL(t, map(t, view.buffer)[COUNT - 1], 3 * round + 1);
    }
    WF_EQUAL(t, map(t, view.buffer)[0], 13);
}

static void host_buffer_in_kernel(wf_test *t) {
    if (t->info->features & WEFT_FEATURE_HOST_BINDINGS) {
        check_mapped_kernel(t, &host_memory);
        return;
    }
    weft_view view = weft_whole(wf_buffer(t, SIZE, &host_memory));
    WF_REFUSED(t, wf_try_affine(t->queue, wf_affine_kernel(t), view, view, (wf_affine_push){0}),
               WEFT_ERROR_UNSUPPORTED, "host");
    wf_require(t, WEFT_FEATURE_HOST_BINDINGS);
}

static void map_device_buffer(wf_test *t) {
    if (t->info->features & WEFT_FEATURE_UNIFIED_MEMORY) {
        check_mapped_kernel(t, NULL);
        return;
    }
    void *data = NULL;
    WF_REFUSED(t, weft_buffer_map(wf_buffer(t, SIZE, NULL), &data), WEFT_ERROR_UNSUPPORTED, "map");
    wf_require(t, WEFT_FEATURE_UNIFIED_MEMORY);
}

/* Each read sees the buffer as it was at its place in the queue. */
static void async_reads(wf_test *t) {
    enum { READS = 200 };
    uint32_t(*got)[COUNT] = wf_scratch(t, (size_t)READS * SIZE);
    weft_view view = wf_words(t, COUNT, 0);
    weft_event *halfway = NULL;
    wf_slow_affine(t, t->queue, view, view, 1, 0);
    for (size_t i = 0; i < READS; i++) {
        wf_affine(t, t->queue, view, view, 1, 1);
        WF_OK(t, weft_read_async(t->queue, view, got[i]));
        halfway = i == READS / 2 ? wf_event(t, t->queue, false) : halfway;
    }
    WF_OK(t, weft_event_wait(halfway, WEFT_FOREVER));
    for (size_t i = 0; i < READS; i++) {
        wf_context(t, "read %zu", i);
        if (i == READS / 2 + 1) {
            WF_OK(t, weft_wait(t->queue));
        }
        WF_EQUAL(t, got[i][0], i + 1);
        WF_EQUAL(t, got[i][COUNT - 1], i + 1);
    }
}

static void async_read_of_released_buffer(wf_test *t) {
    uint32_t got[COUNT] = {0};
    weft_view view = wf_own_words(t, COUNT, 2);
    wf_drain_pool(t, SIZE);
    wf_slow_affine(t, t->queue, view, view, 3, 1);
    WF_OK(t, weft_read_async(t->queue, view, got));
    weft_buffer_release(view.buffer);
    wf_words(t, COUNT, 0);
    WF_OK(t, weft_wait(t->queue));
    WF_EQUAL(t, got[COUNT - 1], 7);
}

/* Large enough to be cut into pieces for several threads, with odd sizes and addresses. */
/* Sizes at which a backend may turn to a kernel or a copy engine, on two queues. */
static void large_copies(wf_test *t) {
    enum { WORDS = (5 << 20) / 4 + 1001 };
    const uint64_t size = 4ULL * WORDS;
    weft_queue *second = wf_queue(t);
    for (uint32_t offset = 0; offset <= 4; offset += 4) {
        size_t mark = wf_mark(t);
        const uint32_t *want = wf_random_bytes(t, size);
        const weft_buffer_options pinned = {.memory = WEFT_MEMORY_HOST, .data = want};
        weft_view host = weft_whole(wf_buffer(t, size, &pinned));
        weft_view first = wf_output(t, size), last = wf_guarded(t, NULL, size, offset);
        WF_OK(t, weft_copy(second, first, host));
        WF_OK(t, weft_fill(t->queue, host, 7));
        WF_OK(t, weft_copy(t->queue, last, first));
        WF_OK(t, weft_fill(second, first, 9));
        WF_OK(t, weft_copy(second, host, last));
        wf_expect_exact(t, "on the device", WEFT_TYPE_U32, last, want);
        wf_expect_exact(t, "back on the host", WEFT_TYPE_U32, host, want);
        wf_expect_filled(t, "overwritten", first, 9);
        wf_release_since(t, mark);
    }
}

static void large_transfers(wf_test *t) {
    const size_t sizes[] = {MIB + 1, 8ULL * MIB, 77ULL * MIB + 13};
    for (size_t i = 0; i < WF_LENGTH(sizes); i++) {
        size_t mark = wf_mark(t);
        size_t size = sizes[i];
        wf_context(t, "%zu bytes", size);
        const uint8_t *want = wf_random_bytes(t, size);
        uint8_t *host = (uint8_t *)wf_scratch(t, size + 4) + 3;
        weft_view view = wf_guarded(t, NULL, size, (uint32_t)i);
        WF_OK(t, weft_write(t->queue, view, memcpy(host, want, size)));
        memset(host, 0, size);
        WF_OK(t, weft_read_async(t->queue, view, host));
        wf_expect_exact(t, "read", WEFT_TYPE_U8, view, want);
        WF_OK(t, weft_fill(t->queue, view, 0));
        WF_OK(t, weft_wait(t->queue));
        wf_compare_exact(t, "read asynchronously", WEFT_TYPE_U8, host, want, size);
        WF_EXPECT(t, host[-1] == 0 && host[size] == 0);
        wf_release_since(t, mark);
    }
}

/* A buffer of 4 GiB and a little, with other words at its start than at 4 GiB. */
static weft_buffer *huge_buffer(wf_test *t) {
    const uint64_t size = (1ULL << 32) + MIB;
    if (t->info->limits.max_buffer_size < size || t->info->memory_size < 3 * size) {
        wf_test_skip(t, "needs buffers beyond 4 GiB");
    }
    weft_buffer *buffer = wf_buffer(t, size, &(weft_buffer_options){.uninitialized = true});
    WF_OK(t, weft_fill(t->queue, weft_slice(buffer, 0, SIZE), 1));
    WF_OK(t, weft_fill(t->queue, weft_slice(buffer, 1ULL << 32, SIZE), 2));
    return buffer;
}

static void view_beyond_4_gib(wf_test *t) {
    weft_buffer *buffer = huge_buffer(t);
    weft_view far = weft_slice(buffer, (1ULL << 32) + 4, SIZE - 4);
    weft_view copied = weft_slice(buffer, (1ULL << 32) + SIZE, SIZE - 4);
    wf_affine(t, t->queue, far, far, 3, 1);
    WF_OK(t, weft_copy(t->queue, copied, far));
    wf_expect_filled(t, "beyond 4 GiB", copied, 7);
    wf_expect_filled(t, "start", weft_slice(buffer, 0, SIZE), 1);
}

static void binding_beyond_4_gib(wf_test *t) {
    weft_view whole = weft_whole(huge_buffer(t));
    if (whole.size > t->info->limits.max_binding_size) {
        WF_REFUSED(t,
                   wf_try_affine(t->queue, wf_affine_kernel(t), wf_words(t, 1, 0), whole,
                                 (wf_affine_push){0}),
                   WEFT_ERROR_UNSUPPORTED, "binding");
        wf_test_skip(t, "needs bindings beyond 4 GiB");
    }
    const uint32_t indices[32] = {1U << 30, 0, (1U << 30) + MIB / 4, 1U << 31};
    const uint32_t load_word = 0;
    weft_view loaded = wf_output(t, 512);
    WF_RUN_PUSH(t, wf_kernel(t, "model/bounds.comp"), 1, load_word,
                wf_input(t, indices, sizeof indices), loaded, whole, wf_words(t, 4, 0));
    wf_compare_exact(t, "loaded", WEFT_TYPE_U32, wf_fetch(t, loaded), (uint32_t[16]){2, [4] = 1},
                     16);
}

const wf_case wf_memory_cases[] = {
    WF_CASE(hundred_thousand_buffers),
    WF_CASE(usage_and_trim),
    WF_CASE(idle_pool_shrinks),
    WF_CASE(pool_reuses_memory),
    WF_CASE(sizes_beyond_the_device),
    WF_CASE(host_buffer_copies),
    WF_CASE(host_buffer_commands),
    WF_CASE(host_buffer_in_kernel),
    WF_CASE(map_device_buffer),
    WF_CASE(async_reads),
    WF_CASE(async_read_of_released_buffer),
    WF_CASE(large_copies),
    WF_CASE(large_transfers),
    WF_CASE(view_beyond_4_gib),
    WF_CASE(binding_beyond_4_gib),
    {0},
};

const wf_case wf_alone_memory_cases[] = {WF_CASE(out_of_memory), {0}};
