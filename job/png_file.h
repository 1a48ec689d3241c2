/* PNG files, with their samples as stored: no gamma, colour profile or alpha is applied. */
#ifndef WEFT_JOB_PNG_FILE_H
#define WEFT_JOB_PNG_FILE_H

#include "io/report.h"

/* Rows of pixels from the top, with no padding. */
typedef struct wf_pixels {
    void *samples; /* uint8_t or uint16_t */
    uint32_t width, height;
    uint32_t channels; /* 1 or 4 */
    uint32_t depth;    /* 8 or 16 bits */
} wf_pixels;

/* Gives four channels. Palettes are looked up, and depths below 8 are scaled to 8. Free
 * `pixels->samples`, after a failure too. `path` is for messages. */
wf_exit wf_png_read(const char *path, weft_value file, wf_pixels *pixels);
/* Free `file->data`, after a failure too. */
wf_exit wf_png_write(const char *path, const wf_pixels *pixels, weft_value *file);

#endif
