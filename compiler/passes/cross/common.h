/* For SPIR-V that is translated once more, by SPIRV-Cross or by WebGPU's naga. Both take an
 * integer's sign from its type, where SPIR-V takes it from the operation, and the IR's types are
 * all unsigned. Each also lacks some operations. */
#ifndef WEFT_COMPILER_SPIRV_ONWARD_H
#define WEFT_COMPILER_SPIRV_ONWARD_H

#include "compiler/targets/spirv/spirv.h"

/* Comes before built-ins are loaded. */
void wf_onward_keep_hints(wf_ir *ir);
/* Comes last of all, as it brings in signed types. */
void wf_spirv_adapt_onward(wf_spirv *spirv);
/* The value of an instruction that both lack, or 0. */
wf_id wf_onward_expand(wf_ir *ir, wf_inst *inst);
/* Replaces an instruction and returns true, if naga lacks it. */
bool wf_naga_expand(wf_ir *ir, wf_inst *inst);
void wf_naga_adapt_flow(wf_ir *ir);

/* Unlike wf_insert(), this folds nothing back into what it is meant to replace. */
wf_id wf_put(wf_ir *ir, wf_inst *before, wf_inst *made);
wf_id wf_cast(wf_ir *ir, wf_inst *before, wf_id value, wf_id type);
/* The same shape with signed integers. */
wf_id wf_signed_type(wf_ir *ir, wf_id type);
wf_id wf_as_signed(wf_ir *ir, wf_inst *before, wf_id value);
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
wf_id wf_builtin(wf_ir *ir, SpvBuiltIn which);
/* A zero that no compiler can see, with as many components as the value `like`, or one for none. */
wf_id wf_hidden_zero(wf_ir *ir, wf_id like);
void wf_put_barrier(wf_ir *ir, wf_inst *before, wf_id scope, uint32_t storage);
bool wf_is_glsl(const wf_inst *inst, uint32_t operation);

#endif
