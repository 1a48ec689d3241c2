#include "base/library_names.h"
#include "base/path.h"
#include "base/posix/posix.h"

#include <crt_externs.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <mach-o/loader.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* ---- Shared libraries ---- */

/* Given a bare name, dyld would look in the working folder too. So a name gets a folder: Weft's
 * own, one on the program's run path, the Vulkan SDK's, or Homebrew's. */
void *wf_system_open_library(const char *name, bool only_if_loaded) {
    static const char *const folders[] = {"@loader_path/", "@rpath/", "/usr/local/lib/",
                                          "/opt/homebrew/lib/"};
    int flags = RTLD_NOW | RTLD_LOCAL | (only_if_loaded ? RTLD_NOLOAD : 0);
    const char *file = wf_file_name(name);
    wf_library_names names;
    if (!wf_name_library(file, WF_SYSTEM_MACOS, &names)) {
        return dlopen(name, flags);
    }
    void *library = NULL;
    for (size_t i = 0; *names.at[i] && !library; i++) {
        bool placed = file != name || wf_is_absolute(names.at[i]);
        for (size_t k = 0; k < (placed ? 1 : sizeof folders / sizeof *folders) && !library; k++) {
            char path[PATH_MAX];
            snprintf(path, sizeof path, "%.*s%s%s", (int)(file - name), name,
                     placed ? "" : folders[k], names.at[i]);
            library = dlopen(path, flags);
        }
    }
    return library;
}

/* A symbol is bound to the library that it was linked against, so none can clash. */
void *wf_system_open_library_apart(const char *name) {
    return wf_system_open_library(name, false);
}

void wf_prepare_thread_for_libraries(void) {
}

bool wf_has_library(const char *name_part) {
    (void)name_part;
    return false;
}

/* The load commands, which hold the UUID that the linker makes from the contents. */
weft_value wf_build_identity(void) {
    Dl_info info = {0};
    dladdr((void *)wf_build_identity, &info);
    const struct mach_header_64 *header = info.dli_fbase;
    return (weft_value){header + 1, header->sizeofcmds};
}

/* ---- The process ---- */

const char *wf_trusted_variable(const char *name) {
    return issetugid() ? NULL : getenv(name);
}

char **wf_environment(void) {
    return *_NSGetEnviron();
}

bool wf_is_main_thread(void) {
    return pthread_main_np();
}

void wf_sharpen_sleeps(void) {
}

unsigned wf_processor_count(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (unsigned)count : 1;
}

/* ---- Files ---- */

struct timespec wf_modification_time(const struct stat *status) {
    return status->st_mtimespec;
}

int wf_create_nameless_file(void) {
    const char *folder = wf_trusted_variable("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/weft-XXXXXX", folder ? folder : P_tmpdir);
    int file = mkostemp(path, O_CLOEXEC);
    if (file >= 0) {
        unlink(path);
    }
    return file;
}

int wf_inherit_file(posix_spawn_file_actions_t *actions, int file) {
    return posix_spawn_file_actions_addinherit_np(actions, file);
}
