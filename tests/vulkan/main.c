#include "tests/vulkan/disguise.h"

int main(void) {
    /* Weft keeps its first list of devices, which must show no disguise. */
    weft_device *device = NULL;
    weft_device_open("vulkan", &device);
    weft_device_release(device);
    return test_limits() + test_failures() + test_stalls() + test_copies() + test_submissions();
}
