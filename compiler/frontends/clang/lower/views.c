/* Declares roots as arrays. A buffer or shared memory is declared once for each type that is
 * accessed in it. Private memory cannot be aliased, so it has one array of its narrowest access. */
#include "compiler/frontends/clang/lower/lower.h"

static wf_root_view *view_of(wf_lowering *l, wf_root *root, wf_id element, bool coherent) {
    wf_root_view **view = &root->views;
    while (*view && ((*view)->element != element || (*view)->coherent != coherent)) {
        view = &(*view)->next;
    }
    if (!*view) {
        *view = wf_ir_alloc(l->ir, 1, sizeof **view);
        **view = (wf_root_view){.element = element, .coherent = coherent};
    }
    return *view;
}

static wf_id block_of(wf_lowering *l, wf_id member, uint32_t offset, bool coherent) {
    wf_id block = wf_declare(l, SpvOpTypeStruct, 0, 1, &member);
    WF_DECORATE(l->ir, block, SpvDecorationBlock);
    WF_DECORATE_MEMBER(l->ir, block, SpvDecorationOffset, offset);
    if (coherent && !l->has_matrices) {
        WF_DECORATE_MEMBER(l->ir, block, SpvDecorationCoherent);
    }
    return block;
}

/* With no `length`, the array is unsized. */
static wf_id array_of(wf_lowering *l, wf_id element, wf_id length) {
    wf_id array = length ? wf_declare(l, SpvOpTypeArray, 0, WF_WORDS(element, length))
                         : wf_declare(l, SpvOpTypeRuntimeArray, 0, 1, &element);
    WF_DECORATE(l->ir, array, SpvDecorationArrayStride, (uint32_t)wf_type_size(l->ir, element));
    return array;
}

wf_id wf_buffer_view(wf_lowering *l, wf_root *root, wf_id element, bool coherent) {
    wf_root_view *view = view_of(l, root, element, coherent);
    if (!view->id) {
        wf_id block = block_of(l, array_of(l, element, 0), 0, coherent);
        view->id = wf_declare_variable(l, SpvStorageClassStorageBuffer, block);
        WF_DECORATE(l->ir, view->id, SpvDecorationDescriptorSet, root->set);
        WF_DECORATE(l->ir, view->id, SpvDecorationBinding, root->binding);
    }
    return view->id;
}

/* ---- Shared memory ---- */

/* The static variables come first. The dynamic regions follow, each aligned, in one array. */

static wf_id specialised(wf_lowering *l, SpvOp op, wf_id a, wf_id b) {
    return wf_declare(l, SpvOpSpecConstantOp, wf_int_type(l->ir, 32), WF_WORDS(op, a, b));
}

/* How many units cover `bytes`. */
static wf_id units_covering(wf_lowering *l, wf_id bytes, uint32_t unit) {
    wf_id more = specialised(l, SpvOpIAdd, bytes, wf_uint(l->ir, unit - 1));
    return specialised(l, SpvOpUDiv, more, wf_uint(l->ir, unit));
}

static wf_id region_start(wf_lowering *l, uint32_t region, uint32_t unit) {
    wf_id start = wf_uint(l->ir, 0);
    for (uint32_t n = 0; n < region; n++) {
        start = specialised(l, SpvOpIAdd, start,
                            units_covering(l, l->region_sizes[n], WF_WIDEST_ACCESS));
    }
    return specialised(l, SpvOpIMul, start, wf_uint(l->ir, WF_WIDEST_ACCESS / unit));
}

static wf_id shared_length(wf_lowering *l, const wf_root *root, uint32_t unit) {
    wf_ir *ir = l->ir;
    if (!root->dynamic) {
        return wf_uint(ir, (uint32_t)wf_max(root->size / unit, 1));
    }
    wf_id own = specialised(l, SpvOpUDiv, l->region_sizes[root->region], wf_uint(ir, unit));
    wf_id none = wf_declare(l, SpvOpSpecConstantOp, wf_bool_type(ir),
                            WF_WORDS(SpvOpIEqual, own, wf_uint(ir, 0)));
    own = wf_declare(l, SpvOpSpecConstantOp, wf_int_type(ir, 32),
                     WF_WORDS(SpvOpSelect, none, wf_uint(ir, 1), own)); /* no array is empty */
    return specialised(l, SpvOpIAdd, region_start(l, root->region, unit), own);
}

static wf_id shared_view(wf_lowering *l, wf_root *root, wf_id element) {
    wf_root_view *view = view_of(l, root, element, false);
    if (!view->id) {
        uint32_t offset = root->dynamic
                              ? (uint32_t)wf_round_up(l->static_shared_size, WF_WIDEST_ACCESS)
                              : root->offset;
        wf_id length = shared_length(l, root, (uint32_t)wf_type_size(l->ir, element));
        wf_id block = block_of(l, array_of(l, element, length), offset, false);
        view->id = wf_declare_variable(l, SpvStorageClassWorkgroup, block);
        WF_DECORATE(l->ir, view->id, SpvDecorationAliased);
    }
    return view->id;
}

