/* Adds instructions to the module, and reaches memory. */
#include "compiler/frontends/wgsl/unit.h"

#define MAX_WORK (1U << 23)

void wf_wgsl_spend(wf_wgsl_unit *u, uint32_t steps) {
    if (steps > MAX_WORK - u->work) {
        wf_wgsl_refuse(u, "the kernel is too large once its constants and calls are expanded");
    }
    u->work += steps;
}

void wf_wgsl_require(wf_wgsl_unit *u, SpvCapability capability) {
    WF_EACH(inst, u->capabilities) {
        if (inst->args[0] == (uint32_t)capability) {
            return;
        }
    }
    wf_link(&u->capabilities, NULL, wf_create(u->ir, SpvOpCapability, 0, WF_WORDS(capability)));
}

wf_id wf_wgsl_declare(wf_wgsl_unit *u, uint32_t op, wf_id type, uint32_t count,
                      const uint32_t *args) {
    wf_inst *inst = wf_create(u->ir, op, type, count, args);
    wf_link(&u->declared, NULL, inst);
    return inst->id;
}

void wf_wgsl_name(wf_wgsl_unit *u, wf_id id, const char *name) {
    wf_add_text(u->ir, &u->names, SpvOpName, name, WF_WORDS(id));
}

/* ---- Instructions ---- */

static bool can_specialize(uint32_t op) {
    return op == SpvOpVectorShuffle || op == SpvOpCompositeExtract || op == SpvOpSNegate ||
           op == SpvOpIAdd || op == SpvOpISub || op == SpvOpIMul || op == SpvOpUDiv ||
           op == SpvOpSDiv || op == SpvOpUMod ||
           (op >= SpvOpLogicalEqual && op <= SpvOpSLessThanEqual) ||
           (op >= SpvOpShiftRightLogical && op <= SpvOpNot);
}

static wf_id specialize(wf_wgsl_unit *u, uint32_t op, wf_id type, uint32_t count,
                        const uint32_t *args) {
    wf_ir *ir = u->ir;
    if (op == SpvOpCompositeConstruct) {
        return wf_intern(ir, SpvOpSpecConstantComposite, type, count, args);
    }
    if (op == SpvOpBitcast && wf_def(ir, wf_scalar_type(ir, type))->op == SpvOpTypeInt &&
        wf_def(ir, wf_scalar_type(ir, wf_def(ir, *args)->type))->op == SpvOpTypeInt) {
        return specialize(u, SpvOpIAdd, type, WF_WORDS(*args, wf_zero(ir, type)));
    }
    if (!can_specialize(op)) {
        wf_wgsl_refuse(
            u, "a size that depends on overrides can be computed only with integers and bools");
    }
    uint32_t *words = wf_ir_alloc(ir, 1 + count, sizeof *words);
    words[0] = op;
    memcpy(words + 1, args, count * sizeof *args);
    return wf_intern(ir, SpvOpSpecConstantOp, type, 1 + count, words);
}

wf_id wf_wgsl_insert(wf_wgsl_unit *u, uint32_t op, wf_id type, uint32_t count,
                     const uint32_t *args) {
    if (u->now.specializing) {
        return specialize(u, op, type, count, args);
    }
    wf_inst *inst = wf_create(u->ir, op, type, count, args);
    return u->now.live ? wf_insert(u->ir, inst) : inst->id;
}

wf_wgsl_value wf_wgsl_emit(wf_wgsl_unit *u, uint32_t op, wf_wgsl_type *type, uint32_t count,
                           const uint32_t *args) {
    return (wf_wgsl_value){
        type, .id = wf_wgsl_insert(u, op, wf_wgsl_type_id(u, type, false), count, args)};
}

void wf_wgsl_start_block(wf_wgsl_unit *u, wf_id label) {
    if (u->now.live) {
        wf_start_block(u->ir, label);
    }
}

/* ---- Memory ---- */

