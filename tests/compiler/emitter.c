/* The C emitter's preludes, intrinsics and matrix layouts. passes/emit_c.ir has its statements. */
#include "compiler/targets/c/matrix_layout.h"
#include "tests/compiler/support.h"

#include <stdio.h>
#include <string.h>

#define BUFFER "layout(binding = 0) buffer A { uint a[]; };"

static void translate(subject *s, weft_language language, uint32_t sm, unsigned variant) {
    wf_target target = {.language = language,
                        .features = s->target.features,
                        .subgroup_size = 32,
                        .sm = sm,
                        .subgroups = WF_SUBGROUPS_PTX};
    expect_success(generate_for(s, &target, variant));
}

static void translate_glsl(subject *s, const char *source) {
    create_from_glsl(s, source);
    translate(s, WEFT_LANGUAGE_CUDA, 90, 0);
}

static void only_what_is_needed_is_written(void **state) {
    subject *s = *state;
    translate_glsl(s, "layout(binding = 0) buffer SecretBlock { float secret_member[]; };"
                      "shared float secret_shared;"
                      "float secret_function(float secret) { return exp(secret); }"
                      "void main() {"
                      "    secret_shared = secret_function(secret_member[0]);"
                      "    secret_member[1] = secret_shared;"
                      "}");
    assert_int_equal(count_of(s, "ecret"), 0);
    assert_int_equal(count_of(s, "ex2.approx"), 1);
    assert_int_equal(count_of(s, "lg2") + count_of(s, "shfl"), 0);
}

static void large_shared_memory_is_dynamic_on_cuda(void **state) {
    subject *s = *state;
    translate_glsl(s, BUFFER "shared uvec4 big[4000]; shared uint small;"
                             "void main() { small = a[0]; a[1] = big[small].x + big[0].y; }");
    assert_int_equal(s->calling.dynamic_shared_size, 64004);
    translate(s, WEFT_LANGUAGE_HIP, 0, 0);
    assert_int_equal(s->calling.dynamic_shared_size, 0);
}

static void negations_get_inline_ptx_under_hip_on_nvidia(void **state) {
    subject *s = *state;
    create_from_glsl(s, "#extension GL_EXT_shader_explicit_arithmetic_types : require\n" BUFFER
                        "void main() { a[1] = uint(-int16_t(a[0]) / int16_t(3)); }");
    wf_target hip = {WEFT_LANGUAGE_HIP, .features = UINT64_MAX, .subgroup_size = 32, .gfx = 0x1030};
    expect_success(generate_for(s, &hip, 0));
    assert_int_equal(count_of(s, "prmt.b32"), 0);
    hip.quirks = WF_QUIRK_WIDENS_SMALL_NEGATIONS;
    expect_success(generate_for(s, &hip, 0));
    assert_int_equal(count_of(s, "prmt.b32"), 1);
}

static void tile_functions_become_the_chips_instructions(void **state) {
    subject *s = *state;
    translate_glsl(s, "#extension GL_GOOGLE_include_directive : require\n"
                      "#define TILE_F16 // and its own local_size\n"
                      "#define TILE_BODY 3\n"
                      "#define TILE_STAGES 3\n"
                      "#include <weft/tile.glsl>\n"
                      "layout(binding = 0) buffer A { uvec4 a[]; };"
                      "uvec4 tile_fetch_a(const uint i, const uint k) {"
                      "    return k < 64 ? a[i + k] : uvec4(0);"
                      "}"
                      "uvec4 tile_fetch_b(const uint k, const uint j) { return ~a[j + k]; }"
                      "void tile_output(const uint i, const uint j, const vec4 x) {"
                      "    a[i + j] = uvec4(x);"
                      "}"
                      "void main() { tile_product(256); }");
    assert_int_equal(count_of(s, "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16"), 1);
    assert_int_equal(count_of(s, " wf_copy_async(shared"), 2); /* of A, before and in the loop */
    translate(s, WEFT_LANGUAGE_OPENCL, 90, 0);
    assert_int_equal(count_of(s, "wgmma"), 0);
    assert_int_equal(count_of(s, " wf_copy_async(shared"), 2);
    translate(s, WEFT_LANGUAGE_CUDA, 75, 0);
    assert_int_equal(count_of(s, "wgmma") + count_of(s, "cp.async"), 0);
}

