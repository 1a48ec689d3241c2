#include "base/platform.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { NS_PER_SECOND = 1000000000 };

weft_status wf_load_library(const char *what, const char *const *names, const wf_symbol *symbols,
                            size_t symbol_count, void *table) {
    void *library = NULL;
    for (const char *const *name = names; *name && !library; name++) {
        library = dlopen(*name, RTLD_NOW | RTLD_LOCAL | RTLD_NOLOAD);
    }
    for (const char *const *name = names; *name && !library; name++) {
        library = dlopen(*name, RTLD_NOW | RTLD_LOCAL);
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

/* The linker puts this at the ELF header. */
extern const ElfW(Ehdr) elf_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

weft_value wf_build_identity(void) {
    const char *image = (const char *)&elf_header;
    const ElfW(Phdr) *segment = (const ElfW(Phdr) *)(image + elf_header.e_phoff);
    weft_value notes = {0};
    for (size_t i = 0; i < elf_header.e_phnum; i++, segment++) {
        if (segment->p_type == PT_NOTE && segment->p_align == 4 && !notes.data) {
            notes = (weft_value){image + segment->p_offset, segment->p_filesz}; /* the build id */
        }
    }
    return notes;
}

void wf_library_folder(void (*function)(void), char *folder, size_t size) {
    Dl_info info = {0};
    const char *slash = dladdr((void *)function, &info) ? strrchr(info.dli_fname, '/') : NULL;
    snprintf(folder, size, "%.*s", slash ? (int)(slash - info.dli_fname) : 1,
             slash ? info.dli_fname : ".");
}

const char *wf_trusted_variable(const char *name) {
    return secure_getenv(name);
}

static weft_status io_error(const char *verb, const char *path) {
    return wf_fail(WEFT_ERROR_IO, "cannot %s %s: %s", verb, path, strerror(errno));
}

weft_status wf_read_file(const char *path, size_t limit, wf_bytes *contents) {
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return io_error("read", path);
    }
    char piece[16384];
    size_t total = 0;
    size_t size = 0;
    do {
        size = fread(piece, 1, sizeof piece, file);
        wf_bytes_append(contents, piece, size);
        total += size;
    } while (size == sizeof piece && total <= limit);
    weft_status status = ferror(file) ? io_error("read", path) : wf_bytes_status(contents);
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
        status = io_error("write", path);
    } else {
        bool whole = write(file, data, size) == (ssize_t)size;
        if (close(file) != 0 || !whole || rename(draft.data, path) != 0) {
            status = io_error("write", path);
            unlink(draft.data);
        }
    }
    wf_bytes_free(&draft);
    return status;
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
        return io_error("open", path);
    }
    /* A file system with no locks still replaces files whole, so go on without. */
    while (flock(*lock, LOCK_EX) != 0 && errno == EINTR) {
    }
    return WEFT_OK;
}

void wf_unlock_folder(int lock) {
    close(lock);
}

weft_status wf_make_folders(const char *path) {
    wf_bytes prefix = {0};
    wf_bytes_printf(&prefix, "%s/", path);
    WF_TRY(wf_bytes_status(&prefix));
    bool exists = false;
    for (char *slash = strchr(prefix.data + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        exists = mkdir(prefix.data, S_IRWXU) == 0 || errno == EEXIST;
        *slash = '/';
    }
    weft_status status = exists ? WEFT_OK : io_error("create", path);
    wf_bytes_free(&prefix);
    return status;
}

uint64_t wf_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

void wf_sleep_ns(uint64_t duration) {
    struct timespec span = {(time_t)(duration / NS_PER_SECOND), (long)(duration % NS_PER_SECOND)};
    nanosleep(&span, NULL);
}

void wf_sharpen_sleeps(void) {
    prctl(PR_SET_TIMERSLACK, 1000UL);
}

unsigned wf_processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}
