/* Writes the part of a kernel that depends on its radices: a butterfly for each, as straight-line
 * code, and the list of its stages. */
#include "kernels/fft/fft.h"

/* A butterfly's values are named by their numbers. */
typedef struct writer {
    wf_bytes *text;
    const char *suffix; /* of a literal */
    uint32_t value_count;
} writer;

/* Starts the line of a new value. */
static uint32_t begin_value(writer *w) {
    wf_bytes_printf(w->text, ";\n    POINT t%u = ", w->value_count);
    return w->value_count++;
}

/* a + b or a - b, where b may go through `function` first. */
static uint32_t sum(writer *w, uint32_t a, char sign, const char *function, uint32_t b) {
    uint32_t value = begin_value(w);
    wf_bytes_printf(w->text, "t%u %c %s(t%u)", a, sign, function, b);
    return value;
}

/* The value is at most 1 in size. With no decimal point, the text does not depend on the locale. */
static void write_real(const writer *w, double value) {
    uint64_t digits = (uint64_t)((value < 0 ? -value : value) * 1e18);
    wf_bytes_printf(w->text, "%s%llue-18%s", value < 0 ? "-" : "", (unsigned long long)digits,
                    w->suffix);
}

/* a * exp(-2 pi i k / n) */
static uint32_t twiddled(writer *w, uint32_t a, uint32_t k, uint32_t n) {
    if (k == 0) {
        return a;
    }
    const wf_complex root = wf_root_of_unity(k, n);
    uint32_t value = begin_value(w);
    if (4 * k % n == 0) {
        static const char *const quarters[] = {"", "turned", "-", "-turned"};
        wf_bytes_printf(w->text, "%s(t%u)", quarters[4 * k / n], a);
    } else if (8 * k % n == 0) {
        wf_bytes_printf(w->text, "(t%u %c turned(t%u)) * ", a, root.re * root.im < 0 ? '+' : '-',
                        a);
        write_real(w, root.re);
    } else {
        wf_bytes_printf(w->text, "times(t%u, COMPLEX(", a);
        write_real(w, root.re);
        wf_bytes_printf(w->text, ", ");
        write_real(w, root.im);
        wf_bytes_printf(w->text, "))");
    }
    return value;
}

/* Frequencies k and n - k share their products, since their roots are conjugates. */
static void write_odd_prime(writer *w, uint32_t *x, uint32_t n) {
    uint32_t sums[WF_FFT_MAX_RADIX / 2], differences[WF_FFT_MAX_RADIX / 2];
    const uint32_t first = x[0];
    for (uint32_t j = 1; j <= n / 2; j++) {
        sums[j] = sum(w, x[j], '+', "", x[n - j]);
        differences[j] = sum(w, x[j], '-', "", x[n - j]);
        x[0] = sum(w, x[0], '+', "", sums[j]);
    }
    for (uint32_t k = 1; k <= n / 2; k++) {
        uint32_t even = begin_value(w);
        wf_bytes_printf(w->text, "t%u", first);
        for (uint32_t j = 1; j <= n / 2; j++) {
            wf_bytes_printf(w->text, " + t%u * ", sums[j]);
            write_real(w, wf_root_of_unity((uint64_t)j * k, n).re);
        }
        uint32_t odd = begin_value(w);
        for (uint32_t j = 1; j <= n / 2; j++) {
            wf_bytes_printf(w->text, "%st%u * ", j > 1 ? " + " : "", differences[j]);
            write_real(w, -wf_root_of_unity((uint64_t)j * k, n).im);
        }
        x[k] = sum(w, even, '+', "turned", odd);
        x[n - k] = sum(w, even, '-', "turned", odd);
    }
}

/* Replaces the n values with their transform, taking them as a matrix of `rows` by `columns`. If
 * those are coprime, Good and Thomas's numbering needs no twiddles. */
