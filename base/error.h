/* The message behind weft_last_error(). */
#ifndef WEFT_BASE_ERROR_H
#define WEFT_BASE_ERROR_H

#include <weft/weft.h>

#ifdef __MINGW32__ /* where plain "printf" means Microsoft's dialect */
#define WF_PRINTF(string, first) __attribute__((format(gnu_printf, string, first)))
#else
#define WF_PRINTF(string, first) __attribute__((format(printf, string, first)))
#endif

enum { WF_MESSAGE_SIZE = 4096 };

/* Sets the text of weft_last_warnings(). */
void wf_set_warnings(const char *text);

/* Sets this thread's message. The arguments may include weft_last_error(), to add context. */
WF_PRINTF(1, 2) __attribute__((cold)) void wf_set_error(const char *format, ...);

/* Sets the message and yields `status`. A macro, so that static analysis sees the status. */
#define wf_fail(status, ...) (wf_set_error(__VA_ARGS__), (status))
#define wf_out_of_memory() wf_fail(WEFT_ERROR_OUT_OF_MEMORY, "out of host memory")

/* Returns from the calling function if `call` fails. */
#define WF_TRY(call)                                                                               \
    do {                                                                                           \
        weft_status wf_tried = (call);                                                             \
        if (wf_tried != WEFT_OK) {                                                                 \
            return wf_tried;                                                                       \
        }                                                                                          \
    } while (0)

/* Refuses a null argument of a public function. */
#define WF_REQUIRE(argument)                                                                       \
    do {                                                                                           \
        if (!(argument)) {                                                                         \
            return wf_fail(WEFT_ERROR_INVALID, "%s: %s is null", __func__, #argument);             \
        }                                                                                          \
    } while (0)

/* Refuses an options struct that asks for something which this version does not know. */
#define WF_CHECK_RESERVED(options)                                                                 \
    WF_TRY(wf_check_reserved((options)->reserved, sizeof(options)->reserved, __func__))

static inline weft_status wf_check_reserved(const uint64_t *reserved, size_t size,
                                            const char *function) {
    for (size_t i = 0; i < size / sizeof *reserved; i++) {
        if (reserved[i]) {
            return wf_fail(WEFT_ERROR_UNSUPPORTED,
                           "%s: a reserved member is not zero; the struct is uninitialised, or "
                           "the program needs a newer Weft",
                           function);
        }
    }
    return WEFT_OK;
}

#endif
