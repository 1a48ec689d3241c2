/* WGSL, through Weft's own front end. */
#include "conformance/cases/steps.h"

#include <string.h>

static weft_kernel_options options_for(const char *text, const char *entry) {
    return (weft_kernel_options){.source = {.path = "a.wgsl", .code = text, .entry = entry}};
}

/* ---- Kernels that check themselves ---- */

#define CHECK "\n    check("

/* The kernel stores a 1 for each of its checks that holds. */
static void checks(wf_test *t) {
    const char *text = wf_source(t, t->data).code;
    weft_view results = wf_output(t, 1024);
    WF_RUN(t, wf_kernel(t, t->data), 1, results, wf_words(t, 4, 0));
    const uint32_t *passed = wf_fetch(t, results);
    WF_EXPECT(t, strstr(text, CHECK));
    for (; (text = strstr(text, CHECK)); text++) {
        if (*passed++ != 1) {
            wf_test_fail(t, "%.*s", (int)strcspn(text + 1, "\n"), text + 1);
        }
    }
}

/* The same checks, as assertions. */
static void constants(wf_test *t) {
    const char *text = wf_source(t, "wgsl/functions.wgsl").code;
    const char *source = "alias I = i32; alias U = u32; alias F = f32;\n"
                         "@compute @workgroup_size(1) fn main() {}";
    while ((text = strstr(text, CHECK))) {
        text += strlen(CHECK);
        source = wf_text(t, "%s\nconst_assert (%.*s", source, (int)strcspn(text, "\n"), text);
    }
    const weft_kernel_options options = options_for(source, NULL);
    wf_kernel_from(t, &options);
}

/* ---- Memory and parameters ---- */

typedef struct item {
    float position[3];
    uint32_t id, padding[4];
    float turn[4];
    int32_t tag, more_padding[2];
    uint32_t last;
} item;

static void memory(wf_test *t) {
    struct {
        int32_t total;
        uint32_t winners, padding[6];
        item items[5];
    } list = {0};
    const struct {
        uint32_t steps[8];
        float scale[12];
    } settings = {{[5] = 10}, {2, 0, 0, 9, 0, 3, 0, 9, 1, 0, 4, 9}};
    for (uint32_t i = 0; i < WF_LENGTH(list.items); i++) {
        list.items[i] =
            (item){{1, 2, 3}, i + 20, {7, 7, 7, 7}, {1, 2, 3, 4}, .more_padding = {8, 8}};
    }
    weft_view items = wf_input(t, &list, sizeof list), sums = wf_output(t, 16);
    weft_binding bindings[] = {weft_bind(7, items),
                               weft_bind(0, wf_input(t, &settings, sizeof settings)),
                               weft_bind(3, sums)};
    bindings[1].set = bindings[2].set = 2;
    const weft_arguments arguments = {.bindings = bindings, .binding_count = WF_LENGTH(bindings)};
    WF_OK(t, weft_dispatch(t->queue, wf_kernel(t, "wgsl/memory.wgsl"), weft_grid1(4), &arguments));

    wf_expect_filled(t, "sums", sums, (28 + 80) * 4 + 5);
    list.total = -32;
    list.winners = 64;
    for (uint32_t i = 0; i < 4; i++) {
        list.items[i] = (item){{5, 6, 12}, i + 20, {7, 7, 7, 7}, {1, 2, 4, 4}, -4, {8, 8}, i + 20};
    }
    wf_expect_exact(t, "the list", WEFT_TYPE_U32, items, &list);
}

static void expect_overridden(wf_test *t, const weft_constant *given, size_t count, uint32_t width,
                              const float *want) {
    weft_kernel *kernel = wf_specialized(t, "wgsl/overrides.wgsl", given, count);
    WF_EQUAL(t, weft_kernel_get_info(kernel)->group_size[0], width);
    WF_EQUAL(t, weft_kernel_get_info(kernel)->shared_size, (2 * width + 1) * sizeof(float));
    weft_view results = wf_output(t, width * sizeof *want);
    WF_RUN(t, kernel, 1, results);
    wf_expect_exact(t, "results", WEFT_TYPE_F32, results, want);
}

static void overrides(wf_test *t) {
    const weft_constant given[] = {{4, .integer = -1}, {0, .integer = 3}, {1, .real = 0.5},
                                   {3, .integer = 1},  {2, .integer = 4}, {5, .real = 0}};
    expect_overridden(t, given, 1, 4, (float[]){2, 3.5F, 5, 6.5F});
    expect_overridden(t, given, 3, 3, (float[]){0, 0.5F, 1});
    expect_overridden(t, given, 6, 2, (float[]){1, 0.5F});
    const weft_kernel_options options = options_for(
        "override unused: f32; override start: u32; @compute @workgroup_size(start) fn main() {}",
        NULL);
    weft_kernel *kernel = NULL;
    WF_REFUSED(t, weft_kernel_create(t->device, &options, &kernel), WEFT_ERROR_INVALID,
               "'start' has no default");
}

