#include "base/system.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <link.h>
#include <locale.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* ---- Shared libraries ---- */

void *wf_system_open_library(const char *name, bool only_if_loaded) {
    return dlopen(name, RTLD_NOW | RTLD_LOCAL | (only_if_loaded ? RTLD_NOLOAD : 0));
}

const char *wf_system_library_error(void) {
    return dlerror();
}

/* Each link-map namespace has its own C library, which sets up its character tables only for the
 * thread that loaded it. Calling its uselocale() sets them up for another thread. The system allows
 * 16 namespaces. */
typedef locale_t locale_setter(locale_t);
static _Atomic(locale_setter *) locale_setters[16];
static _Thread_local size_t locales_set;

void *wf_system_open_library_apart(const char *name) {
    static atomic_size_t count;
    void *library = dlmopen(LM_ID_NEWLM, name, RTLD_NOW | RTLD_LOCAL);
    locale_setter *setter = library ? (locale_setter *)dlsym(library, "uselocale") : NULL;
    if (setter) {
        locale_setters[count++] = setter;
    }
    return library;
}

void wf_prepare_thread_for_libraries(void) {
    for (locale_setter *setter; (setter = locale_setters[locales_set]); locales_set++) {
        setter(LC_GLOBAL_LOCALE);
    }
}

static int is_named(struct dl_phdr_info *library, size_t size, void *name_part) {
    (void)size;
    return strstr(library->dlpi_name, name_part) != NULL;
}

bool wf_has_library(const char *name_part) {
    return dl_iterate_phdr(is_named, (void *)name_part);
}

void *wf_system_symbol(void *library, const char *name) {
    return dlsym(library, name);
}

/* The linker puts this at the ELF header. */
extern const ElfW(Ehdr) elf_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

weft_value wf_build_identity(void) {
    const char *image = (const char *)&elf_header;
    const ElfW(Phdr) *segment = (const ElfW(Phdr) *)(image + elf_header.e_phoff);
    weft_value notes = {0};
    for (size_t i = 0; i < elf_header.e_phnum; i++, segment++) {
        if (segment->p_type == PT_NOTE && segment->p_align == 4 && !notes.data) {
            /* This holds the build id. */
            notes = (weft_value){image + segment->p_offset, segment->p_filesz};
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

/* ---- Files ---- */

FILE *wf_system_open_for_reading(const char *path) {
    return fopen(path, "rbe");
}

bool wf_system_rename(const char *from, const char *to) {
    return rename(from, to) == 0;
}

bool wf_system_make_folder(const char *path) {
    return mkdir(path, S_IRWXU) == 0;
}

bool wf_examine_file(const char *path, wf_file_facts *facts) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return false;
    }
    *facts = (wf_file_facts){
        .size = (uint64_t)status.st_size,
        .modified_ns = status.st_mtim.tv_sec * UINT64_C(1000000000) + status.st_mtim.tv_nsec,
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

bool wf_matches_glob(const char *glob, const char *text) {
    return fnmatch(glob, text, 0) == 0;
}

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
    return aligned_alloc(alignment, size);
}

void wf_aligned_free(void *memory) {
    free(memory);
}

/* ---- Time and processors ---- */

void wf_sharpen_sleeps(void) {
    prctl(PR_SET_TIMERSLACK, 1000UL);
}

unsigned wf_processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}
