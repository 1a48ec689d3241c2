/* Replaces debugPrintfEXT and bounds reports by code that appends records to the log buffer. An
 * invocation keeps its first access out of range in a local array, and reports it when it ends. */
#include "compiler/passes/passes.h"

#include <stddef.h>

/* The words of a wf_fault that an invocation keeps in an array until it ends. */
enum { KEPT_FIRST = offsetof(wf_fault, site) / 4, KEPT_END = offsetof(wf_fault, invocation) / 4 };

wf_id wf_log_word(wf_ir *ir, uint32_t word, wf_id index, wf_id guard) {
    wf_place place = {SpvStorageClassStorageBuffer, wf_int_type(ir, 32), ir->resource_count - 1,
                      .offset = 4 * word,           .guard = guard,      .term_count = index != 0};
    wf_inst *inst = wf_create_place(ir, &place, &(wf_term){index, 4, 0});
    inst->flags = WF_IN_RANGE;
    return wf_insert(ir, inst);
}

static wf_id count_up(wf_ir *ir, uint32_t word, uint32_t amount, wf_id guard) {
    wf_id scope = wf_uint(ir, ir->vulkan_memory_model ? SpvScopeQueueFamily : SpvScopeDevice);
    wf_id counter = wf_log_word(ir, word, 0, guard);
    return wf_build(ir, SpvOpAtomicIAdd, wf_int_type(ir, 32), counter, scope, wf_uint(ir, 0),
                    wf_uint(ir, amount));
}

/* Sets the length itself. Once a list is full its count stands still, so that it cannot wrap. */
static void append(wf_ir *ir, wf_log_list list, wf_id condition, wf_id *words, uint32_t length) {
    wf_id taken = count_up(ir, WF_LOG_TAKEN(list), 0, condition);
    wf_id open = wf_compare(ir, SpvOpULessThan, taken, wf_uint(ir, WF_LOG_CAPACITY(list)));
    open = wf_both(ir, condition, open);
    wf_id at = count_up(ir, WF_LOG_TAKEN(list), length, open);
    wf_id end = wf_binary_by(ir, SpvOpIAdd, at, length);
    wf_id fits = wf_compare(ir, SpvOpULessThanEqual, end, wf_uint(ir, WF_LOG_CAPACITY(list)));
    fits = wf_both(ir, open, fits);
    words[0] = wf_uint(ir, length);
    for (uint32_t n = 0; n < length; n++) {
        wf_store(ir, wf_log_word(ir, WF_LOG_START(list) + n, at, fits), words[n]);
    }
    wf_id dropped = wf_build(ir, SpvOpLogicalNot, wf_bool_type(ir), fits);
    count_up(ir, WF_LOG_DROPPED(list), 1, wf_both(ir, condition, dropped));
}

/* Returns how many words a scalar takes. */
static uint32_t split_scalar(wf_ir *ir, wf_id value, wf_id *words) {
    wf_id type = wf_def(ir, value)->type;
    wf_id word = wf_int_type(ir, 32);
    if (wf_def(ir, type)->op == SpvOpTypeBool) {
        words[0] = wf_select(ir, value, wf_uint(ir, 1), wf_uint(ir, 0));
    } else if (wf_scalar_width(ir, type) == 64) {
        wf_id pair = wf_build(ir, SpvOpBitcast, wf_vector_type(ir, word, 2), value);
        words[0] = wf_extract(ir, pair, 0);
        words[1] = wf_extract(ir, pair, 1);
        return 2;
    } else if (wf_def(ir, type)->op == SpvOpTypeInt) {
        words[0] = wf_resize(ir, value, 32);
    } else {
        if (wf_scalar_width(ir, type) < 32) {
            value = wf_build(ir, SpvOpFConvert, wf_float_type(ir, 32), value);
        }
        words[0] = wf_build(ir, SpvOpBitcast, word, value);
    }
    return 1;
}

/* ---- Messages ---- */

static void lower_print(wf_ir *ir, const wf_inst *print) {
    enum { MAX_VALUE_WORDS = 9 };
    wf_id *record = wf_ir_alloc(ir, (size_t)print->count * MAX_VALUE_WORDS, sizeof *record);
    uint32_t length = 1;
    record[length++] = print->args[0];
    for (uint32_t arg = 1; arg < print->count; arg += 2) {
        wf_log_value kind = {.word = (uint32_t)wf_constant_bits(ir, print->args[arg])};
        record[length++] = print->args[arg];
        for (uint32_t n = 0; n < kind.count; n++) {
            length += split_scalar(ir, wf_component(ir, print->args[arg + 1], n), record + length);
        }
    }
    append(ir, WF_LOG_MESSAGES, 0, record, length);
}

