/* The input is a device selector. The test runs with no drivers to find. */
#include "tests/fuzz/fuzz.h"

#include <weft/weft.h>

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *selector = strndup((const char *)data, size);
    weft_device_list *list = NULL;
    FUZZ_CHECK(selector);
    weft_status status = weft_list_devices(selector, &list);
    FUZZ_CHECK(status == WEFT_OK ? list != NULL
                                 : status == WEFT_ERROR_INVALID && strchr(selector, ':'));
    weft_device_list_release(list);
    free(selector);
    return 0;
}
