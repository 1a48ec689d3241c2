/* Slang source runs, and its parameters go by their names. These skip without Slang's library. */
#include "conformance/case.h"

#include <math.h>
#include <string.h>

static weft_kernel_options options_for(wf_test *t, const char *text, const char *entry) {
    weft_kernel_options probe = {.source = {"probe.slang", "[numthreads(1, 1, 1)] void main() {}"}};
    void *code;
    size_t size;
    if (weft_compile(&probe, "spirv", NULL, &code, &size) == WEFT_ERROR_UNSUPPORTED) {
        wf_test_skip(t, "needs Slang's library");
    }
    weft_free(code);
    return (weft_kernel_options){.source = {"folder/kernel.slang", text, .entry = entry}};
}

static void modules_and_generics(wf_test *t) {
    static const weft_source modules[] = {
        {"ops.slang",
         .code = "module ops; public interface IOp { static int apply(int x); }\n"
                 "public struct Rest : IOp { public static int apply(int x) { return x % -7; } }\n"
                 "public struct Half : IOp { public static int apply(int x) { return int(round(x / "
                 "2.0)); } }"}};
    static const char text[] =
        "import ops; [numthreads(4, 1, 1)] void map<Op : IOp>(uint i : SV_DispatchThreadID,\n"
        "    RWStructuredBuffer<int> data) { data[i] = Op.apply(data[i]) * FACTOR; }";
    const int32_t values[] = {-9, 9, 5, 7}, want[2][4] = {{-20, 20, 50, 0}, {-40, 40, 20, 40}};
    for (int i = 0; i < 2; i++) {
        weft_kernel_options options = options_for(t, text, i ? "map<Half>" : "map<Rest>");
        options.headers = modules;
        options.header_count = options.define_count = 1;
        options.defines = (const char *[]){"FACTOR=10"};
        weft_view data = wf_input(t, values, sizeof values);
        WF_RUN(t, wf_kernel_from(t, &options), 1, data);
        wf_expect_exact(t, options.source.entry, WEFT_TYPE_I32, data, want[i]);
    }
}

static void differentiation(wf_test *t) {
    static const char text[] =
        "RWStructuredBuffer<float4> data;\n"
        "[Differentiable] float f(float x, float y) {\n"
        "    [MaxIters(4)] for (int n = 0; n < 3; n++) { y = y > 0 ? y * x : -y; }\n"
        "    return y + exp(x); }\n"
        "[shader(\"compute\")] [numthreads(2, 1, 1)] void slopes(uint i : SV_DispatchThreadID) {\n"
        "    var x = diffPair(data[i].x); var y = diffPair(data[i].y);\n"
        "    bwd_diff(f)(x, y, 1);\n"
        "    let forward = fwd_diff(f)(diffPair(x.p, 1), diffPair(y.p, 0));\n"
        "    data[i] = float4(x.d, y.d, forward.p, forward.d); }";
    const float values[] = {2, 3, 0, 0, 2, -3, 0, 0};
    const double e = exp(2), want[] = {36 + e, 8, 24 + e, 36 + e, 12 + e, -4, 12 + e, 12 + e};
    weft_kernel_options options = options_for(t, text, NULL);
    weft_view data = wf_input(t, values, sizeof values);
    WF_RUN(t, wf_kernel_from(t, &options), 1, data);
    wf_expect_near(t, "slopes", WEFT_TYPE_F32, data, want, (wf_tolerance){.relative = 1e-5});
}

static void parameters(wf_test *t) {
    static const char text[] = "StructuredBuffer<float> source : register(t0);\n"
                               "RWStructuredBuffer<float> idle : register(u0);\n"
                               "[numthreads(2, 1, 1)] void main(uint i : SV_DispatchThreadID,\n"
                               "    RWStructuredBuffer<float> result, uniform float factors[2]) {\n"
                               "    result[i] = source[i] * factors[i]; }";
    weft_kernel_options options = options_for(t, text, NULL);
    weft_kernel *kernel = wf_kernel_from(t, &options);
    const weft_kernel_info *info = weft_kernel_get_info(kernel);
    const char *names[] = {"result", "source", "idle"};
    const uint32_t numbers[] = {info->resources->binding, 2000, 3000};
    WF_EQUAL(t, info->resource_count, WF_LENGTH(names));
    for (size_t i = 0; i < WF_LENGTH(names); i++) {
        WF_EQUAL(t, info->resources[i].binding, numbers[i]);
        WF_EQUAL(t, info->resources[i].name_count, 1);
        WF_EXPECT(t, strcmp(info->resources[i].names[0], names[i]) == 0);
    }
    WF_EXPECT(t, info->push_member_count == 1 && strcmp(info->push_members->name, "factors") == 0);

    const float values[] = {2, 3}, want[] = {4, 9};
    weft_view result = wf_output(t, sizeof want);
    const weft_binding bindings[] = {weft_bind(numbers[0], result),
                                     weft_bind(2000, wf_input(t, values, sizeof values))};
    const weft_arguments arguments = {bindings, 2, .push = values, .push_size = sizeof values};
    WF_OK(t, weft_dispatch(t->queue, kernel, weft_grid1(1), &arguments));
    wf_expect_exact(t, "products", WEFT_TYPE_F32, result, want);
}

static void refusals(wf_test *t) {
    static const char two[] = "[numthreads(1, 1, 1)] void a() {} [numthreads(1, 1, 1)] void b() {}";
    static const struct {
        const char *text, *entry;
        weft_status status;
        const char *words;
    } sources[] = {
        {two, NULL, WEFT_ERROR_INVALID, "name one of a, b"},
        {two, "c", WEFT_ERROR_COMPILE, "'c'"},
        {"\n[numthreads(1, 1, 1)] void main() { x = 1; }", NULL, WEFT_ERROR_COMPILE,
         "kernel.slang:2"},
        {"import absent;", NULL, WEFT_ERROR_COMPILE, "absent.slang"},
    };
    for (size_t i = 0; i < WF_LENGTH(sources); i++) {
        weft_kernel_options options = options_for(t, sources[i].text, sources[i].entry);
        weft_kernel *kernel;
        wf_context(t, "%s", sources[i].text);
        WF_REFUSED(t, weft_kernel_create(t->device, &options, &kernel), sources[i].status,
                   sources[i].words);
    }
}

const wf_case wf_slang_cases[] = {
    WF_CASE(modules_and_generics),
    WF_CASE(differentiation),
    WF_CASE(parameters),
    WF_CASE(refusals),
    {0},
};
