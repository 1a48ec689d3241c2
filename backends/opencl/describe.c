/* Works out a device's limits, features and compiler target from the driver's queries. */
#include "backends/opencl/opencl.h"

#include "base/architecture.h"
#include "base/util.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PREFERRED_SUBGROUP_SIZE = 16 };

uint64_t wf_cl_query(cl_device_id id, cl_device_info query) {
    uint64_t value = 0;
    size_t size = 0;
    if (wf_cl.GetDeviceInfo(id, query, 0, NULL, &size) != CL_SUCCESS || size > sizeof value ||
        wf_cl.GetDeviceInfo(id, query, size, &value, NULL) != CL_SUCCESS) {
        return 0;
    }
    return value;
}

/* The major and minor version as 12, 20 or 30. */
static unsigned version(cl_device_id id) {
    char text[256] = "";
    wf_cl.GetDeviceInfo(id, CL_DEVICE_VERSION, sizeof text, text, NULL);
    const char *dot = strchr(text, '.');
    return dot && dot > text ? (unsigned)((dot[-1] - '0') * 10 + dot[1] - '0') : 0;
}

/* The embedded profile may lack 64-bit integers and exact arithmetic. */
bool wf_cl_is_usable(cl_device_id id) {
    char profile[32] = "";
    wf_cl.GetDeviceInfo(id, CL_DEVICE_PROFILE, sizeof profile, profile, NULL);
    return strcmp(profile, "FULL_PROFILE") == 0 && version(id) >= 12 &&
           wf_cl_query(id, CL_DEVICE_AVAILABLE) && wf_cl_query(id, CL_DEVICE_COMPILER_AVAILABLE) &&
           wf_cl_query(id, CL_DEVICE_ENDIAN_LITTLE);
}

