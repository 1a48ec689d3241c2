/* Chooses the kernel, and runs LLVM's passes on it. Each driver optimises again, so these only
 * remove what SPIR-V cannot express, move invariants out of loops, and keep the control flow close
 * to the source's. */
#include "base/util.h"
#include "compiler/frontends/clang/clang.h"

#include <string.h>

#define MAX_INLINED_INSTRUCTIONS 400000
#define MAX_CALL_DEPTH 256
#define WIDEST_ACCESS 16

#define SIMPLIFY "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg"
/* Unrolling makes indices constant, so that local arrays become registers. */
#define UNROLL "loop-unroll<O3;no-partial;no-peeling;no-runtime;no-upperbound>," SIMPLIFY

/* The second round of inlining is for calls through pointers that have become direct. */
static const char pipeline[] =
    "always-inline,globaldce,function(" SIMPLIFY "),always-inline,globaldce,"
    "function(" UNROLL "," UNROLL
    ",loop-mssa(licm),early-cse<memssa>,simplifycfg,adce,infer-alignment,load-store-vectorizer,dce,"
    "lower-switch,fix-irreducible)";

static weft_status run_passes(const wf_clang_unit *unit, const char *passes) {
    LLVMPassBuilderOptionsRef options = wf_llvm.CreatePassBuilderOptions();
    LLVMErrorRef error = wf_llvm.RunPasses(unit->module, passes, NULL, options);
    wf_llvm.DisposePassBuilderOptions(options);
    if (!error) {
        return WEFT_OK;
    }
    char *message = wf_llvm.GetErrorMessage(error);
    wf_set_error("LLVM cannot run its passes: %s", message);
    wf_llvm.DisposeErrorMessage(message);
    return WEFT_ERROR_DRIVER;
}

/* ---- The kernel ---- */

static bool is_kernel(LLVMValueRef function) {
    unsigned convention = wf_llvm.GetFunctionCallConv(function);
    return !wf_llvm.IsDeclaration(function) &&
           (convention == WF_LLVM_PTXKernelCallConv || convention == WF_LLVM_SPIRKERNELCallConv);
}

static weft_status find_kernel(wf_clang_unit *unit, wf_bytes *names) {
    const char *entry = unit->source->entry;
    LLVMValueRef named = wf_llvm.GetNamedGlobal(unit->module, WF_CLANG_ENTRY);
    named = named ? wf_llvm.GetInitializer(named) : NULL;
    unsigned matches = 0;
    WF_EACH_FUNCTION(function, unit->module) {
        if (!is_kernel(function)) {
            continue;
        }
        wf_bytes_printf(names, "%s'%s'", names->size ? ", " : "",
                        wf_llvm_source_name(unit->context, function));
        if (!entry || function == named || strcmp(wf_llvm_name(function), entry) == 0) {
            unit->kernel = function;
            matches++;
        }
    }
    WF_TRY(wf_bytes_status(names));
    if (matches == 1) {
        return WEFT_OK;
    }
    if (entry) {
        return wf_fail(WEFT_ERROR_INVALID, "the source has no kernel '%s'; it has %s", entry,
                       names->size ? names->data : "none");
    }
    return matches
               ? wf_fail(WEFT_ERROR_INVALID, "name the entry point: the source has %s", names->data)
               : wf_fail(WEFT_ERROR_INVALID,
                         "the source has no kernel; name a template's instance as the entry "
                         "point, such as 'scale<float>'");
}

/* Lets `globaldce` remove whatever the kernel does not use. */
static void internalize(const wf_clang_unit *unit) {
    WF_EACH_FUNCTION(function, unit->module) {
        if (!wf_llvm.IsDeclaration(function)) {
            wf_llvm.SetLinkage(function, function == unit->kernel ? WF_LLVM_ExternalLinkage
                                                                  : WF_LLVM_InternalLinkage);
        }
    }
    for (LLVMValueRef global = wf_llvm.GetFirstGlobal(unit->module), next; global; global = next) {
        next = wf_llvm.GetNextGlobal(global);
        if (strncmp(wf_llvm_name(global), "llvm.", strlen("llvm.")) == 0) {
            wf_llvm.DeleteGlobal(global);
        } else if (!wf_llvm.IsDeclaration(global)) {
            wf_llvm.SetLinkage(global, WF_LLVM_InternalLinkage);
        }
    }
}

weft_status wf_clang_choose_kernel(wf_clang_unit *unit) {
    wf_bytes names = {0};
    weft_status status = find_kernel(unit, &names);
    wf_bytes_free(&names);
    WF_TRY(status);
    internalize(unit);
    return run_passes(unit, "globaldce");
}

/* ---- Inlining ---- */

typedef struct call_path {
    const struct call_path *caller;
    LLVMValueRef function;
    unsigned depth;
} call_path;

