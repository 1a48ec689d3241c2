/* The devices that a run of benchmarks uses. */
#include "bench/harness/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool has_gpu(const weft_device_list *list) {
    const weft_device_info *info;
    for (size_t i = 0; (info = weft_device_list_get(list, i)); i++) {
        if (info->type != WEFT_DEVICE_CPU) {
            return true;
        }
    }
    return false;
}

static bool is_open(const wf_bench_devices *devices, const weft_device_info *info) {
    for (size_t i = 0; i < devices->count; i++) {
        const weft_device_info *other = weft_device_get_info(devices->items[i]);
        if (other->index == info->index && strcmp(other->backend, info->backend) == 0) {
            return true;
        }
    }
    return false;
}

static wf_exit open_listed(const weft_device_list *list, wf_bench_devices *devices) {
    bool gpus_only = has_gpu(list);
    const weft_device_info *info;
    for (size_t i = 0; (info = weft_device_list_get(list, i)); i++) {
        if ((gpus_only && info->type == WEFT_DEVICE_CPU) || is_open(devices, info) ||
            devices->count == WF_MAX_BENCH_DEVICES) {
            continue;
        }
        char selector[32];
        snprintf(selector, sizeof selector, "%s:%u", info->backend, info->index);
        WF_STEP(wf_report_call(weft_device_open(selector, &devices->items[devices->count])));
        devices->count++;
    }
    return WF_EXIT_DONE;
}

static wf_exit open_fitting(const char *selector, wf_bench_devices *devices) {
    weft_device_list *list = NULL;
    WF_STEP(wf_report_call(weft_list_devices(selector, &list)));
    wf_exit status = open_listed(list, devices);
    bool none = !weft_device_list_get(list, 0);
    weft_device_list_release(list);
    if (none) { /* this says why */
        weft_device *device = NULL;
        status = wf_report_call(weft_device_open(selector, &device));
        weft_device_release(device);
    }
    return none ? WF_EXIT_FAILED : status;
}

wf_exit wf_bench_devices_open(const char *selectors, wf_bench_devices *devices) {
    if (!selectors || !*selectors) {
        selectors = getenv("WEFT_DEVICE");
    }
    /* Devices' names have commas too, but with a space after them. */
    if (!selectors || !strchr(selectors, ',') || strstr(selectors, ", ")) {
        return open_fitting(selectors, devices);
    }
    for (const char *at = selectors; *at; at += strspn(at, ",")) {
        char selector[WF_TEXT_SIZE];
        size_t length = strcspn(at, ",");
        snprintf(selector, sizeof selector, "%.*s", (int)length, at);
        WF_STEP(open_fitting(selector, devices));
        at += length;
    }
    return WF_EXIT_DONE;
}

void wf_bench_devices_print(const wf_bench_devices *devices) {
    for (size_t i = 0; i < devices->count; i++) {
        const weft_device_info *info = weft_device_get_info(devices->items[i]);
        printf("%s:%u is %s, with %s\n", info->backend, info->index, info->name, info->driver);
    }
}

void wf_bench_devices_release(wf_bench_devices *devices) {
    while (devices->count > 0) {
        weft_device_release(devices->items[--devices->count]);
    }
}