/* ---- Faults ---- */

static wf_id kept_word(wf_ir *ir, uint32_t word) {
    wf_id type = wf_pointer_type(ir, SpvStorageClassFunction, wf_int_type(ir, 32));
    return wf_build(ir, SpvOpAccessChain, type, ir->fault, wf_uint(ir, word - KEPT_FIRST));
}

static void start_faults(wf_ir *ir) {
    wf_id length = wf_uint(ir, KEPT_END - KEPT_FIRST);
    ir->fault =
        wf_local(ir, wf_intern(ir, SpvOpTypeArray, 0, WF_WORDS(wf_int_type(ir, 32), length)));
    for (uint32_t word = KEPT_FIRST; word < KEPT_END; word++) {
        wf_store(ir, kept_word(ir, word), wf_uint(ir, 0));
    }
}

wf_id wf_reported_slot(wf_ir *ir, uint32_t resource, wf_id element) {
    const wf_resource *wanted = &ir->resources[resource];
    const weft_kernel_info *linkage = ir->reflection ? &ir->reflection->linkage : NULL;
    uint32_t slot = 0;
    for (size_t n = 0; linkage && n < linkage->resource_count; n++) {
        const weft_resource_info *each = &linkage->resources[n];
        if (each->set == wanted->set && each->binding == wanted->binding) {
            break;
        }
        slot += each->count;
    }
    return element ? wf_binary_by(ir, SpvOpIAdd, element, slot) : wf_uint(ir, slot);
}

void wf_report_unless(wf_ir *ir, const wf_bounds_check *expected) {
    if (!ir->fault || !expected->holds || wf_def(ir, expected->holds)->op == SpvOpConstantTrue) {
        return;
    }
    wf_fault_site site = expected->site;
    wf_id index = expected->index;
    wf_id zero = wf_uint(ir, 0);
    wf_id words[KEPT_END - KEPT_FIRST] = {
        0,   wf_uint(ir, wf_current_line(ir)), expected->slot ? expected->slot : zero, zero, zero,
        zero};
    uint32_t count = wf_part_count(ir, wf_def(ir, index)->type);
    for (uint32_t n = 0; n < wf_min(wf_max(count, 1), 3); n++) {
        split_scalar(ir, count ? wf_extract(ir, index, n) : index, &words[3 + n]);
    }
    site.index_width = (uint8_t)wf_width_of(ir, index);
    words[0] = wf_uint(ir, site.word);

    wf_id earlier = wf_compare(ir, SpvOpINotEqual, wf_load(ir, kept_word(ir, KEPT_FIRST)), zero);
    wf_id keep = wf_binary(ir, SpvOpLogicalOr, earlier, expected->holds);
    for (uint32_t word = KEPT_FIRST; word < KEPT_END; word++) {
        wf_id pointer = kept_word(ir, word);
        wf_store(ir, pointer, wf_select(ir, keep, wf_load(ir, pointer), words[word - KEPT_FIRST]));
    }
}

static void report_fault(wf_ir *ir) {
    wf_id invocation[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        invocation[axis] = wf_global_id(ir, wf_builtin(ir, SpvBuiltInWorkgroupId, axis), axis);
    }
    wf_id record[sizeof(wf_fault) / 4];
    for (uint32_t word = KEPT_FIRST; word < WF_COUNT(record); word++) {
        record[word] =
            word < KEPT_END ? wf_load(ir, kept_word(ir, word)) : invocation[word - KEPT_END];
    }
    wf_id any = wf_compare(ir, SpvOpINotEqual, record[KEPT_FIRST], wf_uint(ir, 0));
    append(ir, WF_LOG_FAULTS, any, record, WF_COUNT(record));
}

bool wf_lower_log(wf_ir *ir) {
    bool changed = ir->report_bounds;
    if (ir->report_bounds) {
        wf_set_cursor(ir, ir->body.first->next);
        start_faults(ir);
        wf_set_cursor(ir, ir->body.last);
        report_fault(ir);
    }
    WF_EACH(inst, ir->body) {
        if (inst->op != WF_OP_PRINT && inst->op != WF_OP_EXPECT) {
            continue;
        }
        wf_set_cursor(ir, inst);
        if (inst->op == WF_OP_PRINT && !ir->for_browser) {
            lower_print(ir, inst);
        } else if (inst->op == WF_OP_EXPECT) {
            wf_id slot = wf_reported_slot(ir, inst->args[1], 0);
            wf_report_unless(ir, &(wf_bounds_check){
                                     inst->args[2], {.word = inst->args[0]}, slot, inst->args[3]});
        }
        wf_unlink(&ir->body, inst);
        changed = true;
    }
    return changed;
}
