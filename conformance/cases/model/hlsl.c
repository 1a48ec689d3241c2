/* HLSL source means what it does under DXC, or is refused. */
#include "conformance/case.h"

#include <math.h>
#include <string.h>

/* Reads what the kernel wrote with checks.hlsl. */
static void expect_checks(wf_test *t, weft_view checks, uint32_t count) {
    const float *got = wf_fetch(t, checks);
    WF_EQUAL(t, (uint64_t)got[0], count);
    for (const float *check = got + 1; check < got + 1 + 3 * count; check += 3) {
        if (!(fabsf(check[1] - check[2]) < 1e-5F)) {
            wf_test_fail(t, "line %g gives %g, not %g", check[0], check[1], check[2]);
        }
    }
}

static void semantics(wf_test *t) {
    enum { CHECKS = 53 };
    weft_view checks = wf_output(t, (1 + 3 * CHECKS) * sizeof(float));
    WF_RUN(t, wf_kernel(t, "hlsl/semantics.hlsl"), 1, checks, wf_input(t, wf_scratch(t, 64), 64));
    expect_checks(t, checks, CHECKS);
}

static void declarations(wf_test *t) {
    enum { CHECKS = 20 };
    float ramp[32];
    for (size_t i = 0; i < WF_LENGTH(ramp); i++) {
        ramp[i] = (float)i;
    }
    weft_kernel *kernel = wf_kernel(t, "hlsl/declarations.hlsl");
    WF_EXPECT(t, strstr(weft_last_warnings(), "declarations.hlsl:9"));
    weft_view checks = wf_output(t, (1 + 3 * CHECKS) * sizeof(float));
    weft_view in = wf_input(t, ramp, sizeof ramp);
    WF_RUN(t, kernel, 1, checks, in, in, in, in, in, in);
    expect_checks(t, checks, CHECKS);
}

static void waves(wf_test *t) {
    enum { THREADS = 64, WORDS = 6 };
    weft_view results = wf_output(t, sizeof(uint32_t) * THREADS * WORDS);
    WF_RUN(t, wf_kernel(t, "hlsl/waves.hlsl"), 1, results);
    const uint32_t *got = wf_fetch(t, results);
    for (uint32_t id = 0; id < THREADS; id++) {
        uint32_t lane = got[WORDS * id];
        const uint32_t want[WORDS] = {id % t->info->limits.subgroup_size,
                                      lane * (lane + 1) / 2,
                                      1U << (lane < 8 ? lane : 8),
                                      (lane + 1) / 2,
                                      3,
                                      got[WORDS * (THREADS - 1 - id)]};
        wf_context(t, "invocation %u", id);
        wf_compare_exact(t, "waves", WEFT_TYPE_U32, got + WORDS * id, want, WORDS);
    }
}

static const weft_resource_info *find(wf_test *t, const weft_kernel *kernel, const char *name) {
    const weft_kernel_info *info = weft_kernel_get_info(kernel);
    const weft_resource_info *found = NULL;
    for (size_t i = 0; i < info->resource_count; i++) {
        for (size_t n = 0; n < info->resources[i].name_count; n++) {
            if (strcmp(info->resources[i].names[n], name) == 0) {
                WF_EXPECT(t, !found);
                found = &info->resources[i];
            }
        }
    }
    if (!found) {
        wf_test_fail(t, "no resource is called %s", name);
    }
    return found;
}

static weft_binding bind_name(wf_test *t, const weft_kernel *kernel, const char *name,
                              weft_view view) {
    const weft_resource_info *resource = find(t, kernel, name);
    return (weft_binding){.set = resource->set, .binding = resource->binding, .view = view};
}

static void registers_and_names(wf_test *t) {
    weft_kernel *kernel = wf_kernel(t, "hlsl/resources.hlsl");
    WF_EXPECT(t, find(t, kernel, "t0") == find(t, kernel, "bodies"));
    WF_EXPECT(t, find(t, kernel, "u0") == find(t, kernel, "results"));
    WF_EXPECT(t, find(t, kernel, "b0") == find(t, kernel, "Settings"));
    WF_EXPECT(t, find(t, kernel, "t0,space2") == find(t, kernel, "spaced"));
    WF_EQUAL(t, find(t, kernel, "b0")->binding, 1000);
    WF_EQUAL(t, find(t, kernel, "t0")->binding, 2000);
    WF_EQUAL(t, find(t, kernel, "u0")->binding, 3000);
    WF_EQUAL(t, find(t, kernel, "spaced")->set, 2);
    WF_EQUAL(t, find(t, kernel, "t1")->set, 1);
    WF_EQUAL(t, find(t, kernel, "t1")->binding, 5);
    WF_EQUAL(t, find(t, kernel, "appended")->binding, 0);
    WF_EXPECT(t, !find(t, kernel, "unused")->used);
}

