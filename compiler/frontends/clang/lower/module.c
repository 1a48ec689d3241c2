/* The order of the work, and what all parts of it share. */
#include "compiler/frontends/clang/lower/lower.h"

#include <stdio.h>
#include <string.h>

/* ---- Entries ---- */

static wf_llvm_entry **find_entry(const wf_lowering *l, const void *key) {
    for (uint64_t n = (uintptr_t)key * 0x9E3779B97F4A7C15ULL >> 32;; n++) {
        wf_llvm_entry **slot = &l->entries[n & (l->entry_capacity - 1)];
        if (!*slot || (*slot)->key == key) {
            return slot;
        }
    }
}

wf_llvm_entry *wf_entry_of(wf_lowering *l, const void *key) {
    if (2 * l->entry_count >= l->entry_capacity) {
        wf_llvm_entry **old = l->entries;
        uint32_t count = l->entry_capacity;
        l->entry_capacity = (uint32_t)wf_max(4 * count, 1024);
        l->entries = wf_ir_alloc(l->ir, l->entry_capacity, sizeof *l->entries);
        for (uint32_t n = 0; n < count; n++) {
            if (old[n]) {
                *find_entry(l, old[n]->key) = old[n];
            }
        }
    }
    wf_llvm_entry **slot = find_entry(l, key);
    if (!*slot) {
        *slot = wf_ir_alloc(l->ir, 1, sizeof **slot);
        (*slot)->key = key;
        l->entry_count++;
    }
    return *slot;
}

/* ---- Declarations ---- */

wf_id wf_declare(wf_lowering *l, uint32_t op, wf_id type, uint32_t count, const uint32_t *args) {
    wf_inst *inst = wf_create(l->ir, op, type, count, args);
    wf_link(&l->declarations, NULL, inst);
    return inst->id;
}

wf_id wf_declare_variable(wf_lowering *l, SpvStorageClass space, wf_id type) {
    wf_id pointer = wf_declare(l, SpvOpTypePointer, 0, WF_WORDS(space, type));
    return wf_declare(l, SpvOpVariable, pointer, WF_WORDS(space));
}

/* ---- Source lines ---- */

typedef struct location {
    const char *file;
    unsigned line;
} location;

/* Code from Weft's headers counts as part of the line that calls it. */
static location locate(LLVMValueRef inst) {
    for (LLVMMetadataRef at = inst ? wf_llvm.InstructionGetDebugLoc(inst) : NULL; at;
         at = wf_llvm.DILocationGetInlinedAt(at)) {
        LLVMMetadataRef file = wf_llvm.DIScopeGetFile(wf_llvm.DILocationGetScope(at));
        unsigned length = 0;
        const char *name = file ? wf_llvm.DIFileGetFilename(file, &length) : NULL;
        if (length && wf_llvm.DILocationGetLine(at) && !strstr(name, WF_CLANG_HEADERS + 1)) {
            return (location){name, wf_llvm.DILocationGetLine(at)};
        }
    }
    return (location){0};
}

void wf_refuse(wf_lowering *l, const char *format, ...) {
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    location at = locate(l->current);
    if (at.file) {
        wf_ir_refuse(l->ir, "%s:%u: %s", at.file, at.line, message);
    }
    wf_ir_refuse(l->ir, "%s", message);
}

void wf_refuse_current(wf_lowering *l) {
    char text[256];
    char *printed = wf_llvm.PrintValueToString(l->current);
    (void)snprintf(text, sizeof text, "%s", printed + strspn(printed, " "));
    wf_llvm.DisposeMessage(printed);
    const char *end = strstr(text, ", !");
    wf_refuse(l, "LLVM's instruction '%.*s' is not supported",
              end ? (int)(end - text) : (int)sizeof text, text);
}

/* Only reports of accesses out of range need lines, so other modules hold no paths. */
static void mark_line(wf_lowering *l) {
    location at = l->unit->options->report_bounds ? locate(l->current) : (location){0};
    if (at.file) {
        wf_llvm_entry *file = wf_entry_of(l, at.file);
        if (!file->leaves) {
            file->leaves = wf_ir_alloc(l->ir, 1, sizeof *file->leaves);
            file->leaves->id = wf_add_text(l->ir, &l->strings, SpvOpString, at.file, 0, NULL);
        }
        wf_build(l->ir, SpvOpLine, 0, file->leaves->id, at.line, 0);
    }
}

/* ---- Blocks ---- */

static wf_leaf *lower_instruction(wf_lowering *l, LLVMValueRef inst) {
    wf_leaf *result = NULL;
    if (wf_lower_access(l, inst, &result)) {
        return result;
    }
    switch (wf_llvm_opcode(inst)) {
    case WF_LLVM_PHI:
        return wf_load_phi(l, inst);
    case WF_LLVM_Alloca:
        return NULL; /* it is a root */
    case WF_LLVM_Call: {
        const char *name = wf_llvm_callee(inst);
        return strncmp(name, "llvm.", strlen("llvm.")) == 0
                   ? wf_lower_intrinsic(l, inst, name + strlen("llvm."))
                   : wf_lower_primitive(l, inst);
    }
    default:
        return wf_lower_operation(l, inst);
    }
}

static void store_phis(wf_lowering *l, LLVMBasicBlockRef successor) {
    for (LLVMValueRef phi = wf_llvm.GetFirstInstruction(successor);
         wf_llvm_opcode(phi) == WF_LLVM_PHI; phi = wf_llvm.GetNextInstruction(phi)) {
        unsigned n = 0;
        while (wf_llvm.GetIncomingBlock(phi, n) != l->block) {
            n++;
        }
        wf_store_phi(l, phi, wf_llvm.GetIncomingValue(phi, n));
    }
}

void wf_lower_block(wf_lowering *l, LLVMBasicBlockRef block) {
    LLVMValueRef last = wf_llvm.GetBasicBlockTerminator(block);
    l->block = block;
    for (LLVMValueRef inst = wf_llvm.GetFirstInstruction(block); inst != last;
         inst = wf_llvm.GetNextInstruction(inst)) {
        l->current = inst;
        mark_line(l);
        wf_leaf *result = lower_instruction(l, inst);
        if (result) {
            wf_define(l, inst, result);
        }
    }
    for (unsigned n = 0; n < wf_llvm.GetNumSuccessors(last); n++) {
        store_phis(l, wf_llvm.GetSuccessor(last, n));
    }
}

/* ---- The kernel ---- */

typedef struct task {
    const wf_clang_unit *unit;
    wf_bytes *spirv;
} task;

static void lower(wf_ir *ir, void *context) {
    const task *given = context;
    wf_lowering *l = wf_ir_alloc(ir, 1, sizeof *l);
    l->ir = ir;
    l->unit = given->unit;
    l->layout = wf_llvm.GetModuleDataLayout(given->unit->module);
    l->glsl_set = wf_label(ir);
    l->print_set = wf_label(ir);
    l->signature_set = wf_label(ir);
    l->arguments.kind = WF_ROOT_ARGUMENT;
    l->root_count = 1; /* the addresses */

    wf_find_images(l);
    wf_declare_parameters(l);
    wf_trace_pointers(l);
    wf_start_block(ir, wf_label(ir));
    wf_load_parameters(l);
    wf_declare_private_roots(l);
    wf_lower_flow(l);
    wf_write_lowered(l, given->spirv);
}

weft_status wf_lower_llvm(const wf_clang_unit *unit, wf_bytes *spirv) {
    WF_TRY(wf_ir_run(lower, &(task){unit, spirv}));
    return wf_bytes_status(spirv);
}
