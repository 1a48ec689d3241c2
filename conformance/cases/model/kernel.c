/* A kernel's interface: reflection, bindings, specialization constants and push constants. */
#include "conformance/cases/steps.h"

#include <string.h>

static bool has_name(const weft_resource_info *resource, const char *name) {
    for (size_t i = 0; i < resource->name_count; i++) {
        if (strcmp(resource->names[i], name) == 0) {
            return true;
        }
    }
    return false;
}

static const weft_kernel_info *interface_info(wf_test *t) {
    return weft_kernel_get_info(wf_kernel(t, "model/interface.comp"));
}

static void reflected_resources(wf_test *t) {
    static const struct {
        const char *name;
        weft_resource_type type;
        uint32_t set, binding, access;
    } want[] = {
        {"OnlyRead", WEFT_RESOURCE_STORAGE_BUFFER, 0, 1, WEFT_ACCESS_READ},
        {"Unused", WEFT_RESOURCE_STORAGE_BUFFER, 0, 4, 0},
        {"settings", WEFT_RESOURCE_UNIFORM_BUFFER, 1, 0, WEFT_ACCESS_READ},
        {"Counter", WEFT_RESOURCE_STORAGE_BUFFER, 1, 7, WEFT_ACCESS_READ | WEFT_ACCESS_WRITE},
        {"OnlyWritten", WEFT_RESOURCE_STORAGE_BUFFER, 3, 2, WEFT_ACCESS_WRITE},
    };
    const weft_kernel_info *info = interface_info(t);
    WF_EQUAL(t, info->resource_count, WF_LENGTH(want));
    for (size_t i = 0; i < WF_LENGTH(want); i++) {
        const weft_resource_info *got = &info->resources[i];
        wf_context(t, "%s", want[i].name);
        WF_EXPECT(t, has_name(got, want[i].name));
        WF_EQUAL(t, got->type, want[i].type);
        WF_EQUAL(t, got->set, want[i].set);
        WF_EQUAL(t, got->binding, want[i].binding);
        WF_EQUAL(t, got->count, 1);
        WF_EQUAL(t, got->access, want[i].access);
        WF_EQUAL(t, got->used, want[i].access != 0);
        WF_EXPECT(t, !got->used || got->alignment == 4);
    }
}

static void reflected_contents(wf_test *t) {
    enum {
        BYTES = 1 << WEFT_TYPE_I8 | 1 << WEFT_TYPE_U8,
        FLOATS = BYTES | 1 << WEFT_TYPE_F32,
        WORDS = BYTES | 1 << WEFT_TYPE_I32 | 1 << WEFT_TYPE_U32 | 1 << WEFT_TYPE_BOOL,
    };
    static const struct {
        uint32_t scalar_types, element_stride, element_size;
    } want[] = {{FLOATS, 16, 12}, {FLOATS | WORDS, 32, 20}, {FLOATS | WORDS, 0, 0}, {WORDS, 0, 0}};
    weft_kernel_options options = {.source.code =
                                       "#version 450\n"
                                       "struct Body { float mass; vec3 place; int kind; };\n"
                                       "layout(binding = 0) buffer A { vec3 a[]; };\n"
                                       "layout(binding = 1) buffer B { Body b[]; };\n"
                                       "layout(binding = 2) buffer C { uint c[]; };\n"
                                       "layout(binding = 2) buffer D { vec4 d[]; };\n"
                                       "layout(binding = 3) buffer E { uint count; uint e[]; };\n"
                                       "void main() { a[0] = b[c[0]].place + d[e[0]].x; }"};
    const weft_kernel_info *info = weft_kernel_get_info(wf_kernel_from(t, &options));
    WF_EQUAL(t, info->resource_count, WF_LENGTH(want));
    for (size_t i = 0; i < WF_LENGTH(want); i++) {
        wf_context(t, "binding %zu", i);
        WF_EQUAL(t, info->resources[i].scalar_types, want[i].scalar_types);
        WF_EQUAL(t, info->resources[i].element_stride, want[i].element_stride);
        WF_EQUAL(t, info->resources[i].element_size, want[i].element_size);
    }
}

