/* Solves Poisson's equation, -laplace(u) = x + y * y with u = 0 around the unit square, by
 * conjugate gradients in double precision. The grid is cut into strips of rows: one for each device
 * of each MPI rank. The devices may belong to different backends.
 *
 *     mpirun -n 2 conjugate_gradient WIDTH SOLUTION DEVICE...
 *
 * SOLUTION gets WIDTH by WIDTH doubles. The program leaves its memory to the system. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <weft/sparse.h>

enum { MAX_DEVICES = 16, MAX_WIDTH = 30000 };

static const double tolerance = 1e-10; /* of the residual, against the first one */

/* The solution, the residual, the direction of search and its Laplacian. */
typedef enum vector { U, R, P, Q, VECTOR_COUNT } vector;

typedef struct strip {
    weft_queue *queue;
    weft_csr matrix; /* the strip's rows of it; its columns count from the upper halo */
    int first_row, rows;
    weft_buffer *vectors[VECTOR_COUNT]; /* each with a halo row above and below */
    weft_buffer *sum;
} strip;

typedef struct solver {
    int width, rank, ranks, strip_count;
    strip strips[MAX_DEVICES];
} solver;

static void require(bool condition, const char *problem) {
    if (!condition) {
        fprintf(stderr, "conjugate_gradient: %s\n", problem);
        MPI_Abort(MPI_COMM_WORLD, 1);
        _Exit(1);
    }
}

static void check(weft_status status) {
    require(status == WEFT_OK, weft_last_error());
}

/* Rows of a strip's vector. Its halos are row -1 and row `part->rows`. */
static weft_array rows_of(const solver *s, const strip *part, vector v, int first, int count) {
    uint64_t width = (uint64_t)s->width;
    return weft_elements(part->vectors[v], WEFT_TYPE_F64, (uint64_t)(first + 1) * width,
                         (uint64_t)count * width);
}

static weft_array all_of(const solver *s, const strip *part, vector v) {
    return rows_of(s, part, v, 0, part->rows);
}

static weft_tensor tensor_of(weft_array array) {
    return weft_tensor_of(array.view, array.type, WEFT_SHAPE(array.view.size / sizeof(double)));
}

static weft_view row_of_p(const solver *s, const strip *part, int row) {
    return rows_of(s, part, P, row, 1).view;
}

static void write_part(const strip *part, weft_tensor list, uint64_t first, uint64_t count,
                       const void *data) {
    check(weft_write(part->queue, weft_tensor_view(weft_tensor_slice(list, 0, first, count, 1)),
                     data));
}

/* The five-point Laplacian, negated, one line of the grid at a time. */
static void assemble_matrix(const solver *s, strip *part) {
    static uint64_t ends[MAX_WIDTH];
    static uint32_t columns[5 * MAX_WIDTH];
    static double values[5 * MAX_WIDTH];
    const uint64_t width = (uint64_t)s->width, lines = (uint64_t)part->rows,
                   per_line = 5 * width - 2;
    weft_csr *m = &part->matrix;
    check(weft_tensor_create(part->queue, WEFT_TYPE_U64, WEFT_SHAPE(lines * width + 1), NULL,
                             &m->row_offsets));
    check(weft_tensor_create(part->queue, WEFT_TYPE_U32, WEFT_SHAPE(lines * per_line), NULL,
                             &m->columns));
    check(weft_tensor_create(part->queue, WEFT_TYPE_F64, WEFT_SHAPE(lines * per_line), NULL,
                             &m->values));
    for (uint64_t line = 0; line < lines; line++) {
        uint64_t count = 0;
        for (uint64_t x = 0; x < width; x++) {
            const uint64_t own = (line + 1) * width + x;
            const uint64_t points[] = {own - width, own - 1, own, own + 1, own + width};
            const bool inside[] = {true, x > 0, true, x + 1 < width, true};
            for (int i = 0; i < 5; i++) {
                if (inside[i]) {
                    columns[count] = (uint32_t)points[i];
                    values[count++] = i == 2 ? 4 : -1;
                }
            }
            ends[x] = line * per_line + count;
        }
        write_part(part, m->row_offsets, line * width + 1, width, ends);
        write_part(part, m->columns, line * per_line, per_line, columns);
        write_part(part, m->values, line * per_line, per_line, values);
    }
}

/* With u = 0, both the residual and the direction start as the right-hand side. */
static void open_strip(solver *s, int index, const char *selector) {
    strip *part = &s->strips[index];
    long place = (long)s->rank * s->strip_count + index, places = (long)s->ranks * s->strip_count;
    part->first_row = (int)(place * s->width / places);
    part->rows = (int)((place + 1) * s->width / places) - part->first_row;

    weft_device *device = NULL;
    check(weft_device_open(selector, &device));
    part->queue = weft_device_queue(device);
    check(weft_buffer_create(part->queue, sizeof(double), NULL, &part->sum));
    for (vector v = 0; v < VECTOR_COUNT; v++) {
        uint64_t size = sizeof(double) * (uint64_t)s->width * (uint64_t)(part->rows + 2);
        check(weft_buffer_create(part->queue, size, NULL, &part->vectors[v]));
    }

    static double values[MAX_WIDTH];
    double h = 1.0 / (s->width + 1);
    for (int row = 0; row < part->rows; row++) {
        double y = (part->first_row + row + 1) * h;
        for (int column = 0; column < s->width; column++) {
            values[column] = h * h * ((column + 1) * h + y * y);
        }
        check(weft_write(part->queue, row_of_p(s, part, row), values));
    }
    check(weft_copy(part->queue, all_of(s, part, R).view, all_of(s, part, P).view));
    assemble_matrix(s, part);
}

