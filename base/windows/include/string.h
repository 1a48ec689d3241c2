#include_next <string.h>

#ifndef WEFT_WINDOWS_STRING_H
#define WEFT_WINDOWS_STRING_H

char *stpcpy(char *to, const char *from);
char *strsep(char **text, const char *separators);
char *strcasestr(const char *text, const char *part);
void *memmem(const void *bytes, size_t size, const void *part, size_t part_size);

#endif
