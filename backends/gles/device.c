#include "backends/gles/gles.h"

#include "base/util.h"
#include "compiler/targets/export/cross.h"

#include <stdlib.h>

/* The displays that work. Finding out takes a context on each, and so is done once. */
static struct {
    pthread_mutex_t lock;
    uint32_t count;
    uint32_t displays[WF_GL_MAX_DISPLAYS];
    weft_device_info infos[WF_GL_MAX_DISPLAYS];
} known = {.lock = PTHREAD_MUTEX_INITIALIZER};

static weft_status describe(wf_gl_device *device, void *display) {
    WF_TRY(wf_gl_context_create(*(uint32_t *)display, &device->gl));
    return wf_gl_describe(&device->gl, &device->info);
}

static weft_status prepare(wf_gl_device *device, void *display) {
    const wf_gl_context *gl = &device->gl;
    WF_TRY(describe(device, display));
    device->alignment = wf_gl_integer(gl, GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT);
    device->max_bindings =
        (uint32_t)wf_min(wf_gl_integer(gl, GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS),
                         wf_gl_integer(gl, GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS));
    return WEFT_OK;
}

/* Starts a worker, whose first task makes the context. */
static weft_status start(wf_gl_task task, uint32_t display, wf_gl_device **started) {
    wf_gl_device *device = calloc(1, sizeof *device);
    weft_status status = device ? wf_gl_worker_start(device) : wf_out_of_memory();
    if (status != WEFT_OK) {
        free(device);
        return status;
    }
    status = wf_gl_call(device, task, &display);
    if (status != WEFT_OK) {
        wf_gl_device_close((wf_device *)device);
        return status;
    }
    *started = device;
    return WEFT_OK;
}

/* If no display works, the last one's failure says why. */
static weft_status find_devices(void) {
    uint32_t count = 0;
    WF_TRY(wf_gl_count_displays(&count));
    WF_TRY(wf_cross_load());
    weft_status status = WEFT_OK;
    for (uint32_t display = 0; display < count; display++) {
        wf_gl_device *device = NULL;
        status = start(describe, display, &device);
        if (device) {
            known.displays[known.count] = display;
            known.infos[known.count++] = device->info;
            wf_gl_device_close((wf_device *)device);
        } else if (status == WEFT_ERROR_OUT_OF_MEMORY) { /* a later attempt may succeed */
            known.count = 0;
            break;
        }
    }
    return known.count ? WEFT_OK : status;
}

weft_status wf_gl_enumerate(wf_bytes *infos) {
    pthread_mutex_lock(&known.lock);
    weft_status status = known.count ? WEFT_OK : find_devices();
    pthread_mutex_unlock(&known.lock);
    WF_TRY(status);
    return weft_backend_append(infos, known.infos, known.count * sizeof *known.infos);
}

weft_status wf_gl_device_open(const weft_device_info *info, wf_traits *traits, wf_device **opened) {
    wf_gl_device *device = NULL;
    WF_TRY(start(prepare, known.displays[info->index], &device));
    traits->target.language = WEFT_LANGUAGE_SPIRV;
    traits->target.spirv_version = WF_SPIRV_VERSION(1, 3);
    traits->target.features = info->features;
    traits->target.subgroup_size = info->limits.subgroup_size;
    traits->target.max_push_size = 0; /* all arguments go in a uniform array of uvec4 */
    traits->target.cpu = info->type == WEFT_DEVICE_CPU;
    traits->target.cross_compiler = WF_CROSS_COMPILER_SPIRV_CROSS;
    traits->storage_alignment = traits->uniform_alignment = device->alignment;
    traits->indirect = true;
    traits->batch_size = 16; /* a submission only passes them to the worker */
    device->transfer =
        (wf_transfer_kernel){wf_gl_program_create, (wf_device *)device, traits, .group_size = 128};
    *opened = (wf_device *)device;
    return WEFT_OK;
}

void wf_gl_device_close(wf_device *handle) {
    wf_gl_device *device = (wf_gl_device *)handle;
    if (device->transfer.program) {
        wf_gl_program_destroy(handle, device->transfer.program);
    }
    wf_gl_worker_stop(device);
    free(device);
}
