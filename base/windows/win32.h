/* What the files of this folder share. The headers in include/ add to MinGW's the part of POSIX
 * that Weft uses, with every path and variable in UTF-8, so that no other code knows of Windows. */
#ifndef WEFT_BASE_WINDOWS_WIN32_H
#define WEFT_BASE_WINDOWS_WIN32_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <windows.h>

typedef struct wf_wide_path {
    wchar_t text[PATH_MAX];
} wf_wide_path;

/* Both results are to be freed, and are null if memory runs out. */
wchar_t *wf_widen(const char *text);
char *wf_narrow(const wchar_t *text);
/* Returns the absolute path, in the form that may exceed MAX_PATH if it has to. A path that is too
 * long or is not UTF-8 gives one that every call refuses. */
const wchar_t *wf_widen_path(const char *path, wf_wide_path *wide);
/* Writes a path that the system gave, with forward slashes. Returns false if it does not fit. */
bool wf_narrow_path(const wchar_t *wide, char *path, size_t size);

/* Sets errno from GetLastError(), and returns -1. */
int wf_set_errno(void);
/* The text of GetLastError(), valid until this thread's next call. */
char *wf_system_message(void);

/* CreateFile(), but others may read, write, replace and delete the file meanwhile. */
HANDLE wf_open_handle(const char *path, DWORD access, DWORD creation, DWORD flags);
/* A new file in the temporary folder, which vanishes with its last handle. */
HANDLE wf_open_nameless(void);

typedef struct wf_new_process {
    const char *program;
    const char *const *arguments; /* null for this process's own command line */
    char *const *environment;     /* null for this process's own */
    const char *folder;           /* null for this process's own */
    HANDLE
    handles[5]; /* standard input, output and error, and others to inherit; any may be null */
    DWORD flags;
} wf_new_process;

/* Starts a process that inherits no other handles and ends when this one does. Null on failure. */
HANDLE wf_launch_process(const wf_new_process *launch);

#endif
