/* The built-in functions that only compute. */
#include "compiler/frontends/wgsl/unit.h"

#include <math.h>

/* A function is made in the first of these ways that it has and that applies:
 *
 *   `ops`      an instruction, where some argument is no constant
 *   `formula`  an expression in WGSL of the arguments a, b, c and d
 *   the rest   code in C, of which those on numbers apply to each component of a constant
 *
 * `parameters` has a letter for each. T is a scalar or a vector with one of the `kinds`, and is the
 * same for all; V is such a vector, and M a matrix; S is T or its scalar; B is a bool or has one
 * for each component; I has an i32 for each; u is a u32. In a formula, T is that type, and I, U and
 * H have its shape with i32, u32 and f16. F and M are the results of frexp and modf. */
typedef struct function {
    const char *name, *parameters;
    uint32_t kinds;
    uint32_t ops[3]; /* for floats, signed and unsigned integers */
    const char *formula;
    double (*of_real)(double);
    double (*of_reals)(double, double);
    uint32_t (*of_bits)(uint32_t bits, bool is_signed);
    wf_wgsl_value (*of_values)(wf_wgsl_unit *u, const wf_wgsl_value *arguments);
    uint32_t count;                                    /* of T's components, where that is fixed */
    enum { SAME, SCALAR, WORD, HALVES, FREXP } result; /* of the instruction */
} function;

enum {
    FLOATS = WF_WGSL_FLOATS,
    NARROW = WF_WGSL_FLOATS & ~(1 << WF_WGSL_F64),
    CONCRETE = WF_WGSL_FLOATS & ~WF_WGSL_ABSTRACT,
    NUMBERS = WF_WGSL_NUMBERS,
    F32 = 1 << WF_WGSL_F32,
    I32 = 1 << WF_WGSL_I32,
    U32 = 1 << WF_WGSL_U32,
    WORDS = I32 | U32,
};

/* ---- Functions in C ---- */

static double fraction_of(double x) {
    int exponent;
    return frexp(x, &exponent);
}

static double exponent_of(double x) {
    return x != 0 ? logb(x) + 1 : 0;
}

static uint32_t count_ones(uint32_t bits, bool is_signed) {
    (void)is_signed;
    return (uint32_t)__builtin_popcount(bits);
}

static uint32_t reverse(uint32_t bits, bool is_signed) {
    (void)is_signed;
    uint32_t reversed = 0;
    for (uint32_t n = 0; n < 32; n++) {
        reversed |= (bits >> n & 1) << (31 - n);
    }
    return reversed;
}

static uint32_t first_leading(uint32_t bits, bool is_signed) {
    bits = is_signed && bits >> 31 ? ~bits : bits;
    return bits ? 31 - (uint32_t)__builtin_clz(bits) : UINT32_MAX;
}

static wf_wgsl_value select_of(wf_wgsl_unit *u, const wf_wgsl_value *arguments) {
    return wf_wgsl_select(u, arguments[0], arguments[1], arguments[2]);
}

static wf_wgsl_value dot_of(wf_wgsl_unit *u, const wf_wgsl_value *arguments) {
    return wf_wgsl_dot(u, arguments[0], arguments[1]);
}

static wf_wgsl_value square_of(wf_wgsl_unit *u, const wf_wgsl_value *a) {
    return a->type->count ? wf_wgsl_dot(u, *a, *a) : wf_wgsl_binary(u, "*", *a, *a);
}

static wf_wgsl_value any_of(wf_wgsl_unit *u, const wf_wgsl_value *arguments) {
    wf_wgsl_value any = wf_wgsl_extract(u, *arguments, 0);
    for (uint32_t n = 1; n < arguments->type->count; n++) {
        any = wf_wgsl_binary(u, "|", any, wf_wgsl_extract(u, *arguments, n));
    }
    return any;
}

