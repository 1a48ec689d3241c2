/* Files and folders, by paths in UTF-8. */
#include "base/windows/win32.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ntsecapi.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>

/* ---- Paths and errors ---- */

const wchar_t *wf_widen_path(const char *path, wf_wide_path *wide) {
    enum { ROOM = 8, LONGEST_PLAIN = MAX_PATH - 13 }; /* A folder must leave room for a name. */
    wchar_t given[PATH_MAX];
    wchar_t *full = wide->text + ROOM;
    DWORD length = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, given, PATH_MAX)
                       ? GetFullPathNameW(given, PATH_MAX - ROOM, full, NULL)
                       : 0;
    if (!length || length >= PATH_MAX - ROOM) {
        return L"<";
    }
    if (length <= LONGEST_PLAIN || wcsncmp(full, L"\\\\?\\", 4) == 0) {
        return full;
    }
    return full[0] == L'\\' ? wmemcpy(full - 6, L"\\\\?\\UNC", 7)
                            : wmemcpy(full - 4, L"\\\\?\\", 4);
}

bool wf_narrow_path(const wchar_t *wide, char *path, size_t size) {
    bool on_server = wcsncmp(wide, L"\\\\?\\UNC\\", 8) == 0;
    wide += on_server ? 6 : wcsncmp(wide, L"\\\\?\\", 4) == 0 ? 4 : 0;
    if (!WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, (int)size, NULL, NULL)) {
        return false;
    }
    for (char *c = path; *c; c++) {
        *c = *c == '\\' || (on_server && c == path) ? '/' : *c;
    }
    return true;
}

int wf_set_errno(void) {
    static const struct {
        DWORD code;
        int number;
    } errors[] = {
        {ERROR_FILE_NOT_FOUND, ENOENT},    {ERROR_PATH_NOT_FOUND, ENOENT},
        {ERROR_BAD_NETPATH, ENOENT},       {ERROR_INVALID_NAME, EINVAL},
        {ERROR_ACCESS_DENIED, EACCES},     {ERROR_SHARING_VIOLATION, EACCES},
        {ERROR_FILE_EXISTS, EEXIST},       {ERROR_ALREADY_EXISTS, EEXIST},
        {ERROR_DIRECTORY, ENOTDIR},        {ERROR_DIR_NOT_EMPTY, ENOTEMPTY},
        {ERROR_DISK_FULL, ENOSPC},         {ERROR_WRITE_PROTECT, EROFS},
        {ERROR_NOT_ENOUGH_MEMORY, ENOMEM}, {ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG},
    };
    DWORD code = GetLastError();
    errno = EIO;
    for (size_t i = 0; i < ARRAYSIZE(errors); i++) {
        errno = errors[i].code == code ? errors[i].number : errno;
    }
    return -1;
}

/* ---- Opening ---- */

HANDLE wf_open_handle(const char *path, DWORD access, DWORD creation, DWORD flags) {
    wf_wide_path wide;
    return CreateFileW(wf_widen_path(path, &wide), access,
                       FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, creation,
                       flags, NULL);
}

static int to_descriptor(HANDLE handle, int flags) {
    int file = handle == INVALID_HANDLE_VALUE
                   ? wf_set_errno()
                   : _open_osfhandle((intptr_t)handle, flags | _O_NOINHERIT);
    if (file < 0 && handle != INVALID_HANDLE_VALUE) {
        CloseHandle(handle);
    }
    return file;
}

static FILE *to_stream(int file, const char *mode) {
    FILE *stream = file < 0 ? NULL : _fdopen(file, mode);
    if (!stream && file >= 0) {
        _close(file);
    }
    return stream;
}

FILE *wf_fopen(const char *path, const char *mode) {
    bool updates = strchr(mode, '+');
    DWORD access = (*mode == 'r' || updates ? GENERIC_READ : 0) |
                   (*mode != 'r' || updates ? GENERIC_WRITE : 0);
    DWORD creation = *mode == 'r' ? OPEN_EXISTING : *mode == 'a' ? OPEN_ALWAYS : CREATE_ALWAYS;
    int file =
        to_descriptor(wf_open_handle(path, access, creation, 0), *mode == 'a' ? _O_APPEND : 0);
    struct stat status;
    if (file < 0 && errno == EACCES) {
        errno = stat(path, &status) == 0 && S_ISDIR(status.st_mode) ? EISDIR : EACCES;
    }
    return to_stream(file, (char[]){*mode, 'b', updates ? '+' : '\0', '\0'});
}

