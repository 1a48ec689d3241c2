/* What the fuzzer has found: modules that pass the validator, but break a rule or are very odd. */
#include "tests/compiler/support.h"

static void assemble_parts(subject *s, const char *decorations, const char *globals,
                           const char *body) {
    wf_bytes text = {0};
    wf_bytes_printf(
        &text,
        "OpCapability Shader OpExtension \"SPV_GOOGLE_decorate_string\" "
        "OpExtension \"SPV_GOOGLE_hlsl_functionality1\" OpMemoryModel Logical GLSL450 "
        "OpEntryPoint GLCompute %%main \"main\" OpExecutionMode %%main LocalSize 1 1 1 "
        "OpDecorate %%Block Block OpMemberDecorate %%Block 0 Offset 0 "
        "OpDecorate %%buffer DescriptorSet 0 OpDecorate %%buffer Binding 0 %s "
        "%%void = OpTypeVoid %%Main = OpTypeFunction %%void %%bool = OpTypeBool "
        "%%uint = OpTypeInt 32 0 %%pair = OpTypeVector %%uint 2 %%Block = OpTypeStruct %%uint "
        "%%ToBlock = OpTypePointer StorageBuffer %%Block "
        "%%ToUint = OpTypePointer StorageBuffer %%uint "
        "%%buffer = OpVariable %%ToBlock StorageBuffer %%zero = OpConstant %%uint 0 "
        "%%two = OpSpecConstant %%uint 2 %%both = OpSpecConstantComposite %%pair %%two %%two %s "
        "%%main = OpFunction %%void None %%Main %%start = OpLabel "
        "%%out = OpAccessChain %%ToUint %%buffer %%zero %s OpReturn OpFunctionEnd",
        decorations, globals, body);
    assemble(s, text.data);
    wf_bytes_free(&text);
}

/* A later validator may refuse these itself, in its own words. */
static void expect_invalid(subject *s) {
    assert_int_equal(create(s), WEFT_ERROR_INVALID);
}

/* Some versions of the validator let this through. */
static void signedness_above_one(void **state) {
    subject *s = *state;
    assemble_parts(s, "OpDecorate %x SpecId 0", "%odd = OpTypeInt 32 7 %x = OpSpecConstant %odd 1",
                   "");
    expect_success(wf_module_create(s->spirv.data, s->spirv.size, NULL, &s->options, &s->module));
    assert_int_equal(wf_module_reflection(s->module)->info.constants[0].type, WEFT_TYPE_I32);
}

static void string_on_a_missing_member(void **state) {
    subject *s = *state;
    assemble_parts(s, "OpMemberDecorateString %Block 0 UserSemantic \"x\"", "",
                   "OpStore %out %two");
    expect_success(create(s));
    assemble_parts(s, "OpMemberDecorateString %Block 1 UserSemantic \"x\"", "",
                   "OpStore %out %two");
    expect_invalid(s);
}

static void access_to_a_buffer_past_its_array(void **state) {
    subject *s = *state;
    s->options.unchecked = true;
    create_from_glsl(s, "layout(constant_id = 0) const int N = 2;"
                        "layout(binding = 0) buffer A { uint a; } two[2];"
                        "void main() { two[0].a = 1; two[N].a = 2; }");
    generate(s, 0);
    assert_int_equal(count_of(s, "OpStore"), 1);
}

static void wrong_types_in_a_specialization_constant(void **state) {
    static const char *const operations[] = {
        "%x = OpSpecConstantOp %uint IAdd %both %zero",
        "%x = OpSpecConstantOp %uint IAdd %uint %zero",
        "%x = OpSpecConstantOp %uint IAdd %buffer %zero",
        "%x = OpSpecConstantOp %uint CompositeExtract %both 2",
        "%x = OpSpecConstantOp %uint CompositeExtract %two 0",
        "%x = OpSpecConstantOp %uint Select %two %both %both",
        ("%y = OpSpecConstantOp %pair VectorShuffle %both %both 0 1 2 3 0 1 2 3 "
         "%x = OpSpecConstantOp %uint CompositeExtract %y 0"),
    };
    for (size_t n = 0; n < WF_COUNT(operations); n++) {
        assemble_parts(*state, "", operations[n], "OpStore %out %x");
        expect_invalid(*state);
    }
}

static void array_specialised_too_short(void **state) {
    subject *s = *state;
    assemble_parts(s, "OpDecorate %two SpecId 0",
                   "%Array = OpTypeArray %uint %two %array = OpConstantNull %Array",
                   "%x = OpCompositeExtract %uint %array 1 OpStore %out %x");
    expect_success(create(s));
    s->options.constants = &(const weft_constant){.integer = 1};
    s->options.constant_count = 1;
    expect_refusal(s, WEFT_ERROR_INVALID, "OpCompositeExtract do not fit together");
}

