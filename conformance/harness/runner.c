/* Picks the cases, hands them to worker processes and replaces those that crash or hang. */
#include "conformance/harness/harness.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MAX_JOBS = WF_MAX_AWAITED, DEFAULT_TIMEOUT = 300 };

/* What Vulkan's validation layer and Oclgrind print when they find a fault. */
static const char *const complaints[] = {"Validation Error", "Kernel: ", "Oclgrind - OpenCL"};

typedef enum phase { ABSENT, OPENING, RUNNING, CLOSING } phase;

typedef struct process {
    phase phase;
    wf_child child; /* whose log holds all that it printed during its latest case */
    double since;
    wf_result *result; /* of its latest case */
} process;

typedef struct runner {
    wf_run run;
    process workers[MAX_JOBS];
    size_t next; /* the first case that no worker has had */
    bool broken; /* no more workers can be started */
} runner;

static volatile sig_atomic_t interrupted;

static void interrupt(int number) {
    interrupted = number;
}

static void on_interrupt(void (*handler)(int)) {
    signal(SIGINT, handler);
    signal(SIGTERM, handler);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* ---- Choosing cases ---- */

static bool fits_filter(const char *name, const char *filter) {
    bool included = false;
    bool any_inclusion = false;
    while (filter && *filter) {
        char glob[256];
        size_t length = strcspn(filter, ",");
        snprintf(glob, sizeof glob, "%.*s", (int)length, filter);
        filter += length + (filter[length] == ',');
        if (glob[0] != '!') {
            any_inclusion = true;
            included |= fnmatch(glob, name, 0) == 0;
        } else if (fnmatch(glob + 1, name, 0) == 0) {
            return false;
        }
    }
    return included || !any_inclusion;
}

/* Counts the cases that fit, and stores them in `results` unless that is null. */
static size_t choose_cases(const char *filter, wf_result *results) {
    size_t count = 0;
    for (const wf_group *group = wf_groups; group->name; group++) {
        for (const wf_case *body = group->cases; body->name; body++) {
            wf_result result = {.body = body, .outcome.verdict = WF_NOT_RUN};
            snprintf(result.name, sizeof result.name, "%s/%s", group->name, body->name);
            bool fits = fits_filter(result.name, filter);
            if (fits && results) {
                results[count] = result;
            }
            count += fits;
        }
    }
    return count;
}

/* ---- Workers ---- */

static void start_worker(runner *self, process *worker) {
    *worker = (process){.since = now()};
    if (wf_start_copy(wf_serve, &self->run, &worker->child)) {
        worker->phase = OPENING;
    } else {
        perror("weft: cannot start a worker");
        self->broken = true;
    }
}

/* Adds what the worker printed to the message. A checker's complaint is a failure. */
static void take_log(const process *worker, wf_case_outcome *outcome) {
    char text[sizeof outcome->message];
    wf_read_log(&worker->child, text, sizeof text);
    if (!*text) {
        return;
    }
    /* Drivers print any bytes, which JSON and XML could not hold. */
    for (char *c = text; *c; c++) {
        if (!isprint((unsigned char)*c) && *c != '\n') {
            *c = '?';
        }
    }
    for (size_t i = 0; i < WF_LENGTH(complaints); i++) {
        outcome->verdict = strstr(text, complaints[i]) ? WF_FAILED : outcome->verdict;
    }
    if (outcome->verdict == WF_FAILED) {
        size_t used = strlen(outcome->message);
        snprintf(outcome->message + used, sizeof outcome->message - used, "%s%.3000s",
                 used ? "\n" : "", text);
    }
}

static void finish_case(runner *self, const process *worker, const wf_case_outcome *outcome) {
    worker->result->outcome = *outcome;
    worker->result->seconds = now() - worker->since;
    wf_report_result(&self->run, worker->result);
}

/* Reaps a worker that has ended or timed out, and fails the case that it was running. */
static void end_worker(runner *self, process *worker, bool overdue) {
    if (overdue) {
        wf_kill_child(&worker->child);
    }
    wf_ending ending = wf_reap_child(&worker->child);
    wf_case_outcome outcome = {.verdict = WF_FAILED};
    if (overdue) {
        snprintf(outcome.message, sizeof outcome.message, "no end after %u s",
                 self->run.options.timeout);
    } else if (*ending.crash) {
        snprintf(outcome.message, sizeof outcome.message, "crash: %s", ending.crash);
    } else if (ending.status || worker->phase != CLOSING) {
        snprintf(outcome.message, sizeof outcome.message, "exit status %d", ending.status);
    } else {
        outcome.verdict = WF_PASSED;
    }
    take_log(worker, &outcome);
    if (worker->phase == RUNNING) {
        finish_case(self, worker, &outcome);
    } else if (outcome.verdict == WF_FAILED) {
        fprintf(stderr, "weft: while %s the device: %s\n",
                worker->phase == OPENING ? "opening" : "closing", outcome.message);
        self->broken |= worker->phase == OPENING;
        self->run.faulted = true;
    }
    close(worker->child.log);
    worker->phase = ABSENT;
}

/* Whether a case is ready for `worker`. One in the group "alone" waits for all others to end. */
static bool has_work(const runner *self, const process *worker) {
    if (self->next == self->run.count) {
        return false;
    }
    bool alone = fnmatch("alone/*", self->run.results[self->next].name, 0) == 0;
    for (const process *other = self->workers; other < self->workers + MAX_JOBS; other++) {
        if (alone && other != worker && other->phase == RUNNING) {
            return false;
        }
    }
    return true;
}

/* Gives the worker its next case, or tells it to exit. */
static void assign(runner *self, process *worker, bool usable) {
    worker->since = now();
    if (usable && has_work(self, worker)) {
        wf_channel_send(worker->child.channel, &self->next, sizeof self->next);
        worker->result = &self->run.results[self->next++];
        worker->phase = RUNNING;
    } else {
        wf_dismiss_child(&worker->child);
        worker->phase = CLOSING;
    }
}

static void take_greeting(runner *self, process *worker, const wf_greeting *greeting) {
    wf_run *run = &self->run;
    wf_case_outcome outcome = {.verdict = greeting->opened ? WF_PASSED : WF_FAILED};
    snprintf(outcome.message, sizeof outcome.message, "%s", greeting->text);
    take_log(worker, &outcome);
    if (outcome.verdict == WF_FAILED && !self->broken) {
        fprintf(stderr, "weft: %s\n", outcome.message);
        self->broken = true;
    } else if (greeting->opened && !run->has_device) {
        run->has_device = true;
        run->device = greeting->device;
        snprintf(run->selector, sizeof run->selector, "%.31s", greeting->text);
        snprintf(run->backend, sizeof run->backend, "%.*s", (int)strcspn(run->selector, ":"),
                 run->selector);
        run->device.backend = run->backend;
        wf_report_device(run);
    }
    assign(self, worker, greeting->opened);
}

static void hear(runner *self, process *worker) {
    union {
        wf_greeting greeting;
        wf_case_outcome outcome;
    } message;
    size_t size = worker->phase == OPENING ? sizeof message.greeting : sizeof message.outcome;
    if (!wf_channel_receive(worker->child.channel, &message, size)) {
        end_worker(self, worker, false);
    } else if (worker->phase == OPENING) {
        take_greeting(self, worker, &message.greeting);
    } else {
        bool usable = !message.outcome.last;
        take_log(worker, &message.outcome);
        finish_case(self, worker, &message.outcome);
        if (ftruncate(worker->child.log, 0) != 0) {
            usable = false;
        }
        assign(self, worker, usable);
    }
}

/* Waits up to a second for a message. Returns false once no worker is left or needed. */
static bool step(runner *self) {
    wf_child children[MAX_JOBS];
    bool ready[MAX_JOBS];
    unsigned jobs = self->run.options.jobs;
    bool any = false;
    for (unsigned i = 0; i < jobs; i++) {
        process *worker = &self->workers[i];
        if (worker->phase == ABSENT && !self->broken && self->next + i < self->run.count &&
            has_work(self, worker)) {
            start_worker(self, worker);
        }
        children[i] = worker->child;
        any |= worker->phase != ABSENT;
    }
    if (!any) {
        return false;
    }
    wf_await_children(children, jobs, ready);
    for (unsigned i = 0; i < jobs && !interrupted; i++) {
        process *worker = &self->workers[i];
        if (ready[i]) {
            hear(self, worker);
        } else if (worker->phase != ABSENT && now() - worker->since > self->run.options.timeout) {
            end_worker(self, worker, true);
        }
    }
    return true;
}

/* Follows no link, since a link is removed at the first attempt. */
static void remove_tree(const char *path) {
    DIR *folder = remove(path) != 0 && errno == ENOTEMPTY ? opendir(path) : NULL;
    if (!folder) {
        return;
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char inner[PATH_MAX];
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
            snprintf(inner, sizeof inner, "%s/%s", path, entry->d_name) < PATH_MAX) {
            remove_tree(inner);
        }
    }
    closedir(folder);
    remove(path);
}

