#include "bench/report/charts.h"

#include "bench/report/markup.h"

#include <math.h>
#include <string.h>

/* ---- Logarithmic axes ---- */

typedef struct axis {
    double first, last; /* pixels */
    double low, high;   /* values; 0 until one is covered */
} axis;

static void cover(axis *scale, double value) {
    value = fmin(fmax(value, 1e-30), 1e30); /* files may hold anything */
    scale->low = scale->low == 0 ? value : fmin(scale->low, value);
    scale->high = fmax(scale->high, value);
}

static void round_to_decades(axis *scale) {
    scale->low = pow(10, floor(log10(scale->low)));
    scale->high = fmax(pow(10, ceil(log10(scale->high))), 10 * scale->low);
}

static double place(const axis *scale, double value) {
    double part = log(value / scale->low) / log(scale->high / scale->low);
    return scale->first + (scale->last - scale->first) * fmin(fmax(part, 0), 1);
}

static wf_label label_number(double value) {
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    size_t prefix = 0;
    for (; prefix < 5 && value > 999; prefix++) {
        value /= 1000;
    }
    return wf_label_of("%.3g %s", value, prefixes[prefix]);
}

static void open_picture(FILE *file, double width, double height) {
    wf_markup(file,
              "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %g %g' width='%g' role='img' "
              "font-family='system-ui,sans-serif' font-size='12' fill='#24292f'>\n"
              "<rect width='100%%' height='100%%' fill='#fff'/>\n",
              width, height, width);
}

static void draw_line(FILE *file, double x1, double y1, double x2, double y2, const char *colour) {
    wf_markup(file, "<path d='M%.1f %.1fL%.1f %.1f' stroke='%s'/>\n", x1, y1, x2, y2, colour);
}

static void draw_text(FILE *file, double x, double y, const char *anchor, const char *text) {
    wf_markup(file, "<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>\n", x, y, anchor, text);
}

#define GRID "#e1e4e8"
#define INK "#24292f"

static void draw_grid(FILE *file, const axis *x, const axis *y, wf_label (*label_y)(double),
                      const char *x_title) {
    int columns = (int)lround(log10(x->high / x->low));
    for (int i = 0; i <= columns; i++) {
        double value = x->low * pow(10, i);
        draw_line(file, place(x, value), y->first, place(x, value), y->last, GRID);
        draw_text(file, place(x, value), y->first + 16, "middle", label_number(value).text);
    }
    int lines = (int)lround(log10(y->high / y->low));
    for (int i = 0; i <= lines; i++) {
        double value = y->low * pow(10, i) * (1 + 1e-9); /* so that 1 ms is not 1000 us */
        draw_line(file, x->first, place(y, value), x->last, place(y, value), GRID);
        draw_text(file, x->first - 6, place(y, value) + 4, "end", label_y(value).text);
    }
    draw_text(file, (x->first + x->last) / 2, y->first + 34, "middle", x_title);
}

static void draw_point(FILE *file, double x, double y, const wf_row *row) {
    wf_markup(file,
              "<circle cx='%.1f' cy='%.1f' r='3.5' fill='%s' fill-opacity='.8'><title>%s, %s: %s "
              "%s</title></circle>\n",
              x, y, wf_colour(row), row->benchmark, wf_label_series(row).text,
              wf_label_time(row->seconds).text, wf_label_rate(row).text);
}

static void draw_key(FILE *file, double x, double y, const wf_row *row, const char *text) {
    wf_markup(file, "<rect x='%.1f' y='%.1f' width='10' height='10' fill='%s'/>\n", x, y - 9,
              wf_colour(row));
    draw_text(file, x + 15, y, "start", text);
}

/* ---- Speed-ups: a bar for each device, from the line of equal speed ---- */

#define BAR 13.0
#define BAR_GAP 9.0

static double speedup(const wf_result_rows *rows, const wf_row *row) {
    return row->curve_only == 0 ? wf_against_baseline(rows, row) : 0;
}

