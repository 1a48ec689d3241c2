#include "compiler/frontends/slang/library.h"

#include "base/platform.h"
#include "base/util.h"

#include <pthread.h>

#define FILE_NAME "libslang-compiler.so"
#ifndef WF_SLANG_PATH
#define WF_SLANG_PATH NULL
#endif

wf_slang_library wf_slang;

static weft_status load(wf_bytes *in_sdk) {
    static const wf_symbol symbols[] = {
#define X(result, name, parameters) {#name, offsetof(wf_slang_library, name), false},
        WF_SLANG_FUNCTIONS(X)
#undef X
    };
    const char *chosen = wf_trusted_variable("WEFT_SLANG"),
               *sdk = wf_trusted_variable("VULKAN_SDK");
    if (sdk && *sdk) {
        wf_bytes_printf(in_sdk, "%s/lib/", sdk);
    }
    wf_bytes_printf(in_sdk, FILE_NAME);
    WF_TRY(wf_bytes_status(in_sdk));
    const char *usual[] = {in_sdk->data, FILE_NAME, WF_SLANG_PATH, NULL}, *only[] = {chosen, NULL};
    if (wf_load_library("Slang library", chosen && *chosen ? only : usual, symbols,
                        WF_COUNT(symbols), &wf_slang) != WEFT_OK) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "%s\nInstall Slang, and set WEFT_SLANG to its library slang-compiler",
                       weft_last_error());
    }
    return WEFT_OK;
}

weft_status wf_load_slang(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool loaded;
    wf_bytes scratch = {0};
    pthread_mutex_lock(&lock);
    weft_status status = loaded ? WEFT_OK : load(&scratch);
    loaded = status == WEFT_OK;
    pthread_mutex_unlock(&lock);
    wf_bytes_free(&scratch);
    return status;
}
