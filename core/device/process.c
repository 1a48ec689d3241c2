#include "core/device/process.h"

#include "base/lifecycle.h"

#include <pthread.h>

_Atomic(const char *) wf_abandonment;
static _Atomic uint64_t driver_starts;

static void abandon_in_child(void) {
    if (driver_starts) {
        wf_abandonment =
            "this process was made by fork() after Weft had started a GPU driver, and drivers do "
            "not work after a fork; fork before listing or opening devices, or start a new program "
            "(in Python, use multiprocessing.get_context(\"spawn\"))";
    }
}

static void watch_process(void) {
    wf_on_fork(abandon_in_child);
    wf_keep_loaded(); /* Threads and drivers' callbacks may run this library's code from now on. */
}

void wf_driver_starting(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_process);
    driver_starts++;
}

void wf_driver_absent(void) {
    driver_starts--;
}
