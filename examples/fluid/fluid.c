/* Two shear layers roll up into vortices. This solves the Navier-Stokes equations for the vorticity
 * w in a periodic square of side 2 pi, by the pseudo-spectral method: derivatives are taken of its
 * spectrum, and their products on the grid.
 *
 *     fluid SIZE SECONDS PICTURE.ppm [VORTICITY]
 *
 * VORTICITY gets the grid's rows as floats. The variable WEFT_DEVICE picks the device. The program
 * leaves its memory to the system. */
#include <stdio.h>
#include <stdlib.h>
#include <weft/fft.h>

enum { REPORTS = 20 };

static const weft_fft_options both_axes = {.axis_count = 2};

typedef struct flow {
    weft_queue *queue;
    uint64_t size;
    double time_step, viscosity;
    weft_tensor kx, ky;          /* the wave numbers */
    weft_tensor vorticity, rate; /* spectra; the rate is that of Runge and Kutta's stages so far */
    weft_tensor spectra, fields; /* of the velocity's two parts and the vorticity's two slopes */
    weft_tensor grid, sum;
} flow;

static void require(bool condition, const char *problem) {
    if (!condition) {
        fprintf(stderr, "fluid: %s\n", problem);
        _Exit(1);
    }
}

static void check(weft_status status) {
    require(status == WEFT_OK, weft_last_error());
}

static weft_tensor new_tensor(const flow *f, weft_type type, uint32_t rank, const uint64_t *shape) {
    weft_tensor tensor;
    check(weft_tensor_create(f->queue, type, rank, shape, NULL, &tensor));
    return tensor;
}

#define OPERANDS(...)                                                                              \
    (const weft_tensor_operand[]){__VA_ARGS__},                                                    \
        sizeof((weft_tensor_operand[]){__VA_ARGS__}) / sizeof(weft_tensor_operand)

/* Two jets run against each other, and a small wave disturbs the layers between them. */
static void start(flow *f) {
    const uint64_t n = f->size, half = n / 2 + 1;
    f->kx = new_tensor(f, WEFT_TYPE_F32, WEFT_SHAPE(n, half));
    f->ky = new_tensor(f, WEFT_TYPE_F32, WEFT_SHAPE(n, half));
    f->vorticity = new_tensor(f, WEFT_TYPE_C64, WEFT_SHAPE(n, half));
    f->rate = new_tensor(f, WEFT_TYPE_C64, WEFT_SHAPE(n, half));
    f->spectra = new_tensor(f, WEFT_TYPE_C64, WEFT_SHAPE(4, n, half));
    f->fields = new_tensor(f, WEFT_TYPE_F32, WEFT_SHAPE(4, n, n));
    f->grid = new_tensor(f, WEFT_TYPE_F32, WEFT_SHAPE(n, n));
    f->sum = new_tensor(f, WEFT_TYPE_F32, WEFT_SHAPE(1));
    const weft_tensor_operand places[] = {weft_tensor_index("row", 0),
                                          weft_tensor_index("column", 1),
                                          weft_tensor_scalar("n", (double)n)};
    check(weft_tensor_map(f->queue, (weft_tensor[]){f->kx, f->ky}, 2,
                          "column, 2 * row > n ? row - n : row", places, 3));
    check(weft_tensor_map(f->queue, &f->grid, 1,
                          "x = 6.2831853 * column / n; y = row / n;"
                          "a = cosh(30 * (y - 0.25)); b = cosh(30 * (y - 0.75));"
                          "0.05 * cos(x) + 4.7746483 * (1 / (b * b) - 1 / (a * a))",
                          places, 3));
    check(weft_rfft(f->queue, f->vorticity, f->grid, &both_axes));
}

/* rate = keep * rate + dw/dt, and then w += share * time_step * rate. */
static void advance(const flow *f, double keep, double share) {
    const weft_tensor_operand w = weft_tensor_input("w", f->vorticity);
    const weft_tensor_operand kx = weft_tensor_input("kx", f->kx),
                              ky = weft_tensor_input("ky", f->ky);
    weft_tensor spectra[4];
    weft_tensor_operand fields[4];
    for (int i = 0; i < 4; i++) {
        static const char *const names[] = {"u", "v", "wx", "wy"};
        spectra[i] = weft_tensor_select(f->spectra, 0, (uint64_t)i);
        fields[i] = weft_tensor_input(names[i], weft_tensor_select(f->fields, 0, (uint64_t)i));
    }
    check(weft_tensor_map(f->queue, spectra, 4,
                          "iw = complex(0, 1) * w; stream = iw / max(kx * kx + ky * ky, 1);"
                          "ky * stream, -kx * stream, kx * iw, ky * iw",
                          OPERANDS(w, kx, ky)));
    check(weft_irfft(f->queue, f->fields, f->spectra, &both_axes));
    check(weft_tensor_map(f->queue, &f->grid, 1, "u * wx + v * wy", fields, 4));
    check(weft_rfft(f->queue, spectra[0], f->grid, &both_axes));
    /* The top third of the frequencies is dropped, since the product has folded others onto it. */
    check(weft_tensor_map(f->queue, (weft_tensor[]){f->rate, f->vorticity}, 2,
                          "kept = f32(3 * max(kx, abs(ky)) < n);"
                          "r = keep * rate - advection - nu * (kx * kx + ky * ky) * w;"
                          "r, kept * (w + dt * r)",
                          OPERANDS(w, kx, ky, weft_tensor_input("rate", f->rate),
                                   weft_tensor_input("advection", spectra[0]),
                                   weft_tensor_scalar("n", (double)f->size),
                                   weft_tensor_scalar("nu", f->viscosity),
                                   weft_tensor_scalar("keep", keep),
                                   weft_tensor_scalar("dt", share * f->time_step))));
}