/* Workers keep their temporary files in one folder, so that none stays after a crash or Ctrl-C. */
static void run_workers(runner *self) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.4000s/weft-XXXXXX", wf_temporary_folder());
    bool has_folder = mkdtemp(folder);
    if (has_folder) {
        setenv("TMPDIR", folder, true);
    }
    while (!interrupted && step(self)) {
    }
    for (process *worker = self->workers; worker < self->workers + MAX_JOBS; worker++) {
        if (worker->phase != ABSENT) {
            wf_kill_child(&worker->child);
            wf_reap_child(&worker->child);
        }
    }
    if (has_folder) {
        remove_tree(folder);
    }
}

/* An interrupted run still reports what it has. */
static int run_cases(runner *self) {
    on_interrupt(interrupt);
    run_workers(self);
    on_interrupt(SIG_DFL);
    if (!self->run.has_device) {
        return 1;
    }
    self->run.faulted |= self->broken;
    return wf_report_run(&self->run);
}

int wf_conform(const wf_conform_options *options) {
    runner self = {.run = {.options = *options, .count = choose_cases(options->filter, NULL)}};
    wf_run *run = &self.run;
    run->options.jobs = options->jobs > MAX_JOBS ? MAX_JOBS : options->jobs ? options->jobs : 1;
    run->options.timeout = options->timeout ? options->timeout : DEFAULT_TIMEOUT;
    if (!run->count) {
        fprintf(stderr, "weft: no case fits \"%s\"; names have the form GROUP/NAME\n",
                options->filter ? options->filter : "");
        return 1;
    }
    run->results = calloc(run->count, sizeof *run->results);
    if (!run->results) {
        perror("weft");
        return 1;
    }
    choose_cases(options->filter, run->results);
    wf_serve_if_copy(wf_serve, run);
    for (size_t i = 0; options->list && i < run->count; i++) {
        puts(run->results[i].name);
    }
    int status = options->list ? 0 : run_cases(&self);
    free(run->results);
    return status;
}
