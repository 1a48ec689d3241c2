/* The string functions that MinGW lacks. On Windows the build includes this in every file. */
#ifndef WEFT_BASE_WINDOWS_STRINGS_H
#define WEFT_BASE_WINDOWS_STRINGS_H

#include <stddef.h>

char *stpcpy(char *to, const char *from);
void *memrchr(const void *bytes, int byte, size_t size);
void *memmem(const void *bytes, size_t size, const void *part, size_t part_size);
char *strcasestr(const char *text, const char *part);

#endif
