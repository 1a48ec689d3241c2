/* Two galaxies collide. One time step is recorded as a graph and then replayed.
 *
 *     nbody BODIES STEPS PICTURE.pgm [STATE]
 *
 * STATE gets x, y, z and mass of every body as floats, and then their velocities likewise. The
 * variable WEFT_DEVICE picks the device. The program leaves its memory to the system. */
#include "draw.h"
#include "gravity.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <weft/ops.h>

enum { WIDTH = 512 };

static const gravity_push physics = {.time_step = 0.005F, .softening = 0.05F};

typedef struct vec4 {
    float x, y, z, w;
} vec4;

static void require(bool condition, const char *problem) {
    if (!condition) {
        fprintf(stderr, "nbody: %s\n", problem);
        _Exit(1);
    }
}

static void check(weft_status status) {
    require(status == WEFT_OK, weft_last_error());
}

/* Two spinning discs, each of mass 1/2 with a sunflower's pattern, that head past each other. */
static void place_bodies(vec4 *bodies, vec4 *velocities, size_t count) {
    for (size_t i = 0; i < count; i++) {
        float side = i % 2 ? 1 : -1;
        float share_within = ((float)i + 1) / (float)count;
        float radius = 0.6F * share_within;
        float speed = sqrtf(0.5F * share_within * radius) / hypotf(radius, physics.softening);
        float cosine = (float)cos(1.19998 * (double)i), sine = (float)sin(1.19998 * (double)i);
        bodies[i] = (vec4){0.9F * side + radius * cosine, 0.3F * side + radius * sine,
                           0.2F * side * radius * sine, 1 / (float)count};
        velocities[i] = (vec4){-0.25F * side - speed * sine, speed * cosine, 0, 0};
    }
}

static weft_view new_buffer(weft_queue *queue, size_t size, const void *data) {
    weft_buffer *buffer = NULL;
    check(weft_buffer_create(queue, size, &(weft_buffer_options){.data = data}, &buffer));
    return weft_whole(buffer);
}

/* Runs a kernel with a thread for each body. A graph or the work in flight keeps it alive. */
static void for_each_body(weft_queue *queue, weft_kernel_options options, weft_view bodies,
                          weft_view result, const void *push, size_t push_size) {
    weft_kernel *kernel = NULL;
    check(weft_kernel_create(weft_queue_device(queue), &options, &kernel));
    const weft_binding bindings[] = {weft_bind(0, bodies), weft_bind(1, result)};
    weft_arguments arguments = {
        .bindings = bindings, .binding_count = 2, .push = push, .push_size = push_size};
    check(weft_dispatch_threads(queue, kernel, weft_grid1(bodies.size / sizeof(vec4)), &arguments));
    weft_kernel_release(kernel);
}

static void simulate(weft_queue *queue, weft_view bodies, weft_view velocities, long steps) {
    weft_array positions = weft_array_of(bodies, WEFT_TYPE_F32);
    const weft_operand motion[] = {weft_input("p", positions),
                                   weft_input("v", weft_array_of(velocities, WEFT_TYPE_F32)),
                                   weft_scalar("dt", physics.time_step)};
    weft_graph *step = NULL;
    check(weft_graph_begin(queue));
    for_each_body(queue, gravity_kernel(), bodies, velocities, &physics, sizeof physics);
    check(weft_map(queue, positions, "p + v * dt", motion, 3));
    check(weft_graph_end(queue, &step));
    for (long i = 0; i < steps; i++) {
        check(weft_graph_replay(queue, step));
    }
    weft_graph_release(step);
}

static void save(const char *path, const char *header, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    if (!file || fputs(header, file) < 0 || fwrite(data, 1, size, file) < size || fclose(file)) {
        perror(path);
        _Exit(1);
    }
}

static void save_picture(weft_queue *queue, weft_view bodies, const char *path) {
    static uint32_t counts[WIDTH * WIDTH];
    static uint8_t greys[WIDTH * WIDTH];
    weft_view picture = new_buffer(queue, sizeof counts, NULL);
    for_each_body(queue, draw_kernel(), bodies, picture, &(draw_push){WIDTH}, sizeof(draw_push));
    check(weft_read(queue, picture, counts));
    for (size_t i = 0; i < sizeof greys; i++) {
        greys[i] = (uint8_t)(255ULL * counts[i] / (counts[i] + 1));
    }
    char header[32];
    snprintf(header, sizeof header, "P5 %d %d 255\n", WIDTH, WIDTH);
    save(path, header, greys, sizeof greys);
}

static long number(const char *text) {
    char *end = NULL;
    long value = strtol(text, &end, 10);
    require(*text && !*end && value >= 0, "BODIES and STEPS are whole numbers");
    return value;
}

int main(int argc, char **argv) {
    require(argc == 4 || argc == 5, "usage: nbody BODIES STEPS PICTURE.pgm [STATE]");
    size_t count = (size_t)number(argv[1]);
    long steps = number(argv[2]);
    vec4 *state = calloc(count + 1, 2 * sizeof *state);
    require(state, "out of memory");
    place_bodies(state, state + count, count);

    weft_device *device = NULL;
    check(weft_device_open(NULL, &device));
    weft_queue *queue = weft_device_queue(device);
    size_t size = count * sizeof *state;
    weft_view both = new_buffer(queue, 2 * size, state);
    weft_view bodies = weft_slice(both.buffer, 0, size);
    simulate(queue, bodies, weft_slice(both.buffer, size, size), steps);
    save_picture(queue, bodies, argv[3]);
    if (argc == 5) {
        check(weft_read(queue, both, state));
        save(argv[4], "", state, 2 * size);
    }
    free(state);
    return 0;
}