static void layouts_and_counters(wf_test *t) {
    float ramp[32];
    for (size_t i = 0; i < WF_LENGTH(ramp); i++) {
        ramp[i] = (float)i;
    }
    const float want[] = {6, 1, 12, 20, 3, 2, 7, 2, 6}, want_appended[] = {0, 40, 41};
    const uint32_t one = 1, three = 3;
    weft_kernel *kernel = wf_kernel(t, "hlsl/resources.hlsl");
    weft_view input = wf_input(t, ramp, sizeof ramp), results = wf_output(t, sizeof want);
    weft_view appended = wf_input(t, ramp, sizeof want_appended), counter = wf_input(t, &one, 4);
    const weft_binding bindings[] = {
        bind_name(t, kernel, "t0", input),
        bind_name(t, kernel, "b0", input),
        bind_name(t, kernel, "placed", input),
        bind_name(t, kernel, "spaced", input),
        bind_name(t, kernel, "Globals", wf_input(t, ramp + 7, 16)),
        bind_name(t, kernel, "u0", results),
        bind_name(t, kernel, "appended", appended),
        bind_name(t, kernel, "appended@count", counter),
    };
    const weft_arguments arguments = {
        .bindings = bindings, .binding_count = WF_LENGTH(bindings), .push = ramp, .push_size = 32};
    WF_OK(t, weft_dispatch(t->queue, kernel, weft_grid1(1), &arguments));
    wf_expect_exact(t, "results", WEFT_TYPE_F32, results, want);
    wf_expect_exact(t, "appended", WEFT_TYPE_F32, appended, want_appended);
    wf_expect_exact(t, "counter", WEFT_TYPE_U32, counter, &three);
}

static weft_kernel_options with_text(const char *path, const char *text) {
    return (weft_kernel_options){.source = {.path = path, .code = text}};
}

static void expect_word(wf_test *t, const weft_kernel_options *options, uint32_t want) {
    weft_view out = wf_output(t, sizeof want);
    WF_RUN(t, wf_kernel_from(t, options), 1, out);
    wf_expect_exact(t, "result", WEFT_TYPE_U32, out, &want);
}

#define OUTPUT "RWStructuredBuffer<uint> o : register(u0);\n"
#define MAIN(body) "[numthreads(1, 1, 1)] void main() {" body "}\n"

static void entry_points(wf_test *t) {
    weft_kernel_options options =
        with_text("two.comp", OUTPUT "[numthreads(1, 1, 1)] void A() { o[0] = 1; }\n"
                                     "[numthreads(1, 1, 1)] void B() { o[0] = 2; }\n");
    weft_kernel *kernel = NULL;
    WF_REFUSED(t, weft_kernel_create(t->device, &options, &kernel), WEFT_ERROR_INVALID,
               "one of A, B");
    options.source.entry = "C";
    WF_REFUSED(t, weft_kernel_create(t->device, &options, &kernel), WEFT_ERROR_INVALID,
               "no entry point 'C'");
    options.source.entry = "B";
    expect_word(t, &options, 2);
    WF_EXPECT(t, !*weft_last_warnings());
}

static void textures(wf_test *t) {
    const weft_kernel_options options = with_text(
        "textures.hlsl",
        "Texture2D<float4> source : register(t0); SamplerState smooth : register(s1);\n"
        "RWTexture2D<float4> target : register(u2); RWTexture2D<uint> tally : register(u3);\n" MAIN(
            "uint width, height; source.GetDimensions(width, height);"
            "target[uint2(0, 0)] = source.SampleLevel(smooth, float2(0.5, 0.5), 0);"
            "target[uint2(1, 0)] = source.Load(int3(1, 0, 0)) + source[uint2(0, 0)].wzyx;"
            "InterlockedAdd(tally[uint2(0, 0)], 10 * width + height);"));
    const uint8_t texels[] = {255, 0, 0, 255, 0, 255, 0, 255};
    const float want[] = {0.5F, 0.5F, 0, 1, 1, 1, 0, 2};
    weft_view source = wf_input(t, texels, sizeof texels), target = wf_output(t, sizeof want);
    weft_view tally = wf_input(t, &(uint32_t){100}, sizeof(uint32_t));
    const weft_binding bindings[] = {
        weft_bind_image(
            0, (weft_image){source.buffer, source.offset, 2, 1, 1, .format = WEFT_FORMAT_RGBA8}),
        weft_bind_sampler(1, WEFT_FILTER_LINEAR, WEFT_ADDRESS_CLAMP),
        weft_bind_image(
            2, (weft_image){target.buffer, target.offset, 2, 1, 1, .format = WEFT_FORMAT_RGBA32F}),
        weft_bind_image(
            3, (weft_image){tally.buffer, tally.offset, 1, 1, 1, .format = WEFT_FORMAT_R32UI}),
    };
    const weft_arguments arguments = {.bindings = bindings, .binding_count = WF_LENGTH(bindings)};
    WF_OK(t, weft_dispatch(t->queue, wf_kernel_from(t, &options), weft_grid1(1), &arguments));
    wf_expect_exact(t, "target", WEFT_TYPE_F32, target, want);
    wf_expect_exact(t, "tally", WEFT_TYPE_U32, tally, &(uint32_t){121});
}

