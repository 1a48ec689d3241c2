#include "base/path.h"
#include "base/program/program.h"
#include "base/windows/win32.h"

#include <fcntl.h>
#include <inttypes.h>
#include <psapi.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* In a copy, this holds the two handles of its channel. */
#define CHANNEL_VARIABLE "WEFT_PARENT_CHANNEL"

const char *wf_temporary_folder(void) {
    static _Thread_local char folder[PATH_MAX];
    const char *chosen = getenv("TMPDIR");
    wchar_t wide[MAX_PATH + 1];
    return chosen ? chosen
           : GetTempPathW(ARRAYSIZE(wide), wide) && wf_narrow_path(wide, folder, sizeof folder)
               ? folder
               : ".";
}

static bool identify(HANDLE file, BY_HANDLE_FILE_INFORMATION *facts) {
    return GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, facts);
}

bool wf_is_standard_output(const char *path) {
    BY_HANDLE_FILE_INFORMATION file, standard;
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return false;
    }
    HANDLE handle = wf_open_handle(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, 0);
    bool same = identify(handle, &file) && identify(GetStdHandle(STD_OUTPUT_HANDLE), &standard) &&
                file.dwVolumeSerialNumber == standard.dwVolumeSerialNumber &&
                file.nFileIndexHigh == standard.nFileIndexHigh &&
                file.nFileIndexLow == standard.nFileIndexLow;
    CloseHandle(handle);
    return same;
}

double wf_resident_bytes(void) {
    PROCESS_MEMORY_COUNTERS counters = {0};
    K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
    return (double)counters.WorkingSetSize;
}

/* ---- Channels: two pipes ---- */

static HANDLE handle_of(intptr_t number) {
    return (HANDLE)number;
}

bool wf_channel_send(wf_channel channel, const void *data, size_t size) {
    DWORD sent = 0;
    return WriteFile(handle_of(channel.out), data, (DWORD)size, &sent, NULL) && sent == size;
}

bool wf_channel_receive(wf_channel channel, void *data, size_t size) {
    for (DWORD done = 0, got = 0; done < size; done += got) {
        if (!ReadFile(handle_of(channel.in), (char *)data + done, (DWORD)size - done, &got, NULL)) {
            return false;
        }
    }
    return true;
}

static void close_channel(wf_channel channel) {
    for (int i = 0; i < 2; i++) {
        if (i ? channel.out : channel.in) {
            CloseHandle(handle_of(i ? channel.out : channel.in));
        }
    }
}

static bool open_channels(wf_channel *own, wf_channel *other) {
    enum { CAPACITY = 1 << 16 };
    HANDLE ends[4] = {0};
    bool whole = CreatePipe(&ends[0], &ends[1], NULL, CAPACITY) &&
                 CreatePipe(&ends[2], &ends[3], NULL, CAPACITY);
    *own = (wf_channel){(intptr_t)ends[0], (intptr_t)ends[3]};
    *other = (wf_channel){(intptr_t)ends[2], (intptr_t)ends[1]};
    return whole;
}

/* ---- Child processes ---- */

static bool adopt(HANDLE process, wf_channel childs_end, wf_child *child) {
    wf_set_errno();
    close_channel(childs_end);
    if (!process) {
        close_channel(child->channel);
    }
    child->process = (intptr_t)process;
    return process;
}

static HANDLE launch_self(wf_new_process launch) {
    wchar_t wide[PATH_MAX];
    char path[PATH_MAX];
    launch.program = path;
    return GetModuleFileNameW(NULL, wide, PATH_MAX) && wf_narrow_path(wide, path, sizeof path)
               ? wf_launch_process(&launch)
               : NULL;
}

