/* Shaders as they are written for OpenGL, OpenGL ES, Godot and Unity. */
#include "conformance/case.h"

#include <string.h>

#define GL "#version 430\nlayout(local_size_x = 1) in;\n"
#define Y "layout(std430, binding = 0) buffer Y { float y[]; };\n"

static weft_kernel *kernel_from(wf_test *t, const char *text) {
    weft_kernel_options options = {.source.code = GL "uniform int n; void main() {}"};
    weft_reflection *probe = NULL;
    if (weft_reflect(&options, &probe) == WEFT_ERROR_UNSUPPORTED) {
        wf_test_skip(t, "needs a shaderc with relaxed rules");
    }
    weft_reflection_release(probe);
    options.source.code = text;
    return wf_kernel_from(t, &options);
}

static uint32_t binding_of(wf_test *t, const weft_kernel *kernel, const char *name) {
    const weft_kernel_info *info = weft_kernel_get_info(kernel);
    for (const weft_resource_info *each = info->resources;
         each < info->resources + info->resource_count; each++) {
        for (size_t n = 0; n < each->name_count; n++) {
            if (strcmp(each->names[n], name) == 0) {
                return each->binding;
            }
        }
    }
    wf_test_fail(t, "no resource is called %s", name);
}

static void plain_uniforms(wf_test *t) {
    weft_kernel *kernel = kernel_from(
        t, GL Y
        "#define GAIN 3.0\n const int N = 2; struct Light { vec3 at; bool lit; };\n"
        "layout(location = 4) uniform float gain = GAIN * N, bias;\n"
        "uniform mat2 turn = mat2(1, 2, 3, 4);\n uniform int taps[N] = int[](5, -6);\n"
        "uniform Light light = {vec3(7, 8, 9), true};\n"
        "void main() { y[0] = gain; y[1] = bias; y[2] = turn[1].x; y[3] = taps[int(bias) + 1];\n"
        "    y[4] = light.lit ? light.at.z : 0; }");
    const float initial[] = {6, 0, 3, -6, 9}, changed[] = {6, -1, 3, 5, 9};
    weft_view y = wf_output(t, sizeof initial);
    WF_RUN(t, kernel, 1, y);
    wf_expect_exact(t, "initial values", WEFT_TYPE_F32, y, initial);

    const weft_kernel_info *info = weft_kernel_get_info(kernel);
    char *push = memcpy(wf_scratch(t, info->push_size), info->push_defaults, info->push_size);
    WF_EXPECT(t, strcmp(info->push_members[1].name, "bias") == 0);
    memcpy(push + info->push_members[1].offset, &changed[1], sizeof(float));
    wf_launch(t, t->queue, kernel, weft_grid1(1), push, info->push_size, &y, 1);
    wf_expect_exact(t, "with one set", WEFT_TYPE_F32, y, changed);
}

/* Past the limit of push constants, they are a uniform buffer. */
static void many_plain_uniforms(wf_test *t) {
    weft_kernel *kernel =
        kernel_from(t, GL Y "uniform vec4 table[40];\n void main() { y[0] = table[39].w; }");
    const weft_kernel_info *info = weft_kernel_get_info(kernel);
    WF_EXPECT(t, !info->push_size && strcmp(info->uniform_members[39].name, "table[39]") == 0);
    const float table[160] = {[159] = 7};
    weft_view y = wf_output(t, sizeof(float));
    WF_RUN(t, kernel, 1, y, wf_input(t, table, sizeof table));
    wf_expect_exact(t, "the last", WEFT_TYPE_F32, y, &table[159]);
}

static void atomic_counters(wf_test *t) {
    weft_kernel *kernel = kernel_from(
        t, "#version 310 es\nlayout(local_size_x = 4) in;\n" Y
           "layout(binding = 2, offset = 8) uniform atomic_uint taken;\n"
           "layout(binding = 2) uniform atomic_uint left[2];\n"
           "layout(binding = 2, offset = 0) uniform atomic_uint start;\n"
           "layout(binding = 0) uniform atomic_uint apart;\n"
           "void main() { y[atomicCounterIncrement(taken)] = float(atomicCounter(start));\n"
           "    y[4u + atomicCounterDecrement(left[1])] = 1.0; atomicCounterIncrement(apart); }");
    WF_EQUAL(t, binding_of(t, kernel, "taken"), 2);
    WF_EQUAL(t, binding_of(t, kernel, "apart"), 1);
    const uint32_t before[] = {5, 6, 0, 7, 4}, after[] = {5, 6, 4, 7, 0}, nine = 9;
    const float want[] = {5, 5, 5, 5, 1, 1, 1, 1};
    weft_view y = wf_output(t, sizeof want), apart = wf_input(t, before, sizeof nine);
    weft_view counters = wf_input(t, before, sizeof before);
    WF_RUN(t, kernel, 1, y, apart, counters);
    wf_expect_exact(t, "what they indexed", WEFT_TYPE_F32, y, want);
    wf_expect_exact(t, "counters", WEFT_TYPE_U32, counters, after);
    wf_expect_exact(t, "the other counter", WEFT_TYPE_U32, apart, &nine);
}

static void missing_bindings(wf_test *t) {
    weft_kernel *kernel = kernel_from(
        t,
        GL "buffer Idle { float idle; };\n layout(shared) buffer Z { vec4 z[]; } last;\n"
           "layout(packed) uniform U { float u; };\n layout(binding = 1) buffer Y { float y; };\n"
           "void main() { y = u * last.z[1].x; }");
    WF_EQUAL(t, binding_of(t, kernel, "Idle"), 0);
    const float ramp[] = {2, 3, 4, 5, 6, 7, 8, 9}, want = 18;
    weft_view y = wf_output(t, sizeof want);
    WF_RUN(t, kernel, 1, y, y, wf_input(t, ramp, sizeof ramp), wf_input(t, ramp + 1, 16));
    wf_expect_exact(t, "product", WEFT_TYPE_F32, y, &want);
}

