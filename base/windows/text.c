/* Strings, numbers and the environment. */
#include "base/windows/win32.h"

#include <errno.h>
#include <fnmatch.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

/* ---- UTF-16 ---- */

wchar_t *wf_widen(const char *text) {
    int length = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = calloc((size_t)length + 1, sizeof *wide);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, wide ? length : 0);
    return wide;
}

char *wf_narrow(const wchar_t *text) {
    int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *narrow = calloc((size_t)size + 1, 1);
    WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, narrow ? size : 0, NULL, NULL);
    return narrow;
}

char *wf_system_message(void) {
    static _Thread_local char message[768];
    wchar_t wide[256] = L"unknown error";
    DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                                      FORMAT_MESSAGE_MAX_WIDTH_MASK,
                                  NULL, GetLastError(), 0, wide, ARRAYSIZE(wide), NULL);
    while (length && wcschr(L" .", wide[length - 1])) {
        wide[--length] = L'\0';
    }
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, message, sizeof message, NULL, NULL);
    return message;
}

/* ---- The environment ---- */

/* Takes `value`, and returns the one lasting copy of it. */
static char *keep(char *value) {
    static SRWLOCK lock = SRWLOCK_INIT;
    static struct kept {
        struct kept *next;
        char text[];
    } * all;
    AcquireSRWLockExclusive(&lock);
    struct kept *found = all;
    while (found && strcmp(found->text, value) != 0) {
        found = found->next;
    }
    if (!found && (found = malloc(sizeof *found + strlen(value) + 1))) {
        stpcpy(found->text, value);
        found->next = all;
        all = found;
    }
    ReleaseSRWLockExclusive(&lock);
    free(value);
    return found ? found->text : NULL;
}

/* Each C runtime in a process has its own copy of the variables, so this asks the system. */
char *wf_getenv(const char *name) {
    wchar_t *wide_name = wf_widen(name);
    DWORD length = wide_name ? GetEnvironmentVariableW(wide_name, NULL, 0) : 0;
    wchar_t *wide = length ? calloc(length, sizeof *wide) : NULL;
    char *value =
        wide && GetEnvironmentVariableW(wide_name, wide, length) < length ? wf_narrow(wide) : NULL;
    free(wide_name);
    free(wide);
    return value ? keep(value) : NULL;
}

int setenv(const char *name, const char *value, int overwrite) {
    if (!overwrite && getenv(name)) {
        return 0;
    }
    wchar_t *wide_name = wf_widen(name);
    wchar_t *wide = value ? wf_widen(value) : NULL;
    int result = wide_name && SetEnvironmentVariableW(wide_name, wide) ? 0 : wf_set_errno();
    free(wide_name);
    free(wide);
    return result;
}

int unsetenv(const char *name) {
    return setenv(name, NULL, true);
}

/* ---- Strings ---- */

char *stpcpy(char *to, const char *from) {
    return (char *)mempcpy(to, from, strlen(from) + 1) - 1;
}

char *strsep(char **text, const char *separators) {
    char *first = *text;
    *text = first ? strpbrk(first, separators) : NULL;
    if (*text) {
        *(*text)++ = '\0';
    }
    return first;
}

char *strcasestr(const char *text, const char *part) {
    for (size_t length = strlen(part); _strnicmp(text, part, length) != 0; text++) {
        if (!*text) {
            return NULL;
        }
    }
    return (char *)text;
}

void *memmem(const void *bytes, size_t size, const void *part, size_t part_size) {
    for (size_t at = 0; at + part_size <= size; at++) {
        if (memcmp((const char *)bytes + at, part, part_size) == 0) {
            return (char *)bytes + at;
        }
    }
    return NULL;
}

/* If the glob's first item, which is no star, takes the character, returns the rest of the glob. */
static const char *match_one(const char *glob, char c) {
    bool negated = *glob == '[' && (glob[1] == '!' || glob[1] == '^');
    const char *set = glob + 1 + negated;
    const char *end = *glob == '[' && *set ? strchr(set + 1, ']') : NULL;
    if (end) {
        bool found = false;
        while (set < end) {
            const char *last = set + 2 < end && set[1] == '-' ? set + 2 : set;
            found |= c >= *set && c <= *last;
            set = last + 1;
        }
        return found != negated ? end + 1 : NULL;
    }
    if (*glob == '\\') {
        return glob[1] == c ? glob + 2 : NULL;
    }
    return *glob == '?' || *glob == c ? glob + 1 : NULL;
}

int fnmatch(const char *glob, const char *text, int flags) {
    (void)flags;
    const char *after_star = NULL;
    const char *star_end = NULL; /* of the text that the latest star stands for */
    while (*text) {
        if (*glob == '*') {
            after_star = ++glob;
            star_end = text;
        } else if ((glob = match_one(glob, *text))) {
            text++;
        } else if (after_star) {
            glob = after_star;
            text = ++star_end;
        } else {
            return 1;
        }
    }
    return glob[strspn(glob, "*")] != '\0';
}

/* ---- Numbers ---- */

/* MinGW's strtod() reads hexadecimal, which Microsoft's does not, but it has no form with a locale.
 * So it gets a copy of the number with the current locale's decimal point. */
static double parse_plainly(const char *text, char **end, bool as_float) {
    size_t length = strspn(text, " \t\n\v\f\r");
    length += strspn(text + length, "+-.0123456789abcdefinptxyABCDEFINPTXY");
    char *copy = calloc(length + 1, 1);
    char *copy_end = copy;
    double value = 0;
    if (copy) {
        char *point = strchr(memcpy(copy, text, length), '.');
        if (point) {
            *point = *localeconv()->decimal_point;
        }
        value = as_float ? strtof(copy, &copy_end) : strtod(copy, &copy_end);
    }
    if (end) {
        *end = (char *)text + (copy_end - copy);
    }
    free(copy);
    return value;
}

double strtod_l(const char *text, char **end, locale_t locale) {
    (void)locale;
    return parse_plainly(text, end, false);
}

float strtof_l(const char *text, char **end, locale_t locale) {
    (void)locale;
    return (float)parse_plainly(text, end, true);
}
