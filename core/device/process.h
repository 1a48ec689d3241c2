/* Whether this process may still call its drivers.
 *
 * A child that is forked after a driver has started inherits the driver's memory and locks but none
 * of its threads, so any call into the driver could hang. In such a child the drivers are
 * abandoned: every call on a device fails at once, and releasing an object does nothing. The same
 * holds for a process that exits while work is still running. */
#ifndef WEFT_CORE_DEVICE_PROCESS_H
#define WEFT_CORE_DEVICE_PROCESS_H

#include "base/error.h"

#include <stdatomic.h>

/* Why the drivers are abandoned, or null. Once it is set, it stays. */
extern _Atomic(const char *) wf_abandonment;

static inline bool wf_drivers_abandoned(void) {
    return atomic_load_explicit(&wf_abandonment, memory_order_relaxed) != NULL;
}

/* Fails with `status` if the drivers are abandoned. */
static inline weft_status wf_drivers_check(weft_status status) {
    return wf_drivers_abandoned() ? wf_fail(status, "%s", wf_abandonment) : WEFT_OK;
}

/* Must come before any call that may start a driver. If it turns out that the driver is absent or
 * has no device, wf_driver_absent() takes the call back. */
void wf_driver_starting(void);
void wf_driver_absent(void);

#endif