static void expect_members(wf_test *t, const weft_push_member_info *members,
                           const weft_push_member_info *want, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const weft_push_member_info *got = &members[i];
        wf_context(t, "%s", want[i].name);
        WF_EXPECT(t, strcmp(got->name, want[i].name) == 0);
        WF_EQUAL(t, got->type, want[i].type);
        WF_EQUAL(t, got->offset, want[i].offset);
        WF_EQUAL(t, got->count, want[i].count);
        WF_EXPECT(t, got->count == 1 || got->stride == want[i].stride);
        WF_EXPECT(t, got->set == want[i].set && got->binding == want[i].binding);
    }
}

static void reflected_push_members(wf_test *t) {
    static const weft_push_member_info want[] = {
        {"count", WEFT_TYPE_U32, 0, .count = 1},
        {"direction", WEFT_TYPE_F32, 16, .count = 3, .stride = 4},
        {"light.power", WEFT_TYPE_F32, 28, .count = 1},
        {"light.kind", WEFT_TYPE_U32, 32, .count = 1},
        {"steps", WEFT_TYPE_I32, 36, .count = 2, .stride = 4},
    };
    const weft_kernel_info *info = interface_info(t);
    WF_EQUAL(t, info->push_size, 44);
    WF_EQUAL(t, info->push_member_count, WF_LENGTH(want));
    expect_members(t, info->push_members, want, WF_LENGTH(want));
}

static void reflected_uniform_members(wf_test *t) {
    static const weft_push_member_info want[] = {
        {"gain", WEFT_TYPE_F32, 0, .count = 1, .set = 2, .binding = 3},
        {"steps", WEFT_TYPE_I32, 16, .count = 2, .stride = 16, .set = 2, .binding = 3},
    };
    const weft_kernel_options options = {
        .source.code = "layout(binding = 0) buffer Y { float y; };"
                       "layout(binding = 1) uniform Unused { float unused; };"
                       "layout(binding = 2) uniform Long { mat2 many[513]; };"
                       "layout(set = 2, binding = 3) uniform U { float gain; int steps[2]; };"
                       "void main() { y = gain * many[steps[1]][0].x; }"};
    const weft_kernel_info *info = weft_kernel_get_info(wf_kernel_from(t, &options));
    WF_EQUAL(t, info->uniform_member_count, WF_LENGTH(want));
    expect_members(t, info->uniform_members, want, WF_LENGTH(want));
}

static const weft_constant_info *find_constant(wf_test *t, const weft_kernel_info *info,
                                               const char *name) {
    for (size_t i = 0; i < info->constant_count; i++) {
        if (strcmp(info->constants[i].name, name) == 0) {
            return &info->constants[i];
        }
    }
    wf_test_fail(t, "reflection lacks the constant %s", name);
}

static void reflected_kernel(wf_test *t) {
    const weft_kernel_info *info = interface_info(t);
    WF_EXPECT(t, strcmp(info->label, "model/interface.comp") == 0);
    WF_EXPECT(t, strcmp(info->entry, "main") == 0);
    wf_compare_exact(t, "group size", WEFT_TYPE_U32, info->group_size, (uint32_t[]){2, 3, 1}, 3);
    WF_EQUAL(t, info->shared_size, 24);
    WF_EQUAL(t, info->features, 0);
    WF_EQUAL(t, info->constant_count, 2);
    const weft_constant_info *bias = find_constant(t, info, "BIAS");
    const weft_constant_info *gain = find_constant(t, info, "GAIN");
    WF_EXPECT(t, bias->type == WEFT_TYPE_I32 && bias->value.id == 3 && bias->value.integer == -5);
    WF_EXPECT(t, gain->type == WEFT_TYPE_F32 && gain->value.id == 9 && gain->value.real == 1.5);
}

