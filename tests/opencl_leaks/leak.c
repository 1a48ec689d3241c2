/* Ends with its device open, which the layer must notice. */
#include <weft/weft.h>

int main(void) {
    static weft_device *device;
    return weft_device_open("opencl", &device) != WEFT_OK;
}
