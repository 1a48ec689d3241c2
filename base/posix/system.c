/* The parts of base/platform.h that are the same on Linux, Android and macOS. */
#include "base/posix/posix.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

enum { NS_PER_SECOND = 1000000000 };

void wf_library_folder(void (*function)(void), char *folder, size_t size) {
    Dl_info info = {0};
    const char *slash = dladdr((void *)function, &info) ? strrchr(info.dli_fname, '/') : NULL;
    snprintf(folder, size, "%.*s", slash ? (int)(slash - info.dli_fname) : 1,
             slash ? info.dli_fname : ".");
}

/* ---- Files ---- */

bool wf_examine_file(const char *path, wf_file_facts *facts) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return false;
    }
    struct timespec modified = wf_modification_time(&status);
    *facts = (wf_file_facts){
        .size = (uint64_t)status.st_size,
        .modified_ns = (uint64_t)modified.tv_sec * NS_PER_SECOND + (uint64_t)modified.tv_nsec,
        .is_folder = S_ISDIR(status.st_mode),
        .is_private = status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH)),
    };
    return true;
}

void wf_touch_file(const char *path) {
    utimensat(AT_FDCWD, path, NULL, 0);
}

bool wf_user_folder(const char *chosen, const char *xdg, const char *in_home, const char *leaf,
                    wf_bytes *path) {
    const char *own = getenv(chosen);
    const char *base = getenv(xdg);
    const char *home = getenv("HOME");
    if (own && *own) {
        wf_bytes_printf(path, "%s", own);
    } else if (base && *base == '/') {
        wf_bytes_printf(path, "%s/%s", base, leaf);
    } else if (home && *home) {
        wf_bytes_printf(path, "%s/%s/%s", home, in_home, leaf);
    } else {
        return false;
    }
    return true;
}

weft_status wf_lock_folder(const char *path, int *lock) {
    *lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (*lock < 0) {
        return wf_io_error("open", path);
    }
    /* On a file system without locks, files are still replaced atomically, so a failure is
     * ignored. */
    while (flock(*lock, LOCK_EX) != 0 && errno == EINTR) {
    }
    return WEFT_OK;
}

void wf_unlock_folder(int lock) {
    close(lock);
}

/* ---- Text and memory ---- */

weft_status wf_parse_double(const char *text, char **end, double *value) {
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    if (!plain) {
        return wf_out_of_memory();
    }
    *value = strtod_l(text, end, plain);
    freelocale(plain);
    return WEFT_OK;
}

void *wf_aligned_alloc(size_t alignment, size_t size) {
    /* On macOS the size must be a multiple of the alignment. */
    return aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
}

void wf_aligned_free(void *memory) {
    free(memory);
}

/* ---- Time ---- */

void wf_sleep_ns(uint64_t duration) {
    struct timespec span = {(time_t)(duration / NS_PER_SECOND), (long)(duration % NS_PER_SECOND)};
    nanosleep(&span, NULL);
}
