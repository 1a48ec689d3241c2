/* Textures, surfaces, images and samplers. Each is a parameter of the kernel, and gets the type
 * that the calls of include/weft/images.h on it imply. */
#include "compiler/frontends/clang/lower/lower.h"

/* The arguments of both primitives. The operands of the instruction follow them. */
enum { OPCODE, SHAPE, IMAGE, SAMPLER, OPERANDS };
/* The fields of a shape, as in __weft::image_shape(). */
enum { DIM = 0xF, LAYERED = 0x10, STORAGE = 0x20, INTEGER = 0x40, FORMAT_SHIFT = 8 };

#define MAX_OPERANDS 4

bool wf_is_image_call(LLVMValueRef inst) {
    return strstr(wf_llvm_callee(inst), "__weft_image_") != NULL;
}

static bool is_opencl(const wf_lowering *l) {
    return l->unit->source->language == WEFT_LANGUAGE_OPENCL;
}

static bool samples(uint32_t op) {
    return op == SpvOpImageSampleExplicitLod || op == SpvOpImageGather;
}

static bool is_query(uint32_t op) {
    return op == SpvOpImageQuerySize || op == SpvOpImageQuerySizeLod;
}

/* Gives the parameter that an argument is, or the number of a sampler that the source defines. */
static LLVMValueRef handle_of(wf_lowering *l, LLVMValueRef call, unsigned n) {
    LLVMValueRef value = wf_operand(call, n);
    for (unsigned op = wf_llvm_opcode(value);
         op == WF_LLVM_AddrSpaceCast || op == WF_LLVM_IntToPtr || op == WF_LLVM_Freeze;
         op = wf_llvm_opcode(value)) {
        value = wf_operand(value, 0);
    }
    bool is_defined_sampler = n == SAMPLER && is_opencl(l) && wf_llvm.IsAConstantInt(value);
    if (!wf_llvm.IsAArgument(value) && !is_defined_sampler) {
        wf_refuse(l,
                  "a texture, surface, image or sampler must be a parameter of the kernel; one "
                  "that comes from a struct or memory, or is chosen at run time, is not supported");
    }
    return value;
}

/* ---- Declarations ---- */

static wf_llvm_image *note_handle(wf_lowering *l, LLVMValueRef handle, wf_signature_op role) {
    wf_llvm_entry *entry = wf_entry_of(l, handle);
    if (!entry->image) {
        entry->image = wf_ir_alloc(l->ir, 1, sizeof *entry->image);
        entry->image->role = role;
    }
    if (entry->image->role != role) {
        wf_refuse(l, "'%s' is used both as a texture and as a surface", wf_llvm_name(handle));
    }
    return entry->image;
}

/* A query says nothing of the texels. Those of a surface are bytes, so their size must not vary. */
static void note_call(wf_lowering *l, LLVMValueRef call) {
    uint32_t op = wf_literal(l, call, OPCODE), shape = wf_literal(l, call, SHAPE);
    wf_signature_op role = !(shape & STORAGE) ? WF_SIGNATURE_TEXTURE
                           : is_opencl(l)     ? WF_SIGNATURE_IMAGE
                                              : WF_SIGNATURE_SURFACE;
    LLVMValueRef handle = handle_of(l, call, IMAGE);
    wf_llvm_image *image = note_handle(l, handle, role);
    uint32_t compared = role == WF_SIGNATURE_SURFACE ? UINT32_MAX : DIM | LAYERED | INTEGER;
    if (image->typed && !is_query(op) && (image->shape ^ shape) & compared) {
        wf_refuse(l, "'%s' is used with two kinds of image or of texel", wf_llvm_name(handle));
    }
    if (!image->typed) {
        image->shape = shape;
        image->typed = !is_query(op);
    }
    if (samples(op) && is_opencl(l)) {
        note_handle(l, handle_of(l, call, SAMPLER), WF_SIGNATURE_SAMPLER);
    }
    l->has_images = true;
}

void wf_find_images(wf_lowering *l) {
    WF_EACH_BLOCK(block, l->unit->kernel) {
        WF_EACH_INSTRUCTION(inst, block) {
            l->current = inst;
            if (wf_is_image_call(inst)) {
                note_call(l, inst);
            }
        }
    }
    l->current = NULL;
}

