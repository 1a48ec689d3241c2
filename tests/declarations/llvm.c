/* This compiles only if Weft's declarations of LLVM's C API agree with LLVM's own headers. */
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Error.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include "compiler/frontends/clang/llvm.h"

#define X(name, value) _Static_assert((int)LLVM##name == (value), #name);
WF_LLVM_CONSTANTS(X)
#undef X

/* To C, an enumeration with no negative values is the same type as `unsigned`. */
const wf_llvm_api wf_real_llvm = {
#define X(result, name, parameters) .name = LLVM##name,
    WF_LLVM_FUNCTIONS(X)
#undef X
};
