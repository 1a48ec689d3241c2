/* Runs recursive code, such as a compiler, whatever the size of the caller's stack. */
#ifndef WEFT_BASE_STACK_H
#define WEFT_BASE_STACK_H

#include "base/error.h"

#include <pthread.h>

/* This is address space only: the system commits a page when it is first used. */
#define WF_LARGE_STACK_SIZE ((size_t)256 << 20)

/* pthread_create() for a thread that has a large stack. */
int wf_create_large_thread(pthread_t *thread, void *(*function)(void *), void *argument);

/* Calls `function` on a thread that has a large stack, and waits for it. Its status, error
 * message and warnings become the caller's. A call from such a thread runs in place. */
weft_status wf_call_with_large_stack(weft_status (*function)(void *context), void *context);

/* The same for work that is often too short to be worth another thread. It first runs in place, and
 * again on a large stack if wf_need_large_stack() has made it fail. */
weft_status wf_try_own_stack(weft_status (*function)(void *context), void *context);
/* Fails during that first run, and only then. */
weft_status wf_need_large_stack(void);

/* Calls `function` for each index below `count`, on as many such threads as there are processors.
 * Returns the status and the message of the lowest index that failed. */
weft_status wf_call_in_parallel(weft_status (*function)(void *context, size_t index), void *context,
                                size_t count);

#endif
