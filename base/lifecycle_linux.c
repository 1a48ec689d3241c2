#include "base/lifecycle.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The C++ ABI's function for destructors of thread-local objects, and this module's handle. */
int at_thread_exit(void (*destructor)(void *), void *object,
                   void *module) __asm__("__cxa_thread_atexit");
extern void *module_handle __asm__("__dso_handle") __attribute__((visibility("hidden")));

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
    if (!watched && syscall(SYS_gettid) == getpid()) {
        watched = at_thread_exit(call_exit_handler, NULL, (void *)&module_handle) == 0;
    }
}

void wf_on_exit(void (*handler)(void)) {
    exit_handler = handler;
    watch_main_thread();
    atexit(handler);
}
