/* A value is named v and its id. A type is named t and its id, and its form with atomic integers a
 * and its id. A pointer has no name: each use spells out its path. */
#ifndef WEFT_COMPILER_WGSL_WRITER_H
#define WEFT_COMPILER_WGSL_WRITER_H

#include "base/bytes.h"
#include "compiler/ir/build.h"
#include "compiler/targets/targets.h"

/* A buffer as WGSL declares it. */
typedef struct wf_wgsl_binding {
    uint32_t group, number;
    const wf_inst *variable; /* null if the code does without it */
} wf_wgsl_binding;

typedef struct wf_wgsl {
    wf_ir *ir;
    wf_bytes *code;
    bool *hoisted;      /* by id: a value that is a variable of the whole function */
    bool *atomic;       /* by id: a variable that has the atomic form of its type */
    const bool *varies; /* see wf_wgsl_find_varying() */
    wf_wgsl_binding bindings[WF_MAX_SLOTS + 1]; /* by slot, and then the block of arguments */
    uint32_t depth;
} wf_wgsl;

#define wf_wgsl_put(w, ...) wf_bytes_printf((w)->code, __VA_ARGS__)
/* Starts a line. */
#define wf_wgsl_line(w, ...)                                                                       \
    (wf_wgsl_put(w, "\n%*s", (int)(w)->depth, ""), wf_wgsl_put(w, __VA_ARGS__))

static inline wf_id wf_wgsl_pointee(const wf_ir *ir, wf_id pointer) {
    return wf_type_of(ir, pointer)->args[1];
}

/* The operands of a variable's decoration, or null. */
const uint32_t *wf_wgsl_decoration(const wf_ir *ir, wf_id variable, SpvDecoration decoration);
/* By id, whether WGSL may take a value, or the control flow at an instruction, as not uniform. */
const bool *wf_wgsl_find_varying(wf_ir *ir);
/* Writes the JSON that tells a page how to bind and dispatch the kernel. */
void wf_wgsl_reflect(const wf_wgsl *w, wf_bytes *json);

/* Starts the line that gives an instruction its value. */
void wf_wgsl_assign(const wf_wgsl *w, const wf_inst *inst);
/* Writes the selection of a part of a type, and returns that part's type. */
wf_id wf_wgsl_part(const wf_wgsl *w, wf_id type, uint32_t n);
/* A constant, or an instruction that computes with values alone. */
void wf_wgsl_compute(const wf_wgsl *w, const wf_inst *inst);
/* Writes an access or a barrier, or returns false for anything else. */
bool wf_wgsl_access(const wf_wgsl *w, const wf_inst *inst);
void wf_wgsl_body(wf_wgsl *w);

#endif