static wf_wgsl_value transpose_of(wf_wgsl_unit *u, const wf_wgsl_value *matrix) {
    wf_wgsl_type *row = wf_wgsl_vector(u, matrix->type->leaf, matrix->type->count);
    uint32_t count = matrix->type->element->count;
    wf_wgsl_value rows[4], parts[4];
    for (uint32_t y = 0; y < count; y++) {
        for (uint32_t x = 0; x < row->count; x++) {
            parts[x] = wf_wgsl_extract(u, wf_wgsl_extract(u, *matrix, x), y);
        }
        rows[y] = wf_wgsl_compose(u, row, parts);
    }
    return wf_wgsl_compose(u, wf_wgsl_matrix(u, row, count), rows);
}

/* The determinant of the columns from `column` on, in the set of `rows`. */
static wf_wgsl_value minor_of(wf_wgsl_unit *u, wf_wgsl_value matrix, uint32_t column,
                              uint32_t rows) {
    wf_wgsl_value sum = {0};
    for (uint32_t row = 0, taken = 0; row < matrix.type->count; row++) {
        if (rows >> row & 1) {
            wf_wgsl_value term = wf_wgsl_extract(u, wf_wgsl_extract(u, matrix, column), row);
            if (column + 1 < matrix.type->count) {
                term = wf_wgsl_binary(u, "*", term,
                                      minor_of(u, matrix, column + 1, rows & ~(1U << row)));
            }
            sum = taken ? wf_wgsl_binary(u, taken % 2 ? "-" : "+", sum, term) : term;
            taken++;
        }
    }
    return sum;
}

static wf_wgsl_value determinant_of(wf_wgsl_unit *u, const wf_wgsl_value *matrix) {
    if (matrix->type->count != matrix->type->element->count) {
        wf_wgsl_fail(u, "only a square matrix has a determinant");
    }
    return minor_of(u, *matrix, 0, UINT32_MAX);
}

/* ---- The table ---- */

#define GLSL(name) (WF_OP_GLSL + GLSLstd450##name)
#define REAL(name, kinds, op, host)                                                                \
    { name, "T", kinds, {GLSL(op)}, .of_real = (host) }

