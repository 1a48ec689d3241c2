/* Arrays as images, and PNG files. An image's array has the shape [DEPTH,] HEIGHT, WIDTH
 * [,CHANNELS]. */
#ifndef WEFT_JOB_IMAGE_H
#define WEFT_JOB_IMAGE_H

#include "io/array.h"

/* As wf_array_load(), but also takes a PNG file or "zeros:FORMAT:WIDTH,HEIGHT[,DEPTH]". `resource`
 * may be null; if it is an image of one channel, a PNG file is read as grey. */
wf_exit wf_image_load(const char *source, const weft_resource_info *resource, wf_array *array);
/* Sets all but the buffer. `source` names the array in a message. */
wf_exit wf_image_describe(const char *source, const wf_array *array,
                          const weft_resource_info *resource, weft_image *image);
/* Replaces `*contents`, which has the type and the shape of `array`, by a PNG file. With null, only
 * checks that there could be one. */
wf_exit wf_png_encode(const char *path, const wf_array *array, weft_value *contents);

/* Reads words such as "linear,repeat". */
wf_exit wf_parse_sampler(const char *text, weft_sampler *sampler);

#endif