/* One step of Williamson's third-order scheme. */
static weft_graph *record_step(const flow *f) {
    weft_graph *step = NULL;
    check(weft_graph_begin(f->queue));
    advance(f, 0, 1.0 / 3);
    advance(f, -5.0 / 9, 15.0 / 16);
    advance(f, -153.0 / 128, 8.0 / 15);
    check(weft_graph_end(f->queue, &step));
    return step;
}

/* Leaves the vorticity on the grid. The enstrophy, half of its mean square, can only fall. */
static void report(const flow *f, long step, long steps) {
    float sum = 0;
    check(weft_irfft(f->queue, f->grid, f->vorticity, &both_axes));
    check(weft_tensor_reduce(f->queue, f->sum, f->grid,
                             &(weft_tensor_reduce_options){.map = "x * x"}));
    check(weft_read(f->queue, weft_tensor_view(f->sum), &sum));
    printf("step %ld of %ld: time %.3f, enstrophy %.5f\n", step, steps, (double)step * f->time_step,
           sum / (2.0 * (double)(f->size * f->size)));
    fflush(stdout);
}

static void save(const flow *f, const char *path, const char *header, weft_tensor tensor) {
    const weft_view view = weft_tensor_view(tensor);
    void *data = malloc(view.size);
    require(data, "out of memory");
    check(weft_read(f->queue, view, data));
    FILE *file = fopen(path, "wb");
    if (!file || fputs(header, file) < 0 || fwrite(data, 1, view.size, file) < view.size ||
        fclose(file)) {
        perror(path);
        _Exit(1);
    }
    free(data);
}

/* Red turns one way, blue the other, and white is still. The spare row rounds the buffer up. */
static void save_picture(const flow *f, const char *path) {
    const uint64_t n = f->size;
    weft_tensor picture = new_tensor(f, WEFT_TYPE_U8, WEFT_SHAPE(n + 1, n, 3));
    picture.shape[0] = n;
    check(weft_tensor_map(
        f->queue, &picture, 1,
        "s = tanh(w / 3); 255.5 - 255 * (channel == 1 ? 0.8 * abs(s) : "
        "max((channel - 1) * s, 0.1 * abs(s)))",
        OPERANDS(weft_tensor_input("w", weft_tensor_reshape(f->grid, WEFT_SHAPE(n, n, 1))),
                 weft_tensor_index("channel", 2))));
    char header[32];
    snprintf(header, sizeof header, "P6 %d %d 255\n", (int)n, (int)n);
    save(f, path, header, picture);
}

static double number(const char *text, double least, double most, const char *problem) {
    char *end = NULL;
    double value = strtod(text, &end);
    require(*text && !*end && value >= least && value <= most, problem);
    return value;
}

int main(int argc, char **argv) {
    require(argc == 4 || argc == 5, "usage: fluid SIZE SECONDS PICTURE.ppm [VORTICITY]");
    const uint64_t size = (uint64_t)number(argv[1], 16, 16384, "SIZE is from 16 to 16384");
    const double seconds = number(argv[2], 0, 1e4, "SECONDS is from 0 to 10000");
    weft_device *device = NULL;
    check(weft_device_open(NULL, &device));
    /* A finer grid needs shorter steps, and resolves a thinner fluid. */
    flow f = {weft_device_queue(device), size, 2 / (double)size, .viscosity = 0.1 / (double)size};
    start(&f);
    weft_graph *step = record_step(&f);
    const long steps = (long)(seconds / f.time_step + 0.5);
    report(&f, 0, steps);
    for (long done = 1; done <= steps; done++) {
        check(weft_graph_replay(f.queue, step));
        if (done * REPORTS / steps != (done - 1) * REPORTS / steps) {
            report(&f, done, steps);
        }
    }
    weft_graph_release(step);
    save_picture(&f, argv[3]);
    if (argc == 5) {
        save(&f, argv[4], "", f.grid);
    }
    return 0;
}