/* Calls `create` with random letters for the pattern's last six, until the name is new. */
static int create_uniquely(char *pattern, int (*create)(const char *path)) {
    enum { LETTERS = 6, ATTEMPTS = 100 };
    int result = -1;
    errno = EEXIST;
    for (int i = 0; i < ATTEMPTS && result < 0 && errno == EEXIST; i++) {
        unsigned char *letters = (unsigned char *)pattern + strlen(pattern) - LETTERS;
        RtlGenRandom(letters, LETTERS);
        for (int k = 0; k < LETTERS; k++) {
            letters[k] = 'a' + letters[k] % 26;
        }
        result = create(pattern);
    }
    return result;
}

static int create_file(const char *path) {
    return to_descriptor(wf_open_handle(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW, 0), 0);
}

int wf_mkstemp(char *pattern) {
    return create_uniquely(pattern, create_file);
}

char *wf_mkdtemp(char *pattern) {
    return create_uniquely(pattern, wf_mkdir) == 0 ? pattern : NULL;
}

HANDLE wf_open_nameless(void) {
    wchar_t folder[MAX_PATH + 1], path[MAX_PATH];
    return GetTempPathW(ARRAYSIZE(folder), folder) && GetTempFileNameW(folder, L"wf", 0, path)
               ? CreateFileW(path, GENERIC_READ | GENERIC_WRITE, 0, NULL, CREATE_ALWAYS,
                             FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, NULL)
               : INVALID_HANDLE_VALUE;
}

void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset) {
    (void)address, (void)protection, (void)flags, (void)offset;
    HANDLE map = CreateFileMappingW((HANDLE)_get_osfhandle(file), NULL, PAGE_READONLY, 0, 0, NULL);
    void *view = map ? MapViewOfFile(map, FILE_MAP_READ, 0, 0, size) : NULL;
    wf_set_errno();
    if (map) {
        CloseHandle(map);
    }
    return view;
}

/* ---- Streams in memory, which a temporary file stands in for ---- */

typedef struct memory_stream {
    struct memory_stream *next;
    FILE *file;
    char **text;
    size_t *size;
} memory_stream;

static _Thread_local memory_stream *memory_streams;

FILE *open_memstream(char **text, size_t *size) {
    memory_stream *stream = malloc(sizeof *stream);
    FILE *file = stream ? to_stream(to_descriptor(wf_open_nameless(), 0), "wb+") : NULL;
    if (!file) {
        free(stream);
        return NULL;
    }
    *stream = (memory_stream){memory_streams, file, text, size};
    memory_streams = stream;
    return file;
}

FILE *fmemopen(void *data, size_t size, const char *mode) {
    (void)mode;
    FILE *file = to_stream(to_descriptor(wf_open_nameless(), 0), "wb+");
    if (file && (fwrite(data, 1, size, file) != size || fseek(file, 0, SEEK_SET) != 0)) {
        fclose(file);
        return NULL;
    }
    return file;
}

int wf_fclose(FILE *file) {
    bool whole = true;
    memory_stream **link = &memory_streams;
    while (*link && (*link)->file != file) {
        link = &(*link)->next;
    }
    memory_stream *stream = *link;
    if (stream) {
        size_t size = *stream->size = (size_t)ftello(file);
        char *text = *stream->text = calloc(size + 1, 1);
        whole = text && fseek(file, 0, SEEK_SET) == 0 && fread(text, 1, size, file) == size;
        *link = stream->next;
        free(stream);
    }
    return (fclose)(file) == 0 && whole ? 0 : EOF;
}

ssize_t getdelim(char **text, size_t *capacity, int delimiter, FILE *file) {
    size_t size = 0;
    for (int c = ~delimiter; c != delimiter || !size;) {
        if ((c = getc(file)) == EOF) {
            break;
        }
        if (size + 2 > *capacity) {
            char *grown = realloc(*text, 2 * size + 128);
            if (!grown) {
                return -1;
            }
            *text = grown;
            *capacity = 2 * size + 128;
        }
        (*text)[size++] = (char)c;
        (*text)[size] = '\0';
    }
    return size ? (ssize_t)size : -1;
}

/* ---- Facts ---- */