static void continue_target_before_its_loop(void **state) {
    assemble_parts(*state, "", "%never = OpConstantFalse %bool",
                   "OpBranch %head %head = OpLabel OpLoopMerge %end %start None OpBranch %body "
                   "%body = OpLabel OpReturn "
                   "%back = OpLabel OpBranchConditional %never %head %end %end = OpLabel");
    expect_invalid(*state);
}

/* The writers for OpenGL ES and WebGPU take each shared pointer to have a variable. */
static void undefined_pointer_is_a_variable_one(void **state) {
    subject *s = *state;
    assemble_parts(s, "", "%ToShared = OpTypePointer Workgroup %uint %group = OpConstant %uint 2",
                   "%nowhere = OpUndef %ToShared "
                   "%x = OpAtomicIIncrement %uint %nowhere %group %zero OpStore %out %x");
    expect_success(wf_module_create(s->spirv.data, s->spirv.size, NULL, &s->options, &s->module));
    assert_true(wf_module_reflection(s->module)->info.features & WEFT_FEATURE_VARIABLE_POINTERS);
}

static void valid_code_for_essl(void **state) {
    subject *s = *state;
    s->target.cross_compiler = WF_CROSS_COMPILER_SPIRV_CROSS;
    s->target.spirv_version = WF_SPIRV_VERSION(1, 3);
    create_from_glsl(
        s, "#extension GL_KHR_shader_subgroup_quad : require\n"
           "layout(binding = 0) buffer A { uint a; mediump int b, c; };"
           "void main() { switch (a) { case 1: a = subgroupQuadBroadcast(a, 1); } b /= c; }");
    generate(s, 0);
    assert_int_equal(count_of(s, "OpSwitch") + count_of(s, "OpGroupNonUniformShuffle"), 2);
}

static void broadcast_from_any_lane_on_an_older_driver(void **state) {
    subject *s = *state;
    create_from_glsl(s, "#extension GL_KHR_shader_subgroup_ballot : require\n"
                        "layout(binding = 0) buffer A { uint a, lane; };"
                        "void main() { a = subgroupBroadcast(a, lane); }");
    generate(s, 0);
    s->target.spirv_version = WF_SPIRV_VERSION(1, 4);
    assert_int_equal(generate_for(s, &s->target, 0), WEFT_ERROR_UNSUPPORTED);
}

/* These go round the validator at hand. */
static void what_older_validators_miss(void **state) {
    subject *s = *state;
    static const char *const operations[] = {
        "%x = OpGroupNonUniformShuffle %pair %subgroup %zero %zero",
        "%x = OpGroupNonUniformShuffle %uint %subgroup %zero %both",
        "%x = OpGroupNonUniformFAdd %uint %subgroup Reduce %zero",
        "%x = OpGroupNonUniformBallotFindLSB %uint %subgroup %both",
        "%x = OpUDot %uint %both %zero",
        "%x = OpBitcast %uint %out",
        ("OpBranch %head %head = OpLabel OpLoopMerge %end %back None "
         "OpBranchConditional %yes %one %other %one = OpLabel OpBranch %back "
         "%other = OpLabel OpBranch %back %back = OpLabel OpBranch %head %end = OpLabel"),
    };
    for (size_t n = 0; n < WF_COUNT(operations); n++) {
        assemble_parts(s, "", "%subgroup = OpConstant %uint 3 %yes = OpConstantTrue %bool",
                       operations[n]);
        assert_int_equal(
            wf_module_create(s->spirv.data, s->spirv.size, NULL, &s->options, &s->module),
            WEFT_ERROR_INVALID);
    }
}

static void subgroup_barrier_that_orders_nothing(void **state) {
    subject *s = *state;
    assemble_parts(s, "", "%subgroup = OpConstant %uint 3 %unordered = OpConstant %uint 256",
                   "OpControlBarrier %subgroup %subgroup %unordered");
    expect_success(wf_module_create(s->spirv.data, s->spirv.size, NULL, &s->options, &s->module));
    s->target.quirks = WF_QUIRK_LOSES_LANES_AT_SUBGROUP_BARRIERS;
    generate(s, 0);
    assert_int_equal(count_of(s, "Barrier"), 0);
}

int run_fuzzed_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(signedness_above_one),
        TEST(string_on_a_missing_member),
        TEST(access_to_a_buffer_past_its_array),
        TEST(wrong_types_in_a_specialization_constant),
        TEST(array_specialised_too_short),
        TEST(continue_target_before_its_loop),
        TEST(undefined_pointer_is_a_variable_one),
        TEST(valid_code_for_essl),
        TEST(what_older_validators_miss),
        TEST(subgroup_barrier_that_orders_nothing),
        TEST(broadcast_from_any_lane_on_an_older_driver),
    };
    return cmocka_run_group_tests_name("fuzzed", tests, NULL, NULL);
}
