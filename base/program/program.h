/* What Weft's commands need from the operating system, beyond POSIX's files and threads. It is no
 * part of the library. */
#ifndef WEFT_BASE_PROGRAM_PROGRAM_H
#define WEFT_BASE_PROGRAM_PROGRAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

const char *wf_temporary_folder(void);
/* Whether `path` is another name of the standard output. */
bool wf_is_standard_output(const char *path);
/* How much of this process is in memory, or 0. */
double wf_resident_bytes(void);

/* ---- A stream of bytes both ways, between two processes ---- */

typedef struct wf_channel {
    intptr_t in, out;
} wf_channel;

/* These pass exactly `size` bytes, and return false once the other side has gone. */
bool wf_channel_send(wf_channel channel, const void *data, size_t size);
bool wf_channel_receive(wf_channel channel, void *data, size_t size);

/* ---- Child processes ---- */

typedef struct wf_child {
    intptr_t process; /* 0 if there is none */
    wf_channel channel;
    int log; /* of a copy: a file with all that it printed; else -1 */
} wf_child;

/* Does not return. */
typedef void wf_service(void *context, wf_channel channel);

/* Starts a copy of this program that calls `serve`, and that ends if this one does. Where there is
 * no fork(), the copy starts anew with the same command line, and must come to wf_serve_if_copy()
 * with an equal context. */
bool wf_start_copy(wf_service *serve, void *context, wf_child *child);
void wf_serve_if_copy(wf_service *serve, void *context);
/* Starts Python with the channel as its standard input and output, and outside the working folder,
 * from which it would import. Both lists end with null. */
bool wf_start_python(char *const *arguments, char *const *environment, wf_child *child);
/* Runs this program with other arguments, and returns whether it succeeded. */
bool wf_run_self(char *const *arguments, char *const *environment);

enum { WF_MAX_AWAITED = 64 };
/* Waits up to a second until a child has sent something or has ended, and marks each that has. */
void wf_await_children(const wf_child *children, size_t count, bool *ready);
/* Copies the start of the log, as a string. */
void wf_read_log(const wf_child *child, char *text, size_t size);
/* Makes the child's next wf_channel_receive() fail. */
void wf_dismiss_child(wf_child *child);
void wf_kill_child(const wf_child *child);

typedef struct wf_ending {
    int status;     /* if it did not crash */
    char crash[64]; /* the cause, or empty */
} wf_ending;

/* Waits for the child's end. Its log stays open, and is the caller's to close. */
wf_ending wf_reap_child(wf_child *child);

#endif
