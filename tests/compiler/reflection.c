#include "tests/compiler/support.h"

#include "compiler/log.h"

#include <stdio.h>

#include <string.h>

#define READ WEFT_ACCESS_READ
#define WRITE WEFT_ACCESS_WRITE

static void access_comes_from_the_code(void **state) {
    subject *s = *state;
    create_from_glsl(s, "layout(set = 1, binding = 0) buffer Counter { uint counter; };"
                        "layout(binding = 7) buffer Out { float results[]; };"
                        "layout(binding = 2) buffer In { double values[]; } source;"
                        "layout(binding = 3) buffer Spare { float spare[]; };"
                        "layout(binding = 4) buffer Sized { float sized[]; };"
                        "float get(uint i) { return float(source.values[i]); }"
                        "void main() {"
                        "    float unused = spare[0];"
                        "    results[atomicAdd(counter, 1)] = get(sized.length());"
                        "}");
    const weft_resource_info want[] = {
        {.binding = 2, .used = true, .access = READ, .alignment = 8},
        {.binding = 3, .alignment = 1},
        {.binding = 4, .used = true, .alignment = 1},
        {.binding = 7, .used = true, .access = WRITE, .alignment = 4},
        {.set = 1, .used = true, .access = READ | WRITE, .alignment = 4},
    };
    assert_int_equal(s->info->resource_count, WF_COUNT(want));
    for (size_t n = 0; n < WF_COUNT(want); n++) {
        const weft_resource_info *got = &s->info->resources[n];
        assert_int_equal(got->set, want[n].set);
        assert_int_equal(got->binding, want[n].binding);
        assert_int_equal(got->used, want[n].used);
        assert_int_equal(got->access, want[n].access);
        assert_int_equal(got->alignment, want[n].alignment);
    }
    assert_int_equal(s->info->resources[0].name_count, 2);
    assert_string_equal(s->info->resources[0].names[0], "source");
    assert_string_equal(s->info->resources[0].names[1], "In");
}

static void aliases_and_arrays_are_one_resource(void **state) {
    subject *s = *state;
    s->options.unsized_array_length = 5;
    create_from_glsl(s, "layout(binding = 0) buffer Words { uint words[]; };"
                        "layout(binding = 0) buffer Quads { uvec4 quads[]; };"
                        "layout(binding = 1) uniform Table { uint value; } tables[];"
                        "void main() { quads[1] = uvec4(tables[words[0]].value); }");
    const weft_resource_info *resources = s->info->resources;
    assert_int_equal(s->info->resource_count, 2);
    assert_int_equal(resources[0].access, READ | WRITE);
    assert_int_equal(resources[0].name_count, 2);
    assert_int_equal(resources[1].type, WEFT_RESOURCE_UNIFORM_BUFFER);
    assert_int_equal(resources[1].count, 5);
    assert_true(resources[1].unsized);
}

static void dead_code_needs_nothing(void **state) {
    subject *s = *state;
    compile_glsl(s, "layout(constant_id = 0) const int MODE = 0;"
                    "layout(binding = 0) buffer A { float a; };"
                    "layout(binding = 1) buffer B { double b; };"
                    "shared float big[1000];"
                    "void work(int mode) {"
                    "    if (mode * 2 == 2) { big[int(a)] = subgroupAdd(float(b)); a = big[3]; }"
                    "}"
                    "void main() { a = 1; work(MODE); }");
    expect_success(create(s));
    assert_false(s->info->resources[1].used);
    assert_int_equal(s->info->features, 0);
    assert_int_equal(s->info->shared_size, 0);

    s->options.constants = &(weft_constant){.id = 0, .integer = 1};
    s->options.constant_count = 1;
    expect_success(create(s));
    assert_true(s->info->resources[1].used);
    assert_int_equal(s->info->features, WEFT_FEATURE_FLOAT64 | WEFT_FEATURE_SUBGROUP_BASIC |
                                            WEFT_FEATURE_SUBGROUP_ARITHMETIC);
    assert_int_equal(s->info->shared_size, 4000);
}

static void constants_are_specialised(void **state) {
    subject *s = *state;
    const weft_constant given[] = {
        {.id = 0, .integer = 24}, {.id = 1, .integer = -7}, {.id = 2, .integer = 3}, {.id = 99}};
    s->options.constants = given;
    s->options.constant_count = WF_COUNT(given);
    create_from_glsl(s, "layout(local_size_x_id = 0, local_size_y = 2) in;"
                        "layout(constant_id = 1) const int STEP = 1;"
                        "layout(constant_id = 2) const float SCALE = 0.5;"
                        "layout(constant_id = 5) const bool FLAG = true;"
                        "layout(binding = 0) buffer A { float a; };"
                        "shared float tile[gl_WorkGroupSize.x * uint(STEP % 5) + (FLAG ? 1 : 9)];"
                        "void main() { tile[int(a)] = SCALE; a = tile[0]; }");
    assert_memory_equal(s->info->group_size, ((uint32_t[]){24, 2, 1}), sizeof s->info->group_size);
    assert_int_equal(s->info->shared_size, 4 * (24 * 3 + 1));
    const weft_constant_info *constants = s->info->constants;
    assert_int_equal(s->info->constant_count, 4);
    assert_string_equal(constants[1].name, "STEP");
    assert_int_equal(constants[1].value.integer, -7);
    assert_int_equal(constants[2].type, WEFT_TYPE_F32);
    assert_true(constants[2].value.real == 3);
    assert_int_equal(constants[3].type, WEFT_TYPE_BOOL);
    assert_int_equal(constants[3].value.id, 5);
    assert_int_equal(constants[3].value.integer, 1);
}

