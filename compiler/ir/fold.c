/* Constant folding, for specialization constants and for removing branches, and a few algebraic
 * identities. Float arithmetic is never folded, because it must round as the device does. */
#include "compiler/ir/build.h"
#include "compiler/ir/opcodes.h"

#include <math.h>
#include <string.h>

#define MAX_LOOK_BACK 16      /* composites that an extraction looks through */
#define MAX_FOLDED_PARTS 4096 /* of a constant that an insertion copies */

/* ---- Floats ---- */

static uint64_t half_bits(double value) {
    uint64_t sign = signbit(value) ? 0x8000 : 0;
    double magnitude = fabs(value);
    if (!isfinite(value)) {
        return sign | (isnan(value) ? 0x7e00 : 0x7c00);
    }
    int exponent = magnitude < 0x1p-14 ? -14 : ilogb(magnitude);
    /* The leading bit of the significand, or its carry, adds itself to the exponent. */
    uint64_t significand = (uint64_t)nearbyint(ldexp(magnitude, 10 - exponent));
    return sign | wf_min(((uint64_t)(exponent + 14) << 10) + significand, 0x7c00);
}

static double half_value(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023);
    double magnitude = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31) {
        magnitude = fraction != 0 ? NAN : INFINITY;
    }
    return bits & 0x8000 ? -magnitude : magnitude;
}

typedef union number {
    double f64;
    uint64_t u64;
    float f32;
    uint32_t u32;
} number;

uint64_t wf_float_bits(double value, uint32_t width) {
    if (width == 16) {
        return half_bits(value);
    }
    return width == 32 ? (number){.f32 = (float)value}.u32 : (number){.f64 = value}.u64;
}

double wf_float_value(uint64_t bits, uint32_t width) {
    if (width == 16) {
        return half_value(bits);
    }
    return width == 32 ? (number){.u32 = (uint32_t)bits}.f32 : (number){.u64 = bits}.f64;
}

/* ---- Scalars ---- */

/* What SPIR-V leaves undefined gives zero. */
static uint64_t divide_signed(uint32_t op, int64_t a, int64_t b) {
    if (b == 0 || b == -1) {
        return op == SpvOpSDiv && b ? 0 - (uint64_t)a : 0;
    }
    if (op == SpvOpSDiv) {
        return (uint64_t)(a / b);
    }
    int64_t remainder = a % b;
    bool floors = op == SpvOpSMod && remainder && (remainder < 0) != (b < 0);
    return (uint64_t)(floors ? remainder + b : remainder);
}

#define RESULT(name, value)                                                                        \
    case SpvOp##name:                                                                              \
        *result = (uint64_t)(value);                                                               \
        return true

bool wf_evaluate_integer(uint32_t op, uint64_t a, uint64_t b, uint32_t width, uint64_t *result) {
    int64_t x = wf_sign_extend(a, width);
    int64_t y = wf_sign_extend(b, width);
    uint32_t shift = (uint32_t)(b & (width - 1));
    switch (op) {
    case SpvOpBitcast:
        RESULT(UConvert, a);
        RESULT(SConvert, x);
        RESULT(SNegate, 0 - a);
        RESULT(IAdd, a + b);
        RESULT(ISub, a - b);
        RESULT(IMul, (a) * (b));
        RESULT(UDiv, b ? a / b : 0);
        RESULT(UMod, b ? a % b : 0);
    case SpvOpSRem:
    case SpvOpSMod:
        RESULT(SDiv, divide_signed(op, x, y));
        RESULT(ShiftLeftLogical, a << shift);
        RESULT(ShiftRightLogical, a >> shift);
        RESULT(ShiftRightArithmetic, x >> shift);
    case SpvOpLogicalNot:
        RESULT(Not, ~a);
    case SpvOpLogicalOr:
        RESULT(BitwiseOr, a | b);
    case SpvOpLogicalAnd:
        RESULT(BitwiseAnd, (a) & (b));
        RESULT(BitwiseXor, a ^ b);
    case SpvOpLogicalEqual:
        RESULT(IEqual, a == b);
    case SpvOpLogicalNotEqual:
        RESULT(INotEqual, a != b);
        RESULT(ULessThan, a < b);
        RESULT(ULessThanEqual, a <= b);
        RESULT(UGreaterThan, a > b);
        RESULT(UGreaterThanEqual, a >= b);
        RESULT(SLessThan, x < y);
        RESULT(SLessThanEqual, x <= y);
        RESULT(SGreaterThan, x > y);
        RESULT(SGreaterThanEqual, x >= y);
    default:
        return false;
    }
}