bool wf_wgsl_has_layout(SpvStorageClass space) {
    return space == SpvStorageClassStorageBuffer || space == SpvStorageClassUniform ||
           space == SpvStorageClassPushConstant;
}

static const wf_wgsl_path *extend(wf_wgsl_unit *u, const wf_wgsl_path *outer, wf_id id) {
    wf_wgsl_path *path = wf_ir_alloc(u->ir, 1, sizeof *path);
    *path = (wf_wgsl_path){outer, id};
    return path;
}

wf_wgsl_value wf_wgsl_reference(wf_wgsl_unit *u, wf_wgsl_type *pointer, wf_id variable) {
    return (wf_wgsl_value){pointer, .reference = true, .path = extend(u, NULL, variable)};
}

wf_wgsl_value wf_wgsl_step(wf_wgsl_unit *u, wf_wgsl_value pointer, wf_id index,
                           wf_wgsl_type *part) {
    return (wf_wgsl_value){wf_wgsl_pointer(u, part, pointer.type->space, pointer.type->access),
                           .reference = true, .path = extend(u, pointer.path, index)};
}

wf_wgsl_value wf_wgsl_temporary(wf_wgsl_unit *u, wf_wgsl_value first) {
    wf_wgsl_type *type = wf_wgsl_pointer(u, first.type, SpvStorageClassFunction,
                                         WEFT_ACCESS_READ | WEFT_ACCESS_WRITE);
    wf_inst *variable = wf_create(u->ir, SpvOpVariable, wf_wgsl_type_id(u, type, false),
                                  WF_WORDS(SpvStorageClassFunction));
    if (u->now.live) {
        wf_link(&u->ir->locals, NULL, variable);
    }
    wf_wgsl_value reference = wf_wgsl_reference(u, type, variable->id);
    wf_wgsl_store(u, reference, first);
    return reference;
}

wf_id wf_wgsl_address(wf_wgsl_unit *u, wf_wgsl_value pointer) {
    uint32_t count = 0;
    for (const wf_wgsl_path *step = pointer.path; step; step = step->outer) {
        count++;
    }
    wf_id *ids = wf_ir_alloc(u->ir, count, sizeof *ids), *last = ids + count;
    for (const wf_wgsl_path *step = pointer.path; step; step = step->outer) {
        *--last = step->id;
    }
    return count == 1 ? *ids : wf_wgsl_emit(u, SpvOpAccessChain, pointer.type, count, ids).id;
}

/* Converts between the forms of a type with and without a layout. */
static wf_id copy_as(wf_wgsl_unit *u, wf_id type, wf_id value) {
    return wf_def(u->ir, value)->type == type
               ? value
               : wf_wgsl_insert(u, SpvOpCopyLogical, type, WF_WORDS(value));
}

wf_wgsl_value wf_wgsl_load(wf_wgsl_unit *u, wf_wgsl_value pointer) {
    wf_wgsl_type *type = pointer.type->element;
    if (!wf_wgsl_is_constructible(type)) {
        wf_wgsl_fail(u, "%s cannot be read as a value%s", wf_wgsl_type_name(u, type),
                     type->kind == WF_WGSL_ATOMIC ? "; use atomicLoad" : "");
    }
    wf_id address = wf_wgsl_address(u, pointer);
    wf_id loaded =
        wf_wgsl_insert(u, SpvOpLoad, wf_type_of(u->ir, address)->args[1], WF_WORDS(address));
    return (wf_wgsl_value){type, .id = copy_as(u, wf_wgsl_type_id(u, type, false), loaded)};
}

void wf_wgsl_store(wf_wgsl_unit *u, wf_wgsl_value pointer, wf_wgsl_value value) {
    wf_id address = wf_wgsl_address(u, pointer);
    WF_WGSL_DO(u, SpvOpStore, address,
               copy_as(u, wf_type_of(u->ir, address)->args[1], wf_wgsl_id(u, value)));
}