static void push_members_are_listed_by_part(void **state) {
    subject *s = *state;
    create_from_glsl(s, "struct Light { vec3 place; int power; };"
                        "layout(push_constant) uniform P {"
                        "    Light light; layout(row_major) mat2 turn; uint counts[3];"
                        "};"
                        "void main() { turn; }");
    const weft_push_member_info want[] = {
        {"light.place", WEFT_TYPE_F32, 0, 3, 4, 0, 0, {0}},
        {"light.power", WEFT_TYPE_I32, 12, 1, 4, 0, 0, {0}},
        {"turn[0]", WEFT_TYPE_F32, 16, 2, 8, 0, 0, {0}},
        {"turn[1]", WEFT_TYPE_F32, 20, 2, 8, 0, 0, {0}},
        {"counts", WEFT_TYPE_U32, 32, 3, 4, 0, 0, {0}},
    };
    assert_int_equal(s->info->push_size, 44);
    assert_int_equal(s->info->push_member_count, WF_COUNT(want));
    for (size_t n = 0; n < WF_COUNT(want); n++) {
        const weft_push_member_info *got = &s->info->push_members[n];
        assert_string_equal(got->name, want[n].name);
        assert_int_equal(got->type, want[n].type);
        assert_int_equal(got->offset, want[n].offset);
        assert_int_equal(got->count, want[n].count);
        assert_int_equal(got->stride, want[n].stride);
    }
}

static void shapes_follow_the_accesses(void **state) {
    subject *s = *state;
    create_from_glsl(s, "struct Item { float a, b, c; };"
                        "layout(binding = 0) buffer A { float scalars[]; };"
                        "layout(binding = 1) buffer B { vec4 vectors[]; };"
                        "layout(binding = 2) buffer C { Item items[]; };"
                        "layout(binding = 3) uniform D { vec4 skipped; float scale; };"
                        "void main() {"
                        "    uint i = gl_GlobalInvocationID.x;"
                        "    vectors[i] = vec4(scalars[i] + items[i].b * scale);"
                        "}");
    const wf_view_shape want[] = {{1, 1, 0}, {16, 16, 0}, {4, 12, 0}, {1, 1, 20}};
    assert_memory_equal(wf_module_reflection(s->module)->shapes, want, sizeof want);
}

static void addresses_report_their_access(void **state) {
    subject *s = *state;
    create_from_glsl(s, "layout(buffer_reference) buffer Node { uint value; };"
                        "layout(binding = 0) buffer A { Node node; uint result; };"
                        "void main() { result = node.value; }");
    assert_int_equal(wf_module_reflection(s->module)->address_access, READ);
    assert_true(s->info->features & WEFT_FEATURE_BUFFER_ADDRESS);
}

static void any_byte_order_and_alignment(void **state) {
    subject *s = *state;
    compile_glsl(s, "layout(binding = 5) buffer A { uint a; }; void main() { a = 1; }");
    wf_bytes_append(&s->text, "", 1);
    for (size_t n = 0; n < s->spirv.size; n++) {
        wf_bytes_append(&s->text, &s->spirv.data[n ^ 3], 1);
    }
    assert_int_equal(wf_spirv_validate(s->text.data + 1, s->spirv.size), WEFT_OK);
    assert_int_equal(
        wf_module_create(s->text.data + 1, s->spirv.size, NULL, &s->options, &s->module), WEFT_OK);
    assert_string_equal(wf_module_reflection(s->module)->info.resources[0].names[0], "A");
}

static void reports_take_lines_from_debug_info(void **state) {
    subject *s = *state;
    assemble(s, "OpCapability Shader OpExtension \"SPV_KHR_non_semantic_info\" "
                "%set = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\" "
                "OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main \"main\" "
                "OpExecutionMode %main LocalSize 1 1 1 %name = OpString \"k.slang\" "
                "%void = OpTypeVoid %Main = OpTypeFunction %void %uint = OpTypeInt 32 0 "
                "%n = OpConstant %uint 77 %Array = OpTypeArray %uint %n "
                "%ToArray = OpTypePointer Workgroup %Array %ToUint = OpTypePointer Workgroup %uint "
                "%array = OpVariable %ToArray Workgroup "
                "%group = OpConstant %uint 2 %relaxed = OpConstant %uint 0 "
                "%source = OpExtInst %void %set DebugSource %name "
                "%main = OpFunction %void None %Main %start = OpLabel "
                "%line = OpExtInst %void %set DebugLine %source %n %n %n %n "
                "%past = OpAccessChain %ToUint %array %n "
                "OpAtomicStore %past %group %relaxed %n OpReturn OpFunctionEnd");
    s->options.report_bounds = true;
    expect_success(wf_module_create(s->spirv.data, s->spirv.size, NULL, &s->options, &s->module));
    enum { WORDS_FROM_THE_END = 10 + 5 + 5 + 1 + 1 };
    uint32_t line = (uint32_t)(s->spirv.size / sizeof line) - WORDS_FROM_THE_END;
    generate(s, 0);
    char constant[32];
    snprintf(constant, sizeof constant, "OpConstant %%uint %u\n", line);
    assert_int_equal(count_of(s, constant), 1);
    wf_bytes_truncate(&s->text, 0);
    wf_log_locate(s->module, line, &s->text);
    assert_string_equal(s->text.data, "k.slang:77: ");
}

int run_reflection_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(access_comes_from_the_code),
        TEST(aliases_and_arrays_are_one_resource),
        TEST(dead_code_needs_nothing),
        TEST(constants_are_specialised),
        TEST(push_members_are_listed_by_part),
        TEST(shapes_follow_the_accesses),
        TEST(addresses_report_their_access),
        TEST(any_byte_order_and_alignment),
        TEST(reports_take_lines_from_debug_info),
    };
    return cmocka_run_group_tests_name("reflection", tests, NULL, NULL);
}