/* Sends a row to one rank and takes one from another. Either may be absent. */
static void pass_row(const solver *s, const strip *from, int row, int step, const strip *to,
                     int halo) {
    static double values[MAX_WIDTH];
    int receiver = s->rank + step, sender = s->rank - step;
    receiver = receiver >= 0 && receiver < s->ranks ? receiver : MPI_PROC_NULL;
    sender = sender >= 0 && sender < s->ranks ? sender : MPI_PROC_NULL;
    if (receiver != MPI_PROC_NULL) {
        check(weft_read(from->queue, row_of_p(s, from, row), values));
    }
    MPI_Sendrecv_replace(values, s->width, MPI_DOUBLE, receiver, 0, sender, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    if (sender != MPI_PROC_NULL) {
        check(weft_write(to->queue, row_of_p(s, to, halo), values));
    }
}

/* Halos at the grid's edges stay zero. */
static void exchange_halos(const solver *s) {
    const strip *top = s->strips, *bottom = top + s->strip_count - 1;
    for (const strip *upper = top, *lower = top + 1; lower <= bottom; upper++, lower++) {
        check(weft_copy(lower->queue, row_of_p(s, lower, -1), row_of_p(s, upper, upper->rows - 1)));
        check(weft_copy(upper->queue, row_of_p(s, upper, upper->rows), row_of_p(s, lower, 0)));
    }
    pass_row(s, bottom, bottom->rows - 1, +1, top, -1);
    pass_row(s, top, 0, -1, bottom, bottom->rows);
}

/* q = -laplace(p) */
static void apply_matrix(const solver *s) {
    exchange_halos(s);
    for (const strip *part = s->strips; part < s->strips + s->strip_count; part++) {
        check(weft_sparse_matmul(part->queue, tensor_of(all_of(s, part, Q)), &part->matrix,
                                 tensor_of(rows_of(s, part, P, -1, part->rows + 2)), NULL));
    }
}

/* to = a + factor * b */
static void add_scaled(const solver *s, vector to, vector a, double factor, vector b) {
    for (const strip *part = s->strips; part < s->strips + s->strip_count; part++) {
        const weft_operand operands[] = {weft_input("a", all_of(s, part, a)),
                                         weft_input("b", all_of(s, part, b)),
                                         weft_scalar("factor", factor)};
        check(weft_map(part->queue, all_of(s, part, to), "a + factor * b", operands, 3));
    }
}

/* Every device is given its work before any is waited for. */
static double dot(const solver *s, vector a, vector b) {
    for (const strip *part = s->strips; part < s->strips + s->strip_count; part++) {
        weft_reduce_options options = {.op = WEFT_OPERATOR_DOT, .other = all_of(s, part, b)};
        check(weft_reduce(part->queue, weft_elements(part->sum, WEFT_TYPE_F64, 0, 1),
                          all_of(s, part, a), &options));
    }
    double total = 0;
    for (const strip *part = s->strips; part < s->strips + s->strip_count; part++) {
        double sum = 0;
        check(weft_read(part->queue, weft_whole(part->sum), &sum));
        total += sum;
    }
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return total;
}

static void solve(const solver *s) {
    double first = dot(s, R, R), squared = first;
    int iterations = 0;
    for (; !(sqrt(squared / first) <= tolerance); iterations++) {
        require(iterations < 10 * s->width, "the solver does not converge");
        apply_matrix(s);
        double step = squared / dot(s, P, Q), previous = squared;
        add_scaled(s, U, U, step, P);
        add_scaled(s, R, R, -step, Q);
        squared = dot(s, R, R);
        add_scaled(s, P, R, squared / previous, P);
    }
    if (s->rank == 0) {
        printf("%d strips, %d iterations, relative residual %.1e\n", s->ranks * s->strip_count,
               iterations, sqrt(squared / first));
    }
}

static void save(const solver *s, const char *path) {
    static double values[MAX_WIDTH];
    MPI_Offset row_size = s->width * (MPI_Offset)sizeof(double);
    MPI_File file = MPI_FILE_NULL;
    bool saved = !MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_WRONLY,
                                MPI_INFO_NULL, &file) &&
                 !MPI_File_set_size(file, s->width * row_size);
    for (const strip *part = s->strips; part < s->strips + s->strip_count; part++) {
        for (int row = 0; saved && row < part->rows; row++) {
            check(weft_read(part->queue, rows_of(s, part, U, row, 1).view, values));
            saved = !MPI_File_write_at(file, (part->first_row + row) * row_size, values, s->width,
                                       MPI_DOUBLE, MPI_STATUS_IGNORE);
        }
    }
    require(saved && !MPI_File_close(&file), "cannot write the solution");
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    solver s = {.strip_count = argc - 3};
    MPI_Comm_rank(MPI_COMM_WORLD, &s.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &s.ranks);
    require(s.strip_count > 0 && s.strip_count <= MAX_DEVICES,
            "usage: conjugate_gradient WIDTH SOLUTION DEVICE... (up to 16)");
    char *end = NULL;
    long width = strtol(argv[1], &end, 10);
    require(!*end && width >= (long)s.ranks * s.strip_count && width <= MAX_WIDTH,
            "WIDTH is a number from the count of strips to 30000");
    s.width = (int)width;
    for (int i = 0; i < s.strip_count; i++) {
        open_strip(&s, i, argv[3 + i]);
    }
    solve(&s);
    save(&s, argv[2]);
    return MPI_Finalize();
}
