/* Linked into each program: its standard streams pass bytes unchanged, and a console shows them as
 * UTF-8. utf8.manifest does that for the arguments. */
#include "base/windows/win32.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>

static UINT earlier_code_page;

static void restore_console(void) {
    fflush(NULL);
    SetConsoleOutputCP(earlier_code_page);
}

__attribute__((constructor)) static void prepare_streams(void) {
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    earlier_code_page = GetConsoleOutputCP();
    if (earlier_code_page != CP_UTF8 && SetConsoleOutputCP(CP_UTF8)) {
        atexit(restore_console);
    }
    HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode;
    if (GetConsoleMode(errors, &mode)) { /* for lines of progress */
        SetConsoleMode(errors, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
}
