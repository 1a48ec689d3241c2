#include "utf8.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

utf8_character utf8_scan(const char *text, size_t size) {
    uint8_t lead = (uint8_t)text[0];
    if (lead < 0xc2 || lead > 0xf4) {
        return (utf8_character){1, .is_whole = lead < 0x80};
    }
    size_t wanted = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    /* The second byte rules out overlong forms, surrogates, and what lies past U+10FFFF. */
    uint8_t low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    uint8_t high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    size_t taken = 1;
    while (taken < wanted && taken < size && (uint8_t)text[taken] >= low &&
           (uint8_t)text[taken] <= high) {
        taken++;
        low = 0x80;
        high = 0xbf;
    }
    return (utf8_character){taken, taken == wanted, taken < wanted && taken == size};
}

void utf8_print(utf8_printer *printer, const char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        printer->held[printer->size++] = text[i];
        while (printer->size > 0) {
            utf8_character first = utf8_scan(printer->held, printer->size);
            if (first.is_cut) {
                break;
            }
            fwrite(first.is_whole ? printer->held : "\xef\xbf\xbd", 1,
                   first.is_whole ? first.size : 3, stdout);
            printer->size -= first.size;
            memmove(printer->held, printer->held + first.size, printer->size);
        }
    }
}
