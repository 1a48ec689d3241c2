/* Starts processes. */
#include "base/windows/win32.h"

#include <stdlib.h>
#include <string.h>

/* Quotes as the C runtime expects: backslashes are doubled only in front of a quote. */
static wchar_t *command_line(const char *const *arguments) {
    size_t size = 1;
    for (size_t i = 0; arguments[i]; i++) {
        size += 2 * strlen(arguments[i]) + 3;
    }
    char *line = calloc(size, 1);
    char *end = line;
    for (size_t i = 0; line && arguments[i]; i++) {
        *end++ = '"';
        for (const char *at = arguments[i]; *at; at++) {
            char after_backslashes = at[strspn(at, "\\")];
            if (after_backslashes == '"' || !after_backslashes) {
                *end++ = '\\';
            }
            *end++ = *at;
        }
        end = stpcpy(end, "\" ");
    }
    wchar_t *wide = line ? wf_widen(line) : NULL;
    free(line);
    return wide;
}

static wchar_t *environment_block(char *const *variables) {
    size_t length = 2, used = 0;
    for (size_t i = 0; variables[i]; i++) {
        length += strlen(variables[i]) + 1;
    }
    wchar_t *block = calloc(length, sizeof *block);
    for (size_t i = 0; block && variables[i]; i++) {
        used += (size_t)MultiByteToWideChar(CP_UTF8, 0, variables[i], -1, block + used,
                                            (int)(length - used));
    }
    return block;
}

/* The system closes the job's handle when this process ends, and then ends all that are in it. */
static BOOL CALLBACK create_job(INIT_ONCE *once, void *unused, void **job) {
    (void)once, (void)unused;
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
    *job = CreateJobObjectW(NULL, NULL);
    SetInformationJobObject(*job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    return TRUE;
}

static HANDLE create(const wf_new_process *launch, wchar_t *line, wchar_t *environment,
                     STARTUPINFOEXW *startup, bool inherits) {
    wf_wide_path program, folder;
    PROCESS_INFORMATION child;
    DWORD flags = CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;
    if (!CreateProcessW(wf_widen_path(launch->program, &program), line, NULL, NULL, inherits,
                        flags | launch->flags, environment,
                        launch->folder ? wf_widen_path(launch->folder, &folder) : NULL,
                        &startup->StartupInfo, &child)) {
        return NULL;
    }
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    void *job = NULL;
    InitOnceExecuteOnce(&once, create_job, NULL, &job);
    AssignProcessToJobObject(job, child.hProcess);
    ResumeThread(child.hThread);
    CloseHandle(child.hThread);
    return child.hProcess;
}

HANDLE wf_launch_process(const wf_new_process *launch) {
    HANDLE inherited[ARRAYSIZE(launch->handles)]; /* The list may hold none twice. */
    size_t count = 0;
    for (size_t i = 0; i < ARRAYSIZE(inherited); i++) {
        size_t known = 0;
        while (known < count && inherited[known] != launch->handles[i]) {
            known++;
        }
        if (known == count && launch->handles[i] &&
            SetHandleInformation(launch->handles[i], HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT)) {
            inherited[count++] = launch->handles[i];
        }
    }
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(NULL, 1, 0, &size);
    STARTUPINFOEXW startup = {{.cb = sizeof startup,
                               .dwFlags = STARTF_USESTDHANDLES,
                               .hStdInput = launch->handles[0],
                               .hStdOutput = launch->handles[1],
                               .hStdError = launch->handles[2]},
                              malloc(size)};
    wchar_t *line = launch->arguments ? command_line(launch->arguments) : wcsdup(GetCommandLineW());
    wchar_t *environment = launch->environment ? environment_block(launch->environment) : NULL;
    HANDLE process = NULL;
    DWORD error = ERROR_NOT_ENOUGH_MEMORY;
    if (line && startup.lpAttributeList && !environment == !launch->environment &&
        InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size)) {
        if (!count ||
            UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                      inherited, count * sizeof *inherited, NULL, NULL)) {
            process = create(launch, line, environment, &startup, count > 0);
        }
        error = GetLastError();
        DeleteProcThreadAttributeList(startup.lpAttributeList);
    }
    free(startup.lpAttributeList);
    free(environment);
    free(line);
    SetLastError(error);
    return process;
}
