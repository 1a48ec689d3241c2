/* Linux with glibc or musl, and Android. */
#include "base/library_names.h"
#include "base/posix/posix.h"

#include <dlfcn.h>
#include <link.h>
#include <locale.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* ---- Shared libraries ---- */

void *wf_system_open_library(const char *name, bool only_if_loaded) {
#ifdef __ANDROID__
    wf_library_names names;
    name = wf_name_library(name, WF_SYSTEM_ANDROID, &names) ? names.at[0] : name;
#endif
    return dlopen(name, RTLD_NOW | RTLD_LOCAL | (only_if_loaded ? RTLD_NOLOAD : 0));
}

#ifdef __GLIBC__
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
#else /* Only glibc has link-map namespaces. */
void *wf_system_open_library_apart(const char *name) {
    return wf_system_open_library(name, false);
}

void wf_prepare_thread_for_libraries(void) {
}
#endif

static int is_named(struct dl_phdr_info *library, size_t size, void *name_part) {
    (void)size;
    return strstr(library->dlpi_name, name_part) != NULL;
}

bool wf_has_library(const char *name_part) {
    return dl_iterate_phdr(is_named, (void *)name_part);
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

/* ---- The process ---- */

const char *wf_trusted_variable(const char *name) {
    return getauxval(AT_SECURE) ? NULL : getenv(name);
}

char **wf_environment(void) {
    return environ;
}

bool wf_is_main_thread(void) {
    return syscall(SYS_gettid) == getpid();
}

void wf_sharpen_sleeps(void) {
    prctl(PR_SET_TIMERSLACK, 1000UL);
}

unsigned wf_processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

/* ---- Files ---- */

struct timespec wf_modification_time(const struct stat *status) {
    return status->st_mtim;
}

int wf_create_nameless_file(void) {
    return memfd_create("weft", MFD_CLOEXEC);
}

int wf_inherit_file(posix_spawn_file_actions_t *actions, int file) {
    return posix_spawn_file_actions_adddup2(actions, file, file);
}
