/* Calls of functions with no body: those of include/weft/primitives.h, and printf. */
#include "compiler/frontends/clang/lower/lower.h"

#include "compiler/ir/opcodes.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_OPERANDS 8

/* A C symbol, or the name in a C++ one with its scopes, up to the first template's arguments. */
static const char *plain_name(wf_lowering *l, const char *symbol) {
    if (strncmp(symbol, "_Z", 2) != 0) {
        return symbol;
    }
    char *name = wf_ir_alloc(l->ir, 2 * strlen(symbol), 1), *end = name;
    const char *at = symbol + strcspn(symbol, "123456789");
    do {
        char *part;
        size_t length = strtoul(at, &part, 10);
        length = wf_min(length, strlen(part));
        end += sprintf(end, "%s%.*s", end == name ? "" : "::", (int)length, part);
        at = part + length;
    } while (symbol[2] == 'N' && isdigit((unsigned char)*at));
    return name;
}

uint32_t wf_literal(wf_lowering *l, LLVMValueRef call, unsigned n) {
    LLVMValueRef value = n < wf_llvm.GetNumArgOperands(call) ? wf_operand(call, n) : NULL;
    if (!value || !wf_llvm.IsAConstantInt(value)) {
        wf_refuse(l, "an argument of a built-in function must be a constant");
    }
    return (uint32_t)wf_llvm.ConstIntGetSExtValue(value);
}

wf_id wf_whole_value(wf_lowering *l, LLVMValueRef value) {
    uint32_t count = wf_leaf_count(l, wf_llvm.TypeOf(value));
    const wf_leaf *leaves = wf_leaves_of(l, value);
    wf_id parts[4];
    if (!count || count > WF_COUNT(parts)) {
        wf_refuse_current(l);
    }
    for (uint32_t n = 0; n < count; n++) {
        parts[n] = leaves[n].root ? wf_encode_pointer(l->ir, leaves[n]) : leaves[n].id;
    }
    return wf_construct(l->ir, count, parts);
}

/* ---- printf ---- */

bool wf_is_print(LLVMValueRef inst) {
    const char *name = wf_llvm_callee(inst);
    return strcmp(name, "__weft_printf") == 0;
}

static const char *literal_text(wf_lowering *l, LLVMValueRef pointer) {
    while (wf_llvm_opcode(pointer) == WF_LLVM_AddrSpaceCast) {
        pointer = wf_operand(pointer, 0);
    }
    if (!wf_llvm.IsAGlobalVariable(pointer) || !wf_llvm.IsGlobalConstant(pointer) ||
        wf_llvm.IsDeclaration(pointer)) {
        wf_refuse(l, "printf's format, and each string that it prints, must be a literal");
    }
    return (const char *)wf_constant_bytes(l, wf_llvm.GetInitializer(pointer));
}

typedef struct message {
    wf_lowering *l;
    LLVMValueRef call;
    unsigned next; /* argument */
    char *format;
    size_t length, capacity;
    uint32_t *operands;
    uint32_t count;
} message;

static void append(message *m, const char *text, size_t length) {
    if (m->length + length >= m->capacity) {
        m->capacity = 2 * (m->length + length) + 1;
        m->format = memcpy(wf_ir_alloc(m->l->ir, m->capacity, 1), m->format, m->length);
    }
    memcpy(m->format + m->length, text, length);
    m->length += length;
}

/* `spec` is a conversion up to its length modifier. Vectors are printed scalar by scalar. */
static void print_numbers(message *m, LLVMValueRef value, const char *spec, size_t length,
                          char letter) {
    wf_lowering *l = m->l;
    /* C widens a float to pass it, which would need a device with doubles. */
    value = wf_llvm_opcode(value) == WF_LLVM_FPExt ? wf_operand(value, 0) : value;
    wf_scalar scalar = wf_scalar_of(l, wf_llvm.TypeOf(value));
    const wf_leaf *leaves = wf_leaves_of(l, value);
    for (uint32_t n = 0; n < wf_leaf_count(l, wf_llvm.TypeOf(value)); n++) {
        wf_id part = scalar.pointer ? wf_encode_pointer(l->ir, leaves[n]) : leaves[n].id;
        if (scalar.real && scalar.bits == 64 && wf_is_constant(l->ir, part)) {
            double exact = wf_float_value(wf_constant_bits(l->ir, part), 64);
            part = exact == (float)exact
                       ? wf_build(l->ir, SpvOpFConvert, wf_float_type(l->ir, 32), part)
                       : part;
        } else if (!scalar.real && strchr("di", letter)) {
            part = wf_sign_upper(l->ir, part, scalar.bits);
        }
        append(m, ",", n != 0);
        append(m, spec, length);
        append(m, &letter, 1);
        m->operands[m->count++] = part;
    }
}

/* Translates one conversion, and returns its end. */
static const char *convert(message *m, const char *spec) {
    size_t length = 1 + strspn(spec + 1, "-+ #0123456789.");
    const char *end = spec + length;
    end += *end == 'v' ? 1 + strspn(end + 1, "0123456789") : 0;
    end += strspn(end, "hljzt");
    if (*end == '%') {
        append(m, "%%", 2);
        return end + 1;
    }
    if (!*end || !strchr("diouxXaAeEfFgGcps", *end) ||
        m->next == wf_llvm.GetNumArgOperands(m->call)) {
        wf_refuse(m->l, "printf's conversion '%.*s' is not supported, or has no argument",
                  (int)(end + 1 - spec), spec);
    }
    LLVMValueRef value = wf_operand(m->call, m->next++);
    if (*end != 's') {
        print_numbers(m, value, spec, length, *end);
        return end + 1;
    }
    const char *text = literal_text(m->l, value);
    char *width_end;
    long width = strtol(spec + 1, &width_end, 10);
    long shown =
        (long)wf_min(strlen(text), *width_end == '.' ? strtoul(width_end + 1, NULL, 10) : SIZE_MAX);
    long padding = (long)wf_min((uint64_t)labs(width), UINT8_MAX) - shown;
    for (long n = width > 0 && padding > 0 ? -padding : 0;
         n < shown + (width < 0 && padding > 0 ? padding : 0); n++) {
        const char *letter = n < 0 || n >= shown ? " " : text + n;
        append(m, *letter == '%' ? "%%" : letter, *letter == '%' ? 2 : 1);
    }
    return end + 1;
}