static void write_transform(writer *w, uint32_t *x, uint32_t n) {
    const uint32_t prime = wf_least_factor(n);
    if (n == 2) {
        uint32_t difference = sum(w, x[0], '-', "", x[1]);
        x[0] = sum(w, x[0], '+', "", x[1]);
        x[1] = difference;
        return;
    }
    if (n < 2 || prime == n) {
        write_odd_prime(w, x, n);
        return;
    }
    uint32_t rows = prime;
    while (n / rows % prime == 0) {
        rows *= prime;
    }
    const bool coprime = rows < n;
    rows = coprime ? rows : n % 16 == 0 ? 4 : prime;
    const uint32_t columns = n / rows;
    uint32_t matrix[WF_FFT_MAX_RADIX] = {0}, column[WF_FFT_MAX_RADIX] = {0};
    for (uint32_t c = 0; c < columns; c++) {
        for (uint32_t r = 0; r < rows; r++) {
            column[r] = x[(r * columns + c * (coprime ? rows : 1)) % n];
        }
        write_transform(w, column, rows);
        for (uint32_t r = 0; r < rows; r++) {
            matrix[r * columns + c] = twiddled(w, column[r], coprime ? 0 : r * c, n);
        }
    }
    for (size_t r = 0; r < rows; r++) {
        write_transform(w, matrix + r * columns, columns);
    }
    for (uint32_t k = 0; k < n; k++) {
        x[k] = matrix[k % rows * columns + (coprime ? k % columns : k / rows)];
    }
}

static void write_butterfly(wf_bytes *text, weft_type type, uint32_t radix) {
    writer w = {text, type == WEFT_TYPE_C128 ? "LF" : "", 0};
    uint32_t x[WF_FFT_MAX_RADIX] = {0};
    wf_bytes_printf(text, "void butterfly_%u(inout POINT x[%u]) {", radix, radix);
    for (uint32_t i = 0; i < radix; i++) {
        x[i] = begin_value(&w);
        wf_bytes_printf(text, "x[%u]", i);
    }
    write_transform(&w, x, radix);
    for (uint32_t i = 0; i < radix; i++) {
        wf_bytes_printf(text, ";\n    x[%u] = t%u", i, x[i]);
    }
    wf_bytes_printf(text, ";\n}\n");
}

static weft_status write_program(const void *context, wf_bytes *text) {
    const wf_fft_program *program = context;
    const uint8_t *radices = program->pass.radices;
    const uint32_t count = program->pass.stage_count, total = count * (program->twice ? 2 : 1);
    for (uint32_t stage = 0; stage < count; stage++) {
        if (stage == 0 || radices[stage] != radices[stage - 1]) {
            write_butterfly(text, program->type, radices[stage]);
        }
    }
    wf_bytes_printf(text, "#define TWICE %u\n", program->twice);
    wf_bytes_printf(text, "void run_stages(Seat reader, Seat writer) {\nPOINT held[HELD];\n");
    for (uint32_t stage = 0, span = 1; stage < total; stage++) {
        const bool back = stage >= count, ends = stage % count == count - 1;
        const uint32_t at = back ? total - 1 - stage : stage, radix = radices[at];
        wf_bytes_printf(text,
                        "#define RADIX %u\n#define SPAN %u\n#define BUTTERFLY butterfly_%u\n"
                        "#define TWIDDLES %stwiddles\n#define PADDING %u\n#define FIRST %d\n"
                        "#define LAST %d\n#define NEXT_RADIX %d\n#include \"fft/stage.glsl\"\n",
                        radix, span, radix, back ? "reversed_" : "", wf_fft_padding(span, radix),
                        stage == 0, stage == total - 1, ends ? 0 : radices[back ? at - 1 : at + 1]);
        span = ends ? 1 : span * radix;
    }
    wf_bytes_printf(text, "}\n");
    return WEFT_OK;
}

wf_generator wf_fft_generator(const wf_fft_program *program) {
    return (wf_generator){write_program, program, {program, sizeof *program}, .is_plain = true};
}