/* Walks the calls as inlining would, so that LLVM is not given what it cannot finish. */
static weft_status check_calls(const wf_clang_unit *unit, const call_path *path, uint32_t *size) {
    for (const call_path *outer = path->caller; outer; outer = outer->caller) {
        if (outer->function == path->function) {
            return wf_fail(WEFT_ERROR_UNSUPPORTED,
                           "%s: recursion is not supported, and '%s' calls itself",
                           unit->source->name, wf_llvm_source_name(unit->context, path->function));
        }
    }
    WF_EACH_BLOCK(block, path->function) {
        WF_EACH_INSTRUCTION(inst, block) {
            if (++*size > MAX_INLINED_INSTRUCTIONS || path->depth > MAX_CALL_DEPTH) {
                return wf_fail(WEFT_ERROR_UNSUPPORTED,
                               "the kernel is too large: once inlined it has over %d instructions, "
                               "or calls nested over %d deep",
                               MAX_INLINED_INSTRUCTIONS, MAX_CALL_DEPTH);
            }
            if (*wf_llvm_callee(inst)) {
                const call_path inner = {path, wf_llvm.GetCalledValue(inst), path->depth + 1};
                WF_TRY(check_calls(unit, &inner, size));
            }
        }
    }
    return WEFT_OK;
}

static void mark_for_inlining(const wf_clang_unit *unit, LLVMValueRef function) {
    const unsigned whole = (unsigned)WF_LLVM_AttributeFunctionIndex;
    wf_llvm.RemoveEnumAttributeAtIndex(function, whole, wf_llvm_attribute("optnone"));
    wf_llvm.RemoveEnumAttributeAtIndex(function, whole, wf_llvm_attribute("noinline"));
    wf_llvm.AddAttributeAtIndex(
        function, whole,
        wf_llvm.CreateEnumAttribute(unit->context, wf_llvm_attribute("alwaysinline"), 0));
    /* LLVM takes `restrict` to mean that no other thread writes, and keeps loads past barriers. */
    for (unsigned n = 0; n < wf_llvm.CountParams(function); n++) {
        wf_llvm.RemoveEnumAttributeAtIndex(function, n + 1, wf_llvm_attribute("noalias"));
    }
}

/* clang takes every call to involve other threads, which would keep pure ones from moving. */
static void mark_as_pure(const wf_clang_unit *unit, LLVMValueRef function) {
    static const char *const pure[] = {"__weft_builtin", "__weft_glsl", "__weft_pure",
                                       "__weft_precise", "__weft_image_pure"};
    const unsigned whole = (unsigned)WF_LLVM_AttributeFunctionIndex,
                   convergent = wf_llvm_attribute("convergent");
    for (size_t n = 0; n < WF_COUNT(pure); n++) {
        if (!strstr(wf_llvm_name(function), pure[n])) {
            continue;
        }
        wf_llvm.RemoveEnumAttributeAtIndex(function, whole, convergent);
        wf_llvm.AddAttributeAtIndex(
            function, whole,
            wf_llvm.CreateEnumAttribute(unit->context, wf_llvm_attribute("speculatable"), 0));
        for (LLVMUseRef use = wf_llvm.GetFirstUse(function); use; use = wf_llvm.GetNextUse(use)) {
            if (*wf_llvm_callee(wf_llvm.GetUser(use))) {
                wf_llvm.RemoveCallSiteEnumAttribute(wf_llvm.GetUser(use), whole, convergent);
            }
        }
    }
}

/* Neighbouring loads and stores of an aligned array can be merged. */
static void align_shared_arrays(const wf_clang_unit *unit) {
    LLVMTargetDataRef layout = wf_llvm.GetModuleDataLayout(unit->module);
    for (LLVMValueRef global = wf_llvm.GetFirstGlobal(unit->module); global;
         global = wf_llvm.GetNextGlobal(global)) {
        if (wf_llvm.GetPointerAddressSpace(wf_llvm.TypeOf(global)) == WF_LLVM_SHARED_SPACE &&
            wf_llvm.ABISizeOfType(layout, wf_llvm.GlobalGetValueType(global)) % WIDEST_ACCESS ==
                0) {
            wf_llvm.SetAlignment(global, WIDEST_ACCESS);
        }
    }
}

weft_status wf_clang_optimize(const wf_clang_unit *unit) {
    internalize(unit);
    WF_EACH_FUNCTION(function, unit->module) {
        (wf_llvm.IsDeclaration(function) ? mark_as_pure : mark_for_inlining)(unit, function);
    }
    align_shared_arrays(unit);
    WF_TRY(run_passes(unit, "function(sroa,simplifycfg)"));
    uint32_t size = 0;
    WF_TRY(check_calls(unit, &(call_path){.function = unit->kernel}, &size));
    return run_passes(unit, pipeline);
}
