/* cmocka, with a check for calls to Weft. */
#ifndef WEFT_TESTS_OK_H
#define WEFT_TESTS_OK_H

#include <weft/weft.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define OK(call)                                                                                   \
    do {                                                                                           \
        if ((call) != WEFT_OK) {                                                                   \
            fail_msg("%s: %s", #call, weft_last_error());                                          \
        }                                                                                          \
    } while (0)

#endif