static const function functions[] = {
    {"select", "TTB", WF_WGSL_SCALARS, .of_values = select_of},
    {"min", "TT", NUMBERS, {GLSL(FMin), GLSL(SMin), GLSL(UMin)}, .formula = "select(a, b, b < a)"},
    {"max", "TT", NUMBERS, {GLSL(FMax), GLSL(SMax), GLSL(UMax)}, .formula = "select(a, b, a < b)"},
    {"clamp", "TTT", NUMBERS, .formula = "min(max(a, b), c)"},
    {"saturate", "T", FLOATS, .formula = "clamp(a, T(0), T(1))"},
    {"abs", "T", NUMBERS, {GLSL(FAbs), GLSL(SAbs)}, .formula = "select(a, 0 - a, a <= T(0))"},
    /* What takes the place of SAbs, whose result NVIDIA's compilers hold never to be negative. */
    {"", "T", I32, .formula = "a * ((a >> U(31)) | T(1))"},
    {"sign",
     "T",
     FLOATS | WF_WGSL_SIGNED,
     {GLSL(FSign), GLSL(SSign)},
     .formula = "T(a > T(0)) - T(a < T(0))"},
    {"any", "T", WF_WGSL_BOOLS, .of_values = any_of},
    {"all", "T", WF_WGSL_BOOLS, .formula = "!any(!a)"},

    REAL("floor", FLOATS, Floor, floor),
    REAL("ceil", FLOATS, Ceil, ceil),
    REAL("trunc", FLOATS, Trunc, trunc),
    REAL("round", FLOATS, RoundEven, nearbyint),
    REAL("sqrt", FLOATS, Sqrt, sqrt),
    REAL("sin", NARROW, Sin, sin),
    REAL("cos", NARROW, Cos, cos),
    REAL("tan", NARROW, Tan, tan),
    REAL("asin", NARROW, Asin, asin),
    REAL("acos", NARROW, Acos, acos),
    REAL("atan", NARROW, Atan, atan),
    REAL("sinh", NARROW, Sinh, sinh),
    REAL("cosh", NARROW, Cosh, cosh),
    REAL("tanh", NARROW, Tanh, tanh),
    REAL("asinh", NARROW, Asinh, asinh),
    REAL("acosh", NARROW, Acosh, acosh),
    REAL("atanh", NARROW, Atanh, atanh),
    REAL("exp", NARROW, Exp, exp),
    REAL("exp2", NARROW, Exp2, exp2),
    REAL("log", NARROW, Log, log),
    REAL("log2", NARROW, Log2, log2),
    {"atan2", "TT", NARROW, {GLSL(Atan2)}, .of_reals = atan2},
    {"pow", "TT", NARROW, {GLSL(Pow)}, .of_reals = pow},
    {"inverseSqrt", "T", FLOATS, {GLSL(InverseSqrt)}, .formula = "1 / sqrt(a)"},
    {"fract", "T", FLOATS, {GLSL(Fract)}, .formula = "a - floor(a)"},
    {"fma", "TTT", FLOATS, {GLSL(Fma)}, .formula = "a * b + c"},
    {"mix", "TTS", FLOATS, {GLSL(FMix)}, .formula = "a * (1 - c) + b * c"},
    {"step", "TT", FLOATS, .formula = "T(a <= b)"},
    {"smoothstep", "TTT", FLOATS, .formula = "__hermite(saturate((c - a) / (b - a)))"},
    {"__hermite", "T", FLOATS, .formula = "a * a * (3 - 2 * a)"},
    {"degrees", "T", FLOATS, .formula = "a * 57.295779513082320877"},
    {"radians", "T", FLOATS, .formula = "a * 0.017453292519943295769"},
    {"modf", "T", CONCRETE, .formula = "M(a - trunc(a), trunc(a))"},
    {"frexp",
     "T",
     CONCRETE,
     {GLSL(FrexpStruct)},
     "F(__fraction(a), I(__exponent(a)))",
     .result = FREXP},
    {"__fraction", "T", FLOATS, .of_real = fraction_of},
    {"__exponent", "T", FLOATS, .of_real = exponent_of},
    {"ldexp", "TI", FLOATS, {GLSL(Ldexp)}, .formula = "a * exp2(T(b / 2)) * exp2(T(b - b / 2))"},
    {"quantizeToF16", "T", F32, {SpvOpQuantizeToF16}, .formula = "T(H(a))"},

    {"dot", "VV", NUMBERS, {SpvOpDot}, .of_values = dot_of, .result = SCALAR},
    {"length", "T", FLOATS, {GLSL(Length)}, "sqrt(__square(a))", .result = SCALAR},
    {"__square", "T", FLOATS, .of_values = square_of},
    {"distance", "TT", FLOATS, .formula = "length(a - b)"},
    {"normalize", "V", FLOATS, {GLSL(Normalize)}, .formula = "a / length(a)"},
    {"cross", "VV", FLOATS, {GLSL(Cross)}, "a.yzx * b.zxy - a.zxy * b.yzx", .count = 3},
    {"faceForward", "VVV", FLOATS, .formula = "select(-a, a, dot(b, c) < 0)"},
    {"reflect", "VV", FLOATS, .formula = "a - 2 * dot(b, a) * b"},
    {"refract", "VVS", FLOATS,
     .formula = "__refract(a, b, c, 1 - c * c * (1 - dot(b, a) * dot(b, a)))"},
    {"__refract", "VVVV", FLOATS,
     .formula = "select(c * a - (c * dot(b, a) + sqrt(d)) * b, T(0), d < T(0))"},
    {"transpose", "M", FLOATS, .of_values = transpose_of},
    {"determinant", "M", FLOATS, .of_values = determinant_of},

    {"countOneBits", "T", WORDS, {0, SpvOpBitCount, SpvOpBitCount}, .of_bits = count_ones},
    {"reverseBits", "T", WORDS, {0, SpvOpBitReverse, SpvOpBitReverse}, .of_bits = reverse},
    {"firstLeadingBit", "T", WORDS, {0, GLSL(FindSMsb), GLSL(FindUMsb)}, .of_bits = first_leading},
    {"firstTrailingBit",
     "T",
     WORDS,
     {0, GLSL(FindILsb), GLSL(FindILsb)},
     .formula = "T(firstLeadingBit(U(a & (0 - a))))"},
    {"countLeadingZeros", "T", WORDS, .formula = "T(31 - firstLeadingBit(U(a)))"},
    {"countTrailingZeros", "T", WORDS, .formula = "T(min(U(firstTrailingBit(a)), U(32)))"},
    {"extractBits", "Tuu", WORDS, .formula = "__extract(a, b, min(c, 32 - min(b, 32)))"},
    {"__extract", "Tuu", WORDS,
     .formula = "select((a << U(32 - b - c)) >> U(32 - c), T(0), c == 0)"},
    {"insertBits", "TTuu", WORDS,
     .formula = "a ^ ((a ^ (b << U(c))) & T(U(__ones(min(d, 32 - min(c, 32))) << c)))"},
    {"__ones", "T", U32, .formula = "select((1u << a) - 1, ~0u, a == 32)"},

    {"pack4xU8", "V", U32,
     .formula = "(a.x & 255) | ((a.y & 255) << 8) | ((a.z & 255) << 16) | (a.w << 24)", .count = 4},
    {"pack4xI8", "V", I32, .formula = "pack4xU8(U(a))", .count = 4},
    {"pack4xU8Clamp", "V", U32, .formula = "pack4xU8(min(a, T(255)))", .count = 4},
    {"pack4xI8Clamp", "V", I32, .formula = "pack4xI8(clamp(a, T(-128), T(127)))", .count = 4},
    {"pack4x8unorm", "V", F32, .formula = "pack4xU8(U(0.5 + 255 * saturate(a)))", .count = 4},
    {"pack4x8snorm", "V", F32, .formula = "pack4xI8(I(floor(0.5 + 127 * clamp(a, T(-1), T(1)))))",
     .count = 4},
    {"__pack2x16", "V", U32, .formula = "(a.x & 65535) | (a.y << 16)"},
    {"pack2x16unorm", "V", F32, .formula = "__pack2x16(U(0.5 + 65535 * saturate(a)))", .count = 2},
    {"pack2x16snorm", "V", F32,
     .formula = "__pack2x16(U(I(floor(0.5 + 32767 * clamp(a, T(-1), T(1))))))", .count = 2},
    {"pack2x16float",
     "V",
     F32,
     {GLSL(PackHalf2x16)},
     "bitcast<u32>(H(a))",
     .count = 2,
     .result = WORD},
    {"unpack4xU8", "T", U32, .formula = "(vec4(a) >> vec4u(0, 8, 16, 24)) & vec4u(255)",
     .count = 1},
    {"unpack4xI8", "T", U32, .formula = "(vec4(i32(a)) << vec4u(24, 16, 8, 0)) >> vec4u(24)",
     .count = 1},
    {"unpack4x8unorm", "T", U32, .formula = "vec4f(unpack4xU8(a)) / 255", .count = 1},
    {"unpack4x8snorm", "T", U32, .formula = "max(vec4f(unpack4xI8(a)) / 127, vec4f(-1))",
     .count = 1},
    {"unpack2x16unorm", "T", U32, .formula = "vec2f(vec2(a & 65535, a >> 16)) / 65535", .count = 1},
    {"unpack2x16snorm", "T", U32,
     .formula = "max(vec2f(vec2i(vec2(a << 16, a)) >> vec2u(16)) / 32767, vec2f(-1))", .count = 1},
    {"unpack2x16float",
     "T",
     U32,
     {0, 0, GLSL(UnpackHalf2x16)},
     "vec2f(bitcast<vec2h>(a))",
     .count = 1,
     .result = HALVES},
    {"dot4U8Packed", "TT", U32, .formula = "dot(unpack4xU8(a), unpack4xU8(b))", .count = 1},
    {"dot4I8Packed", "TT", U32, .formula = "dot(unpack4xI8(a), unpack4xI8(b))", .count = 1},
};

