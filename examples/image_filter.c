/* Blurs a 4K frame and finds its edges, on every device, and prints the frames a second. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <weft/weft.h>

#include "blur.h"
#include "edges.h"

enum { WIDTH = 3840, HEIGHT = 2160, SQUARE = 120 };

typedef struct filter {
    weft_device *device;
    weft_queue *queue;
    weft_kernel *blur, *edges;
    weft_image frame, blurred, outline;
} filter;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static bool open_filter(filter *f, const char *selector, const uint32_t *pixels) {
    weft_kernel_options blur = blur_kernel();
    weft_kernel_options edges = edges_kernel();
    f->queue = weft_device_open(selector, &f->device) ? NULL : weft_device_queue(f->device);
    return f->queue && !weft_kernel_create(f->device, &blur, &f->blur) &&
           !weft_kernel_create(f->device, &edges, &f->edges) &&
           !weft_image_create(f->queue, WEFT_FORMAT_RGBA8, WIDTH, HEIGHT, 1,
                              &(weft_buffer_options){.data = pixels}, &f->frame) &&
           !weft_image_create(f->queue, WEFT_FORMAT_R16F, WIDTH, HEIGHT, 1, NULL, &f->blurred) &&
           !weft_image_create(f->queue, WEFT_FORMAT_R8, WIDTH, HEIGHT, 1, NULL, &f->outline);
}

static void close_filter(const filter *f) {
    weft_buffer_release(f->frame.buffer);
    weft_buffer_release(f->blurred.buffer);
    weft_buffer_release(f->outline.buffer);
    weft_kernel_release(f->blur);
    weft_kernel_release(f->edges);
    weft_device_release(f->device);
}

static bool apply(const filter *f, weft_kernel *kernel, weft_image from, weft_image to) {
    weft_binding bindings[] = {weft_bind_image(0, from), weft_bind_image(1, to),
                               weft_bind_sampler(0, WEFT_FILTER_LINEAR, WEFT_ADDRESS_CLAMP)};
    weft_arguments arguments = {.bindings = bindings, .binding_count = 3};
    return !weft_dispatch_threads(f->queue, kernel, weft_grid2(WIDTH, HEIGHT), &arguments);
}

static bool filter_frames(const filter *f, unsigned count) {
    bool fine = true;
    while (fine && count--) {
        fine =
            apply(f, f->blur, f->frame, f->blurred) && apply(f, f->edges, f->blurred, f->outline);
    }
    return fine && !weft_wait(f->queue);
}

/* The frame is a chessboard: its outline is bright where squares meet, and black within them. */
static bool looks_right(const uint8_t *outline) {
    bool right = true;
    for (size_t y = SQUARE / 2; y < HEIGHT; y += SQUARE) {
        for (size_t x = SQUARE; x < WIDTH; x += SQUARE) {
            const uint8_t *border = &outline[y * WIDTH + x];
            right &= border[-1] > 128 && border[0] == border[-1] && border[SQUARE / 2] == 0;
        }
    }
    return right;
}

static bool measure(const char *selector, const uint32_t *pixels, uint8_t *outline) {
    filter f = {0};
    bool ran = open_filter(&f, selector, pixels) && filter_frames(&f, 1) &&
               !weft_read(f.queue, weft_image_view(f.outline), outline);
    bool right = ran && looks_right(outline);
    unsigned frames = 0;
    double start = now();
    for (unsigned batch = 1; ran && right && now() - start < 0.25; batch *= 2) {
        ran = filter_frames(&f, batch);
        frames += batch;
    }
    if (ran && right) {
        printf("%-10s %8.1f frames/s  %s\n", selector, frames / (now() - start),
               weft_device_get_info(f.device)->name);
    } else {
        fprintf(stderr, "%s: %s\n", selector, ran ? "the outline is wrong" : weft_last_error());
    }
    close_filter(&f);
    return ran && right;
}

/* The argument, if any, selects the devices. */
int main(int argc, char **argv) {
    static uint32_t pixels[WIDTH * HEIGHT];
    static uint8_t outline[WIDTH * HEIGHT];
    for (size_t i = 0; i < (size_t)WIDTH * HEIGHT; i++) {
        pixels[i] = (i % WIDTH / SQUARE + i / WIDTH / SQUARE) % 2 ? UINT32_MAX : 0;
    }
    weft_device_list *list;
    if (weft_list_devices(argc > 1 ? argv[1] : NULL, &list)) {
        fprintf(stderr, "%s\n", weft_last_error());
        return EXIT_FAILURE;
    }
    bool fine = weft_device_list_get(list, 0);
    if (!fine) {
        fprintf(stderr, "there is no such device\n");
    }
    const weft_device_info *info;
    for (size_t i = 0; (info = weft_device_list_get(list, i)); i++) {
        char selector[64];
        snprintf(selector, sizeof selector, "%s:%u", info->backend, info->index);
        fine &= measure(selector, pixels, outline);
    }
    weft_device_list_release(list);
    return fine ? EXIT_SUCCESS : EXIT_FAILURE;
}
