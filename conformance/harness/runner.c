/* Picks the cases, hands them to worker processes and replaces those that crash or hang. */
#include "conformance/harness/harness.h"

#include <ctype.h>
#include <fnmatch.h>
#include <ftw.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MAX_JOBS = 64, DEFAULT_TIMEOUT = 300 };

/* What Vulkan's validation layer and Oclgrind print when they find a fault. */
static const char *const complaints[] = {"Validation Error", "Kernel: ", "Oclgrind - OpenCL"};

typedef enum phase { ABSENT, OPENING, RUNNING, CLOSING } phase;

typedef struct process {
    phase phase;
    pid_t id;
    int socket;
    int log; /* all that it printed during its latest case */
    double since;
    wf_result *result; /* of its latest case */
} process;

typedef struct runner {
    wf_run run;
    process workers[MAX_JOBS];
    size_t next;                  /* the first case that no worker has had */
    bool broken;                  /* no more workers can be started */
    const char *temporary_folder; /* or null */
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

static _Noreturn void become_worker(const runner *self, int socket, int log) {
    on_interrupt(SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (self->temporary_folder) {
        setenv("TMPDIR", self->temporary_folder, true);
    }
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    wf_serve(&self->run, socket);
}

static void start_worker(runner *self, process *worker) {
    int sockets[2];
    int log = memfd_create("log", MFD_CLOEXEC);
    pid_t id = -1;
    fflush(NULL);
    if (log >= 0 && socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) == 0) {
        id = fork();
    }
    if (id < 0) {
        perror("weft: cannot start a worker");
        self->broken = true;
        return;
    }
    if (id == 0) {
        become_worker(self, sockets[1], log);
    }
    close(sockets[1]);
    *worker = (process){OPENING, id, sockets[0], log, now(), NULL};
}

/* Adds what the worker printed to the message. A checker's complaint is a failure. */
static void take_log(const process *worker, wf_case_outcome *outcome) {
    char text[sizeof outcome->message] = "";
    if (pread(worker->log, text, sizeof text - 1, 0) <= 0) {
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
        kill(worker->id, SIGKILL);
    }
    int status = 0;
    waitpid(worker->id, &status, 0);
    wf_case_outcome outcome = {.verdict = WF_FAILED};
    if (overdue) {
        snprintf(outcome.message, sizeof outcome.message, "no end after %u s",
                 self->run.options.timeout);
    } else if (WIFSIGNALED(status)) {
        snprintf(outcome.message, sizeof outcome.message, "crash: %s", strsignal(WTERMSIG(status)));
    } else if (status || worker->phase != CLOSING) {
        snprintf(outcome.message, sizeof outcome.message, "exit status %d", WEXITSTATUS(status));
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
    close(worker->socket);
    close(worker->log);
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
        send(worker->socket, &self->next, sizeof self->next, MSG_NOSIGNAL);
        worker->result = &self->run.results[self->next++];
        worker->phase = RUNNING;
    } else {
        shutdown(worker->socket, SHUT_WR);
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
        wf_report_device(run);
    }
    assign(self, worker, greeting->opened);
}

static void hear(runner *self, process *worker) {
    union {
        wf_greeting greeting;
        wf_case_outcome outcome;
    } message;
    if (recv(worker->socket, &message, sizeof message, 0) <= 0) {
        end_worker(self, worker, false);
    } else if (worker->phase == OPENING) {
        take_greeting(self, worker, &message.greeting);
    } else {
        bool usable = !message.outcome.last;
        take_log(worker, &message.outcome);
        finish_case(self, worker, &message.outcome);
        if (ftruncate(worker->log, 0) != 0) {
            usable = false;
        }
        assign(self, worker, usable);
    }
}

/* Waits up to a second for a message. Returns false once no worker is left or needed. */
static bool step(runner *self) {
    struct pollfd sockets[MAX_JOBS];
    unsigned jobs = self->run.options.jobs;
    bool any = false;
    for (unsigned i = 0; i < jobs; i++) {
        process *worker = &self->workers[i];
        if (worker->phase == ABSENT && !self->broken && self->next + i < self->run.count &&
            has_work(self, worker)) {
            start_worker(self, worker);
        }
        sockets[i] = (struct pollfd){worker->phase == ABSENT ? -1 : worker->socket, POLLIN, 0};
        any |= worker->phase != ABSENT;
    }
    poll(sockets, jobs, any ? 1000 : 0);
    for (unsigned i = 0; i < jobs && !interrupted; i++) {
        process *worker = &self->workers[i];
        if (sockets[i].revents) {
            hear(self, worker);
        } else if (worker->phase != ABSENT && now() - worker->since > self->run.options.timeout) {
            end_worker(self, worker, true);
        }
    }
    return any;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

/* Workers keep their temporary files in one folder, so that none stays after a crash or Ctrl-C. */
static void run_workers(runner *self) {
    const char *parent = getenv("TMPDIR");
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/weft-XXXXXX", parent ? parent : P_tmpdir);
    self->temporary_folder = mkdtemp(folder);
    while (!interrupted && step(self)) {
    }
    for (unsigned i = 0; i < self->run.options.jobs; i++) {
        if (self->workers[i].phase != ABSENT && kill(self->workers[i].id, SIGKILL) == 0) {
            waitpid(self->workers[i].id, NULL, 0);
        }
    }
    if (self->temporary_folder) {
        nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    }
    self->temporary_folder = NULL;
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
    for (size_t i = 0; options->list && i < run->count; i++) {
        puts(run->results[i].name);
    }
    int status = options->list ? 0 : run_cases(&self);
    free(run->results);
    return status;
}
