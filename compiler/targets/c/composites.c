/* Instructions on whole vectors, matrices, arrays and structs. */
#include "compiler/targets/c/emitter.h"

#include <string.h>

static void copy(wf_c_scalar *to, wf_c_value from) {
    memcpy(to, from.at, from.count * sizeof *to);
}

/* Where the part that the instruction's literals name lies among the scalars of a composite. */
static uint32_t part_start(const wf_emitter *e, uint32_t composite_arg) {
    wf_id type = wf_def(e->ir, e->inst->args[composite_arg])->type;
    uint32_t start = 0;
    for (uint32_t n = composite_arg + 1; n < e->inst->count; n++) {
        start += wf_c_scalars_before(e, type, e->inst->args[n]);
        type = wf_part_type(e->ir, type, e->inst->args[n]);
    }
    return start;
}

static void shuffle(wf_emitter *e, wf_c_value result) {
    wf_c_value a = wf_c_arg(e, 0), b = wf_c_arg(e, 1);
    for (uint32_t n = 0; n < result.count; n++) {
        uint32_t from = e->inst->args[2 + n];
        result.at[n] = from < a.count             ? a.at[from]
                       : from - a.count < b.count ? b.at[from - a.count]
                                                  : a.at[0];
    }
}

/* `chosen` if `index` is `n`, and else `other`. */
static wf_c_scalar pick(wf_emitter *e, wf_c_scalar index, uint32_t n, wf_c_scalar chosen,
                        wf_c_scalar other) {
    return wf_c_let(e, other.type, "%s == %u ? %s : %s", index.text, n, chosen.text, other.text);
}

/* ---- Products ---- */

/* Of `count` scalars of `b` and of `a`, where the latter are `stride` apart. */
static wf_c_scalar strided_dot(wf_emitter *e, const wf_c_scalar *a, uint32_t stride,
                               const wf_c_scalar *b, uint32_t count) {
    wf_c_scalar sum = wf_c_binary(e, "mul", a[0], b[0]);
    for (uint32_t n = 1; n < count; n++) {
        sum = wf_c_multiply_add(e, a[n * stride], b[n], sum);
    }
    return sum;
}

wf_c_scalar wf_c_dot(wf_emitter *e, wf_c_value a, wf_c_value b) {
    return strided_dot(e, a.at, 1, b.at, a.count);
}

/* Matrices are listed by columns. A vector is one row or one column, as `inner` implies. */
static void matrix_product(wf_emitter *e, uint32_t inner, wf_c_value result) {
    wf_c_value a = wf_c_arg(e, 0), b = wf_c_arg(e, 1);
    uint32_t rows = a.count / inner;
    for (uint32_t n = 0; n < result.count; n++) {
        result.at[n] = strided_dot(e, &a.at[n % rows], rows, &b.at[n / rows * inner], inner);
    }
}

/* An operand of an integer dot product as a vector, and if it is of four bytes as a word too. */
typedef struct factor {
    wf_c_value vector;
    wf_c_scalar word;
    bool is_signed;
} factor;

static factor read_factor(wf_emitter *e, wf_id id, bool is_signed) {
    factor f = {wf_c_value_of(e, id), {.type = WF_C_U32}, is_signed};
    if (f.vector.count == 1) {
        f.word = f.vector.at[0];
    } else if (f.vector.count == 4 && f.vector.at[0].type == WF_C_U8) {
        wf_c_bitcast(e, f.vector, (wf_c_value){&f.word, 1});
    }
    return f;
}

static wf_c_scalar integer_dot(wf_emitter *e, const wf_inst *dot, wf_c_scalar sum) {
    const wf_c_type type = sum.type;
    bool a_signed = dot->op != SpvOpUDot && dot->op != SpvOpUDotAccSat;
    bool b_signed = dot->op == SpvOpSDot || dot->op == SpvOpSDotAccSat;
    factor a = read_factor(e, dot->args[0], a_signed), b = read_factor(e, dot->args[1], b_signed);
    if (a.word.text) {
        sum = wf_c_let(e, WF_C_U32, "wf_dot4_%s_%s(%s, %s, %s)", wf_c_name(WF_C_U32, a_signed),
                       wf_c_name(WF_C_U32, b_signed), a.word.text, b.word.text, sum.text);
        return type == WF_C_U32 ? sum : wf_c_convert(e, sum, type, a_signed);
    }
    for (uint32_t n = 0; n < a.vector.count; n++) {
        wf_c_scalar x = wf_c_convert(e, a.vector.at[n], type, a.is_signed);
        sum = wf_c_multiply_add(e, x, wf_c_convert(e, b.vector.at[n], type, b.is_signed), sum);
    }
    return sum;
}

