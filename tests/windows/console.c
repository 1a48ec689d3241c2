/* Runs the rest of its command line, and presses Ctrl-C once that has printed a result. */
#include <stdio.h>
#include <string.h>
#include <windows.h>

int main(void) {
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    STARTUPINFOW startup = {.cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES};
    PROCESS_INFORMATION child;
    HANDLE output;
    FreeConsole();
    SetConsoleCtrlHandler(NULL, FALSE);
    AllocConsole();
    CreatePipe(&output, &startup.hStdOutput, &inherited, 0);
    startup.hStdError = startup.hStdOutput;
    if (!CreateProcessW(NULL, wcsstr(GetCommandLineW(), L" -- ") + 4, NULL, NULL, TRUE, 0, NULL,
                        NULL, &startup, &child)) {
        return 100;
    }
    SetConsoleCtrlHandler(NULL, TRUE);
    CloseHandle(startup.hStdOutput);
    static char text[1 << 20];
    BOOL pressed = FALSE;
    for (DWORD used = 0, got; ReadFile(output, text + used, 4096, &got, NULL); used += got) {
        pressed = pressed || (strstr(text, "passed") && GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0));
    }
    DWORD status = 101;
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &status);
    return (int)status;
}
