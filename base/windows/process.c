/* The files are made in the user's temporary folder, and deleted once the program has ended. */
#include "base/process.h"

#include "base/path.h"
#include "base/system.h"
#include "base/windows/win32.h"

#include <stdlib.h>
#include <string.h>

const char wf_input_file[] = "input", wf_output_file[] = "output";

enum { INPUT_PATH, MESSAGES_PATH, OUTPUT_PATH, PATH_COUNT };

bool wf_find_program(const char *name, const char *folders, wf_bytes *path) {
    for (const char *at = folders; at && *at; at += *at == ';') {
        int length = (int)strcspn(at, ";");
        wf_file_facts facts;
        wf_bytes_printf(path, "%.*s/%s%s", length, at, name,
                        strcasestr(name, ".exe") ? "" : ".exe");
        if (!path->failed && wf_is_absolute(at) && wf_examine_file(path->data, &facts) &&
            !facts.is_folder) {
            return true;
        }
        wf_bytes_truncate(path, 0);
        at += length;
    }
    return false;
}

static weft_status system_error(const char *verb, const char *program) {
    return wf_fail(WEFT_ERROR_IO, "cannot %s %s: %s", verb, program, wf_system_message());
}

static weft_status spawn_and_wait(const char *const *arguments, const char *messages_path,
                                  wf_process_result *result) {
    HANDLE messages = wf_open_handle(messages_path, GENERIC_WRITE, OPEN_EXISTING, 0);
    if (messages == INVALID_HANDLE_VALUE) {
        return system_error("make a file for", arguments[0]);
    }
    HANDLE child = wf_launch_process(&(wf_new_process){
        arguments[0], arguments, .handles = {NULL, messages, messages}, .flags = CREATE_NO_WINDOW});
    weft_status status = child ? WEFT_OK : system_error("run", arguments[0]);
    CloseHandle(messages);
    WF_TRY(status);
    DWORD code = 1;
    WaitForSingleObject(child, INFINITE);
    GetExitCodeProcess(child, &code);
    CloseHandle(child);
    result->failed = code != 0;
    return WEFT_OK;
}

weft_status wf_share_file(const void *data, size_t size, wf_shared_file *shared) {
    wchar_t folder[MAX_PATH + 1], path[MAX_PATH];
    if (!GetTempPathW(ARRAYSIZE(folder), folder) || !GetTempFileNameW(folder, L"wf", 0, path) ||
        !wf_narrow_path(path, shared->path, sizeof shared->path)) {
        return system_error("make a file in", "the temporary folder");
    }
    FILE *file = fopen(shared->path, "wb");
    bool whole = file && (!size || fwrite(data, 1, size, file) == size);
    return file && fclose(file) == 0 && whole ? WEFT_OK : wf_io_error("write", shared->path);
}

void wf_unshare_file(wf_shared_file *shared) {
    if (*shared->path) {
        remove(shared->path);
    }
}

static weft_status run(const char *const *arguments, const wf_bytes *input,
                       wf_shared_file files[PATH_COUNT], wf_bytes *line,
                       wf_process_result *result) {
    for (int i = 0; i < PATH_COUNT; i++) {
        WF_TRY(wf_share_file(input->data, i == INPUT_PATH ? input->size : 0, &files[i]));
    }
    for (const char *const *argument = arguments; *argument; argument++) {
        const char *word = *argument == wf_input_file    ? files[INPUT_PATH].path
                           : *argument == wf_output_file ? files[OUTPUT_PATH].path
                                                         : *argument;
        wf_bytes_append(line, (const void *)&word, sizeof word);
    }
    wf_bytes_append(line, (const void *)&(const char *){NULL}, sizeof(const char *));
    WF_TRY(wf_bytes_status(line));
    WF_TRY(spawn_and_wait((const char *const *)line->data, files[MESSAGES_PATH].path, result));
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
