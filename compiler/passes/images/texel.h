/* Loads and stores of one texel, for wf_lower_images(). They convert between the image's format and
 * four channels of 32 bits. Texels are moved as words, so that no format needs a device feature. */
#ifndef WEFT_COMPILER_PASSES_TEXEL_H
#define WEFT_COMPILER_PASSES_TEXEL_H

#include "compiler/ir/build.h"

typedef struct wf_texel {
    wf_ir *ir;
    uint32_t slot; /* with `base` and `guard`, as in a wf_place */
    wf_id base, index, guard;
    weft_format format;
    wf_id scalar; /* the type of a channel in the kernel */
    uint32_t flags;
} wf_texel;

wf_id wf_load_texel(const wf_texel *texel);
void wf_store_texel(const wf_texel *texel, wf_id value);

#endif
