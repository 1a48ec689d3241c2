/* What is known of a chip from its vendor and its architecture's name, whatever the backend. */
#ifndef WEFT_BASE_ARCHITECTURE_H
#define WEFT_BASE_ARCHITECTURE_H

#include <weft/weft.h>

enum { WF_VENDOR_AMD = 0x1002, WF_VENDOR_NVIDIA = 0x10de, WF_VENDOR_INTEL = 0x8086 };

/* A set of devices, as the key of a table's row. A member that is zero matches every device. */
typedef struct wf_chips {
    const char *architecture; /* A glob with `*` and `?`, such as "gfx11*". */
    uint32_t vendor_id;
    weft_features features; /* The device must have all of these. */
} wf_chips;

bool wf_chips_include(const wf_chips *chips, const weft_device_info *device);

/* Sets the limits on registers from a table, unless the backend has set them. No driver has a query
 * for them. */
void wf_add_register_limits(weft_device_info *device);

#endif
