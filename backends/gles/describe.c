/* Fills in a device's features and limits from the queries of its context. */
#include "backends/gles/gles.h"

#include "base/util.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { DEDICATED_MEMORY_KIB_NVX = 0x9047 };

static const char *text(const wf_gl_context *gl, GLenum name) {
    const char *value = (const char *)gl->GetString(name);
    return value ? value : "";
}

static uint32_t vendor_id(const wf_gl_context *gl) {
    static const struct {
        const char *name;
        uint32_t id;
    } vendors[] = {
        {"NVIDIA", 0x10de}, {"AMD", 0x1002},      {"Intel", 0x8086},
        {"ARM", 0x13b5},    {"Qualcomm", 0x5143},
    };
    for (size_t i = 0; i < WF_COUNT(vendors); i++) {
        if (strstr(text(gl, GL_VENDOR), vendors[i].name)) {
            return vendors[i].id;
        }
    }
    return 0;
}

/* ES has no way to tell a GPU's memory, but drivers of discrete ones answer NVIDIA's query. One
 * that does not is taken to share the host's. */
static void read_memory(const wf_gl_context *gl, weft_device_info *info) {
    uint64_t dedicated = gl->software ? 0 : wf_gl_integer(gl, DEDICATED_MEMORY_KIB_NVX);
    gl->GetError();
    info->type = gl->software ? WEFT_DEVICE_CPU
                 : dedicated  ? WEFT_DEVICE_DISCRETE_GPU
                              : WEFT_DEVICE_INTEGRATED_GPU;
    info->memory_size =
        dedicated ? dedicated << 10
                  : (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / 2;
    info->features |= WEFT_FEATURE_HOST_BINDINGS | (gl->software ? WEFT_FEATURE_UNIFIED_MEMORY : 0);
}

static void read_limits(const wf_gl_context *gl, weft_device_info *info) {
    GLint64 binding_size = 0;
    gl->GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &binding_size);
    weft_limits *limits = &info->limits;
    /* No limit on buffers is stated, and drivers keep sizes in 32 signed bits. */
    limits->max_buffer_size = wf_min(info->memory_size, INT32_MAX) / 256 * 256;
    limits->max_binding_size = wf_min((uint64_t)binding_size, limits->max_buffer_size);
    limits->max_group_threads = wf_gl_integer(gl, GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS);
    limits->max_shared_size = wf_gl_integer(gl, GL_MAX_COMPUTE_SHARED_MEMORY_SIZE);
    for (GLuint axis = 0; axis < 3; axis++) {
        gl->GetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_SIZE, axis,
                          (GLint *)&limits->max_group_size[axis]);
        gl->GetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_COUNT, axis,
                          (GLint *)&limits->max_groups[axis]);
    }
}

static void read_subgroups(const wf_gl_context *gl, weft_device_info *info) {
    static const struct {
        GLbitfield needs;
        weft_features features;
    } kinds[] = {
        {GL_SUBGROUP_FEATURE_BASIC_BIT_KHR, WEFT_FEATURE_SUBGROUP_BASIC},
        {GL_SUBGROUP_FEATURE_VOTE_BIT_KHR, WEFT_FEATURE_SUBGROUP_VOTE},
        {GL_SUBGROUP_FEATURE_ARITHMETIC_BIT_KHR, WEFT_FEATURE_SUBGROUP_ARITHMETIC},
        {GL_SUBGROUP_FEATURE_CLUSTERED_BIT_KHR, WEFT_FEATURE_SUBGROUP_CLUSTERED},
        {GL_SUBGROUP_FEATURE_SHUFFLE_BIT_KHR | GL_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT_KHR,
         WEFT_FEATURE_SUBGROUP_SHUFFLE | WEFT_FEATURE_SUBGROUP_ROTATE},
        /* Broadcasts become shuffles. */
        {GL_SUBGROUP_FEATURE_SHUFFLE_BIT_KHR | GL_SUBGROUP_FEATURE_BALLOT_BIT_KHR,
         WEFT_FEATURE_SUBGROUP_BALLOT},
        {GL_SUBGROUP_FEATURE_SHUFFLE_BIT_KHR | GL_SUBGROUP_FEATURE_QUAD_BIT_KHR,
         WEFT_FEATURE_SUBGROUP_QUAD},
    };
    bool present = wf_gl_has(gl, "GL_KHR_shader_subgroup");
    GLbitfield supported = present ? wf_gl_integer(gl, GL_SUBGROUP_SUPPORTED_FEATURES_KHR) : 0;
    for (size_t i = 0; i < WF_COUNT(kinds); i++) {
        info->features |= (supported & kinds[i].needs) == kinds[i].needs ? kinds[i].features : 0;
    }
    weft_limits *limits = &info->limits;
    limits->subgroup_size = limits->min_subgroup_size = limits->max_subgroup_size =
        present ? wf_gl_integer(gl, GL_SUBGROUP_SIZE_KHR) : 1;
}

/* The extension allows a driver to have no clock. */
static bool has_timestamps(const wf_gl_context *gl) {
    GLint bits = 0;
    if (gl->GetQueryivEXT) {
        gl->GetQueryivEXT(GL_TIMESTAMP_EXT, GL_QUERY_COUNTER_BITS_EXT, &bits);
    }
    return bits != 0;
}

weft_status wf_gl_describe(const wf_gl_context *gl, weft_device_info *info) {
    snprintf(info->name, sizeof info->name, "%s", text(gl, GL_RENDERER));
    snprintf(info->driver, sizeof info->driver, "%s", text(gl, GL_VERSION));
    info->vendor_id = vendor_id(gl);
    info->features = WF_CROSS_COMPILED_FEATURES | WEFT_FEATURE_SMALL_PAGES |
                     (has_timestamps(gl) ? WEFT_FEATURE_TIMESTAMPS : 0);
    read_memory(gl, info);
    read_limits(gl, info);
    read_subgroups(gl, info);
    return wf_gl_check(gl, "describe the device");
}
