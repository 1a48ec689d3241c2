#include "tests/compiler/support.h"

#include "compiler/frontends/frontend.h"
#include "compiler/ir/ir.h"

#include <spirv-tools/libspirv.h>
#include <stdlib.h>
#include <string.h>

int set_up(void **state) {
    subject *s = calloc(1, sizeof *s);
    if (!s) {
        return -1;
    }
    s->target = (wf_target){.language = WEFT_LANGUAGE_SPIRV,
                            .spirv_version = WF_SPIRV_VERSION(1, 6),
                            .features = UINT64_MAX,
                            .max_push_size = 128};
    *state = s;
    return 0;
}

int tear_down(void **state) {
    subject *s = *state;
    wf_module_destroy(s->module);
    wf_bytes_free(&s->spirv);
    wf_bytes_free(&s->text);
    free(s);
    return 0;
}

void expect_success(weft_status status) {
    if (status != WEFT_OK) {
        fail_msg("%s", weft_last_error());
    }
}

void compile_glsl(subject *s, const char *source) {
    wf_source loaded = {.language = WEFT_LANGUAGE_GLSL, .name = "test.comp"};
    wf_bytes_printf(&loaded.code,
                    "#version 460\n"
                    "#extension GL_EXT_buffer_reference : enable\n"
                    "#extension GL_EXT_nonuniform_qualifier : enable\n"
                    "#extension GL_EXT_scalar_block_layout : enable\n"
                    "#extension GL_EXT_shader_16bit_storage : enable\n"
                    "#extension GL_EXT_shader_8bit_storage : enable\n"
                    "#extension GL_KHR_shader_subgroup_arithmetic : enable\n"
                    "%s\n%s",
                    strstr(source, "local_size") ? "" : "layout(local_size_x = 64) in;", source);
    wf_bytes consulted = {0};
    wf_bytes_free(&s->spirv);
    weft_status status =
        wf_source_to_spirv(&loaded, &s->options, WF_SPIRV_VERSION(1, 5), &s->spirv, &consulted);
    wf_bytes_free(&loaded.code);
    wf_bytes_free(&consulted);
    expect_success(status);
}

static void expect_no_diagnostic(spv_diagnostic diagnostic) {
    if (diagnostic) {
        fail_msg("%s", diagnostic->error);
    }
}

void assemble(subject *s, const char *source) {
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_1);
    spv_binary binary = NULL;
    spv_diagnostic diagnostic = NULL;
    spvTextToBinary(context, source, strlen(source), &binary, &diagnostic);
    expect_no_diagnostic(diagnostic);
    wf_bytes_free(&s->spirv);
    wf_bytes_append(&s->spirv, binary->code, binary->wordCount * sizeof *binary->code);
    spvBinaryDestroy(binary);
    spvContextDestroy(context);
}

weft_status create(subject *s) {
    wf_module_destroy(s->module);
    s->module = NULL;
    WF_TRY(wf_spirv_validate(s->spirv.data, s->spirv.size));
    WF_TRY(wf_module_create(s->spirv.data, s->spirv.size, s->entry, &s->options, &s->module));
    s->info = &wf_module_reflection(s->module)->info;
    return WEFT_OK;
}

void create_from_glsl(subject *s, const char *source) {
    compile_glsl(s, source);
    expect_success(create(s));
}

void expect_refusal(subject *s, weft_status status, const char *words) {
    assert_int_equal(create(s), status);
    if (!strstr(weft_last_error(), words)) {
        fail_msg("'%s' is not in: %s", words, weft_last_error());
    }
}

static void validate(wf_ir *ir, const char *pass, bool changed, void *context) {
    (void)changed;
    (void)context;
    wf_validate_ir(ir, pass);
}

weft_status generate_for(subject *s, const wf_target *target, unsigned variant) {
    wf_generated result;
    const wf_generate_options options = {target, variant, .observer.after_pass = validate};
    weft_status status = wf_module_generate(s->module, &options, &result);
    wf_bytes_free(&s->text);
    s->text = result.code;
    s->calling = result.calling;
    return status;
}

void generate(subject *s, unsigned variant) {
    expect_success(generate_for(s, &s->target, variant));
    wf_bytes code = s->text;
    s->text = (wf_bytes){0};
    bool older = s->target.spirv_version < WF_SPIRV_VERSION(1, 4);
    spv_context context = spvContextCreate(older ? SPV_ENV_VULKAN_1_1 : SPV_ENV_VULKAN_1_3);
    const uint32_t *words = (const uint32_t *)code.data;
    spv_diagnostic diagnostic = NULL;
    spvValidateBinary(context, words, code.size / sizeof *words, &diagnostic);
    expect_no_diagnostic(diagnostic);

    spv_text text = NULL;
    spvBinaryToText(context, words, code.size / sizeof *words,
                    SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES, &text, &diagnostic);
    expect_no_diagnostic(diagnostic);
    wf_bytes_append(&s->text, text->str, text->length);
    spvTextDestroy(text);
    spvContextDestroy(context);
    wf_bytes_free(&code);
}

size_t count_of(const subject *s, const char *words) {
    size_t count = 0;
    for (const char *at = s->text.data; (at = strstr(at, words)); at++) {
        count++;
    }
    return count;
}