bool wf_cl_is_cpu(cl_device_id id) {
    return wf_cl_query(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU;
}

static bool has(const wf_cl_description *device, const char *extension) {
    size_t size = strlen(extension);
    for (const char *at = device->extensions; (at = strstr(at, extension)); at += size) {
        if (at[size] == ' ' || at[size] == '\0') {
            return true;
        }
    }
    return false;
}

static void describe_names(wf_cl_description *device) {
    weft_device_info *info = &device->info;
    cl_platform_id platform = NULL;
    char platform_name[127] = "";
    char driver[127] = "";
    wf_cl.GetDeviceInfo(device->id, CL_DEVICE_NAME, sizeof info->name, info->name, NULL);
    wf_cl.GetDeviceInfo(device->id, CL_DRIVER_VERSION, sizeof driver, driver, NULL);
    wf_cl.GetDeviceInfo(device->id, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
    wf_cl.GetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL);
    snprintf(info->driver, sizeof info->driver, "%s %s", platform_name, driver);
    uint64_t vendor = wf_cl_query(device->id, CL_DEVICE_VENDOR_ID);
    info->vendor_id = vendor <= UINT16_MAX ? (uint32_t)vendor : 0;
}

static void describe_limits(wf_cl_description *device) {
    weft_limits *limits = &device->info.limits;
    size_t group_size[16] = {0};
    wf_cl.GetDeviceInfo(device->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof group_size, group_size,
                        NULL);
    for (int axis = 0; axis < 3; axis++) {
        limits->max_group_size[axis] = (uint32_t)group_size[axis];
        limits->max_groups[axis] = axis == 0 ? INT32_MAX : UINT16_MAX; /* OpenCL has no query */
    }
    limits->max_buffer_size = wf_cl_query(device->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE) / 256 * 256;
    limits->max_binding_size = limits->max_buffer_size;
    limits->max_group_threads = (uint32_t)wf_cl_query(device->id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    limits->max_shared_size = (uint32_t)wf_cl_query(device->id, CL_DEVICE_LOCAL_MEM_SIZE);
    device->info.compute_units = (uint32_t)wf_cl_query(device->id, CL_DEVICE_MAX_COMPUTE_UNITS);
    device->info.memory_size = wf_cl_query(device->id, CL_DEVICE_GLOBAL_MEM_SIZE);
}

/* Translated code is made for one subgroup size, so a driver's subgroups serve only where their
 * size is known in advance. Elsewhere each invocation is a subgroup of its own. */
static void describe_subgroups(wf_cl_description *device) {
    size_t sizes[16] = {1};
    size_t bytes = sizeof sizes[0];
    if (device->target.sm) {
        device->target.subgroups = WF_SUBGROUPS_PTX;
        sizes[0] = 32;
    } else if (has(device, "cl_intel_subgroups") &&
               has(device, "cl_intel_required_subgroup_size") &&
               wf_cl.GetDeviceInfo(device->id, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizeof sizes, sizes,
                                   &bytes) == CL_SUCCESS) {
        device->target.subgroups = WF_SUBGROUPS_INTEL;
    } else if (device->target.gfx) {
        device->target.subgroups = WF_SUBGROUPS_AMDGCN;
        sizes[0] = wf_cl_query(device->id, CL_DEVICE_WAVEFRONT_WIDTH_AMD);
    }
    uint64_t least = sizes[0];
    uint64_t most = sizes[0];
    for (size_t i = 1; i < bytes / sizeof sizes[0]; i++) {
        least = wf_min(least, sizes[i]);
        most = wf_max(most, sizes[i]);
    }
    weft_limits *limits = &device->info.limits;
    limits->min_subgroup_size = (uint32_t)least;
    limits->max_subgroup_size = (uint32_t)most;
    limits->subgroup_size = (uint32_t)wf_min(wf_max(PREFERRED_SUBGROUP_SIZE, least), most);
    device->target.subgroup_size = limits->subgroup_size;
}

/* NVIDIA's compute capability, as 90, or 0 on any other driver. */
static uint32_t find_sm(const wf_cl_description *device) {
    if (!has(device, "cl_nv_compiler_options")) {
        return 0;
    }
    return (uint32_t)(wf_cl_query(device->id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) * 10 +
                      wf_cl_query(device->id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
}

/* AMD's drivers name a device after its architecture, as "gfx90a:sramecc+:xnack-". A version such
 * as "3635.0 (HSA1.1,LC)" says that the compiler is LLVM, which has the built-ins that Weft uses.
 */
static uint32_t find_gfx(const wf_cl_description *device) {
    const weft_device_info *info = &device->info;
    bool usable_compiler = strncmp(info->name, "gfx", 3) == 0 && strstr(info->driver, ",LC)") &&
                           wf_cl_query(device->id, CL_DEVICE_WAVEFRONT_WIDTH_AMD) &&
                           has(device, "cl_khr_fp16");
    return usable_compiler ? (uint32_t)strtoul(info->name + 3, NULL, 16) : 0;
}

/* Intel's generations are told apart by what they can do, since the encoding of
 * CL_DEVICE_IP_VERSION_INTEL differs between drivers. Chips before Xe count as Xe-LP, whose
 * register file they have. Xe-HPC alone has no samplers. */
static const char *intel_architecture(const wf_cl_description *device) {
    if (device->info.limits.min_subgroup_size < 16) {
        return device->target.dpas_lanes ? "xe-hpg" : "xe-lp";
    }
    return wf_cl_query(device->id, CL_DEVICE_IMAGE_SUPPORT) ? "xe2" : "xe-hpc";
}

static void describe_architecture(wf_cl_description *device) {
    wf_target *target = &device->target;
    char *name = device->info.architecture;
    const size_t size = sizeof device->info.architecture;
    if (target->sm) {
        snprintf(name, size, "sm_%u", target->sm);
    } else if (target->gfx) {
        snprintf(name, size, "gfx%x", target->gfx);
    } else if (target->subgroups == WF_SUBGROUPS_INTEL && !target->cpu &&
               device->info.vendor_id == WF_VENDOR_INTEL) {
        if (has(device, "cl_intel_subgroup_matrix_multiply_accumulate")) {
            target->dpas_lanes = device->info.limits.min_subgroup_size;
        }
        /* Left free, the compiler narrows subgroups to 8 for more registers. Where 16 is the
         * least, it widens them to 32 and spills. */
        target->free_subgroup_size = device->info.limits.min_subgroup_size == 8;
        snprintf(name, size, "%s", intel_architecture(device));
    }
}

static wf_cl_backing choose_backing(const wf_cl_description *device) {
    if (device->target.sm) {
        return WF_CL_PROBED; /* NVIDIA's SVM is paged on demand, and slow. */
    }
    uint64_t svm = wf_cl.SVMAlloc ? wf_cl_query(device->id, CL_DEVICE_SVM_CAPABILITIES) : 0;
    if (svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER &&
        wf_cl_query(device->id, CL_DEVICE_HOST_UNIFIED_MEMORY)) {
        return WF_CL_UNIFIED;
    }
    return svm & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER ? WF_CL_SVM : WF_CL_PLAIN;
}

/* Lists what the driver must provide. The translator emulates every other language feature. */
static weft_features find_features(const wf_cl_description *device) {
    weft_features features = WF_LANGUAGE_FEATURES | WEFT_FEATURE_TIMESTAMPS;
    if (!has(device, "cl_khr_fp64")) {
        features &= ~(WEFT_FEATURE_FLOAT64 | WEFT_FEATURE_ATOMIC_FLOAT64);
    }
    if (!has(device, "cl_khr_int64_base_atomics") ||
        !has(device, "cl_khr_int64_extended_atomics")) {
        features &= ~(WEFT_FEATURE_ATOMIC_INT64 | WEFT_FEATURE_ATOMIC_FLOAT64);
    }
    if (device->info.limits.max_subgroup_size < 4) {
        features &= ~WEFT_FEATURE_SUBGROUP_QUAD;
    }
    if (!(wf_cl_query(device->id, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_DENORM)) {
        features &= ~WEFT_FEATURE_FLOAT_CONTROLS;
    }
    if (device->backing == WF_CL_PLAIN || wf_cl_query(device->id, CL_DEVICE_ADDRESS_BITS) != 64) {
        features &= ~WEFT_FEATURE_BUFFER_ADDRESS;
    }
    if (device->target.sm >= 80) {
        features |= WEFT_FEATURE_ASYNC_COPY;
    }
    if (device->backing == WF_CL_UNIFIED) {
        features |= WEFT_FEATURE_UNIFIED_MEMORY | WEFT_FEATURE_HOST_BINDINGS;
    }
    return features;
}

/* Sub-group built-ins are declared from OpenCL C 2.0 on. */
static const char *choose_standard(const wf_cl_description *device) {
    wf_subgroups subgroups = device->target.subgroups;
    unsigned newest = version(device->id);
    if (subgroups != WF_SUBGROUPS_INTEL || newest < 20) {
        return "-cl-std=CL1.2";
    }
    return newest < 30 ? "-cl-std=CL2.0" : "-cl-std=CL3.0";
}

void wf_cl_describe(cl_device_id id, wf_cl_description *device) {
    memset(device, 0, sizeof *device);
    device->id = id;
    wf_cl.GetDeviceInfo(id, CL_DEVICE_EXTENSIONS, sizeof device->extensions, device->extensions,
                        NULL);
    wf_target *target = &device->target;
    target->language = WEFT_LANGUAGE_OPENCL;
    target->spirv_version = WF_SPIRV_VERSION(1, 6);
    target->native_half = has(device, "cl_khr_fp16");
    target->cpu = wf_cl_is_cpu(id);
    device->info.type = target->cpu ? WEFT_DEVICE_CPU
                        : wf_cl_query(id, CL_DEVICE_HOST_UNIFIED_MEMORY)
                            ? WEFT_DEVICE_INTEGRATED_GPU
                            : WEFT_DEVICE_DISCRETE_GPU;
    describe_names(device);
    describe_limits(device);
    target->sm = find_sm(device);
    target->gfx = find_gfx(device);
    describe_subgroups(device);
    describe_architecture(device);
    device->standard = choose_standard(device);
    device->backing = choose_backing(device);
    target->features = device->info.features = find_features(device);
}
