/* The SPIR-V front end: from a valid module to IR. It knows no target and no variant. */
#ifndef WEFT_COMPILER_FRONTENDS_SPIRV_H
#define WEFT_COMPILER_FRONTENDS_SPIRV_H

#include "compiler/ir/intrinsics.h"
#include "compiler/ir/ir.h"

typedef struct wf_read_options {
    const char *entry; /* null for the default */
    const weft_constant *constants;
    size_t constant_count;
    uint32_t unsized_array_length; /* of arrays of resources; 0 for the default */
    /* The body ends in its only OpReturn, so that a pass can put code after it or a loop around it.
     */
    bool single_return;
    /* Optional. Given a function's name, it may choose an intrinsic to replace calls to it. */
    wf_intrinsic (*find_intrinsic)(const wf_ir *ir, const char *name);
} wf_read_options;

/* Copies a module into this machine's byte order, and mends the semantics of naga's atomics. */
weft_status wf_spirv_words(const void *spirv, size_t size, wf_bytes *words);

/* Whether a valid module was made from C, and has what compiler/frontends/signature.h describes. */
bool wf_has_signature(const wf_bytes *module);

/* Fills in an empty IR, whose kernel options are set. The result is for wf_reflect(). It borrows
 * `words` and `options`, and lives as long as the IR. */
struct wf_reader *wf_read_spirv(wf_ir *ir, const wf_bytes *words, const wf_read_options *options);

/* A list of the allocations that a reflection points to. Its owner frees each with free(). */
typedef struct wf_kept {
    struct wf_kept *next;
    uint64_t data[];
} wf_kept;

/* Fills in the resources, push members and constants. Names and layouts come from the module, and
 * uses from the IR as it is now, so that code which passes have removed does not count. */
void wf_reflect(struct wf_reader *reader, wf_reflection *reflection, wf_kept **kept);

#endif
