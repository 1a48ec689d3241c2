/* Finds and runs DXC, Microsoft's compiler. */
#include "base/platform.h"
#include "base/process.h"
#include "compiler/frontends/hlsl/module.h"
#include "compiler/frontends/hlsl/scopes.h"

#include <stdio.h>
#include <string.h>

weft_status wf_find_dxc(wf_bytes *path) {
    const char *chosen = wf_trusted_variable("WEFT_DXC");
    const char *sdk = wf_trusted_variable("VULKAN_SDK");
    if (chosen && *chosen) {
        wf_bytes_printf(path, "%s", strcmp(chosen, "0") == 0 ? "" : chosen);
        return wf_bytes_status(path);
    }
    wf_bytes folder = {0};
    if (sdk && *sdk) {
        wf_bytes_printf(&folder, "%s/bin", sdk);
    }
    path->failed |= folder.failed;
    if (!wf_find_program("dxc", folder.data, path)) {
        wf_find_program("dxc", wf_trusted_variable("PATH"), path);
    }
    wf_bytes_free(&folder);
    return wf_bytes_status(path);
}

/* DXC names a variable without its namespace, so two resources could get one name. */
static void rename_namesakes(wf_hlsl *hlsl) {
    bool has_namesakes = false;
    WF_EACH_RESOURCE(hlsl, resource) {
        const wf_token *name = resource->token;
        has_namesakes |=
            wf_symbol_get(&hlsl->symbols, hlsl, name->text, (size_t)name->length) != NULL;
        wf_symbol_set(&hlsl->symbols, hlsl, name->text, (size_t)name->length, resource);
    }
    if (has_namesakes) {
        WF_EACH_RESOURCE(hlsl, resource) {
            wf_hlsl_rename(&hlsl->symbols, resource->token->declaration);
        }
    }
}

/* DXC takes the first function with the entry point's name for it, and miscounts the members of a
 * cbuffer that holds a static one. */
static void avoid_faults(wf_hlsl *hlsl) {
    wf_hlsl_decl *first = wf_hlsl_resolve(&hlsl->symbols, wf_first_token(&hlsl->tokens));
    wf_hlsl_decl *entry = hlsl->entry_token->declaration, *namesake = entry;
    while (namesake && namesake->overload) {
        namesake = namesake->overload;
    }
    wf_hlsl_rename(&hlsl->symbols, namesake == entry ? NULL : namesake);
    for (wf_hlsl_decl *each = first; each; each = each->next) {
        if (each->overload && each->overload->new_name) {
            wf_hlsl_rename(&hlsl->symbols, each);
        } else if (each->container && wf_is_global(each) && wf_find_qualifier(each, "static")) {
            wf_hlsl_hoist(hlsl, each, each->container);
            each->end->instead = "";
        }
    }
    rename_namesakes(hlsl);
    wf_hlsl_apply_names(hlsl);
}

/* For SPIR-V, DXC's lit() multiplies where it should raise to a power. */
static void replace_lit(wf_hlsl *hlsl, wf_bytes *text) {
    bool used = false;
    for (wf_token *token = wf_first_token(&hlsl->tokens); token->kind; token++) {
        if (wf_token_is(token, "lit") && wf_token_is(token + 1, "(") && !token->declaration &&
            !wf_token_is(token - 1, ". ::")) {
            token->instead = "wf_lit";
            used = true;
        }
    }
    if (used) {
        wf_bytes_printf(text, "float4 wf_lit(float l, float h, float m) { return "
                              "float4(lit(l, h, m).xy, l < 0 || h < 0 ? 0 : pow(h, m), 1); }\n");
    }
}

static weft_status run(wf_hlsl *hlsl, const wf_bytes *text, wf_process_result *result) {
    char version[16];
    snprintf(version, sizeof version, "%d", hlsl->version);
    const char *arguments[20] = {
        hlsl->dxc,      "-spirv",     "-T", "cs_6_7",    "-fspv-target-env=vulkan1.1",
        "-HV",          version,      "-E", hlsl->entry, "-Fo",
        wf_output_file, wf_input_file};
    const char **next = arguments;
    while (*next) {
        next++;
    }
    if (hlsl->has_16_bit_types) {
        *next++ = "-enable-16bit-types";
    }
    if (hlsl->is_for_unity) {
        *next++ = "-fvk-use-dx-layout";
    }
    if (hlsl->options->report_bounds) {
        *next++ = "-fspv-debug=line";
    }
    return wf_run_process(arguments, text, result);
}

static weft_status take_result(wf_hlsl *hlsl, wf_process_result *result, wf_bytes *spirv) {
    wf_bytes *messages = &result->messages;
    while (messages->size && strchr("\r\n", messages->data[messages->size - 1])) {
        wf_bytes_truncate(messages, messages->size - 1);
    }
    const char *said = messages->size ? messages->data : "";
    if (result->signal) {
        return wf_fail(WEFT_ERROR_DRIVER,
                       "%s: DXC (%s) was ended by signal %d; set WEFT_DXC=0 to use glslang\n%s",
                       hlsl->source->name, hlsl->dxc, result->signal, said);
    }
    if (result->failed || !result->output.size) {
        hlsl->lacks_spirv = strstr(said, "SPIR-V CodeGen not available") != NULL;
        return wf_fail(WEFT_ERROR_COMPILE, "DXC (%s) cannot compile %s as HLSL %d:\n%s", hlsl->dxc,
                       hlsl->source->name, hlsl->version, said);
    }
    if (*said) {
        wf_bytes_printf(&hlsl->warnings, "DXC warns:\n%s\n", said);
    }
    weft_status status = wf_spirv_validate(result->output.data, result->output.size);
    if (status != WEFT_OK) {
        return wf_fail(status, "%s: from DXC (%s): %s", hlsl->source->name, hlsl->dxc,
                       weft_last_error());
    }
    return wf_hlsl_finish_module(hlsl, &result->output, spirv);
}

weft_status wf_hlsl_compile_with_dxc(wf_hlsl *hlsl, wf_bytes *spirv) {
    wf_bytes text = {0};
    wf_process_result result = {0};
    avoid_faults(hlsl);
    replace_lit(hlsl, &text);
    wf_hlsl_print(wf_first_token(&hlsl->tokens), NULL, NULL, &text);
    weft_status status = wf_bytes_status(&text);
    status = status == WEFT_OK ? run(hlsl, &text, &result) : status;
    status = status == WEFT_OK ? take_result(hlsl, &result, spirv) : status;
    wf_bytes_free(&text);
    wf_bytes_free(&result.output);
    wf_bytes_free(&result.messages);
    return status;
}
