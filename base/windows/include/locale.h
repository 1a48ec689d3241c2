#include_next <locale.h>

#ifndef WEFT_WINDOWS_LOCALE_H
#define WEFT_WINDOWS_LOCALE_H

/* The only locale is "C". */
typedef const char *locale_t;
#define LC_ALL_MASK 0
#define newlocale(mask, name, base) (name)
#define freelocale(locale) ((void)(locale))

double strtod_l(const char *text, char **end, locale_t locale);
float strtof_l(const char *text, char **end, locale_t locale);

#endif