bool wf_start_copy(wf_service *serve, void *context, wf_child *child) {
    (void)serve, (void)context;
    wf_channel other;
    HANDLE log = NULL, process = NULL;
    if (open_channels(&child->channel, &other) &&
        (log = wf_open_nameless()) != INVALID_HANDLE_VALUE) {
        char handles[48];
        snprintf(handles, sizeof handles, "%" PRIdPTR " %" PRIdPTR, other.in, other.out);
        setenv(CHANNEL_VARIABLE, handles, true);
        process = launch_self((wf_new_process){
            .handles = {NULL, log, log, handle_of(other.in), handle_of(other.out)}});
        child->log = _open_osfhandle((intptr_t)log, _O_NOINHERIT);
        if (!process) {
            close(child->log);
        }
    }
    bool started = adopt(process, other, child);
    unsetenv(CHANNEL_VARIABLE);
    return started;
}

void wf_serve_if_copy(wf_service *serve, void *context) {
    char *handles = getenv(CHANNEL_VARIABLE);
    if (handles) {
        wf_channel channel = {.in = strtoll(handles, &handles, 10)};
        channel.out = strtoll(handles, NULL, 10);
        unsetenv(CHANNEL_VARIABLE);
        SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX); /* a crash opens no dialog */
        serve(context, channel);
    }
}

bool wf_start_python(char *const *arguments, char *const *environment, wf_child *child) {
    wf_channel other;
    HANDLE process = NULL;
    child->log = -1;
    const char *list = open_channels(&child->channel, &other) ? getenv("PATH") : NULL;
    for (; list && *list && !process; list += *list == ';') {
        char folder[PATH_MAX - 16], path[PATH_MAX];
        list += snprintf(folder, sizeof folder, "%.*s", (int)strcspn(list, ";"), list);
        snprintf(path, sizeof path, "%s/python.exe", folder);
        if (wf_is_absolute(folder) && access(path, F_OK) == 0) {
            process = wf_launch_process(
                &(wf_new_process){path, (const char *const *)arguments, environment, folder,
                                  .handles = {handle_of(other.in), handle_of(other.out),
                                              GetStdHandle(STD_ERROR_HANDLE)}});
        }
    }
    return adopt(process, other, child);
}

bool wf_run_self(char *const *arguments, char *const *environment) {
    wf_child child = {
        .process = (intptr_t)launch_self((wf_new_process){
            .arguments = (const char *const *)arguments,
            .environment = environment,
            .handles = {NULL, GetStdHandle(STD_OUTPUT_HANDLE), GetStdHandle(STD_ERROR_HANDLE)}})};
    return child.process && wf_reap_child(&child).status == 0;
}

/* A pipe of this kind cannot be waited for. */
void wf_await_children(const wf_child *children, size_t count, bool *ready) {
    enum { PAUSES = 100, PAUSE_MS = 10 };
    bool any = false;
    for (int pauses = 0; !any && pauses < PAUSES; pauses++) {
        Sleep(pauses ? PAUSE_MS : 0);
        for (size_t i = 0; i < count; i++) {
            DWORD size = 0;
            HANDLE pipe = handle_of(children[i].channel.in);
            ready[i] =
                children[i].process && (!PeekNamedPipe(pipe, NULL, 0, NULL, &size, NULL) || size);
            any |= ready[i];
        }
    }
}

/* The child shares the file's position, so that is put back. */
void wf_read_log(const wf_child *child, char *text, size_t size) {
    off_t position = lseek(child->log, 0, SEEK_CUR);
    lseek(child->log, 0, SEEK_SET);
    int length = read(child->log, text, (unsigned)size - 1);
    lseek(child->log, position, SEEK_SET);
    text[length > 0 ? length : 0] = '\0';
}

void wf_dismiss_child(wf_child *child) {
    close_channel((wf_channel){.out = child->channel.out});
    child->channel.out = 0;
}

void wf_kill_child(const wf_child *child) {
    TerminateProcess(handle_of(child->process), EXIT_FAILURE);
}

wf_ending wf_reap_child(wf_child *child) {
    DWORD code = EXIT_FAILURE;
    WaitForSingleObject(handle_of(child->process), INFINITE);
    GetExitCodeProcess(handle_of(child->process), &code);
    CloseHandle(handle_of(child->process));
    close_channel(child->channel);
    child->process = 0;
    wf_ending ending = {.status = (int)code};
    if (ending.status < 0) {
        snprintf(ending.crash, sizeof ending.crash, "exception 0x%08lX", code);
    }
    return ending;
}
