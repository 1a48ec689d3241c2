#include "bench/report/rows.h"

#include <stdarg.h>

/* Operations a byte, above which work is better told by its arithmetic. */
#define ARITHMETIC_BOUND 16

__attribute__((format(printf, 1, 2))) static wf_label label(const char *format, ...) {
    wf_label made;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    return made;
}

/* Three digits or more, and no exponent. */
static wf_label quantity(double value, const char *unit) {
    return label("%.*f%s", value < 0.1 ? 4 : value < 10 ? 2 : value < 100 ? 1 : 0, value, unit);
}

wf_label wf_label_time(double seconds) {
    static const char *const units[] = {" s", " ms", " us", " ns"};
    size_t unit = 0;
    for (; unit < 3 && seconds < 1; unit++) {
        seconds *= 1000;
    }
    return label("%.4g%s", seconds, units[unit]);
}

wf_label wf_label_rate(const wf_row *row) {
    const wf_work *work = &row->work;
    double nanoseconds = row->seconds * 1e9;
    if (work->flops > ARITHMETIC_BOUND * work->bytes) {
        double giga = work->flops / nanoseconds;
        return giga < 1000 ? quantity(giga, " GFLOP/s") : quantity(giga / 1000, " TFLOP/s");
    }
    if (work->bytes + work->transferred > 0) {
        return quantity((work->bytes + work->transferred) / nanoseconds, " GB/s");
    }
    if (work->keys > 0) {
        return quantity(work->keys / nanoseconds, " Gkeys/s");
    }
    return work->calls > 0 ? quantity(nanoseconds / 1000 / work->calls, " us each")
                           : (wf_label){""};
}

wf_label wf_label_ratio(double ratio) {
    return quantity(ratio, "x");
}

wf_label wf_label_device(const wf_row *row) {
    return label("%s:%g", row->backend, row->index);
}

wf_label wf_label_series(const wf_row *row) {
    return label("%s %s:%g", row->implementation, row->backend, row->index);
}