/* Bindings come in any order, an unused one is left out, and one that is not declared is given. */
static void several_sets(wf_test *t) {
    const struct {
        _Alignas(16) uint32_t count;
        _Alignas(16) float direction[3];
        float power;
        uint32_t kind;
        int32_t steps[2];
    } push = {100, {0, 0, 0.25F}, 0.5F, 20, {0, 7}};
    weft_view written = wf_output(t, 24);
    weft_view counter = wf_words(t, 1, 0);
    const weft_binding bindings[] = {
        {.set = 3, .binding = 2, .view = written},
        {.set = 0, .binding = 1, .view = wf_input(t, (uint32_t[]){0, 2, 4, 6, 8, 10}, 24)},
        {.set = 2, .binding = 9, .view = counter},
        {.set = 1, .binding = 7, .view = counter},
        {.set = 1, .binding = 0, .view = wf_words(t, 1, 3)},
    };
    weft_arguments arguments = {bindings, WF_LENGTH(bindings), &push, sizeof push, {0}};
    WF_OK(t,
          weft_dispatch(t->queue, wf_kernel(t, "model/interface.comp"), weft_grid1(1), &arguments));
    wf_expect_exact(t, "written", WEFT_TYPE_F32, written,
                    (float[]){18.75F, 15.75F, 12.75F, 9.75F, 6.75F, 3.75F});
    wf_expect_filled(t, "counter", counter, 6 * 123);
}

static void many_bindings(wf_test *t) {
    weft_view views[16] = {wf_output(t, 4)};
    uint32_t want = 0;
    for (uint32_t i = 1; i < WF_LENGTH(views); i++) {
        uint32_t term = wf_random(t);
        views[i] = wf_input(t, &term, 4);
        want += i * term;
    }
    wf_launch(t, t->queue, wf_kernel(t, "model/many_bindings.comp"), weft_grid1(1), NULL, 0, views,
              WF_LENGTH(views));
    wf_expect_filled(t, "sum", views[0], want);
}

/* An unsized array takes all the bindings that are left. */
static void most_bindings(wf_test *t) {
    weft_kernel_options options = wf_kernel_options(t, "language/buffer_array.comp UNSIZED");
    weft_binding bindings[WEFT_MAX_BINDINGS] = {{.view = wf_output(t, 4)},
                                                {.element = 1, .view = wf_output(t, 128)}};
    weft_kernel *kernel = NULL;
    options.unsized_array_length = WEFT_MAX_BINDINGS - 1;
    WF_REFUSED(t, weft_kernel_create(t->device, &options, &kernel), WEFT_ERROR_UNSUPPORTED, "64");
    options.unsized_array_length--;
    for (uint32_t i = 0; i < options.unsized_array_length; i++) {
        bindings[2 + i] = (weft_binding){.binding = 1, .element = i, .view = wf_words(t, 16, 16)};
    }
    weft_arguments arguments = {.bindings = bindings, .binding_count = WF_LENGTH(bindings)};
    WF_OK(t, weft_dispatch(t->queue, wf_kernel_or_skip(t, &options), weft_grid1(1), &arguments));
    wf_expect_filled(t, "values and lengths", bindings[1].view, 16);
}

typedef struct constant_values {
    uint32_t group_size;
    int32_t i;
    uint32_t u;
    float f;
    bool b;
    uint32_t length;
} constant_values;

