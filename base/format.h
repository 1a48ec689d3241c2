/* The channels and the types of image formats. */
#ifndef WEFT_BASE_FORMAT_H
#define WEFT_BASE_FORMAT_H

#include <weft/weft.h>

typedef struct wf_format {
    const char *name;
    weft_type type; /* The type of a channel in memory. U8 is normalised to the range 0 to 1. */
    uint32_t channels;
} wf_format;

/* Every member is zero for an unknown format. */
const wf_format *wf_format_of(weft_format format);

#endif
