/* A device may be able to store 8- and 16-bit types but not compute with them. SPIR-V then lets
 * their values be loaded, stored and converted, and not even pass through a phi. This pass gives
 * all other instructions 32-bit values. */
#include "compiler/passes/passes.h"

typedef struct widening {
    wf_ir *ir;
    weft_features arithmetic;
    wf_id *wide; /* by narrow value: what stands for it */
} widening;

/* The 32-bit form of a type that is only stored, or 0. */
static wf_id wide_type(const widening *w, wf_id type) {
    wf_ir *ir = w->ir;
    weft_features feature = type ? wf_small_type_feature(ir, type) : 0;
    if (!(feature & ~w->arithmetic)) {
        return 0;
    }
    wf_id scalar = feature == WEFT_FEATURE_FLOAT16 ? wf_float_type(ir, 32) : wf_int_type(ir, 32);
    return wf_vector_type(ir, scalar, (uint32_t)wf_max(wf_part_count(ir, type), 1));
}

static wf_id convert(wf_ir *ir, wf_inst *before, wf_id value, wf_id type) {
    bool real = wf_def(ir, wf_scalar_type(ir, type))->op == SpvOpTypeFloat;
    wf_inst *inst = wf_create(ir, real ? SpvOpFConvert : SpvOpUConvert, type, WF_WORDS(value));
    wf_link(&ir->body, before, inst);
    return inst->id;
}

static bool takes_narrow(uint32_t op) {
    return op == SpvOpLoad || op == SpvOpStore || op == SpvOpUConvert || op == SpvOpSConvert ||
           op == SpvOpFConvert;
}

/* Gives each narrow value a wide one. The only constants are the zeros of guarded loads. */
static void add_wide_values(const widening *w, uint32_t bound) {
    wf_ir *ir = w->ir;
    WF_EACH(inst, ir->globals) {
        wf_id type = inst->id < bound ? wide_type(w, inst->type) : 0;
        if (type) {
            w->wide[inst->id] = wf_zero(ir, type);
            wf_unlink(&ir->globals, inst);
        }
    }
    WF_EACH(inst, ir->body) {
        wf_id type = inst->id < bound ? wide_type(w, inst->type) : 0;
        if (type && takes_narrow(inst->op)) {
            w->wide[inst->id] = convert(ir, inst->next, inst->id, type);
        } else if (type) {
            wf_inst *twin = wf_create(ir, inst->op, type, inst->count, inst->args);
            wf_link(&ir->body, inst, twin);
            wf_unlink(&ir->body, inst);
            w->wide[inst->id] = twin->id;
        }
    }
}

bool wf_widen_small_types(wf_ir *ir) {
    uint32_t bound = ir->bound;
    widening w = {ir, wf_native_small_types(ir), wf_ir_alloc(ir, bound, sizeof *w.wide)};
    add_wide_values(&w, bound);
    WF_EACH(inst, ir->body) {
        for (uint32_t n = 0; n < inst->count; n++) {
            wf_id value = inst->args[n];
            if (!wf_arg_is_id(inst, n) || value >= bound || !w.wide[value]) {
                continue;
            }
            if (!takes_narrow(inst->op)) {
                inst->args[n] = w.wide[value];
            } else if (!takes_narrow(wf_def(ir, value)->op)) {
                inst->args[n] = convert(ir, inst, w.wide[value], wf_def(ir, value)->type);
            }
        }
    }
    return ir->bound != bound;
}
