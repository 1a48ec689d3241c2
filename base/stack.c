#include "base/stack.h"

#include <string.h>

typedef struct stack_call {
    weft_status (*function)(void *context);
    void *context;
    weft_status status;
    char error[WF_MESSAGE_SIZE], warnings[WF_MESSAGE_SIZE];
} stack_call;

static _Thread_local bool has_large_stack;

static void *run(void *argument) {
    stack_call *call = argument;
    has_large_stack = true;
    call->status = call->function(call->context);
    memcpy(call->error, weft_last_error(), sizeof call->error);
    memcpy(call->warnings, weft_last_warnings(), sizeof call->warnings);
    return NULL;
}

int wf_create_large_thread(pthread_t *thread, void *(*function)(void *), void *argument) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, WF_LARGE_STACK_SIZE);
    int failure = pthread_create(thread, &attributes, function, argument);
    pthread_attr_destroy(&attributes);
    return failure;
}

weft_status wf_call_with_large_stack(weft_status (*function)(void *context), void *context) {
    if (has_large_stack) {
        return function(context);
    }
    stack_call call = {.function = function, .context = context};
    pthread_t thread;
    int failure = wf_create_large_thread(&thread, run, &call);
    if (failure) {
        return wf_fail(WEFT_ERROR_OUT_OF_MEMORY, "cannot start a thread to compile on: %s",
                       strerror(failure));
    }
    pthread_join(thread, NULL);
    if (*call.warnings) {
        wf_set_warnings(call.warnings);
    }
    return call.status == WEFT_OK ? WEFT_OK : wf_fail(call.status, "%s", call.error);
}
