/* Lists, opens and closes devices. */
#include "backends/opencl/opencl.h"

#include "base/lifecycle.h"
#include "base/util.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64 };

typedef struct device_ids {
    cl_device_id ids[MAX_DEVICES];
    uint32_t count;
} device_ids;

static void add_devices(cl_platform_id platform, bool cpus, device_ids *found) {
    cl_device_id ids[MAX_DEVICES];
    cl_uint count = 0;
    if (wf_cl.GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count) != CL_SUCCESS) {
        return;
    }
    for (size_t i = 0; i < wf_min(count, MAX_DEVICES) && found->count < MAX_DEVICES; i++) {
        if (wf_cl_is_usable(ids[i]) && wf_cl_is_cpu(ids[i]) == cpus) {
            found->ids[found->count++] = ids[i];
        }
    }
}

/* GPUs come first, whatever the loader's order of platforms. */
static weft_status ask_platforms(void *context) {
    device_ids *found = context;
    /* PoCL shows no device to a second thread while the first is starting it. */
    static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
    WF_TRY(wf_cl_load());
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    found->count = 0;
    pthread_mutex_lock(&starting);
    if (wf_cl.GetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS) {
        count = 0;
    }
    for (int cpus = 0; cpus < 2; cpus++) {
        for (size_t i = 0; i < wf_min(count, MAX_PLATFORMS); i++) {
            add_devices(platforms[i], cpus, found);
        }
    }
    pthread_mutex_unlock(&starting);
    if (count == 0) {
        return wf_fail(WEFT_ERROR_NO_DEVICE, "no driver: the OpenCL loader finds no platform");
    }
    if (found->count == 0) {
        return wf_fail(WEFT_ERROR_NO_DEVICE, "no device has the full profile of OpenCL 1.2");
    }
    return WEFT_OK;
}

/* PoCL and its LLVM replace most of the program's signal handlers as they start. */
static weft_status find_devices(device_ids *found) {
    return wf_call_keeping_signal_handlers(ask_platforms, found);
}

weft_status wf_cl_enumerate(wf_bytes *infos) {
    device_ids found;
    WF_TRY(find_devices(&found));
    for (uint32_t i = 0; i < found.count; i++) {
        wf_cl_description device;
        wf_cl_describe(found.ids[i], &device);
        wf_bytes_append(infos, &device.info, sizeof device.info);
    }
    return wf_bytes_status(infos);
}

weft_status wf_cl_offline_target(const char *architecture, wf_target *target) {
    if (architecture) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "OpenCL binaries cannot be built without a device");
    }
    target->language = WEFT_LANGUAGE_OPENCL;
    target->spirv_version = WF_SPIRV_VERSION(1, 6);
    target->features = WF_LANGUAGE_FEATURES;
    target->subgroup_size = 1;
    return WEFT_OK;
}

static weft_status start(wf_cl_device *device, cl_context given) {
    cl_int result = CL_SUCCESS;
    if (given) {
        WF_TRY(WF_CL(RetainContext, given));
        device->context = given;
    } else { /* Unless the platform is named, the loader may choose any. */
        const cl_context_properties properties[] = {
            CL_CONTEXT_PLATFORM, (cl_context_properties)wf_cl_query(device->id, CL_DEVICE_PLATFORM),
            0};
        device->context = wf_cl.CreateContext(properties, 1, &device->id, NULL, NULL, &result);
        WF_TRY(wf_cl_check(result, "clCreateContext"));
    }
    /* A program gives the binaries of all its context's devices at once, and Weft wants one. */
    cl_uint count = 0;
    wf_cl.GetContextInfo(device->context, CL_CONTEXT_NUM_DEVICES, sizeof count, &count, NULL);
    device->saves_binaries &= count == 1;
    device->allocation_queue = wf_cl.CreateCommandQueue(device->context, device->id, 0, &result);
    return wf_cl_check(result, "clCreateCommandQueue");
}

/* Opens the device in the user's `context` or, if that is null, in a new one. */
static weft_status open_in(cl_context context, const wf_cl_description *described,
                           wf_traits *traits, wf_device **handle) {
    const weft_device_info *info = &described->info;
    wf_cl_device *device = malloc(sizeof *device);
    if (!device) {
        return wf_out_of_memory();
    }
    *device = (wf_cl_device){
        .id = described->id,
        .backing = described->backing,
        .standard = described->standard,
        .dpas_lanes = described->target.dpas_lanes,
        .memory_size = info->memory_size,
        .max_shared_size = info->limits.max_shared_size,
        /* CPU drivers report OpenCL's minimum for this limit, but accept more. */
        .max_arguments_size = described->target.cpu
                                  ? UINT64_MAX
                                  : wf_cl_query(described->id, CL_DEVICE_MAX_PARAMETER_SIZE),
        /* PoCL has its own cache, and would compile each kernel once more to give a binary. */
        .saves_binaries = !strstr(info->driver, "Portable Computing Language"),
        .is_nvidia = described->target.sm != 0,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    weft_status status = start(device, context);
    if (status != WEFT_OK) {
        wf_cl_device_close((wf_device *)device);
        return status;
    }
    memcpy(&traits->target, &described->target, sizeof traits->target);
    device->transfer =
        (wf_transfer_kernel){wf_cl_program_create, (wf_device *)device, traits, .group_size = 256};
    traits->batch_size = WF_CL_BATCH_SIZE;
    traits->max_axis_threads = described->target.sm ? 0 : UINT32_MAX;
    snprintf(traits->compiler, sizeof traits->compiler, "%s", device->standard);
    *handle = (wf_device *)device;
    return WEFT_OK;
}

weft_status wf_cl_device_open(const weft_device_info *info, wf_traits *traits, wf_device **handle) {
    device_ids found;
    WF_TRY(find_devices(&found));
    if (info->index >= found.count) {
        return wf_fail(WEFT_ERROR_NO_DEVICE, "%s is gone", info->name);
    }
    wf_cl_description described;
    wf_cl_describe(found.ids[info->index], &described);
    return open_in(NULL, &described, traits, handle);
}

weft_status wf_cl_device_wrap(const weft_native_device *native, weft_device_info *info,
                              wf_traits *traits, wf_device **handle) {
    device_ids found;
    WF_TRY(find_devices(&found));
    if (!native->context || !native->physical_device || !wf_cl_is_usable(native->physical_device)) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "it takes a context, and a device with OpenCL 1.2 and a compiler");
    }
    wf_cl_description described;
    wf_cl_describe(native->physical_device, &described);
    *info = described.info;
    for (uint32_t i = 0; i < found.count; i++) {
        info->index = found.ids[i] == described.id ? i : info->index;
    }
    return open_in(native->context, &described, traits, handle);
}

void wf_cl_device_close(wf_device *handle) {
    wf_cl_device *device = (wf_cl_device *)handle;
    if (device->probe) {
        wf_cl.ReleaseKernel(device->probe);
    }
    if (device->transfer.program) {
        wf_cl_program_destroy(handle, device->transfer.program);
    }
    if (device->allocation_queue) {
        wf_cl.ReleaseCommandQueue(device->allocation_queue);
    }
    if (device->context) {
        wf_cl.ReleaseContext(device->context);
    }
    wf_bytes_free(&device->svm_blocks);
    free(device);
}
