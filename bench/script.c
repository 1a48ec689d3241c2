#include "bench/script.h"

#include "base/program/program.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SERVERS 32
#define REQUEST_SIZE 512

typedef struct server {
    const char *file;
    const weft_device_info *device;
    wf_child child;
} server;

static server servers[MAX_SERVERS];
static size_t server_count;

static server *find_server(const char *file, const weft_device_info *device) {
    for (server *each = servers; each < servers + server_count; each++) {
        if (each->device == device && strcmp(each->file, file) == 0) {
            return each;
        }
    }
    return NULL;
}

void wf_script_start(const char *file, const weft_device_info *device, char *const *environment) {
    if (find_server(file, device) || server_count == MAX_SERVERS) {
        return;
    }
    server *own = &servers[server_count++];
    *own = (server){.file = file, .device = device};
    char selector[32];
    snprintf(selector, sizeof selector, "%s:%u", device->backend, device->index);
    char *arguments[] = {"python3", "-c", (char *)wf_bench_source(file).code, selector, NULL};
    wf_start_python(arguments, environment, &own->child);
}

/* The answer is one line, without its end, and cut short if it does not fit. */
static bool converse(const server *own, const char *request, char *answer, size_t size) {
    size_t length = 0;
    char next = '\0';
    bool alive = wf_channel_send(own->child.channel, request, strlen(request));
    while (alive && (alive = wf_channel_receive(own->child.channel, &next, 1)) && next != '\n') {
        answer[length] = next;
        length += next != '\r' && length + 1 < size;
    }
    answer[length] = '\0';
    return alive;
}

void wf_scripts_await(void) {
    char answer[REQUEST_SIZE];
    for (const server *own = servers; own < servers + server_count; own++) {
        if (own->child.process) {
            converse(own, "greet\n", answer, sizeof answer); /* a trial reports what is wrong */
        }
    }
}

void wf_scripts_stop(void) {
    for (const server *own = servers; own < servers + server_count; own++) {
        if (own->child.process) {
            wf_kill_child(&own->child); /* its orderly exit takes a second */
        }
    }
    for (; server_count > 0; server_count--) {
        if (servers[server_count - 1].child.process) {
            wf_reap_child(&servers[server_count - 1].child);
        }
    }
}

/* Returns the number in the answer. */
static double ask(wf_trial *trial, const wf_implementation *implementation, const char *request) {
    const server *own = find_server(implementation->script, trial->info);
    if (!own || !own->child.process) {
        wf_trial_fault(trial, WF_ABSENT, "python3 cannot be started");
        return 0;
    }
    char answer[sizeof trial->fault.reason];
    char *text = converse(own, request, answer, sizeof answer) ? strchr(answer, ' ') : NULL;
    if (!text) {
        wf_trial_fault(trial, WF_FAILED, "python3 gives no answer");
        return 0;
    }
    *text++ = '\0';
    if (strcmp(answer, "done") != 0) {
        wf_trial_fault(trial, strcmp(answer, "absent") == 0 ? WF_ABSENT : WF_FAILED, "%s", text);
    }
    return strtod(text, NULL);
}

void wf_script_open(wf_trial *trial, void *state) {
    const wf_implementation *implementation = state;
    char request[REQUEST_SIZE];
    snprintf(request, sizeof request, "open %s %s %s %" PRIu64 " %" PRIu64 " %" PRIu64 " %s\n",
             implementation->name, trial->benchmark->name, weft_type_name(trial->benchmark->type),
             trial->size[0], trial->size[1], trial->size[2], trial->info->name);
    ask(trial, implementation, request);
}

double wf_script_sample(wf_trial *trial, void *state, unsigned runs) {
    const wf_implementation *implementation = state;
    char request[REQUEST_SIZE];
    snprintf(request, sizeof request, "time %u %s\n", runs, implementation->name);
    return ask(trial, implementation, request);
}

void wf_script_close(wf_trial *trial, void *state) {
    ask(trial, state, "close\n");
}