static void tensor_copies_need_a_shape_that_the_host_knows(void **state) {
    subject *s = *state;
    s->options.unchecked = true;
    translate_glsl(s, "#extension GL_GOOGLE_include_directive : require\n"
                      "#define TILE_F16 // and its own local_size\n"
                      "#define TILE_BODY 3\n"
                      "#define TILE_STAGES 3\n"
                      "#define TILE_BOXES\n"
                      "#include <weft/tile.glsl>\n"
                      "layout(binding = 0) buffer A { uvec4 a[]; };"
                      "layout(push_constant) uniform P { uint unused, w, h, pitch; };"
                      "uvec4 tile_fetch_a(const uint i, const uint k) { return a[i + k]; }"
                      "uvec4 tile_fetch_b(const uint k, const uint j) { return a[j + k]; }"
                      "bool tile_box_a(const uvec4 to, const uint n, const uint k) {"
                      "    return tile_copy_box(to, n, a[0], uvec4(w, h, w, pitch), uvec3(k));"
                      "}"
                      "bool tile_box_b(const uvec4 to, const uint n, const uint k) {"
                      "    return tile_copy_box(to, n, a[0], uvec4(w, h, w, w * h), uvec3(k));"
                      "}"
                      "void tile_output(const uint i, const uint j, const vec4 x) {"
                      "    a[i + j] = uvec4(x);"
                      "}"
                      "void main() { tile_product(256); }");
    const wf_tensor_map_source want = {.box_lines = 64, .per_piece = 8, .shape_at = {4, 8, 4, 12}};
    assert_int_equal(s->calling.hopper.tensor_map_count, 1);
    assert_memory_equal(s->calling.hopper.tensor_maps, &want, sizeof want);
    assert_int_equal(count_of(s, " wf_tensor_copy(subgroup_id"), 2); /* before and in the loop */
    translate(s, WEFT_LANGUAGE_CUDA, 90, WF_VARIANT_UNALIGNED);
    assert_int_equal(s->calling.hopper.tensor_map_count, 0);
}

/* ---- Preludes ---- */

extern const weft_source wf_preludes[];
extern const size_t wf_preludes_count;

typedef struct helper {
    char call[64]; /* its name and the opening bracket */
    size_t parameters;
} helper;

/* False for a type, a macro that only renames, or a part that stands for several operations. */
static bool read_helper(const char *heading, helper *found) {
    snprintf(found->call, sizeof found->call, "%.*s(", (int)strcspn(heading, " \n"), heading);
    const char *list = strstr(heading, found->call), *next = strstr(heading, "\n\n");
    if (!list || (next && list > next) || strstr(found->call, "$O")) {
        return false;
    }
    list += strlen(found->call);
    found->parameters = *list != ')' && strncmp(list, "void)", 5) != 0;
    for (; *list != ')'; list++) {
        found->parameters += *list == ',';
    }
    return true;
}

/* A file's helper hides those of that name in the files after it, so it must be the same helper. */
static void only_a_prefetch_comes_before_the_wait_for_the_previous_kernel(void **state) {
    static const struct {
        const char *body;
        bool unchecked, opens;
    } cases[] = {
        {"weft_prefetch(a[1], size); a[0] = a[2];", true, true},
        {"weft_prefetch(a[1], size); a[0] = a[2];", false, true},
        {"weft_prefetch(a[1], a[3].x); a[0] = a[2];", true, false},
        {"const uvec4 x = a[1]; weft_prefetch(x, 64); a[0] = x;", true, false},
        {"a[0] = uvec4(1); weft_prefetch(a[1], size);", true, false},
    };
    subject *s = *state;
    const wf_target hopper = {WEFT_LANGUAGE_CUDA, .features = UINT64_MAX, .subgroup_size = 32,
                              .sm = 90, .dependent_launch = true};
    for (size_t n = 0; n < WF_COUNT(cases); n++) {
        char source[512];
        snprintf(source, sizeof source,
                 "layout(binding = 0) buffer A { uvec4 a[]; }; layout(push_constant) uniform P { "
                 "uint size; };"
                 "void weft_prefetch(const uvec4 first, const uint bytes) {} void main() { %s }",
                 cases[n].body);
        s->options.unchecked = cases[n].unchecked;
        create_from_glsl(s, source);
        expect_success(generate_for(s, &hopper, 0));
        assert_int_equal(count_of(s, " wf_prefetch(slot0"), cases[n].unchecked);
        assert_int_equal(count_of(s, " wf_await_predecessor(~0u"), s->calling.hopper.prefetches);
        assert_int_equal(count_of(s, " wf_await_predecessor(512"), !s->calling.hopper.prefetches);
        assert_int_equal(s->calling.hopper.prefetches, cases[n].opens);
    }
}

