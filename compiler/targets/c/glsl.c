/* The extended instructions of GLSL.std.450. */
#include "compiler/targets/c/emitter.h"

/* Those that work on each scalar alone. */
static const char *const names[GLSLstd450Count] = {
    [GLSLstd450Round] = "rint",
    [GLSLstd450RoundEven] = "rint",
    [GLSLstd450Trunc] = "trunc",
    [GLSLstd450FAbs] = "abs",
    [GLSLstd450SAbs] = "-abs",
    [GLSLstd450FSign] = "sign",
    [GLSLstd450SSign] = "-sign",
    [GLSLstd450Floor] = "floor",
    [GLSLstd450Ceil] = "ceil",
    [GLSLstd450Fract] = "fract",
    [GLSLstd450Radians] = "radians",
    [GLSLstd450Degrees] = "degrees",
    [GLSLstd450Sin] = "sin",
    [GLSLstd450Cos] = "cos",
    [GLSLstd450Tan] = "tan",
    [GLSLstd450Asin] = "asin",
    [GLSLstd450Acos] = "acos",
    [GLSLstd450Atan] = "atan",
    [GLSLstd450Sinh] = "sinh",
    [GLSLstd450Cosh] = "cosh",
    [GLSLstd450Tanh] = "tanh",
    [GLSLstd450Asinh] = "asinh",
    [GLSLstd450Acosh] = "acosh",
    [GLSLstd450Atanh] = "atanh",
    [GLSLstd450Atan2] = "atan2",
    [GLSLstd450Pow] = "pow",
    [GLSLstd450Exp] = "exp",
    [GLSLstd450Log] = "log",
    [GLSLstd450Exp2] = "exp2",
    [GLSLstd450Log2] = "log2",
    [GLSLstd450Sqrt] = "sqrt",
    [GLSLstd450InverseSqrt] = "rsqrt",
    [GLSLstd450FMin] = "min",
    [GLSLstd450UMin] = "min",
    [GLSLstd450SMin] = "-min",
    [GLSLstd450NMin] = "min",
    [GLSLstd450FMax] = "max",
    [GLSLstd450UMax] = "max",
    [GLSLstd450SMax] = "-max",
    [GLSLstd450NMax] = "max",
    [GLSLstd450FClamp] = "clamp",
    [GLSLstd450UClamp] = "clamp",
    [GLSLstd450SClamp] = "-clamp",
    [GLSLstd450NClamp] = "clamp",
    [GLSLstd450FMix] = "mix",
    [GLSLstd450Step] = "step",
    [GLSLstd450SmoothStep] = "smoothstep",
    [GLSLstd450Fma] = "fma",
    [GLSLstd450FindILsb] = "lsb",
    [GLSLstd450FindSMsb] = "-msb",
    [GLSLstd450FindUMsb] = "msb",
};

/* Room for the scalars of any vector. */
typedef struct vector {
    wf_c_scalar at[4];
} vector;

/* ---- Geometry ---- */

static wf_c_scalar length(wf_emitter *e, wf_c_value x) {
    return x.count == 1 ? wf_c_unary(e, "abs", x.at[0]) : wf_c_unary(e, "sqrt", wf_c_dot(e, x, x));
}

static wf_c_scalar distance(wf_emitter *e, wf_c_value a, wf_c_value b) {
    vector difference = {0};
    for (uint32_t n = 0; n < a.count; n++) {
        difference.at[n] = wf_c_binary(e, "sub", a.at[n], b.at[n]);
    }
    return length(e, (wf_c_value){difference.at, a.count});
}

/* a * b - c * d */
static wf_c_scalar product_difference(wf_emitter *e, wf_c_scalar a, wf_c_scalar b, wf_c_scalar c,
                                      wf_c_scalar d) {
    wf_c_scalar first = wf_c_binary(e, "mul", a, b);
    return wf_c_binary(e, "sub", first, wf_c_binary(e, "mul", c, d));
}

static void normalize(wf_emitter *e, wf_c_value x, wf_c_value result) {
    wf_c_scalar scale = wf_c_unary(e, "rsqrt", wf_c_dot(e, x, x));
    for (uint32_t n = 0; n < x.count; n++) {
        result.at[n] = wf_c_binary(e, "mul", x.at[n], scale);
    }
}

static void cross(wf_emitter *e, wf_c_value a, wf_c_value b, wf_c_value result) {
    for (uint32_t n = 0; n < 3; n++) {
        uint32_t next = (n + 1) % 3, last = (n + 2) % 3;
        result.at[n] = product_difference(e, a.at[next], b.at[last], a.at[last], b.at[next]);
    }
}

static void face_forward(wf_emitter *e, wf_c_value normal, wf_c_value result) {
    wf_c_scalar dot = wf_c_dot(e, wf_c_arg(e, 2), wf_c_arg(e, 3));
    wf_c_scalar facing = wf_c_compare(e, dot, "<", wf_c_number(e, dot.type, 0));
    for (uint32_t n = 0; n < result.count; n++) {
        result.at[n] = wf_c_select(e, facing, normal.at[n], wf_c_unary(e, "neg", normal.at[n]));
    }
}

