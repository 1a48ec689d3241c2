#include "base/system.h"

#include "base/path.h"
#include "base/windows/win32.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <io.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

/* ---- Shared libraries ---- */

void *wf_system_open_library(const char *name, bool only_if_loaded) {
    return dlopen(name, only_if_loaded ? RTLD_NOLOAD : 0);
}

/* Libraries share no symbols here, so none can clash. */
void *wf_system_open_library_apart(const char *name) {
    return dlopen(name, 0);
}

void wf_prepare_thread_for_libraries(void) {
}

bool wf_has_library(const char *name_part) {
    (void)name_part;
    return false;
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
    wchar_t wide[PATH_MAX];
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                           GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                       (const wchar_t *)(void *)function, &library);
    bool known = GetModuleFileNameW(library, wide, PATH_MAX) && wf_narrow_path(wide, folder, size);
    folder[known ? wf_file_name(folder) - folder - 1 : 0] = '\0';
}

const char *wf_trusted_variable(const char *name) {
    return getenv(name);
}

/* ---- Files ---- */

static uint64_t join(DWORD high, DWORD low) {
    return (uint64_t)high << 32 | low;
}

/* A folder takes its parent's rights, and the user's profile is private. */
bool wf_examine_file(const char *path, wf_file_facts *facts) {
    const uint64_t ticks_before_1970 = UINT64_C(116444736000000000);
    wf_wide_path wide;
    WIN32_FILE_ATTRIBUTE_DATA data;
    if (!GetFileAttributesExW(wf_widen_path(path, &wide), GetFileExInfoStandard, &data)) {
        wf_set_errno();
        return false;
    }
    uint64_t ticks = join(data.ftLastWriteTime.dwHighDateTime, data.ftLastWriteTime.dwLowDateTime);
    *facts = (wf_file_facts){
        .size = join(data.nFileSizeHigh, data.nFileSizeLow),
        .modified_ns = (ticks - ticks_before_1970) * 100,
        .is_folder = data.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY,
        .is_private = true,
    };
    return true;
}

void wf_touch_file(const char *path) {
    HANDLE file = wf_open_handle(path, FILE_WRITE_ATTRIBUTES, OPEN_EXISTING, 0);
    if (file != INVALID_HANDLE_VALUE) {
        FILETIME now;
        GetSystemTimeAsFileTime(&now);
        SetFileTime(file, NULL, NULL, &now);
        CloseHandle(file);
    }
}

bool wf_user_folder(const char *chosen, const char *xdg, const char *in_home, const char *leaf,
                    wf_bytes *path) {
    (void)xdg;
    const char *own = getenv(chosen);
    const char *base = getenv("LOCALAPPDATA");
    if (own && *own) {
        wf_bytes_printf(path, "%s", own);
    } else if (base && wf_is_absolute(base)) { /* Caches and settings share this one. */
        wf_bytes_printf(path, "%s/%s%s", base, leaf, strcmp(in_home, ".cache") ? "" : "/cache");
    } else {
        return false;
    }
    return true;
}

/* A folder cannot be locked, so a hidden file in it is. */
weft_status wf_lock_folder(const char *path, int *lock) {
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s/.lock", path);
    HANDLE file = wf_open_handle(name, GENERIC_READ, OPEN_ALWAYS, FILE_ATTRIBUTE_HIDDEN);
    *lock = file == INVALID_HANDLE_VALUE ? wf_set_errno()
                                         : _open_osfhandle((intptr_t)file, _O_NOINHERIT);
    if (*lock < 0) {
        return wf_io_error("lock", path);
    }
    /* On a file system without locks, files are still replaced whole, so a failure is ignored. */
    LockFileEx(file, LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &(OVERLAPPED){0});
    return WEFT_OK;
}

void wf_unlock_folder(int lock) {
    UnlockFile((HANDLE)_get_osfhandle(lock), 0, 0, 1, 0);
    _close(lock);
}

/* ---- Text and memory ---- */

weft_status wf_parse_double(const char *text, char **end, double *value) {
    *value = strtod_l(text, end, "C");
    return WEFT_OK;
}

void *wf_aligned_alloc(size_t alignment, size_t size) {
    return _aligned_malloc(size, alignment);
}

void wf_aligned_free(void *memory) {
    _aligned_free(memory);
}

/* ---- Time and processors ---- */

/* Sleep() rounds up to the system's tick of 15.6 ms, and this kind of timer does not. */
void wf_sleep_ns(uint64_t duration) {
    enum { HIGH_RESOLUTION = 2, NS_PER_TICK = 100, NS_PER_MS = 1000000 };
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, HIGH_RESOLUTION, TIMER_ALL_ACCESS);
    LARGE_INTEGER from_now = {.QuadPart = -(LONGLONG)(duration / NS_PER_TICK + 1)};
    if (timer && SetWaitableTimer(timer, &from_now, 0, NULL, NULL, FALSE)) {
        WaitForSingleObject(timer, INFINITE);
    } else {
        Sleep((DWORD)(duration / NS_PER_MS + 1));
    }
    if (timer) {
        CloseHandle(timer);
    }
}

void wf_sharpen_sleeps(void) {
}

unsigned wf_processor_count(void) {
    return GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}