static void lower_print(wf_lowering *l, LLVMValueRef call) {
    enum { DEBUG_PRINTF = 1, FORMAT = 2, MAX_VECTOR = 16 };
    wf_ir *ir = l->ir;
    message m = {l, call, .next = 1, .format = wf_ir_alloc(ir, 1, 1), .count = FORMAT + 1};
    m.operands = wf_ir_alloc(ir, wf_llvm.GetNumArgOperands(call), MAX_VECTOR * sizeof *m.operands);
    for (const char *at = literal_text(l, wf_operand(call, 0)); *at;) {
        size_t plain = strcspn(at, "%");
        append(&m, at, plain);
        at = plain ? at + plain : convert(&m, at);
    }
    m.operands[0] = l->print_set;
    m.operands[1] = DEBUG_PRINTF;
    m.operands[FORMAT] = wf_add_text(l->ir, &l->strings, SpvOpString, m.format, 0, NULL);
    wf_id nothing = wf_intern(ir, SpvOpTypeVoid, 0, 0, NULL);
    wf_insert(ir, wf_create(ir, SpvOpExtInst, nothing, m.count, m.operands));
}

/* ---- Primitives ---- */

static wf_id load_builtin(wf_lowering *l, uint32_t builtin, uint32_t component) {
    wf_ir *ir = l->ir;
    bool vector = builtin < SpvBuiltInLocalInvocationIndex;
    if (builtin >= WF_COUNT(l->builtins) || component > (vector ? 2U : 0U)) {
        wf_refuse_current(l);
    }
    if (builtin == SpvBuiltInWorkgroupSize) {
        return wf_build(ir, SpvOpCopyObject, wf_int_type(ir, 32), l->group_size[component]);
    }
    wf_id *variable = &l->builtins[builtin];
    if (!*variable) {
        wf_id type = wf_vector_type(ir, wf_int_type(ir, 32), vector ? 3 : 1);
        *variable = wf_declare_variable(l, SpvStorageClassInput, type);
        WF_DECORATE(ir, *variable, SpvDecorationBuiltIn, builtin);
    }
    return wf_component(ir, wf_load(ir, *variable), component);
}

/* The call's first argument is an opcode, or for WF_OP_GLSL the number of a function. */
static wf_id lower_instruction(wf_lowering *l, LLVMValueRef call, uint32_t op, unsigned first) {
    wf_ir *ir = l->ir;
    LLVMTypeRef result = wf_llvm.TypeOf(call);
    uint32_t count = wf_llvm.GetNumArgOperands(call) - first, length = wf_leaf_count(l, result);
    if (count > MAX_OPERANDS || length > 4 || wf_kind_of(op) == WF_KIND_UNKNOWN) {
        wf_refuse_current(l);
    }
    wf_id type = length ? wf_vector_type(ir, wf_holder(ir, wf_scalar_of(l, result)), length) : 0;
    wf_inst *inst = wf_create(ir, op, type, count, NULL);
    for (uint32_t n = 0; n < count; n++) {
        inst->args[n] = wf_arg_is_id(inst, n) ? wf_whole_value(l, wf_operand(call, first + n))
                                              : wf_literal(l, call, first + n);
    }
    wf_link(&ir->body, NULL, inst); /* unfolded, as only the validator checks its types */
    return inst->id;
}

wf_leaf *wf_lower_primitive(wf_lowering *l, LLVMValueRef call) {
    wf_ir *ir = l->ir;
    if (wf_llvm.IsAInlineAsm(wf_llvm.GetCalledValue(call))) {
        wf_refuse(l, "inline PTX and other assembly are not supported");
    }
    if (wf_is_matrix_call(call)) {
        return wf_lower_matrix_call(l, call);
    }
    const char *name = plain_name(l, wf_llvm_callee(call));
    wf_id result;
    if (wf_is_print(call)) {
        lower_print(l, call);
        result = wf_uint(ir, 0);
    } else if (wf_is_image_call(call)) {
        result = wf_lower_image_call(l, call);
    } else if (strcmp(name, "__weft_builtin") == 0) {
        result = load_builtin(l, wf_literal(l, call, 0), wf_literal(l, call, 1));
    } else if (strcmp(name, "__weft_glsl") == 0) {
        result = lower_instruction(l, call, WF_OP_GLSL, 0);
    } else if (strcmp(name, "__weft_pure") == 0 || strcmp(name, "__weft_effect") == 0) {
        result = lower_instruction(l, call, wf_literal(l, call, 0), 1);
    } else if (strcmp(name, "__weft_precise") == 0) {
        result = wf_precise(ir, lower_instruction(l, call, wf_literal(l, call, 0), 1));
    } else if (!*name) {
        wf_refuse(l, "a call through a pointer, or of a virtual function, is not supported");
    } else {
        wf_refuse(l, "the function '%s' is not supported, or has no definition", name);
    }
    wf_leaf *leaves = wf_new_leaves(l, wf_llvm.TypeOf(call));
    for (uint32_t n = 0; n < wf_leaf_count(l, wf_llvm.TypeOf(call)); n++) {
        leaves[n].id = wf_component(ir, result, n);
    }
    return leaves;
}
