#include "tests/compiler/support.h"

#define BUFFER "layout(binding = 0) buffer A { float a[]; };"

static void malformed_modules(void **state) {
    subject *s = *state;
    compile_glsl(s, BUFFER "void main() { a[0] = 1; }");
    size_t size = s->spirv.size;
    wf_bytes_truncate(&s->spirv, size - 1);
    expect_refusal(s, WEFT_ERROR_INVALID, "whole words");
    wf_bytes_truncate(&s->spirv, size - 8);
    expect_refusal(s, WEFT_ERROR_INVALID, "invalid SPIR-V");
    wf_bytes_truncate(&s->spirv, 3);
    expect_refusal(s, WEFT_ERROR_INVALID, "not SPIR-V");
}

static void unsupported_parts_are_named(void **state) {
    subject *s = *state;
    const char *const cases[][2] = {
        {"layout(binding = 1, r32f) uniform image2DMS image;"
         "void main() { imageStore(image, ivec2(0), 1, vec4(1)); }",
         "multisampled"},
        {"#extension GL_EXT_shader_realtime_clock : require\n" BUFFER
         "void main() { a[0] = clockRealtime2x32EXT().x; }",
         "OpReadClockKHR"},
        {"#extension GL_NV_shader_sm_builtins : require\n" BUFFER
         "void main() { a[0] = gl_SMIDNV; }",
         "SMIDNV"},
        {"#extension GL_AMD_shader_trinary_minmax : require\n" BUFFER
         "void main() { a[0] = min3(a[1], a[2], a[3]); }",
         "SPV_AMD_shader_trinary_minmax"},
    };
    for (size_t n = 0; n < WF_COUNT(cases); n++) {
        compile_glsl(s, cases[n][0]);
        expect_refusal(s, WEFT_ERROR_UNSUPPORTED, cases[n][1]);
    }
}

static void ruled_out_code_is_not_refused(void **state) {
    create_from_glsl(*state, "layout(constant_id = 0) const bool DRAW = false;"
                             "layout(binding = 1, r32f) uniform image2DMS image;"
                             "void main() { if (DRAW) imageStore(image, ivec2(0), 1, vec4(1)); }");
}

static void wrong_constants(void **state) {
    subject *s = *state;
    compile_glsl(s, "layout(local_size_x_id = 0) in;"
                    "layout(constant_id = 1) const int N = 4;"
                    "layout(constant_id = 2) const bool B = true;"
                    "layout(constant_id = 3) const float F = 1;" BUFFER "shared float tile[N];"
                    "void main() { tile[int(a[0])] = B ? F : 0; a[1] = tile[0]; }");
    const struct {
        weft_constant constant;
        const char *words;
    } cases[] = {
        {{.id = 0, .integer = 0}, "no extent may be 0"},
        {{.id = 0, .integer = -1}, "takes 0 to 4294967295"},
        {{.id = 1, .integer = 1LL << 31}, "takes -2147483648 to 2147483647"},
        {{.id = 1, .real = 2.5}, "is an integer"},
        {{.id = 1, .integer = -3}, "the length -3"},
        {{.id = 2, .integer = 2}, "takes 0 to 1"},
        {{.id = 3, .real = 1e39}, "too large"},
    };
    s->options.constant_count = 1;
    for (size_t n = 0; n < WF_COUNT(cases); n++) {
        s->options.constants = &cases[n].constant;
        expect_refusal(s, WEFT_ERROR_INVALID, cases[n].words);
    }
}

static void entry_points_are_listed(void **state) {
    subject *s = *state;
    assemble(s, "OpCapability Shader OpMemoryModel Logical GLSL450 "
                "OpEntryPoint GLCompute %f \"first\" OpEntryPoint GLCompute %g \"second\" "
                "OpExecutionMode %f LocalSize 1 1 1 OpExecutionMode %g LocalSize 2 1 1 "
                "%void = OpTypeVoid %type = OpTypeFunction %void "
                "%f = OpFunction %void None %type %1 = OpLabel OpReturn OpFunctionEnd "
                "%g = OpFunction %void None %type %2 = OpLabel OpReturn OpFunctionEnd");
    expect_refusal(s, WEFT_ERROR_INVALID, "no entry point 'main'; it has 'first', 'second'");
    s->entry = "second";
    expect_success(create(s));
    assert_int_equal(s->info->group_size[0], 2);
}

int run_refusal_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(malformed_modules),
        TEST(unsupported_parts_are_named),
        TEST(ruled_out_code_is_not_refused),
        TEST(wrong_constants),
        TEST(entry_points_are_listed),
    };
    return cmocka_run_group_tests_name("refusals", tests, NULL, NULL);
}
