/* The kernel's parameters and variables, as compiler/frontends/signature.h describes them. */
#include "compiler/frontends/clang/lower/lower.h"

#include <string.h>

#define BIT(type) (1U << WEFT_TYPE_##type)
#define ANY_TYPE UINT32_MAX
#define MAX_TYPE_DEPTH 16

/* ---- Declared types, from the debug information ---- */

enum { TAG_CLASS = 0x02, TAG_MEMBER = 0x0d, TAG_POINTER = 0x0f, TAG_REFERENCE = 0x10 };
enum { TAG_STRUCT = 0x13, TAG_UNION = 0x17, TAG_INHERITANCE = 0x1c, TAG_BASE_TYPE = 0x24 };
enum { TAG_TYPEDEF = 0x16, TAG_CONST = 0x26 };
/* The operands of LLVM's debug nodes. */
enum { TYPE_NAME = 2, BASE_TYPE = 5, ELEMENTS = 6, FUNCTION_TYPE = 4, PARAMETER_TYPES = 5 };
enum { VARIABLE_TYPE = 3 };

static unsigned tag_of(LLVMValueRef node) {
    return node ? wf_llvm.GetDINodeTag(wf_llvm.ValueAsMetadata(node)) : 0;
}

static uint32_t base_type_bit(LLVMValueRef node) {
    static const uint32_t integers[][2] = {
        {BIT(I8), BIT(U8)}, {BIT(I16), BIT(U16)}, {BIT(I32), BIT(U32)}, {BIT(I64), BIT(U64)}};
    const char *name = wf_llvm_node_text(node, TYPE_NAME);
    uint64_t bits = wf_llvm.DITypeGetSizeInBits(wf_llvm.ValueAsMetadata(node));
    if (!name || bits < 8 || bits > 64) {
        return ANY_TYPE;
    }
    if (strstr("float double half _Float16 __fp16", name)) {
        return bits == 16 ? BIT(F16) : bits == 32 ? BIT(F32) : BIT(F64);
    }
    return integers[__builtin_ctzll(bits / 8)][strstr(name, "unsigned") || strstr(name, "bool")];
}

/* The bits of the weft_types of the scalars in a type. */
static uint32_t scalar_types(LLVMValueRef node, uint32_t depth) {
    unsigned tag = tag_of(node);
    if (!node || !depth) {
        return ANY_TYPE;
    }
    if (tag == TAG_BASE_TYPE || tag == TAG_POINTER) {
        return tag == TAG_POINTER ? BIT(U64) : base_type_bit(node);
    }
    if (tag != TAG_STRUCT && tag != TAG_CLASS && tag != TAG_UNION) {
        return scalar_types(wf_llvm_node_operand(node, BASE_TYPE), depth - 1);
    }
    const char *name = wf_llvm_node_text(node, TYPE_NAME);
    if (name && strcmp(name, "__nv_bfloat16") == 0) {
        return BIT(BF16);
    }
    uint32_t types = 0;
    LLVMValueRef members = wf_llvm_node_operand(node, ELEMENTS), member;
    for (unsigned n = 0; (member = wf_llvm_node_operand(members, n)); n++) {
        if (tag_of(member) == TAG_MEMBER || tag_of(member) == TAG_INHERITANCE) {
            types |= scalar_types(member, depth - 1);
        }
    }
    return types;
}

/* What a buffer of such elements takes: integers of either sign, and bytes. C code uses pointers to
 * bytes and to void for any data. */
static uint32_t buffer_types(LLVMValueRef element) {
    static const uint32_t alike[] = {BIT(I16) | BIT(U16), BIT(I32) | BIT(U32), BIT(I64) | BIT(U64)};
    const uint32_t bytes = BIT(I8) | BIT(U8);
    uint32_t types = scalar_types(element, MAX_TYPE_DEPTH);
    for (size_t n = 0; n < WF_COUNT(alike); n++) {
        types |= types & alike[n] ? alike[n] : 0;
    }
    return types == ANY_TYPE || !(types & ~bytes) ? 0 : types | bytes;
}

static LLVMValueRef pointee_of(LLVMValueRef node) {
    while (node && tag_of(node) != TAG_POINTER && tag_of(node) != TAG_REFERENCE) {
        node = wf_llvm_node_operand(node, BASE_TYPE);
    }
    return wf_llvm_node_operand(node, BASE_TYPE);
}

