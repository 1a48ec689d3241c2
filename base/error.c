#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[WF_MESSAGE_SIZE], warnings[WF_MESSAGE_SIZE];

void wf_set_error(const char *format, ...) {
    char fresh[WF_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh, sizeof fresh, format, arguments);
    va_end(arguments);
    memcpy(message, fresh, strlen(fresh) + 1);
}

const char *weft_last_error(void) {
    return message;
}

void wf_set_warnings(const char *text) {
    snprintf(warnings, sizeof warnings, "%s", text);
}

const char *weft_last_warnings(void) {
    return warnings;
}
