/* The channels and the types of image formats. */
#ifndef WEFT_BASE_FORMAT_H
#define WEFT_BASE_FORMAT_H

#include <weft/weft.h>

/* How a kernel sees the bits of a channel. */
typedef enum wf_encoding {
    WF_ENCODING_FLOAT,
    WF_ENCODING_UNORM,
    WF_ENCODING_SNORM,
    WF_ENCODING_SRGB, /* alpha is UNORM */
    WF_ENCODING_UINT,
    WF_ENCODING_SINT,
} wf_encoding;

typedef struct wf_format {
    const char *name;
    /* In memory a texel is `channels` values of `type`. A packed format has one U32. */
    weft_type type;
    uint32_t channels;
    wf_encoding encoding;
    uint8_t bits[4]; /* of red, green, blue and alpha, from the lowest bit up; 0 if absent */
} wf_format;

/* Every member is zero for an unknown format. */
const wf_format *wf_format_of(weft_format format);

static inline bool wf_is_integer_format(weft_format format) {
    return wf_format_of(format)->encoding >= WF_ENCODING_UINT;
}

#endif
