#include "cli/commands.h"

#include "base/utf8.h"

#include <cjson/cJSON.h>
#include <stdio.h>

static const char *const type_names[] = {
    [WEFT_DEVICE_CPU] = "CPU",
    [WEFT_DEVICE_INTEGRATED_GPU] = "integrated GPU",
    [WEFT_DEVICE_DISCRETE_GPU] = "discrete GPU",
};

/* What this build lacks, and how to get it; from cmake/Lacks.cmake. */
static const char *const build_notes[] = {WF_BUILD_NOTES NULL};

typedef struct selector {
    char text[32];
} selector;

static selector selector_of(const weft_device_info *device) {
    selector result;
    snprintf(result.text, sizeof result.text, "%s:%u", device->backend, device->index);
    return result;
}

static void print_text(const weft_device_list *list) {
    const weft_device_info *device;
    for (size_t i = 0; (device = weft_device_list_get(list, i)); i++) {
        printf("%-10s%s\n%10s%s, %.1f GiB, subgroups of %u; %s\n", selector_of(device).text,
               device->name, "", type_names[device->type], (double)device->memory_size / (1 << 30),
               device->limits.subgroup_size, device->driver);
    }
    const weft_absent_backend *absent;
    for (size_t i = 0; (absent = weft_device_list_absent(list, i)); i++) {
        printf("%-10sabsent: %s\n", absent->backend, absent->reason);
    }
    for (const char *const *note = build_notes; *note; note++) {
        printf("This build lacks %s.\n", *note);
    }
}

/* cJSON takes a null parent, so these only need to pass on whether memory ran out. */

static bool add_axes(cJSON *object, const char *name, const uint32_t axes[3]) {
    cJSON *array = cJSON_AddArrayToObject(object, name);
    bool added = array != NULL;
    for (size_t i = 0; i < 3 && added; i++) {
        added = cJSON_AddItemToArray(array, cJSON_CreateNumber(axes[i]));
    }
    return added;
}

static bool add_limits(cJSON *object, const weft_limits *limits) {
    return cJSON_AddNumberToObject(object, "max_buffer_size", (double)limits->max_buffer_size) &&
           cJSON_AddNumberToObject(object, "max_binding_size", (double)limits->max_binding_size) &&
           cJSON_AddNumberToObject(object, "max_group_threads", limits->max_group_threads) &&
           add_axes(object, "max_group_size", limits->max_group_size) &&
           add_axes(object, "max_groups", limits->max_groups) &&
           cJSON_AddNumberToObject(object, "max_shared_size", limits->max_shared_size) &&
           cJSON_AddNumberToObject(object, "subgroup_size", limits->subgroup_size) &&
           cJSON_AddNumberToObject(object, "min_subgroup_size", limits->min_subgroup_size) &&
           cJSON_AddNumberToObject(object, "max_subgroup_size", limits->max_subgroup_size) &&
           cJSON_AddNumberToObject(object, "max_registers", limits->max_registers) &&
           cJSON_AddNumberToObject(object, "max_loop_iterations", limits->max_loop_iterations);
}

static bool add_features(cJSON *array, weft_features features) {
    bool added = array != NULL;
    for (weft_features bit = 1; bit && added; bit <<= 1) {
        const char *name = weft_feature_name(features & bit);
        added = !name || cJSON_AddItemToArray(array, cJSON_CreateString(name));
    }
    return added;
}

static bool add_device(cJSON *array, const weft_device_info *device) {
    cJSON *object = cJSON_CreateObject();
    return cJSON_AddItemToArray(array, object) &&
           cJSON_AddStringToObject(object, "selector", selector_of(device).text) &&
           cJSON_AddStringToObject(object, "backend", device->backend) &&
           cJSON_AddNumberToObject(object, "index", device->index) &&
           cJSON_AddStringToObject(object, "name", device->name) &&
           cJSON_AddStringToObject(object, "type", type_names[device->type]) &&
           cJSON_AddStringToObject(object, "driver", device->driver) &&
           cJSON_AddStringToObject(object, "architecture", device->architecture) &&
           cJSON_AddNumberToObject(object, "vendor_id", device->vendor_id) &&
           cJSON_AddNumberToObject(object, "compute_units", device->compute_units) &&
           cJSON_AddNumberToObject(object, "memory_size", (double)device->memory_size) &&
           add_limits(cJSON_AddObjectToObject(object, "limits"), &device->limits) &&
           add_features(cJSON_AddArrayToObject(object, "features"), device->features);
}

static bool add_absent(cJSON *array, const weft_absent_backend *absent) {
    cJSON *object = cJSON_CreateObject();
    return cJSON_AddItemToArray(array, object) &&
           cJSON_AddStringToObject(object, "backend", absent->backend) &&
           cJSON_AddStringToObject(object, "reason", absent->reason);
}

static bool add_list(cJSON *root, const weft_device_list *list) {
    bool added = cJSON_AddNumberToObject(root, "version", 1);
    cJSON *devices = cJSON_AddArrayToObject(root, "devices");
    cJSON *absent = cJSON_AddArrayToObject(root, "absent");
    cJSON *lacks = cJSON_AddArrayToObject(root, "build_lacks");
    added &= devices && absent && lacks;
    for (const char *const *note = build_notes; added && *note; note++) {
        added = cJSON_AddItemToArray(lacks, cJSON_CreateString(*note));
    }
    for (size_t i = 0; added && weft_device_list_get(list, i); i++) {
        added = add_device(devices, weft_device_list_get(list, i));
    }
    for (size_t i = 0; added && weft_device_list_absent(list, i); i++) {
        added = add_absent(absent, weft_device_list_absent(list, i));
    }
    return added;
}

static wf_exit print_json(const weft_device_list *list) {
    cJSON *root = cJSON_CreateObject();
    char *text = add_list(root, list) ? wf_to_utf8(cJSON_Print(root)) : NULL;
    cJSON_Delete(root);
    if (!text) {
        return wf_report_no_memory();
    }
    puts(text);
    free(text);
    return WF_EXIT_DONE;
}

wf_exit wf_devices_command(const wf_options *options) {
    weft_device_list *list;
    WF_STEP(wf_report_call(weft_list_devices(options->device, &list)));
    wf_exit result = WF_EXIT_DONE;
    if (options->json) {
        result = print_json(list);
    } else {
        print_text(list);
    }
    weft_device_list_release(list);
    return result;
}
