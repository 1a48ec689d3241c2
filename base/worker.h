/* A background thread that takes jobs from other threads, and sleeps when it has none.
 *
 * Jobs are numbered from 0 in the order of posting, and the owner keeps their data, typically in a
 * ring that the number indexes. Any thread may run the next job with wf_worker_help(), so a thread
 * that needs a result never waits for the worker to wake. Jobs may then overlap, but they finish in
 * order. Posting a job makes no system call unless the worker is asleep. */
#ifndef WEFT_BASE_WORKER_H
#define WEFT_BASE_WORKER_H

#include "base/error.h"

#include <pthread.h>
#include <stdatomic.h>

#define WF_WORKER_IDLE UINT64_MAX

typedef struct wf_worker_options {
    void *context; /* The first argument of the three functions, each of which may be null. */
    void (*run_job)(void *context, uint64_t job);
    /* Runs on the worker between jobs. Returns the nanoseconds to sleep before the next call, or
     * WF_WORKER_IDLE if it has nothing to do until there is a new job. */
    uint64_t (*poll)(void *context);
    void (*clean_up)(void *context); /* Runs on the worker just before it ends. */
    /* Waking a thread is slow, so an idle worker keeps looking for jobs for `linger_ns`. It sleeps
     * for `nap_ns` between two looks, or spins if that is 0. */
    uint64_t linger_ns, nap_ns;
    bool large_stack; /* for a worker that runs a compiler */
} wf_worker_options;

typedef struct wf_worker {
    wf_worker_options options;
    _Atomic uint64_t posted, claimed, finished; /* Counts of jobs. */
    atomic_bool running;                        /* The thread will see a new job without waking. */
    bool started;

    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t woken, notified;
    atomic_bool asleep, stopping;
    atomic_uint waiters;
} wf_worker;

void wf_worker_init(wf_worker *worker, wf_worker_options options);
/* Starts the thread, unless it has one. Without it, jobs run only through wf_worker_help(). */
weft_status wf_worker_start(wf_worker *worker);
/* Lets the thread finish its jobs and become idle, and then ends it. */
void wf_worker_destroy(wf_worker *worker);

/* Adds the job whose number is `posted`. Its data must be in place. */
void wf_worker_post(wf_worker *worker);
/* Runs the oldest job that no thread has claimed. Returns false if there is none. */
bool wf_worker_help(wf_worker *worker);
/* Waits until all jobs before `job` have finished. A job calls this before its ordered part. */
void wf_worker_await_turn(const wf_worker *worker, uint64_t job);
/* Helps and waits until at most `allowed` jobs are unfinished. */
void wf_worker_drain(wf_worker *worker, uint64_t allowed);

/* Sleeps until another thread has passed `flag` to wf_worker_notify(), which sets it. */
void wf_worker_wait(wf_worker *worker, const atomic_bool *flag);
void wf_worker_notify(wf_worker *worker, atomic_bool *flag);

/* For a process that is exiting: makes every worker stop for good once its current job ends, and
 * waits up to `timeout_ns` for that. */
void wf_workers_halt(uint64_t timeout_ns);
bool wf_workers_halted(void);

#endif
