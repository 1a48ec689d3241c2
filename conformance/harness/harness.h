/* What the parts of the harness share. The runner hands cases to worker processes, which alone
 * start drivers, so that a crash or a hang costs one case. */
#ifndef WEFT_CONFORMANCE_HARNESS_H
#define WEFT_CONFORMANCE_HARNESS_H

#include "base/program/program.h"
#include "conformance/case.h"
#include "conformance/conformance.h"

typedef struct wf_group {
    const char *name;
    const wf_case *cases;
} wf_group;

/* Ends with {0}. */
extern const wf_group wf_groups[];

typedef enum wf_case_verdict {
    WF_PASSED,
    WF_FAILED,
    WF_SKIPPED,
    WF_NOT_RUN,
    WF_VERDICT_COUNT
} wf_case_verdict;

typedef struct wf_case_outcome {
    wf_case_verdict verdict;
    bool last; /* its worker takes no more cases */
    char message[4096];
} wf_case_outcome;

typedef struct wf_result {
    const wf_case *body;
    char name[96]; /* "group/name" */
    wf_case_outcome outcome;
    double seconds;
} wf_result;

typedef struct wf_run {
    wf_conform_options options;
    wf_result *results;
    size_t count;
    size_t tally[WF_VERDICT_COUNT];
    bool has_device;
    bool faulted; /* something failed outside any case */
    weft_device_info device;
    char selector[32], backend[32];
} wf_run;

/* ---- A worker ---- */

/* A worker's first message. It then answers each index into `results` with a wf_case_outcome. */
typedef struct wf_greeting {
    bool opened;
    weft_device_info device;
    char text[1024]; /* the device's selector, or why it did not open */
} wf_greeting;

/* Serves a wf_run until the channel closes or a case fails, which may leave the device in any
 * state. */
_Noreturn void wf_serve(void *context, wf_channel channel);

typedef struct wf_deferred {
    void (*release)(void *);
    void *object;
} wf_deferred;

typedef struct wf_kept_kernel {
    struct wf_kept_kernel *next;
    weft_kernel *kernel;
    char key[];
} wf_kept_kernel;

/* The harness's own state, which starts with the wf_test that a case sees. */
typedef struct wf_state {
    wf_test test;
    wf_case_outcome outcome;
    char context[256];
    wf_deferred *deferred;
    size_t deferred_count;
    size_t deferred_capacity;
    wf_kept_kernel *kernels;
} wf_state;

static inline wf_state *wf_state_of(wf_test *t) {
    return (wf_state *)t;
}

/* ---- Reports ---- */

const char *wf_verdict_name(wf_case_verdict verdict);
/* Writes the JSON and JUnit files that the options name, and prints why if it cannot. */
bool wf_write_files(const wf_run *run);
void wf_report_device(const wf_run *run);
/* Counts the result and prints its line. */
void wf_report_result(wf_run *run, wf_result *result);
/* Prints the summary, writes the files and returns the exit status. */
int wf_report_run(const wf_run *run);

#endif
