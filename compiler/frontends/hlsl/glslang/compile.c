/* Runs glslang on rewritten HLSL, and words its messages. */
#include "compiler/frontends/hlsl/glslang/rewrite.h"
#include "compiler/frontends/hlsl/module.h"

#include <string.h>

/* Keeps the warnings about the user's own lines. */
static void take_warnings(wf_hlsl *hlsl, const wf_bytes *messages) {
    wf_bytes kept = {0};
    wf_bytes_append(&kept, hlsl->warnings.data, hlsl->warnings.size);
    for (const char *line = messages->data; line && *line; line += *line == '\n') {
        size_t length = strcspn(line, "\n");
        if (memmem(line, length, ": warning: ", strlen(": warning: ")) &&
            strncmp(line, WF_PRELUDE_NAME, strlen(WF_PRELUDE_NAME)) != 0) {
            wf_bytes_printf(&kept, "%.*s\n", (int)length, line);
        }
        line += length;
    }
    wf_bytes_truncate(&hlsl->warnings, 0);
    hlsl->warnings.failed |= kept.failed;
    if (kept.size) {
        wf_bytes_printf(&hlsl->warnings, "glslang warns:\n%s", kept.data);
    }
    wf_bytes_free(&kept);
}

static weft_status explain_failure(const wf_shaderc_job *job, weft_status status) {
    if (strstr(weft_last_error(), WF_INVALID_CODE)) {
        return wf_hlsl_refuse_invalid_code(job);
    }
    if (status != WEFT_ERROR_COMPILE) {
        return status;
    }
    return wf_fail(status,
                   "%.3800s\nIf the HLSL is valid, glslang lacks a part of it: " WF_INSTALL_DXC ".",
                   weft_last_error());
}

typedef struct stages {
    wf_bytes rewritten, mended, compiled, messages;
} stages;

static weft_status run_stages(wf_hlsl *hlsl, stages *made, wf_bytes *spirv) {
    WF_TRY(wf_hlsl_rewrite(hlsl, &made->rewritten));
    WF_TRY(wf_hlsl_mend(hlsl, &made->rewritten, &made->mended));
    /* Older versions of glslang give HLSL's buffers a decoration that SPIR-V 1.4 dropped. */
    const wf_shaderc_job job = {.name = hlsl->source->name,
                                .text = &made->mended,
                                .spirv_version = WF_SPIRV_VERSION(1, 3),
                                .keeps_lines = hlsl->options->report_bounds,
                                .hlsl_entry = hlsl->entry,
                                .has_16_bit_types = hlsl->has_16_bit_types};
    weft_status status = wf_shaderc_compile(&job, &made->compiled, &made->messages);
    if (status != WEFT_OK) {
        return explain_failure(&job, status);
    }
    WF_TRY(wf_bytes_status(&made->messages));
    take_warnings(hlsl, &made->messages);
    return wf_hlsl_finish_module(hlsl, &made->compiled, spirv);
}

weft_status wf_hlsl_compile_with_glslang(wf_hlsl *hlsl, wf_bytes *spirv) {
    stages made = {0};
    weft_status status = run_stages(hlsl, &made, spirv);
    wf_bytes_free(&made.rewritten);
    wf_bytes_free(&made.mended);
    wf_bytes_free(&made.compiled);
    wf_bytes_free(&made.messages);
    return status;
}
