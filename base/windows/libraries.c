/* Finds and loads DLLs. No search looks in the working folder, nor does that for a DLL's own
 * dependencies. */
#include "base/library_names.h"
#include "base/path.h"
#include "base/windows/win32.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* Where vendors' installers put libraries: below the folder that a variable names. */
static const struct {
    const char *start; /* of the library's name */
    const char *variable;
    const char *below;
} toolkits[] = {
    {"nvrtc", "CUDA_PATH", "bin/x*64"},
    {"nvrtc", "CUDA_PATH", "bin"},
    {"nvrtc", "ProgramFiles", "NVIDIA GPU Computing Toolkit/CUDA/v*/bin/x*64"},
    {"nvrtc", "ProgramFiles", "NVIDIA GPU Computing Toolkit/CUDA/v*/bin"},
    {"hiprtc", "HIP_PATH", "bin"},
    {"hiprtc", "ROCM_PATH", "bin"},
    {"hiprtc", "ProgramFiles", "AMD/ROCm/*/bin"},
    {"amdhip", "HIP_PATH", "bin"},
    {"amdhip", "ROCM_PATH", "bin"},
    {"", "VULKAN_SDK", "Bin"},
};

static _Thread_local char failure[1024];

static HMODULE load(const char *path) {
    wf_wide_path wide;
    DWORD mode = 0;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode); /* or a damaged file opens a dialog */
    HMODULE library =
        LoadLibraryExW(wf_widen_path(path, &wide), NULL,
                       LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    if (!library) {
        snprintf(failure, sizeof failure, "%.700s: %.300s", path, wf_system_message());
    }
    SetThreadErrorMode(mode, NULL);
    return library;
}

/* Puts "v12.10" after "v12.9". */
static bool is_later(const char *name, const char *other) {
    return strlen(name) != strlen(other) ? strlen(name) > strlen(other) : strcmp(name, other) > 0;
}

/* Loads `glob` below the absolute `folder`. Of the names that fit a wildcard, the latest that leads
 * to a library wins. */
static HMODULE load_below(const char *folder, const char *glob) {
    char path[PATH_MAX], part[MAX_PATH];
    if (!*glob) {
        wf_wide_path wide;
        bool exists = GetFileAttributesW(wf_widen_path(folder, &wide)) != INVALID_FILE_ATTRIBUTES;
        return exists ? load(folder) : NULL;
    }
    int length = (int)strcspn(glob, "/");
    const char *rest = glob + length + (glob[length] == '/');
    snprintf(part, sizeof part, "%.*s", length, glob);
    if (!strpbrk(part, "*?")) {
        snprintf(path, sizeof path, "%.3000s/%s", folder, part);
        return load_below(path, rest);
    }
    HMODULE library = NULL;
    struct dirent tried = {""};
    do {
        struct dirent latest = {""};
        DIR *listing = opendir(folder);
        for (const struct dirent *entry; listing && (entry = readdir(listing));) {
            const char *name = entry->d_name;
            if (*name != '.' && fnmatch(part, name, 0) == 0 && is_later(name, latest.d_name) &&
                (!*tried.d_name || is_later(tried.d_name, name))) {
                latest = *entry;
            }
        }
        if (listing) {
            closedir(listing);
        }
        tried = latest;
        snprintf(path, sizeof path, "%.3000s/%s", folder, tried.d_name);
    } while (*tried.d_name && !(library = load_below(path, rest)));
    return library;
}

/* A folder that depends on the working folder or the current drive is passed over. */
static HMODULE load_in(const char *folder, size_t length, const char *glob) {
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%.*s", (int)length, folder ? folder : "");
    return wf_is_absolute(copy) ? load_below(copy, glob) : NULL;
}

static HMODULE load_beside(HMODULE module, const char *glob) {
    wchar_t wide[PATH_MAX];
    char path[PATH_MAX];
    return GetModuleFileNameW(module, wide, PATH_MAX) && wf_narrow_path(wide, path, sizeof path)
               ? load_in(path, (size_t)(wf_file_name(path) - path), glob)
               : NULL;
}

extern IMAGE_DOS_HEADER image_start __asm__("__ImageBase");

static HMODULE search(const char *glob) {
    HMODULE library = load_beside(NULL, glob);
    library = library ? library : load_beside((HMODULE)&image_start, glob);
    /* This knows the system's folder, and those that the program gave to AddDllDirectory(). */
    library = library ? library : LoadLibraryExA(glob, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    for (size_t i = 0; i < ARRAYSIZE(toolkits) && !library; i++) {
        const char *root = getenv(toolkits[i].variable);
        char below[MAX_PATH];
        snprintf(below, sizeof below, "%s/%s", toolkits[i].below, glob);
        if (root && strncmp(glob, toolkits[i].start, strlen(toolkits[i].start)) == 0) {
            library = load_in(root, strlen(root), below);
        }
    }
    for (const char *list = getenv("PATH"); list && *list && !library; list += *list == ';') {
        size_t length = strcspn(list, ";");
        library = load_in(list, length, glob);
        list += length;
    }
    return library;
}

void *dlopen(const char *name, int flags) {
    const char *file = wf_file_name(name);
    size_t folder_length = (size_t)(file - name);
    wf_library_names names;
    if (!wf_name_library(file, WF_SYSTEM_WINDOWS, &names)) {
        if (folder_length) {
            return flags & RTLD_NOLOAD ? NULL : load(name);
        }
        snprintf(names.at[0], sizeof names.at[0], "%s", file);
    }
    snprintf(failure, sizeof failure, "%s was not found", names.at[0]);
    HMODULE library = NULL;
    for (size_t i = 0; *names.at[i] && !library; i++) {
        char in_bin[MAX_PATH]; /* What is in lib/ elsewhere is in bin/ here. */
        snprintf(in_bin, sizeof in_bin, "../bin/%s", names.at[i]);
        if (flags & RTLD_NOLOAD) {
            GetModuleHandleExA(0, folder_length ? "<" : names.at[i], &library);
        } else if (!folder_length) {
            library = search(names.at[i]);
        } else if (!(library = load_in(name, folder_length, names.at[i]))) {
            library = load_in(name, folder_length, in_bin);
        }
    }
    return library;
}

void *dlsym(void *library, const char *name) {
    void *address = (void *)GetProcAddress(library, name);
    if (!address) {
        snprintf(failure, sizeof failure, "the library lacks %s", name);
    }
    return address;
}

char *dlerror(void) {
    return failure;
}
