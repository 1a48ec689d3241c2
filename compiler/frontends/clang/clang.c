/* The steps from source to SPIR-V. */
#include "compiler/frontends/clang/clang.h"

#include "base/dump.h"
#include "base/platform.h"

#include <stdlib.h>
#include <string.h>

#define OLDEST_VERSION 22

weft_status wf_clang_add_to_key(wf_digest *key) {
    wf_bytes path = {0};
    wf_file_facts facts = {0};
    weft_status status = wf_find_clang(&path);
    if (status == WEFT_OK && wf_examine_file(path.data, &facts)) {
        wf_digest_add_text(key, path.data);
        wf_digest_add(key, &facts.size, sizeof facts.size);
        wf_digest_add(key, &facts.modified_ns, sizeof facts.modified_ns);
    }
    wf_bytes_free(&path);
    return status;
}

/* clang names itself in its output, which spares a run to ask for its version. */
static weft_status load_matching_llvm(const wf_clang_unit *unit, const wf_bytes *text) {
    static const char mark[] = "clang version ";
    const char *producer = strstr(text->data, "\n!0 = ");
    producer = producer ? strstr(producer, mark) : NULL;
    unsigned version = producer ? (unsigned)strtoul(producer + strlen(mark), NULL, 10) : 0;
    if (version < OLDEST_VERSION) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "%s is version %u; Weft needs clang %d or newer",
                       unit->program.data, version, OLDEST_VERSION);
    }
    return wf_load_llvm(unit->program.data, version);
}

/* Without a handler, LLVM prints its diagnostics and exits after an error. */
static void ignore_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *context) {
    (void)diagnostic;
    (void)context;
}

static weft_status parse(const wf_clang_unit *unit, const wf_bytes *text, LLVMModuleRef *module) {
    char *message = NULL;
    LLVMMemoryBufferRef buffer =
        wf_llvm.CreateMemoryBufferWithMemoryRange(text->data, text->size, "", true);
    if (!wf_llvm.ParseIRInContext(unit->context, buffer, module, &message)) {
        return WEFT_OK;
    }
    wf_set_error("LLVM cannot read what %s wrote: %s", unit->program.data, message);
    wf_llvm.DisposeMessage(message);
    return WEFT_ERROR_DRIVER;
}

static weft_status link_opencl_builtins(const wf_clang_unit *unit, wf_bytes *code, wf_bytes *text) {
    wf_define_opencl_builtins(unit->module, code);
    WF_TRY(wf_bytes_status(code));
    if (!code->size) {
        return WEFT_OK;
    }
    LLVMModuleRef library = NULL;
    wf_bytes_truncate(text, 0);
    WF_TRY(wf_clang_compile_library(unit, code, text));
    WF_TRY(parse(unit, text, &library));
    return wf_llvm.LinkModules2(unit->module, library)
               ? wf_fail(WEFT_ERROR_COMPILE, "a name clashes with OpenCL's built-in functions")
               : WEFT_OK;
}

static weft_status dump(const wf_clang_unit *unit) {
    char *text = wf_llvm.PrintModuleToString(unit->module);
    weft_status status =
        wf_dump(unit->source->name, "ll", &(wf_bytes){.data = text, .size = strlen(text)});
    wf_llvm.DisposeMessage(text);
    return status;
}

static weft_status compile(wf_clang_unit *unit, wf_bytes scratch[2], wf_bytes *spirv,
                           wf_bytes *consulted) {
    wf_bytes *text = &scratch[0];
    WF_TRY(wf_find_clang(&unit->program));
    WF_TRY(wf_clang_compile_source(unit, text, consulted));
    WF_TRY(load_matching_llvm(unit, text));
    unit->context = wf_llvm.ContextCreate();
    wf_llvm.ContextSetDiagnosticHandler(unit->context, ignore_diagnostic, NULL);
    WF_TRY(parse(unit, text, &unit->module));
    WF_TRY(wf_clang_choose_kernel(unit));
    if (unit->source->language == WEFT_LANGUAGE_OPENCL) {
        WF_TRY(link_opencl_builtins(unit, &scratch[1], text));
    }
    WF_TRY(wf_clang_optimize(unit));
    if (wf_dumps()) {
        WF_TRY(dump(unit));
    }
    return wf_lower_llvm(unit, spirv);
}

weft_status wf_clang_to_spirv(const wf_source *source, const weft_kernel_options *options,
                              wf_bytes *spirv, wf_bytes *consulted) {
    wf_clang_unit unit = {.source = source, .options = options};
    wf_bytes scratch[2] = {{0}};
    weft_status status = compile(&unit, scratch, spirv, consulted);
    if (unit.context) {
        wf_llvm.ContextDispose(unit.context); /* and its modules */
    }
    wf_bytes_free(&scratch[0]);
    wf_bytes_free(&scratch[1]);
    wf_bytes_free(&unit.program);
    return status;
}
