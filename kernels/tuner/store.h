/* Tuning files:
 *
 *     {"version": 1, "backend": "cuda", "device": "NAME",
 *      "library": {"softmax/f32/1024": {"group_size": 128, "quads": 4}},
 *      "kernels": {"blur.comp": {"0": 256}}}
 */
#ifndef WEFT_KERNELS_TUNER_STORE_H
#define WEFT_KERNELS_TUNER_STORE_H

#include "base/error.h"

#include <cjson/cJSON.h>

#define WF_LIBRARY_SECTION "library"
#define WF_KERNELS_SECTION "kernels"
#define WF_MAX_STORED_VALUE 1000000000000 /* in magnitude; JSON's numbers hold it exactly */

/* A missing file reads as one with no entries. A damaged or a newer one is refused. */
weft_status wf_tuning_load(const weft_device_info *device, cJSON **file);
/* Replaces one entry, and keeps all else that the file holds. Takes `entry`, even on failure. */
weft_status wf_tuning_save(const weft_device_info *device, const char *section, const char *name,
                           cJSON *entry);
/* Leaves `value` alone unless the entry, which may be null, has an integer for `knob`. */
void wf_tuning_read(const cJSON *entry, const char *knob, int64_t *value);

#endif
