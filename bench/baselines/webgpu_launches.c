/* A plan of launches through wgpu-native: bind groups made beforehand, push constants, and a buffer
 * for each slot, so that wgpu leaves out the barriers between independent launches. It cannot
 * replay commands, so a recorded plan is encoded again. */
#include "bench/baselines/baselines.h"
#include "bench/baselines/library.h"
#include "bench/launches.h"

#include <stdlib.h>
#include <string.h>
#include <wgpu.h>

#define FUNCTIONS(X)                                                                               \
    X(wgpuAdapterGetInfo)                                                                          \
    X(wgpuAdapterGetLimits)                                                                        \
    X(wgpuAdapterInfoFreeMembers)                                                                  \
    X(wgpuAdapterRelease)                                                                          \
    X(wgpuAdapterRequestDevice)                                                                    \
    X(wgpuBindGroupLayoutRelease)                                                                  \
    X(wgpuBindGroupRelease)                                                                        \
    X(wgpuBufferGetConstMappedRange)                                                               \
    X(wgpuBufferMapAsync)                                                                          \
    X(wgpuBufferRelease)                                                                           \
    X(wgpuCommandBufferRelease)                                                                    \
    X(wgpuCommandEncoderBeginComputePass)                                                          \
    X(wgpuCommandEncoderCopyBufferToBuffer)                                                        \
    X(wgpuCommandEncoderFinish)                                                                    \
    X(wgpuCommandEncoderRelease)                                                                   \
    X(wgpuComputePassEncoderDispatchWorkgroups)                                                    \
    X(wgpuComputePassEncoderEnd)                                                                   \
    X(wgpuComputePassEncoderRelease)                                                               \
    X(wgpuComputePassEncoderSetBindGroup)                                                          \
    X(wgpuComputePassEncoderSetPipeline)                                                           \
    X(wgpuComputePassEncoderSetPushConstants)                                                      \
    X(wgpuComputePipelineRelease)                                                                  \
    X(wgpuCreateInstance)                                                                          \
    X(wgpuDeviceCreateBindGroup)                                                                   \
    X(wgpuDeviceCreateBindGroupLayout)                                                             \
    X(wgpuDeviceCreateBuffer)                                                                      \
    X(wgpuDeviceCreateCommandEncoder)                                                              \
    X(wgpuDeviceCreateComputePipeline)                                                             \
    X(wgpuDeviceCreatePipelineLayout)                                                              \
    X(wgpuDeviceCreateShaderModule)                                                                \
    X(wgpuDeviceGetQueue)                                                                          \
    X(wgpuDevicePoll)                                                                              \
    X(wgpuDeviceRelease)                                                                           \
    X(wgpuInstanceEnumerateAdapters)                                                               \
    X(wgpuInstanceRelease)                                                                         \
    X(wgpuPipelineLayoutRelease)                                                                   \
    X(wgpuQueueOnSubmittedWorkDone)                                                                \
    X(wgpuQueueRelease)                                                                            \
    X(wgpuQueueSubmit)                                                                             \
    X(wgpuShaderModuleRelease)

/* wgpu does most of its work as it finishes an encoder. Submitting in parts lets the device start
 * meanwhile. */
enum { LAUNCHES_PER_SUBMISSION = 256, MAX_ADAPTERS = 64 };

typedef struct slot {
    WGPUBuffer buffer;
    WGPUBindGroup group; /* of the launches that write it */
} slot;

typedef struct launcher {
    FUNCTIONS(WF_DECLARED_MEMBER)
    WGPUDevice device;
    WGPUQueue queue;
    WGPUComputePipeline pipelines[WF_STEP_KERNELS];
    slot *slots;
} launcher;

static WGPUStringView view_of(const char *text) {
    return (WGPUStringView){text, WGPU_STRLEN};
}

static void on_error(const WGPUDevice *device, WGPUErrorType type, WGPUStringView message,
                     void *trial, void *unused) {
    (void)device, (void)type, (void)unused;
    wf_trial_fault(trial, WF_FAILED, "%.*s", (int)message.length, message.data);
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                      void *state, void *unused) {
    (void)status, (void)message, (void)unused;
    ((launcher *)state)->device = device;
}