/* ---- Other roots ---- */

static wf_id argument_view(wf_lowering *l) {
    wf_id word = wf_int_type(l->ir, 32);
    wf_root_view *view = view_of(l, &l->arguments, word, false);
    if (!view->id) {
        wf_id words = array_of(l, word, wf_uint(l->ir, l->push_size / 4));
        view->id =
            wf_declare_variable(l, SpvStorageClassPushConstant, block_of(l, words, 0, false));
    }
    return view->id;
}

static wf_id point_by_address(wf_lowering *l, wf_leaf at, wf_id element, bool coherent) {
    wf_ir *ir = l->ir;
    const SpvStorageClass space = SpvStorageClassPhysicalStorageBuffer;
    wf_root_view *view = view_of(l, &l->roots[0], element, coherent);
    if (!view->id) {
        view->id =
            wf_declare(l, SpvOpTypePointer, 0, WF_WORDS(space, block_of(l, element, 0, coherent)));
    }
    wf_inst *block = wf_create(ir, SpvOpConvertUToPtr, view->id, WF_WORDS(wf_offset_in(ir, at, 1)));
    wf_link(&ir->body, NULL, block);
    return wf_build(ir, SpvOpAccessChain, wf_pointer_type(ir, space, element), block->id,
                    wf_uint(ir, 0));
}

bool wf_is_coherent(const wf_lowering *l, const wf_root *root, bool is_volatile) {
    return is_volatile || (l->fences && (root->written || root->kind == WF_ROOT_ADDRESS));
}

wf_id wf_point_into(wf_lowering *l, wf_root *root, wf_leaf at, wf_id element, bool is_volatile) {
    wf_ir *ir = l->ir;
    uint32_t size = (uint32_t)wf_type_size(ir, element);
    wf_id zero = wf_uint(ir, 0), variable, index;
    switch (root->kind) {
    case WF_ROOT_ADDRESS:
        return point_by_address(l, at, element, wf_is_coherent(l, root, is_volatile));
    case WF_ROOT_BUFFER:
        variable = wf_buffer_view(l, root, element, wf_is_coherent(l, root, is_volatile));
        index = wf_offset_in(ir, at, size);
        break;
    case WF_ROOT_SHARED:
        variable = shared_view(l, root, element);
        index = wf_resize(ir, wf_offset_in(ir, at, size), 32);
        if (root->region) {
            index = wf_binary(ir, SpvOpIAdd, index, region_start(l, root->region, size));
        }
        break;
    case WF_ROOT_ARGUMENT:
        variable = argument_view(l);
        at.offset += root->offset;
        index = wf_resize(ir, wf_offset_in(ir, at, size), 32);
        break;
    default:
        return wf_build(ir, SpvOpAccessChain, wf_pointer_type(ir, SpvStorageClassFunction, element),
                        root->views->id, wf_resize(ir, wf_offset_in(ir, at, root->narrowest), 32));
    }
    wf_id type = wf_pointer_type(ir, (SpvStorageClass)wf_def(ir, variable)->args[0], element);
    return wf_build(ir, SpvOpAccessChain, type, variable, zero, index);
}

/* ---- Private memory ---- */

static void copy_argument(wf_lowering *l, wf_root *root) {
    wf_ir *ir = l->ir;
    wf_id word = wf_int_type(ir, 32);
    wf_leaf at = wf_root_pointer(ir, 0);
    for (; at.offset < root->size; at.offset += root->narrowest) {
        root->kind = WF_ROOT_ARGUMENT;
        wf_id value = wf_load(ir, wf_point_into(l, root, at, word, false));
        value = wf_binary_by(ir, SpvOpShiftRightLogical, value, (uint64_t)at.offset % 4 * 8);
        value = wf_zero_upper(ir, value, 8 * root->narrowest);
        root->kind = WF_ROOT_PRIVATE;
        wf_store(ir, wf_point_into(l, root, at, word, false), value);
    }
}

void wf_declare_private_roots(wf_lowering *l) {
    wf_ir *ir = l->ir;
    wf_id word = wf_int_type(ir, 32);
    for (wf_root *root = l->roots + 1; root < l->roots + l->root_count; root++) {
        bool copied = root->kind == WF_ROOT_ARGUMENT && root->written;
        if (root->kind != WF_ROOT_PRIVATE && !copied) {
            continue;
        }
        uint32_t length = (uint32_t)wf_max(wf_divide_up(root->size, root->narrowest), 1);
        wf_id array = wf_intern(ir, SpvOpTypeArray, 0, WF_WORDS(word, wf_uint(ir, length)));
        wf_id variable = view_of(l, root, word, false)->id = wf_local(ir, array);
        if (copied) {
            copy_argument(l, root);
        } else if (wf_llvm.IsAGlobalVariable(root->value)) {
            const uint8_t *bytes = wf_constant_bytes(l, wf_llvm.GetInitializer(root->value));
            wf_store(ir, variable, wf_constant_array(l, bytes, root->narrowest, length));
        }
    }
}
