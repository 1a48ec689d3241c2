/* Export to languages that Weft can write but that no backend takes as native source. */
#include "conformance/case.h"

#include <string.h>

static char *exported(wf_test *t, const char *target) {
    const weft_kernel_options options = {
        .source.code = "layout(local_size_x = 4) in;\n"
                       "layout(binding = 0) buffer Squares { uint squares[]; };\n"
                       "void main() { uint i = gl_LocalInvocationIndex; squares[i] = i * i; }\n"};
    void *text = NULL;
    size_t size = 0;
    weft_status status = weft_compile(&options, target, NULL, &text, &size);
    if (status != WEFT_OK && (strstr(weft_last_error(), "no SPIRV-Cross") ||
                              strstr(weft_last_error(), "without SPIRV-Cross"))) {
        wf_test_skip(t, "needs SPIRV-Cross");
    }
    WF_OK(t, status);
    wf_defer(t, weft_free, text);
    return text;
}

/* What Weft can read back must still give the same result. */
static void exports(wf_test *t) {
    const uint32_t want[] = {0, 1, 4, 9};
    const char *const targets[] = {"essl", "hlsl"};
    for (size_t i = 0; i < WF_LENGTH(targets); i++) {
        weft_view squares = wf_output(t, sizeof want);
        WF_RUN(t, wf_kernel_from(t, &(weft_kernel_options){.source.code = exported(t, targets[i])}),
               1, squares);
        wf_expect_exact(t, targets[i], WEFT_TYPE_U32, squares, want);
    }
    WF_EXPECT(t, strstr(exported(t, "essl"), "#version 310 es"));
    WF_EXPECT(t, strstr(exported(t, "msl"), "kernel void main0(device Squares&"));
}

const wf_case wf_foreign_cases[] = {WF_CASE(exports), {0}};
