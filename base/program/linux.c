#include "base/program/program.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

const char *wf_temporary_folder(void) {
    const char *chosen = getenv("TMPDIR");
    return chosen ? chosen : P_tmpdir;
}

double wf_resident_bytes(void) {
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    const char *second = file && fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    if (file) {
        fclose(file);
    }
    return second ? strtod(second, NULL) * (double)sysconf(_SC_PAGESIZE) : 0;
}

/* ---- Channels: one socket, which unlike a pipe can be written to without a SIGPIPE ---- */

bool wf_channel_send(wf_channel channel, const void *data, size_t size) {
    return send((int)channel.out, data, size, MSG_NOSIGNAL) == (ssize_t)size;
}

bool wf_channel_receive(wf_channel channel, void *data, size_t size) {
    return recv((int)channel.in, data, size, MSG_WAITALL) == (ssize_t)size;
}

/* ---- Child processes ---- */

/* Keeps the first of the sockets if the process has started. */
static bool adopt(pid_t process, const int sockets[2], int log, wf_child *child) {
    int error = errno;
    close(sockets[1]);
    if (process <= 0) {
        close(sockets[0]);
    }
    *child = (wf_child){process > 0 ? process : 0, {sockets[0], sockets[0]}, log};
    errno = error;
    return process > 0;
}

bool wf_start_copy(wf_service *serve, void *context, wf_child *child) {
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) {
        return false;
    }
    int log = memfd_create("log", MFD_CLOEXEC);
    fflush(NULL);
    pid_t process = log < 0 ? -1 : fork();
    if (process == 0) {
        signal(SIGINT, SIG_DFL);
        signal(SIGTERM, SIG_DFL);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(log, STDOUT_FILENO);
        dup2(log, STDERR_FILENO);
        serve(context, (wf_channel){sockets[1], sockets[1]});
    }
    if (process < 0 && log >= 0) {
        close(log);
    }
    return adopt(process, sockets, log, child);
}

void wf_serve_if_copy(wf_service *serve, void *context) {
    (void)serve, (void)context;
}

bool wf_start_python(char *const *arguments, char *const *environment, wf_child *child) {
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) {
        return false;
    }
    pid_t process = 0;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    bool failed = posix_spawn_file_actions_addchdir_np(&actions, "/") ||
                  posix_spawn_file_actions_adddup2(&actions, sockets[1], STDIN_FILENO) ||
                  posix_spawn_file_actions_adddup2(&actions, sockets[1], STDOUT_FILENO) ||
                  posix_spawnp(&process, "python3", &actions, NULL, arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    return adopt(failed ? 0 : process, sockets, -1, child);
}

bool wf_run_self(char *const *arguments, char *const *environment) {
    pid_t process;
    int status = -1;
    return posix_spawn(&process, "/proc/self/exe", NULL, NULL, arguments, environment) == 0 &&
           waitpid(process, &status, 0) == process && status == 0;
}

void wf_await_children(const wf_child *children, size_t count, bool *ready) {
    struct pollfd sockets[WF_MAX_AWAITED];
    for (size_t i = 0; i < count; i++) {
        sockets[i] =
            (struct pollfd){children[i].process ? (int)children[i].channel.in : -1, POLLIN, 0};
    }
    poll(sockets, count, 1000);
    for (size_t i = 0; i < count; i++) {
        ready[i] = sockets[i].revents;
    }
}

void wf_read_log(const wf_child *child, char *text, size_t size) {
    ssize_t length = pread(child->log, text, size - 1, 0);
    text[length > 0 ? length : 0] = '\0';
}

void wf_dismiss_child(wf_child *child) {
    shutdown((int)child->channel.out, SHUT_WR);
}

void wf_kill_child(const wf_child *child) {
    kill((pid_t)child->process, SIGKILL);
}

wf_ending wf_reap_child(wf_child *child) {
    int status = 0;
    waitpid((pid_t)child->process, &status, 0);
    close((int)child->channel.in);
    child->process = 0;
    wf_ending ending = {.status = WEXITSTATUS(status)};
    if (WIFSIGNALED(status)) {
        snprintf(ending.crash, sizeof ending.crash, "%s", strsignal(WTERMSIG(status)));
    }
    return ending;
}
