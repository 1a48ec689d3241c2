#include "backends/gles/gles.h"

#include "base/util.h"
#include "compiler/cross/cross.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEDICATED_MEMORY_KIB_NVX = 0x9047 };

extern const weft_source wf_gl_fill_source[];

static uint32_t integer(const wf_gl_context *gl, GLenum name) {
    GLint value = 0;
    gl->GetIntegerv(name, &value);
    return (uint32_t)value;
}

static void read_limits(const wf_gl_context *gl, weft_device_info *info) {
    GLint64 binding_size = 0;
    gl->GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &binding_size);
    weft_limits *limits = &info->limits;
    /* No limit on buffers is stated, and drivers keep sizes in 32 signed bits. */
    limits->max_buffer_size = wf_min(info->memory_size, INT32_MAX) / 256 * 256;
    limits->max_binding_size = wf_min((uint64_t)binding_size, limits->max_buffer_size);
    limits->max_group_threads = integer(gl, GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS);
    limits->max_shared_size = integer(gl, GL_MAX_COMPUTE_SHARED_MEMORY_SIZE);
    limits->subgroup_size = limits->min_subgroup_size = limits->max_subgroup_size = 1;
    for (GLuint axis = 0; axis < 3; axis++) {
        gl->GetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_SIZE, axis,
                          (GLint *)&limits->max_group_size[axis]);
        gl->GetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_COUNT, axis,
                          (GLint *)&limits->max_groups[axis]);
    }
}

/* GL has no standard way to tell a GPU's memory; one that does not is taken to share the host's. */
static void describe(const wf_gl_context *gl, weft_device_info *info) {
    uint64_t dedicated = gl->software ? 0 : (uint64_t)integer(gl, DEDICATED_MEMORY_KIB_NVX) << 10;
    gl->GetError();
    info->type = gl->software ? WEFT_DEVICE_CPU
                 : dedicated  ? WEFT_DEVICE_DISCRETE_GPU
                              : WEFT_DEVICE_INTEGRATED_GPU;
    info->memory_size =
        dedicated ? dedicated
                  : (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / 2;
    info->features = WEFT_FEATURE_HOST_BINDINGS | (gl->software ? WEFT_FEATURE_UNIFIED_MEMORY : 0) |
                     (wf_gl_has(gl, "GL_EXT_disjoint_timer_query") ? WEFT_FEATURE_TIMESTAMPS : 0);
    snprintf(info->name, sizeof info->name, "%s", (const char *)gl->GetString(GL_RENDERER));
    snprintf(info->driver, sizeof info->driver, "%s", (const char *)gl->GetString(GL_VERSION));
    read_limits(gl, info);
}

static weft_status create_context(wf_gl_device *device, void *display) {
    const wf_gl_context *gl = &device->gl;
    WF_TRY(wf_gl_context_create(*(uint32_t *)display, &device->gl));
    describe(gl, &device->info);
    device->alignment = integer(gl, GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT);
    device->max_bindings = (uint32_t)wf_min(integer(gl, GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS),
                                            integer(gl, GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS));
    device->essl_version = integer(gl, GL_MINOR_VERSION) >= 2 ? 320 : 310;
    return wf_gl_check(gl, "describe the device");
}

static weft_status build_fill(wf_gl_device *device, void *unused) {
    (void)unused;
    return wf_gl_compile(device, wf_gl_fill_source->code, &device->fill);
}

static weft_status open_display(uint32_t display, wf_gl_device **opened) {
    wf_gl_device *device = calloc(1, sizeof *device);
    weft_status status = device ? wf_gl_worker_start(device) : wf_out_of_memory();
    if (status != WEFT_OK) {
        free(device);
        return status;
    }
    status = wf_gl_call(device, create_context, &display);
    if (status != WEFT_OK) {
        wf_gl_device_close((wf_device *)device);
        return status;
    }
    *opened = device;
    return WEFT_OK;
}

/* Opens each display that works, in turn. Describes it in `infos`, if given, and stops at the
 * device numbered `wanted`. */
static weft_status walk(wf_bytes *infos, uint32_t wanted, wf_gl_device **found) {
    uint32_t count = 0;
    WF_TRY(wf_gl_count_displays(&count));
    WF_TRY(wf_cross_load());
    weft_status failure = wf_fail(WEFT_ERROR_NO_DEVICE, "the device gles:%u is gone", wanted);
    for (uint32_t display = 0, index = 0; display < count; display++) {
        wf_gl_device *device = NULL;
        weft_status status = open_display(display, &device);
        if (status == WEFT_ERROR_OUT_OF_MEMORY) {
            return status;
        }
        if (status != WEFT_OK) {
            failure = status;
        } else if (!infos && index++ == wanted) {
            *found = device;
            return WEFT_OK;
        } else {
            if (infos) {
                wf_bytes_append(infos, &device->info, sizeof device->info);
            }
            wf_gl_device_close((wf_device *)device);
        }
    }
    return infos && (infos->size || infos->failed) ? wf_bytes_status(infos) : failure;
}

weft_status wf_gl_enumerate(wf_bytes *infos) {
    return walk(infos, 0, NULL);
}

weft_status wf_gl_device_open(const weft_device_info *info, wf_traits *traits, wf_device **opened) {
    wf_gl_device *device = NULL;
    WF_TRY(walk(NULL, info->index, &device));
    weft_status status = wf_gl_call(device, build_fill, NULL);
    if (status != WEFT_OK) {
        wf_gl_device_close((wf_device *)device);
        return status;
    }
    traits->target.language = WEFT_LANGUAGE_SPIRV;
    traits->target.spirv_version = WF_SPIRV_VERSION(1, 3);
    traits->target.features = info->features;
    traits->target.subgroup_size = 1;
    traits->target.max_push_size = WF_MAX_BLOCK_SIZE;
    traits->target.cpu = info->type == WEFT_DEVICE_CPU;
    traits->target.onward = WF_ONWARD_GLSL;
    traits->storage_alignment = traits->uniform_alignment = device->alignment;
    traits->indirect = true;
    *opened = (wf_device *)device;
    return WEFT_OK;
}

void wf_gl_device_close(wf_device *handle) {
    wf_gl_worker_stop((wf_gl_device *)handle);
    free(handle);
}