/* ---- Calls ---- */

wf_wgsl_type *wf_wgsl_result_type(wf_wgsl_unit *u, wf_wgsl_result_struct which,
                                  wf_wgsl_type *first) {
    static const char *const names[][3] = {
        {"__frexp_result", "fract", "exp"},
        {"__modf_result", "fract", "whole"},
        {"__atomic_compare_exchange_result", "old_value", "exchanged"}};
    wf_wgsl_type **kept = &u->results[which][first->leaf->kind][wf_max(first->count, 1) - 1];
    if (!*kept) {
        wf_wgsl_member *members = wf_ir_alloc(u->ir, 2, sizeof *members);
        members[0] = (wf_wgsl_member){names[which][1], .type = first};
        members[1] = (wf_wgsl_member){
            names[which][2],
            .type = which == WF_WGSL_MODF
                        ? first
                        : wf_wgsl_with_leaf(u, first,
                                            which == WF_WGSL_FREXP ? WF_WGSL_I32 : WF_WGSL_BOOL)};
        *kept = wf_wgsl_structure(u, names[which][0], members, 2, NULL);
    }
    return *kept;
}

/* The first kind that the function takes and that the arguments convert to, in WGSL's order. */
static wf_wgsl_type *choose_leaf(wf_wgsl_unit *u, const function *row, const wf_wgsl_call *call,
                                 bool constant) {
    static const wf_wgsl_kind ranked[] = {
        WF_WGSL_ABSTRACT_INT, WF_WGSL_I32, WF_WGSL_U32,  WF_WGSL_ABSTRACT_FLOAT,
        WF_WGSL_F32,          WF_WGSL_F16, WF_WGSL_BOOL, WF_WGSL_I64,
        WF_WGSL_U64,          WF_WGSL_F64};
    for (size_t rank = 0; rank < WF_COUNT(ranked); rank++) {
        wf_wgsl_type *leaf = wf_wgsl_scalar(u, ranked[rank]);
        bool fits = wf_wgsl_among(leaf, constant ? row->kinds : row->kinds & ~WF_WGSL_ABSTRACT);
        for (uint32_t n = 0; fits && n < call->count; n++) {
            fits = !strchr("TVMS", row->parameters[n]) ||
                   wf_wgsl_common_leaf(call->arguments[n].type, leaf) == leaf;
        }
        if (fits) {
            return leaf;
        }
    }
    wf_wgsl_mismatch(u, call);
}

