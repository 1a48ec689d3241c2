/* Fills and copies as dispatches. A discrete GPU's copy engine is several times slower than a
 * kernel within device memory, and changing to it and back takes 5 us. */
#ifndef WEFT_BACKENDS_VULKAN_COPY_H
#define WEFT_BACKENDS_VULKAN_COPY_H

#include "backends/vulkan/device.h"

typedef struct wf_vk_copy_part {
    wf_dispatch dispatch;
    wf_range slots[2];
    uint32_t push[4];
} wf_vk_copy_part;

/* The kernel, if it suits these ranges and can be made; else null. `from` is null for a fill. The
 * kernel is made on first use, and destroyed with the device. */
wf_program *wf_vk_copier(wf_vk_device *device, const wf_range *to, const wf_range *from);
/* Takes as much as one dispatch can move off the front of both ranges. `to` is whole words. With
 * `repeats`, `from` is the same 16 aligned bytes throughout. */
void wf_vk_next_copy_part(wf_program *copier, wf_range *to, wf_range *from, bool repeats,
                          wf_vk_copy_part *part);

#endif
