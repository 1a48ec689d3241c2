#include "base/format.h"

#include "base/util.h"

/* The formats of one, two and four channels of a type. */
#define FAMILY(n, suffix, name, type, encoding)                                                    \
    [WEFT_FORMAT_R##suffix] = {"r" name, WEFT_TYPE_##type, 1, WF_ENCODING_##encoding, {n}},        \
    [WEFT_FORMAT_RG##suffix] = {"rg" name, WEFT_TYPE_##type, 2, WF_ENCODING_##encoding, {n, n}},   \
    [WEFT_FORMAT_RGBA##                                                                            \
        suffix] = {"rgba" name, WEFT_TYPE_##type, 4, WF_ENCODING_##encoding, {n, n, n, n}}

const wf_format *wf_format_of(weft_format format) {
    static const wf_format formats[] = {
        FAMILY(8, 8, "8", U8, UNORM),
        FAMILY(16, 16, "16", U16, UNORM),
        FAMILY(8, 8_SNORM, "8_snorm", I8, SNORM),
        FAMILY(16, 16_SNORM, "16_snorm", I16, SNORM),
        FAMILY(16, 16F, "16f", F16, FLOAT),
        FAMILY(32, 32F, "32f", F32, FLOAT),
        FAMILY(8, 8UI, "8ui", U8, UINT),
        FAMILY(16, 16UI, "16ui", U16, UINT),
        FAMILY(32, 32UI, "32ui", U32, UINT),
        FAMILY(8, 8I, "8i", I8, SINT),
        FAMILY(16, 16I, "16i", I16, SINT),
        FAMILY(32, 32I, "32i", I32, SINT),
        [WEFT_FORMAT_RGBA8_SRGB] = {"rgba8_srgb", WEFT_TYPE_U8, 4, WF_ENCODING_SRGB, {8, 8, 8, 8}},
        [WEFT_FORMAT_RGB10A2] = {"rgb10a2", WEFT_TYPE_U32, 1, WF_ENCODING_UNORM, {10, 10, 10, 2}},
        [WEFT_FORMAT_RG11B10F] = {"rg11b10f", WEFT_TYPE_U32, 1, WF_ENCODING_FLOAT, {11, 11, 10}},
    };
    return &formats[(size_t)format < WF_COUNT(formats) ? format : WEFT_FORMAT_NONE];
}

size_t weft_format_size(weft_format format) {
    return wf_format_of(format)->channels * weft_type_size(wf_format_of(format)->type);
}

const char *weft_format_name(weft_format format) {
    return wf_format_of(format)->name;
}

weft_format_layout weft_format_get_layout(weft_format format) {
    const wf_format *of = wf_format_of(format);
    return (weft_format_layout){of->type, of->channels, wf_is_integer_format(format)};
}
