/* From source to a binary, through NVRTC or hiprtc. */
#include "backends/cuhip/cuhip.h"

#include "base/platform.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const weft_source wf_signature_source[];

/* Strings for a compiler. They are added to `text`, NUL after each, and then listed in `items`. */
typedef struct string_list {
    wf_bytes text;
    wf_bytes items;
    int count;
} string_list;

typedef struct compilation {
    const wf_toolchain *toolchain;
    const wf_code *code;
    wf_bytes text;
    string_list options, header_names, header_texts;
} compilation;

static weft_status index_list(string_list *list) {
    for (size_t at = 0; at < list->text.size; at += strlen(list->text.data + at) + 1) {
        const char *item = list->text.data + at;
        wf_bytes_append(&list->items, &item, sizeof item);
        list->count++;
    }
    WF_TRY(wf_bytes_status(&list->text));
    return wf_bytes_status(&list->items);
}

static const char **items(const string_list *list) {
    return (const char **)list->items.data;
}

static void free_list(string_list *list) {
    wf_bytes_free(&list->text);
    wf_bytes_free(&list->items);
}

static weft_status list_options(compilation *self) {
    const wf_toolchain *toolchain = self->toolchain;
    wf_bytes *text = &self->options.text;
    wf_bytes folders = {0};
    weft_status status = wf_code_folders(self->code, &folders);
    wf_bytes_printf(text, "%s%c-std=c++17%c-w%c", toolchain->architecture, 0, 0, 0);
    for (size_t at = 0; at < folders.size; at += strlen(folders.data + at) + 1) {
        wf_bytes_printf(text, "-I%s%c", folders.data + at, 0);
    }
    if (self->code->native && toolchain->native_option) {
        wf_bytes_printf(text, "%s%c", toolchain->native_option, 0);
    }
    if (self->code->native && toolchain->include_folder) {
        /* From CUDA 13 on, libcu++, CUB and Thrust have a folder of their own. */
        wf_bytes_printf(text, "-I%s%c-I%s/cccl%c", toolchain->include_folder, 0,
                        toolchain->include_folder, 0);
    }
    wf_bytes_free(&folders);
    return status == WEFT_OK ? index_list(&self->options) : status;
}

static void add_header(compilation *self, const char *name, const char *text, size_t size) {
    wf_bytes_printf(&self->header_names.text, "%s%c", name, 0);
    wf_bytes_printf(&self->header_texts.text, "%.*s\n%c", size ? (int)size : -1, text, 0);
}

static weft_status list_headers(compilation *self) {
    if (wf_code_reads_files(self->code)) {
        const weft_kernel_options *native = self->code->native;
        for (const weft_source *header = native->headers;
             header < native->headers + native->header_count; header++) {
            add_header(self, header->path, header->code, header->size);
        }
        add_header(self, self->toolchain->built_in_header, "", 0);
    }
    WF_TRY(index_list(&self->header_names));
    return index_list(&self->header_texts);
}

static weft_status report(const compilation *self, void *program) {
    const wf_rtc *rtc = self->toolchain->rtc;
    size_t size = 0;
    rtc->log_size(program, &size);
    char *log = calloc(size + 1, 1);
    if (!log) {
        return wf_out_of_memory();
    }
    rtc->log(program, log);
    weft_status status = wf_code_fail(self->code, self->toolchain->name, log);
    free(log);
    return status;
}

static weft_status check(const compilation *self, int result) {
    return result == 0 ? WEFT_OK
                       : wf_fail(WEFT_ERROR_DRIVER, "%s failed on %s with error %d",
                                 self->toolchain->name, self->code->name, result);
}

/* The symbol is taken from the code itself, because ROCm 5's hiprtc cannot look this one up. */
static weft_status read_signature(const compilation *self, const wf_bytes *binary,
                                  wf_signature *signature) {
    static const char prefix[] = "_Z14weft_signatureI10weft_sizesIJ";
    const char *symbol = wf_find_text(binary->data, binary->size, prefix);
    if (!symbol) {
        return wf_fail(WEFT_ERROR_DRIVER, "%s does not tell the parameters of %s",
                       self->toolchain->name, self->code->name);
    }
    /* Each number is mangled as Lj<digits>E. */
    for (const char *at = symbol + strlen(prefix); at[0] == 'L'; at = strchr(at, 'E') + 1) {
        if (signature->count == WEFT_MAX_BINDINGS) {
            return wf_fail(WEFT_ERROR_UNSUPPORTED, "%s has more than %d parameters",
                           self->code->name, WEFT_MAX_BINDINGS);
        }
        uint32_t size = (uint32_t)strtoul(at + 2, NULL, 10);
        signature->parameters[signature->count++] =
            (wf_parameter){.pointer = size == 0, .size = size};
    }
    return WEFT_OK;
}

