/* Decodes vector ALU instructions. Each of their many forms comes down to one or two operations of
 * vector_operations.inc, with modifiers on the operands. */
#include "isa/decode.h"
#include "isa/vector.h"

#include <stdlib.h>

/* The place of each is the set of outcomes for which it holds: see OUTCOME(). */
static const char *const conditions[] = {"f_",   "lt_",  "eq_",  "le_",  "gt_",  "lg_",
                                         "ge_",  "o_",   "u_",   "nge_", "nlg_", "ngt_",
                                         "nle_", "neq_", "nlt_", "t_"};

static int find_condition(const char *name) {
    name = strncmp(name, "ne_", 3) == 0 ? "lg_" : name;
    for (size_t i = 0; i < COUNT_OF(conditions); i++) {
        if (strncmp(name, conditions[i], strlen(conditions[i])) == 0) {
            return (int)i;
        }
    }
    return -1;
}

static void prepend_operand(statement *s, operand first) {
    memmove(s->operands + 1, s->operands, s->operand_count++ * sizeof first);
    s->operands[0] = first;
}

/* Rewrites the forms that differ from a plain operation by implicit operands, or by name. */
static void make_plain(statement *s) {
    if (name_starts_with(s, "s_cmp_")) {
        prepend_operand(s, (operand){.kind = OPERAND_SGPR, .index = SCC, .count = 1});
    }
    if (name_starts_with(s, "s_") || name_starts_with(s, "v_s_")) { /* RDNA 4's scalar floats */
        rename_statement(s, "v%s", strstr(s->name, "s_") + 1);
    }
    if (name_starts_with(s, "v_cmpx_") && s->chip->generation > 9) {
        prepend_operand(s, mask_register(s->chip, EXEC));
        rename_statement(s, "v_cmp_%s", s->name + strlen("v_cmpx_"));
    }
    int condition = name_starts_with(s, "v_cmp_") ? find_condition(s->name + strlen("v_cmp_")) : -1;
    if (condition >= 0) {
        s->operands[s->operand_count++] = (operand){.value = (u64)condition};
        rename_statement(s, "v_cmp%s", strrchr(s->name, '_'));
    }
    if (is_named(s, "v_dot4_i32_iu8")) { /* neg_lo tells which factors are signed */
        static const char *const forms[] = {"u32_u8", "i32_i8_u8", "i32_u8_i8", "i32_i8"};
        rename_statement(s, "v_dot4_%s", forms[take_bits(s, "neg_lo", 0) & 3]);
    }
    if (is_named(s, "v_dot2_f32_f16") && s->chip->flushes_half_products) {
        rename_statement(s, "%s_flush", s->name);
    }
}

/* The text has the result, the flags and then the sources. It may leave the last source out: that
 * is VCC if it is a mask, and otherwise the result's register. */
static bool assign_operands(const statement *s, vector_part *part) {
    const vector_operation *operation = part->operation;
    const operand *next = s->operands, *end = next + s->operand_count;
    if (operation->result != type_none) {
        part->result = with_type(*next++, operation->result);
    }
    if (operation->flags != type_none) {
        part->flags = *next++;
    }
    for (size_t i = 0; i < MAX_SOURCES && operation->sources[i] != type_none; i++) {
        value_type type = operation->sources[i];
        operand implicit = type == type_bit ? mask_register(s->chip, VCC) : part->result;
        part->sources[i] = with_type(next < end ? *next++ : implicit, type);
    }
    return next == end;
}

static bool decode_operation(statement *s, vector_part *part) {
    part->operation = find_vector_operation(s->name);
    if (part->operation && take_flag(s, "clamp")) {
        part->clamp = is_float(part->operation->result);
        if (!part->clamp) {
            rename_statement(s, "%s_clamp", s->name);
            part->operation = find_vector_operation(s->name);
        }
    }
    if (!part->operation) {
        return false;
    }
    part->scale = take_text(s, "div") ? 0.5F : (float)take_number(s, "mul", 0);
    return assign_operands(s, part);
}

static void select_half(operand *target, bool high) {
    target->shift = high ? 16 : 0;
    target->bits = 16;
}

/* CDNA's 16-bit instructions clear the other half of the register, but for those of three sources.
 * RDNA's keep it. op_sel has a bit for each source, and then one for the result. */
static void select_halves(statement *s, vector_part *part) {
    unsigned high = take_bits(s, "op_sel", 0), count = 0;
    for (; count < MAX_SOURCES && part->sources[count].type != type_none; count++) {
        if (high >> count & 1 || part->sources[count].shift) {
            select_half(&part->sources[count], true);
        }
    }
    operand *result = &part->result;
    bool to_high = high >> count & 1 || result->shift || is_named(s, "v_fma_mixhi_f16");
    bool keeps = s->chip->generation > 9 || count == MAX_SOURCES || to_high;
    if (result->type != type_none && bits_of_type(result->type) == 16 && keeps) {
        select_half(result, to_high);
        result->padding = PAD_PRESERVE;
    }
}

