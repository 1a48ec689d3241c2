/* The files are made in the user's temporary folder, and deleted once the program has ended. */
#include "base/process.h"
#include "base/system.h"

#include <shlwapi.h>
#include <string.h>
#include <windows.h>

const char wf_input_file[] = "input", wf_output_file[] = "output";

enum { INPUT_PATH, MESSAGES_PATH, OUTPUT_PATH, PATH_COUNT };

bool wf_find_program(const char *name, const char *folders, wf_bytes *path) {
    for (const char *at = folders; at && *at; at += *at == ';') {
        int length = (int)strcspn(at, ";");
        wf_file_facts facts;
        wf_bytes_printf(path, "%.*s\\%s.exe", length, at, name);
        if (length && !path->failed && !PathIsRelativeA(path->data) &&
            wf_examine_file(path->data, &facts) && !facts.is_folder) {
            return true;
        }
        wf_bytes_truncate(path, 0);
        at += length;
    }
    return false;
}

static weft_status system_error(const char *verb, const char *program) {
    return wf_fail(WEFT_ERROR_IO, "cannot %s %s: %s", verb, program, wf_system_library_error());
}

/* Quotes as the C runtime expects: backslashes are doubled only in front of a quote. */
static void append_quoted(wf_bytes *line, const char *argument) {
    wf_bytes_append(line, "\"", 1);
    for (const char *at = argument; *at; at++) {
        char after_backslashes = at[strspn(at, "\\")];
        bool escaped = after_backslashes == '"' || !after_backslashes;
        wf_bytes_printf(line, "%s%c", escaped ? "\\" : "", *at);
    }
    wf_bytes_append(line, "\" ", 2);
}

static weft_status spawn_and_wait(const char *program, char *line, const char *messages_path,
                                  wf_process_result *result) {
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    HANDLE messages = CreateFileA(messages_path, GENERIC_WRITE,
                                  FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                                  &inherited, OPEN_EXISTING, FILE_ATTRIBUTE_TEMPORARY, NULL);
    if (messages == INVALID_HANDLE_VALUE) {
        return system_error("make a file for", program);
    }
    STARTUPINFOA startup = {.cb = sizeof startup,
                            .dwFlags = STARTF_USESTDHANDLES,
                            .hStdOutput = messages,
                            .hStdError = messages};
    PROCESS_INFORMATION child;
    weft_status status = CreateProcessA(program, line, NULL, NULL, TRUE, CREATE_NO_WINDOW, NULL,
                                        NULL, &startup, &child)
                             ? WEFT_OK
                             : system_error("run", program);
    CloseHandle(messages);
    WF_TRY(status);
    DWORD code = 1;
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &code);
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
    result->failed = code != 0;
    return WEFT_OK;
}

weft_status wf_share_file(const void *data, size_t size, wf_shared_file *shared) {
    char folder[MAX_PATH];
    if (!GetTempPathA(sizeof folder, folder) || !GetTempFileNameA(folder, "wf", 0, shared->path)) {
        return system_error("make a file in", "the temporary folder");
    }
    FILE *file = fopen(shared->path, "wbN");
    bool whole = file && (!size || fwrite(data, 1, size, file) == size);
    return file && fclose(file) == 0 && whole ? WEFT_OK : wf_io_error("write", shared->path);
}

void wf_unshare_file(wf_shared_file *shared) {
    if (*shared->path) {
        DeleteFileA(shared->path);
    }
}

static weft_status run(const char *const *arguments, const wf_bytes *input,
                       wf_shared_file files[PATH_COUNT], wf_bytes *line,
                       wf_process_result *result) {
    for (int i = 0; i < PATH_COUNT; i++) {
        WF_TRY(wf_share_file(input->data, i == INPUT_PATH ? input->size : 0, &files[i]));
    }
    for (const char *const *argument = arguments; *argument; argument++) {
        append_quoted(line, *argument == wf_input_file    ? files[INPUT_PATH].path
                            : *argument == wf_output_file ? files[OUTPUT_PATH].path
                                                          : *argument);
    }
    WF_TRY(wf_bytes_status(line));
    WF_TRY(spawn_and_wait(arguments[0], line->data, files[MESSAGES_PATH].path, result));
    WF_TRY(wf_read_file(files[MESSAGES_PATH].path, SIZE_MAX, &result->messages));
    return wf_read_file(files[OUTPUT_PATH].path, SIZE_MAX, &result->output);
}

weft_status wf_run_process_with(const char *const *arguments, const wf_bytes *input,
                                const wf_shared_file *shared, size_t shared_count,
                                wf_process_result *result) {
    (void)shared; /* the program opens them by name */
    (void)shared_count;
    wf_shared_file files[PATH_COUNT] = {0};
    wf_bytes line = {0};
    *result = (wf_process_result){0};
    weft_status status = run(arguments, input, files, &line, result);
    for (int i = 0; i < PATH_COUNT; i++) {
        wf_unshare_file(&files[i]);
    }
    wf_bytes_free(&line);
    return status;
}
