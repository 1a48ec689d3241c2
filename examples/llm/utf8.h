#ifndef LLM_UTF8_H
#define LLM_UTF8_H

#include <stdbool.h>
#include <stddef.h>

typedef struct utf8_character {
    size_t size; /* of the bytes that could start a character, and at least 1 */
    bool is_whole;
    bool is_cut; /* more bytes could complete it */
} utf8_character;

/* Looks at the start of `text`, which is not empty. */
utf8_character utf8_scan(const char *text, size_t size);

/* Prints bytes as they come, in whole characters: a token can end in the middle of one. What is no
 * UTF-8 becomes U+FFFD. */
typedef struct utf8_printer {
    char held[4];
    size_t size;
} utf8_printer;

void utf8_print(utf8_printer *printer, const char *text, size_t size);

#endif
