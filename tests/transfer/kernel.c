/* The kernel for copies and fills against memcpy(), on the device that the argument selects. It is
 * called directly, since most drivers never need it. */
#include "backends/transfer.h"
#include "base/util.h"
#include "core/memory/command.h"
#include "core/queue/queue.h"
#include "tests/ok.h"

#include <string.h>

enum { HALF = 16384, PATTERN = 0x01020304 };

static const char *selector;

static void run(const wf_transfer_kernel *kernel, weft_queue *queue, const wf_call *call) {
    wf_use uses[WF_MAX_TRANSFER_USES];
    wf_command rest = wf_transfer_command(call);
    wf_transfer_part part;
    while (wf_transfer_next_part(kernel, &rest, &part)) {
        wf_command command = {.type = WF_DISPATCH, .dispatch = part.dispatch};
        OK(wf_queue_run(queue, &(wf_queue_item){.command = &command,
                                                .uses = uses,
                                                .use_count = wf_transfer_uses(call, uses)}));
    }
}

static void every_alignment(void **state) {
    (void)state;
    static const size_t sizes[] = {1, 3, 4, 260, 12301};
    static const size_t offsets[] = {0, 1, 3, 4, 16, 255, 1024};
    static unsigned char expected[2 * HALF], found[2 * HALF];
    for (size_t i = 0; i < sizeof expected; i++) {
        expected[i] = (unsigned char)(i * 2654435761U >> 13);
    }
    weft_device *device = NULL;
    weft_buffer *buffer = NULL;
    OK(weft_device_open(selector, &device));
    weft_queue *queue = weft_device_queue(device);
    OK(weft_buffer_create(queue, sizeof expected, &(weft_buffer_options){.data = expected},
                          &buffer));
    wf_transfer_kernel kernel = {device->backend->program_create, device->handle, &device->traits,
                                 .group_size = 128};
    OK(wf_transfer_kernel_build(&kernel));

    const size_t count = WF_COUNT(offsets);
    for (size_t i = 0; i < WF_COUNT(sizes) * count * count; i++) {
        size_t size = sizes[i / count / count];
        size_t to = HALF + offsets[i / count % count], from = offsets[i % count];
        weft_view words = weft_slice(buffer, HALF + from / 4 * 4, size / 4 * 4);
        run(&kernel, queue,
            &(wf_call){.type = WF_FILL, .views = &words, .view_count = 1, .pattern = PATTERN});
        for (size_t at = 0; at < words.size; at += 4) {
            memcpy(expected + words.offset + at, &(uint32_t){PATTERN}, 4);
        }
        weft_view views[] = {weft_slice(buffer, to, size), weft_slice(buffer, from, size)};
        const wf_call copy = wf_copy_call(views);
        run(&kernel, queue, &copy);
        memcpy(expected + to, expected + from, size);
        OK(weft_read(queue, weft_whole(buffer), found));
        assert_memory_equal(found, expected, sizeof found);
    }
    device->backend->program_destroy(device->handle, kernel.program);
    weft_buffer_release(buffer);
    weft_device_release(device);
}

int main(int count, char **arguments) {
    selector = count > 1 ? arguments[1] : NULL;
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_alignment)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
