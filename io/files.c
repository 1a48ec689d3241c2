#include "io/files.h"

#include "base/path.h"
#include "base/program/program.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_all(FILE *file, void **data, size_t *size) {
    struct stat status;
    size_t expected = fstat(fileno(file), &status) == 0 ? (size_t)status.st_size : 0;
    for (size_t capacity = expected + BUFSIZ; !feof(file) && !ferror(file); capacity *= 2) {
        char *grown = realloc(*data, capacity);
        if (!grown) {
            return false;
        }
        *data = grown;
        *size += fread(grown + *size, 1, capacity - *size, file);
    }
    return !ferror(file);
}

wf_exit wf_read_input(const char *path, void **data, size_t *size) {
    *data = NULL;
    *size = 0;
    FILE *file = fopen(path, "rb");
    wf_exit result = file && read_all(file, data, size)
                         ? WF_EXIT_DONE
                         : wf_report(WF_EXIT_FAILED, "cannot read %s: %s", path, strerror(errno));
    if (file) {
        fclose(file);
    }
    return result;
}

bool wf_has_ending(const char *path, const char *ending) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ending) == 0;
}

bool wf_is_format(const char *path, weft_value contents, const char *ending, const char *magic) {
    const char *dot = strrchr(wf_file_name(path), '.');
    struct stat status;
    bool unnamed = !dot || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode));
    return wf_has_ending(path, ending) || (unnamed && contents.size >= strlen(magic) &&
                                           memcmp(contents.data, magic, strlen(magic)) == 0);
}

typedef struct staged_file {
    char target[PATH_MAX];
    char temporary[PATH_MAX + 16]; /* empty unless it exists */
    bool is_end;                   /* of the list */
} staged_file;

static bool put_value(FILE *file, weft_value value) {
    return value.size == 0 || fwrite(value.data, 1, value.size, file) == value.size;
}

static bool put_and_close(FILE *file, const wf_output *output) {
    if (!file) {
        return false;
    }
    bool written = put_value(file, output->header) && put_value(file, output->body);
    return (file == stdout ? fflush(file) : fclose(file)) == 0 && written;
}

static mode_t new_file_mode(void) {
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* The one name of a file that need not exist yet. A link to nothing has none. */
static bool resolve(const char *path, char target[PATH_MAX]) {
    struct stat link;
    if (realpath(path, target)) {
        return true;
    }
    if (errno != ENOENT || path[0] == '\0' || lstat(path, &link) == 0) {
        return false;
    }
    const char *name = wf_file_name(path);
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
    if (!realpath(folder, target)) {
        return false;
    }
    size_t length = strlen(target);
    errno = ENAMETOOLONG;
    return (size_t)snprintf(target + length, PATH_MAX - length, "/%s", name) < PATH_MAX - length;
}

/* Writes a temporary file in the target's folder. */
static bool stage(const wf_output *output, mode_t mode, staged_file *staged) {
    if (!resolve(output->path, staged->target)) {
        return false;
    }
    const char *slash = strrchr(staged->target, '/');
    snprintf(staged->temporary, sizeof staged->temporary, "%.*s.weft-XXXXXX",
             slash ? (int)(slash + 1 - staged->target) : 0, staged->target);
    int descriptor = mkstemp(staged->temporary);
    if (descriptor < 0) {
        staged->temporary[0] = '\0';
        return false;
    }
    fchmod(descriptor, mode); /* some file systems have no modes */
    return put_and_close(fdopen(descriptor, "wb"), output);
}

/* Pipes and devices cannot be replaced, so they are written at once. */
static bool write_or_stage(const wf_output *output, staged_file *staged) {
    struct stat status;
    bool exists = stat(output->path, &status) == 0;
    if (strcmp(output->path, "-") == 0 || (exists && wf_is_standard_output(output->path))) {
        return put_and_close(stdout, output);
    }
    if (!exists) {
        return stage(output, new_file_mode(), staged);
    }
    if (!S_ISREG(status.st_mode)) {
        return put_and_close(fopen(output->path, "wb"), output);
    }
    return access(output->path, W_OK) == 0 && stage(output, status.st_mode & 0777, staged);
}

static wf_exit cannot_write(const wf_output *output) {
    return wf_report(WF_EXIT_FAILED, "cannot write %s: %s", output->path, strerror(errno));
}

static wf_exit stage_and_replace(const wf_output *outputs, size_t count, staged_file *staged) {
    for (size_t i = 0; i < count; i++) {
        if (!write_or_stage(&outputs[i], &staged[i])) {
            return cannot_write(&outputs[i]);
        }
        for (size_t j = 0; j < i && staged[i].temporary[0]; j++) {
            if (strcmp(staged[j].target, staged[i].target) == 0) {
                return wf_report(WF_EXIT_USAGE, "two buffers would be saved to %s",
                                 outputs[i].path);
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (staged[i].temporary[0] && rename(staged[i].temporary, staged[i].target) != 0) {
            return cannot_write(&outputs[i]);
        }
        staged[i].temporary[0] = '\0';
    }
    return WF_EXIT_DONE;
}

/* The files of the call in progress, for the signal handler. */
static staged_file *volatile in_progress;

static void remove_temporaries(void) {
    for (const staged_file *file = in_progress; file && !file->is_end; file++) {
        if (file->temporary[0]) {
            unlink(file->temporary);
        }
    }
}

static void clean_up_and_end(int number) {
    remove_temporaries();
    signal(number, SIG_DFL);
    raise(number);
}

/* Only a signal that would end the process is taken over. */
static void replace_handlers(void (*from)(int), void (*to)(int)) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM};
    for (size_t i = 0; i < sizeof numbers / sizeof numbers[0]; i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler == from) {
            sigaction(numbers[i], &(struct sigaction){.sa_handler = to}, NULL);
        }
    }
}

wf_exit wf_write_outputs(const wf_output *outputs, size_t count) {
    staged_file *staged = calloc(count + 1, sizeof *staged);
    if (!staged) {
        return wf_report_no_memory();
    }
    staged[count].is_end = true;
    in_progress = staged;
    replace_handlers(SIG_DFL, clean_up_and_end);
    wf_exit result = stage_and_replace(outputs, count, staged);
    remove_temporaries();
    replace_handlers(clean_up_and_end, SIG_DFL);
    in_progress = NULL;
    free(staged);
    return result;
}
