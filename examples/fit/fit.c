/* Fits a bell curve to points by gradient descent. Slang derives the gradient.
 * Usage: fit < POINTS, with "x y" on each line, and both of about the size of 1. */
#include "accumulate.h"
#include "descend.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_POINTS = 1 << 16, STEPS = 1000 };

static void check(weft_status status) {
    if (status != WEFT_OK) {
        fprintf(stderr, "%s\n", weft_last_error());
        exit(1);
    }
}

static weft_buffer *upload(weft_queue *queue, const void *data, size_t size) {
    weft_buffer *buffer;
    check(weft_buffer_create(queue, size, &(weft_buffer_options){.data = data}, &buffer));
    return buffer;
}

static uint32_t read_points(float (*points)[2]) {
    char line[256];
    uint32_t count = 0;
    while (fgets(line, sizeof line, stdin)) {
        char *middle, *end;
        float x = strtof(line, &middle), y = strtof(middle, &end);
        if (end == middle || count == MAX_POINTS) {
            return 0;
        }
        points[count][0] = x;
        points[count++][1] = y;
    }
    return count;
}

int main(void) {
    static float points[MAX_POINTS][2];
    uint32_t count = read_points(points);
    if (!count) {
        fprintf(stderr, "Give up to %d lines of \"x y\" on the standard input.\n", MAX_POINTS);
        return 2;
    }
    weft_device *device; /* These objects live until the program ends. */
    weft_kernel *accumulate, *descend;
    const weft_kernel_options options[] = {accumulate_kernel(), descend_kernel()};
    check(weft_device_open(NULL, &device));
    check(weft_kernel_create(device, &options[0], &accumulate));
    check(weft_kernel_create(device, &options[1], &descend));

    /* The bindings follow the order of the declarations in fit.slang. */
    float weights[4] = {1, 0, 1, 0};
    weft_queue *queue = weft_device_queue(device);
    const weft_binding bindings[] = {
        weft_bind(0, weft_whole(upload(queue, points, count * sizeof *points))),
        weft_bind(1, weft_whole(upload(queue, weights, sizeof weights))),
        weft_bind(2, weft_whole(upload(queue, NULL, sizeof weights))),
    };
    const accumulate_push batch = {.count = count};
    const descend_push step = {.rate = 0.2F};
    const weft_arguments first = {bindings, 3, .push = &batch, .push_size = sizeof batch};
    const weft_arguments second = {bindings, 3, .push = &step, .push_size = sizeof step};
    for (int i = 0; i < STEPS; i++) {
        check(weft_dispatch_threads(queue, accumulate, weft_grid1(count), &first));
        check(weft_dispatch(queue, descend, weft_grid1(1), &second));
    }
    check(weft_read(queue, bindings[1].view, weights));
    printf("height %.4f centre %.4f width %.4f base %.4f\n", weights[0], weights[1], weights[2],
           weights[3]);
    return 0;
}
