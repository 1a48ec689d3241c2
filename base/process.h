/* Runs other programs, such as compilers, with no shell. */
#ifndef WEFT_BASE_PROCESS_H
#define WEFT_BASE_PROCESS_H

#include "base/bytes.h"

/* Looks for the program `name` in `folders`, a list in the form of PATH, and appends its path.
 * Relative folders are skipped, so that nothing is run from the working folder by accident. */
bool wf_find_program(const char *name, const char *folders, wf_bytes *path);

/* Among a program's arguments, these two pointers stand for the paths of a file that holds its
 * input and of a file for its output. */
extern const char wf_input_file[], wf_output_file[];

typedef struct wf_process_result {
    wf_bytes output;   /* what the program wrote to wf_output_file */
    wf_bytes messages; /* its standard output and standard error */
    bool failed;       /* it ended with a status other than 0, or was killed */
    int signal;        /* that killed it, or 0 */
} wf_process_result;

/* A file that a program can open by `path` while it is shared with that program. */
typedef struct wf_shared_file {
    char path[784];
    int descriptor;
} wf_shared_file;

/* `file` must be zeroed. Unshare it after a failure too. */
weft_status wf_share_file(const void *data, size_t size, wf_shared_file *file);
void wf_unshare_file(wf_shared_file *file);

/* Runs the program `arguments[0]` and waits for it; the list ends with null. The call fails only if
 * the program cannot be run. No file is left behind. Free the result's bytes, after a failure too.
 */
weft_status wf_run_process_with(const char *const *arguments, const wf_bytes *input,
                                const wf_shared_file *shared, size_t shared_count,
                                wf_process_result *result);

static inline weft_status wf_run_process(const char *const *arguments, const wf_bytes *input,
                                         wf_process_result *result) {
    return wf_run_process_with(arguments, input, NULL, 0, result);
}

#endif
