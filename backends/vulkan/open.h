/* Lists, opens and closes devices. */
#ifndef WEFT_BACKENDS_VULKAN_OPEN_H
#define WEFT_BACKENDS_VULKAN_OPEN_H

#include "backends/backend.h"

weft_status wf_vk_enumerate(wf_bytes *infos);
weft_status wf_vk_device_open(const weft_device_info *info, wf_traits *traits, wf_device **opened);
weft_status wf_vk_device_wrap(const weft_native_device *native, weft_device_info *info,
                              wf_traits *traits, wf_device **opened);
void wf_vk_device_close(wf_device *handle);

#endif
