/* A DLL that stands in for a vendor's, and says that it was loaded. */
#include <windows.h>

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *unused) {
    (void)self, (void)unused;
    static const char mark[] = "loaded " MARK "\n";
    DWORD written;
    return reason != DLL_PROCESS_ATTACH ||
           WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), mark, sizeof mark - 1, &written, NULL);
}
