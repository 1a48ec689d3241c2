/* Cases that a driver fails through its own fault. Each entry needs evidence that Weft's input to
 * the driver is right, and goes when the driver is fixed: an unexpected pass fails the run. */
#include "conformance/harness/harness.h"

#include <fnmatch.h>

typedef struct known_fault {
    const char *cases; /* these three are globs */
    const char *device;
    const char *driver;
    const char *reason;
} known_fault;

static const known_fault faults[] = {
    {0},
};

const char *wf_known_fault(const char *name, const weft_device_info *device) {
    for (const known_fault *fault = faults; fault->cases; fault++) {
        if (fnmatch(fault->cases, name, 0) == 0 && fnmatch(fault->device, device->name, 0) == 0 &&
            fnmatch(fault->driver, device->driver, 0) == 0) {
            return fault->reason;
        }
    }
    return NULL;
}
