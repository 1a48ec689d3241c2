#include "bench/script.h"

#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_SERVERS 32
#define REQUEST_SIZE 512

typedef struct server {
    const char *file;
    const weft_device_info *device;
    pid_t process;
    FILE *channel;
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

static pid_t spawn_script(const server *own, int channel, char *const *environment) {
    char selector[32];
    snprintf(selector, sizeof selector, "%s:%u", own->device->backend, own->device->index);
    char *arguments[] = {"python3", "-c", (char *)wf_bench_source(own->file).code, selector, NULL};
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0) {
        return 0;
    }
    pid_t process = 0;
    /* Python would import from the working folder. */
    bool failed = posix_spawn_file_actions_addchdir_np(&actions, "/") ||
                  posix_spawn_file_actions_adddup2(&actions, channel, STDIN_FILENO) ||
                  posix_spawn_file_actions_adddup2(&actions, channel, STDOUT_FILENO) ||
                  posix_spawnp(&process, arguments[0], &actions, NULL, arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    return failed ? 0 : process;
}

void wf_script_start(const char *file, const weft_device_info *device, char *const *environment) {
    int ends[2];
    if (find_server(file, device) || server_count == MAX_SERVERS ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return;
    }
    server *own = &servers[server_count++];
    *own = (server){.file = file, .device = device};
    own->process = spawn_script(own, ends[1], environment);
    close(ends[1]);
    own->channel = own->process ? fdopen(ends[0], "r") : NULL;
    if (!own->channel) {
        close(ends[0]);
    }
}

static bool converse(const server *own, const char *request, char *answer, int size) {
    return send(fileno(own->channel), request, strlen(request), MSG_NOSIGNAL) > 0 &&
           fgets(answer, size, own->channel);
}

void wf_scripts_await(void) {
    char answer[REQUEST_SIZE];
    for (const server *own = servers; own < servers + server_count; own++) {
        if (own->channel) {
            converse(own, "greet\n", answer, sizeof answer); /* a trial reports what is wrong */
        }
    }
}

void wf_scripts_stop(void) {
    for (const server *own = servers; own < servers + server_count; own++) {
        if (own->channel) {
            fclose(own->channel);
        }
        if (own->process) {
            kill(own->process, SIGTERM); /* its orderly exit takes a second */
        }
    }
    for (; server_count > 0; server_count--) {
        if (servers[server_count - 1].process) {
            waitpid(servers[server_count - 1].process, NULL, 0);
        }
    }
}

/* Returns the number in the answer. */
static double ask(wf_trial *trial, const wf_implementation *implementation, const char *request) {
    const server *own = find_server(implementation->script, trial->info);
    if (!own || !own->channel) {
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
    text[strcspn(text, "\n")] = '\0';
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
