/* Which kernels and targets get make_barriers_uniform.c. The conformance suite checks its results.
 */
#include "tests/compiler/support.h"

#include <stdio.h>
#include <string.h>

static void create_with_body(subject *s, const char *body) {
    char source[1024];
    snprintf(source, sizeof source,
             "layout(binding = 0) buffer Data { uint data[]; };\n"
             "layout(binding = 1) coherent buffer Flag { uint flag; };\n"
             "shared uint cells[64];\n"
             "void main() { uint t = gl_LocalInvocationID.x; cells[t] = data[t];\n"
             "%s\n data[t] = cells[63 - t]; }\n",
             body);
    create_from_glsl(s, source);
}

static void note_pass(struct wf_ir *ir, const char *pass, bool changed, void *rewritten) {
    (void)ir;
    *(bool *)rewritten |= changed && strcmp(pass, "make_barriers_uniform") == 0;
}

static bool is_rewritten(const subject *s, const wf_target *target, unsigned variant) {
    bool rewritten = false;
    const wf_generate_options options = {target, variant, .observer = {note_pass, &rewritten}};
    wf_generated generated;
    expect_success(wf_module_generate(s->module, &options, &generated));
    wf_bytes_free(&generated.code);
    return rewritten;
}

static void only_kernels_where_a_return_can_come_first(void **state) {
    static const struct {
        bool rewritten;
        const char *body;
    } kernels[] = {
        {true, "if (t > 9) return; barrier();"},
        {true, "if (t < 9) barrier();"},
        {true, "for (uint i = t; i < 99; i += 64) barrier();"},
        {true, "for (uint i = 0; i < 4; i++) { barrier(); if (data[t] == i) return; }"},
        {true, "if (gl_SubgroupID > 0) return; barrier();"},
        {true, "if (subgroupMax(t) > 40) return; barrier();"},
        {true, "if (flag != 0) return; barrier();"},
        {true, "uint n[2] = {0, 0}; if (t > 9) n[data[0]] = 1; if (n[1] > 0) return; barrier();"},
        {false, "if (t > 9) return;"},
        {false, "barrier(); if (t > 9) return;"},
        {false, "if (gl_WorkGroupID.x > 9) return; barrier();"},
        {false, "barrier(); if (cells[0] > 9) return; barrier();"},
        {false, "if (subgroupMax(data[0]) > 9) return; barrier();"},
        {false, "for (uint i = 0; i < data[0]; i++) { if (t < i) cells[t]++; barrier(); }"},
        {false, "uint n[2] = {0, 0}; n[data[0]] = 1; if (n[1] > 0) return; barrier();"},
        {false, "if (flag != 0) barrier(); barrier();"},
    };
    subject *s = *state;
    for (size_t i = 0; i < WF_COUNT(kernels); i++) {
        create_with_body(s, kernels[i].body);
        if (is_rewritten(s, &s->target, 0) != kernels[i].rewritten) {
            fail_msg("%s: %s", kernels[i].rewritten ? "left" : "rewritten", kernels[i].body);
        }
    }
}

static void only_targets_that_do_not_wait_for_exits(void **state) {
    subject *s = *state;
    wf_target cuda = {WEFT_LANGUAGE_CUDA, .features = UINT64_MAX, .subgroup_size = 32, .sm = 70};
    create_with_body(s, "if (t > 9) return; barrier();");
    assert_false(is_rewritten(s, &cuda, 0));
    assert_true(is_rewritten(s, &cuda, WF_VARIANT_INDIRECT));
    cuda.sm = 61;
    assert_true(is_rewritten(s, &cuda, 0));
}

static void any_skipped_barrier_where_branches_are_assumed_uniform(void **state) {
    static const struct {
        bool rewritten;
        const char *body;
    } kernels[] = {
        {true, "if (gl_WorkGroupID.x > 9) return; barrier();"},
        {true, "if (data[0] > 9) barrier();"},
        {true, "if (data[0] > 9) cells[t]++; else barrier();"},
        {true, "for (uint i = 0; i < 4; i++) { if (data[i] == 0) continue; barrier(); }"},
        {true, "for (uint i = 0; i < 4; i++) { barrier(); if (data[i] == 0) break; }"},
        {true, "for (uint i = 0; i < 4; i++) { barrier(); if (data[i] == 0) return; }"},
        {false, "barrier(); if (t > 9) return;"},
        {false, "for (uint i = 0; i < data[0]; i++) { if (t < i) cells[t]++; barrier(); }"},
    };
    subject *s = *state;
    const wf_target pocl = {WEFT_LANGUAGE_OPENCL, .features = UINT64_MAX, .subgroup_size = 1,
                            .quirks = WF_QUIRK_ASSUMES_UNIFORM_BRANCHES};
    for (size_t i = 0; i < WF_COUNT(kernels); i++) {
        create_with_body(s, kernels[i].body);
        if (is_rewritten(s, &pocl, 0) != kernels[i].rewritten) {
            fail_msg("%s: %s", kernels[i].rewritten ? "left" : "rewritten", kernels[i].body);
        }
    }
}

static void a_vote_must_fit_in_shared_memory(void **state) {
    subject *s = *state;
    create_with_body(s, "for (uint i = t; i < 99; i += 64) barrier();");
    s->target.max_shared_size = 264;
    generate(s, 0);
    s->target.max_shared_size = 256;
    assert_int_equal(generate_for(s, &s->target, 0), WEFT_ERROR_UNSUPPORTED);
    assert_non_null(strstr(weft_last_error(), "264 bytes of shared memory"));
}

int run_early_return_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(only_kernels_where_a_return_can_come_first),
        TEST(only_targets_that_do_not_wait_for_exits),
        TEST(any_skipped_barrier_where_branches_are_assumed_uniform),
        TEST(a_vote_must_fit_in_shared_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
