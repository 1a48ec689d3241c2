#include "compiler/frontends/spirv/reader.h"

#include <spirv-tools/libspirv.h>
#include <string.h>

#define MAX_MODULE_SIZE ((size_t)64 << 20)
#define MAX_FUNCTION_BLOCKS 16384
#define MAX_FLOW_DEPTH 256 /* the validator's time grows with its cube */

static bool has_magic(const void *spirv) {
    uint32_t magic;
    memcpy(&magic, spirv, sizeof magic);
    return magic == SpvMagicNumber || __builtin_bswap32(magic) == SpvMagicNumber;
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
    return WEFT_OK;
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

static weft_status validate(const uint32_t *words, size_t count) {
    WF_TRY(check_functions(words, count));
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_3);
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
        status = validate((const uint32_t *)words.data, size / sizeof(uint32_t));
    }
    wf_bytes_free(&words);
    return status;
}
