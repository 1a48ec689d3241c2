/* Listing, picking and closing devices. */
#include "conformance/cases/steps.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_power_of_two(uint32_t value) {
    return value && !(value & (value - 1));
}

/* Each limit is at least Vulkan's minimum, which portable kernels rely on. */
static void limits(wf_test *t) {
    const weft_limits *limits = &t->info->limits;
    WF_EXPECT(t, *t->info->name && *t->info->driver && t->info->memory_size);
    WF_EXPECT(t, limits->max_binding_size >= 1U << 27);
    WF_EXPECT(t, limits->max_buffer_size >= limits->max_binding_size);
    WF_EXPECT(t, limits->max_group_threads >= 128 && limits->max_shared_size >= 16384);
    for (int axis = 0; axis < 3; axis++) {
        WF_EXPECT(t, limits->max_group_size[axis] >= 64 && limits->max_groups[axis] >= 65535);
    }
    WF_EXPECT(t, is_power_of_two(limits->subgroup_size));
    WF_EXPECT(t, limits->min_subgroup_size <= limits->subgroup_size);
    WF_EXPECT(t, limits->max_subgroup_size >= limits->subgroup_size);
}

static void names(wf_test *t) {
    WF_EXPECT(t, isdigit((unsigned char)*weft_version()));
    for (weft_features bit = 1; bit <= WEFT_FEATURE_SMALL_PAGES; bit *= 2) {
        WF_EXPECT(t, weft_feature_name(bit));
    }
    WF_EXPECT(t, strcmp(weft_feature_name(WEFT_FEATURE_FLOAT16), "float16") == 0);
    WF_EXPECT(t, !weft_feature_name(0) && !weft_feature_name(3) && !weft_feature_name(1ULL << 63));
    WF_EXPECT(t, strcmp(weft_type_name(WEFT_TYPE_F32), "f32") == 0);
    WF_EQUAL(t, weft_type_size(WEFT_TYPE_BOOL), 4);
    WF_EXPECT(t, !weft_type_name((weft_type)99) && !weft_type_size((weft_type)99));
}

static void release_list(void *list) {
    weft_device_list_release(list);
}

static weft_device_list *list_devices(wf_test *t, const char *selector) {
    weft_device_list *list = NULL;
    WF_OK(t, weft_list_devices(selector, &list));
    wf_defer(t, release_list, list);
    return list;
}

static bool is_this_device(const wf_test *t, const weft_device_info *info) {
    return strcmp(info->backend, t->info->backend) == 0 && info->index == t->info->index &&
           strcmp(info->name, t->info->name) == 0;
}

static bool lists_this_device(wf_test *t, const char *selector) {
    weft_device_list *list = list_devices(t, selector);
    for (size_t i = 0; weft_device_list_get(list, i); i++) {
        if (is_this_device(t, weft_device_list_get(list, i))) {
            return true;
        }
    }
    return false;
}

static char *in_capitals(wf_test *t, const char *text) {
    char *copy = wf_text(t, "%s", text);
    for (char *letter = copy; *letter; letter++) {
        *letter = (char)toupper((unsigned char)*letter);
    }
    return copy;
}

static void select_by_backend(wf_test *t) {
    WF_EXPECT(t, lists_this_device(t, t->info->backend));
    WF_EXPECT(t, lists_this_device(t, in_capitals(t, t->selector)));
    WF_EXPECT(t, !weft_device_list_get(list_devices(t, t->selector), 1));
    WF_EXPECT(t, !weft_device_list_absent(list_devices(t, t->info->backend), 0));
}

static void select_by_name(wf_test *t) {
    WF_EXPECT(t, lists_this_device(t, in_capitals(t, t->info->name + 1)));
    WF_EXPECT(t, !weft_device_list_get(list_devices(t, "no such chip"), 0));
    weft_device *device = NULL;
    WF_REFUSED(t, weft_device_open("no such chip", &device), WEFT_ERROR_NO_DEVICE, "no such chip");
}

/* Each backend either has a device or says why not. */
static void list_all(wf_test *t) {
    WF_EXPECT(t, lists_this_device(t, NULL));
    weft_device_list *list = list_devices(t, "");
    const char *const backends[] = {"vulkan", "opencl", "cuda", "hip"};
    for (size_t b = 0; b < WF_LENGTH(backends); b++) {
        bool present = false;
        bool explained = false;
        for (size_t i = 0; weft_device_list_get(list, i); i++) {
            present |= strcmp(weft_device_list_get(list, i)->backend, backends[b]) == 0;
        }
        for (size_t i = 0; weft_device_list_absent(list, i); i++) {
            const weft_absent_backend *absent = weft_device_list_absent(list, i);
            explained |= strcmp(absent->backend, backends[b]) == 0 && *absent->reason;
        }
        wf_context(t, "%s", backends[b]);
        WF_EXPECT(t, present != explained);
    }
}