static void check_constants(wf_test *t, weft_kernel *kernel, constant_values v) {
    uint32_t i = (uint32_t)v.i;
    const uint32_t want[] = {
        i,
        v.u,
        (uint32_t)wf_load_bits(WEFT_TYPE_F32, &v.f, 0),
        v.b,
        v.group_size,
        4 * v.length * v.length,
        2 * v.length + 1,
        -i,
        i * i - i,
        (uint32_t)(v.i / 2),
        v.u / 2 + v.u % 5,
        (uint32_t)(v.i >> 1),
        v.u >> 1 | v.u << 30,
        (~v.u & 0xFF) ^ 0x11,
        (v.i < 0) + 2U * (v.u > 3) + 4U * (v.i >= -7) + 8U * (v.u <= 3),
        (!v.b && v.i != 0) || v.u == 9,
        v.b ? v.u : v.length,
        2 * (i + 1) - 4,
        7 * v.u + 1,
    };
    weft_view results = wf_output(t, sizeof want);
    WF_RUN(t, kernel, 1, results);
    wf_expect_exact(t, "results", WEFT_TYPE_U32, results, want);
}

static void default_constants(wf_test *t) {
    check_constants(t, wf_kernel(t, "model/constants.comp"),
                    (constant_values){1, -7, 3, 0.25F, false, 2});
}

static void given_constants(wf_test *t) {
    const weft_constant constants[] = {{100, 6, 0},        {0, 37, 0},   {1, -2000000001, 0},
                                       {2, 0xF0000007, 0}, {3, 0, -0.1}, {4, 1, 0}};
    weft_kernel *kernel = wf_specialized(t, "model/constants.comp", constants, 6);
    WF_EQUAL(t, find_constant(t, weft_kernel_get_info(kernel), "LENGTH")->value.integer, 6);
    WF_EQUAL(t, weft_kernel_get_info(kernel)->shared_size, 4ULL * 37);
    check_constants(t, kernel, (constant_values){37, -2000000001, 0xF0000007, -0.1F, true, 6});
}

static void float_constant_from_integer(wf_test *t) {
    check_constants(t, wf_specialized(t, "model/constants.comp", &(weft_constant){3, -3, 0}, 1),
                    (constant_values){1, -7, 3, -3.0F, false, 2});
}

/* Each of many dispatches in flight keeps its own values. */
static void push_constants(wf_test *t) {
    enum { ROUNDS = 300, STRIDE = 512 };
    uint32_t count = *(const uint32_t *)t->data / 4 - 1;
    weft_kernel *kernel = wf_kernel(t, wf_text(t, "model/push.comp WORDS=%u", count));
    weft_buffer *results = wf_buffer(t, (size_t)ROUNDS * STRIDE, NULL);
    uint32_t *want = wf_scratch(t, (size_t)ROUNDS * STRIDE);
    uint32_t push[WEFT_MAX_PUSH_SIZE / 4];
    for (size_t round = 0; round < ROUNDS; round++) {
        for (uint32_t i = 0; i <= count; i++) {
            push[i] = wf_random(t);
        }
        for (uint32_t i = 0; i < count; i++) {
            want[round * STRIDE / 4 + i] = push[count - 1 - i] + push[count];
        }
        wf_launch(t, t->queue, kernel, weft_grid1(1), push, 4ULL * (count + 1),
                  WF_VIEWS(weft_slice(results, round * STRIDE, STRIDE)));
    }
    wf_expect_exact(t, "results", WEFT_TYPE_U32, weft_whole(results), want);
}

const wf_case wf_kernel_cases[] = {
    WF_CASE(reflected_kernel),
    WF_CASE(reflected_resources),
    WF_CASE(reflected_contents),
    WF_CASE(reflected_push_members),
    WF_CASE(reflected_uniform_members),
    WF_CASE(several_sets),
    WF_CASE(many_bindings),
    WF_CASE(most_bindings, .needs = WEFT_FEATURE_BUFFER_ARRAYS),
    WF_CASE(default_constants),
    WF_CASE(given_constants),
    WF_CASE(float_constant_from_integer),
    {"push_128_bytes", push_constants, 0, &(const uint32_t){128}},
    {"push_256_bytes", push_constants, 0, &(const uint32_t){256}},
    {"push_512_bytes", push_constants, 0, &(const uint32_t){512}},
    {0},
};
