/* Text for formats that must be UTF-8, such as JSON. File names and labels may be any bytes. This
 * header needs nothing else of the library, so the commands use it too. */
#ifndef WEFT_BASE_UTF8_H
#define WEFT_BASE_UTF8_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Returns the length of the UTF-8 character that starts `text`, or 0 if it is invalid. */
static inline size_t wf_utf8_length(const char *text) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8) {
        return bytes[0] < 0x80;
    }
    size_t length = 2 + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    uint32_t code = bytes[0] & 0x7FU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | (bytes[i] & 0x3F);
    }
    return code < least[length] || code > 0x10FFFF || code >> 11 == 0xD800 >> 11 ? 0 : length;
}

/* Replaces `given`, which is from malloc(), by a copy in which each byte that is not UTF-8 is read
 * as Latin-1. Returns null for null, and for lack of memory. */
static inline char *wf_to_utf8(char *given) {
    char *copy = given ? malloc(2 * strlen(given) + 1) : NULL;
    if (!copy) {
        free(given);
        return NULL;
    }
    char *to = copy;
    const char *text = given;
    for (size_t length; *text; text += length ? length : 1) {
        length = wf_utf8_length(text);
        memcpy(to, text, length);
        to += length;
        if (!length) {
            *to++ = (char)(0xC0 | (unsigned char)*text >> 6);
            *to++ = (char)(*text & 0xBF);
        }
    }
    *to = '\0';
    free(given);
    return copy;
}

#endif
