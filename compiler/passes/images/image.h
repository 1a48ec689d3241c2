/* What the parts of wf_lower_images() share. */
#ifndef WEFT_COMPILER_PASSES_IMAGE_H
#define WEFT_COMPILER_PASSES_IMAGE_H

#include "compiler/passes/images/texel.h"

/* An image instruction, and what is known of one mip level of its image. */
typedef struct wf_image {
    wf_ir *ir;
    const uint32_t *args; /* the WF_IMAGE_ operands */
    uint32_t flags;
    const wf_resource *resource;
    wf_image_mode mode;
    uint32_t slot; /* of its first element, once the module is reflected */
    wf_id scalar;  /* the type of a channel, as the kernel sees it */
    uint32_t axes; /* the dimensions, and one more for layers or faces */
    wf_id extent[3];
    wf_id first; /* the index of the level's first texel */
} wf_image;

/* ---- lower_images.c ---- */

/* Takes level 0 and an unsigned integer. A level past the last is the last. */
wf_image wf_image_at_level(const wf_image *base, wf_id level);
/* The texel at an integer for each axis, which may lie outside. */
wf_texel wf_locate_texel(const wf_image *of, const wf_id *at);

/* ---- sample.c ---- */

wf_id wf_sample_image(const wf_image *base);
wf_id wf_gather_image(const wf_image *base);

/* ---- sample_texture.c ---- */

/* Where a sample is taken. */
typedef struct wf_texture_point {
    const wf_id *at;    /* a float for each dimension, or a cube's direction */
    bool in_texels;     /* of level 0; else `at` runs from 0 to 1 */
    wf_id layer, level; /* integers; the layer exists */
} wf_texture_point;

/* Samples one level with the texture units. Returns 0 if the image has no texture that will do. */
wf_id wf_sample_texture(const wf_image *base, const wf_texture_point *point);

/* ---- Arithmetic ---- */

static inline wf_id wf_image_real(wf_ir *ir, double value) {
    return wf_constant(ir, wf_float_type(ir, 32), wf_float_bits(value, 32));
}

/* Calls a function of GLSL.std.450 with one operand if `b` is 0, and otherwise with two. */
static inline wf_id wf_image_math(wf_ir *ir, uint32_t function, wf_id a, wf_id b) {
    return wf_insert(ir, wf_create(ir, WF_OP_GLSL, wf_def(ir, a)->type, b ? 3 : 2,
                                   (uint32_t[]){function, a, b}));
}

/* NaN becomes `least`. */
static inline wf_id wf_image_clamp(wf_ir *ir, wf_id value, double least, double most) {
    value = wf_image_math(ir, GLSLstd450NMax, value, wf_image_real(ir, least));
    return wf_image_math(ir, GLSLstd450NMin, value, wf_image_real(ir, most));
}

static inline wf_id wf_image_integer(wf_ir *ir, wf_id vector, uint32_t n) {
    return wf_build(ir, SpvOpSConvert, wf_int_type(ir, 32), wf_component(ir, vector, n));
}

#endif
