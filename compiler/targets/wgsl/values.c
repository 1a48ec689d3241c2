/* Constants and arithmetic. */
#include "compiler/targets/wgsl/writer.h"

#include <string.h>

/* In a form, $n is the nth operand, %n the same with a sign, # the result's type and @ all the
 * operands. A form with none of these is the name of a function. */
// clang-format off
static const char *const forms[] = {
    [SpvOpConstantTrue] = "#(true)", [SpvOpConstantFalse] = "#()", [SpvOpConstantNull] = "#()",
    [SpvOpConstantComposite] = "#(@)", [SpvOpCompositeConstruct] = "#(@)",
    [SpvOpVectorExtractDynamic] = "$0[$1]", [SpvOpSelect] = "select($2, $1, $0)",
    [SpvOpConvertFToU] = "#($0)", [SpvOpConvertFToS] = "#($0)", [SpvOpConvertSToF] = "#($0)",
    [SpvOpConvertUToF] = "#($0)", [SpvOpUConvert] = "#($0)", [SpvOpSConvert] = "#($0)",
    [SpvOpFConvert] = "#($0)", [SpvOpBitcast] = "bitcast<#>($0)",
    [SpvOpSNegate] = "-$0", [SpvOpIAdd] = "$0 + $1", [SpvOpISub] = "$0 - $1",
    [SpvOpIMul] = "$0 * $1", [SpvOpUDiv] = "$0 / $1", [SpvOpSDiv] = "$0 / $1",
    [SpvOpUMod] = "$0 % $1", [SpvOpSRem] = "$0 % $1",
    [SpvOpFNegate] = "-$0", [SpvOpFAdd] = "$0 + $1", [SpvOpFSub] = "$0 - $1",
    [SpvOpFMul] = "$0 * $1", [SpvOpFDiv] = "$0 / $1", [SpvOpFRem] = "$0 % $1",
    [SpvOpFMod] = "$0 - $1 * floor($0 / $1)",
    [SpvOpVectorTimesScalar] = "$0 * $1", [SpvOpMatrixTimesScalar] = "$0 * $1",
    [SpvOpVectorTimesMatrix] = "$0 * $1", [SpvOpMatrixTimesVector] = "$0 * $1",
    [SpvOpMatrixTimesMatrix] = "$0 * $1", [SpvOpDot] = "dot", [SpvOpTranspose] = "transpose",
    [SpvOpAny] = "any", [SpvOpAll] = "all", [SpvOpLogicalNot] = "!$0",
    [SpvOpLogicalEqual] = "$0 == $1", [SpvOpLogicalNotEqual] = "$0 != $1",
    [SpvOpLogicalOr] = "$0 | $1", [SpvOpLogicalAnd] = "$0 & $1",
    [SpvOpIEqual] = "$0 == $1", [SpvOpINotEqual] = "$0 != $1",
    [SpvOpUGreaterThan] = "$0 > $1", [SpvOpUGreaterThanEqual] = "$0 >= $1",
    [SpvOpULessThan] = "$0 < $1", [SpvOpULessThanEqual] = "$0 <= $1",
    [SpvOpSGreaterThan] = "%0 > %1", [SpvOpSGreaterThanEqual] = "%0 >= %1",
    [SpvOpSLessThan] = "%0 < %1", [SpvOpSLessThanEqual] = "%0 <= %1",
    [SpvOpFOrdEqual] = "$0 == $1", [SpvOpFOrdNotEqual] = "($0 < $1) | ($0 > $1)",
    [SpvOpFOrdGreaterThan] = "$0 > $1", [SpvOpFOrdGreaterThanEqual] = "$0 >= $1",
    [SpvOpFOrdLessThan] = "$0 < $1", [SpvOpFOrdLessThanEqual] = "$0 <= $1",
    [SpvOpShiftRightLogical] = "$0 >> $1", [SpvOpShiftRightArithmetic] = "$0 >> $1",
    [SpvOpShiftLeftLogical] = "$0 << $1", [SpvOpNot] = "~$0",
    [SpvOpBitwiseOr] = "$0 | $1", [SpvOpBitwiseXor] = "$0 ^ $1", [SpvOpBitwiseAnd] = "$0 & $1",
    [SpvOpBitFieldInsert] = "insertBits", [SpvOpBitFieldSExtract] = "extractBits",
    [SpvOpBitFieldUExtract] = "extractBits", [SpvOpBitReverse] = "reverseBits",
    [SpvOpBitCount] = "countOneBits",
};

