#include "base/system.h"
#include "base/util.h"

#include <direct.h>
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <locale.h>
#include <share.h>
#include <shlwapi.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <utime.h>
#include <windows.h>

/* ---- Shared libraries ---- */

static const char *const library_names[][2] = {
    {"libvulkan.so.1", "vulkan-1.dll"},
    {"libOpenCL.so.1", "OpenCL.dll"},
    {"libcuda.so.1", "nvcuda.dll"},
    {"libnvrtc.so.13", "nvrtc64_130_0.dll"},
    {"libnvrtc.so.12", "nvrtc64_120_0.dll"},
    {"libnvrtc.so.11.2", "nvrtc64_112_0.dll"},
    {"libamdhip64.so.7", "amdhip64_7.dll"},
    {"libamdhip64.so.6", "amdhip64_6.dll"},
    {"libamdhip64.so.5", "amdhip64.dll"},
    {"libshaderc.so.1", "shaderc.dll"},
    {"libshaderc_shared.so.1", "shaderc_shared.dll"},
};

void *wf_system_open_library(const char *name, bool only_if_loaded) {
    for (size_t i = 0; i < WF_COUNT(library_names); i++) {
        name = strcmp(name, library_names[i][0]) == 0 ? library_names[i][1] : name;
    }
    HMODULE library = NULL;
    if (only_if_loaded) {
        GetModuleHandleExA(0, name, &library);
        return library;
    }
    /* This searches beside the program and in the system folder, but never in the working folder or
     * on PATH. */
    return LoadLibraryExA(name, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

const char *wf_system_library_error(void) {
    static _Thread_local char message[256];
    FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                       FORMAT_MESSAGE_MAX_WIDTH_MASK,
                   NULL, GetLastError(), 0, message, sizeof message, NULL);
    return message;
}

/* Libraries share no symbols here, so none can clash. */
void *wf_system_open_library_apart(const char *name) {
    return wf_system_open_library(name, false);
}

void wf_prepare_thread_for_libraries(void) {
}

bool wf_has_library(const char *name_part) {
    (void)name_part;
    return false;
}

void *wf_system_symbol(void *library, const char *name) {
    return (void *)GetProcAddress(library, name);
}

/* The linker puts this at the image's start. */
extern const IMAGE_DOS_HEADER image_start __asm__("__ImageBase");

weft_value wf_build_identity(void) {
    const char *image = (const char *)&image_start;
    const IMAGE_NT_HEADERS *headers = (const IMAGE_NT_HEADERS *)(image + image_start.e_lfanew);
    DWORD at = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_DEBUG].VirtualAddress;
    if (!at) { /* Without a build id, the time of linking serves. */
        return (weft_value){&headers->FileHeader, sizeof headers->FileHeader};
    }
    const IMAGE_DEBUG_DIRECTORY *record = (const IMAGE_DEBUG_DIRECTORY *)(image + at);
    return (weft_value){image + record->AddressOfRawData, record->SizeOfData};
}

void wf_library_folder(void (*function)(void), char *folder, size_t size) {
    HMODULE library = NULL;
    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                           GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                       (const char *)(void *)function, &library);
    folder[0] = '\0';
    GetModuleFileNameA(library, folder, (DWORD)size);
    PathRemoveFileSpecA(folder);
}

const char *wf_trusted_variable(const char *name) {
    return getenv(name);
}

/* ---- Files ---- */

FILE *wf_system_open_for_reading(const char *path) {
    return fopen(path, "rbN");
}

bool wf_system_rename(const char *from, const char *to) {
    errno = EACCES; /* Most likely another process has the file open. */
    return MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING);
}

bool wf_system_make_folder(const char *path) {
    return _mkdir(path) == 0;
}

/* A folder takes its parent's rights, and the user's profile is private. */
bool wf_examine_file(const char *path, wf_file_facts *facts) {
    struct _stat64 status;
    if (_stat64(path, &status) != 0) {
        return false;
    }
    *facts = (wf_file_facts){
        .size = (uint64_t)status.st_size,
        .modified_ns = status.st_mtime * UINT64_C(1000000000),
        .is_folder = S_ISDIR(status.st_mode),
        .is_private = true,
    };
    return true;
}

void wf_touch_file(const char *path) {
    utime(path, NULL);
}

bool wf_user_folder(const char *chosen, const char *xdg, const char *in_home, const char *leaf,
                    wf_bytes *path) {
    (void)xdg;
    const char *own = getenv(chosen);
    const char *base = getenv("LOCALAPPDATA");
    if (own && *own) {
        wf_bytes_printf(path, "%s", own);
    } else if (base && *base) {
        wf_bytes_printf(path, "%s/%s/%s", base, in_home, leaf);
    } else {
        return false;
    }
    return true;
}

/* A folder cannot be locked, so the lock is a file in it that one caller at a time can open. */
weft_status wf_lock_folder(const char *path, int *lock) {
    enum { ATTEMPTS = 1000, PAUSE_MS = 10 };
    char name[MAX_PATH];
    snprintf(name, sizeof name, "%s/lock", path);
    for (int i = 0; i < ATTEMPTS; i++, Sleep(PAUSE_MS)) {
        *lock = _sopen(name, _O_CREAT | _O_RDWR | _O_NOINHERIT, _SH_DENYRW, _S_IREAD | _S_IWRITE);
        if (*lock >= 0 || errno != EACCES) {
            break;
        }
    }
    return *lock >= 0 ? WEFT_OK : wf_io_error("lock", path);
}

void wf_unlock_folder(int lock) {
    _close(lock);
}

/* ---- Text and memory ---- */

bool wf_matches_glob(const char *glob, const char *text) {
    return PathMatchSpecA(text, glob);
}

weft_status wf_parse_double(const char *text, char **end, double *value) {
    /* MinGW's strtod() takes hexadecimal, which Microsoft's does not, but has no form with a
     * locale.
     */
    int mode = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
    char *before = strdup(setlocale(LC_NUMERIC, NULL));
    if (before) {
        setlocale(LC_NUMERIC, "C");
        *value = strtod(text, end);
        setlocale(LC_NUMERIC, before);
    }
    _configthreadlocale(mode);
    weft_status status = before ? WEFT_OK : wf_out_of_memory();
    free(before);
    return status;
}

void *wf_aligned_alloc(size_t alignment, size_t size) {
    return _aligned_malloc(size, alignment);
}

void wf_aligned_free(void *memory) {
    _aligned_free(memory);
}

char *stpcpy(char *to, const char *from) {
    return (char *)mempcpy(to, from, strlen(from) + 1) - 1;
}

void *memrchr(const void *bytes, int byte, size_t size) {
    while (size--) {
        if (((const unsigned char *)bytes)[size] == (unsigned char)byte) {
            return (char *)bytes + size;
        }
    }
    return NULL;
}

void *memmem(const void *bytes, size_t size, const void *part, size_t part_size) {
    for (size_t at = 0; at + part_size <= size; at++) {
        if (memcmp((const char *)bytes + at, part, part_size) == 0) {
            return (char *)bytes + at;
        }
    }
    return NULL;
}

char *strcasestr(const char *text, const char *part) {
    return *part ? StrStrIA(text, part) : (char *)text;
}

/* ---- Time and processors ---- */

void wf_sharpen_sleeps(void) {
    /* Windows offers this only for a whole process, which is not a library's to change. */
}

unsigned wf_processor_count(void) {
    return GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}
