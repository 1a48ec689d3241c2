#include "base/dump.h"

#include "base/digest.h"
#include "base/path.h"
#include "base/platform.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *chosen_folder(void) {
    const char *folder = getenv("WEFT_DUMP");
    return folder && *folder ? folder : NULL;
}

bool wf_dumps(void) {
    return chosen_folder() != NULL;
}

weft_status wf_dump(const char *label, const char *ending, const wf_bytes *code) {
    const char *folder = chosen_folder();
    if (!folder) {
        return WEFT_OK;
    }
    wf_digest digest = wf_digest_of(code->data, code->size);
    uint32_t mark;
    memcpy(&mark, &digest, sizeof mark);
    WF_TRY(wf_make_folders(folder));
    wf_bytes path = {0};
    wf_bytes_printf(&path, "%s/", folder);
    size_t start = path.size;
    wf_bytes_printf(&path, "%.100s", wf_file_name(label));
    for (size_t i = start; i < path.size; i++) {
        path.data[i] = isalnum((unsigned char)path.data[i]) ? path.data[i] : '_';
    }
    wf_bytes_printf(&path, "-%08x.%s", mark, ending);
    weft_status status =
        path.failed ? wf_out_of_memory() : wf_replace_file(path.data, code->data, code->size);
    wf_bytes_free(&path);
    return status;
}
