/* How the command fails: a function that returns a wf_exit has printed the cause of its failure. */
#ifndef WEFT_IO_REPORT_H
#define WEFT_IO_REPORT_H

#include <weft/weft.h>

typedef enum wf_exit {
    WF_EXIT_DONE,
    WF_EXIT_FAILED,
    WF_EXIT_USAGE,
    WF_EXIT_UNSUPPORTED, /* the kernel needs a feature that is not supported there */
} wf_exit;

/* Prints "weft: " and a line to the standard error stream. */
__attribute__((format(printf, 1, 2))) void wf_print_error(const char *format, ...);

/* Prints a message and yields `status`. Macros, so that static analysis sees the status. */
#define wf_report(status, ...) (wf_print_error(__VA_ARGS__), (status))
#define wf_report_no_memory() wf_report(WF_EXIT_FAILED, "out of host memory")

/* Reports the result of a call to the library, unless it is WEFT_OK. */
static inline wf_exit wf_report_call(weft_status status) {
    if (status == WEFT_OK) {
        return WF_EXIT_DONE;
    }
    wf_print_error("%s", weft_last_error());
    return status == WEFT_ERROR_UNSUPPORTED ? WF_EXIT_UNSUPPORTED : WF_EXIT_FAILED;
}

/* Returns from the calling function if `step` fails. */
#define WF_STEP(step)                                                                              \
    do {                                                                                           \
        wf_exit wf_stepped = (step);                                                               \
        if (wf_stepped != WF_EXIT_DONE) {                                                          \
            return wf_stepped;                                                                     \
        }                                                                                          \
    } while (0)

#endif
