#include "tests/compiler/support.h"

#include <string.h>

/* Functions that each call the one before, `calls` times. */
static void compile_chain(subject *s, int depth, int calls) {
    wf_bytes_printf(&s->text, "layout(binding = 0) buffer A { uint a; }; void f0() { a++; }");
    for (int n = 1; n <= depth; n++) {
        wf_bytes_printf(&s->text, "void f%d() {", n);
        for (int call = 0; call < calls; call++) {
            wf_bytes_printf(&s->text, "f%d();", n - 1);
        }
        wf_bytes_printf(&s->text, "}\n");
    }
    wf_bytes_printf(&s->text, "void main() { f%d(); }", depth);
    compile_glsl(s, s->text.data);
}

static void inlining_that_explodes(void **state) {
    compile_chain(*state, 40, 2);
    expect_refusal(*state, WEFT_ERROR_UNSUPPORTED, "too large");
}

static void calls_nested_too_deep(void **state) {
    compile_chain(*state, 300, 1);
    expect_refusal(*state, WEFT_ERROR_UNSUPPORTED, "nested over 256 deep");
}

static void too_many_blocks(void **state) {
    subject *s = *state;
    wf_bytes_printf(&s->text, "layout(binding = 0) buffer A { bool a; }; void main() {");
    for (int n = 0; n < 8192; n++) {
        wf_bytes_printf(&s->text, "if (a) a = false;\n");
    }
    wf_bytes_printf(&s->text, "}");
    compile_glsl(s, s->text.data);
    expect_refusal(s, WEFT_ERROR_UNSUPPORTED, "over 16384 blocks");
}

static void repeat(wf_bytes *text, const char *part, int count) {
    for (int n = 0; n < count; n++) {
        wf_bytes_printf(text, "%s", part);
    }
}

static void flow_that_inlining_nests_too_deep(void **state) {
    subject *s = *state;
    wf_bytes_printf(&s->text, "layout(binding = 0) buffer A { bool a; }; void f0() { a = !a; }");
    for (int n = 1; n <= 11; n++) {
        wf_bytes_printf(&s->text, "void f%d() {", n);
        repeat(&s->text, "if (a) ", 100);
        wf_bytes_printf(&s->text, "f%d(); }\n", n - 1);
    }
    wf_bytes_printf(&s->text, "void main() { f11(); }");
    create_from_glsl(s, s->text.data);
    assert_int_equal(generate_for(s, &s->target, 0), WEFT_ERROR_UNSUPPORTED);
    assert_non_null(strstr(weft_last_error(), "nested more than 1000 deep"));
}

static void deep_source(void **state) {
    subject *s = *state;
    const struct {
        const char *start, *part, *end;
        bool refused;
    } cases[] = {
        {"void main() { a = ", "a + ", "a; }", true},
        {"void main() { ", "if (a > 0) a = 0; else ", "a = 1; }", true},
        {"#if ", "(", "", true},
        {"void main() { a = int[](", "-1, ", "0)[a]; }", false},
        {"void main() { /*", "-(", "*/ }", false},
    };
    for (size_t n = 0; n < WF_COUNT(cases); n++) {
        wf_bytes_truncate(&s->text, 0);
        wf_bytes_printf(&s->text, "layout(binding = 0) buffer A { int a; };\n%s", cases[n].start);
        repeat(&s->text, cases[n].part, 30000);
        wf_bytes_printf(&s->text, "%s", cases[n].end);
        const weft_kernel_options options = {.source = {.path = "k.comp", .code = s->text.data}};
        void *code = NULL;
        size_t size = 0;
        weft_status status = weft_compile(&options, "spirv", NULL, &code, &size);
        weft_free(code);
        assert_int_equal(status, cases[n].refused ? WEFT_ERROR_UNSUPPORTED : WEFT_OK);
        assert_true(!cases[n].refused || strstr(weft_last_error(), "k.comp:2: error: "));
    }
}

static void sizes(void **state) {
    const char *const cases[][2] = {
        {"layout(binding = 0) buffer A { uint a; } many[65]; void main() { many[0].a = 1; }",
         "65 buffers; the limit is 64"},
        {"layout(push_constant) uniform P { uint p[129]; }; void main() { p[0]; }",
         "516 bytes of push constants"},
        {"layout(binding = 0) buffer A { uint a; };"
         "void main() { uint v[200000]; v[a] = 1; a = v[2]; }",
         "800000 bytes"},
        {"layout(binding = 0) buffer A { uint a; }; shared uint v[60000][60000];"
         "void main() { a = v[a][a]; }",
         "14400000000 bytes"},
    };
    for (size_t n = 0; n < WF_COUNT(cases); n++) {
        compile_glsl(*state, cases[n][0]);
        expect_refusal(*state, WEFT_ERROR_UNSUPPORTED, cases[n][1]);
    }
}

int run_limit_tests(void) {
    const struct CMUnitTest tests[] = {TEST(inlining_that_explodes),
                                       TEST(calls_nested_too_deep),
                                       TEST(too_many_blocks),
                                       TEST(deep_source),
                                       TEST(flow_that_inlining_nests_too_deep),
                                       TEST(sizes)};
    return cmocka_run_group_tests_name("limits", tests, NULL, NULL);
}