/* Converts the arguments, and returns T. */
static wf_wgsl_type *match(wf_wgsl_unit *u, const function *row, const wf_wgsl_call *call,
                           bool constant, wf_wgsl_value *arguments) {
    if (!call->count || call->count != strlen(row->parameters)) {
        wf_wgsl_mismatch(u, call);
    }
    wf_wgsl_type *type =
        wf_wgsl_with_leaf(u, call->arguments[0].type, choose_leaf(u, row, call, constant)->kind);
    bool fits = *row->parameters == 'T'
                    ? type->kind <= WF_WGSL_VECTOR
                    : type->kind == (*row->parameters == 'V' ? WF_WGSL_VECTOR : WF_WGSL_MATRIX);
    fits &= !row->count || row->count == wf_max(type->count, 1);
    for (uint32_t n = 0; fits && n < call->count; n++) {
        char letter = row->parameters[n];
        wf_wgsl_value given = call->arguments[n];
        wf_wgsl_type *wanted = letter == 'u'   ? wf_wgsl_scalar(u, WF_WGSL_U32)
                               : letter == 'B' ? wf_wgsl_with_leaf(u, type, WF_WGSL_BOOL)
                               : letter == 'I' ? wf_wgsl_with_leaf(u, type, WF_WGSL_I32)
                                               : type;
        given = strchr("SB", letter) && wf_wgsl_among(given.type, WF_WGSL_SCALARS)
                    ? wf_wgsl_splat(u, given, type->count)
                    : given;
        fits = wf_wgsl_common_leaf(given.type, wanted) == wanted->leaf &&
               wf_wgsl_with_leaf(u, given.type, wanted->leaf->kind) == wanted;
        arguments[n] = fits ? wf_wgsl_convert(u, given, wanted) : given;
    }
    if (!fits) {
        wf_wgsl_mismatch(u, call);
    }
    return type;
}