#define FORM(name, form) [GLSLstd450##name] = form
static const char *const glsl_forms[] = {
    FORM(Round, "round"), FORM(RoundEven, "round"), FORM(Trunc, "trunc"), FORM(Floor, "floor"),
    FORM(Ceil, "ceil"), FORM(Fract, "fract"), FORM(FAbs, "abs"), FORM(SAbs, "abs"),
    FORM(FSign, "sign"), FORM(SSign, "sign"), FORM(Radians, "radians"), FORM(Degrees, "degrees"),
    FORM(Sin, "sin"), FORM(Cos, "cos"), FORM(Tan, "tan"), FORM(Asin, "asin"), FORM(Acos, "acos"),
    FORM(Atan, "atan"), FORM(Atan2, "atan2"), FORM(Sinh, "sinh"), FORM(Cosh, "cosh"),
    FORM(Tanh, "tanh"), FORM(Asinh, "asinh"), FORM(Acosh, "acosh"), FORM(Atanh, "atanh"),
    FORM(Pow, "pow"), FORM(Exp, "exp"), FORM(Log, "log"), FORM(Exp2, "exp2"), FORM(Log2, "log2"),
    FORM(Sqrt, "sqrt"), FORM(InverseSqrt, "inverseSqrt"), FORM(Determinant, "determinant"),
    FORM(FMin, "min"), FORM(UMin, "min"), FORM(SMin, "min"), FORM(FMax, "max"), FORM(UMax, "max"),
    FORM(SMax, "max"), FORM(FClamp, "clamp"), FORM(UClamp, "clamp"), FORM(SClamp, "clamp"),
    FORM(FMix, "mix"), FORM(Step, "step"), FORM(SmoothStep, "smoothstep"), FORM(Fma, "fma"),
    FORM(Ldexp, "ldexp"), FORM(PackSnorm4x8, "pack4x8snorm"), FORM(PackUnorm4x8, "pack4x8unorm"),
    FORM(PackSnorm2x16, "pack2x16snorm"), FORM(PackUnorm2x16, "pack2x16unorm"),
    FORM(PackHalf2x16, "pack2x16float"), FORM(UnpackSnorm2x16, "unpack2x16snorm"),
    FORM(UnpackUnorm2x16, "unpack2x16unorm"), FORM(UnpackHalf2x16, "unpack2x16float"),
    FORM(UnpackSnorm4x8, "unpack4x8snorm"), FORM(UnpackUnorm4x8, "unpack4x8unorm"),
    FORM(Length, "length"), FORM(Distance, "distance"), FORM(Cross, "cross"),
    FORM(Normalize, "normalize"), FORM(FaceForward, "faceForward"), FORM(Reflect, "reflect"),
    FORM(Refract, "refract"), FORM(FindILsb, "firstTrailingBit"),
    FORM(FindSMsb, "firstLeadingBit"), FORM(FindUMsb, "firstLeadingBit"),
};
// clang-format on

void wf_wgsl_assign(const wf_wgsl *w, const wf_inst *inst) {
    wf_wgsl_line(w, "%sv%u = ", w->hoisted[inst->id] ? "" : "let ", inst->id);
}

wf_id wf_wgsl_part(const wf_wgsl *w, wf_id type, uint32_t n) {
    wf_wgsl_put(w, wf_def(w->ir, type)->op == SpvOpTypeStruct ? ".m%u" : "[%u]", n);
    return wf_part_type(w->ir, type, n);
}

static void write_signed(const wf_wgsl *w, wf_id value) {
    uint32_t count = wf_part_count(w->ir, wf_def(w->ir, value)->type);
    uint32_t width = wf_width_of(w->ir, value);
    if (count) {
        wf_wgsl_put(w, "bitcast<vec%u<i%u>>(v%u)", count, width, value);
    } else {
        wf_wgsl_put(w, "bitcast<i%u>(v%u)", width, value);
    }
}

static void write_form(const wf_wgsl *w, const wf_inst *inst, const char *form) {
    const uint32_t *operands = inst->args + (inst->op == WF_OP_GLSL);
    if (!strpbrk(form, "$%#@")) {
        wf_wgsl_put(w, "%s", form);
        form = "(@)";
    }
    for (; *form; form++) {
        if (*form == '$') {
            wf_wgsl_put(w, "v%u", operands[*++form - '0']);
        } else if (*form == '%' && form[1] != ' ') {
            write_signed(w, operands[*++form - '0']);
        } else if (*form == '#') {
            wf_wgsl_put(w, "t%u", inst->type);
        } else if (*form == '@') {
            for (const uint32_t *each = operands; each < inst->args + inst->count; each++) {
                wf_wgsl_put(w, each == operands ? "v%u" : ", v%u", *each);
            }
        } else {
            wf_bytes_append(w->code, form, 1);
        }
    }
}

