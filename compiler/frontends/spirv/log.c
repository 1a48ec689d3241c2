/* Code that writes to the log. */
#include "compiler/frontends/spirv/reader.h"

#include <stddef.h>

/* The words of a wf_fault that an invocation keeps in an array until it ends. */
enum { KEPT_FIRST = offsetof(wf_fault, site) / 4, KEPT_END = offsetof(wf_fault, invocation) / 4 };

static wf_id log_word(wf_reader *reader, uint32_t word, wf_id index, wf_id guard) {
    wf_ir *ir = reader->ir;
    wf_place place = {SpvStorageClassStorageBuffer, wf_int_type(ir, 32), reader->log,
                      .offset = 4 * word,           .guard = guard,      .term_count = index != 0};
    wf_inst *inst = wf_create_place(ir, &place, &(wf_term){index, 4, 0});
    inst->flags = WF_IN_RANGE;
    return wf_insert(ir, inst);
}

static wf_id count_up(wf_reader *reader, uint32_t word, uint32_t amount, wf_id guard) {
    wf_ir *ir = reader->ir;
    wf_id scope = wf_uint(ir, ir->vulkan_memory_model ? SpvScopeQueueFamily : SpvScopeDevice);
    wf_id counter = log_word(reader, word, 0, guard);
    return wf_build(ir, SpvOpAtomicIAdd, wf_int_type(ir, 32), counter, scope, wf_uint(ir, 0),
                    wf_uint(ir, amount));
}

/* Sets the length itself. Once a list is full its count stands still, so that it cannot wrap. */
static void append(wf_reader *reader, wf_log_list list, wf_id condition, wf_id *words,
                   uint32_t length) {
    wf_ir *ir = reader->ir;
    wf_id taken = count_up(reader, WF_LOG_TAKEN(list), 0, condition);
    wf_id open = wf_compare(ir, SpvOpULessThan, taken, wf_uint(ir, WF_LOG_CAPACITY(list)));
    open = wf_both(ir, condition, open);
    wf_id at = count_up(reader, WF_LOG_TAKEN(list), length, open);
    wf_id end = wf_binary_by(ir, SpvOpIAdd, at, length);
    wf_id fits = wf_compare(ir, SpvOpULessThanEqual, end, wf_uint(ir, WF_LOG_CAPACITY(list)));
    fits = wf_both(ir, open, fits);
    words[0] = wf_uint(ir, length);
    for (uint32_t n = 0; n < length; n++) {
        wf_store(ir, log_word(reader, WF_LOG_START(list) + n, at, fits), words[n]);
    }
    wf_id dropped = wf_build(ir, SpvOpLogicalNot, wf_bool_type(ir), fits);
    count_up(reader, WF_LOG_DROPPED(list), 1, wf_both(ir, condition, dropped));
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

static uint32_t describe_value(wf_reader *reader, uint32_t id, wf_id *words) {
    wf_ir *ir = reader->ir;
    wf_id value = wf_read_value(reader, id);
    const wf_inst *type = wf_type_of(ir, value);
    bool vector = type->op == SpvOpTypeVector;
    uint32_t op = vector ? wf_def(ir, type->args[0])->op : type->op;
    if (op != SpvOpTypeInt && op != SpvOpTypeFloat && op != SpvOpTypeBool) {
        wf_ir_refuse(ir, "debugPrintfEXT takes only scalars and vectors");
    }
    uint32_t declared = reader->entries[id].type;
    uint32_t width = wf_scalar_width(ir, type->id);
    wf_log_value kind = {
        .count = (uint8_t)(vector ? type->args[1] : 1),
        .width = (uint8_t)(op == SpvOpTypeFloat ? wf_max(width, 32) : width),
        .real = op == SpvOpTypeFloat,
        .is_signed = op == SpvOpTypeInt &&
                     wf_is_signed(reader, wf_opcode(wf_words(reader, declared)) == SpvOpTypeVector
                                              ? wf_words(reader, declared)[2]
                                              : declared)};
    uint32_t length = 0;
    words[length++] = wf_uint(ir, kind.word);
    for (uint32_t n = 0; n < kind.count; n++) {
        length += split_scalar(ir, vector ? wf_extract(ir, value, n) : value, words + length);
    }
    return length;
}

void wf_read_print(wf_reader *reader, const uint32_t *words) {
    enum { FORMAT = 5, MAX_VALUE_WORDS = 9 };
    wf_ir *ir = reader->ir;
    /* The validator takes any ids for the operands of a non-semantic instruction. */
    for (uint32_t n = FORMAT; n < wf_max(wf_length(words), FORMAT + 1); n++) {
        const wf_entry *entry = n < wf_length(words) ? &reader->entries[words[n]] : NULL;
        if (!entry || (n == FORMAT ? wf_opcode(entry->words) != SpvOpString : !entry->type)) {
            wf_ir_fail(ir, WEFT_ERROR_INVALID, "debugPrintfEXT takes a string and then values");
        }
    }
    wf_id *record = wf_ir_alloc(ir, (size_t)wf_length(words) * MAX_VALUE_WORDS, sizeof *record);
    uint32_t length = 1;
    record[length++] = wf_uint(ir, (uint32_t)(wf_words(reader, words[FORMAT]) - reader->words));
    for (uint32_t n = FORMAT + 1; n < wf_length(words); n++) {
        length += describe_value(reader, words[n], record + length);
    }
    append(reader, WF_LOG_MESSAGES, 0, record, length);
}

/* ---- Faults ---- */

static wf_id kept_word(wf_ir *ir, uint32_t word) {
    wf_id type = wf_pointer_type(ir, SpvStorageClassFunction, wf_int_type(ir, 32));
    return wf_build(ir, SpvOpAccessChain, type, ir->fault, wf_uint(ir, word - KEPT_FIRST));
}

void wf_start_faults(wf_ir *ir) {
    wf_id length = wf_uint(ir, KEPT_END - KEPT_FIRST);
    ir->fault =
        wf_local(ir, wf_intern(ir, SpvOpTypeArray, 0, WF_WORDS(wf_int_type(ir, 32), length)));
    for (uint32_t word = KEPT_FIRST; word < KEPT_END; word++) {
        wf_store(ir, kept_word(ir, word), wf_uint(ir, 0));
    }
}

void wf_expect(wf_ir *ir, const wf_expectation *expected) {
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

void wf_report_fault(wf_reader *reader, const wf_id invocation[3]) {
    wf_ir *ir = reader->ir;
    wf_id record[sizeof(wf_fault) / 4];
    for (uint32_t word = KEPT_FIRST; word < WF_COUNT(record); word++) {
        record[word] =
            word < KEPT_END ? wf_load(ir, kept_word(ir, word)) : invocation[word - KEPT_END];
    }
    wf_id any = wf_compare(ir, SpvOpINotEqual, record[KEPT_FIRST], wf_uint(ir, 0));
    append(reader, WF_LOG_FAULTS, any, record, WF_COUNT(record));
}
