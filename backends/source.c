#include "backends/source.h"

#include "base/path.h"

#include <stdio.h>
#include <string.h>

static weft_status append_define(const char *define, wf_bytes *text) {
    if (strpbrk(define, "\r\n")) {
        return wf_fail(WEFT_ERROR_INVALID, "the define %s has a line break", define);
    }
    size_t name_size = strcspn(define, "=");
    /* The comment keeps a backslash at the end from joining the next line. */
    wf_bytes_printf(text, "#define %.*s %s /**/\n", (int)name_size, define,
                    define[name_size] ? define + name_size + 1 : "1");
    return WEFT_OK;
}

weft_status wf_code_text(const wf_code *code, wf_bytes *text) {
    if (code->native) {
        for (size_t i = 0; i < code->native->define_count; i++) {
            WF_TRY(append_define(code->native->defines[i], text));
        }
        wf_bytes_append_line_directive(text, code->name);
    }
    wf_bytes_append(text, code->text->data, code->text->size);
    wf_bytes_printf(text, "\n");
    return wf_bytes_status(text);
}

weft_status wf_code_folders(const wf_code *code, wf_bytes *folders) {
    if (!code->native) {
        return WEFT_OK;
    }
    wf_bytes_printf(folders, "%.*s.%c", (int)(wf_file_name(code->name) - code->name), code->name,
                    0);
    for (size_t i = 0; i < code->native->include_dir_count; i++) {
        wf_bytes_printf(folders, "%s%c", code->native->include_dirs[i], 0);
    }
    return wf_bytes_status(folders);
}

bool wf_code_reads_files(const wf_code *code) {
    return code->native && code->text->size && strstr(code->text->data, "include");
}

weft_status wf_code_pick_entry(const wf_code *code, const char *names, char *entry, size_t size) {
    if (!*names) {
        return wf_fail(WEFT_ERROR_COMPILE, "%s has no kernel", code->name);
    }
    if (!code->entry && strchr(names, ';')) {
        return wf_fail(WEFT_ERROR_INVALID, "%s has several kernels (%s): name the entry point",
                       code->name, names);
    }
    const char *wanted = code->entry ? code->entry : names;
    for (const char *name = names; *name; name += *name == ';') {
        size_t length = strcspn(name, ";");
        if (length < size && length == strlen(wanted) && memcmp(name, wanted, length) == 0) {
            snprintf(entry, size, "%s", wanted);
            return WEFT_OK;
        }
        name += length;
    }
    return wf_fail(WEFT_ERROR_INVALID, "%s has no entry point %s, only %s", code->name, wanted,
                   names);
}

const char *wf_find_text(const char *data, size_t size, const char *text) {
    size_t length = strlen(text);
    for (size_t at = 0; at + length <= size; at++) {
        if (memcmp(data + at, text, length) == 0) {
            return data + at;
        }
    }
    return NULL;
}

weft_status wf_entry_unpack(const wf_bytes *cached, wf_entry_point *entry, weft_value *binary) {
    if (cached->size <= sizeof *entry) {
        return wf_fail(WEFT_ERROR_DRIVER, "a cached program is cut short");
    }
    memcpy(entry, cached->data, sizeof *entry);
    *binary = (weft_value){cached->data + sizeof *entry, cached->size - sizeof *entry};
    return WEFT_OK;
}

weft_status wf_code_fail(const wf_code *code, const char *compiler, const char *log) {
    int length = (int)strlen(log);
    while (length > 0 && log[length - 1] == '\n') {
        length--;
    }
    if (code->native) {
        return wf_fail(WEFT_ERROR_COMPILE, "%s does not compile:\n%.*s", code->name, length, log);
    }
    return wf_fail(WEFT_ERROR_DRIVER, "%s rejects the code made from %s:\n%.*s", compiler,
                   code->name, length, log);
}
