/* The pictures in the page, as SVG. */
#ifndef WEFT_BENCH_REPORT_CHARTS_H
#define WEFT_BENCH_REPORT_CHARTS_H

#include "bench/report/rows.h"

bool wf_on_curve(const wf_row *row, const wf_row *lead);
/* Time over size, for the family of `lead`. */
void wf_draw_curves(FILE *file, const wf_result_rows *rows, const wf_row *lead);
/* Arithmetic rate over arithmetic intensity, for the chip of `lead`, whose ceilings are known. */
void wf_draw_roofline(FILE *file, const wf_result_rows *rows, const wf_row *lead);

#endif
