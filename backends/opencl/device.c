#include "backends/opencl/opencl.h"

#include "base/architecture.h"
#include "base/lifecycle.h"
#include "base/util.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64, PREFERRED_SUBGROUP_SIZE = 16 };

typedef struct device_ids {
    cl_device_id ids[MAX_DEVICES];
    uint32_t count;
} device_ids;

/* All that is known of a device before it is opened. */
typedef struct description {
    cl_device_id id;
    char extensions[16384];
    weft_device_info info;
    wf_target target;
    wf_cl_backing backing;
} description;

/* An integer of any width on a little-endian host, or 0 if the driver does not know the query. */
static uint64_t number(cl_device_id id, cl_device_info query) {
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
static bool usable(cl_device_id id) {
    char profile[32] = "";
    wf_cl.GetDeviceInfo(id, CL_DEVICE_PROFILE, sizeof profile, profile, NULL);
    return strcmp(profile, "FULL_PROFILE") == 0 && version(id) >= 12 &&
           number(id, CL_DEVICE_AVAILABLE) && number(id, CL_DEVICE_COMPILER_AVAILABLE) &&
           number(id, CL_DEVICE_ENDIAN_LITTLE);
}

static bool is_cpu(cl_device_id id) {
    return number(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU;
}

static void add_devices(cl_platform_id platform, bool cpus, device_ids *found) {
    cl_device_id ids[MAX_DEVICES];
    cl_uint count = 0;
    if (wf_cl.GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count) != CL_SUCCESS) {
        return;
    }
    for (size_t i = 0; i < wf_min(count, MAX_DEVICES) && found->count < MAX_DEVICES; i++) {
        if (usable(ids[i]) && is_cpu(ids[i]) == cpus) {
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

/* PoCL replaces most signal handlers as it starts, by its own doing and by LLVM's. */
static weft_status find_devices(device_ids *found) {
    return wf_call_keeping_signal_handlers(ask_platforms, found);
}

static bool has(const description *device, const char *extension) {
    size_t size = strlen(extension);
    for (const char *at = device->extensions; (at = strstr(at, extension)); at += size) {
        if (at[size] == ' ' || at[size] == '\0') {
            return true;
        }
    }
    return false;
}

static void describe_names(description *device) {
    weft_device_info *info = &device->info;
    cl_platform_id platform = NULL;
    char platform_name[127] = "";
    char driver[127] = "";
    wf_cl.GetDeviceInfo(device->id, CL_DEVICE_NAME, sizeof info->name, info->name, NULL);
    wf_cl.GetDeviceInfo(device->id, CL_DRIVER_VERSION, sizeof driver, driver, NULL);
    wf_cl.GetDeviceInfo(device->id, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
    wf_cl.GetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL);
    snprintf(info->driver, sizeof info->driver, "%s %s", platform_name, driver);
    uint64_t vendor = number(device->id, CL_DEVICE_VENDOR_ID);
    info->vendor_id = vendor <= UINT16_MAX ? (uint32_t)vendor : 0;
}

static void describe_limits(description *device) {
    weft_limits *limits = &device->info.limits;
    size_t group_size[16] = {0};
    wf_cl.GetDeviceInfo(device->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof group_size, group_size,
                        NULL);
    for (int axis = 0; axis < 3; axis++) {
        limits->max_group_size[axis] = (uint32_t)group_size[axis];
        limits->max_groups[axis] = axis == 0 ? INT32_MAX : UINT16_MAX; /* OpenCL has no query */
    }
    limits->max_buffer_size = number(device->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE) / 256 * 256;
    limits->max_binding_size = limits->max_buffer_size;
    limits->max_group_threads = (uint32_t)number(device->id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    limits->max_shared_size = (uint32_t)number(device->id, CL_DEVICE_LOCAL_MEM_SIZE);
    device->info.compute_units = (uint32_t)number(device->id, CL_DEVICE_MAX_COMPUTE_UNITS);
    device->info.memory_size = number(device->id, CL_DEVICE_GLOBAL_MEM_SIZE);
}

/* Translated code is made for one subgroup size, so a driver's subgroups serve only where their
 * size is known in advance. Elsewhere each invocation is a subgroup of its own. */
static void describe_subgroups(description *device) {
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
        sizes[0] = number(device->id, CL_DEVICE_WAVEFRONT_WIDTH_AMD);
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
static uint32_t find_sm(const description *device) {
    if (!has(device, "cl_nv_compiler_options")) {
        return 0;
    }
    return (uint32_t)(number(device->id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) * 10 +
                      number(device->id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
}

/* AMD's drivers name a device after its architecture, as "gfx90a:sramecc+:xnack-". A version such
 * as "3635.0 (HSA1.1,LC)" says that the compiler is LLVM, which has the built-ins that Weft uses.
 */
static uint32_t find_gfx(const description *device) {
    const weft_device_info *info = &device->info;
    bool usable_compiler = strncmp(info->name, "gfx", 3) == 0 && strstr(info->driver, ",LC)") &&
                           number(device->id, CL_DEVICE_WAVEFRONT_WIDTH_AMD) &&
                           has(device, "cl_khr_fp16");
    return usable_compiler ? (uint32_t)strtoul(info->name + 3, NULL, 16) : 0;
}

/* Intel's generations are told apart by what they can do, since the encoding of
 * CL_DEVICE_IP_VERSION_INTEL differs between drivers. Chips before Xe count as Xe-LP, whose
 * register file they have. Xe-HPC alone has no samplers. */
static const char *intel_architecture(const description *device) {
    if (device->info.limits.min_subgroup_size < 16) {
        return device->target.dpas_lanes ? "xe-hpg" : "xe-lp";
    }
    return number(device->id, CL_DEVICE_IMAGE_SUPPORT) ? "xe2" : "xe-hpc";
}

static void describe_architecture(description *device) {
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

static wf_cl_backing choose_backing(const description *device) {
    if (device->target.sm) {
        return WF_CL_PROBED; /* its shared virtual memory is paged on demand, and slow */
    }
    uint64_t svm = wf_cl.SVMAlloc ? number(device->id, CL_DEVICE_SVM_CAPABILITIES) : 0;
    if (svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER &&
        number(device->id, CL_DEVICE_HOST_UNIFIED_MEMORY)) {
        return WF_CL_UNIFIED;
    }
    return svm & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER ? WF_CL_SVM : WF_CL_PLAIN;
}

/* The translator makes up for all else that a driver lacks. */
static weft_features find_features(const description *device) {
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
    if (!(number(device->id, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_DENORM)) {
        features &= ~WEFT_FEATURE_FLOAT_CONTROLS;
    }
    if (device->backing == WF_CL_PLAIN || number(device->id, CL_DEVICE_ADDRESS_BITS) != 64) {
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

static void describe(cl_device_id id, description *device) {
    memset(device, 0, sizeof *device);
    device->id = id;
    wf_cl.GetDeviceInfo(id, CL_DEVICE_EXTENSIONS, sizeof device->extensions, device->extensions,
                        NULL);
    wf_target *target = &device->target;
    target->language = WEFT_LANGUAGE_OPENCL;
    target->spirv_version = WF_SPIRV_VERSION(1, 6);
    target->native_half = has(device, "cl_khr_fp16");
    target->cpu = is_cpu(id);
    device->info.type = target->cpu                                 ? WEFT_DEVICE_CPU
                        : number(id, CL_DEVICE_HOST_UNIFIED_MEMORY) ? WEFT_DEVICE_INTEGRATED_GPU
                                                                    : WEFT_DEVICE_DISCRETE_GPU;
    describe_names(device);
    describe_limits(device);
    target->sm = find_sm(device);
    target->gfx = find_gfx(device);
    describe_subgroups(device);
    describe_architecture(device);
    device->backing = choose_backing(device);
    target->features = device->info.features = find_features(device);
}

weft_status wf_cl_enumerate(wf_bytes *infos) {
    device_ids found;
    WF_TRY(find_devices(&found));
    for (uint32_t i = 0; i < found.count; i++) {
        description device;
        describe(found.ids[i], &device);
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

/* Sub-group built-ins are declared from OpenCL C 2.0 on. */
static const char *choose_standard(const description *device) {
    wf_subgroups subgroups = device->target.subgroups;
    unsigned newest = version(device->id);
    if (subgroups != WF_SUBGROUPS_INTEL || newest < 20) {
        return "-cl-std=CL1.2";
    }
    return newest < 30 ? "-cl-std=CL2.0" : "-cl-std=CL3.0";
}

static weft_status start(wf_cl_device *device, cl_context given) {
    cl_int result = CL_SUCCESS;
    if (given) {
        WF_TRY(WF_CL(RetainContext, given));
        device->context = given;
    } else { /* which platform serves, unless one is named, is up to the implementation */
        const cl_context_properties properties[] = {
            CL_CONTEXT_PLATFORM, (cl_context_properties)number(device->id, CL_DEVICE_PLATFORM), 0};
        device->context = wf_cl.CreateContext(properties, 1, &device->id, NULL, NULL, &result);
        WF_TRY(wf_cl_check(result, "clCreateContext"));
    }
    /* A program's binaries come for all devices of a context at once. */
    cl_uint count = 0;
    wf_cl.GetContextInfo(device->context, CL_CONTEXT_NUM_DEVICES, sizeof count, &count, NULL);
    device->saves_binaries &= count == 1;
    device->service = wf_cl.CreateCommandQueue(device->context, device->id, 0, &result);
    return wf_cl_check(result, "clCreateCommandQueue");
}

/* In the user's `context`, or for null in a new one. */
static weft_status open_in(cl_context context, const description *described, wf_traits *traits,
                           wf_device **handle) {
    const weft_device_info *info = &described->info;
    wf_cl_device *device = malloc(sizeof *device);
    if (!device) {
        return wf_out_of_memory();
    }
    *device = (wf_cl_device){
        .id = described->id,
        .backing = described->backing,
        .standard = choose_standard(described),
        .dpas_lanes = described->target.dpas_lanes,
        .memory_size = info->memory_size,
        .max_shared_size = info->limits.max_shared_size,
        /* CPU drivers state the least that OpenCL allows, and take more. */
        .max_arguments_size = described->target.cpu
                                  ? UINT64_MAX
                                  : number(described->id, CL_DEVICE_MAX_PARAMETER_SIZE),
        /* PoCL has its own cache, and would compile each kernel once more to give a binary. */
        .saves_binaries = !strstr(info->driver, "Portable Computing Language"),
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
    description described;
    describe(found.ids[info->index], &described);
    return open_in(NULL, &described, traits, handle);
}

weft_status wf_cl_device_wrap(const weft_native_device *native, weft_device_info *info,
                              wf_traits *traits, wf_device **handle) {
    device_ids found;
    WF_TRY(find_devices(&found));
    if (!native->context || !native->physical_device || !usable(native->physical_device)) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "it takes a context, and a device with OpenCL 1.2 and a compiler");
    }
    description described;
    describe(native->physical_device, &described);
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
    if (device->service) {
        wf_cl.ReleaseCommandQueue(device->service);
    }
    if (device->context) {
        wf_cl.ReleaseContext(device->context);
    }
    wf_bytes_free(&device->shared);
    free(device);
}
