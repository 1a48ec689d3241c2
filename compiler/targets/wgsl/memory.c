/* Loads, stores, atomics and barriers. */
#include "compiler/targets/wgsl/writer.h"

/* The path from a composite to one of its parts, innermost step first. */
typedef struct step {
    const struct step *outer;
    wf_id composite;
    uint32_t n;
} step;

static void write_steps(const wf_wgsl *w, const step *path) {
    if (path) {
        write_steps(w, path->outer);
        wf_wgsl_part(w, path->composite, path->n);
    }
}

static void write_pointer(const wf_wgsl *w, wf_id pointer) {
    const wf_inst *chain = wf_def(w->ir, pointer);
    if (chain->op != SpvOpAccessChain) {
        wf_wgsl_put(w, "v%u", pointer);
        return;
    }
    write_pointer(w, chain->args[0]);
    wf_id type = wf_wgsl_pointee(w->ir, chain->args[0]);
    for (uint32_t n = 1; n < chain->count; n++) {
        if (wf_def(w->ir, type)->op == SpvOpTypeStruct) {
            type = wf_wgsl_part(w, type, (uint32_t)wf_constant_bits(w->ir, chain->args[n]));
        } else {
            wf_wgsl_put(w, "[v%u]", chain->args[n]);
            type = wf_def(w->ir, type)->args[0];
        }
    }
}

static bool is_atomic(const wf_wgsl *w, wf_id pointer) {
    return w->atomic[wf_root_variable(w->ir, pointer)->id];
}

static bool is_word(const wf_ir *ir, wf_id type) {
    return wf_def(ir, type)->op == SpvOpTypeInt && wf_scalar_width(ir, type) == 32;
}

/* Memory with atomic integers is accessed a scalar at a time. */
static void write_load(const wf_wgsl *w, wf_id pointer, wf_id type, const step *path) {
    bool atomic = is_atomic(w, pointer);
    uint32_t count = atomic ? wf_part_count(w->ir, type) : 0;
    if (!count) {
        wf_wgsl_put(w, atomic && is_word(w->ir, type) ? "atomicLoad(&" : "(");
        write_pointer(w, pointer);
        write_steps(w, path);
    }
    for (uint32_t n = 0; n < count; n++) {
        wf_wgsl_put(w, n ? ", " : "t%u(", type);
        write_load(w, pointer, wf_part_type(w->ir, type, n), &(step){path, type, n});
    }
    wf_wgsl_put(w, ")");
}

static void write_store(const wf_wgsl *w, wf_id pointer, wf_id value, wf_id type,
                        const step *path) {
    bool atomic = is_atomic(w, pointer);
    uint32_t count = atomic ? wf_part_count(w->ir, type) : 0;
    for (uint32_t n = 0; n < count; n++) {
        write_store(w, pointer, value, wf_part_type(w->ir, type, n), &(step){path, type, n});
    }
    if (!count) {
        atomic &= is_word(w->ir, type);
        wf_wgsl_line(w, "%s", atomic ? "atomicStore(&" : "");
        write_pointer(w, pointer);
        write_steps(w, path);
        wf_wgsl_put(w, "%s v%u", atomic ? "," : " =", value);
        write_steps(w, path);
        wf_wgsl_put(w, atomic ? ");" : ";");
    }
}

/* WGSL's compare-and-swap may fail spuriously, so it is retried. */
static void write_compare_exchange(const wf_wgsl *w, const wf_inst *inst) {
    wf_wgsl_line(w, "loop { let seen = atomicCompareExchangeWeak(&");
    write_pointer(w, inst->args[0]);
    wf_wgsl_put(w, ", v%u, v%u); v%u = seen.old_value;", inst->args[5], inst->args[4], inst->id);
    wf_wgsl_put(w, " if seen.exchanged | (seen.old_value != v%u) { break; } }", inst->args[5]);
}

