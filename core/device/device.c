#include "core/device/device.h"

#include "backends/quirks.h"
#include "base/platform.h"
#include "core/device/registry.h"
#include "core/graph/graph.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PLACEHOLDER_SIZE = 256 };

static void destroy_device(weft_device *device) {
    wf_pump_stop(&device->pump);
    for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
        if (device->queues[i].handle) {
            wf_serial_wait(&device->queues[i], UINT64_MAX, WEFT_FOREVER);
        }
    }
    wf_trace_close(device);
    for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
        wf_queue_destroy(&device->queues[i]);
    }
    wf_retired_destroy(device);
    wf_pool_destroy(device);
    if (device->handle) {
        device->backend->device_close(device->handle);
    }
    pthread_mutex_destroy(&device->log.lock);
    wf_aligned_free(device);
}

static weft_status start_device(weft_device *device, const weft_native_device *native) {
    const wf_backend *backend = device->backend;
    wf_device *handle = NULL;
    WF_TRY(native ? backend->interop->device_wrap(native, &device->info, &device->traits, &handle)
                  : backend->device_open(&device->info, &device->traits, &handle));
    wf_complete_device_info(backend, &device->info);
    device->handle = handle;
    wf_traits *traits = &device->traits;
    traits->target.quirks |= wf_device_quirks(&device->info, &traits->target);
    if (traits->target.language != WEFT_LANGUAGE_SPIRV &&
        device->info.features & WEFT_FEATURE_COOPERATIVE_MATRIX) {
        traits->shape_count = wf_list_matrix_shapes(&traits->target, traits->shapes);
    }
    WF_TRY(wf_queue_open(&device->queues[0]));
    WF_TRY(wf_pool_take(&device->queues[0], WEFT_MEMORY_DEVICE, PLACEHOLDER_SIZE,
                        &device->placeholder));
    WF_TRY(wf_trace_open(device));
    return wf_pump_start(device);
}

weft_status weft_device_open(const char *selector, weft_device **device) {
    WF_REQUIRE(device);
    *device = NULL;
    weft_device_info info;
    WF_TRY(wf_select_device(selector, &info));
    return wf_device_create(&info, NULL, device);
}

weft_status wf_device_create(const weft_device_info *info, const weft_native_device *native,
                             weft_device **device) {
    weft_device *made = wf_aligned_alloc(_Alignof(weft_device), sizeof *made);
    if (!made) {
        return wf_out_of_memory();
    }
    *made = (weft_device){
        .backend = wf_find_backend(info->backend, strlen(info->backend)),
        .info = *info,
        .references = 1,
        .handles = 1,
    };
    pthread_mutex_init(&made->retired.lock, NULL);
    pthread_mutex_init(&made->log.lock, NULL);
    pthread_mutex_init(&made->pool.lock, NULL);
    wf_usage_init(&made->addressed, 0);
    for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
        wf_queue_init(&made->queues[i], made, i);
    }
    weft_status status = start_device(made, native);
    if (status != WEFT_OK) {
        destroy_device(made);
        return wf_fail(status, "cannot open %s through %s: %s", info->name, info->backend,
                       weft_last_error());
    }
    *device = made;
    return WEFT_OK;
}

size_t weft_device_matrix_shapes(const weft_device *device, const weft_matrix_shape **shapes) {
    if (shapes) {
        *shapes = device ? device->traits.shapes : NULL;
    }
    return device ? device->traits.shape_count : 0;
}

const weft_device_info *weft_device_get_info(const weft_device *device) {
    return device ? &device->info : NULL;
}

weft_queue *weft_device_queue(weft_device *device) {
    return device ? &device->queues[0] : NULL;
}

void wf_device_retain(weft_device *device) {
    device->references++;
}

void wf_device_drop(weft_device *device) {
    if (--device->references == 0) {
        destroy_device(device);
    }
}

void weft_device_release(weft_device *device) {
    if (device) {
        wf_recording_discard(&device->queues[0]);
        wf_device_drop_handle(device);
    }
}

void wf_device_lose(weft_device *device) {
    if (!atomic_exchange(&device->losing, true)) {
        snprintf(device->loss_text, sizeof device->loss_text, "%s", weft_last_error());
        device->loss = device->loss_text;
    }
    wf_device_check(device); /* for its message */
}

weft_status wf_device_require(const weft_device *device, weft_features features, const char *user) {
    weft_features missing = features & ~device->info.features;
    if (!missing) {
        return WEFT_OK;
    }
    wf_set_error("%s needs what %s lacks on %s:", user, device->info.name, device->info.backend);
    for (; missing; missing &= missing - 1) {
        wf_set_error("%s %s", weft_last_error(), weft_feature_name(missing & -missing));
    }
    return WEFT_ERROR_UNSUPPORTED;
}
