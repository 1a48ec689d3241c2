/* The devices that a run of benchmarks uses. */
#include "bench/harness/harness.h"

#include <stdio.h>
#include <stdlib.h>

static bool has_gpu(const weft_device_list *list) {
    const weft_device_info *info;
    for (size_t i = 0; (info = weft_device_list_get(list, i)); i++) {
        if (info->type != WEFT_DEVICE_CPU) {
            return true;
        }
    }
    return false;
}

static wf_exit open_listed(const weft_device_list *list, wf_bench_devices *devices) {
    bool gpus_only = has_gpu(list);
    const weft_device_info *info;
    for (size_t i = 0; (info = weft_device_list_get(list, i)); i++) {
        if ((gpus_only && info->type == WEFT_DEVICE_CPU) ||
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

wf_exit wf_bench_devices_open(const char *selector, wf_bench_devices *devices) {
    if (!selector || !*selector) {
        selector = getenv("WEFT_DEVICE");
    }
    weft_device_list *list = NULL;
    WF_STEP(wf_report_call(weft_list_devices(selector, &list)));
    wf_exit status = open_listed(list, devices);
    weft_device_list_release(list);
    if (status == WF_EXIT_DONE && devices->count == 0) { /* this says why there is none */
        WF_STEP(wf_report_call(weft_device_open(selector, &devices->items[0])));
        devices->count = 1;
    }
    return status;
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
