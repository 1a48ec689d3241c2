#include "compiler/frontends/spirv/reader.h"
#include "compiler/ir/opcodes.h"

#include <spirv-tools/libspirv.h>
#include <stdlib.h>
#include <string.h>

#define MAX_MODULE_SIZE ((size_t)64 << 20)
#define MAX_ID_BOUND 0x3FFFFF /* the validator's */
#define MAX_FUNCTION_BLOCKS 16384
#define MAX_FLOW_DEPTH 256 /* the validator's time grows with its cube */

static bool has_magic(const void *spirv) {
    uint32_t magic;
    memcpy(&magic, spirv, sizeof magic);
    return magic == SpvMagicNumber || __builtin_bswap32(magic) == SpvMagicNumber;
}

/* An instruction of a module that is not validated yet. Gives 0 at the end, or where it is cut. */
static uint32_t length_at(const wf_bytes *module, size_t at) {
    size_t count = module->size / sizeof(uint32_t);
    uint32_t length = at < count ? wf_length((const uint32_t *)module->data + at) : 0;
    return at + length <= count ? length : 0;
}

/* naga gives relaxed atomics a kind of memory, which means nothing and which Vulkan now forbids.
 * This gives them a new constant 0. */
static weft_status relax_atomics(wf_bytes *module) {
    const uint32_t kinds = SpvMemorySemanticsUniformMemoryMask |
                           SpvMemorySemanticsWorkgroupMemoryMask |
                           SpvMemorySemanticsImageMemoryMask;
    uint32_t *start = (uint32_t *)module->data, bound = start[3], type = 0;
    if (bound > MAX_ID_BOUND) {
        return WEFT_OK;
    }
    uint32_t *types =
        calloc(bound + 1, sizeof *types); /* of the constants that are only such kinds */
    if (!types) {
        return wf_out_of_memory();
    }
    size_t code = 0;
    for (size_t at = WF_HEADER_WORDS, length; (length = length_at(module, at)); at += length) {
        uint32_t *words = start + at, op = wf_opcode(words);
        code = !code && op == SpvOpFunction ? at : code;
        if (op == SpvOpConstant && length == 4 && words[2] < bound && words[3] &&
            !(words[3] & ~kinds)) {
            types[words[2]] = words[1];
        }
        size_t first = op == SpvOpAtomicStore ? 3 : 5,
               end = first + 1 + (op == SpvOpAtomicCompareExchange);
        bool atomic = code && (op == SpvOpAtomicStore || wf_kind_of(op) == WF_KIND_ATOMIC);
        for (size_t n = first; atomic && n < end && n < length; n++) {
            if (words[n] < bound && types[words[n]]) {
                type = types[words[n]];
                words[n] = bound;
            }
        }
    }
    free(types);
    const uint32_t zero[] = {4 << SpvWordCountShift | SpvOpConstant, type, bound, 0};
    size_t rest = module->size - code * sizeof *zero;
    if (type && wf_bytes_extend(module, sizeof zero)) {
        start = (uint32_t *)module->data;
        start[3]++;
        memmove(start + code + WF_COUNT(zero), start + code, rest);
        memcpy(start + code, zero, sizeof zero);
    }
    return wf_bytes_status(module);
}

weft_status wf_spirv_words(const void *spirv, size_t size, wf_bytes *words) {
    if (size < WF_HEADER_WORDS * sizeof(uint32_t) || !has_magic(spirv)) {
        return wf_fail(WEFT_ERROR_INVALID, "not SPIR-V: it does not start with a module's header");
    }
    if (size % sizeof(uint32_t)) {
        return wf_fail(WEFT_ERROR_INVALID, "invalid SPIR-V: %zu bytes are not whole words", size);
    }
    if (size > MAX_MODULE_SIZE) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "the SPIR-V module has %zu bytes; the limit is %zu",
                       size, MAX_MODULE_SIZE);
    }
    wf_bytes_append(words, spirv, size);
    WF_TRY(wf_bytes_status(words));
    uint32_t *word = (uint32_t *)words->data;
    if (*word != SpvMagicNumber) {
        for (size_t n = 0; n < size / sizeof *word; n++) {
            word[n] = __builtin_bswap32(word[n]);
        }
    }
    return relax_atomics(words);
}

/* The validator's time grows with the square of a function's blocks. */
static weft_status check_functions(const uint32_t *words, size_t count) {
    uint32_t blocks = 0;
    for (size_t at = WF_HEADER_WORDS; at < count && wf_length(words + at);
         at += wf_length(words + at)) {
        blocks = wf_opcode(words + at) == SpvOpFunction
                     ? 0
                     : blocks + (wf_opcode(words + at) == SpvOpLabel);
        if (blocks > MAX_FUNCTION_BLOCKS) {
            return wf_fail(WEFT_ERROR_UNSUPPORTED, "a function is too large: it has over %d blocks",
                           MAX_FUNCTION_BLOCKS);
        }
    }
    return WEFT_OK;
}

static weft_status validate(const uint32_t *words, size_t count, spv_target_env rules) {
    WF_TRY(check_functions(words, count));
    spv_context context = spvContextCreate(rules);
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetScalarBlockLayout(options, true);
    spvValidatorOptionsSetWorkgroupScalarBlockLayout(options, true);
    spvValidatorOptionsSetAllowLocalSizeId(options, true);
    spvValidatorOptionsSetUniversalLimit(
        options, spv_validator_limit_max_control_flow_nesting_depth, MAX_FLOW_DEPTH);
    spv_diagnostic diagnostic = NULL;
    spv_const_binary_t binary = {words, count};
    weft_status status = WEFT_OK;
    if (spvValidateWithOptions(context, options, &binary, &diagnostic) != SPV_SUCCESS) {
        const char *reason = diagnostic ? diagnostic->error : "no reason given";
        size_t length = strlen(reason);
        while (length && reason[length - 1] == '\n') {
            length--;
        }
        status = strstr(reason, "Control Flow nesting")
                     ? wf_fail(WEFT_ERROR_UNSUPPORTED, "control flow is nested more than %d deep",
                               MAX_FLOW_DEPTH)
                     : wf_fail(WEFT_ERROR_INVALID, "invalid SPIR-V: %.*s", (int)length, reason);
    }
    spvDiagnosticDestroy(diagnostic);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
    return status;
}

weft_status wf_spirv_validate(const void *spirv, size_t size) {
    wf_bytes words = {0};
    weft_status status = wf_spirv_words(spirv, size, &words);
    if (status == WEFT_OK) {
        const uint32_t *start = (const uint32_t *)words.data;
        size_t count = words.size / sizeof *start;
        status = validate(start, count, SPV_ENV_VULKAN_1_3);
        /* naga gives a layout to types in memory that has none, where the reader ignores it. That
         * rule is among the last that are checked, so SPIR-V's own rules do for what is left. */
        if (status != WEFT_OK &&
            strstr(weft_last_error(), "invalid SPIR-V: [VUID-StandaloneSpirv-None-10684]") ==
                weft_last_error()) {
            status = validate(start, count, SPV_ENV_UNIVERSAL_1_6);
        }
    }
    wf_bytes_free(&words);
    return status;
}
