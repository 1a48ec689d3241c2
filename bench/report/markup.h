/* What the page and its pictures share. */
#ifndef WEFT_BENCH_REPORT_MARKUP_H
#define WEFT_BENCH_REPORT_MARKUP_H

#include "bench/report/rows.h"

/* Like fprintf(), with every %s escaped for HTML and SVG. The other conversions take doubles. */
__attribute__((format(printf, 2, 3))) void wf_markup(FILE *file, const char *format, ...);

/* A colour for each backend of Weft's, and grey for baselines. */
const char *wf_colour(const wf_row *row);

#endif
