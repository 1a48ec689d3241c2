/* The syntax of paths. This stands alone, so that the commands may include it too. */
#ifndef WEFT_BASE_PATH_H
#define WEFT_BASE_PATH_H

#include <stdbool.h>
#include <string.h>

#ifdef _WIN32
#define WF_PATH_SEPARATORS "/\\"
#define WF_LIST_SEPARATOR ";" /* between the paths of a list such as PATH */

static inline bool wf_has_drive(const char *path) {
    return (path[0] | ' ') >= 'a' && (path[0] | ' ') <= 'z' && path[1] == ':';
}

static inline bool wf_is_absolute(const char *path) {
    return wf_has_drive(path) ? strspn(path + 2, "/\\") > 0 : strspn(path, "/\\") > 1;
}
#else
#define WF_PATH_SEPARATORS "/"
#define WF_LIST_SEPARATOR ":"

static inline bool wf_has_drive(const char *path) {
    (void)path;
    return false;
}

static inline bool wf_is_absolute(const char *path) {
    return *path == '/';
}
#endif

/* The part of a path after its folder. It is `path` itself if that names no folder. */
static inline const char *wf_file_name(const char *path) {
    const char *name = path + (wf_has_drive(path) ? 2 : 0);
    for (const char *separator; (separator = strpbrk(name, WF_PATH_SEPARATORS));) {
        name = separator + 1;
    }
    return name;
}

#endif