/* Returns where the last bar ends. With no file it only measures. */
static double draw_bars(FILE *file, const wf_result_rows *rows, const axis *x, double y) {
    const wf_row *previous = NULL;
    WF_EACH_ROW (row, rows) {
        double ratio = speedup(rows, row);
        if (ratio == 0) {
            continue;
        }
        bool starts = !previous || !wf_same_benchmark(previous, row);
        y += BAR + (starts ? BAR_GAP : 0);
        previous = row;
        if (file && starts) {
            draw_text(file, 8, y - 3, "start", row->benchmark);
        }
        if (file) {
            double left = place(x, fmin(ratio, 1));
            double right = fmax(place(x, fmax(ratio, 1)), left + 2);
            wf_markup(file,
                      "<rect x='%.1f' y='%.1f' width='%.1f' height='%g' fill='%s'/>\n"
                      "<text x='%.1f' y='%.1f' font-size='11'>%s <tspan fill='#57606a'>%s, on "
                      "%s</tspan></text>\n",
                      left, y - BAR + 1, right - left, BAR - 2, wf_colour(row), right + 6, y - 2.5,
                      wf_label_ratio(ratio).text, wf_best_baseline(rows, row)->implementation,
                      row->backend);
        }
    }
    return y;
}

bool wf_write_speedups(FILE *file, const wf_result_rows *rows) {
    const double top = 44;
    axis x = {270, 680, 0.5, 2};
    WF_EACH_ROW (row, rows) {
        double ratio = speedup(rows, row);
        cover(&x, ratio > 0 ? fmin(fmax(ratio, 0.125), 8) : 1); /* longer bars are cut */
    }
    double bottom = draw_bars(NULL, rows, &x, top) + BAR_GAP;
    open_picture(file, 880, bottom + 8);
    wf_markup(file,
              "<text x='8' y='18' font-size='14' font-weight='600'>Weft's speed over the best "
              "baseline's, on %s</text>\n",
              rows->count > 0 ? rows->items[0].device : "no device");
    for (int power = (int)ceil(log2(x.low)); power <= log2(x.high); power++) {
        double at = place(&x, exp2(power));
        draw_line(file, at, top, at, bottom, power == 0 ? INK : GRID);
        wf_markup(file, "<text x='%.1f' y='%g' text-anchor='middle'>%gx</text>\n", at, top - 5,
                  exp2(power));
    }
    draw_bars(file, rows, &x, top);
    fputs("</svg>\n", file);
    return true;
}

/* ---- Curves ---- */

/* Odd shapes would make a curve jump, and tiny work would squeeze the roofline. */
static bool is_regular(const wf_row *row) {
    return wf_row_measured(row) && strcmp(row->area, WF_UNTUNED) != 0;
}

bool wf_on_curve(const wf_row *row, const wf_row *lead) {
    return wf_same_family(row, lead) && is_regular(row) && row->elements > 0;
}

static bool same_curve(const wf_row *a, const wf_row *b) {
    return wf_same_family(a, b) && wf_same_series(a, b);
}

/* The point of the same curve with the next size above `elements`, or null. */
static const wf_row *next_point(const wf_result_rows *rows, const wf_row *lead, double elements) {
    const wf_row *next = NULL;
    WF_EACH_ROW (row, rows) {
        if (wf_on_curve(row, lead) && wf_same_series(row, lead) && row->elements > elements &&
            (!next || row->elements < next->elements)) {
            next = row;
        }
    }
    return next;
}

static void draw_curve(FILE *file, const wf_result_rows *rows, const wf_row *lead, const axis *x,
                       const axis *y) {
    wf_markup(file,
              "<polyline fill='none' stroke='%s' stroke-width='2' stroke-dasharray='%s' points='",
              wf_colour(lead), wf_row_is_weft(lead) ? "none" : "5 3");
    for (const wf_row *row = next_point(rows, lead, 0); row;
         row = next_point(rows, lead, row->elements)) {
        wf_markup(file, "%.1f,%.1f ", place(x, row->elements), place(y, row->seconds));
    }
    fputs("'/>\n", file);
    for (const wf_row *row = next_point(rows, lead, 0); row;
         row = next_point(rows, lead, row->elements)) {
        draw_point(file, place(x, row->elements), place(y, row->seconds), row);
    }
}