static void helpers_of_one_name_take_the_same_parameters(void **state) {
    (void)state;
    static helper seen[1024];
    size_t count = 0;
    for (size_t file = 0; file < wf_preludes_count; file++) {
        for (const char *at = wf_preludes[file].code; (at = strstr(at, "\n//: ")); at++) {
            assert_true(count < WF_COUNT(seen));
            count += read_helper(at + strlen("\n//: "), &seen[count]);
        }
    }
    assert_true(count > 100);
    for (const helper *a = seen; a < seen + count; a++) {
        for (const helper *b = seen; b < a; b++) {
            if (strcmp(a->call, b->call) == 0 && a->parameters != b->parameters) {
                fail_msg("%s...) has %zu parameters, and %zu", a->call, a->parameters,
                         b->parameters);
            }
        }
    }
}

/* ---- Layouts, against the formulas of AMD's Matrix Instruction Calculator ---- */

static void expect_element(const wf_matrix_layout *layout, uint32_t lane, uint32_t element,
                           uint32_t row, uint32_t column) {
    wf_matrix_position first = wf_lane_position(layout, lane);
    wf_matrix_position step = wf_element_position(layout, element);
    assert_true(element < wf_matrix_length(layout));
    assert_int_equal(first.line + step.line, layout->lines_are_columns ? column : row);
    assert_int_equal(first.along + step.along, layout->lines_are_columns ? row : column);
}

/* A lane holds `run` elements of a factor for one instruction. */
static void expect_mfma(uint32_t gfx, uint32_t width, uint32_t run) {
    wf_target target = {.language = WEFT_LANGUAGE_HIP, .gfx = gfx, .subgroup_size = 64};
    assert_int_equal(wf_matrix_tile_for(&target, width).k, 4 * run);
    wf_matrix_layout a = wf_matrix_layout_for(&target, WF_MATRIX_A, width, 16, 4 * run);
    wf_matrix_layout b = wf_matrix_layout_for(&target, WF_MATRIX_B, width, 4 * run, 16);
    wf_matrix_layout d = wf_matrix_layout_for(&target, WF_MATRIX_SUM, 32, 16, 16);
    for (uint32_t i = 0; i < 16; i++) {
        for (uint32_t k = 0; k < 4 * run; k++) {
            expect_element(&a, 16 * (k / run) + i, k % run, i, k);
            expect_element(&b, 16 * (k / run) + i, k % run, k, i);
        }
        for (uint32_t j = 0; j < 16; j++) {
            expect_element(&d, 16 * (i / 4) + j, i % 4, i, j);
        }
    }
}

static void mfma_layouts_are_amds(void **state) {
    (void)state;
    expect_mfma(0x942, 16, 4); /* v_mfma_f32_16x16x16_f16 */
    expect_mfma(0x942, 8, 8);  /* v_mfma_i32_16x16x32_i8 */
    expect_mfma(0x90a, 8, 4);  /* v_mfma_i32_16x16x16i8 */
}

static void wmma_layouts_are_amds(void **state) {
    (void)state;
    wf_target target = {.language = WEFT_LANGUAGE_HIP, .gfx = 0x1100, .subgroup_size = 32};
    for (uint32_t width = 8; width <= 16; width *= 2) {
        wf_matrix_layout a = wf_matrix_layout_for(&target, WF_MATRIX_A, width, 16, 16);
        wf_matrix_layout b = wf_matrix_layout_for(&target, WF_MATRIX_B, width, 16, 16);
        wf_matrix_layout d = wf_matrix_layout_for(&target, WF_MATRIX_SUM, 32, 16, 16);
        for (uint32_t n = 0; n < 16 * 16; n++) {
            uint32_t i = n / 16, j = n % 16;
            for (uint32_t half = 0; half < 32; half += 16) {
                expect_element(&a, i + half, j, i, j);
                expect_element(&b, j + half, i, i, j);
            }
            expect_element(&d, 16 * i % 32 + j, i / 2, i, j);
        }
    }
}

int run_emitter_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(only_what_is_needed_is_written),
        TEST(large_shared_memory_is_dynamic_on_cuda),
        TEST(negations_get_inline_ptx_under_hip_on_nvidia),
        TEST(tile_functions_become_the_chips_instructions),
        TEST(tensor_copies_need_a_shape_that_the_host_knows),
        TEST(only_a_prefetch_comes_before_the_wait_for_the_previous_kernel),
        TEST(helpers_of_one_name_take_the_same_parameters),
        TEST(mfma_layouts_are_amds),
        TEST(wmma_layouts_are_amds),
    };
    return cmocka_run_group_tests_name("emitter", tests, NULL, NULL);
}
