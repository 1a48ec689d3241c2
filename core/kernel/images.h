/* Images and samplers among a dispatch's bindings. An image is bound as a view; its extents become
 * arguments, and its format and sampler choose the kernel's variant. */
#ifndef WEFT_CORE_KERNEL_IMAGES_H
#define WEFT_CORE_KERNEL_IMAGES_H

#include "core/kernel/kernel.h"

/* For a kernel with images, wf_call.push points to this. */
typedef struct wf_image_arguments {
    char block[WF_MAX_ARGUMENT_SIZE];
    wf_image_modes modes;
} wf_image_arguments;

/* Returns the modes in which each image has its declared format and each sampler is the default
 * one. */
wf_image_modes wf_default_modes(const weft_kernel *kernel);

/* Checks the images and samplers among `arguments`, and sets the views of the images. */
weft_status wf_bind_images(const weft_kernel *kernel, const weft_arguments *arguments,
                           weft_view *views, wf_image_arguments *made);

/* Gives the modes of a call, with the textures of its views, which a graph may have replaced since
 * they were bound. Returns whether there is any texture. */
bool wf_choose_modes(const wf_call *call, wf_image_modes *modes);

#endif
