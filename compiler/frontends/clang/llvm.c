#include "compiler/frontends/clang/llvm.h"

#include "base/path.h"
#include "base/platform.h"
#include "base/util.h"

#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

wf_llvm_api wf_llvm;

static weft_status open_library(const char *clang, unsigned version) {
    static const wf_symbol symbols[] = {
#define X(result, name, parameters) {"LLVM" #name, offsetof(wf_llvm_api, name), false},
        WF_LLVM_FUNCTIONS(X)
#undef X
    };
    /* conda keeps the library beside the program, and distributions keep it on the search path. */
    wf_bytes beside = {0};
    char name[32];
    (void)snprintf(name, sizeof name, "libLLVM.so.%u.1", version);
    wf_bytes_printf(&beside, "%.*s../lib/%s", (int)(wf_file_name(clang) - clang), clang, name);
    weft_status status = wf_bytes_status(&beside);
    if (status == WEFT_OK) {
        status = wf_load_library("LLVM library", (const char *const[]){beside.data, name, NULL},
                                 symbols, WF_COUNT(symbols), &wf_llvm);
    }
    wf_bytes_free(&beside);
    return status;
}

weft_status wf_load_llvm(const char *clang, unsigned version) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static unsigned loaded;
    pthread_mutex_lock(&lock);
    weft_status status = loaded ? WEFT_OK : open_library(clang, version);
    if (status == WEFT_OK && !loaded) {
        loaded = version;
    } else if (status == WEFT_OK && loaded != version) {
        status = wf_fail(WEFT_ERROR_UNSUPPORTED,
                         "%s is version %u, but this process already uses LLVM %u", clang, version,
                         loaded);
    }
    pthread_mutex_unlock(&lock);
    return status;
}

const char *wf_llvm_name(LLVMValueRef value) {
    size_t length = 0;
    const char *name = wf_llvm.GetValueName2(value, &length);
    return length ? name : "";
}

unsigned wf_llvm_opcode(LLVMValueRef value) {
    return wf_llvm.IsAConstantExpr(value) ? wf_llvm.GetConstOpcode(value)
                                          : wf_llvm.GetInstructionOpcode(value);
}

unsigned wf_llvm_attribute(const char *name) {
    return wf_llvm.GetEnumAttributeKindForName(name, strlen(name));
}

const char *wf_llvm_callee(LLVMValueRef inst) {
    bool calls = wf_llvm_opcode(inst) == WF_LLVM_Call;
    LLVMValueRef function = calls ? wf_llvm.IsAFunction(wf_llvm.GetCalledValue(inst)) : NULL;
    return function ? wf_llvm_name(function) : "";
}

LLVMValueRef wf_llvm_attachment(LLVMContextRef context, LLVMValueRef global, const char *kind) {
    unsigned wanted = wf_llvm.GetMDKindIDInContext(context, kind, (unsigned)strlen(kind));
    size_t count = 0;
    LLVMValueMetadataEntry *entries = wf_llvm.GlobalCopyAllMetadata(global, &count);
    LLVMValueRef found = NULL;
    for (unsigned n = 0; n < count; n++) {
        if (wf_llvm.ValueMetadataEntriesGetKind(entries, n) == wanted) {
            found = wf_llvm.MetadataAsValue(context,
                                            wf_llvm.ValueMetadataEntriesGetMetadata(entries, n));
        }
    }
    wf_llvm.DisposeValueMetadataEntries(entries);
    return found;
}

LLVMValueRef wf_llvm_node_operand(LLVMValueRef node, unsigned n) {
    unsigned count = node && wf_llvm.IsAMDNode(node) ? wf_llvm.GetMDNodeNumOperands(node) : 0;
    return n < count ? wf_llvm.GetOperand(node, n) : NULL;
}

const char *wf_llvm_node_text(LLVMValueRef node, unsigned n) {
    LLVMValueRef text = wf_llvm_node_operand(node, n);
    unsigned length = 0;
    return text ? wf_llvm.GetMDString(text, &length) : NULL;
}

const char *wf_llvm_source_name(LLVMContextRef context, LLVMValueRef global) {
    enum { VARIABLE_NAME = 1, SUBPROGRAM_NAME = 2 }; /* operands of the debug nodes */
    LLVMValueRef node = wf_llvm_attachment(context, global, "dbg");
    const char *name = wf_llvm.IsAFunction(global)
                           ? wf_llvm_node_text(node, SUBPROGRAM_NAME)
                           : wf_llvm_node_text(wf_llvm_node_operand(node, 0), VARIABLE_NAME);
    return name ? name : wf_llvm_name(global);
}
