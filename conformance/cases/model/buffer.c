/* Creating, writing, reading, copying and filling buffers. */
#include "conformance/cases/steps.h"

#include <string.h>

static const uint32_t sizes[] = {1, 2, 3, 4, 5, 7, 8, 63, 256, 1021, 4096, 65539, 300001};

static void zeroed(wf_test *t) {
    for (size_t i = 0; i < WF_LENGTH(sizes); i++) {
        wf_context(t, "%u bytes", sizes[i]);
        weft_buffer *buffer = wf_buffer(t, sizes[i], NULL);
        WF_EQUAL(t, weft_buffer_size(buffer), sizes[i]);
        wf_expect_filled(t, "new buffer", weft_whole(buffer), 0);
    }
}

/* Dirties more buffers than a pool keeps fresh ones, so that the second round must reuse some. */
static void check_reuse(wf_test *t, weft_memory memory, uint32_t size, uint32_t count) {
    wf_context(t, "%u bytes of %s memory", size, memory == WEFT_MEMORY_HOST ? "host" : "device");
    weft_view gathered = wf_output(t, (uint64_t)size * count);
    WF_OK(t, weft_device_trim(t->device));
    for (int round = 0; round < 3; round++) {
        size_t mark = wf_mark(t);
        for (uint64_t i = 0; i < count; i++) {
            weft_view view =
                weft_whole(wf_buffer(t, size, &(weft_buffer_options){.memory = memory}));
            WF_OK(t,
                  weft_copy(t->queue, weft_slice(gathered.buffer, gathered.offset + i * size, size),
                            view));
            WF_OK(t, weft_fill(t->queue, view, WF_POISON));
        }
        if (round > 0) {
            wf_expect_filled(t, "new buffers, end to end", gathered, 0);
        }
        wf_release_since(t, mark);
    }
}

static void zeroed_after_reuse(wf_test *t) {
    for (weft_memory memory = WEFT_MEMORY_DEVICE; memory <= WEFT_MEMORY_HOST; memory++) {
        check_reuse(t, memory, 7, 1100);
        check_reuse(t, memory, 300001, 30);
        check_reuse(t, memory, 2000002, 2);
    }
}

/* Zeroing that is put off, or left out for a first write, must still cover the rest. */
static void zeroed_around_first_write(wf_test *t) {
    const uint32_t word = 9;
    for (int command = 0; command < 4; command++) {
        wf_context(t, "command %d", command);
        wf_leave_dirty_memory(t, 4000);
        weft_buffer *buffer = wf_buffer(t, 4000, NULL);
        weft_view part = weft_slice(buffer, 0, 4);
        weft_view source = wf_input(t, &word, 4);
        if (command == 0) {
            WF_OK(t, weft_write(t->queue, part, &word));
        } else if (command == 1) {
            WF_OK(t, weft_fill(t->queue, part, word));
        } else if (command == 2) {
            WF_OK(t, weft_copy(t->queue, part, source));
        } else {
            wf_affine(t, t->queue, part, source, 1, 0);
        }
        wf_expect_filled(t, "written part", part, word);
        wf_expect_filled(t, "rest", weft_slice(buffer, 4, 3996), 0);
    }
}

static void initial_data(wf_test *t) {
    for (size_t i = 0; i < WF_LENGTH(sizes); i++) {
        wf_context(t, "%u bytes", sizes[i]);
        void *want = wf_random_bytes(t, sizes[i]);
        void *given = memcpy(wf_scratch(t, sizes[i]), want, sizes[i]);
        weft_buffer *buffer = wf_buffer(t, sizes[i], &(weft_buffer_options){.data = given});
        memset(given, 0, sizes[i]);
        wf_expect_exact(t, "contents", WEFT_TYPE_U8, weft_whole(buffer), want);
    }
}

static void uninitialized(wf_test *t) {
    weft_view view = weft_whole(wf_buffer(t, 4000, &(weft_buffer_options){.uninitialized = true}));
    wf_affine(t, t->queue, view, wf_words(t, 1000, 2), 2, 2);
    wf_expect_filled(t, "contents", view, 6);
}

