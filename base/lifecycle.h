/* Events in the life of the process that a library with threads must know of. Windows needs none of
 * this but wf_keep_loaded(): it has no fork, and it ends all threads before it unloads anything. */
#ifndef WEFT_BASE_LIFECYCLE_H
#define WEFT_BASE_LIFECYCLE_H

/* Makes dlclose() leave the library that holds this code in memory. */
void wf_keep_loaded(void);

/* Calls `handler` in the child after each fork(). */
void wf_on_fork(void (*handler)(void));

/* Calls `handler`, which is always the same function, when the process exits. If the main thread
 * exits, this happens before any static destructor runs. It happens once more for each call of this
 * function, in the place that atexit() gives it. */
void wf_on_exit(void (*handler)(void));

#endif
