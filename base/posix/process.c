/* The files have no name, so they vanish even if this process is killed. */
#include "base/process.h"

#include "base/posix/posix.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

const char wf_input_file[] = "/dev/stdin", wf_output_file[] = "/dev/fd/3";

enum { INPUT, MESSAGES, OUTPUT, FILE_COUNT };
enum { OUTPUT_DESCRIPTOR = 3 };

bool wf_find_program(const char *name, const char *folders, wf_bytes *path) {
    for (const char *at = folders; at && *at; at += *at == ':') {
        int length = (int)strcspn(at, ":");
        wf_file_facts facts;
        wf_bytes_printf(path, "%.*s/%s", length, at, name);
        if (*at == '/' && !path->failed && wf_examine_file(path->data, &facts) &&
            !facts.is_folder && access(path->data, X_OK) == 0) {
            return true;
        }
        wf_bytes_truncate(path, 0);
        at += length;
    }
    return false;
}

/* The descriptor lies above those that the child gets, so that no dup2() overwrites another. */
static int create_file(void) {
    int low = wf_create_nameless_file();
    if (low < 0) {
        return low;
    }
    int file = fcntl(low, F_DUPFD_CLOEXEC, OUTPUT_DESCRIPTOR + 1);
    close(low);
    return file;
}

weft_status wf_share_file(const void *data, size_t size, wf_shared_file *file) {
    file->descriptor = create_file();
    if (file->descriptor < 0 || pwrite(file->descriptor, data, size, 0) != (ssize_t)size) {
        return wf_io_error("write", "a program's input");
    }
    (void)snprintf(file->path, sizeof file->path, "/dev/fd/%d", file->descriptor);
    return WEFT_OK;
}

void wf_unshare_file(wf_shared_file *file) {
    if (file->descriptor > 0) {
        close(file->descriptor);
    }
}

static weft_status read_back(int file, wf_bytes *contents) {
    off_t size = lseek(file, 0, SEEK_END);
    char *data = size < 0 ? NULL : wf_bytes_extend(contents, (size_t)size);
    WF_TRY(wf_bytes_status(contents));
    return data && pread(file, data, (size_t)size, 0) == size
               ? WEFT_OK
               : wf_io_error("read", "a program's output");
}

/* Returns 0 or an error number. */
static int spawn(const char *const *arguments, const int files[FILE_COUNT],
                 const wf_shared_file *shared, size_t shared_count, pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    const int sources[] = {files[INPUT], files[MESSAGES], files[MESSAGES], files[OUTPUT]};
    int failure = 0;
    for (int target = 0; target <= OUTPUT_DESCRIPTOR && !failure; target++) {
        failure = posix_spawn_file_actions_adddup2(&actions, sources[target], target);
    }
    for (size_t n = 0; n < shared_count && !failure; n++) {
        failure = wf_inherit_file(&actions, shared[n].descriptor);
    }
    if (!failure) {
        failure = posix_spawn(child, arguments[0], &actions, &attributes, (char *const *)arguments,
                              wf_environment());
    }
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static weft_status run(const char *const *arguments, const wf_bytes *input, int files[FILE_COUNT],
                       const wf_shared_file *shared, size_t shared_count,
                       wf_process_result *result) {
    for (int i = 0; i < FILE_COUNT; i++) {
        if ((files[i] = create_file()) < 0) {
            return wf_io_error("make a file for", arguments[0]);
        }
    }
    if (pwrite(files[INPUT], input->data, input->size, 0) != (ssize_t)input->size) {
        return wf_io_error("write the input of", arguments[0]);
    }
    pid_t child = 0;
    int failure = spawn(arguments, files, shared, shared_count, &child);
    if (failure) {
        errno = failure;
        return wf_io_error("run", arguments[0]);
    }
    /* If the program ignores SIGCHLD, this still waits, but gives no status. */
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    result->failed = status != 0;
    result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    WF_TRY(read_back(files[MESSAGES], &result->messages));
    return read_back(files[OUTPUT], &result->output);
}

weft_status wf_run_process_with(const char *const *arguments, const wf_bytes *input,
                                const wf_shared_file *shared, size_t shared_count,
                                wf_process_result *result) {
    int files[FILE_COUNT] = {-1, -1, -1};
    *result = (wf_process_result){0};
    weft_status status = run(arguments, input, files, shared, shared_count, result);
    for (int i = 0; i < FILE_COUNT && files[i] >= 0; i++) {
        close(files[i]);
    }
    return status;
}
