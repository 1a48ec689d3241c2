#include "base/format.h"

#include "base/util.h"

const wf_format *wf_format_of(weft_format format) {
    static const wf_format formats[] = {
        [WEFT_FORMAT_R8] = {"r8", WEFT_TYPE_U8, 1},
        [WEFT_FORMAT_RGBA8] = {"rgba8", WEFT_TYPE_U8, 4},
        [WEFT_FORMAT_R16F] = {"r16f", WEFT_TYPE_F16, 1},
        [WEFT_FORMAT_RGBA16F] = {"rgba16f", WEFT_TYPE_F16, 4},
        [WEFT_FORMAT_R32F] = {"r32f", WEFT_TYPE_F32, 1},
        [WEFT_FORMAT_RGBA32F] = {"rgba32f", WEFT_TYPE_F32, 4},
        [WEFT_FORMAT_R32UI] = {"r32ui", WEFT_TYPE_U32, 1},
        [WEFT_FORMAT_R32I] = {"r32i", WEFT_TYPE_I32, 1},
    };
    return &formats[(size_t)format < WF_COUNT(formats) ? format : WEFT_FORMAT_NONE];
}

size_t weft_format_size(weft_format format) {
    return wf_format_of(format)->channels * weft_type_size(wf_format_of(format)->type);
}

const char *weft_format_name(weft_format format) {
    return wf_format_of(format)->name;
}
