/* Function variables. Each becomes one flat array for each scalar type that it holds, which
 * compilers keep in registers once its indices are constant. */
#include "compiler/targets/c/emitter.h"

static wf_id pointee(const wf_ir *ir, wf_id pointer) {
    return wf_type_of(ir, pointer)->args[1];
}

/* How many scalars of one kind lie in a type's first `parts` parts, or in all for UINT32_MAX. */
static uint32_t count_of(const wf_emitter *e, wf_id type, wf_c_type kind, uint32_t parts) {
    uint32_t all = wf_c_part_count(e, type), count = 0;
    parts = (uint32_t)wf_min(parts, all);
    if (wf_def(e->ir, type)->op == SpvOpTypeStruct) {
        for (uint32_t n = 0; n < parts; n++) {
            count += count_of(e, wf_part_type(e->ir, type, n), kind, UINT32_MAX);
        }
        return count;
    }
    return all ? parts * count_of(e, wf_part_type(e->ir, type, 0), kind, UINT32_MAX)
               : wf_c_type_of(e, type) == kind;
}

/* A table holds bits, because not every float has a literal. */
static bool is_table(const wf_inst *variable) {
    return variable->count > 1 && variable->args[1];
}

/* Narrow cooperative matrices and vectors of halves are kept in words, as instructions take them.
 */
static uint32_t scalars_in_word(const wf_emitter *e, const wf_inst *variable) {
    const wf_inst *type = wf_def(e->ir, pointee(e->ir, variable->id));
    while (type->op == SpvOpTypeArray || type->op == SpvOpTypeMatrix) {
        type = wf_def(e->ir, type->args[0]);
    }
    /* A CPU gains nothing, and Intel's compiler mixes up lanes that store parts of such words. */
    bool halves =
        !e->target->cpu && type->op == SpvOpTypeVector && wf_is_half(e->ir, type->args[0]);
    if ((type->op != WF_OP_TYPE_COOPERATIVE && !halves) || is_table(variable)) {
        return 1;
    }
    uint32_t count = (uint32_t)wf_max(32 / wf_scalar_width(e->ir, type->args[0]), 1);
    return wf_c_part_count(e, type->id) % count == 0 ? count : 1;
}

static const char *array_name(const wf_emitter *e, const wf_inst *variable, wf_c_type kind) {
    return wf_c_format(e->ir, "%s%u_%s", is_table(variable) ? "table" : "array", variable->id,
                       wf_c_name(kind, false));
}

static void declare_table(wf_emitter *e, const wf_inst *variable, wf_c_type kind) {
    wf_c_value contents = wf_c_constant(e, variable->args[1], true);
    wf_bytes_printf(e->code, "%s %s %s[] = {", e->dialect->table,
                    wf_c_name(wf_c_unsigned(wf_c_width(kind)), false),
                    array_name(e, variable, kind));
    for (uint32_t n = 0, written = 0; n < contents.count; n++) {
        if (contents.at[n].type == kind) {
            wf_bytes_printf(e->code, "%s%s,", written++ % 8 ? " " : "\n  ", contents.at[n].text);
        }
    }
    wf_bytes_printf(e->code, "\n};\n");
}

/* Marks the arrays that stay in memory, because an index is unknown even after unrolling. It goes
 * through the instructions from `inst` to the block `end`, and returns that block. */
static const wf_inst *find_arrays_in_memory(const wf_ir *ir, const wf_inst *inst, wf_id end,
                                            bool unrolled, bool *in_memory) {
    while (inst && inst->id != end) {
        for (uint32_t n = 1; !unrolled && inst->op == SpvOpAccessChain && n < inst->count; n++) {
            in_memory[wf_pointer_root(ir, inst->id)->id] |= !wf_is_constant(ir, inst->args[n]);
        }
        inst = inst->op != SpvOpLoopMerge
                   ? inst->next
                   : find_arrays_in_memory(ir, inst->next, inst->args[0],
                                           inst->args[2] == SpvLoopControlUnrollMask, in_memory);
    }
    return inst;
}

/* In SPIR-V an element that was never set has some value. In C, a branch on it is undefined
 * behaviour, and clang deletes the code around it, bounds checks included. So arrays start as
 * zeros. In registers that is free. A long array in memory is left as it is, because each
 * invocation would have to store all of it. */