static void on_mapped(WGPUMapAsyncStatus status, WGPUStringView message, void *mapped,
                      void *unused) {
    (void)message, (void)unused;
    *(bool *)mapped = status == WGPUMapAsyncStatus_Success;
}

static void open_if_named(wf_trial *trial, launcher *own, WGPUAdapter adapter) {
    WGPUAdapterInfo about = {0};
    own->wgpuAdapterGetInfo(adapter, &about);
    if (!own->device && about.device.length == strlen(trial->info->name) &&
        memcmp(about.device.data, trial->info->name, about.device.length) == 0) {
        const WGPUFeatureName feature = (WGPUFeatureName)WGPUNativeFeature_PushConstants;
        WGPUNativeLimits native = {.chain.sType = (WGPUSType)WGPUSType_NativeLimits};
        WGPULimits limits = {.nextInChain = &native.chain};
        own->wgpuAdapterGetLimits(adapter, &limits);
        const WGPUDeviceDescriptor wanted = {
            .requiredFeatureCount = 1,
            .requiredFeatures = &feature,
            .requiredLimits = &limits,
            .uncapturedErrorCallbackInfo = {.callback = on_error, .userdata1 = trial},
        };
        own->wgpuAdapterRequestDevice(
            adapter, &wanted,
            (WGPURequestDeviceCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                            .callback = on_device,
                                            .userdata1 = own});
    }
    own->wgpuAdapterInfoFreeMembers(about);
}

static bool open_device(wf_trial *trial, launcher *own) {
    const WGPUInstanceExtras extras = {.chain.sType = (WGPUSType)WGPUSType_InstanceExtras,
                                       .backends = WGPUInstanceBackend_Primary,
                                       .flags = WGPUInstanceFlag_DiscardHalLabels};
    WGPUInstance instance =
        own->wgpuCreateInstance(&(WGPUInstanceDescriptor){.nextInChain = &extras.chain});
    WGPUAdapter adapters[MAX_ADAPTERS];
    size_t count = own->wgpuInstanceEnumerateAdapters(instance, NULL, NULL) <= MAX_ADAPTERS
                       ? own->wgpuInstanceEnumerateAdapters(instance, NULL, adapters)
                       : 0;
    for (size_t i = 0; i < count; i++) {
        open_if_named(trial, own, adapters[i]);
        own->wgpuAdapterRelease(adapters[i]);
    }
    own->wgpuInstanceRelease(instance);
    if (!own->device) {
        wf_trial_fault(trial, WF_FAILED, "wgpu-native cannot open %s", trial->info->name);
        return false;
    }
    own->queue = own->wgpuDeviceGetQueue(own->device);
    return true;
}

static void make_pipelines(launcher *own, const wf_plan *plan, WGPUBindGroupLayout bindings) {
    const WGPUPipelineLayoutExtras extras = {
        {.sType = (WGPUSType)WGPUSType_PipelineLayoutExtras},
        1,
        &(WGPUPushConstantRange){WGPUShaderStage_Compute, 0, sizeof(uint32_t)}};
    WGPUPipelineLayout layout = own->wgpuDeviceCreatePipelineLayout(
        own->device, &(WGPUPipelineLayoutDescriptor){.nextInChain = &extras.chain,
                                                     .bindGroupLayoutCount = 1,
                                                     .bindGroupLayouts = &bindings});
    weft_source source = wf_bench_source("step.wgsl");
    const WGPUShaderSourceWGSL text = {{.sType = WGPUSType_ShaderSourceWGSL},
                                       {source.code, source.size}};
    WGPUShaderModule module = own->wgpuDeviceCreateShaderModule(
        own->device, &(WGPUShaderModuleDescriptor){.nextInChain = &text.chain});
    for (uint32_t i = 0; i < plan->kernel_count; i++) {
        const WGPUConstantEntry factor = {
            .key = view_of("FACTOR"), .value = strtod(strchr(*wf_step_define(i), '=') + 1, NULL)};
        const WGPUComputePipelineDescriptor pipeline = {
            .layout = layout, .compute = {NULL, module, view_of("main"), 1, &factor}};
        own->pipelines[i] = own->wgpuDeviceCreateComputePipeline(own->device, &pipeline);
    }
    own->wgpuShaderModuleRelease(module);
    own->wgpuPipelineLayoutRelease(layout);
}

