#include "base/lifecycle.h"

#include "base/posix/posix.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define QUOTED(text) #text
#define LABEL_PREFIX(prefix) QUOTED(prefix)

/* The C++ ABI's function for destructors of thread-local objects, and this module's handle. */
int at_thread_exit(void (*destructor)(void *), void *object,
                   void *module) __asm__(LABEL_PREFIX(__USER_LABEL_PREFIX__) "__cxa_thread_atexit");
extern void *module_handle __asm__(LABEL_PREFIX(__USER_LABEL_PREFIX__) "__dso_handle")
    __attribute__((visibility("hidden")));

static _Atomic(void (*)(void)) exit_handler;

void wf_keep_loaded(void) {
    Dl_info self = {0};
    if (dladdr((void *)&exit_handler, &self)) {
        dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
        dlerror(); /* It fails, harmlessly, if this code is part of the program itself. */
    }
}

void wf_on_fork(void (*handler)(void)) {
    pthread_atfork(NULL, NULL, handler);
}

static void call_exit_handler(void *unused) {
    (void)unused;
    void (*handler)(void) = exit_handler;
    if (handler) {
        handler();
    }
}

/* atexit() alone comes too late: drivers construct static objects at any time, as when they compile
 * a kernel at its first launch, and those are destroyed before all handlers that are older. But
 * exit() begins with the destructors of its own thread's thread-local objects. */
__attribute__((constructor)) static void watch_main_thread(void) {
    static _Thread_local bool watched;
    if (!watched && wf_is_main_thread()) {
        watched = at_thread_exit(call_exit_handler, NULL, (void *)&module_handle) == 0;
    }
}

void wf_on_exit(void (*handler)(void)) {
    exit_handler = handler;
    watch_main_thread();
    atexit(handler);
}

/* ---- Signal handlers ---- */

enum { STANDARD_SIGNALS = 32 };

static struct {
    pthread_mutex_t lock;
    struct sigaction action; /* The handler is null until a driver's has been removed. */
} division = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Another thread of the program may have set a handler meanwhile, so each is traced to its file. */
static bool is_in_library(const struct sigaction *action, const char *name_part) {
    Dl_info info = {0};
    const char *slash =
        dladdr((void *)action->sa_handler, &info) ? strrchr(info.dli_fname, '/') : NULL;
    return slash && strstr(slash, name_part);
}

weft_status wf_call_keeping_signal_handlers(weft_status (*function)(void *context), void *context) {
    struct sigaction before[STANDARD_SIGNALS] = {0};
    for (int number = 1; number < STANDARD_SIGNALS; number++) {
        sigaction(number, NULL, &before[number]);
    }
    weft_status status = function(context);
    for (int number = 1; number < STANDARD_SIGNALS; number++) {
        struct sigaction after = before[number];
        sigaction(number, NULL, &after);
        if (after.sa_handler != before[number].sa_handler &&
            (is_in_library(&after, "/libLLVM") || is_in_library(&after, "/libpocl"))) {
            sigaction(number, &before[number], NULL);
            if (number == SIGFPE && is_in_library(&after, "/libpocl")) {
                pthread_mutex_lock(&division.lock);
                division.action = after;
                pthread_mutex_unlock(&division.lock);
            }
        }
    }
    return status;
}

void wf_tolerate_division_by_zero(void) {
    struct sigaction current;
    pthread_mutex_lock(&division.lock);
    if (division.action.sa_handler && sigaction(SIGFPE, NULL, &current) == 0 &&
        current.sa_handler == SIG_DFL) {
        sigaction(SIGFPE, &division.action, NULL);
    }
    pthread_mutex_unlock(&division.lock);
}
