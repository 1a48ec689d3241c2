#ifndef WEFT_WINDOWS_FNMATCH_H
#define WEFT_WINDOWS_FNMATCH_H

/* Knows *, ?, [a-z], [!a-z] and the backslash, and no flags. */
int fnmatch(const char *glob, const char *text, int flags);

#endif
