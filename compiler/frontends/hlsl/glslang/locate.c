/* When glslang makes invalid code, shaderc gives neither the module nor a line. The line is found
 * by bisection. An endless loop in front of a statement makes it unreachable, and glslang still
 * checks such a statement, but emits nothing for it. */
#include "compiler/frontends/hlsl/glslang/rewrite.h"

#include <string.h>

enum { MAX_SEARCHED_TOKENS = 1 << 16 }; /* so that the refusal stays quick */

/* Lists the first token of each statement in the user's functions. */
static void list_statements(wf_token *token, wf_bytes *statements) {
    int braces = 0, parentheses = 0;
    for (; token->kind; token++) {
        bool opens_block = wf_token_is(token, "{") && wf_token_is(token - 1, ") else do ; { }");
        braces += wf_token_is(token, "{") && (braces || opens_block);
        braces -= wf_token_is(token, "}") && braces;
        parentheses += wf_token_is(token, "(") - wf_token_is(token, ")");
        if (braces && !parentheses && (opens_block || wf_token_is(token, "; }")) &&
            !wf_token_is(token + 1, "else while case default { } ; ,") &&
            strncmp(token->file, WF_PRELUDE_NAME, strlen(WF_PRELUDE_NAME)) != 0) {
            const wf_token *first = token + 1;
            wf_bytes_append(statements, (const void *)&first, sizeof(wf_token *));
        }
    }
}

static bool is_invalid(wf_shaderc_job job, wf_token *first) {
    wf_bytes text = {0}, spirv = {0};
    wf_hlsl_print(first, NULL, NULL, &text);
    job.text = &text;
    bool invalid = !text.failed && wf_shaderc_compile(&job, &spirv, NULL) != WEFT_OK &&
                   strstr(weft_last_error(), WF_INVALID_CODE);
    wf_bytes_free(&text);
    wf_bytes_free(&spirv);
    return invalid;
}

/* Returns the first statement that makes the code invalid, or null if it is so without any. */
static const wf_token *bisect(const wf_shaderc_job *job, wf_token *first, wf_token **statements,
                              size_t count) {
    size_t low = 0, high = count; /* bounds on the fewest statements that give invalid code */
    while (low < high) {
        size_t kept = (low + high) / 2;
        for (size_t i = 0; i < count; i++) {
            statements[i]->before = i < kept ? NULL : "for (;;) {} ";
        }
        if (is_invalid(*job, first)) {
            high = kept;
        } else {
            low = kept + 1;
        }
    }
    return low ? statements[low - 1] : NULL;
}

weft_status wf_hlsl_refuse_invalid_code(const wf_shaderc_job *job) {
    wf_bytes tokens = {0}, statements = {0};
    const wf_token *found = NULL;
    if (wf_tokenize(job->text->data, job->name, &tokens) == WEFT_OK &&
        tokens.size / sizeof(wf_token) <= MAX_SEARCHED_TOKENS) {
        list_statements(wf_first_token(&tokens), &statements);
        found = bisect(job, wf_first_token(&tokens), (wf_token **)statements.data,
                       statements.size / sizeof(wf_token *));
    }
    weft_status status =
        found ? wf_fail(WEFT_ERROR_UNSUPPORTED,
                        "%.*s:%d: error: glslang makes invalid code of this statement; "
                        "write it another way, or " WF_INSTALL_DXC,
                        found->file_length, found->file, found->line)
              : wf_fail(WEFT_ERROR_UNSUPPORTED,
                        "%s: glslang makes invalid code of this HLSL, perhaps of a declaration "
                        "such as a matrix with one row or column; " WF_INSTALL_DXC,
                        job->name);
    wf_bytes_free(&tokens);
    wf_bytes_free(&statements);
    return status;
}
