/* Makes loads and stores of 8-, 16- and 64-bit types in 32-bit words, where memory has only those:
 * in push constants and uniform buffers, in shared memory with no layout, and in the buffers of a
 * device that lacks the type.
 *
 * A store to part of a word is atomic, so that it keeps what others store to the rest. */
#include "compiler/passes/emulation/words.h"

static bool has_only_words(const wf_ir *ir, const wf_inst *inst) {
    wf_place place = wf_place_of(ir, inst);
    uint32_t width = wf_scalar_width(ir, place.pointee);
    if (width == 32 || wf_is_matrix_access(inst->next)) {
        return false;
    }
    if (place.space == SpvStorageClassWorkgroup) {
        return wf_shares_words(ir) || wf_lacks_type(ir, place.pointee);
    }
    if (place.space == SpvStorageClassPushConstant ||
        (place.space == SpvStorageClassStorageBuffer && ir->slots[place.slot].uniform)) {
        return true;
    }
    return width == 64 ? wf_lacks_type(ir, place.pointee)
                       : !(ir->target->features &
                           (width == 8 ? WEFT_FEATURE_STORAGE8 : WEFT_FEATURE_STORAGE16));
}

static wf_id with_flags(wf_ir *ir, const wf_inst *user, wf_id access) {
    wf_def(ir, access)->flags = user->flags & ~(uint32_t)WF_RELAXED;
    return access;
}

/* Returns the result of a load. */
static wf_id move_whole_words(wf_ir *ir, const wf_inst *inst) {
    const wf_inst *user = inst->next;
    wf_place place = wf_place_of(ir, inst);
    wf_id type =
        wf_vector_type(ir, wf_int_type(ir, 32), (uint32_t)wf_type_size(ir, place.pointee) / 4);
    wf_inst *words = wf_clone(ir, inst);
    words->type = wf_pointer_type(ir, place.space, type);
    if (user->op == SpvOpLoad) {
        wf_id value = with_flags(ir, user, wf_load(ir, wf_insert(ir, words)));
        return wf_build(ir, SpvOpBitcast, place.pointee, value);
    }
    wf_id value = wf_build(ir, SpvOpBitcast, type, user->args[1]);
    with_flags(ir, user, wf_build(ir, SpvOpStore, 0, wf_insert(ir, words), value));
    return 0;
}

/* Returns the label of the block that is open afterwards. */
static wf_id store_field(wf_ir *ir, const wf_inst *inst, wf_id label) {
    const wf_inst *user = inst->next;
    wf_field field = wf_find_field(ir, inst);
    bool shared = wf_place_of(ir, inst).space == SpvStorageClassWorkgroup;
    wf_id scope = wf_uint(ir, shared                    ? SpvScopeWorkgroup
                              : ir->vulkan_memory_model ? SpvScopeQueueFamily
                                                        : SpvScopeDevice);
    wf_id relaxed = wf_uint(ir, 0);
    /* In CUDA, one of several stores that race for an element wins. */
    if (ir->from_c) {
        wf_id guess = with_flags(ir, user, wf_load(ir, wf_point_to_word(ir, &field)));
        wf_swap_loop loop = wf_open_swap_loop(ir, guess, label);
        wf_id wanted = wf_write_field(ir, &field, loop.expected->id, user->args[1]);
        wf_close_swap_loop(ir, &loop, wf_point_to_word(ir, &field), scope, relaxed, wanted);
        return loop.merge;
    }
    /* Shaders may not race, so this clears some bits and sets the others, with no loop. */
    for (int sets = 0; sets < 2; sets++) {
        wf_id bits = wf_write_field(ir, &field, wf_uint(ir, sets ? 0 : UINT32_MAX), user->args[1]);
        with_flags(ir, user,
                   wf_build(ir, sets ? SpvOpAtomicOr : SpvOpAtomicAnd, wf_int_type(ir, 32),
                            wf_point_to_word(ir, &field), scope, relaxed, bits));
    }
    return label;
}

static wf_id rewrite(void *context, wf_inst *inst, wf_id label) {
    wf_ir *ir = context;
    if (inst->op != WF_OP_PLACE || !has_only_words(ir, inst)) {
        return label;
    }
    wf_inst *user = inst->next;
    if (user->op != SpvOpLoad && user->op != SpvOpStore) {
        wf_ir_refuse(ir, "Op%s on %u bits is not supported in memory that the device has as words",
                     wf_op_name(user->op), wf_scalar_width(ir, wf_place_of(ir, inst).pointee));
    }
    wf_update_operands(ir, inst);
    wf_update_operands(ir, user);
    wf_set_cursor(ir, inst);
    wf_id result = 0;
    if (wf_type_size(ir, wf_place_of(ir, inst).pointee) >= 4) {
        result = move_whole_words(ir, inst);
    } else if (user->op == SpvOpLoad) {
        wf_field field = wf_find_field(ir, inst);
        wf_id word = with_flags(ir, user, wf_load(ir, wf_point_to_word(ir, &field)));
        result = wf_read_field(ir, &field, word);
    } else {
        label = store_field(ir, inst, label);
    }
    wf_replace(ir, user, result);
    wf_unlink(&ir->body, inst);
    return label;
}

bool wf_access_words(wf_ir *ir) {
    uint32_t bound = ir->bound;
    wf_rewrite_blocks(ir, rewrite, ir);
    return ir->bound != bound;
}
