/* A worker process: opens the device, and runs the cases that it is given through cmocka. */
#include "conformance/harness/harness.h"

#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

/* cmocka would catch these and carry on inside a broken driver. The handlers of drivers and
 * sanitizers are put back instead, and a crash ends the process. */
static const int fault_signals[] = {SIGFPE, SIGILL, SIGSEGV, SIGBUS, SIGSYS};

typedef struct worker {
    wf_state state;
    const wf_case *body;
    struct sigaction handlers[WF_LENGTH(fault_signals)];
    off_t printed; /* bytes in the log when the case ended, before cmocka's own report */
} worker;

static void save_handlers(worker *self) {
    for (size_t i = 0; i < WF_LENGTH(fault_signals); i++) {
        sigaction(fault_signals[i], NULL, &self->handlers[i]);
    }
}

static void restore_handlers(const worker *self) {
    for (size_t i = 0; i < WF_LENGTH(fault_signals); i++) {
        sigaction(fault_signals[i], &self->handlers[i], NULL);
    }
}

/* Standard output and error are one file, which the runner reads. */
static void cut_log(off_t size) {
    fflush(NULL);
    if (ftruncate(STDOUT_FILENO, size) == 0) {
        lseek(STDOUT_FILENO, size, SEEK_SET);
    }
}

static void run_body(void **argument) {
    worker *self = *argument;
    wf_test *t = &self->state.test;
    restore_handlers(self);
    cut_log(0);
    wf_require(t, self->body->needs);
    self->body->run(t);
    if (!self->state.outcome.last) {
        WF_OK(t, weft_wait(t->queue));
    }
    save_handlers(self);
    self->state.outcome.verdict = WF_PASSED;
}

static int end_body(void **argument) {
    worker *self = *argument;
    restore_handlers(self);
    self->state.outcome.last |= self->state.outcome.verdict == WF_FAILED;
    if (!self->state.outcome.last) {
        wf_release_since(&self->state.test, 0);
    }
    fflush(NULL);
    self->printed = lseek(STDOUT_FILENO, 0, SEEK_CUR);
    return 0;
}

static uint64_t hash_name(const char *name) {
    uint64_t hash = 0xCBF29CE484222325ULL;
    for (; *name; name++) {
        hash = (hash ^ (uint8_t)*name) * 0x100000001B3ULL;
    }
    return hash;
}

static void run_case(worker *self, const wf_result *result) {
    wf_state *state = &self->state;
    self->body = result->body;
    state->test.data = result->body->data;
    state->test.random = hash_name(result->name);
    state->outcome = (wf_case_outcome){.verdict = WF_FAILED};
    state->context[0] = '\0';

    const struct CMUnitTest tests[] = {{result->name, run_body, NULL, end_body, self}};
    save_handlers(self);
    cmocka_run_group_tests(tests, NULL, NULL);
    restore_handlers(self);
    if (state->outcome.verdict != WF_FAILED || state->outcome.message[0]) {
        cut_log(self->printed);
    }
    fflush(NULL);
}

static void close_device(wf_state *state) {
    while (state->kernels) {
        wf_kept_kernel *kept = state->kernels;
        state->kernels = kept->next;
        weft_kernel_release(kept->kernel);
        free(kept);
    }
    free(state->deferred);
    weft_device_release(state->test.device);
}

void wf_serve(void *context, wf_channel channel) {
    const wf_run *run = context;
    worker self = {0};
    wf_test *t = &self.state.test;
    wf_greeting greeting = {.opened = weft_device_open(run->options.device, &t->device) == WEFT_OK};
    if (greeting.opened) {
        t->queue = weft_device_queue(t->device);
        t->info = weft_device_get_info(t->device);
        t->selector = greeting.text;
        greeting.device = *t->info;
        snprintf(greeting.text, sizeof greeting.text, "%s:%u", t->info->backend, t->info->index);
    } else {
        snprintf(greeting.text, sizeof greeting.text, "%s", weft_last_error());
    }
    wf_channel_send(channel, &greeting, sizeof greeting);

    size_t index = 0;
    while (greeting.opened && wf_channel_receive(channel, &index, sizeof index)) {
        run_case(&self, &run->results[index]);
        wf_channel_send(channel, &self.state.outcome, sizeof self.state.outcome);
        if (self.state.outcome.last) {
            _exit(EXIT_SUCCESS);
        }
    }
    close_device(&self.state);
    exit(EXIT_SUCCESS);
}
