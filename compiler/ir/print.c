/* Prints the IR. Scalar, vector and pointer types and scalar constants are written where they are
 * used. Everything else has a line of its own. */
#include "compiler/ir/build.h"
#include "compiler/ir/text.h"

#include <string.h>

typedef struct printer {
    const wf_ir *ir;
    wf_bytes *text;
    const wf_id_names *names;
    uint32_t *numbers; /* by id, or null to print ids as they are */
} printer;

static const char *name_of(const printer *p, wf_id id) {
    return p->names && id < p->names->count ? p->names->of[id] : NULL;
}

static void put(const printer *p, const char *text) {
    wf_bytes_append(p->text, text, strlen(text));
}

static void put_number(const printer *p, const char *before, uint64_t number) {
    wf_bytes_printf(p->text, "%s%llu", before, (unsigned long long)number);
}

static void put_name(const printer *p, const wf_enumerant *names, uint32_t value) {
    while (names->name && names->value != value) {
        names++;
    }
    if (names->name) {
        put(p, names->name);
    } else {
        put_number(p, "", value);
    }
}

static bool is_written_in_place(const wf_inst *inst) {
    uint32_t op = inst->op;
    return op == SpvOpTypeBool || op == SpvOpTypeInt || op == SpvOpTypeFloat ||
           op == SpvOpTypeVector || op == SpvOpTypePointer || op == SpvOpConstant ||
           op == SpvOpConstantTrue || op == SpvOpConstantFalse;
}

static void put_id(const printer *p, wf_id id) {
    const wf_inst *inst = id ? wf_def(p->ir, id) : NULL;
    switch (inst ? inst->op : SpvOpNop) {
    case SpvOpNop:
        put(p, "_");
        break;
    case SpvOpTypeBool:
        put(p, "bool");
        break;
    case SpvOpTypeInt:
        put_number(p, inst->args[1] ? "i" : "u", inst->args[0]);
        break;
    case SpvOpTypeFloat:
        put_number(p, wf_is_bfloat(p->ir, id) ? "bf" : "f", inst->args[0]);
        break;
    case SpvOpTypeVector:
        put_number(p, "vec", inst->args[1]);
        put(p, "<");
        put_id(p, inst->args[0]);
        put(p, ">");
        break;
    case SpvOpTypePointer:
        put(p, "ptr<");
        put_name(p, wf_storage_class_names, inst->args[0]);
        put(p, ",");
        put_id(p, inst->args[1]);
        put(p, ">");
        break;
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
        put(p, inst->op == SpvOpConstantTrue ? "true" : "false");
        break;
    case SpvOpConstant: /* a float as its bits, which is exact and the same in every locale */
        put_id(p, inst->type);
        wf_bytes_printf(p->text,
                        wf_type_of(p->ir, id)->op == SpvOpTypeFloat ? "(0x%llx)" : "(%llu)",
                        (unsigned long long)wf_constant_bits(p->ir, id));
        break;
    default:
        if (name_of(p, id)) {
            wf_bytes_printf(p->text, "%%%s", name_of(p, id));
        } else {
            put_number(p, "%", p->numbers ? p->numbers[id] : id);
        }
    }
}

static void put_place_operands(const printer *p, const wf_inst *inst) {
    static const char *const keys[] = {" slot=", " offset=", " base=", " guard="};
    for (uint32_t n = 0; n < WF_PLACE_TERMS; n++) {
        if (inst->args[n] && wf_arg_is_id(inst, n)) {
            put(p, keys[n]);
            put_id(p, inst->args[n]);
        } else if (inst->args[n] || (n == WF_PLACE_SLOT && wf_is_buffer_place(p->ir, inst))) {
            put_number(p, keys[n], inst->args[n]);
        }
    }
    for (uint32_t n = 0; n < wf_place_of(p->ir, inst).term_count; n++) {
        wf_term term = wf_place_term(inst, n);
        put(p, " ");
        put_id(p, term.index);
        put_number(p, "*", term.stride);
        if (term.length) {
            put_number(p, "<", term.length);
        }
    }
}

static void put_operands(const printer *p, const wf_inst *inst) {
    for (uint32_t n = 0; n < inst->count; n++) {
        put(p, " ");
        if (wf_arg_is_id(inst, n)) {
            put_id(p, inst->args[n]);
        } else {
            put_name(p, wf_literal_names(inst->op, n), inst->args[n]);
        }
    }
}

static bool has_name(const wf_inst *inst) {
    return inst->type || inst->op == SpvOpLabel || wf_is_type(inst->op);
}

static void put_instruction(const printer *p, const wf_inst *inst, const char *indent) {
    bool label = inst->op == SpvOpLabel;
    put(p, label ? "" : indent);
    if (has_name(inst)) {
        put_id(p, inst->id);
        put(p, label ? ":" : " = ");
    }
    if (!label) {
        put_name(p, wf_opcode_names, inst->op);
    }
    if (inst->type) {
        put(p, " ");
        put_id(p, inst->type);
    }
    (inst->op == WF_OP_PLACE ? put_place_operands : put_operands)(p, inst);
    if (!wf_is_type(inst->op)) {
        for (uint32_t flags = inst->flags; flags; flags &= flags - 1) {
            put(p, " !");
            put_name(p, wf_flag_names, flags & (0 - flags));
        }
        if (inst->line) {
            put_number(p, " @", inst->line);
        }
    }
    put(p, "\n");
}

/* Members that are zero are left out, and so is a `kernel` line with none. */
static void put_fields(const printer *p, const char *keyword, const wf_text_field *field,
                       const void *object) {
    size_t start = p->text->size;
    put(p, keyword);
    for (; field->name; field++) {
        for (size_t n = 0; n < field->count; n++) {
            uint64_t value = 0;
            memcpy(&value, (const char *)object + field->offset + n * field->size, field->size);
            if (n == 0 && value == 0) {
                break;
            }
            wf_bytes_printf(p->text, n ? "," : " %s=", field->name);
            put_number(p, "", value);
        }
    }
    if (object == p->ir && p->text->size == start + strlen(keyword)) {
        wf_bytes_truncate(p->text, start);
    } else {
        put(p, "\n");
    }
}

void wf_print_ir(wf_ir *ir, const wf_id_names *names, wf_bytes *text) {
    const wf_list lists[] = {ir->globals, ir->annotations, ir->locals, ir->body};
    const printer p = {ir, text, names,
                       names ? wf_ir_alloc(ir, ir->bound, sizeof *p.numbers) : NULL};
    uint32_t count = 0;
    for (size_t n = 0; names && n < WF_COUNT(lists); n++) {
        WF_EACH(inst, lists[n]) {
            if (has_name(inst) && !is_written_in_place(inst) && !name_of(&p, inst->id)) {
                p.numbers[inst->id] = ++count;
            }
        }
    }
    put_fields(&p, "kernel", wf_kernel_fields, ir);
    for (uint32_t n = 0; n < ir->resource_count; n++) {
        put_fields(&p, "resource", wf_resource_fields, &ir->resources[n]);
    }
    for (uint32_t n = 0; n < ir->slot_count; n++) {
        put_fields(&p, "slot", wf_slot_fields, &ir->slots[n]);
    }
    for (size_t n = 0; n < WF_COUNT(lists); n++) {
        WF_EACH(inst, lists[n]) {
            if (!is_written_in_place(inst)) {
                put_instruction(&p, inst, n + 1 == WF_COUNT(lists) ? "  " : "");
            }
        }
    }
    if (ir->fault) {
        put(&p, "fault ");
        put_id(&p, ir->fault);
        put(&p, "\n");
    }
}