void wf_c_declare_locals(wf_emitter *e, bool tables) {
    enum { MAX_ZEROED_IN_MEMORY = 16 };
    bool *in_memory = wf_ir_alloc(e->ir, e->ir->bound, sizeof *in_memory);
    find_arrays_in_memory(e->ir, e->ir->body.first, 0, false, in_memory);
    WF_EACH(variable, e->ir->locals) {
        for (wf_c_type kind = 0; kind < WF_C_TYPE_COUNT && is_table(variable) == tables; kind++) {
            uint32_t count = count_of(e, pointee(e->ir, variable->id), kind, UINT32_MAX);
            if (count > 0 && tables) {
                declare_table(e, variable, kind);
            } else if (count > 0) {
                uint32_t packed = scalars_in_word(e, variable);
                wf_c_line(e, "%s %s[%u]%s;", wf_c_name(packed > 1 ? WF_C_U32 : kind, false),
                          array_name(e, variable, kind), count / packed,
                          in_memory[variable->id] && count > MAX_ZEROED_IN_MEMORY ? "" : " = {0}");
            }
        }
    }
}

/* An index into one of a variable's arrays. */
typedef struct position {
    const char *terms; /* each ends with a plus */
    uint32_t constant;
} position;

static position locate(wf_emitter *e, wf_id pointer, wf_c_type kind) {
    const wf_inst *chain = wf_def(e->ir, pointer);
    if (chain->op == SpvOpVariable) {
        return (position){"", 0};
    }
    position at = locate(e, chain->args[0], kind);
    wf_id type = pointee(e->ir, chain->args[0]);
    for (uint32_t n = 1; n < chain->count; n++) {
        wf_id index = chain->args[n];
        uint32_t part = 0;
        if (wf_is_constant(e->ir, index)) {
            part = (uint32_t)wf_min(wf_constant_bits(e->ir, index), wf_c_part_count(e, type) - 1);
            at.constant += count_of(e, type, kind, part);
        } else {
            at.terms = wf_c_format(e->ir, "%s(i32)%s * %u + ", at.terms,
                                   wf_c_value_of(e, index).at[0].text, count_of(e, type, kind, 1));
        }
        type = wf_part_type(e->ir, type, part);
    }
    return at;
}

static void access_packed(wf_emitter *e, wf_id pointer, wf_c_value value, uint32_t packed,
                          bool store) {
    wf_c_type kind = value.at[0].type;
    position at = locate(e, pointer, kind);
    for (uint32_t n = 0; n < value.count; n += packed) {
        const char *index = wf_c_format(e->ir, "(u32)(%s%u)", at.terms, at.constant + n);
        wf_c_scalar word = {.type = WF_C_U32};
        const char *element =
            wf_c_format(e->ir, "%s[%s / %u]", array_name(e, wf_pointer_root(e->ir, pointer), kind),
                        index, packed);
        const char *type = wf_c_name(kind, false);
        if (value.count == 1 && store) {
            wf_c_line(e, "%s = wf_with_part_%s(%s, %s %% %u, %s);", element, type, element, index,
                      packed, value.at[0].text);
        } else if (value.count == 1) {
            value.at[0] =
                wf_c_let(e, kind, "wf_part_%s(%s, %s %% %u)", type, element, index, packed);
        } else if (store) {
            wf_c_bitcast(e, (wf_c_value){value.at + n, packed}, (wf_c_value){&word, 1});
            wf_c_line(e, "%s = %s;", element, word.text);
        } else {
            word = wf_c_let(e, WF_C_U32, "%s", element);
            wf_c_bitcast(e, (wf_c_value){&word, 1}, (wf_c_value){value.at + n, packed});
        }
    }
}

void wf_c_access_local(wf_emitter *e, wf_id pointer, wf_c_value value, bool store) {
    const wf_inst *variable = wf_pointer_root(e->ir, pointer);
    if (scalars_in_word(e, variable) > 1) {
        access_packed(e, pointer, value, scalars_in_word(e, variable), store);
        return;
    }
    position next[WF_C_TYPE_COUNT] = {0};
    for (uint32_t n = 0; n < value.count; n++) {
        wf_c_type kind = value.at[n].type;
        if (!next[kind].terms) {
            next[kind] = locate(e, pointer, kind);
        }
        const char *element = wf_c_format(e->ir, "%s[%s%u]", array_name(e, variable, kind),
                                          next[kind].terms, next[kind].constant++);
        if (store) {
            wf_c_line(e, "%s = %s;", element, value.at[n].text);
        } else if (is_table(variable) && wf_c_is_float(kind)) {
            value.at[n] = wf_c_let(e, kind, "wf_as_%s(%s)", wf_c_name(kind, false), element);
        } else {
            value.at[n] = wf_c_let(e, kind, "%s", element);
        }
    }
}
