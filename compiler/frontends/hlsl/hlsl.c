/* Chooses the compiler and the language's version, and runs the steps that both compilers share. */
#include "compiler/frontends/hlsl/hlsl.h"

#include "base/platform.h"
#include "compiler/frontends/preprocessor/preprocessor.h"
#include "compiler/frontends/text/source_limits.h"

#include <stdlib.h>
#include <string.h>

/* The macros of `dxc -spirv`. */
static void predefine(const wf_hlsl *hlsl, wf_bytes *defines) {
    static const char *const stages[] = {"PIXEL",  "VERTEX",  "GEOMETRY", "HULL",
                                         "DOMAIN", "COMPUTE", "LIBRARY"};
    for (int i = 0; i < (int)(sizeof stages / sizeof *stages); i++) {
        wf_bytes_printf(defines, "#define __SHADER_STAGE_%s %d\n", stages[i], i);
    }
    wf_bytes_printf(defines,
                    "#define __SHADER_STAGE_MESH 13\n#define __SHADER_STAGE_AMPLIFICATION 14\n"
                    "#define __SHADER_TARGET_STAGE __SHADER_STAGE_COMPUTE\n"
                    "#define __SHADER_TARGET_MAJOR 6\n#define __SHADER_TARGET_MINOR %d\n"
                    "#define __spirv__ 1\n"
                    "#define __SPIRV_MAJOR_VERSION__ 1\n#define __SPIRV_MINOR_VERSION__ 3\n"
                    "#define __HLSL_VERSION %d\n%s",
                    hlsl->dxc ? 7 : 0, hlsl->version,
                    hlsl->dxc ? "#define __hlsl_dx_compiler 1\n" : "");
}

static weft_status preprocess(wf_hlsl *hlsl, wf_bytes *consulted) {
    wf_bytes defines = {0};
    predefine(hlsl, &defines);
    weft_status status = wf_hlsl_read_unity_pragmas(hlsl, &defines);
    if (status == WEFT_OK) {
        status = wf_preprocess(hlsl->source, hlsl->options, defines.data, consulted, &hlsl->text);
    }
    wf_bytes_free(&defines);
    return status;
}

static weft_status run_steps(wf_hlsl *hlsl, wf_bytes *spirv, wf_bytes *consulted) {
    WF_TRY(preprocess(hlsl, consulted));
    WF_TRY(wf_tokenize(hlsl->text.data, hlsl->source->name, &hlsl->tokens));
    wf_token *first = wf_first_token(&hlsl->tokens);
    WF_TRY(wf_check_nesting(first));
    WF_TRY(wf_match_brackets(first));
    WF_TRY(wf_check_expansion(first, true));
    WF_TRY(wf_hlsl_outline(hlsl));
    WF_TRY(hlsl->dxc ? wf_hlsl_compile_with_dxc(hlsl, spirv)
                     : wf_hlsl_compile_with_glslang(hlsl, spirv));
    wf_set_warnings(hlsl->warnings.data ? hlsl->warnings.data : "");
    return wf_bytes_status(&hlsl->warnings);
}

/* Takes a copy of the settings, since an attempt cannot be repeated. */
static weft_status attempt(wf_hlsl *settings, wf_bytes *spirv, wf_bytes *consulted) {
    wf_hlsl hlsl = *settings;
    weft_status status = run_steps(&hlsl, spirv, consulted);
    settings->lacks_spirv = hlsl.lacks_spirv;
    wf_bytes_free(&hlsl.text);
    wf_bytes_free(&hlsl.tokens);
    wf_bytes_free(&hlsl.resources);
    wf_bytes_free(&hlsl.warnings);
    return wf_symbol_table_free(&hlsl.symbols, status);
}

static size_t count_errors(const char *message) {
    size_t count = 0;
    for (; (message = strstr(message, "error:")); message++) {
        count++;
    }
    return count;
}

/* HLSL 2021 changed the meaning of &&, || and a loop variable's scope, so it is only for source
 * that does not compile as 2018. If neither works, the one with fewer errors is reported. */
static weft_status attempt_both_versions(wf_hlsl *settings, wf_bytes *spirv, wf_bytes *consulted) {
    weft_status status = attempt(settings, spirv, consulted);
    if (status != WEFT_ERROR_COMPILE || settings->lacks_spirv) {
        return status;
    }
    char first_message[WF_MESSAGE_SIZE];
    memcpy(first_message, weft_last_error(), sizeof first_message);
    settings->version = 2021;
    status = attempt(settings, spirv, consulted);
    settings->version = 2018;
    if (status == WEFT_ERROR_COMPILE && !strstr(first_message, "#error") &&
        count_errors(first_message) <= count_errors(weft_last_error())) {
        wf_set_error("%s", first_message);
    }
    return status;
}

/* The number that the user defines the macro as, or 0. */
static int defined_number(const weft_kernel_options *options, const char *name) {
    int number = 0;
    for (size_t i = 0; i < options->define_count; i++) {
        const char *define = options->defines[i];
        size_t length = strcspn(define, "=");
        if (wf_is_among(define, length, name)) {
            number = define[length] ? (int)strtol(define + length + 1, NULL, 10) : 1;
        }
    }
    return number;
}

static weft_status compile(wf_hlsl settings, wf_bytes *spirv, wf_bytes *consulted) {
    int chosen = defined_number(settings.options, "__HLSL_VERSION");
    settings.has_16_bit_types = defined_number(settings.options, "__HLSL_ENABLE_16_BIT") != 0;
    settings.version = chosen ? chosen : 2018;
    if (settings.dxc) {
        weft_status status = chosen ? attempt(&settings, spirv, consulted)
                                    : attempt_both_versions(&settings, spirv, consulted);
        if (!settings.lacks_spirv) { /* The Windows SDK's build lacks it. */
            return status;
        }
        settings.dxc = NULL;
    }
    if (settings.version > 2018) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "%s: glslang lacks HLSL %d; " WF_INSTALL_DXC,
                       settings.source->name, settings.version);
    }
    return attempt(&settings, spirv, consulted);
}

weft_status wf_hlsl_to_spirv(const wf_source *source, const weft_kernel_options *options,
                             wf_bytes *spirv, wf_bytes *consulted) {
    wf_bytes dxc = {0};
    weft_status status = wf_find_dxc(&dxc);
    if (status == WEFT_OK) {
        wf_hlsl settings = {
            .source = source, .options = options, .dxc = dxc.size ? dxc.data : NULL};
        status = compile(settings, spirv, consulted);
    }
    wf_bytes_free(&dxc);
    return status;
}

weft_status wf_hlsl_add_compiler_to_key(wf_digest *key) {
    wf_bytes dxc = {0};
    wf_file_facts facts;
    weft_status status = wf_find_dxc(&dxc);
    if (status == WEFT_OK && dxc.size && wf_examine_file(dxc.data, &facts)) {
        wf_digest_add_text(key, dxc.data);
        wf_digest_add(key, &facts.size, sizeof facts.size);
        wf_digest_add(key, &facts.modified_ns, sizeof facts.modified_ns);
    }
    wf_bytes_free(&dxc);
    return status;
}
