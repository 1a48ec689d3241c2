/* The parts of platform.h that are the same on every system. */
#include "base/platform.h"

#include "base/path.h"
#include "base/system.h"

#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { NS_PER_SECOND = 1000000000 };

static weft_status load_library(bool apart, const char *what, const char *const *names,
                                const wf_symbol *symbols, size_t symbol_count, void *table) {
    void *library = NULL;
    for (const char *const *name = names; *name && !library && !apart; name++) {
        library = wf_system_open_library(*name, true);
    }
    for (const char *const *name = names; *name && !library; name++) {
        library =
            apart ? wf_system_open_library_apart(*name) : wf_system_open_library(*name, false);
        if (!library && name == names) {
            wf_set_error("no %s: %s", what, dlerror());
        }
    }
    if (!library) {
        return WEFT_ERROR_DRIVER;
    }
    for (size_t i = 0; i < symbol_count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address && !symbols[i].optional) {
            return wf_fail(WEFT_ERROR_DRIVER, "the %s is too old: it lacks %s", what,
                           symbols[i].name);
        }
        memcpy((char *)table + symbols[i].offset, &address, sizeof address);
    }
    return WEFT_OK;
}

weft_status wf_load_library(const char *what, const char *const *names, const wf_symbol *symbols,
                            size_t symbol_count, void *table) {
    return load_library(false, what, names, symbols, symbol_count, table);
}

weft_status wf_load_library_apart(const char *what, const char *const *names,
                                  const wf_symbol *symbols, size_t symbol_count, void *table) {
    return load_library(true, what, names, symbols, symbol_count, table);
}

bool wf_variable_is_on(const char *name) {
    const char *value = getenv(name);
    return value && *value && strcmp(value, "0") != 0;
}

weft_status wf_io_error(const char *verb, const char *path) {
    return wf_fail(WEFT_ERROR_IO, "cannot %s %s: %s", verb, path, strerror(errno));
}

weft_status wf_read_file(const char *path, size_t limit, wf_bytes *contents) {
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return wf_io_error("read", path);
    }
    char piece[16384];
    size_t total = 0;
    size_t size = 0;
    do {
        size = fread(piece, 1, sizeof piece, file);
        wf_bytes_append(contents, piece, size);
        total += size;
    } while (size == sizeof piece && total <= limit);
    weft_status status = ferror(file) ? wf_io_error("read", path) : wf_bytes_status(contents);
    fclose(file);
    if (total > limit) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "%s is over the limit of %zu bytes", path, limit);
    }
    return status;
}

weft_status wf_replace_file(const char *path, const void *data, size_t size) {
    wf_bytes draft = {0};
    wf_bytes_printf(&draft, "%s.XXXXXX", path);
    WF_TRY(wf_bytes_status(&draft));
    weft_status status = WEFT_OK;
    int file = mkstemp(draft.data);
    if (file < 0) {
        status = wf_io_error("write", path);
    } else {
        bool whole = write(file, data, size) == (ssize_t)size;
        if (close(file) != 0 || !whole || rename(draft.data, path) != 0) {
            status = wf_io_error("write", path);
            unlink(draft.data);
        }
    }
    wf_bytes_free(&draft);
    return status;
}

weft_status wf_make_folders(const char *path) {
    wf_bytes prefix = {0};
    wf_bytes_printf(&prefix, "%s/", path);
    WF_TRY(wf_bytes_status(&prefix));
    bool exists = false;
    for (char *slash = prefix.data; (slash = strpbrk(slash + 1, WF_PATH_SEPARATORS));) {
        char separator = *slash;
        *slash = '\0';
        exists = mkdir(prefix.data, S_IRWXU) == 0 || errno == EEXIST;
        *slash = separator;
    }
    weft_status status = exists ? WEFT_OK : wf_io_error("create", path);
    wf_bytes_free(&prefix);
    return status;
}

uint64_t wf_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

bool wf_matches_glob(const char *glob, const char *text) {
    return fnmatch(glob, text, 0) == 0;
}
