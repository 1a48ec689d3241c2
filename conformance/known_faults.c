/* Cases that a driver fails through its own fault. Each entry needs evidence that Weft's input to
 * the driver is right, and goes when the driver is fixed: an unexpected pass fails the run. */
#include "conformance/harness/harness.h"

const wf_known_fault wf_known_faults[] = {
    {0},
};