/* Runs `check` on a poisoned view of each size, at each offset within a word. */
static void at_any_offset(wf_test *t, void (*check)(wf_test *, weft_view)) {
    for (size_t i = 0; i < WF_LENGTH(sizes); i++) {
        for (uint32_t offset = 0; offset < 4; offset++) {
            wf_context(t, "%u bytes at offset %u", sizes[i], offset);
            size_t mark = wf_mark(t);
            check(t, wf_guarded(t, NULL, sizes[i], offset));
            wf_release_since(t, mark);
        }
    }
}

static void check_write(wf_test *t, weft_view to) {
    void *want = wf_random_bytes(t, to.size);
    void *given = memcpy(wf_scratch(t, to.size), want, to.size);
    WF_OK(t, weft_write(t->queue, to, given));
    memset(given, 0, to.size);
    wf_expect_exact(t, "written", WEFT_TYPE_U8, to, want);
}

static void check_copy(wf_test *t, weft_view to) {
    void *want = wf_random_bytes(t, to.size);
    WF_OK(t, weft_copy(t->queue, to, wf_guarded(t, want, to.size, wf_random_below(t, 8))));
    wf_expect_exact(t, "copy", WEFT_TYPE_U8, to, want);
}

static void check_fill(wf_test *t, weft_view to) {
    WF_OK(t, weft_fill(t->queue, to, 0x04030201));
    wf_expect_filled(t, "filled", to, 0x04030201);
    WF_OK(t, weft_fill(t->queue, to, 0x77777777));
    wf_expect_filled(t, "filled with one byte", to, 0x77777777);
}

static void write_and_read(wf_test *t) {
    at_any_offset(t, check_write);
}

static void copy(wf_test *t) {
    at_any_offset(t, check_copy);
}

static void fill(wf_test *t) {
    at_any_offset(t, check_fill);
}

static void copy_within(wf_test *t) {
    uint8_t *want = wf_random_bytes(t, 300);
    weft_buffer *buffer = wf_buffer(t, 300, &(weft_buffer_options){.data = want});
    WF_OK(t, weft_copy(t->queue, weft_slice(buffer, 101, 101), weft_slice(buffer, 0, 101)));
    WF_OK(t, weft_copy(t->queue, weft_slice(buffer, 3, 100), weft_slice(buffer, 150, 100)));
    memcpy(want + 101, want, 101);
    memcpy(want + 3, want + 150, 100);
    wf_expect_exact(t, "contents", WEFT_TYPE_U8, weft_whole(buffer), want);
}

static void empty(wf_test *t) {
    weft_view kept = wf_words(t, 4, 1);
    const weft_view views[] = {weft_whole(wf_buffer(t, 0, NULL)), weft_slice(kept.buffer, 0, 0),
                               weft_slice(kept.buffer, 16, 0)};
    uint32_t word = 5;
    for (size_t i = 0; i < WF_LENGTH(views); i++) {
        WF_OK(t, weft_write(t->queue, views[i], &word));
        WF_OK(t, weft_fill(t->queue, views[i], 9));
        WF_OK(t, weft_copy(t->queue, views[i], views[0]));
        WF_OK(t, weft_read(t->queue, views[i], &word));
        WF_OK(t, weft_read_async(t->queue, views[i], &word));
        WF_OK(t, weft_wait(t->queue));
    }
    WF_EQUAL(t, word, 5);
    wf_expect_filled(t, "contents", kept, 1);
}

/* More writes than any staging area holds, with no wait between them. */
static void many_small_writes(wf_test *t) {
    enum { PIECE = 4100, COUNT = 5000 };
    uint8_t *want = wf_random_bytes(t, (size_t)PIECE * COUNT);
    weft_buffer *buffer = wf_buffer(t, (size_t)PIECE * COUNT, NULL);
    for (size_t at = 0; at < (size_t)PIECE * COUNT; at += PIECE) {
        WF_OK(t, weft_write(t->queue, weft_slice(buffer, at, PIECE), want + at));
    }
    wf_expect_exact(t, "contents", WEFT_TYPE_U8, weft_whole(buffer), want);
}

const wf_case wf_buffer_cases[] = {
    WF_CASE(zeroed),       WF_CASE(zeroed_after_reuse), WF_CASE(zeroed_around_first_write),
    WF_CASE(initial_data), WF_CASE(uninitialized),      WF_CASE(write_and_read),
    WF_CASE(copy),         WF_CASE(copy_within),        WF_CASE(fill),
    WF_CASE(empty),        WF_CASE(many_small_writes),  {0},
};
