/* Opens and closes devices. This is the one file that knows all the parts of a device. */
#include "backends/quirks.h"
#include "base/architecture.h"
#include "base/platform.h"
#include "core/debug/trace.h"
#include "core/device/registry.h"
#include "core/exit.h"
#include "core/memory/pool.h"
#include "core/memory/shared.h"
#include "core/queue/queues.h"

#include <string.h>

/* A device and its parts, in one allocation. */
typedef struct whole_device {
    weft_device device;
    wf_queues queues;
    wf_pool pool;
    wf_exit_entry exit_entry;
} whole_device;

static void destroy_device(weft_device *device) {
    whole_device *whole = (whole_device *)device;
    wf_exit_unregister(&whole->exit_entry);
    wf_pool_finish(device);
    wf_queues_finish(device);
    wf_trace_close(device);
    wf_queues_destroy(device);
    wf_pool_destroy(device);
    if (device->handle) {
        device->backend->device_close(device->handle);
    }
    pthread_mutex_destroy(&device->log.lock);
    wf_aligned_free(whole);
}

/* A driver that takes SPIR-V issues matrix instructions itself, so Weft cannot repair one that
 * flushes subnormals. Such shapes do not count as accelerated, and Weft's operations avoid them. */
static void describe_matrices(const weft_device_info *info, wf_traits *traits) {
    const wf_target *target = &traits->target;
    if (target->language != WEFT_LANGUAGE_SPIRV) {
        bool has_matrices = info->features & WEFT_FEATURE_COOPERATIVE_MATRIX;
        traits->shape_count = has_matrices ? wf_list_matrix_shapes(target, traits->shapes) : 0;
    } else if (target->quirks & WF_QUIRK_MATRIX_FLUSHES_HALVES) {
        for (uint32_t i = 0; i < traits->shape_count; i++) {
            traits->shapes[i].accelerated &= traits->shapes[i].factor != WEFT_TYPE_F16;
        }
    }
}

static weft_status start_device(weft_device *device, const weft_native_device *native) {
    const wf_backend *backend = device->backend;
    wf_device *handle = NULL;
    WF_TRY(native ? backend->interop->device_wrap(native, &device->info, &device->traits, &handle)
                  : backend->device_open(&device->info, &device->traits, &handle));
    wf_complete_device_info(backend, &device->info);
    device->handle = handle;
    wf_traits *traits = &device->traits;
    traits->target.max_shared_size = device->info.limits.max_shared_size;
    traits->target.quirks |= wf_device_quirks(&device->info, &traits->target);
    traits->target.precise_exp2 =
        !traits->target.cpu &&
        (device->info.vendor_id == WF_VENDOR_NVIDIA || device->info.vendor_id == WF_VENDOR_AMD);
    describe_matrices(&device->info, traits);
    WF_TRY(wf_queues_start(device));
    WF_TRY(wf_pool_start(device));
    return wf_trace_open(device);
}

/* Opens the device that `info` lists or, given `native`, wraps a device of the same backend. */
static weft_status create_device(const weft_device_info *info, const weft_native_device *native,
                                 weft_device **device) {
    whole_device *whole = wf_aligned_alloc(_Alignof(whole_device), sizeof *whole);
    if (!whole) {
        return wf_out_of_memory();
    }
    memset(whole, 0, sizeof *whole);
    weft_device *made = &whole->device;
    *made = (weft_device){
        .backend = wf_find_backend(info->backend, strlen(info->backend)),
        .info = *info,
        .queues = &whole->queues,
        .pool = &whole->pool,
        .references = 1,
        .handles = 1,
        .destroy = destroy_device,
    };
    pthread_mutex_init(&made->log.lock, NULL);
    wf_queues_init(made);
    wf_pool_init(made);
    wf_shared_init(made);
    weft_status status = start_device(made, native);
    if (status != WEFT_OK) {
        destroy_device(made);
        return wf_fail(status, "cannot open %s through %s: %s", info->name, info->backend,
                       weft_last_error());
    }
    wf_exit_register(&whole->exit_entry, made);
    *device = made;
    return WEFT_OK;
}

weft_status weft_device_open(const char *selector, weft_device **device) {
    WF_REQUIRE(device);
    *device = NULL;
    weft_device_info info;
    WF_TRY(wf_select_device(selector, &info));
    return create_device(&info, NULL, device);
}

weft_status weft_device_wrap(const char *backend, const weft_native_device *native,
                             weft_device **device) {
    WF_REQUIRE(device);
    *device = NULL;
    WF_REQUIRE(backend);
    WF_REQUIRE(native);
    WF_CHECK_RESERVED(native);
    WF_TRY(wf_drivers_check(WEFT_ERROR_UNSUPPORTED));
    WF_TRY(wf_load_outside_backends());
    const wf_backend *found = wf_find_backend(backend, strlen(backend));
    if (!found) {
        return wf_fail(WEFT_ERROR_INVALID, "there is no backend \"%s\"", backend);
    }
    WF_TRY(wf_require_interop(found));
    weft_device_info info = {.backend = found->name, .name = "the given device"};
    wf_driver_starting();
    return create_device(&info, native, device);
}

void weft_device_release(weft_device *device) {
    if (device && !wf_drivers_abandoned()) {
        wf_recording_discard(weft_device_queue(device));
        wf_device_drop_handle(device);
    }
}
