/* The pictures in the page, as SVG, and what the page shares with them. */
#ifndef WEFT_BENCH_REPORT_CHARTS_H
#define WEFT_BENCH_REPORT_CHARTS_H

#include "bench/report/rows.h"

/* Like fprintf(), with every %s escaped for HTML and SVG. The other conversions take doubles. */
__attribute__((format(printf, 2, 3))) void wf_markup(FILE *file, const char *format, ...);

/* A colour for each backend of Weft's, and grey for baselines. */
const char *wf_colour(const wf_row *row);

/* Time over size, for the family of `lead`. */
void wf_draw_curves(FILE *file, const wf_rows *rows, const wf_row *lead);
/* Arithmetic rate over arithmetic intensity, for the chip of `lead`, whose ceilings are known. */
void wf_draw_roofline(FILE *file, const wf_rows *rows, const wf_row *lead);

#endif
