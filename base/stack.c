#include "base/stack.h"

#include "base/lifecycle.h"
#include "base/platform.h"
#include "base/util.h"
#include "base/worker.h"

#include <stdio.h>
#include <string.h>

typedef struct stack_call {
    weft_status (*function)(void *context);
    void *context;
    weft_status status;
    atomic_bool done;
    char error[WF_MESSAGE_SIZE], warnings[WF_MESSAGE_SIZE];
} stack_call;

static _Thread_local bool has_large_stack;
static _Thread_local enum { NOT_TRYING, TRYING, GAVE_UP } attempt; /* of wf_try_own_stack() */

/* Starting a thread takes longer than waking one, so one is kept. */
static struct {
    atomic_bool taken; /* by a caller, or for good in a forked child, which lacks the thread */
    wf_worker worker;
    stack_call *call;
} kept;

static void *run(void *argument) {
    stack_call *call = argument;
    has_large_stack = true;
    wf_set_warnings("");
    call->status = call->function(call->context);
    memcpy(call->error, weft_last_error(), sizeof call->error);
    memcpy(call->warnings, weft_last_warnings(), sizeof call->warnings);
    return NULL;
}

int wf_create_large_thread(pthread_t *thread, void *(*function)(void *), void *argument) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, WF_LARGE_STACK_SIZE);
    int failure = pthread_create(thread, &attributes, function, argument);
    pthread_attr_destroy(&attributes);
    return failure;
}

static weft_status run_on_new_thread(stack_call *call) {
    pthread_t thread;
    int failure = wf_create_large_thread(&thread, run, call);
    if (failure) {
        return wf_fail(WEFT_ERROR_OUT_OF_MEMORY, "cannot start a thread to compile on: %s",
                       strerror(failure));
    }
    pthread_join(thread, NULL);
    return WEFT_OK;
}

static void run_job(void *unused, uint64_t job) {
    (void)unused, (void)job;
    run(kept.call);
    wf_worker_notify(&kept.worker, &kept.call->done);
}

static void lose_kept_thread(void) {
    kept.taken = true;
}

static weft_status run_on_kept_thread(stack_call *call) {
    if (!kept.worker.options.run_job) {
        wf_keep_loaded();
        wf_on_fork(lose_kept_thread);
        wf_worker_init(&kept.worker, (wf_worker_options){.run_job = run_job, .large_stack = true});
    }
    WF_TRY(wf_worker_start(&kept.worker));
    kept.call = call;
    wf_worker_post(&kept.worker);
    wf_worker_wait(&kept.worker, &call->done);
    return WEFT_OK;
}

weft_status wf_call_with_large_stack(weft_status (*function)(void *context), void *context) {
    if (has_large_stack || attempt != NOT_TRYING) {
        return function(context);
    }
    stack_call call = {.function = function, .context = context};
    if (wf_workers_halted() || atomic_exchange(&kept.taken, true)) {
        WF_TRY(run_on_new_thread(&call));
    } else {
        weft_status status = run_on_kept_thread(&call);
        kept.taken = false;
        WF_TRY(status);
    }
    if (*call.warnings) {
        wf_set_warnings(call.warnings);
    }
    return call.status == WEFT_OK ? WEFT_OK : wf_fail(call.status, "%s", call.error);
}

weft_status wf_try_own_stack(weft_status (*function)(void *context), void *context) {
    if (has_large_stack || attempt != NOT_TRYING) {
        return function(context);
    }
    attempt = TRYING;
    const weft_status status = function(context);
    const bool again = status != WEFT_OK && attempt == GAVE_UP;
    attempt = NOT_TRYING;
    return again ? wf_call_with_large_stack(function, context) : status;
}

weft_status wf_need_large_stack(void) {
    attempt = attempt == NOT_TRYING ? NOT_TRYING : GAVE_UP;
    return attempt == NOT_TRYING ? WEFT_OK : WEFT_ERROR_UNSUPPORTED;
}

/* ---- Many calls at once ---- */

enum { MAX_THREADS = 64 };

typedef struct parallel_calls {
    weft_status (*function)(void *context, size_t index);
    void *context;
    size_t count;
    _Atomic size_t next;
    pthread_mutex_t lock; /* guards the rest */
    size_t failed_index;
    weft_status status;
    char error[WF_MESSAGE_SIZE];
} parallel_calls;

static void *take_calls(void *argument) {
    parallel_calls *calls = argument;
    has_large_stack = true;
    for (size_t index; (index = calls->next++) < calls->count;) {
        weft_status status = calls->function(calls->context, index);
        pthread_mutex_lock(&calls->lock);
        if (status != WEFT_OK && index < calls->failed_index) {
            calls->failed_index = index;
            calls->status = status;
            snprintf(calls->error, sizeof calls->error, "%s", weft_last_error());
        }
        pthread_mutex_unlock(&calls->lock);
    }
    return NULL;
}

static weft_status run_in_parallel(void *argument) {
    parallel_calls *calls = argument;
    pthread_t threads[MAX_THREADS];
    size_t started = 0, wanted = wf_min(wf_min(calls->count, wf_processor_count()), MAX_THREADS);
    while (started + 1 < wanted &&
           wf_create_large_thread(&threads[started], take_calls, calls) == 0) {
        started++;
    }
    take_calls(calls);
    while (started > 0) {
        pthread_join(threads[--started], NULL);
    }
    return calls->status == WEFT_OK ? WEFT_OK : wf_fail(calls->status, "%s", calls->error);
}

weft_status wf_call_in_parallel(weft_status (*function)(void *context, size_t index), void *context,
                                size_t count) {
    parallel_calls calls = {function, context, count, .lock = PTHREAD_MUTEX_INITIALIZER,
                            .failed_index = SIZE_MAX};
    return wf_call_with_large_stack(run_in_parallel, &calls);
}