static uint64_t convert(const wf_ir *ir, double value, uint32_t width) {
    uint64_t bits = wf_float_bits(value, width);
    bool toward_zero = ir->float_controls.round_zero & width;
    return bits - (toward_zero && fabs(wf_float_value(bits, width)) > fabs(value));
}

static uint64_t quantize(double value) {
    double half = half_value(half_bits(value));
    return wf_float_bits(fabs(half) < 0x1p-14 ? copysign(0, half) : half, 32);
}

static bool evaluate_float(const wf_ir *ir, const wf_inst *inst, double x, double y,
                           uint64_t *result) {
    switch (inst->op) {
        RESULT(FConvert, convert(ir, x, wf_scalar_width(ir, inst->type)));
        RESULT(QuantizeToF16, quantize(x));
        RESULT(FOrdEqual, x == y);
        RESULT(FOrdNotEqual, islessgreater(x, y));
        RESULT(FUnordNotEqual, x != y);
        RESULT(FOrdLessThan, x < y);
        RESULT(FOrdLessThanEqual, x <= y);
        RESULT(FOrdGreaterThan, x > y);
        RESULT(FOrdGreaterThanEqual, x >= y);
    default:
        return false;
    }
}

/* ---- Constants ---- */

static wf_id constant_part(wf_ir *ir, wf_id constant, uint32_t n) {
    const wf_inst *inst = wf_def(ir, constant);
    if (inst->op == SpvOpConstantComposite) {
        return inst->args[n < inst->count ? n : 0];
    }
    return inst->op == SpvOpConstantNull ? wf_zero(ir, wf_part_type(ir, inst->type, n)) : constant;
}

static wf_id fold_component(wf_ir *ir, const wf_inst *inst, uint32_t n) {
    wf_id a = constant_part(ir, inst->args[0], n);
    if (inst->op == SpvOpSelect) {
        return constant_part(ir, inst->args[wf_constant_bits(ir, a) ? 1 : 2], n);
    }
    uint32_t width = wf_width_of(ir, a);
    uint64_t x = wf_constant_bits(ir, a);
    uint64_t y = wf_constant_bits(ir, constant_part(ir, inst->args[inst->count - 1], n));
    uint64_t bits;
    bool known =
        wf_type_of(ir, a)->op == SpvOpTypeFloat && inst->op != SpvOpBitcast
            ? evaluate_float(ir, inst, wf_float_value(x, width), wf_float_value(y, width), &bits)
            : wf_evaluate_integer(inst->op, x, y, width, &bits);
    return known ? wf_constant(ir, wf_scalar_type(ir, inst->type), bits) : 0;
}

static wf_id fold_componentwise(wf_ir *ir, const wf_inst *inst) {
    uint32_t op = wf_def(ir, inst->type)->op;
    uint32_t count = wf_part_count(ir, inst->type);
    const wf_inst *operand = wf_type_of(ir, inst->args[0]);
    if ((op != SpvOpTypeVector && op != SpvOpTypeInt && op != SpvOpTypeFloat &&
         op != SpvOpTypeBool) ||
        operand->op == SpvOpTypeMatrix || wf_part_count(ir, operand->id) != count ||
        inst->flags & (WF_ROUND_EVEN | WF_ROUND_ZERO) || wf_is_bfloat(ir, inst->type) ||
        wf_is_bfloat(ir, operand->id)) {
        return 0;
    }
    wf_id parts[4];
    for (uint32_t n = 0; n < wf_max(count, 1); n++) {
        parts[n] = fold_component(ir, inst, n);
        if (!parts[n]) {
            return 0;
        }
    }
    return count ? wf_intern(ir, SpvOpConstantComposite, inst->type, count, parts) : parts[0];
}

static wf_id insert_constant(wf_ir *ir, wf_id whole, wf_id part, const uint32_t *path,
                             uint32_t depth) {
    if (!depth) {
        return part;
    }
    wf_id type = wf_def(ir, whole)->type;
    uint32_t count = wf_part_count(ir, type);
    if (*path >= count || count > MAX_FOLDED_PARTS) {
        return 0;
    }
    wf_id *parts = wf_ir_alloc(ir, count, sizeof *parts);
    for (uint32_t n = 0; n < count; n++) {
        parts[n] = constant_part(ir, whole, n);
    }
    parts[*path] = insert_constant(ir, parts[*path], part, path + 1, depth - 1);
    return parts[*path] ? wf_intern(ir, SpvOpConstantComposite, type, count, parts) : 0;
}

