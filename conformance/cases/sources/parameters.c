/* What the host gives a kernel: parameters, variables and the sizes of __local memory. */
#include "conformance/cases/sources/support.h"

#include <string.h>

static const int32_t given[] = {1000, 2000, 3000, 4000, 5000};

static weft_view empty_view(wf_test *t) {
    return weft_slice(wf_input(t, given, sizeof given).buffer, 0, 0);
}

static weft_kernel *module_with_variables(wf_test *t) {
    return wf_c_kernel(t, "variables.cu", 0, (weft_kernel_options){.group_size = {3}});
}

static void reflection(wf_test *t) {
    static const struct {
        const char *name;
        uint32_t set, access, size;
        weft_type scalar;
    } want[] = {
        {"out", 0, WEFT_ACCESS_WRITE, 0, WEFT_TYPE_I32},
        {"optional", 0, WEFT_ACCESS_READ, 0, WEFT_TYPE_I32},
        {"bias", 0, WEFT_ACCESS_READ, 2, WEFT_TYPE_I16},
        {"weights", WEFT_VARIABLE_SET, WEFT_ACCESS_READ, 12, WEFT_TYPE_I32},
        {"calls", WEFT_VARIABLE_SET, WEFT_ACCESS_READ | WEFT_ACCESS_WRITE, 4, WEFT_TYPE_U32},
    };
    const weft_kernel_info *info = weft_kernel_get_info(module_with_variables(t));
    WF_EQUAL(t, info->resource_count, WF_LENGTH(want));
    for (size_t i = 0; i < WF_LENGTH(want); i++) {
        const weft_resource_info *got = &info->resources[i];
        wf_context(t, "%s", want[i].name);
        WF_EXPECT(t, got->name_count == 1 && strcmp(got->names[0], want[i].name) == 0);
        WF_EQUAL(t, got->set, want[i].set);
        WF_EQUAL(t, got->access, want[i].access);
        WF_EQUAL(t, got->value_size, want[i].size);
        WF_EXPECT(t, got->scalar_types >> want[i].scalar & 1);
        WF_EXPECT(t, !(got->scalar_types >> WEFT_TYPE_F32 & 1));
    }
}

/* The last two calls are recorded, since a graph keeps a null pointer in another way. */
static void variables_last_and_pointers_may_be_null(wf_test *t) {
    WF_EACH_BUILD(kernel, t, "variables.cu", .group_size = {3}) {
        weft_view out[] = {wf_output(t, 16), wf_output(t, 16), wf_output(t, 16)};
        weft_view present = wf_input(t, given, sizeof given), absent = empty_view(t);
        WF_CALL(t, kernel, weft_grid1(1), WF_POINTER(out[0]), WF_POINTER(absent),
                WF_VALUE(int16_t, -7));
        weft_graph *graph = NULL;
        WF_OK(t, weft_graph_begin(t->queue));
        WF_CALL(t, kernel, weft_grid1(1), WF_POINTER(out[1]), WF_POINTER(present),
                WF_VALUE(int16_t, 0));
        WF_CALL(t, kernel, weft_grid1(1), WF_POINTER(out[2]), WF_POINTER(absent),
                WF_VALUE(int16_t, 1));
        WF_OK(t, weft_graph_end(t->queue, &graph));
        weft_status replayed = weft_graph_replay(t->queue, graph);
        weft_graph_release(graph);
        WF_OK(t, replayed);
        wf_expect_exact(t, "first", WEFT_TYPE_I32, out[0], (int32_t[]){-105, -104, -102, 10});
        wf_expect_exact(t, "second", WEFT_TYPE_I32, out[1], (int32_t[]){1002, 2003, 3005, 11});
        wf_expect_exact(t, "third", WEFT_TYPE_I32, out[2], (int32_t[]){-97, -96, -94, 12});
    }
}

static void host_sets_variables(wf_test *t) {
    weft_view out = wf_output(t, 16), calls = wf_input(t, &(uint32_t){77}, 4);
    const weft_binding bindings[] = {
        weft_bind(0, out),
        weft_bind(1, empty_view(t)),
        {WEFT_BINDING_VALUE, .binding = 2, .value = {&(int16_t){100}, 2}},
        {.set = WEFT_VARIABLE_SET, .binding = 0, .view = wf_input(t, given, 12)},
        {.set = WEFT_VARIABLE_SET, .binding = 1, .view = calls},
    };
    const weft_arguments arguments = {.bindings = bindings, .binding_count = WF_LENGTH(bindings)};
    WF_OK(t, weft_dispatch(t->queue, module_with_variables(t), weft_grid1(1), &arguments));
    wf_expect_exact(t, "out", WEFT_TYPE_I32, out, (int32_t[]){1000, 2000, 3000, 77});
    wf_expect_exact(t, "calls", WEFT_TYPE_U32, calls, &(uint32_t){78});
    weft_kernel *native = wf_c_kernel(t, "variables.cu", 1, (weft_kernel_options){0});
    if (native) {
        WF_REFUSED(t, weft_dispatch(t->queue, native, weft_grid1(1), &arguments),
                   WEFT_ERROR_UNSUPPORTED, "portable");
    }
}

static void several_local_parameters(wf_test *t) {
    static const uint32_t sizes[] = {5, 80};
    WF_EACH_BUILD(kernel, t, "locals.cl", .group_size = {5}, .local_sizes = sizes,
                  .local_size_count = 2, .dynamic_shared_size = 20) {
        for (int call = 0; call < 3; call++) {
            weft_view out = wf_output(t, sizeof given);
            weft_view optional = call == 1 ? empty_view(t) : wf_input(t, given, sizeof given);
            WF_CALL(t, kernel, weft_grid1(1), WF_LOCAL, WF_POINTER(out), WF_LOCAL,
                    WF_POINTER(optional), WF_LOCAL, WF_VALUE(int32_t, 7));
            int32_t want[5];
            for (int i = 0; i < 5; i++) {
                want[i] = 101 * (4 - i) + (call == 1 ? 7 : given[4 - i]);
            }
            wf_expect_exact(t, "out", WEFT_TYPE_I32, out, want);
        }
    }
}

const wf_case wf_c_parameters_cases[] = {
    WF_CASE(reflection),
    WF_CASE(variables_last_and_pointers_may_be_null),
    WF_CASE(host_sets_variables),
    WF_CASE(several_local_parameters),
    {0},
};
