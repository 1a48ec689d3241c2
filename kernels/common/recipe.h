/* A recipe is all that one of the library's kernels is compiled from. */
#ifndef WEFT_KERNELS_RECIPE_H
#define WEFT_KERNELS_RECIPE_H

#include "kernels/common/op.h"

#define WF_NO_TYPE (-1)

/* How a kernel reaches four elements of one array. common.glsl has the same values. */
enum { WF_TOGETHER, WF_ONE_BY_ONE, WF_ALL_EQUAL };
/* Strides of 0 and 1 are compiled in. */
enum { WF_STRIDE_0, WF_STRIDE_1, WF_STRIDE_ANY };

typedef struct wf_array_recipe {
    int8_t type;
    uint8_t odd, quads;
    uint8_t rank : 4, has_first : 1, has_base : 1;
    uint16_t strides; /* two bits for each axis */
} wf_array_recipe;

/* It is compared as bytes, up to the end of its arrays, and together with its generator's key. */
typedef struct wf_recipe {
    const char *file;
    wf_define defines[WF_MAX_DEFINES];
    uint32_t constants[1 + WF_MAX_CONSTANTS];
    uint32_t subgroup_size;
    uint8_t access, value_type, storage16;
    uint8_t word_count;   /* of the launch's own; those of the length and the layouts follow */
    uint8_t length_words; /* of the length on the device, or 0 */
    uint8_t array_count;
    wf_array_recipe arrays[WF_MAX_ARRAYS];
} wf_recipe;

static inline size_t wf_recipe_size(const wf_recipe *recipe) {
    return offsetof(wf_recipe, arrays) + recipe->array_count * sizeof *recipe->arrays;
}

/* Gives the kernel from the device's cache, and compiles it if it is not there. During the first
 * sweep of weft_prepare() it is only noted, and `*kernel` is null. */
weft_status wf_kernel_for(const wf_op *op, const wf_recipe *recipe, const wf_generator *generator,
                          weft_kernel **kernel);

#endif
