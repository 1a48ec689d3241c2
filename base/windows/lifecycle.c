#include "base/lifecycle.h"

#include <windows.h>

void wf_keep_loaded(void) {
    HMODULE self = NULL;
    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       (const char *)(void *)wf_keep_loaded, &self);
}

void wf_on_fork(void (*handler)(void)) {
    (void)handler;
}

void wf_on_exit(void (*handler)(void)) {
    (void)handler;
}

weft_status wf_call_keeping_signal_handlers(weft_status (*function)(void *context), void *context) {
    return function(context);
}

void wf_tolerate_division_by_zero(void) {
}