/* The instruction for a dot product of bytes also adds, but no compiler folds a sum into it. */
static bool add_to_dot(wf_emitter *e, wf_c_value result) {
    const wf_inst *dot = e->inst->previous;
    const uint32_t *terms = e->inst->args;
    if (dot->op < SpvOpSDot || dot->op > SpvOpSUDot || result.at[0].type != WF_C_U32 ||
        (terms[0] != dot->id && terms[1] != dot->id)) {
        return false;
    }
    result.at[0] = integer_dot(e, dot, wf_c_scalar_arg(e, terms[0] == dot->id));
    return true;
}

static bool product(wf_emitter *e, wf_c_value result) {
    uint32_t op = e->inst->op;
    switch (op) {
    case SpvOpIAdd:
        return add_to_dot(e, result);
    case SpvOpDot:
    case SpvOpVectorTimesMatrix:
    case SpvOpMatrixTimesVector:
    case SpvOpMatrixTimesMatrix:
        matrix_product(e, wf_part_count(e->ir, wf_def(e->ir, e->inst->args[0])->type), result);
        return true;
    case SpvOpOuterProduct:
        matrix_product(e, 1, result);
        return true;
    case SpvOpSDot:
    case SpvOpUDot:
    case SpvOpSUDot:
        result.at[0] = integer_dot(e, e->inst, wf_c_literal(e, result.at[0].type, 0));
        return true;
    case SpvOpSDotAccSat:
    case SpvOpUDotAccSat:
    case SpvOpSUDotAccSat: {
        bool is_signed = op != SpvOpUDotAccSat;
        wf_c_scalar dot = integer_dot(e, e->inst, wf_c_literal(e, result.at[0].type, 0));
        result.at[0] = wf_c_binary(e, is_signed ? "-addsat" : "addsat", dot, wf_c_scalar_arg(e, 2));
        return true;
    }
    default:
        return false;
    }
}

/* ---- Instructions ---- */

bool wf_c_composite(wf_emitter *e, wf_c_value result) {
    const wf_inst *inst = e->inst;
    switch (inst->op) {
    case SpvOpCompositeConstruct:
        for (uint32_t n = 0, start = 0; n < inst->count; start += wf_c_arg(e, n++).count) {
            copy(&result.at[start], wf_c_arg(e, n));
        }
        return true;
    case SpvOpCompositeExtract:
        copy(result.at, (wf_c_value){&wf_c_arg(e, 0).at[part_start(e, 0)], result.count});
        return true;
    case SpvOpCompositeInsert:
        copy(result.at, wf_c_arg(e, 1));
        copy(&result.at[part_start(e, 1)], wf_c_arg(e, 0));
        return true;
    case SpvOpVectorShuffle:
        shuffle(e, result);
        return true;
    case SpvOpVectorExtractDynamic:
        result.at[0] = wf_c_scalar_arg(e, 0);
        for (uint32_t n = 1; n < wf_c_arg(e, 0).count; n++) {
            result.at[0] = pick(e, wf_c_scalar_arg(e, 1), n, wf_c_arg(e, 0).at[n], result.at[0]);
        }
        return true;
    case SpvOpVectorInsertDynamic:
        for (uint32_t n = 0; n < result.count; n++) {
            result.at[n] =
                pick(e, wf_c_scalar_arg(e, 2), n, wf_c_scalar_arg(e, 1), wf_c_arg(e, 0).at[n]);
        }
        return true;
    case SpvOpTranspose: {
        uint32_t columns = wf_part_count(e->ir, inst->type), rows = result.count / columns;
        for (uint32_t n = 0; n < result.count; n++) {
            result.at[n] = wf_c_arg(e, 0).at[n % rows * columns + n / rows];
        }
        return true;
    }
    case SpvOpAny:
    case SpvOpAll:
        result.at[0] = wf_c_scalar_arg(e, 0);
        for (uint32_t n = 1; n < wf_c_arg(e, 0).count; n++) {
            result.at[0] = wf_c_let(e, WF_C_BOOL, "%s %c %s", result.at[0].text,
                                    inst->op == SpvOpAny ? '|' : '&', wf_c_arg(e, 0).at[n].text);
        }
        return true;
    default:
        return product(e, result);
    }
}
