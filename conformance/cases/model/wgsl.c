/* WGSL, the native language of WebGPU. The other backends refuse it. */
#include "conformance/cases/steps.h"

#include <string.h>

static const char sum[] = "/* @binding(9) /* nested */ */ const LANES = 2u;\n"
                          "@group(0) @binding(0) var<storage, read_write> sums: array<u32>;\n"
                          "@group(0) @binding(1) var <storage,\n read> terms: array<u32>;\n"
                          "@group(0) @binding(2) var<uniform> step: vec4u; // var<push_constant>\n"
                          "@compute @workgroup_size(LANES)\n"
                          "fn add(@builtin(global_invocation_id) id: vec3u) {\n"
                          "    sums[id.x] = terms[id.x] + step.w;\n"
                          "}\n"
                          "@workgroup_size(1, 3) @compute fn clear() { sums[0] = 0; }\n";

static const char affine[] = "struct Push { factor: u32, term: u32, unused: u32 }\n"
                             "@group(0) @binding(0) var<storage, read_write> to: array<u32>;\n"
                             "@group(0) @binding(1) var<storage> source: array<u32>;\n"
                             "var<push_constant> push: Push;\n"
                             "@compute @workgroup_size(64)\n"
                             "fn main(@builtin(global_invocation_id) id: vec3u) {\n"
                             "    to[id.x] = source[id.x] * push.factor + push.term + 1000;\n"
                             "}\n";

static weft_kernel_options options_for(const char *text, const char *entry) {
    return (weft_kernel_options){.source = {.path = "a.wgsl", .code = text, .entry = entry}};
}

static bool takes_wgsl(const wf_test *t) {
    return t->info->native_language == WEFT_LANGUAGE_WGSL;
}

static void require_wgsl(wf_test *t) {
    if (!takes_wgsl(t)) {
        wf_test_skip(t, "needs an API that takes WGSL");
    }
}

static weft_status add(wf_test *t, weft_kernel *kernel, weft_view sums, weft_view step) {
    const weft_binding bindings[] = {weft_bind(0, sums),
                                     weft_bind(1, wf_input(t, (uint32_t[]){1, 2, 3, 4}, 16)),
                                     weft_bind(2, step)};
    const weft_arguments arguments = {.bindings = bindings, .binding_count = WF_LENGTH(bindings)};
    return weft_dispatch_threads(t->queue, kernel, weft_grid1(4), &arguments);
}

static void buffers(wf_test *t) {
    weft_kernel_options options = options_for(sum, "add");
    weft_kernel *kernel = NULL;
    if (!takes_wgsl(t)) {
        WF_REFUSED(t, weft_kernel_create(t->device, &options, &kernel), WEFT_ERROR_UNSUPPORTED,
                   "webgpu");
        return;
    }
    kernel = wf_kernel_from(t, &options);
    WF_EQUAL(t, weft_kernel_get_info(kernel)->resource_count, 3);
    WF_EQUAL(t, weft_kernel_get_info(kernel)->group_size[0], 2);
    weft_view sums = wf_output(t, 16);
    weft_view step = wf_input(t, (uint32_t[]){0, 0, 0, 10}, 16);
    WF_OK(t, add(t, kernel, sums, step));
    WF_REFUSED(t, add(t, kernel, sums, wf_output(t, 12)), WEFT_ERROR_INVALID, "12");
    WF_REFUSED(t, add(t, kernel, wf_guarded(t, NULL, 16, 4), step), WEFT_ERROR_UNSUPPORTED,
               "multiple");
    wf_expect_exact(t, "sums", WEFT_TYPE_U32, sums, (uint32_t[]){11, 12, 13, 14});
    options.source.entry = "clear";
    WF_EQUAL(t, weft_kernel_get_info(wf_kernel_from(t, &options))->group_size[1], 3);
}