static wf_id channel_type(wf_ir *ir, uint32_t shape) {
    return shape & INTEGER ? wf_int_type(ir, 32) : wf_float_type(ir, 32);
}

static wf_id image_type(wf_ir *ir, uint32_t shape) {
    return wf_intern(ir, SpvOpTypeImage, 0,
                     WF_WORDS(channel_type(ir, shape), shape & DIM, 0, (shape & LAYERED) != 0, 0,
                              shape & STORAGE ? 2 : 1, shape >> FORMAT_SHIFT));
}

static wf_id sampled_image_type(wf_ir *ir, uint32_t shape) {
    return wf_intern(ir, SpvOpTypeSampledImage, 0, WF_WORDS(image_type(ir, shape)));
}

/* A texture object of CUDA has its sampler within it. */
static bool is_combined(const wf_lowering *l, const wf_llvm_image *image) {
    return image->role == WF_SIGNATURE_TEXTURE && !is_opencl(l);
}

void wf_declare_image_variable(wf_lowering *l, wf_llvm_image *image, uint32_t set, uint32_t binding,
                               const char *name) {
    wf_ir *ir = l->ir;
    if (image->role == WF_SIGNATURE_SAMPLER) {
        image->type = wf_intern(ir, SpvOpTypeSampler, 0, 0, NULL);
    } else {
        image->type = (is_combined(l, image) ? sampled_image_type : image_type)(ir, image->shape);
    }
    image->variable = wf_declare_variable(l, SpvStorageClassUniformConstant, image->type);
    WF_DECORATE(ir, image->variable, SpvDecorationDescriptorSet, set);
    WF_DECORATE(ir, image->variable, SpvDecorationBinding, binding);
    wf_add_text(l->ir, &l->names, SpvOpName, name, 1, (wf_id[]){image->variable});
}

/* ---- Instructions ---- */

/* The IR knows none of these instructions, so they are not folded. */
static wf_id append(wf_lowering *l, uint32_t op, wf_id type, uint32_t count, const uint32_t *args) {
    wf_inst *inst = wf_create(l->ir, op, type, count, args);
    wf_link(&l->ir->body, NULL, inst);
    return inst->id;
}

static wf_id load_sampler(wf_lowering *l, LLVMValueRef handle) {
    wf_llvm_image *sampler = wf_entry_of(l, handle)->image;
    if (!sampler->variable) {
        uint32_t flags = (uint32_t)wf_llvm.ConstIntGetSExtValue(handle) & WF_SAMPLER_FLAGS;
        wf_declare_image_variable(l, sampler, WF_DEFINED_SAMPLER_SET, flags, "sampler");
    }
    return append(l, SpvOpLoad, sampler->type, WF_WORDS(sampler->variable));
}

wf_id wf_lower_image_call(wf_lowering *l, LLVMValueRef call) {
    wf_ir *ir = l->ir;
    const wf_llvm_image *image = wf_entry_of(l, handle_of(l, call, IMAGE))->image;
    uint32_t op = wf_literal(l, call, OPCODE), count = wf_llvm.GetNumArgOperands(call) - OPERANDS;
    uint32_t length = wf_leaf_count(l, wf_llvm.TypeOf(call)), args[1 + MAX_OPERANDS];
    if (count > MAX_OPERANDS || length > 4) {
        wf_refuse_current(l);
    }
    args[0] = append(l, SpvOpLoad, image->type, WF_WORDS(image->variable));
    if (samples(op) && !is_combined(l, image)) {
        wf_id sampler = load_sampler(l, handle_of(l, call, SAMPLER));
        args[0] = append(l, SpvOpSampledImage, sampled_image_type(ir, image->shape),
                         WF_WORDS(args[0], sampler));
    } else if (!samples(op) && is_combined(l, image)) {
        args[0] = append(l, SpvOpImage, image_type(ir, image->shape), WF_WORDS(args[0]));
    }
    for (uint32_t n = 0; n < count; n++) {
        bool is_mask = op == SpvOpImageSampleExplicitLod && n == 1;
        args[1 + n] = is_mask ? wf_literal(l, call, OPERANDS + n)
                              : wf_whole_value(l, wf_operand(call, OPERANDS + n));
    }
    wf_id scalar = is_query(op) ? wf_int_type(ir, 32) : channel_type(ir, image->shape);
    return append(l, op, length ? wf_vector_type(ir, scalar, length) : 0, 1 + count, args);
}