/* The role of a parameter whose type is that of an image or a sampler, or else 0. */
static wf_signature_op role_of_type(LLVMValueRef node) {
    for (uint32_t depth = 0; node && depth < MAX_TYPE_DEPTH; depth++) {
        const char *name = wf_llvm_node_text(node, TYPE_NAME);
        name = name ? name : "";
        if (strstr(name, "TextureObject_t") || strstr(name, "opencl_image")) {
            return strstr(name, "_wo_") ? WF_SIGNATURE_IMAGE : WF_SIGNATURE_TEXTURE;
        }
        if (strstr(name, "SurfaceObject_t") || strstr(name, "opencl_sampler")) {
            return strstr(name, "Surface") ? WF_SIGNATURE_SURFACE : WF_SIGNATURE_SAMPLER;
        }
        bool to_handle = tag_of(node) == TAG_POINTER &&
                         tag_of(wf_llvm_node_operand(node, BASE_TYPE)) == TAG_STRUCT;
        bool passes = tag_of(node) == TAG_TYPEDEF || tag_of(node) == TAG_CONST || to_handle;
        node = passes ? wf_llvm_node_operand(node, BASE_TYPE) : NULL;
    }
    return 0;
}

/* ---- The signature ---- */

static void describe(wf_lowering *l, wf_signature_op op, const char *name, uint32_t types,
                     uint32_t size, wf_id last) {
    wf_ir *ir = l->ir;
    wf_id text = wf_add_text(l->ir, &l->strings, SpvOpString, name, 0, NULL);
    wf_declare(l, SpvOpExtInst, wf_intern(ir, SpvOpTypeVoid, 0, 0, NULL),
               WF_WORDS(l->signature_set, op, text, wf_uint(ir, types == ANY_TYPE ? 0 : types),
                        wf_uint(ir, size), last));
}

static wf_id specialization_constant(wf_lowering *l, uint32_t number, uint32_t value) {
    wf_id constant = wf_declare(l, SpvOpSpecConstant, wf_int_type(l->ir, 32), 1, &value);
    WF_DECORATE(l->ir, constant, SpvDecorationSpecId, number);
    return constant;
}

/* Declares the buffer even if nothing accesses it, so that it is reflected. */
static void declare_buffer(wf_lowering *l, wf_root *root, uint32_t set, uint32_t binding,
                           const char *name) {
    root->set = set;
    root->binding = binding;
    wf_add_text(l->ir, &l->names, SpvOpName, name, 1,
                (wf_id[]){wf_buffer_view(l, root, wf_int_type(l->ir, 32), false)});
}

static LLVMTypeRef type_passed_by_value(const wf_lowering *l, unsigned n) {
    LLVMAttributeRef by_value =
        wf_llvm.GetEnumAttributeAtIndex(l->unit->kernel, n + 1, wf_llvm_attribute("byval"));
    return by_value ? wf_llvm.GetTypeAttributeValue(by_value) : NULL;
}

static void declare_parameter(wf_lowering *l, unsigned n, LLVMValueRef declared) {
    LLVMValueRef parameter = wf_llvm.GetParam(l->unit->kernel, n);
    LLVMTypeRef type = wf_llvm.TypeOf(parameter), in_memory = type_passed_by_value(l, n);
    const char *name = wf_llvm_name(parameter);
    wf_id zero = wf_uint(l->ir, 0);
    wf_llvm_entry *entry = wf_entry_of(l, parameter);
    wf_signature_op role = entry->image ? entry->image->role : role_of_type(declared);
    if (role) {
        if (entry->image) {
            wf_declare_image_variable(l, entry->image, 0, n, name);
        }
        /* Code may test a handle, which is never null. */
        wf_id one = wf_constant(l->ir, wf_int_type(l->ir, 64), 1);
        entry->leaves = wf_new_leaves(l, type);
        *entry->leaves = wf_llvm_kind(parameter) == WF_LLVM_PointerTypeKind
                             ? (wf_leaf){one, zero, 0, WF_WIDEST_ACCESS}
                             : (wf_leaf){.id = one};
        describe(l, role, name, 0, 0, zero);
    } else if (in_memory || wf_llvm.GetTypeKind(type) != WF_LLVM_PointerTypeKind) {
        uint64_t size = wf_llvm.ABISizeOfType(l->layout, in_memory ? in_memory : type);
        uint32_t offset = l->push_size;
        if (offset + size > WEFT_MAX_PUSH_SIZE) {
            wf_refuse(l, "with '%s', the parameters that are values take over %d bytes", name,
                      WEFT_MAX_PUSH_SIZE);
        }
        l->push_size += (uint32_t)wf_round_up(size, 4);
        if (in_memory) {
            wf_root *root = wf_add_root(l, WF_ROOT_ARGUMENT, parameter);
            root->offset = offset;
            root->size = (uint32_t)size;
        }
        describe(l, WF_SIGNATURE_VALUE, name, scalar_types(declared, MAX_TYPE_DEPTH),
                 (uint32_t)size, wf_uint(l->ir, offset));
    } else if (wf_llvm.GetPointerAddressSpace(type) == WF_LLVM_SHARED_SPACE) {
        wf_root *root = wf_add_root(l, WF_ROOT_SHARED, parameter);
        root->dynamic = true;
        root->region = l->region_count++;
        describe(l, WF_SIGNATURE_LOCAL, name, 0, 0, zero);
    } else {
        declare_buffer(l, wf_add_root(l, WF_ROOT_BUFFER, parameter), 0, n, name);
        describe(l, WF_SIGNATURE_BUFFER, name, buffer_types(pointee_of(declared)), 0, zero);
    }
}

