/* The front end for CUDA, HIP and OpenCL C. The program clang turns the source into LLVM's IR, with
 * the headers of include/ in place of the vendors'. LLVM's library inlines and simplifies that, and
 * lower/ writes it as SPIR-V. */
#ifndef WEFT_COMPILER_CLANG_H
#define WEFT_COMPILER_CLANG_H

#include "compiler/frontends/clang/llvm.h"
#include "compiler/frontends/frontend.h"

/* Where clang sees the headers of include/. The folder is on no disk. */
#define WF_CLANG_HEADERS "/<weft>"
/* A variable that is added to C++ source to name its entry point, and to instantiate it. */
#define WF_CLANG_ENTRY "__weft_entry"

/* These two are wf_add_compiler_to_key() and wf_source_to_spirv() for the three languages. */
weft_status wf_clang_add_to_key(wf_digest *key);
weft_status wf_clang_to_spirv(const wf_source *source, const weft_kernel_options *options,
                              wf_bytes *spirv, wf_bytes *consulted);

/* One compilation. */
typedef struct wf_clang_unit {
    const wf_source *source;
    const weft_kernel_options *options;
    wf_bytes program; /* clang's path */
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMValueRef kernel;
} wf_clang_unit;

/* ---- run.c ---- */

/* Appends the path of the clang to use. The message of a failure says what to install. */
weft_status wf_find_clang(wf_bytes *path);
/* Compile the unit's source, or C++ of Weft's own, to the text of LLVM's IR. */
weft_status wf_clang_compile_source(const wf_clang_unit *unit, wf_bytes *text, wf_bytes *consulted);
weft_status wf_clang_compile_library(const wf_clang_unit *unit, const wf_bytes *code,
                                     wf_bytes *text);

/* The files of include/, by their paths within it. */
extern const weft_source wf_clang_headers[];
extern const size_t wf_clang_headers_count;

/* ---- optimize.c ---- */

/* Sets `kernel`, and removes all that it does not use. */
weft_status wf_clang_choose_kernel(wf_clang_unit *unit);
/* Inlines every call, and leaves reducible control flow with no switches. */
weft_status wf_clang_optimize(const wf_clang_unit *unit);

/* ---- opencl_builtins.c ---- */

/* Appends C++ that defines the built-in functions of OpenCL C that the module calls, if any. */
void wf_define_opencl_builtins(LLVMModuleRef module, wf_bytes *code);

/* ---- lower/ ---- */

weft_status wf_lower_llvm(const wf_clang_unit *unit, wf_bytes *spirv);

#endif