int wf_stat(const char *path, struct stat *status) {
    *status = (struct stat){0};
    if (_strnicmp(path, "\\\\.\\pipe\\", 9) == 0) { /* Opening it would use it up. */
        status->st_mode = S_IFIFO;
        return 0;
    }
    HANDLE handle =
        wf_open_handle(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    if (handle == INVALID_HANDLE_VALUE) {
        return wf_set_errno();
    }
    BY_HANDLE_FILE_INFORMATION facts;
    status->st_mode = S_IFCHR;
    if (GetFileType(handle) == FILE_TYPE_DISK && GetFileInformationByHandle(handle, &facts)) {
        status->st_mode = (facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? S_IFDIR : S_IFREG) |
                          (facts.dwFileAttributes & FILE_ATTRIBUTE_READONLY ? 0444 : 0666);
        status->st_size = (off_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow;
    }
    CloseHandle(handle);
    return 0;
}

int wf_access(const char *path, int mode) {
    wf_wide_path wide;
    return _waccess(wf_widen_path(path, &wide), mode & (R_OK | W_OK));
}

/* The C runtime takes every device for a terminal, even NUL. */
int wf_isatty(int file) {
    DWORD mode;
    return GetConsoleMode((HANDLE)_get_osfhandle(file), &mode) != 0;
}

char *realpath(const char *path, char *resolved) {
    HANDLE handle = wf_open_handle(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    if (handle == INVALID_HANDLE_VALUE) {
        wf_set_errno();
        return NULL;
    }
    wf_wide_path wide;
    DWORD length = GetFinalPathNameByHandleW(handle, wide.text, PATH_MAX, 0);
    CloseHandle(handle);
    /* Some drives, such as those in memory, cannot tell the final path. */
    const wchar_t *final = length && length < PATH_MAX ? wide.text : wf_widen_path(path, &wide);
    errno = ENAMETOOLONG;
    return wf_narrow_path(final, resolved, PATH_MAX) ? resolved : NULL;
}

/* ---- Changes ---- */

int wf_mkdir(const char *path) {
    wf_wide_path wide;
    const wchar_t *name = wf_widen_path(path, &wide);
    if (CreateDirectoryW(name, NULL)) {
        return 0;
    }
    wf_set_errno();
    errno = GetFileAttributesW(name) != INVALID_FILE_ATTRIBUTES ? EEXIST : errno; /* as a root */
    return -1;
}

int wf_remove(const char *path) {
    wf_wide_path wide;
    const wchar_t *name = wf_widen_path(path, &wide);
    bool is_folder = GetFileAttributesW(name) & FILE_ATTRIBUTE_DIRECTORY;
    return (is_folder ? RemoveDirectoryW(name) : DeleteFileW(name)) ? 0 : wf_set_errno();
}

/* A file cannot be replaced while it is open, as a reader or a virus scanner has it for a moment.
 */
int wf_rename(const char *from, const char *to) {
    enum { LONGEST_PAUSE_MS = 1024 };
    wf_wide_path wide_from, wide_to;
    for (DWORD pause = 1; !MoveFileExW(wf_widen_path(from, &wide_from), wf_widen_path(to, &wide_to),
                                       MOVEFILE_REPLACE_EXISTING);
         pause *= 2) {
        wf_set_errno();
        if (errno != EACCES || pause > LONGEST_PAUSE_MS) {
            return -1;
        }
        Sleep(pause);
    }
    return 0;
}

/* ---- Listings ---- */

struct wf_listing {
    HANDLE search;
    bool has_next;
    WIN32_FIND_DATAW next;
    struct dirent entry;
};

DIR *wf_opendir(const char *path) {
    char glob[PATH_MAX];
    wf_wide_path wide;
    snprintf(glob, sizeof glob, "%s/*", path);
    DIR *listing = malloc(sizeof *listing);
    if (!listing) {
        return NULL;
    }
    listing->search = FindFirstFileW(wf_widen_path(glob, &wide), &listing->next);
    listing->has_next = true;
    if (listing->search == INVALID_HANDLE_VALUE) {
        wf_set_errno();
        free(listing);
        return NULL;
    }
    return listing;
}

struct dirent *wf_readdir(DIR *listing) {
    if (!listing->has_next) {
        return NULL;
    }
    wf_narrow_path(listing->next.cFileName, listing->entry.d_name, sizeof listing->entry.d_name);
    listing->has_next = FindNextFileW(listing->search, &listing->next);
    return &listing->entry;
}

int wf_closedir(DIR *listing) {
    FindClose(listing->search);
    free(listing);
    return 0;
}
