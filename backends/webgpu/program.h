/* Compute pipelines. */
#ifndef WEFT_BACKENDS_WEBGPU_PROGRAM_H
#define WEFT_BACKENDS_WEBGPU_PROGRAM_H

#include "backends/webgpu/device.h"

weft_status wf_wg_program_create(wf_device *handle, const wf_program_desc *desc, wf_bytes *binary,
                                 wf_signature *signature, wf_program **created);
/* Makes a program that is `shape` with a pipeline and a layout. */
weft_status wf_wg_program_build(wf_wg_device *device, const wf_code *code, wf_wg_program shape,
                                wf_wg_program **created);
void wf_wg_program_destroy(wf_device *handle, wf_program *destroyed);
/* Like wf_wg_program_create(), for a caller that holds the lock. */
weft_status wf_wg_program_create_locked(wf_device *handle, const wf_program_desc *desc,
                                        wf_bytes *binary, wf_signature *signature,
                                        wf_program **created);

#endif
