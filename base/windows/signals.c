#include "base/windows/win32.h"

#include <errno.h>
#include <signal.h>

int sigaction(int number, const struct sigaction *action, struct sigaction *earlier) {
    if (number >= NSIG) {
        errno = EINVAL;
        return -1;
    }
    struct sigaction before = {.sa_handler = signal(number, SIG_IGN)};
    if (number == SIGSEGV) {
        before.exception_filter = (void *)SetUnhandledExceptionFilter(NULL);
        SetUnhandledExceptionFilter(
            (LPTOP_LEVEL_EXCEPTION_FILTER)(action ? action : &before)->exception_filter);
    }
    signal(number, (action ? action : &before)->sa_handler);
    if (earlier) {
        *earlier = before;
    }
    return 0;
}

/* The C runtime would exit with 3, which the command gives another meaning. */
int wf_raise(int number) {
    struct sigaction action;
    if ((number == SIGINT || number == SIGBREAK) && sigaction(number, NULL, &action) == 0 &&
        action.sa_handler == SIG_DFL) {
        TerminateProcess(GetCurrentProcess(), CONTROL_C_EXIT);
    }
    return (raise)(number);
}
