/* Textures. Those that no kernel loads are copied to. WebGPU does that only from rows that start at
 * multiples of 256 bytes, so a kernel first pads any others. */
#ifndef WEFT_BACKENDS_WEBGPU_TEXTURE_H
#define WEFT_BACKENDS_WEBGPU_TEXTURE_H

#include "backends/webgpu/device.h"

weft_status wf_wg_texture_create(wf_device *handle, const wf_texture_desc *desc,
                                 wf_texture **created);
void wf_wg_texture_destroy(wf_device *handle, wf_texture *destroyed);
weft_status wf_wg_texture_load(wf_wg_device *device, const wf_command *command);
/* Releases the samplers and the kernels, for a device that is closing. */
void wf_wg_release_texture_tools(wf_wg_device *device);

#endif
