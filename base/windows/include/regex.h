#ifndef WEFT_WINDOWS_REGEX_H
#define WEFT_WINDOWS_REGEX_H

#include <pcre2posix.h>

#endif
