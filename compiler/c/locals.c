/* Function variables. Each becomes one flat array for each scalar type that it holds, which
 * compilers keep in registers once its indices are constant. */
#include "compiler/c/emitter.h"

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

void wf_c_declare_locals(wf_emitter *e, bool tables) {
    WF_EACH(variable, e->ir->locals) {
        for (wf_c_type kind = 0; kind < WF_C_TYPE_COUNT && is_table(variable) == tables; kind++) {
            uint32_t count = count_of(e, pointee(e->ir, variable->id), kind, UINT32_MAX);
            if (count > 0 && tables) {
                declare_table(e, variable, kind);
            } else if (count > 0) {
                wf_c_line(e, "%s %s[%u];", wf_c_name(kind, false), array_name(e, variable, kind),
                          count);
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

void wf_c_access_local(wf_emitter *e, wf_id pointer, wf_c_value value, bool store) {
    const wf_inst *variable = wf_c_pointer_root(e->ir, pointer);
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