/* OpenGL numbers each kind of resource from 0. */
static void bindings_by_kind(wf_test *t) {
    const weft_kernel_options options = {.source.code = GL
                                         "layout(binding = 0) uniform sampler2D source;\n "
                                         "layout(binding = 0) uniform U { float u; };\n"
                                         "layout(binding = 0, r32f) uniform image2D picture;\n" Y
                                         "void main() { y[0] = u + imageLoad(picture, ivec2(0)).x "
                                         "+ texelFetch(source, ivec2(0), 0).x; }"};
    weft_kernel *kernel = wf_kernel_from(t, &options);
    const float values[] = {1, 20, 300}, want = 321;
    weft_view y = wf_output(t, sizeof want);
    weft_binding bindings[4] = {weft_bind(0, y),
                                weft_bind(binding_of(t, kernel, "U"), wf_input(t, values, 4))};
    for (int i = 0; i < 2; i++) {
        weft_view texel = wf_input(t, &values[1 + i], 4);
        const weft_image image = {texel.buffer, texel.offset, 1, 1, 1, .format = WEFT_FORMAT_R32F};
        bindings[2 + i] = weft_bind_image(binding_of(t, kernel, i ? "source" : "picture"), image);
    }
    WF_OK(t, weft_dispatch(t->queue, kernel, weft_grid1(1),
                           &(weft_arguments){bindings, .binding_count = 4}));
    wf_expect_exact(t, "sum", WEFT_TYPE_F32, y, &want);
}

static void godot(wf_test *t) {
    weft_kernel_options options = {
        .source.code =
            "// A comment.\r\n#[versions]\r\none = \"#define A 1\\n#define B 2\";\r\ntwo = "
            "\"#define A 3\\n#define B 4\";\r\n"
            "#[compute]\r\n#version 450\r\n#VERSION_DEFINES\r\nlayout(local_size_x = 1) in;\n" Y
            "void main() { y[0] = A; y[1] = B; y[2] = __LINE__; }\n#[vertex]\nnot compiled",
        .defines = (const char *[]){"two"}};
    const float want[2][3] = {{1, 2, 10}, {3, 4, 10}};
    for (; options.define_count < 2; options.define_count++) {
        weft_view y = wf_output(t, sizeof *want);
        WF_RUN(t, wf_kernel_from(t, &options), 1, y);
        wf_expect_exact(t, "version", WEFT_TYPE_F32, y, want[options.define_count]);
    }
}

static void unity(wf_test *t) {
    const weft_kernel_options options = {
        .source = {
            "Move.compute",
            "#pragma kernel Idle\n#pragma kernel Move SPEED=2\n"
            "struct Particle { float3 position; float3 velocity; float2x3 pose; };\n"
            "RWStructuredBuffer<Particle> particles;\n float _DeltaTime;\n"
            "[numthreads(1, 1, 1)] void Idle() {}\n"
            "[numthreads(2, 1, 1)] void Move(uint3 id : SV_DispatchThreadID) {\n"
            "    particles[id.x].position += particles[id.x].velocity * _DeltaTime * SPEED;\n"
            "    particles[id.x].pose[1][2] = 0; }",
            .entry = "Move"}};
    float particles[24], want[24];
    for (size_t i = 0; i < WF_LENGTH(want); i++) {
        particles[i] = (float)i;
        want[i] = (float)(i % 12 < 3 ? i + (i + 3) * 4 : i % 12 == 11 ? 0 : i);
    }
    weft_kernel *kernel = wf_kernel_from(t, &options);
    WF_EXPECT(t, strcmp(weft_kernel_get_info(kernel)->uniform_members->name, "_DeltaTime") == 0);
    weft_view moved = wf_input(t, particles, sizeof particles);
    WF_RUN(t, kernel, 1, moved, wf_input(t, &particles[2], 16));
    wf_expect_exact(t, "particles", WEFT_TYPE_F32, moved, want);
}

static void refusals(wf_test *t) {
    static const struct {
        const char *text;
        weft_status status;
        const char *words;
    } sources[] = {
        {"#[vertex]\n#version 450\nvoid main() {}", WEFT_ERROR_COMPILE, "no #[compute] section"},
        {GL "uniform float a;\nvoid main() { b = a; }", WEFT_ERROR_COMPILE, ":4: error: 'b'"},
        {GL "uniform float a, b = a;\nvoid main() {}", WEFT_ERROR_COMPILE, "must be a constant"},
        {GL "uniform vec4 a[40];\nuniform int b = 1;\nvoid main() {}", WEFT_ERROR_UNSUPPORTED,
         "at most 512 bytes"},
    };
    kernel_from(t, GL "void main() {}");
    for (size_t i = 0; i < WF_LENGTH(sources); i++) {
        weft_kernel_options options = {.source.code = sources[i].text};
        weft_kernel *kernel;
        wf_context(t, "%s", sources[i].text);
        WF_REFUSED(t, weft_kernel_create(t->device, &options, &kernel), sources[i].status,
                   sources[i].words);
    }
}

const wf_case wf_engine_cases[] = {
    WF_CASE(plain_uniforms),
    WF_CASE(many_plain_uniforms),
    WF_CASE(atomic_counters),
    WF_CASE(missing_bindings),
    WF_CASE(bindings_by_kind),
    WF_CASE(godot),
    WF_CASE(unity),
    WF_CASE(refusals),
    {0},
};