static void reflect(wf_emitter *e, wf_c_value incident, wf_c_value normal, wf_c_value result) {
    wf_c_scalar dot = wf_c_dot(e, normal, incident);
    wf_c_scalar scale = wf_c_unary(e, "neg", wf_c_binary(e, "add", dot, dot));
    for (uint32_t n = 0; n < result.count; n++) {
        result.at[n] = wf_c_multiply_add(e, scale, normal.at[n], incident.at[n]);
    }
}

static void refract(wf_emitter *e, wf_c_value incident, wf_c_value normal, wf_c_value result) {
    wf_c_scalar dot = wf_c_dot(e, normal, incident);
    wf_c_scalar zero = wf_c_number(e, dot.type, 0), one = wf_c_number(e, dot.type, 1);
    wf_c_scalar eta = wf_c_scalar_arg(e, 3);
    if (eta.type != dot.type) {
        eta = wf_c_convert(e, eta, dot.type, false);
    }
    wf_c_scalar sine_squared = product_difference(e, one, one, dot, dot);
    wf_c_scalar k = product_difference(e, one, one, wf_c_binary(e, "mul", eta, eta), sine_squared);
    wf_c_scalar scale = wf_c_multiply_add(e, eta, dot, wf_c_unary(e, "sqrt", k));
    wf_c_scalar reflected = wf_c_compare(e, k, "<", zero);
    for (uint32_t n = 0; n < result.count; n++) {
        wf_c_scalar bent = product_difference(e, eta, incident.at[n], scale, normal.at[n]);
        result.at[n] = wf_c_select(e, reflected, zero, bent);
    }
}

/* ---- Matrices ---- */

/* The determinant of the columns and rows of a square matrix whose bits are set. */
static wf_c_scalar minor_of(wf_emitter *e, wf_c_value matrix, uint32_t size, uint32_t columns,
                            uint32_t rows) {
    const wf_c_scalar *column = &matrix.at[size * (uint32_t)__builtin_ctz(columns)];
    uint32_t other_columns = columns & (columns - 1);
    if (other_columns == 0) {
        return column[__builtin_ctz(rows)];
    }
    wf_c_scalar sum = {0};
    for (uint32_t rest = rows, n = 0; rest != 0; rest &= rest - 1, n++) {
        uint32_t row = (uint32_t)__builtin_ctz(rest);
        wf_c_scalar term = wf_c_binary(
            e, "mul", column[row], minor_of(e, matrix, size, other_columns, rows & ~(1U << row)));
        sum = n == 0 ? term : wf_c_binary(e, n % 2 ? "sub" : "add", sum, term);
    }
    return sum;
}

static void determinant_or_inverse(wf_emitter *e, wf_c_value matrix, wf_c_value result) {
    uint32_t size = matrix.count == 4 ? 2 : matrix.count == 9 ? 3 : 4, all = (1U << size) - 1;
    wf_c_scalar determinant = minor_of(e, matrix, size, all, all);
    if (result.count == 1) {
        result.at[0] = determinant;
        return;
    }
    wf_c_scalar scale = wf_c_binary(e, "div", wf_c_number(e, determinant.type, 1), determinant);
    wf_c_scalar negated = wf_c_unary(e, "neg", scale);
    for (uint32_t n = 0; n < result.count; n++) {
        uint32_t column = n / size, row = n % size;
        wf_c_scalar rest = minor_of(e, matrix, size, all & ~(1U << row), all & ~(1U << column));
        result.at[n] = wf_c_binary(e, "mul", rest, (column + row) % 2 ? negated : scale);
    }
}

/* ---- Packing ---- */

static wf_c_scalar largest_code(wf_emitter *e, uint32_t count, bool is_signed) {
    return wf_c_number(e, WF_C_F32, (1U << (32 / count - is_signed)) - 1);
}

static void pack_normalized(wf_emitter *e, wf_c_value x, bool is_signed, wf_c_value result) {
    vector codes = {0};
    for (uint32_t n = 0; n < x.count; n++) {
        wf_c_scalar scaled =
            wf_c_let(e, WF_C_F32, "wf_rint_f32(wf_clamp_f32(%s, %d, 1) * %s)", x.at[n].text,
                     -is_signed, largest_code(e, x.count, is_signed).text);
        codes.at[n] = wf_c_convert(e, scaled, wf_c_unsigned(32 / x.count), is_signed);
    }
    wf_c_bitcast(e, (wf_c_value){codes.at, x.count}, result);
}

static vector split_word(wf_emitter *e, wf_c_value word, wf_c_type type, uint32_t count) {
    vector parts = {{{.type = type}, {.type = type}, {.type = type}, {.type = type}}};
    wf_c_bitcast(e, word, (wf_c_value){parts.at, count});
    return parts;
}