/* Follows the literal indices that start at operand `first`. */
static void write_path(const wf_wgsl *w, const wf_inst *inst, uint32_t first) {
    wf_id type = wf_def(w->ir, inst->args[first - 1])->type;
    for (uint32_t n = first; n < inst->count; n++) {
        type = wf_wgsl_part(w, type, inst->args[n]);
    }
}

static void write_shuffle(const wf_wgsl *w, const wf_inst *inst) {
    uint32_t count = wf_part_count(w->ir, wf_def(w->ir, inst->args[0])->type);
    wf_wgsl_put(w, "t%u(", inst->type);
    for (uint32_t n = 2; n < inst->count; n++) {
        uint32_t index = inst->args[n] == UINT32_MAX ? 0 : inst->args[n];
        wf_wgsl_put(w, "v%u[%u], ", inst->args[index >= count],
                    index < count ? index : index - count);
    }
    wf_wgsl_put(w, ")");
}

/* The determinant of what is left of a matrix without one column and one row. */
static void write_minor(const wf_wgsl *w, wf_id matrix, uint32_t order, uint32_t column,
                        uint32_t row) {
    wf_wgsl_put(w, order > 2 ? "determinant(mat%ux%u(" : "((", order - 1, order - 1);
    const char *comma = "";
    for (uint32_t n = 0; n < order * order; n++) {
        if (n / order != column && n % order != row) {
            wf_wgsl_put(w, "%sv%u[%u][%u]", comma, matrix, n / order, n % order);
            comma = ", ";
        }
    }
    wf_wgsl_put(w, "))");
}

static void write_inverse(const wf_wgsl *w, const wf_inst *inst) {
    uint32_t order = wf_part_count(w->ir, inst->type);
    wf_wgsl_put(w, "t%u(", inst->type);
    for (uint32_t n = 0; n < order * order; n++) {
        wf_wgsl_put(w, "%s", (n / order + n % order) % 2 ? "-" : "");
        write_minor(w, inst->args[1], order, n % order, n / order);
        wf_wgsl_put(w, ", ");
    }
    wf_wgsl_put(w, ") * (1 / determinant(v%u))", inst->args[1]);
}

static void write_sample(const wf_wgsl *w, const uint32_t *args) {
    wf_wgsl_put(w, "textureSampleLevel(texture%u, sampler%u, v%u", args[0], args[0], args[1]);
    if (w->ir->calling->textures[args[0]].shape == WF_TEXTURE_LAYERS) {
        wf_wgsl_put(w, ".xy, u32(v%u.z)", args[1]);
    }
    wf_wgsl_put(w, ", v%u)", args[2]);
}

static const char *form_of(wf_ir *ir, const wf_inst *inst) {
    bool glsl = inst->op == WF_OP_GLSL;
    uint32_t index = glsl ? inst->args[0] : inst->op;
    const char *form = index >= (glsl ? WF_COUNT(glsl_forms) : WF_COUNT(forms))
                           ? NULL
                           : (glsl ? glsl_forms : forms)[index];
    if (!form) {
        wf_ir_refuse(ir, "the kernel needs Op%s, which WGSL lacks", wf_op_name(inst->op));
    }
    return form;
}

void wf_wgsl_compute(const wf_wgsl *w, const wf_inst *inst) {
    const uint32_t *args = inst->args;
    wf_wgsl_assign(w, inst);
    if (inst->op == SpvOpConstant) {
        bool is_float = wf_def(w->ir, inst->type)->op == SpvOpTypeFloat;
        wf_wgsl_put(w, is_float ? "bitcast<t%u>(%llu%su)" : "t%u(%llu%su)", inst->type,
                    (unsigned long long)wf_constant_bits(w->ir, inst->id),
                    inst->count > 1 ? "l" : "");
    } else if (inst->op == SpvOpCompositeExtract) {
        wf_wgsl_put(w, "v%u", args[0]);
        write_path(w, inst, 1);
    } else if (inst->op == SpvOpCompositeInsert) {
        wf_wgsl_put(w, "v%u; v%u", args[1], inst->id);
        write_path(w, inst, 2);
        wf_wgsl_put(w, " = v%u", args[0]);
    } else if (inst->op == SpvOpVectorInsertDynamic) {
        wf_wgsl_put(w, "v%u; v%u[v%u] = v%u", args[0], inst->id, args[2], args[1]);
    } else if (inst->op == WF_OP_TEXTURE_SAMPLE) {
        write_sample(w, args);
    } else if (inst->op == SpvOpVectorShuffle) {
        write_shuffle(w, inst);
    } else if (inst->op == WF_OP_GLSL && args[0] == GLSLstd450MatrixInverse) {
        write_inverse(w, inst);
    } else {
        write_form(w, inst, form_of(w->ir, inst));
    }
    wf_wgsl_put(w, ";");
}
