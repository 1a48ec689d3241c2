/* How a case ends, and what it owns until then. */
#include "conformance/harness/harness.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void set_message(wf_test *t, const char *context, const char *format, va_list arguments) {
    char *message = wf_state_of(t)->outcome.message;
    size_t size = sizeof wf_state_of(t)->outcome.message;
    size_t used = *context ? (size_t)snprintf(message, size, "%s: ", context) : 0;
    vsnprintf(message + used, size - used, format, arguments);
}

void wf_test_fail(wf_test *t, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_message(t, wf_state_of(t)->context, format, arguments);
    va_end(arguments);
    fail();
    __builtin_unreachable();
}

void wf_test_skip(wf_test *t, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_message(t, "", format, arguments);
    va_end(arguments);
    wf_state_of(t)->outcome.verdict = WF_SKIPPED;
    skip();
    __builtin_unreachable();
}

void wf_require(wf_test *t, weft_features features) {
    const char *names = "";
    for (weft_features rest = features & ~t->info->features; rest; rest &= rest - 1) {
        names = wf_text(t, "%s%s%s", names, *names ? ", " : "", weft_feature_name(rest & -rest));
    }
    if (*names) {
        wf_test_skip(t, "needs %s", names);
    }
}

void wf_abandon_process(wf_test *t) {
    wf_state_of(t)->outcome.last = true;
}

void wf_context(wf_test *t, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(wf_state_of(t)->context, sizeof wf_state_of(t)->context, format, arguments);
    va_end(arguments);
}

void wf_expect_integer(wf_test *t, const char *what, uint64_t got, uint64_t want) {
    if (got != want) {
        wf_test_fail(t, "%s is %" PRId64 ", expected %" PRId64, what, (int64_t)got, (int64_t)want);
    }
}

void wf_expect_status(wf_test *t, const char *call, weft_status got, weft_status want,
                      const char *words) {
    const char *message = got == WEFT_OK ? "no error" : weft_last_error();
    if (got != want) {
        wf_test_fail(t, "%s gave status %d, expected %d: %s", call, got, want, message);
    }
    if (!*message || !strcasestr(message, words)) {
        wf_test_fail(t, "%s should mention \"%s\", but says: %s", call, words, message);
    }
}

void wf_defer(wf_test *t, void (*release)(void *), void *object) {
    wf_state *state = wf_state_of(t);
    if (state->deferred_count == state->deferred_capacity) {
        size_t capacity = 2 * state->deferred_capacity + 64;
        wf_deferred *grown = realloc(state->deferred, capacity * sizeof *grown);
        if (!grown) {
            wf_test_fail(t, "out of host memory");
        }
        state->deferred = grown;
        state->deferred_capacity = capacity;
    }
    state->deferred[state->deferred_count++] = (wf_deferred){release, object};
}

size_t wf_mark(wf_test *t) {
    return wf_state_of(t)->deferred_count;
}

void wf_release_since(wf_test *t, size_t mark) {
    wf_state *state = wf_state_of(t);
    while (state->deferred_count > mark) {
        wf_deferred last = state->deferred[--state->deferred_count];
        last.release(last.object);
    }
}

void *wf_scratch(wf_test *t, size_t size) {
    void *memory = calloc(size ? size : 1, 1);
    if (!memory) {
        wf_test_fail(t, "out of host memory");
    }
    wf_defer(t, free, memory);
    return memory;
}

char *wf_text(wf_test *t, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        wf_test_fail(t, "out of host memory");
    }
    wf_defer(t, free, text);
    return text;
}
