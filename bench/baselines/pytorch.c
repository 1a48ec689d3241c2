/* Talks to pytorch.py, which describes the requests. */
#include "bench/baselines/baselines.h"

#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct wf_pytorch {
    pid_t process;
    FILE *channel;
};

static pid_t spawn_script(int channel) {
    char *arguments[] = {"python3", "-c", (char *)wf_bench_source("pytorch.py").code, NULL};
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0) {
        return 0;
    }
    pid_t process = 0;
    /* Python would import from the working folder. */
    bool failed = posix_spawn_file_actions_addchdir_np(&actions, "/") ||
                  posix_spawn_file_actions_adddup2(&actions, channel, STDIN_FILENO) ||
                  posix_spawn_file_actions_adddup2(&actions, channel, STDOUT_FILENO) ||
                  posix_spawnp(&process, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failed ? 0 : process;
}

struct wf_pytorch *wf_pytorch_start(void) {
    struct wf_pytorch *pytorch = calloc(1, sizeof *pytorch);
    int ends[2];
    if (!pytorch || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        free(pytorch);
        return NULL;
    }
    pytorch->process = spawn_script(ends[1]);
    close(ends[1]);
    pytorch->channel = pytorch->process ? fdopen(ends[0], "r") : NULL;
    if (!pytorch->channel) {
        close(ends[0]);
        wf_pytorch_stop(pytorch);
        return NULL;
    }
    return pytorch;
}

void wf_pytorch_stop(struct wf_pytorch *pytorch) {
    if (pytorch && pytorch->channel) {
        fclose(pytorch->channel);
    }
    if (pytorch && pytorch->process) {
        kill(pytorch->process, SIGTERM); /* its orderly exit takes a second */
        waitpid(pytorch->process, NULL, 0);
    }
    free(pytorch);
}

/* Returns the number in the answer. */
static double ask(wf_trial *trial, const char *request) {
    if (!trial->pytorch) {
        wf_trial_fault(trial, WF_ABSENT, "python3 cannot be started");
        return 0;
    }
    FILE *channel = trial->pytorch->channel;
    char answer[sizeof trial->fault.reason];
    flockfile(channel); /* the trials of several GPUs may be prepared at once */
    bool answered = send(fileno(channel), request, strlen(request), MSG_NOSIGNAL) > 0 &&
                    fgets(answer, sizeof answer, channel);
    funlockfile(channel);
    char *text = answered ? strchr(answer, ' ') : NULL;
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

static void open_pytorch(wf_trial *trial, void *state) {
    (void)state;
    char request[256];
    snprintf(request, sizeof request, "%u open %s %s %" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
             trial->info->index, trial->benchmark->name, weft_type_name(trial->benchmark->type),
             trial->size[0], trial->size[1], trial->size[2]);
    ask(trial, request);
}

static double sample_pytorch(wf_trial *trial, void *state, unsigned runs) {
    (void)state;
    char request[32];
    snprintf(request, sizeof request, "%u time %u\n", trial->info->index, runs);
    return ask(trial, request);
}

static void close_pytorch(wf_trial *trial, void *state) {
    (void)state;
    char request[32];
    snprintf(request, sizeof request, "%u close\n", trial->info->index);
    ask(trial, request);
}

const wf_contender wf_pytorch = {
    .name = "pytorch",
    .backend = "cuda",
    .vendor = true,
    .open = open_pytorch,
    .sample = sample_pytorch,
    .close = close_pytorch,
};