static void unpack_normalized(wf_emitter *e, wf_c_value word, bool is_signed, wf_c_value result) {
    vector codes = split_word(e, word, wf_c_unsigned(32 / result.count), result.count);
    for (uint32_t n = 0; n < result.count; n++) {
        result.at[n] = wf_c_let(e, WF_C_F32, "wf_max_f32(%s / %s, -1)",
                                wf_c_convert(e, codes.at[n], WF_C_F32, is_signed).text,
                                largest_code(e, result.count, is_signed).text);
    }
}

static bool pack(wf_emitter *e, uint32_t op, wf_c_value x, wf_c_value result) {
    vector halves = {0};
    switch (op) {
    case GLSLstd450PackSnorm4x8:
    case GLSLstd450PackSnorm2x16:
        pack_normalized(e, x, true, result);
        return true;
    case GLSLstd450PackUnorm4x8:
    case GLSLstd450PackUnorm2x16:
        pack_normalized(e, x, false, result);
        return true;
    case GLSLstd450UnpackSnorm4x8:
    case GLSLstd450UnpackSnorm2x16:
        unpack_normalized(e, x, true, result);
        return true;
    case GLSLstd450UnpackUnorm4x8:
    case GLSLstd450UnpackUnorm2x16:
        unpack_normalized(e, x, false, result);
        return true;
    case GLSLstd450PackHalf2x16:
        for (uint32_t n = 0; n < 2; n++) {
            halves.at[n] = wf_c_convert(e, x.at[n], WF_C_F16, false);
        }
        wf_c_bitcast(e, (wf_c_value){halves.at, 2}, result);
        return true;
    case GLSLstd450UnpackHalf2x16:
        halves = split_word(e, x, WF_C_F16, 2);
        for (uint32_t n = 0; n < 2; n++) {
            result.at[n] = wf_c_convert(e, halves.at[n], WF_C_F32, false);
        }
        return true;
    case GLSLstd450PackDouble2x32:
    case GLSLstd450UnpackDouble2x32:
        wf_c_bitcast(e, x, result);
        return true;
    default:
        return false;
    }
}

/* ---- Instructions ---- */

/* The result is a struct of two vectors, each made by one of the prelude's functions. */
static void split_float(wf_emitter *e, const char *first, const char *second, wf_c_value result) {
    uint32_t count = result.count / 2;
    wf_c_map(e, first, 1, (wf_c_value){result.at, count});
    wf_c_map(e, second, 1, (wf_c_value){result.at + count, count});
}

static bool on_vectors(wf_emitter *e, uint32_t op, wf_c_value x, wf_c_value result) {
    switch (op) {
    case GLSLstd450Length:
        result.at[0] = length(e, x);
        return true;
    case GLSLstd450Distance:
        result.at[0] = distance(e, x, wf_c_arg(e, 2));
        return true;
    case GLSLstd450Normalize:
        normalize(e, x, result);
        return true;
    case GLSLstd450Cross:
        cross(e, x, wf_c_arg(e, 2), result);
        return true;
    case GLSLstd450FaceForward:
        face_forward(e, x, result);
        return true;
    case GLSLstd450Reflect:
        reflect(e, x, wf_c_arg(e, 2), result);
        return true;
    case GLSLstd450Refract:
        refract(e, x, wf_c_arg(e, 2), result);
        return true;
    case GLSLstd450Determinant:
    case GLSLstd450MatrixInverse:
        determinant_or_inverse(e, x, result);
        return true;
    case GLSLstd450ModfStruct:
        split_float(e, "fraction", "trunc", result);
        return true;
    case GLSLstd450FrexpStruct:
        split_float(e, "significand", "exponent", result);
        return true;
    case GLSLstd450Ldexp:
        for (uint32_t n = 0; n < result.count; n++) {
            wf_c_scalar power = wf_c_convert(e, wf_c_arg(e, 2).at[n], WF_C_U32, true);
            result.at[n] = wf_c_binary(e, "ldexp", x.at[n], power);
        }
        return true;
    default:
        return pack(e, op, x, result);
    }
}

bool wf_c_glsl(wf_emitter *e, wf_c_value result) {
    if (e->inst->op != WF_OP_GLSL) {
        return false;
    }
    uint32_t op = e->inst->args[0];
    if (op == GLSLstd450Fma && (e->ir->float_controls.round_zero & wf_c_width(result.at[0].type))) {
        for (uint32_t n = 0; n < result.count; n++) {
            result.at[n] = wf_c_multiply_add(e, wf_c_arg(e, 1).at[n], wf_c_arg(e, 2).at[n],
                                             wf_c_arg(e, 3).at[n]);
        }
    } else if (op < GLSLstd450Count && names[op]) {
        wf_c_map(e, names[op], 1, result);
    } else if (!on_vectors(e, op, wf_c_arg(e, 1), result)) {
        wf_ir_refuse(e->ir, "instruction %u of GLSL.std.450 is not supported", op);
    }
    return true;
}