void wf_draw_curves(FILE *file, const wf_result_rows *rows, const wf_row *lead) {
    axis x = {.first = 56, .last = 420};
    axis y = {.first = 270, .last = 36};
    WF_EACH_ROW (row, rows) {
        if (wf_on_curve(row, lead)) {
            cover(&x, row->elements);
            cover(&y, row->seconds);
        }
    }
    round_to_decades(&x);
    round_to_decades(&y);
    open_picture(file, 570, 314);
    wf_markup(file, "<text x='%g' y='20' font-size='14' font-weight='600'>%s</text>\n", x.first,
              wf_label_family(lead).text);
    draw_grid(file, &x, &y, wf_label_time, "size (the product of its axes)");
    double key = y.last;
    WF_EACH_ROW (row, rows) {
        if (wf_on_curve(row, lead) && wf_row_leads(rows, row, is_regular, same_curve)) {
            draw_curve(file, rows, row, &x, &y);
            key += 16;
            draw_key(file, x.last + 12, key, row, wf_label_series(row).text);
        }
    }
    fputs("</svg>\n", file);
}

/* ---- The roofline ---- */

static bool under_roof(const wf_row *row, const wf_row *lead) {
    return is_regular(row) && wf_same_chip(row, lead) && row->curve_only == 0 &&
           *row->type != 'i' && row->work.bytes > 0 && row->work.flops > 0;
}

static double intensity(const wf_row *row) {
    return row->work.flops / row->work.bytes;
}

static void draw_roof(FILE *file, const axis *x, const axis *y, double bandwidth, double rate,
                      const char *type) {
    if (rate > 0) {
        double height = place(y, rate);
        wf_markup(
            file,
            "<path d='M%.1f %.1fL%.1f %.1fH%.1f' fill='none' stroke='%s' stroke-width='1.5'/>\n"
            "<text x='%.1f' y='%.1f'>%s, %sFLOP/s</text>\n",
            x->first, place(y, x->low * bandwidth), place(x, rate / bandwidth), height, x->last,
            INK, x->last + 6, height + 4, type, label_number(rate).text);
    }
}

void wf_draw_roofline(FILE *file, const wf_result_rows *rows, const wf_row *lead) {
    wf_ceilings roof = wf_ceilings_of(rows, lead);
    double highest = fmax(roof.f32, roof.f16);
    axis x = {.first = 56, .last = 740};
    axis y = {.first = 400, .last = 36};
    cover(&x, 1);
    cover(&x, highest / roof.bytes);
    cover(&y, highest);
    WF_EACH_ROW (row, rows) {
        if (under_roof(row, lead)) {
            cover(&x, intensity(row));
            cover(&y, row->work.flops / row->seconds);
        }
    }
    round_to_decades(&x);
    cover(&y, x.low * roof.bytes);
    round_to_decades(&y);
    open_picture(file, 880, 444);
    wf_markup(file,
              "<text x='%g' y='20' font-size='14' font-weight='600'>FLOP/s on %s, whose memory "
              "moves %sB/s</text>\n",
              x.first, lead->device, label_number(roof.bytes).text);
    draw_grid(file, &x, &y, label_number, "floating-point operations for each byte that must move");
    draw_roof(file, &x, &y, roof.bytes, roof.f32, "f32");
    draw_roof(file, &x, &y, roof.bytes, roof.f16, "f16");
    double key = (y.first + y.last) / 2;
    draw_key(file, x.last + 12, key, &(wf_row){0}, "baselines");
    WF_EACH_ROW (row, rows) {
        if (under_roof(row, lead)) {
            draw_point(file, place(&x, intensity(row)), place(&y, row->work.flops / row->seconds),
                       row);
        }
        if (wf_same_chip(row, lead) && wf_row_leads(rows, row, wf_row_is_weft, wf_same_device)) {
            key += 16;
            draw_key(file, x.last + 12, key, row, wf_label_series(row).text);
        }
    }
    fputs("</svg>\n", file);
}