static wf_wgsl_value build(wf_wgsl_unit *u, const function *row, uint32_t op,
                           const wf_wgsl_value *arguments) {
    wf_wgsl_type *type = arguments->type;
    type = row->result == SCALAR   ? type->leaf
           : row->result == WORD   ? wf_wgsl_scalar(u, WF_WGSL_U32)
           : row->result == HALVES ? wf_wgsl_vector(u, wf_wgsl_scalar(u, WF_WGSL_F32), 2)
           : row->result == FREXP  ? wf_wgsl_result_type(u, WF_WGSL_FREXP, type)
                                   : type;
    uint32_t words[5] = {op - WF_OP_GLSL}, count = op > WF_OP_GLSL;
    for (size_t n = 0; row->parameters[n]; n++) {
        words[count++] = wf_wgsl_id(u, arguments[n]);
    }
    return wf_wgsl_emit(u, (uint32_t)wf_min(op, WF_OP_GLSL), type, count, words);
}

/* Fails if a formula, whose steps are not checked, has given an infinity or a NaN. */
static void check_finite(wf_wgsl_unit *u, wf_wgsl_value value) {
    for (uint32_t n = 0;
         value.constant && wf_wgsl_made_of(value.type, FLOATS) && n < wf_max(value.type->count, 1);
         n++) {
        wf_wgsl_real(u, value.type->leaf, wf_wgsl_extract(u, value, n).real);
    }
}

static wf_wgsl_value expand(wf_wgsl_unit *u, const function *row, const wf_wgsl_value *arguments) {
    if (!u->formulas) {
        u->formulas = wf_ir_alloc(u->ir, WF_COUNT(functions), sizeof *u->formulas);
    }
    const wf_wgsl_node **formula = &u->formulas[row - functions];
    *formula = *formula ? *formula : wf_wgsl_parse_formula(&u->text, row->formula);
    wf_wgsl_context before = u->now;
    u->now.arguments = arguments;
    u->now.generic = arguments->type;
    u->now.lenient = true;
    wf_wgsl_value result = wf_wgsl_value_of(u, *formula, NULL);
    u->now = before;
    check_finite(u, result);
    return result;
}

static wf_wgsl_value compute(wf_wgsl_unit *u, const function *row, const wf_wgsl_value *arguments) {
    wf_wgsl_type *type = arguments->type, *leaf = type->leaf;
    wf_wgsl_value parts[4];
    for (uint32_t n = 0; n < wf_max(type->count, 1); n++) {
        wf_wgsl_value a = wf_wgsl_extract(u, arguments[0], n);
        parts[n] =
            row->of_bits ? wf_wgsl_integer(
                               leaf, row->of_bits((uint32_t)a.integer, leaf->kind == WF_WGSL_I32))
            : row->of_real
                ? wf_wgsl_real(u, leaf, row->of_real(a.real))
                : wf_wgsl_real(u, leaf,
                               row->of_reals(a.real, wf_wgsl_extract(u, arguments[1], n).real));
    }
    return wf_wgsl_compose(u, type, parts);
}

bool wf_wgsl_call_library(wf_wgsl_unit *u, const wf_wgsl_call *call, wf_wgsl_value *result) {
    const function *row = functions;
    while (strcmp(row->name, call->name) != 0) {
        if (++row == functions + WF_COUNT(functions)) {
            return false;
        }
    }
    bool constant = true;
    for (uint32_t n = 0; n < call->count; n++) {
        constant &= call->arguments[n].constant;
    }
    wf_wgsl_value arguments[4] = {0};
    const wf_wgsl_type *type = match(u, row, call, constant, arguments);
    uint32_t op = row->ops[wf_wgsl_made_of(type, FLOATS)           ? 0
                           : wf_wgsl_made_of(type, WF_WGSL_SIGNED) ? 1
                                                                   : 2];
    bool specializes = u->now.specializing && row->formula &&
                       wf_wgsl_made_of(type, WF_WGSL_INTEGERS) && row->result == SAME;
    if (op == GLSL(SAbs) && !constant) {
        *result = expand(u, row + 1, arguments);
        return true;
    }
    *result = op && !constant && !specializes ? build(u, row, op, arguments)
              : row->formula                  ? expand(u, row, arguments)
              : row->of_values                ? row->of_values(u, arguments)
                                              : compute(u, row, arguments);
    return true;
}