static WGPUBuffer make_buffer(const launcher *own, WGPUBufferUsage usage, uint64_t size) {
    return own->wgpuDeviceCreateBuffer(own->device,
                                       &(WGPUBufferDescriptor){.usage = usage, .size = size});
}

static void make_slots(launcher *own, const wf_plan *plan, WGPUBindGroupLayout bindings) {
    for (uint32_t i = 0; i < plan->slot_count; i++) {
        own->slots[i].buffer =
            make_buffer(own, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc, WF_SLOT_SIZE);
    }
    for (const wf_planned_launch *launch = plan->launches; launch < plan->launches + plan->count;
         launch++) {
        slot *to = &own->slots[launch->to];
        const WGPUBindGroupEntry entries[] = {
            {.binding = 0, .buffer = own->slots[launch->from].buffer, .size = WF_SLOT_SIZE},
            {.binding = 1, .buffer = to->buffer, .size = WF_SLOT_SIZE},
        };
        const WGPUBindGroupDescriptor group = {
            .layout = bindings, .entryCount = 2, .entries = entries};
        to->group = to->group ? to->group : own->wgpuDeviceCreateBindGroup(own->device, &group);
    }
}

static void open_launcher(wf_trial *trial, void *state) {
    const wf_plan *plan = trial->shared;
    launcher *own = state;
    own->slots = wf_trial_allocate(trial, plan->slot_count * sizeof *own->slots);
    if (!own->slots ||
        !wf_baseline_load(trial, (const char *[]){"libwgpu_native.so", WF_WGPU_PATH, NULL},
                          (const char *[]){FUNCTIONS(WF_DECLARED_NAME) NULL}, own) ||
        !open_device(trial, own)) {
        return;
    }
    const WGPUBindGroupLayoutEntry entries[] = {
        {.binding = 0,
         .visibility = WGPUShaderStage_Compute,
         .buffer = {.type = WGPUBufferBindingType_ReadOnlyStorage, .minBindingSize = WF_SLOT_SIZE}},
        {.binding = 1,
         .visibility = WGPUShaderStage_Compute,
         .buffer = {.type = WGPUBufferBindingType_Storage, .minBindingSize = WF_SLOT_SIZE}},
    };
    WGPUBindGroupLayout bindings = own->wgpuDeviceCreateBindGroupLayout(
        own->device, &(WGPUBindGroupLayoutDescriptor){.entryCount = 2, .entries = entries});
    make_pipelines(own, plan, bindings);
    make_slots(own, plan, bindings);
    own->wgpuBindGroupLayoutRelease(bindings);
}

static void submit(wf_trial *trial, const launcher *own, WGPUCommandEncoder encoder) {
    WGPUCommandBuffer commands = own->wgpuCommandEncoderFinish(encoder, NULL);
    if (wf_trial_fine(trial)) { /* wgpu-native ends the process when a submission fails */
        own->wgpuQueueSubmit(own->queue, 1, &commands);
    }
    own->wgpuCommandBufferRelease(commands);
    own->wgpuCommandEncoderRelease(encoder);
}

