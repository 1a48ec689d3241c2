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

#define REQUEST_SIZE 256

static pid_t spawn_script(const char *file, int channel) {
    char *arguments[] = {"python3", "-c", (char *)wf_bench_source(file).code, NULL};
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

void wf_script_start(wf_script *script) {
    int ends[2];
    if (script->process || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return;
    }
    script->process = spawn_script(script->file, ends[1]);
    close(ends[1]);
    script->channel = script->process ? fdopen(ends[0], "r") : NULL;
    if (!script->channel) {
        close(ends[0]);
    }
}

void wf_script_stop(wf_script *script) {
    if (script->channel) {
        fclose(script->channel);
    }
    if (script->process) {
        kill(script->process, SIGTERM); /* its orderly exit takes a second */
        waitpid(script->process, NULL, 0);
    }
    *script = (wf_script){.file = script->file};
}

/* Returns the number in the answer. */
static double ask(wf_trial *trial, const wf_contender *contender, const char *words) {
    FILE *channel = contender->script->channel;
    if (!channel) {
        wf_trial_fault(trial, WF_ABSENT, "python3 cannot be started");
        return 0;
    }
    char request[REQUEST_SIZE + 64];
    snprintf(request, sizeof request, "%s:%u %s\n", trial->info->backend, trial->info->index,
             words);
    char answer[sizeof trial->fault.reason];
    flockfile(channel); /* the trials of several devices may be prepared at once */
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

void wf_script_open(wf_trial *trial, void *state) {
    const wf_contender *contender = state;
    char words[REQUEST_SIZE];
    snprintf(words, sizeof words, "open %s %s %s %" PRIu64 " %" PRIu64 " %" PRIu64, contender->name,
             trial->benchmark->name, weft_type_name(trial->benchmark->type), trial->size[0],
             trial->size[1], trial->size[2]);
    ask(trial, contender, words);
}

double wf_script_sample(wf_trial *trial, void *state, unsigned runs) {
    char words[REQUEST_SIZE];
    snprintf(words, sizeof words, "time %u", runs);
    return ask(trial, state, words);
}

void wf_script_close(wf_trial *trial, void *state) {
    ask(trial, state, "close");
}
