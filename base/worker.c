#include "base/worker.h"

#include "base/platform.h"
#include "base/stack.h"

#include <sched.h>
#include <string.h>

enum { YIELDS_BEFORE_NAPS = 4096, NAP_NS = 50000, SECOND_NS = 1000000000 };

static atomic_bool halted;
static atomic_uint running_count;

/* ---- Jobs ---- */

static bool has_jobs(const wf_worker *worker) {
    return worker->claimed != worker->posted;
}

static void wake(wf_worker *worker) {
    if (worker->asleep && atomic_exchange(&worker->asleep, false)) {
        /* Once this thread has had the lock, the worker is either waiting or past its test. */
        pthread_mutex_lock(&worker->lock);
        pthread_mutex_unlock(&worker->lock);
        pthread_cond_signal(&worker->woken);
    }
}

void wf_worker_post(wf_worker *worker) {
    worker->posted++;
    wake(worker);
}

void wf_worker_await_turn(const wf_worker *worker, uint64_t job) {
    for (uint64_t tries = 0; worker->finished < job; tries++) {
        if (tries < YIELDS_BEFORE_NAPS) {
            sched_yield();
        } else {
            wf_sleep_ns(NAP_NS);
        }
    }
}

bool wf_worker_help(wf_worker *worker) {
    uint64_t job = worker->claimed;
    do {
        if (job == worker->posted) {
            return false;
        }
    } while (!atomic_compare_exchange_weak(&worker->claimed, &job, job + 1));
    if (worker->options.run_job) {
        worker->options.run_job(worker->options.context, job);
    }
    wf_worker_await_turn(worker, job);
    worker->finished++;
    return true;
}

void wf_worker_drain(wf_worker *worker, uint64_t allowed) {
    uint64_t posted = worker->posted;
    uint64_t needed = posted > allowed ? posted - allowed : 0;
    while (worker->claimed < needed) {
        wf_worker_help(worker);
    }
    wf_worker_await_turn(worker, needed);
}

/* ---- Replies ---- */

void wf_worker_wait(wf_worker *worker, const atomic_bool *flag) {
    pthread_mutex_lock(&worker->lock);
    worker->waiters++;
    while (!*flag) {
        pthread_cond_wait(&worker->notified, &worker->lock);
    }
    worker->waiters--;
    pthread_mutex_unlock(&worker->lock);
}

void wf_worker_notify(wf_worker *worker, atomic_bool *flag) {
    *flag = true;
    if (worker->waiters) {
        pthread_mutex_lock(&worker->lock);
        pthread_mutex_unlock(&worker->lock);
        pthread_cond_broadcast(&worker->notified);
    }
}

/* ---- The thread ---- */

static void set_running(wf_worker *worker, bool running) {
    worker->running = running;
    running_count += running ? 1 : -1;
}

static void sleep_until_posted(wf_worker *worker) {
    set_running(worker, false);
    pthread_mutex_lock(&worker->lock);
    worker->asleep = true;
    if (has_jobs(worker) || worker->stopping) {
        worker->asleep = false;
    }
    while (worker->asleep) {
        pthread_cond_wait(&worker->woken, &worker->lock);
    }
    pthread_mutex_unlock(&worker->lock);
    set_running(worker, true);
}

static void run_until_stopped(wf_worker *worker) {
    const wf_worker_options *options = &worker->options;
    uint64_t busy_at = wf_now_ns();
    while (!halted) {
        bool worked = wf_worker_help(worker);
        uint64_t delay = options->poll ? options->poll(options->context) : WF_WORKER_IDLE;
        bool idle = delay == WF_WORKER_IDLE;
        uint64_t now = wf_now_ns();
        busy_at = worked || !idle ? now : busy_at;
        bool stopping = worker->stopping; /* Read first, so that no earlier job is missed. */
        if (has_jobs(worker)) {
            continue;
        }
        if (idle && stopping) {
            return;
        }
        delay = idle ? options->nap_ns : delay;
        if (idle && now - busy_at >= options->linger_ns) {
            sleep_until_posted(worker);
            busy_at = wf_now_ns();
        } else if (delay) {
            wf_sleep_ns(delay);
        }
    }
}

static void *run_thread(void *argument) {
    wf_worker *worker = argument;
    wf_sharpen_sleeps();
    set_running(worker, true);
    run_until_stopped(worker);
    if (!halted && worker->options.clean_up) {
        worker->options.clean_up(worker->options.context);
    }
    set_running(worker, false);
    while (halted) { /* Ending would run the drivers' thread-local destructors. */
        wf_sleep_ns(SECOND_NS);
    }
    return NULL;
}

void wf_worker_init(wf_worker *worker, wf_worker_options options) {
    *worker = (wf_worker){.options = options};
    pthread_mutex_init(&worker->lock, NULL);
    pthread_cond_init(&worker->woken, NULL);
    pthread_cond_init(&worker->notified, NULL);
}

weft_status wf_worker_start(wf_worker *worker) {
    int error = worker->started ? 0
                : worker->options.large_stack
                    ? wf_create_large_thread(&worker->thread, run_thread, worker)
                    : pthread_create(&worker->thread, NULL, run_thread, worker);
    worker->started = error == 0;
    return error ? wf_fail(WEFT_ERROR_OUT_OF_MEMORY, "cannot start a thread: %s", strerror(error))
                 : WEFT_OK;
}

void wf_worker_destroy(wf_worker *worker) {
    if (worker->started) {
        worker->stopping = true;
        wake(worker);
        pthread_join(worker->thread, NULL);
    }
    pthread_cond_destroy(&worker->notified);
    pthread_cond_destroy(&worker->woken);
    pthread_mutex_destroy(&worker->lock);
}

void wf_workers_halt(uint64_t timeout_ns) {
    halted = true;
    for (uint64_t start = wf_now_ns(); running_count && wf_now_ns() - start < timeout_ns;) {
        wf_sleep_ns(NAP_NS);
    }
}

bool wf_workers_halted(void) {
    return halted;
}