static void run_launcher(wf_trial *trial, void *state) {
    const wf_plan *plan = trial->shared;
    const launcher *own = state;
    for (uint32_t first = 0; first < plan->count; first += LAUNCHES_PER_SUBMISSION) {
        WGPUCommandEncoder encoder = own->wgpuDeviceCreateCommandEncoder(own->device, NULL);
        WGPUComputePassEncoder pass = own->wgpuCommandEncoderBeginComputePass(encoder, NULL);
        for (uint32_t i = first; i < plan->count && i < first + LAUNCHES_PER_SUBMISSION; i++) {
            const wf_planned_launch *launch = &plan->launches[i];
            if (i == first || launch->kernel != launch[-1].kernel) {
                own->wgpuComputePassEncoderSetPipeline(pass, own->pipelines[launch->kernel]);
            }
            own->wgpuComputePassEncoderSetBindGroup(pass, 0, own->slots[launch->to].group, 0, NULL);
            own->wgpuComputePassEncoderSetPushConstants(pass, 0, sizeof launch->value,
                                                        &launch->value);
            own->wgpuComputePassEncoderDispatchWorkgroups(pass, launch->groups, 1, 1);
        }
        own->wgpuComputePassEncoderEnd(pass);
        own->wgpuComputePassEncoderRelease(pass);
        submit(trial, own, encoder);
    }
}

static void block(wf_trial *trial, void *state) {
    (void)trial;
    const launcher *own = state;
    own->wgpuDevicePoll(own->device, true, NULL);
}

static void on_done(WGPUQueueWorkDoneStatus status, void *done, void *unused) {
    (void)status, (void)unused;
    *(bool *)done = true;
}

/* A poll that does not wait always returns true, so only a callback tells. A CPU device needs the
 * processor that polling would take. */
static void poll(wf_trial *trial, void *state) {
    const launcher *own = state;
    bool done = false;
    own->wgpuQueueOnSubmittedWorkDone(
        own->queue, (WGPUQueueWorkDoneCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                    .callback = on_done,
                                                    .userdata1 = &done});
    while (!done) {
        own->wgpuDevicePoll(own->device, trial->info->type == WEFT_DEVICE_CPU, NULL);
    }
}

static void verify_launcher(wf_trial *trial, void *state) {
    const wf_plan *plan = trial->shared;
    const launcher *own = state;
    size_t size = plan->slot_count * WF_SLOT_SIZE;
    WGPUBuffer all = make_buffer(own, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, size);
    WGPUCommandEncoder encoder = own->wgpuDeviceCreateCommandEncoder(own->device, NULL);
    for (uint32_t i = 0; i < plan->slot_count; i++) {
        own->wgpuCommandEncoderCopyBufferToBuffer(encoder, own->slots[i].buffer, 0, all,
                                                  i * WF_SLOT_SIZE, WF_SLOT_SIZE);
    }
    submit(trial, own, encoder);
    bool mapped = false;
    own->wgpuBufferMapAsync(all, WGPUMapMode_Read, 0, size,
                            (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                        .callback = on_mapped,
                                                        .userdata1 = &mapped});
    block(trial, state);
    if (mapped) {
        wf_plan_verify(trial, own->wgpuBufferGetConstMappedRange(all, 0, size));
    } else {
        wf_trial_fault(trial, WF_FAILED, "wgpu-native cannot map the result");
    }
    own->wgpuBufferRelease(all);
}

static void close_launcher(wf_trial *trial, void *state) {
    const wf_plan *plan = trial->shared;
    const launcher *own = state;
    if (!own->device) {
        return;
    }
    for (const slot *each = own->slots; each < own->slots + plan->slot_count; each++) {
        if (each->group) {
            own->wgpuBindGroupRelease(each->group);
        }
        own->wgpuBufferRelease(each->buffer);
    }
    for (uint32_t i = 0; i < plan->kernel_count; i++) {
        own->wgpuComputePipelineRelease(own->pipelines[i]);
    }
    own->wgpuQueueRelease(own->queue);
    own->wgpuDeviceRelease(own->device);
}

#define LAUNCHER                                                                                   \
    .backend = "webgpu", .state_size = sizeof(launcher), .open = open_launcher,                    \
    .run = run_launcher, .verify = verify_launcher, .close = close_launcher

const wf_implementation wf_raw_webgpu = {.name = "raw", LAUNCHER, .wait = poll};
const wf_implementation wf_raw_webgpu_blocking = {.name = "raw-blocking", LAUNCHER, .wait = block};