/* The default device is the first, so it limits loops only if all others of its type do too. */
static void drivers_that_limit_loops_rank_last(wf_test *t) {
    weft_device_list *list = list_devices(t, "");
    for (size_t i = 1; weft_device_list_get(list, i); i++) {
        const weft_device_info *better = weft_device_list_get(list, i - 1);
        const weft_device_info *worse = weft_device_list_get(list, i);
        wf_context(t, "%s before %s", better->driver, worse->driver);
        WF_EXPECT(t, better->type > worse->type || !better->limits.max_loop_iterations ||
                         worse->limits.max_loop_iterations);
    }
}

static void absent_index(wf_test *t) {
    const char *selector = wf_text(t, "%s:999", t->info->backend);
    weft_device *device = NULL;
    WF_REFUSED(t, weft_device_open(selector, &device), WEFT_ERROR_NO_DEVICE, selector);
    WF_EXPECT(t, !device);
}

static void unset_variable(void *name) {
    unsetenv(name);
}

static void select_by_variable(wf_test *t) {
    WF_EQUAL(t, setenv("WEFT_DEVICE", t->selector, 1), 0);
    wf_defer(t, unset_variable, wf_text(t, "WEFT_DEVICE"));
    weft_device *device = wf_device(t, NULL);
    WF_EXPECT(t, is_this_device(t, weft_device_get_info(device)));
    WF_EXPECT(t, weft_queue_device(weft_device_queue(device)) == device);
}

/* The objects still work, and the last of them closes the device with work in flight. */
static void released_before_objects(wf_test *t) {
    weft_device *device = NULL;
    weft_queue *queue = NULL;
    weft_buffer *buffer = NULL;
    weft_kernel *kernel = NULL;
    weft_kernel_options options = wf_kernel_options(t, "model/affine.comp");
    WF_OK(t, weft_device_open(t->selector, &device));
    WF_OK(t, weft_queue_create(device, &queue));
    WF_OK(t, weft_buffer_create(queue, 256, NULL, &buffer));
    WF_OK(t, weft_kernel_create(device, &options, &kernel));
    weft_device_release(device);

    weft_view view = weft_whole(buffer);
    uint32_t word = 0;
    WF_OK(t, wf_try_affine(queue, kernel, view, view, (wf_affine_push){1, 7, 0}));
    WF_OK(t, weft_read(queue, weft_slice(buffer, 252, 4), &word));
    WF_EQUAL(t, word, 7);
    WF_OK(t, wf_try_affine(queue, kernel, view, view, (wf_affine_push){1, 7, 50000}));
    weft_queue_release(queue);
    weft_kernel_release(kernel);
    weft_buffer_release(buffer);
    wf_expect_usable(t);
}

static weft_status create_attached(weft_device *device, void **data) {
    return weft_buffer_create(weft_device_queue(device), 4, NULL, (weft_buffer **)data);
}

static int destroyed_count;

static void destroy_attached(void *data) {
    weft_buffer_release(data);
    destroyed_count++;
}

/* The attached data owns a buffer, which must not keep the device from closing. */
static void attachment(wf_test *t) {
    static const weft_attachment kinds[2] = {{create_attached, destroy_attached},
                                             {create_attached, destroy_attached}};
    void *data[3] = {0};
    size_t mark = wf_mark(t);
    weft_device *device = wf_device(t, t->selector);
    for (size_t i = 0; i < WF_LENGTH(data); i++) {
        WF_OK(t, weft_device_attachment(device, &kinds[i % 2], &data[i]));
    }
    WF_EXPECT(t, data[0] == data[2] && data[0] != data[1]);
    WF_EQUAL(t, destroyed_count, 0);
    wf_release_since(t, mark);
    WF_EQUAL(t, destroyed_count, 2);
}

static void release_null(wf_test *t) {
    weft_device_list_release(NULL);
    weft_device_release(NULL);
    weft_queue_release(NULL);
    weft_event_release(NULL);
    weft_buffer_release(NULL);
    weft_kernel_release(NULL);
    weft_graph_release(NULL);
    weft_free(NULL);
    wf_expect_usable(t);
}

const wf_case wf_device_cases[] = {
    WF_CASE(limits),
    WF_CASE(names),
    WF_CASE(select_by_backend),
    WF_CASE(select_by_name),
    WF_CASE(select_by_variable),
    WF_CASE(list_all),
    WF_CASE(drivers_that_limit_loops_rank_last),
    WF_CASE(absent_index),
    WF_CASE(released_before_objects),
    WF_CASE(attachment),
    WF_CASE(release_null),
    {0},
};