static const char *atomic_name(uint32_t op) {
    static const char *const names[] = {
#define NAME(op, name) [SpvOpAtomic##op - SpvOpAtomicLoad] = name
        NAME(Exchange, "Exchange"), NAME(IIncrement, "Add"), NAME(IDecrement, "Sub"),
        NAME(IAdd, "Add"),          NAME(ISub, "Sub"),       NAME(UMin, "Min"),
        NAME(UMax, "Max"),          NAME(And, "And"),        NAME(Or, "Or"),
        NAME(Xor, "Xor"),
#undef NAME
    };
    return op - SpvOpAtomicLoad < WF_COUNT(names) ? names[op - SpvOpAtomicLoad] : NULL;
}

/* Whether the whole group is sure to come here together. */
static bool shares_block_with_barrier(const wf_ir *ir, const wf_inst *inst) {
    while (inst->op != SpvOpLabel) {
        inst = inst->previous;
    }
    while (!wf_is_terminator(inst) && !wf_is_group_barrier(ir, inst)) {
        inst = inst->next;
    }
    return !wf_is_terminator(inst);
}

/* WGSL has no barrier for memory alone, so that becomes one for the group too. */
static void write_barrier(const wf_wgsl *w, const wf_inst *inst) {
    bool unaided = !w->ir->for_browser && shares_block_with_barrier(w->ir, inst);
    if (w->varies[inst->id] && !unaided) {
        wf_ir_refuse(w->ir,
                     "%s can have a memory barrier, or an atomic that acquires or releases, "
                     "only where the whole group comes together",
                     w->ir->for_browser ? "WGSL"
                                        : "on WebGPU, a kernel with a compare-and-swap, or with a "
                                          "signed atomic minimum or maximum,");
    }
    uint64_t semantics = wf_constant_bits(w->ir, inst->args[inst->count - 1]);
    if (semantics & (SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsImageMemoryMask)) {
        wf_wgsl_line(w, "storageBarrier();");
    }
    if (inst->op == SpvOpControlBarrier || semantics & SpvMemorySemanticsWorkgroupMemoryMask) {
        wf_wgsl_line(w, "workgroupBarrier();");
    }
}

bool wf_wgsl_access(const wf_wgsl *w, const wf_inst *inst) {
    const uint32_t *args = inst->args;
    if (inst->op == WF_OP_ARRAY_LENGTH || (inst->op == SpvOpLoad && inst->flags & WF_WHOLE_GROUP)) {
        wf_wgsl_assign(w, inst);
        wf_wgsl_put(w, inst->op == SpvOpLoad ? "workgroupUniformLoad(&" : "arrayLength(&");
        write_pointer(w, args[0]);
        wf_wgsl_put(w, inst->op == SpvOpLoad ? ");" : ".m0);");
    } else if (inst->op == SpvOpLoad || inst->op == SpvOpAtomicLoad) {
        wf_wgsl_assign(w, inst);
        write_load(w, args[0], inst->type, NULL);
        wf_wgsl_put(w, ";");
    } else if (inst->op == SpvOpStore || inst->op == SpvOpAtomicStore) {
        write_store(w, args[0], args[inst->op == SpvOpStore ? 1 : 3],
                    wf_wgsl_pointee(w->ir, args[0]), NULL);
    } else if (inst->op == SpvOpAtomicCompareExchange) {
        write_compare_exchange(w, inst);
    } else if (atomic_name(inst->op)) {
        wf_wgsl_assign(w, inst);
        wf_wgsl_put(w, "atomic%s(&", atomic_name(inst->op));
        write_pointer(w, args[0]);
        wf_wgsl_put(w, inst->count > 3 ? ", v%u);" : ", 1u);", args[inst->count - 1]);
    } else if (inst->op == SpvOpControlBarrier || inst->op == SpvOpMemoryBarrier) {
        write_barrier(w, inst);
    } else {
        return inst->op == SpvOpAccessChain;
    }
    return true;
}
