/* Code that the passes for cross-compiled SPIR-V share. Such SPIR-V is translated once more: by
 * SPIRV-Cross into ESSL for OpenGL ES, or by naga for WebGPU. */
#ifndef WEFT_COMPILER_PASSES_CROSS_HELPERS_H
#define WEFT_COMPILER_PASSES_CROSS_HELPERS_H

#include "compiler/passes/passes.h"

/* Unlike wf_insert(), this folds nothing back into what it is meant to replace. */
wf_id wf_put(wf_ir *ir, wf_inst *before, wf_inst *made);
/* A constant of a scalar type or a vector of it. */
wf_id wf_splat_bits(wf_ir *ir, wf_id type, uint64_t bits);
/* Like wf_binary_by(), wf_compare() and wf_select(), for vectors too. */
wf_id wf_by(wf_ir *ir, uint32_t op, wf_id a, uint64_t b);
wf_id wf_compare_parts(wf_ir *ir, uint32_t op, wf_id a, wf_id b);
wf_id wf_choose(wf_ir *ir, wf_id condition, wf_id a, wf_id b);
/* The type with as many components as the value `like`. */
wf_id wf_shaped(wf_ir *ir, wf_id scalar, wf_id like);
/* 1 where a < b, else 0. */
wf_id wf_borrow_of(wf_ir *ir, wf_id a, wf_id b);
wf_id wf_magnitude_bits(wf_ir *ir, wf_id value);
/* Compares a float's magnitude with infinity's, as integers. */
wf_id wf_against_infinity(wf_ir *ir, uint32_t op, wf_id value);
/* A test, comparison, minimum or maximum that depends on NaN, from integers; else 0. */
wf_id wf_expand_for_nan(wf_ir *ir, const wf_inst *inst);
/* A zero that no compiler can see, with as many components as the value `like`, or one for none. */
wf_id wf_hidden_zero(wf_ir *ir, wf_id like);
void wf_put_barrier(wf_ir *ir, wf_inst *before, wf_id scope, uint32_t storage);

/* Replaces each instruction for which `expand` builds a value; it returns 0 for the others. Returns
 * whether there was any. */
bool wf_expand_each(wf_ir *ir, wf_id (*expand)(wf_ir *ir, wf_inst *inst));

#endif