/* With `entry`, replaces its C++ name with its symbol, and sets its signature. */
static weft_status run(const compilation *self, void *program, wf_entry_point *entry,
                       wf_bytes *binary) {
    const wf_toolchain *toolchain = self->toolchain;
    const wf_rtc *rtc = toolchain->rtc;
    char probe[sizeof entry->name + 64];
    if (entry) {
        snprintf(probe, sizeof probe, "weft_signature<decltype(weft_describe(&%s))>", entry->name);
        WF_TRY(check(self, rtc->add_name(program, entry->name)));
        WF_TRY(check(self, rtc->add_name(program, probe)));
    }
    if (rtc->compile(program, self->options.count, items(&self->options)) != 0) {
        return report(self, program);
    }
    size_t size = 0;
    WF_TRY(check(self, toolchain->code_size(program, &size)));
    char *code = wf_bytes_extend(binary, size);
    WF_TRY(code ? check(self, toolchain->code(program, code)) : wf_out_of_memory());
    if (!entry) {
        return WEFT_OK;
    }
    const char *symbol = NULL;
    WF_TRY(check(self, rtc->lowered_name(program, entry->name, &symbol)));
    snprintf(entry->name, sizeof entry->name, "%s", symbol);
    return read_signature(self, binary, &entry->signature);
}

static weft_status compile(const compilation *self, wf_entry_point *entry, wf_bytes *binary) {
    const wf_rtc *rtc = self->toolchain->rtc;
    void *program = NULL;
    /* hiprtc makes a file of this name, so the user's is left to a #line. */
    WF_TRY(check(self,
                 rtc->create(&program, self->text.data, "weft_kernel.cu", self->header_names.count,
                             items(&self->header_texts), items(&self->header_names))));
    weft_status status = run(self, program, entry, binary);
    rtc->destroy(&program);
    return status;
}

/* Compiles the source as it is, to learn which kernels it has. */
static weft_status find_entry(const compilation *self, wf_entry_point *entry) {
    wf_bytes binary = {0};
    wf_bytes names = {0};
    weft_status status = compile(self, NULL, &binary);
    if (status == WEFT_OK) {
        status = wf_cuhip_list_kernels(&binary, &names);
    }
    if (status == WEFT_OK) {
        status = wf_code_pick_entry(self->code, names.data, entry->name, sizeof entry->name);
    }
    wf_bytes_free(&binary);
    wf_bytes_free(&names);
    return status;
}

static weft_status compile_entry(compilation *self, wf_entry_point *entry, wf_bytes *binary) {
    size_t own_size = self->text.size;
    wf_bytes_printf(&self->text, "\n#line 1 \"weft\"\n%s",
                    (const char *)wf_signature_source[0].code);
    WF_TRY(wf_bytes_status(&self->text));
    weft_status status = compile(self, entry, binary);
    wf_bytes_truncate(&self->text, own_size);
    return status;
}

static weft_status compile_native(compilation *self, wf_entry_point *entry, wf_bytes *binary) {
    /* A name is tried first, since it may be an instance of a template that nothing else uses. */
    if (self->code->entry) {
        snprintf(entry->name, sizeof entry->name, "%s", self->code->entry);
        weft_status status = compile_entry(self, entry, binary);
        if (status != WEFT_ERROR_COMPILE) {
            return status;
        }
    }
    WF_TRY(find_entry(self, entry));
    return compile_entry(self, entry, binary);
}

static weft_status prepare_and_compile(compilation *self, wf_entry_point *entry, wf_bytes *binary) {
    WF_TRY(wf_code_text(self->code, &self->text));
    WF_TRY(list_options(self));
    WF_TRY(list_headers(self));
    return entry ? compile_native(self, entry, binary) : compile(self, NULL, binary);
}

weft_status wf_cuhip_compile(const wf_toolchain *toolchain, const wf_code *code,
                             wf_entry_point *entry, wf_bytes *binary) {
    wf_prepare_thread_for_libraries();
    compilation self = {.toolchain = toolchain, .code = code};
    weft_status status = prepare_and_compile(&self, entry, binary);
    wf_bytes_free(&self.text);
    free_list(&self.options);
    free_list(&self.header_names);
    free_list(&self.header_texts);
    return status;
}

weft_status wf_cuhip_offline_build(const wf_vendor *vendor, const char *architecture,
                                   const wf_code *code, wf_bytes *binary) {
    wf_toolchain toolchain = {0};
    wf_entry_point entry = {0};
    WF_TRY(vendor->toolchain(architecture, &toolchain));
    if (toolchain.code != toolchain.rtc->binary) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "%s does not know the architecture %s",
                       toolchain.name, architecture);
    }
    return wf_cuhip_compile(&toolchain, code, code->native && code->entry ? &entry : NULL, binary);
}