/* Turns a shuffle's component into one of its operands and a component of that. */
static wf_id shuffle_source(const wf_ir *ir, const wf_inst *shuffle, uint32_t *component) {
    uint32_t first_count = wf_part_count(ir, wf_def(ir, shuffle->args[0])->type);
    uint32_t index = shuffle->args[2 + *component];
    index = index == UINT32_MAX ? 0 : index;
    *component = index < first_count ? index : index - first_count;
    return shuffle->args[index >= first_count];
}

static wf_id fold_constants(wf_ir *ir, const wf_inst *inst) {
    wf_id parts[4];
    uint32_t count = 0;
    switch (inst->op) {
    case SpvOpCompositeInsert:
        return insert_constant(ir, inst->args[1], inst->args[0], inst->args + 2, inst->count - 2);
    case SpvOpVectorShuffle:
        for (; count < inst->count - 2; count++) {
            uint32_t component = count;
            wf_id source = shuffle_source(ir, inst, &component);
            parts[count] = constant_part(ir, source, component);
        }
        return wf_intern(ir, SpvOpConstantComposite, inst->type, count, parts);
    case SpvOpCompositeConstruct:
        if (inst->count < wf_part_count(ir, inst->type)) {
            return 0; /* a vector made of vectors */
        }
        return wf_intern(ir, SpvOpConstantComposite, inst->type, inst->count, inst->args);
    case WF_OP_GLSL:
        if (inst->args[0] != GLSLstd450UMin || wf_def(ir, inst->type)->op != SpvOpTypeInt) {
            return 0;
        }
        return inst
            ->args[1 + (wf_constant_bits(ir, inst->args[2]) < wf_constant_bits(ir, inst->args[1]))];
    default:
        return wf_arg_is_id(inst, 0) && wf_arg_is_id(inst, inst->count - 1)
                   ? fold_componentwise(ir, inst)
                   : 0;
    }
}

/* ---- Identities ---- */

static bool is_scalar_constant(const wf_ir *ir, wf_id value, uint64_t bits) {
    uint32_t op = wf_def(ir, value)->op;
    return (op == SpvOpConstant || op == SpvOpConstantTrue || op == SpvOpConstantFalse) &&
           wf_constant_bits(ir, value) == bits;
}

/* Finds the operand of an OpCompositeConstruct that holds part `*n`. It sets `*n` to the part's
 * index within that operand, or to UINT32_MAX if the operand is the part itself. */
static wf_id construct_source(const wf_ir *ir, const wf_inst *construct, uint32_t *n) {
    bool vector = wf_def(ir, construct->type)->op == SpvOpTypeVector;
    uint32_t operand = vector ? 0 : (uint32_t)wf_min(*n, construct->count - 1);
    for (; vector; operand++) {
        uint32_t count = wf_part_count(ir, wf_def(ir, construct->args[operand])->type);
        if (*n < count) {
            return construct->args[operand];
        }
        if (*n == 0) {
            break;
        }
        *n -= (uint32_t)wf_max(count, 1);
    }
    *n = UINT32_MAX;
    return construct->args[operand];
}

/* Moves an extraction back through the instructions that made its composite. */
static wf_id fold_extract(wf_ir *ir, wf_inst *inst) {
    for (uint32_t step = 0; inst->count > 1 && step < MAX_LOOK_BACK + inst->count; step++) {
        const wf_inst *source = wf_def(ir, inst->args[0]);
        uint32_t *index = &inst->args[1];
        if (wf_is_constant(ir, source->id)) {
            inst->args[0] = constant_part(ir, source->id, *index);
            *index = UINT32_MAX;
        } else if (source->op == SpvOpCompositeConstruct) {
            inst->args[0] = construct_source(ir, source, index);
        } else if (source->op == SpvOpVectorShuffle) {
            inst->args[0] = shuffle_source(ir, source, index);
        } else if (source->op == SpvOpCompositeInsert && source->args[2] != *index) {
            inst->args[0] = source->args[1];
        } else if (source->op == SpvOpCompositeInsert && source->count == 3) {
            inst->args[0] = source->args[0];
            *index = UINT32_MAX;
        } else {
            break;
        }
        if (*index == UINT32_MAX) {
            inst->count--;
            memmove(index, index + 1, (inst->count - 1) * sizeof *index);
        }
    }
    return inst->count == 1 ? inst->args[0] : 0;
}

