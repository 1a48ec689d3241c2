/* The SPIR-V that is generated, which must pass the validator. */
#include "tests/compiler/support.h"

static void decorations_survive(void **state) {
    subject *s = *state;
    create_from_glsl(s, "#extension GL_EXT_control_flow_attributes : require\n"
                        "layout(binding = 0) coherent buffer A { float a[]; };"
                        "void main() {"
                        "    precise float sum = 0;"
                        "    [[unroll]] for (int i = 0; i < 4; i++) sum += a[i];"
                        "    a[4] = sum;"
                        "}");
    generate(s, 0);
    assert_int_equal(count_of(s, "Coherent"), 1);
    assert_int_equal(count_of(s, "Unroll"), 1);
    assert_true(count_of(s, "NoContraction"));
}

static void unchecked_kernels_take_no_sizes(void **state) {
    subject *s = *state;
    s->options.unchecked = true;
    create_from_glsl(s, "layout(binding = 0) buffer A { vec4 a[]; };"
                        "void main() { a[gl_GlobalInvocationID.x] += 1; }");
    generate(s, 0);
    assert_int_equal(s->calling.block_size, 0);
}

static void every_variant_is_valid(void **state) {
    subject *s = *state;
    create_from_glsl(
        s, "#extension GL_EXT_null_initializer : require\n"
           "struct Item { vec3 place; float weights[2]; };"
           "layout(binding = 0, scalar) buffer A { uint count; Item items[]; } lists[2];"
           "layout(binding = 1, row_major) uniform U { mat3 turn; float16_t gains[4]; };"
           "layout(push_constant) uniform P { uint8_t small[4]; double wide[15]; };"
           "shared uint seen[4][20] = {};"
           "int find(int key) {"
           "    for (int i = 0; i < 4; i++)"
           "        for (int j = 0; j < 20; j++)"
           "            switch (seen[i][j]) { case 1: return j; case 2: continue; }"
           "    return key;"
           "}"
           "void main() {"
           "    int i = find(int(gl_NumWorkGroups.y));"
           "    if (i >= lists[0].items.length()) return;"
           "    Item item = lists[i].items[i];"
           "    item.place = turn * item.place * float(gains[i]) + float(wide[uint(small[i])]);"
           "    lists[1].items[atomicAdd(lists[i].count, 1)] = item;"
           "}");
    for (unsigned variant = 0; variant < WF_VARIANT_HOST_ATOMICS; variant++) { /* HIP's alone */
        /* Alternately a current driver, and Vulkan 1.1 with no feature to spare. */
        bool bare = __builtin_parity(variant);
        s->target.spirv_version = WF_SPIRV_VERSION(1, bare ? 3 : 6);
        s->target.features = bare ? s->info->features : UINT64_MAX;
        if (!(variant & WF_VARIANT_LARGE)) {
            generate(s, variant);
            assert_true(s->calling.spilled);
        }
    }
}

static void stored_types_need_no_arithmetic(void **state) {
    subject *s = *state;
    create_from_glsl(s, "layout(binding = 0, scalar) buffer A { f16vec3 halves[]; };"
                        "layout(binding = 1) buffer B { i8vec4 bytes[]; };"
                        "void main() { halves[1] = halves[ivec4(bytes[0]).y]; }");
    s->target.features = s->info->features;
    assert_int_equal(s->target.features, WEFT_FEATURE_STORAGE8 | WEFT_FEATURE_STORAGE16);
    generate(s, 0);
    assert_int_equal(count_of(s, "Capability Float16") + count_of(s, "Capability Int8"), 0);
}

/* A loop of one block, a header that is a merge block too, and a value that is used after a loop
 * with a return in it. Front ends write none of these; optimisers do. */
static void optimised_flow_stays_structured(void **state) {
    subject *s = *state;
    assemble(s, "OpCapability Shader OpMemoryModel Logical GLSL450 "
                "OpEntryPoint GLCompute %main \"main\" OpExecutionMode %main LocalSize 1 1 1 "
                "%void = OpTypeVoid %type = OpTypeFunction %void %bool = OpTypeBool "
                "%uint = OpTypeInt 32 0 %one = OpConstant %uint 1 %group = OpConstant %uint 2 "
                "%none = OpConstant %uint 0 %pointer = OpTypePointer Workgroup %uint "
                "%cell = OpVariable %pointer Workgroup "
                "%f = OpFunction %void None %type %start = OpLabel OpBranch %spin "
                "%spin = OpLabel %x = OpAtomicIAdd %uint %cell %group %none %one "
                "%again = OpULessThan %bool %x %group OpLoopMerge %header %spin None "
                "OpBranchConditional %again %spin %header "
                "%header = OpLabel %i = OpPhi %uint %x %spin %next %continue "
                "%c = OpIEqual %bool %i %one OpLoopMerge %after %continue None "
                "OpBranch %test %test = OpLabel OpSelectionMerge %stay None "
                "OpBranchConditional %c %leave %stay "
                "%leave = OpLabel OpReturn "
                "%stay = OpLabel %next = OpAtomicIAdd %uint %cell %group %none %i "
                "%done = OpIEqual %bool %next %none OpBranchConditional %done %after %continue "
                "%continue = OpLabel OpBranch %header "
                "%after = OpLabel OpAtomicStore %cell %group %none %next OpReturn OpFunctionEnd "
                "%main = OpFunction %void None %type %body = OpLabel "
                "%1 = OpFunctionCall %void %f %2 = OpFunctionCall %void %f OpReturn OpFunctionEnd");
    expect_success(create(s));
    generate(s, 0);
    assert_int_equal(count_of(s, "OpAtomicStore"), 2);
}

int run_spirv_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(decorations_survive),
        TEST(unchecked_kernels_take_no_sizes),
        TEST(every_variant_is_valid),
        TEST(stored_types_need_no_arithmetic),
        TEST(optimised_flow_stays_structured),
    };
    return cmocka_run_group_tests_name("spirv", tests, NULL, NULL);
}
