/* The backends that are built in. Their table is in <weft/backend.h>; they fail with wf_fail(). */
#ifndef WEFT_BACKENDS_BACKEND_H
#define WEFT_BACKENDS_BACKEND_H

#include "compiler/compiler.h"

#include <weft/backend.h>

extern const wf_backend wf_cuda_backend, wf_hip_backend, wf_vulkan_backend, wf_opencl_backend;
/* Only where the build found their headers. */
extern const wf_backend wf_gles_backend, wf_webgpu_backend;

/* Copy engines load a texture several times more slowly than a kernel does. So a backend has a
 * kernel, with groups of this size, for the textures that are rewritten most: these. */
enum { WF_LOADER_WIDTH = 32, WF_LOADER_HEIGHT = 8 };

static inline bool wf_suits_loader(const wf_texture_desc *desc) {
    return desc->shape == WF_TEXTURE_2D && desc->level_count == 1;
}

/* That kernel's dispatch. The caller adds its block. */
static inline wf_dispatch wf_loader_dispatch(wf_program *loader, const wf_command *command) {
    const wf_texture_level *level = command->load.desc->levels;
    return (wf_dispatch){.program = loader,
                         .groups = {(level->width + WF_LOADER_WIDTH - 1) / WF_LOADER_WIDTH,
                                    (level->height + WF_LOADER_HEIGHT - 1) / WF_LOADER_HEIGHT, 1},
                         .slots = &command->load.from,
                         .slot_count = 1,
                         .textures = &command->load.to};
}

/* What the translator makes up for under any `wf_target.cross_compiler`. */
#define WF_CROSS_COMPILED_FEATURES                                                                 \
    (WEFT_FEATURE_SCALAR_LAYOUT | WEFT_FEATURE_DOT_PRODUCT | WEFT_FEATURE_BUFFER_ARRAYS |          \
     WEFT_FEATURE_SHARED_ZERO_INIT | WEFT_FEATURE_SHARED_LAYOUT)

#endif