/* The sources of v_fma_mix that op_sel_hi marks are halves. */
static void widen_sources(statement *s, vector_part *part) {
    unsigned halves = take_bits(s, "op_sel_hi", 0);
    for (size_t i = 0; i < MAX_SOURCES; i++) {
        operand *source = &part->sources[i];
        source->widen = halves >> i & 1 && s->operands[i + 1].kind != OPERAND_REAL;
    }
}

/* SDWA, "sub-dword addressing", selects with BYTE_0 to BYTE_3, WORD_0, WORD_1 or DWORD. */
static void select_field(const char *selector, operand *target) {
    if (selector) {
        target->bits = selector[0] == 'B' ? 8 : selector[0] == 'W' ? 16 : 0;
        target->shift = (uint8_t)(target->bits * (selector[strlen(selector) - 1] - '0'));
    }
}

static void select_fields(statement *s, vector_part *part) {
    select_field(take_text(s, "src0_sel"), &part->sources[0]);
    select_field(take_text(s, "src1_sel"), &part->sources[1]);
    select_field(take_text(s, "dst_sel"), &part->result);
    const char *unused = take_text(s, "dst_unused");
    if (unused) {
        part->result.padding = strcmp(unused, "UNUSED_PAD") == 0    ? PAD_ZEROS
                               : strcmp(unused, "UNUSED_SEXT") == 0 ? PAD_SIGN
                                                                    : PAD_PRESERVE;
    }
}

static void mark_modified(vector_part *part) {
    for (operand *each = part->sources; each < part->sources + MAX_SOURCES; each++) {
        each->modified = each->bits || each->widen || each->absolute || each->negate;
    }
}

static bool decode_part(statement *s, vector_part *part) {
    make_plain(s);
    if (!decode_operation(s, part)) {
        return false;
    }
    select_halves(s, part);
    select_fields(s, part);
    if (name_starts_with(s, "v_fma_mix")) {
        widen_sources(s, part);
    }
    mark_modified(part);
    return true;
}

/* The elements of a packed operand are the halves of a register, or two registers. */
static void select_element(operand *target, bool second) {
    if (bits_of_type(target->type) == 16) {
        select_half(target, second);
    } else {
        target->index += second;
        target->count = 1;
        target->value >>= second ? 32 : 0;
    }
}

/* v_pk_NAME is v_NAME twice. op_sel picks the sources' elements for the first, and op_sel_hi for
 * the second. v_pk_mov_b32 takes one element from each source. */
static bool decode_packed(statement *s, vector_part parts[2]) {
    unsigned second[] = {take_bits(s, "op_sel", 0), take_bits(s, "op_sel_hi", 7)};
    unsigned negated[] = {take_bits(s, "neg_lo", 0), take_bits(s, "neg_hi", 0)};
    rename_statement(s, "v_%s", s->name + strlen("v_pk_"));
    respell(s->name);
    bool moves = is_named(s, "v_mov_b32");
    s->operand_count -= moves;
    if (!decode_operation(s, &parts[0])) {
        return false;
    }
    parts[1] = parts[0];
    if (moves) {
        parts[1].sources[0] = with_type(s->operands[2], type_u32);
        second[1] = second[0] >> 1;
    }
    for (size_t element = 0; element < 2; element++) {
        vector_part *part = &parts[element];
        for (size_t i = 0; i < MAX_SOURCES; i++) {
            select_element(&part->sources[i], second[element] >> i & 1);
            part->sources[i].negate = negated[element] >> i & 1;
        }
        select_element(&part->result, element);
        part->result.padding = PAD_PRESERVE;
        mark_modified(part);
    }
    return true;
}

bool decode_vector(statement *s, instruction *in) {
    vector_part *parts = in->vector.parts;
    if (name_starts_with(s, "v_pk_")) {
        in->execute = execute_vector_pair;
        return decode_packed(s, parts);
    }
    if (!decode_part(s, parts)) {
        return false;
    }
    in->vector.dpp = decode_dpp(s);
    in->execute = in->vector.dpp ? execute_vector_with_dpp : execute_vector;
    return !in->vector.dpp || bits_of_type(parts->sources[0].type) < 64;
}

bool decode_dual(statement *first, statement *second, instruction *in) {
    in->execute = execute_vector_pair;
    return decode_part(first, &in->vector.parts[0]) && decode_part(second, &in->vector.parts[1]);
}