static void push_constants(wf_test *t) {
    const weft_kernel_options options = options_for(
        "struct Push { factor: u32, term: u32, unused: u32 }\n"
        "@group(0) @binding(0) var<storage, read_write> to: array<u32>;\n"
        "@group(0) @binding(1) var<storage> source: array<u32>;\n"
        "var<push_constant> push: Push;\n"
        "@compute @workgroup_size(64) fn affine(@builtin(global_invocation_id) id: vec3u) {\n"
        "    to[id.x] = source[id.x] * push.factor + push.term;\n"
        "}\n",
        NULL);
    weft_kernel *kernel = wf_kernel_from(t, &options);
    weft_view source = wf_words(t, 128, 2), result = wf_guarded(t, NULL, 500, 4);
    const uint32_t push[] = {3, 1, 0}, value[] = {4, 1, 0};
    WF_RUN_PUSH(t, kernel, 2, push, result, source);
    wf_expect_filled(t, "result", result, 7);

    weft_binding bindings[] = {
        weft_bind(0, result),
        weft_bind(1, source),
        {.type = WEFT_BINDING_VALUE, .binding = 2, .value = {value, sizeof value}}};
    const weft_arguments arguments = {.bindings = bindings, .binding_count = WF_LENGTH(bindings)};
    WF_OK(t, weft_dispatch(t->queue, kernel, weft_grid1(2), &arguments));
    wf_expect_filled(t, "result with a value", result, 9);
}

static void subgroups(wf_test *t) {
    weft_view results = wf_output(t, 256);
    const weft_kernel_options options = wf_kernel_options(t, "wgsl/subgroups.wgsl");
    WF_RUN(t, wf_kernel_or_skip(t, &options), 1, results);
    wf_expect_filled(t, "results", results, 1023);
}

static weft_image image_of(weft_view view, weft_format format, uint32_t width, uint32_t height) {
    return (weft_image){.buffer = view.buffer,
                        .offset = view.offset,
                        .width = width,
                        .height = height,
                        .depth = 1,
                        .format = format};
}

static void textures(wf_test *t) {
    weft_view results = wf_input(t, (float[8]){[7] = 0.5F}, 32);
    weft_image layers = image_of(wf_input(t, (int32_t[]){1, 2, -3}, 12), WEFT_FORMAT_R32I, 1, 1);
    layers.kind = WEFT_IMAGE_ARRAY;
    layers.depth = 3;
    const weft_binding bindings[] = {
        weft_bind_image(0, image_of(wf_input(t, (float[]){0, 1, 2, 3, 4, 5, 6, 7}, 32),
                                    WEFT_FORMAT_R32F, 4, 2)),
        weft_bind_sampler(1, WEFT_FILTER_LINEAR, WEFT_ADDRESS_REPEAT), weft_bind_image(2, layers),
        weft_bind_image(3, image_of(results, WEFT_FORMAT_R32F, 8, 1))};
    const weft_arguments arguments = {.bindings = bindings, .binding_count = WF_LENGTH(bindings)};
    WF_OK(t,
          weft_dispatch(t->queue, wf_kernel(t, "wgsl/textures.wgsl"), weft_grid1(1), &arguments));
    wf_expect_exact(t, "results", WEFT_TYPE_F32, results,
                    (float[]){3142, 5, 3.5F, 6, 5621, 1, 7, -2.5F});
}

/* ---- Source ---- */

static void entry_points(wf_test *t) {
    const char *text = "\xEF\xBB\xBF@group(0) @binding(0) var<storage, read_write> x: u32;\r\n"
                       "var<workgroup> large: array<u32, 1000000>; // caf\xE9\r\n"
                       "@compute @workgroup_size(1) fn \xE5\x8A\xA0() { x += 2; }\r\n"
                       "@workgroup_size(1, 3) @compute fn other() { x = large[0]; } // \xF0";
    weft_kernel_options options = options_for(text, "\xE5\x8A\xA0");
    weft_view x = wf_words(t, 1, 1);
    WF_RUN(t, wf_kernel_from(t, &options), 1, x);
    wf_expect_filled(t, "x", x, 3);
    weft_kernel *kernel = NULL;
    options.source.entry = NULL;
    WF_REFUSED(t, weft_kernel_create(t->device, &options, &kernel), WEFT_ERROR_COMPILE, "'other'");
    options = options_for("\r\nfn broken(", NULL);
    WF_REFUSED(t, weft_kernel_create(t->device, &options, &kernel), WEFT_ERROR_COMPILE,
               "a.wgsl:2:11");
}

const wf_case wf_wgsl_cases[] = {{"functions", checks, .data = "wgsl/functions.wgsl"},
                                 {"language", checks, .data = "wgsl/language.wgsl"},
                                 {"widths", checks, .data = "wgsl/widths.wgsl"},
                                 WF_CASE(constants),
                                 WF_CASE(memory),
                                 WF_CASE(overrides),
                                 WF_CASE(push_constants),
                                 WF_CASE(subgroups),
                                 WF_CASE(textures),
                                 WF_CASE(entry_points),
                                 {0}};
