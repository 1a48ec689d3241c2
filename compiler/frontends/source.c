/* Reads a source, finds its language and cleans its text. */
#include "base/platform.h"
#include "base/util.h"
#include "compiler/frontends/frontend.h"

#include <spirv/unified1/spirv.h>
#include <string.h>
#include <strings.h>

static bool starts_with(const wf_bytes *code, const void *prefix, size_t size) {
    return code->size >= size && memcmp(code->data, prefix, size) == 0;
}

static bool is_spirv(const wf_bytes *code) {
    const uint32_t magic = SpvMagicNumber;
    const uint32_t swapped = __builtin_bswap32(magic);
    return starts_with(code, &magic, sizeof magic) || starts_with(code, &swapped, sizeof swapped);
}

/* HLSL is often kept in .comp files too. */
static bool looks_like_hlsl(const char *text) {
    return strstr(text, "[numthreads") && !strstr(text, "#version") &&
           !strstr(text, "local_size_x");
}

static weft_status detect_language(wf_source *source) {
    static const struct {
        const char *ending;
        weft_language language;
    } endings[] = {
        {".hlsl", WEFT_LANGUAGE_HLSL},   {".spv", WEFT_LANGUAGE_SPIRV},
        {".cl", WEFT_LANGUAGE_OPENCL},   {".cu", WEFT_LANGUAGE_CUDA},
        {".hip", WEFT_LANGUAGE_HIP},     {".wgsl", WEFT_LANGUAGE_WGSL},
        {".slang", WEFT_LANGUAGE_SLANG}, {".compute", WEFT_LANGUAGE_HLSL},
    };
    const char *ending = strrchr(source->name, '.');
    source->language = is_spirv(&source->code)              ? WEFT_LANGUAGE_SPIRV
                       : looks_like_hlsl(source->code.data) ? WEFT_LANGUAGE_HLSL
                                                            : WEFT_LANGUAGE_GLSL;
    if (!ending) {
        return WEFT_OK;
    }
    for (size_t i = 0; i < WF_COUNT(endings); i++) {
        if (strcasecmp(ending, endings[i].ending) == 0) {
            source->language = endings[i].language;
        }
    }
    return WEFT_OK;
}

static bool is_utf8(const wf_bytes *text) {
    int pending = 0;
    for (size_t i = 0; i <= text->size; i++) {
        unsigned char byte = (unsigned char)text->data[i];
        if (((byte & 0xC0) == 0x80) != (pending > 0)) {
            return false;
        }
        pending = pending ? pending - 1 : (byte >= 0xC0) + (byte >= 0xE0) + (byte >= 0xF0);
    }
    return true;
}

static weft_status check_encoding(const wf_source *source) {
    const wf_bytes *text = &source->code;
    const char *zero = memchr(text->data, '\0', text->size);
    bool marked = starts_with(text, "\xFF\xFE", 2) || starts_with(text, "\xFE\xFF", 2);
    if (marked || (zero && zero - text->data < 2)) {
        return wf_fail(WEFT_ERROR_COMPILE, "%s seems to be UTF-16 or UTF-32; save it as UTF-8",
                       source->name);
    }
    if (zero) {
        return wf_fail(WEFT_ERROR_COMPILE, "%s is not text: it %s", source->name,
                       is_spirv(text) ? "is SPIR-V" : "has a NUL byte");
    }
    return WEFT_OK;
}

/* Drops a byte-order mark and ends every line with LF. */
static weft_status clean_text(wf_source *source) {
    wf_bytes *text = &source->code;
    if (text->size && text->data[text->size - 1] == '\0') { /* sized with sizeof */
        wf_bytes_truncate(text, text->size - 1);
    }
    WF_TRY(check_encoding(source));
    bool utf8 = is_utf8(text);
    char *to = text->data;
    for (const char *from = to + (starts_with(text, "\xEF\xBB\xBF", 3) ? 3 : 0); *from; from++) {
        if (*from != '\r' && *from != '\n') {
            *to++ = *from;
            continue;
        }
        from += from[0] == '\r' && from[1] == '\n';
        /* Shift JIS, GBK and Big5 have characters whose second byte is a backslash. At the end of
         * a comment, that would swallow the next line. */
        if (!utf8 && to - text->data >= 2 && to[-1] == '\\' && (to[-2] & 0x80)) {
            to[-1] = '?';
        }
        *to++ = '\n';
    }
    wf_bytes_truncate(text, (size_t)(to - text->data));
    return WEFT_OK;
}

static weft_status fetch(const weft_source *given, wf_source *source) {
    if (!given->code) {
        return given->path ? wf_read_file(given->path, WF_MAX_SOURCE_SIZE, &source->code)
                           : wf_fail(WEFT_ERROR_INVALID, "a source needs a path or code");
    }
    size_t size = given->size ? given->size : strlen(given->code);
    if (size > WF_MAX_SOURCE_SIZE) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "%s is over the limit of %zu bytes", source->name,
                       WF_MAX_SOURCE_SIZE);
    }
    wf_bytes_append(&source->code, given->code, size);
    return wf_bytes_status(&source->code);
}

weft_status wf_source_load(const weft_source *given, wf_source *source) {
    *source = (wf_source){
        .language = given->language,
        .name = given->path ? given->path : "<source>",
        .entry = given->entry,
    };
    if ((unsigned)given->language > WEFT_LANGUAGE_SLANG) {
        return wf_fail(WEFT_ERROR_INVALID, "%s: unknown language %d", source->name,
                       (int)given->language);
    }
    WF_TRY(fetch(given, source));
    if (source->language == WEFT_LANGUAGE_AUTO) {
        WF_TRY(detect_language(source));
    }
    if (source->language != WEFT_LANGUAGE_SPIRV) {
        return clean_text(source);
    }
    if (given->code && !given->size) {
        return wf_fail(WEFT_ERROR_INVALID, "%s: SPIR-V in memory needs its size", source->name);
    }
    return WEFT_OK;
}