static void declare_sizes(wf_lowering *l) {
    LLVMValueRef fixed =
        wf_llvm_attachment(l->unit->context, l->unit->kernel, "reqd_work_group_size");
    for (unsigned axis = 0; axis < 3; axis++) {
        LLVMValueRef size = wf_llvm_node_operand(fixed, axis);
        l->group_size[axis] = size ? wf_uint(l->ir, (uint32_t)wf_llvm.ConstIntGetSExtValue(size))
                                   : specialization_constant(l, WF_GROUP_SIZE_ID + axis, 1);
    }
    l->region_count += l->unit->source->language != WEFT_LANGUAGE_OPENCL; /* extern __shared__ */
    for (uint32_t n = 0; n < l->region_count; n++) {
        l->region_sizes[n] = specialization_constant(l, WF_SHARED_SIZE_ID + n, 0);
    }
}

void wf_declare_parameters(wf_lowering *l) {
    wf_ir *ir = l->ir;
    const wf_clang_unit *unit = l->unit;
    bool has_warps = unit->source->language != WEFT_LANGUAGE_OPENCL;
    wf_declare(
        l, SpvOpExtInst, wf_intern(ir, SpvOpTypeVoid, 0, 0, NULL),
        WF_WORDS(l->signature_set, WF_SIGNATURE_KERNEL, wf_uint(ir, has_warps ? WF_WARP_SIZE : 0)));
    unsigned count = wf_llvm.CountParams(unit->kernel);
    if (count > WEFT_MAX_BINDINGS) {
        wf_refuse(l, "the kernel has %u parameters; the limit is %d", count, WEFT_MAX_BINDINGS);
    }
    LLVMValueRef types = wf_llvm_attachment(unit->context, unit->kernel, "dbg");
    types = wf_llvm_node_operand(wf_llvm_node_operand(types, FUNCTION_TYPE), PARAMETER_TYPES);
    for (unsigned n = 0; n < count; n++) {
        declare_parameter(l, n, wf_llvm_node_operand(types, n + 1)); /* the result comes first */
    }
    declare_sizes(l);
}

void wf_load_parameters(wf_lowering *l) {
    uint32_t offset = 0;
    for (unsigned n = 0; n < wf_llvm.CountParams(l->unit->kernel); n++) {
        LLVMValueRef parameter = wf_llvm.GetParam(l->unit->kernel, n);
        wf_llvm_entry *entry = wf_entry_of(l, parameter);
        if (entry->leaves) { /* It is a handle. */
            continue;
        }
        LLVMTypeRef type = entry->own_root ? type_passed_by_value(l, n) : wf_llvm.TypeOf(parameter);
        if (!entry->own_root && wf_llvm.GetFirstUse(parameter)) {
            entry->leaves = wf_load_argument_value(l, parameter, offset);
        }
        offset += type ? (uint32_t)wf_round_up(wf_llvm.ABISizeOfType(l->layout, type), 4) : 0;
    }
}

void wf_declare_device_variable(wf_lowering *l, wf_root *root) {
    const char *name = wf_llvm_source_name(l->unit->context, root->value);
    LLVMValueRef node = wf_llvm_attachment(l->unit->context, root->value, "dbg");
    LLVMValueRef type = wf_llvm_node_operand(wf_llvm_node_operand(node, 0), VARIABLE_TYPE);
    LLVMValueRef first = wf_llvm.GetInitializer(root->value);
    uint32_t words = (uint32_t)wf_divide_up(root->size, 4);
    declare_buffer(l, root, WEFT_VARIABLE_SET, l->variable_count++, name);
    describe(l, WF_SIGNATURE_VARIABLE, name, buffer_types(type), root->size,
             wf_llvm.IsNull(first) || wf_llvm.IsUndef(first)
                 ? wf_uint(l->ir, 0)
                 : wf_constant_array(l, wf_constant_bytes(l, first), 4, words));
}
