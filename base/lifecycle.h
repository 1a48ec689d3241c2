/* Events in the life of the process that a library with threads must know of. Windows needs none of
 * this but wf_keep_loaded(): it has no fork, and it ends all threads before it unloads anything. */
#ifndef WEFT_BASE_LIFECYCLE_H
#define WEFT_BASE_LIFECYCLE_H

#include <weft/weft.h>

/* Makes dlclose() leave the library that holds this code in memory. */
void wf_keep_loaded(void);

/* Calls `handler` in the child after each fork(). */
void wf_on_fork(void (*handler)(void));

/* Calls `handler`, which is always the same function, when the process exits. If the main thread
 * exits, this happens before any static destructor runs. It happens once more for each call of this
 * function, in the place that atexit() gives it. */
void wf_on_exit(void (*handler)(void));

/* Calls `function`, and then puts back each of the program's signal handlers that LLVM or PoCL
 * replaced meanwhile. */
weft_status wf_call_keeping_signal_handlers(weft_status (*function)(void *context), void *context);
/* PoCL's handler of SIGFPE lets a kernel go on after an integer division by zero. This installs
 * it again, if the call above has removed it and the program has no handler of its own. */
void wf_tolerate_division_by_zero(void);

#endif
