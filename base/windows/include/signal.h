#include_next <signal.h>

#ifndef WEFT_WINDOWS_SIGNAL_H
#define WEFT_WINDOWS_SIGNAL_H

#define SIGQUIT SIGBREAK
/* Nothing raises these, and sigaction() refuses them. */
enum { SIGHUP = 64, SIGBUS, SIGSYS, SIGXFSZ, WF_SIGPIPE };
#undef SIGPIPE
#define SIGPIPE WF_SIGPIPE

/* Every handler is called once, on a thread of its own if the console raised the signal. */
enum { SA_RESETHAND = 0, SA_RESTART = 0 };

struct sigaction {
    void (*sa_handler)(int);
    int sa_flags;
    void *exception_filter; /* for SIGSEGV, the other way to catch a crash */
};

int sigaction(int number, const struct sigaction *action, struct sigaction *earlier);
int wf_raise(int number);
#define raise(number) wf_raise(number)

#endif