static void push_constants(wf_test *t) {
    require_wgsl(t);
    weft_kernel_options options = options_for(affine, NULL);
    weft_view source = wf_output(t, 512);
    weft_view result = wf_output(t, 512);
    WF_OK(t, weft_fill(t->queue, source, 2));
    const uint32_t push[128] = {3, 1};
    weft_binding bindings[] = {weft_bind(0, result),
                               weft_bind(1, source),
                               {.type = WEFT_BINDING_VALUE, .binding = 2, .value = {push, 12}}};
    const weft_arguments arguments = {.bindings = bindings, .binding_count = WF_LENGTH(bindings)};
    weft_kernel *kernel = wf_kernel_from(t, &options);
    WF_OK(t, weft_dispatch_indirect(t->queue, kernel, wf_input(t, (uint32_t[]){2, 1, 1}, 12),
                                    &arguments));
    wf_expect_filled(t, "result", result, 1007);

    weft_kernel_options portable = wf_kernel_options(t, "model/affine.comp");
    portable.native_variants = &options.source;
    portable.native_variant_count = 1;
    const uint32_t other[] = {4, 1, 0};
    WF_RUN_PUSH(t, wf_kernel_from(t, &portable), 2, other, result, source);
    wf_expect_filled(t, "result of the variant", result, 1009);
}

static void comments_in_latin1(wf_test *t) {
    require_wgsl(t);
    weft_kernel_options options =
        options_for("@group(0) @binding(0) var<storage, read_write> x: u32;\n"
                    "@compute @workgroup_size(1) fn main() {\n"
                    "    x = 1; // caf\xE9\n"
                    "    x += 2;\n"
                    "} // \xF0",
                    NULL);
    weft_view x = wf_output(t, 4);
    WF_RUN(t, wf_kernel_from(t, &options), 1, x);
    wf_expect_filled(t, "x", x, 3);
}

static void refused(wf_test *t, weft_kernel_options options, weft_status status,
                    const char *words) {
    weft_kernel *kernel = NULL;
    WF_REFUSED(t, weft_kernel_create(t->device, &options, &kernel), status, words);
}

static void errors(wf_test *t) {
    require_wgsl(t);
    refused(t, options_for("\r\nfn broken(", NULL), WEFT_ERROR_COMPILE, ":2:");
    refused(t, options_for(sum, "absent"), WEFT_ERROR_COMPILE, "absent");
    refused(t, options_for(sum, NULL), WEFT_ERROR_COMPILE, "entry point");
    refused(t, options_for("@compute @workgroup_size(100000) fn main() {}", NULL),
            WEFT_ERROR_COMPILE, "size");
    refused(t,
            options_for("@group(1) @binding(0) var<storage, read_write> x: u32;\n"
                        "@compute @workgroup_size(1) fn main() { x = 1; }",
                        NULL),
            WEFT_ERROR_COMPILE, "group: 1");
    weft_kernel_options options = options_for(affine, NULL);
    options.group_size[0] = 32;
    refused(t, options, WEFT_ERROR_INVALID, "fixes it at 64");
    options = options_for(affine, NULL);
    options.defines = (const char *[]){"A=1"};
    options.define_count = 1;
    refused(t, options, WEFT_ERROR_UNSUPPORTED, "preprocessor");
}

static void deep_expression(wf_test *t) {
    enum { LENGTH = 2 * 30000 };
    require_wgsl(t);
    char *terms = wf_scratch(t, LENGTH + 1);
    for (int i = 0; i < LENGTH; i++) {
        terms[i] = "+x"[i % 2];
    }
    terms[LENGTH] = '\0';
    const char *text = wf_text(t, "fn sum(x: f32) -> f32 { return x%s; }", terms);
    refused(t, options_for(text, NULL), WEFT_ERROR_UNSUPPORTED, "operators deep");
}

/* Weft adds no checks to native source, so it must refuse loops that the driver might cut. */
static void loop(wf_test *t) {
    require_wgsl(t);
    weft_kernel_options options =
        options_for("@group(0) @binding(0) var<storage, read_write> x: u32;\n"
                    "@compute @workgroup_size(1) fn main() { while x > 9 { x /= 2; } }\n",
                    NULL);
    weft_kernel *kernel = NULL;
    if (t->info->limits.max_loop_iterations) {
        WF_REFUSED(t, weft_kernel_create(t->device, &options, &kernel), WEFT_ERROR_UNSUPPORTED,
                   "loops");
        return;
    }
    weft_view x = wf_words(t, 1, 100);
    WF_RUN(t, wf_kernel_from(t, &options), 1, x);
    wf_expect_filled(t, "x", x, 6);
}

const wf_case wf_wgsl_cases[] = {WF_CASE(loop),
                                 WF_CASE(buffers),
                                 WF_CASE(push_constants),
                                 WF_CASE(comments_in_latin1),
                                 WF_CASE(errors),
                                 WF_CASE(deep_expression),
                                 {0}};
