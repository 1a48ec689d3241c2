/* Reads native WGSL. Its parameters are the buffers at @group(0) @binding(0), (1) and so on,
 * and then its push constants, if it has any. wgpu has no reflection, so they are found in the
 * text. */
#ifndef WEFT_BACKENDS_WEBGPU_WGSL_H
#define WEFT_BACKENDS_WEBGPU_WGSL_H

#include "backends/backend.h"

/* Appends native source with every buffer made writable storage, and describes it. */
weft_status wf_wg_prepare_wgsl(const wf_code *code, bool limits_loops, wf_bytes *text,
                               wf_signature *signature);

#endif
