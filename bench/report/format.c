#include "bench/report/rows.h"

#include <stdarg.h>
#include <string.h>

/* Operations a byte, above which work is better told by its arithmetic. */
#define ARITHMETIC_BOUND 16
/* Less work than this is better told by its time. */
#define FEWEST_BYTES (1 << 19)
#define FEWEST_KEYS (1 << 16)

wf_label wf_label_of(const char *format, ...) {
    wf_label made;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    return made;
}

/* About three digits, and no exponent. */
static wf_label quantity(double value, const char *unit) {
    return wf_label_of("%.*f%s",
                       value < 0.01  ? 4
                       : value < 0.1 ? 3
                       : value < 10  ? 2
                       : value < 100 ? 1
                                     : 0,
                       value, unit);
}

wf_label wf_label_time(double seconds) {
    static const char *const units[] = {" s", " ms", " us", " ns"};
    size_t unit = 0;
    for (; unit < 3 && seconds < 1; unit++) {
        seconds *= 1000;
    }
    return wf_label_of("%.*g%s", seconds < 999.5 ? 3 : 4, seconds, units[unit]);
}

wf_label wf_label_rate(const wf_row *row) {
    const wf_work_amounts *work = &row->work;
    double nanoseconds = row->seconds * 1e9;
    if (work->flops > ARITHMETIC_BOUND * work->bytes) {
        double giga = work->flops / nanoseconds;
        return giga < 1000 ? quantity(giga, " GFLOP/s") : quantity(giga / 1000, " TFLOP/s");
    }
    if (work->bytes + work->transferred >= FEWEST_BYTES) {
        return quantity((work->bytes + work->transferred) / nanoseconds, " GB/s");
    }
    if (work->keys >= FEWEST_KEYS) {
        return quantity(work->keys / nanoseconds, " Gkeys/s");
    }
    return work->calls > 1 ? quantity(nanoseconds / 1000 / work->calls, " us each")
                           : (wf_label){""};
}

wf_label wf_label_figure(const wf_row *row) {
    wf_label rate = wf_label_rate(row);
    return *rate.text ? rate : wf_label_time(row->seconds);
}

wf_label wf_label_family(const wf_row *row) {
    return wf_label_of("%.*s", (int)strcspn(row->benchmark, "@"), row->benchmark);
}

wf_label wf_label_reference(const wf_gap *gap) {
    if (!gap->reference) {
        return wf_label_of("the chip's ceiling");
    }
    const wf_row *reference = gap->reference;
    return wf_row_is_weft(reference) ? wf_label_of("weft on %s", reference->backend)
                                     : wf_label_of("%s", reference->implementation);
}

wf_label wf_label_ratio(double ratio) {
    return quantity(ratio, "x");
}

wf_label wf_label_device(const wf_row *row) {
    return wf_label_of("%s:%g", row->backend, row->index);
}

wf_label wf_label_series(const wf_row *row) {
    return wf_label_of("%s %s:%g", row->implementation, row->backend, row->index);
}
