#include "compiler/targets/export/cross.h"

#include "base/util.h"
#include "compiler/ir/build.h"

#include <stdlib.h>
#include <string.h>

#define ESSL (1U << WF_CROSS_ESSL)
#define MSL (1U << WF_CROSS_MSL)
#define HLSL (1U << WF_CROSS_HLSL)

enum { BOUND_WORD = 3, HEADER_WORDS = 5 };

/* An instruction, or with a `word` one that has `value` there. */
static const struct {
    unsigned dialects;
    uint32_t op, word, value;
    const char *what;
} lacks[] = {
    {ESSL | MSL | HLSL, WF_OP_TYPE_COOPERATIVE, 0, 0, "cooperative matrices"},
    {ESSL | MSL | HLSL, SpvOpAtomicFMinEXT, 0, 0, "atomic minima of floats"},
    {ESSL | MSL | HLSL, SpvOpAtomicFMaxEXT, 0, 0, "atomic maxima of floats"},
    {ESSL | MSL, SpvOpTypeFloat, 2, 64, "doubles"},
    {HLSL, SpvOpTypeInt, 2, 8, "8-bit integers"},
    {HLSL, SpvOpCapability, 1, SpvCapabilityInt64Atomics, "64-bit atomics"},
    {HLSL, SpvOpIAddCarry, 0, 0, "uaddCarry()"},
    {HLSL, SpvOpISubBorrow, 0, 0, "usubBorrow()"},
    {HLSL, SpvOpUMulExtended, 0, 0, "umulExtended()"},
    {HLSL, SpvOpSMulExtended, 0, 0, "imulExtended()"},
};

/* What an id is known to be. */
enum { ARRAY = 1, CONSTANT = 2, RESOURCE = 4, PRINTING = 8, LONG = 16 };

static void note(uint8_t *kinds, const uint32_t *words) {
    uint32_t op = *words & SpvOpCodeMask;
    if (op == SpvOpExtInstImport) {
        kinds[words[1]] |=
            strcmp((const char *)&words[2], "NonSemantic.DebugPrintf") ? 0 : PRINTING;
    } else if (op == SpvOpDecorate && words[2] == SpvDecorationBinding) {
        kinds[words[1]] |= RESOURCE;
    } else if (op == SpvOpTypeInt && words[2] == 64) {
        kinds[words[1]] |= LONG;
    } else if (op == SpvOpTypeArray || op == SpvOpTypeRuntimeArray) {
        kinds[words[1]] |= ARRAY;
    } else if (op == SpvOpTypePointer) {
        kinds[words[1]] |= kinds[words[3]];
    } else if (op == SpvOpVariable) {
        kinds[words[2]] |= kinds[words[1]];
    } else if (op >= SpvOpConstantTrue && op <= SpvOpSpecConstantOp) {
        kinds[words[2]] |= CONSTANT;
    }
}

/* Names what the dialect lacks for this instruction, or returns null. */
static const char *lack_of(const uint8_t *kinds, const uint32_t *words, unsigned dialect) {
    uint32_t op = *words & SpvOpCodeMask;
    for (size_t i = 0; i < WF_COUNT(lacks); i++) {
        if (lacks[i].dialects & dialect && lacks[i].op == op &&
            (!lacks[i].word || words[lacks[i].word] == lacks[i].value)) {
            return lacks[i].what;
        }
    }
    if (op == SpvOpExtInst && kinds[words[3]] & PRINTING) {
        return "printing";
    }
    if (dialect == HLSL && op == SpvOpTypeVector && kinds[words[2]] & LONG) {
        return "vectors of 64-bit integers";
    }
    if (dialect == ESSL && op == SpvOpTypeImage && words[3] == SpvDim1D && words[5]) {
        return "an array of 1D images";
    }
    bool indexes = op == SpvOpAccessChain && *words >> SpvWordCountShift > 4;
    if (dialect == ESSL && indexes && kinds[words[3]] == (RESOURCE | ARRAY) &&
        !(kinds[words[4]] & CONSTANT)) {
        return "a computed index into an array of buffers or images";
    }
    return NULL;
}

typedef struct function_size {
    const uint32_t *start;
    uint32_t inlined; /* its instructions with those of all its calls, once they are counted */
} function_size;

static uint32_t count_inlined(function_size *functions, uint32_t id) {
    function_size *function = &functions[id];
    const uint32_t *words = function->inlined ? NULL : function->start;
    for (; words && (*words & SpvOpCodeMask) != SpvOpFunctionEnd;
         words += *words >> SpvWordCountShift) {
        bool calls = (*words & SpvOpCodeMask) == SpvOpFunctionCall;
        uint32_t size = 1 + (calls ? count_inlined(functions, words[3]) : 0);
        function->inlined = (uint32_t)wf_min(function->inlined + size, WF_MAX_INSTRUCTIONS + 1);
    }
    return function->inlined;
}

/* SPIRV-Cross walks a function anew for each path of calls that leads to it. */
static weft_status check_size(const uint32_t *header, const uint32_t *end) {
    function_size *functions = calloc(header[BOUND_WORD], sizeof *functions);
    if (!functions) {
        return wf_out_of_memory();
    }
    for (const uint32_t *words = header + HEADER_WORDS; words < end;
         words += *words >> SpvWordCountShift) {
        if ((*words & SpvOpCodeMask) == SpvOpFunction) {
            functions[words[2]].start = words;
        }
    }
    bool fits = true;
    for (uint32_t id = 0; id < header[BOUND_WORD]; id++) {
        fits &= count_inlined(functions, id) <= WF_MAX_INSTRUCTIONS;
    }
    free(functions);
    return fits ? WEFT_OK
                : wf_fail(WEFT_ERROR_UNSUPPORTED,
                          "the kernel is too large: it has over %u instructions once inlined",
                          WF_MAX_INSTRUCTIONS);
}

weft_status wf_cross_check(const wf_bytes *spirv, wf_cross_dialect dialect) {
    const uint32_t *words = (const uint32_t *)spirv->data;
    const uint32_t *end = words + spirv->size / sizeof *words;
    WF_TRY(check_size(words, end));
    uint8_t *kinds = calloc(words[BOUND_WORD], sizeof *kinds);
    if (!kinds) {
        return wf_out_of_memory();
    }
    const char *lack = NULL;
    for (words += HEADER_WORDS; !lack && words < end; words += *words >> SpvWordCountShift) {
        note(kinds, words);
        lack = lack_of(kinds, words, 1U << dialect);
    }
    free(kinds);
    return lack ? wf_fail(WEFT_ERROR_UNSUPPORTED, "%s cannot be exported as %s", lack,
                          wf_cross_dialect_names[dialect])
                : WEFT_OK;
}