static void texels_as_variables(wf_test *t) {
    const weft_kernel_options options = with_text(
        "texels.hlsl",
        "RWTexture2D<float> image;"
        "float raise(inout float v) { return v += 10; } void set(out float v) { v = 3; }" MAIN(
            "uint3 at = uint3(0, 1, 0); set(image[at.xx]); image[at.xy] *= raise(image[at.yx]);"));
    const float texels[] = {0, 1, 2, 4}, want[] = {3, 11, 22, 4};
    weft_view view = wf_input(t, texels, sizeof texels);
    const weft_binding binding = weft_bind_image(
        0, (weft_image){view.buffer, view.offset, 2, 2, 1, .format = WEFT_FORMAT_R32F});
    const weft_arguments arguments = {.bindings = &binding, .binding_count = 1};
    WF_OK(t, weft_dispatch(t->queue, wf_kernel_from(t, &options), weft_grid1(1), &arguments));
    wf_expect_exact(t, "image", WEFT_TYPE_F32, view, want);
}

static void parts_of_texels(wf_test *t) {
    const weft_kernel_options options = with_text(
        "parts.hlsl",
        "RWTexture2D<float4> image;" MAIN(
            "uint2 at = 0; image[at].x = 50; if (at.x == 0) image[at].wy *= image[at].xz;"));
    weft_view view = wf_input(t, (float[]){1, 2, 3, 4}, 16);
    const weft_binding binding = weft_bind_image(
        0, (weft_image){view.buffer, view.offset, 1, 1, 1, .format = WEFT_FORMAT_RGBA32F});
    const weft_arguments arguments = {.bindings = &binding, .binding_count = 1};
    WF_OK(t, weft_dispatch(t->queue, wf_kernel_from(t, &options), weft_grid1(1), &arguments));
    wf_expect_exact(t, "image", WEFT_TYPE_F32, view, (float[]){50, 6, 3, 200});
}

static void wide_types(wf_test *t) {
    weft_kernel_options options = with_text(
        "wide.hlsl",
        OUTPUT MAIN(
            "double d = 1 + 1e-12L * (double)min(o[0], 1u); o[0] = (min(d, 2) "
            "> 1) + (saturate(d - 0.5) > 0.5);"
            "uint64_t big = o[0]; big <<= 40; o[0] = (uint)(max(big + 1, big) - big) + o[0];"));
    expect_word(t, &options, 3);
}

static void small_types(wf_test *t) {
    weft_kernel_options options = with_text(
        "small.hlsl", OUTPUT MAIN("uint16_t u = (uint16_t)(o[0] | 0xFFFF); u += (uint16_t)3u;"
                                  "float16_t h = abs((float16_t)(-2047.0 - (uint)u));"
                                  "o[0] = (uint)u + (uint)(float)h;"));
    expect_word(t, &options, 2 + 2048);
}

/* What only glslang refuses is in tests/command/test_hlsl.py. */
static void refusals(wf_test *t) {
    static const struct {
        const char *text;
        weft_status status;
        const char *words;
    } sources[] = {
        {OUTPUT "void main() {}", WEFT_ERROR_COMPILE, "numthreads"},
        {OUTPUT "\n" MAIN("o[0] = missing;"), WEFT_ERROR_COMPILE, "bad.hlsl:3:"},
        {"#include \"h.hlsli\"\n\n" MAIN("o[0] = missing;"), WEFT_ERROR_COMPILE, "bad.hlsl:3:"},
        {OUTPUT MAIN("o[0] = (1;"), WEFT_ERROR_COMPILE, "bad.hlsl:2"},
        {OUTPUT "[WaveSize(32)]" MAIN(""), WEFT_ERROR_UNSUPPORTED, "subgroup_size"},
    };
    const weft_source header = {.path = "h.hlsli", .code = "\n\n\n\n" OUTPUT};
    for (size_t i = 0; i < WF_LENGTH(sources); i++) {
        weft_kernel_options options = with_text("bad.hlsl", sources[i].text);
        options.headers = &header;
        options.header_count = 1;
        weft_kernel *kernel = NULL;
        wf_context(t, "%s", sources[i].text);
        WF_REFUSED(t, weft_kernel_create(t->device, &options, &kernel), sources[i].status,
                   sources[i].words);
    }
}

const wf_case wf_hlsl_cases[] = {
    WF_CASE(semantics),
    WF_CASE(declarations),
    WF_CASE(waves, .needs = WEFT_FEATURE_SUBGROUP_ARITHMETIC | WEFT_FEATURE_SUBGROUP_BALLOT |
                            WEFT_FEATURE_SUBGROUP_VOTE),
    WF_CASE(registers_and_names),
    WF_CASE(layouts_and_counters),
    WF_CASE(entry_points),
    WF_CASE(textures),
    WF_CASE(texels_as_variables),
    WF_CASE(parts_of_texels),
    WF_CASE(wide_types, .needs = WEFT_FEATURE_FLOAT64),
    WF_CASE(small_types),
    WF_CASE(refusals),
    {0},
};