static wf_id fold_phi(const wf_inst *phi) {
    wf_id only = 0;
    for (uint32_t n = 0; n < phi->count; n += 2) {
        if (phi->args[n] != phi->id && phi->args[n] != only) {
            if (only) {
                return 0;
            }
            only = phi->args[n];
        }
    }
    return only;
}

/* Moves a place's constant indices into its offset, except for those that a bounds check or a
 * report must still see. */
static void fold_place(const wf_ir *ir, wf_inst *place) {
    uint32_t kept = WF_PLACE_TERMS;
    for (uint32_t n = 0; WF_PLACE_TERMS + n * WF_TERM_WORDS < place->count; n++) {
        wf_term term = wf_place_term(place, n);
        uint64_t index = wf_is_constant(ir, term.index) ? wf_constant_bits(ir, term.index) : ~0ULL;
        uint64_t offset = place->args[WF_PLACE_OFFSET] + index * term.stride;
        if (index < (term.length ? term.length : INT32_MAX) && offset < INT32_MAX &&
            !ir->report_bounds) {
            place->args[WF_PLACE_OFFSET] = (uint32_t)offset;
        } else {
            place->args[kept++] = term.index;
            place->args[kept++] = term.stride;
            place->args[kept++] = term.length;
        }
    }
    place->count = kept;
    if (place->args[WF_PLACE_GUARD] && is_scalar_constant(ir, place->args[WF_PLACE_GUARD], 1)) {
        place->args[WF_PLACE_GUARD] = 0;
    }
}

/* Folds a commutative operation with one constant operand. With `unit`, such as 1 for a product,
 * the result is the other operand. With `absorbing`, such as 0, it is that constant. */
static wf_id fold_commutative(const wf_ir *ir, const wf_inst *inst, uint64_t unit,
                              uint64_t absorbing) {
    for (uint32_t n = 0; n < 2; n++) {
        if (is_scalar_constant(ir, inst->args[n], unit)) {
            return inst->args[1 - n];
        }
        if (is_scalar_constant(ir, inst->args[n], absorbing)) {
            return inst->args[n];
        }
    }
    return 0;
}

static wf_id fold_identity(wf_ir *ir, wf_inst *inst) {
    const uint32_t *args = inst->args;
    switch (inst->op) {
    case SpvOpBitcast:
    case SpvOpUConvert:
    case SpvOpSConvert:
        return wf_def(ir, args[0])->type == inst->type ? args[0] : 0;
    case SpvOpIAdd:
        return fold_commutative(ir, inst, 0, 0);
    case SpvOpIMul:
    case SpvOpLogicalAnd:
        return fold_commutative(ir, inst, 1, 0);
    case SpvOpLogicalOr:
        return fold_commutative(ir, inst, 0, 1);
    case SpvOpISub:
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
        return is_scalar_constant(ir, args[1], 0) ? args[0] : 0;
    case WF_OP_GLSL:
        return args[0] == GLSLstd450UMin && is_scalar_constant(ir, args[2], 0) ? args[2] : 0;
    case SpvOpUDiv:
        return is_scalar_constant(ir, args[1], 1) ? args[0] : 0;
    case SpvOpSelect:
        if (is_scalar_constant(ir, args[0], 0)) {
            return args[2];
        }
        return args[1] == args[2] || is_scalar_constant(ir, args[0], 1) ? args[1] : 0;
    default:
        return 0;
    }
}

wf_id wf_fold(wf_ir *ir, wf_inst *inst) {
    switch (inst->op) {
    case SpvOpPhi:
        return fold_phi(inst);
    case SpvOpCompositeExtract:
        return fold_extract(ir, inst);
    case WF_OP_PLACE:
        fold_place(ir, inst);
        return 0;
    default:
        break;
    }
    if (wf_kind_of(inst->op) != WF_KIND_PURE || !inst->count) {
        return 0;
    }
    wf_id same = fold_identity(ir, inst);
    if (same) {
        return same;
    }
    for (uint32_t n = 0; n < inst->count; n++) {
        if (wf_arg_is_id(inst, n) && !wf_is_constant(ir, inst->args[n])) {
            return 0;
        }
    }
    return fold_constants(ir, inst);
}
