#include "backends/webgpu/program.h"

#include "backends/webgpu/error.h"

#include <stdlib.h>
#include <string.h>

static WGPUStringView view_of(const char *text) {
    return (WGPUStringView){text, WGPU_STRLEN};
}

static WGPUShaderModule create_module(const wf_wg_device *device, const wf_code *code) {
    const wf_bytes *bytes = code->text;
    bool spirv = code->language == WEFT_LANGUAGE_SPIRV;
    const WGPUShaderSourceWGSL text = {{.sType = WGPUSType_ShaderSourceWGSL},
                                       {bytes->data, bytes->size}};
    const WGPUShaderSourceSPIRV words = {{.sType = WGPUSType_ShaderSourceSPIRV},
                                         (uint32_t)(bytes->size / sizeof(uint32_t)),
                                         (const uint32_t *)bytes->data};
    const WGPUShaderModuleDescriptor module = {spirv ? &words.chain : &text.chain,
                                               view_of(code->name)};
    return wf_wg.DeviceCreateShaderModule(device->handle, &module);
}

static WGPUPipelineLayout create_layout(const wf_wg_device *device, wf_wg_program *program) {
    WGPUBindGroupLayoutEntry entries[WF_WG_MAX_ENTRIES];
    uint32_t count = program->slot_count + program->spilled;
    for (uint32_t i = 0; i < count; i++) {
        entries[i] = (WGPUBindGroupLayoutEntry){
            .binding = i,
            .visibility = WGPUShaderStage_Compute,
            .buffer.type = i == program->slot_count      ? WGPUBufferBindingType_Uniform
                           : program->read_only >> i & 1 ? WGPUBufferBindingType_ReadOnlyStorage
                                                         : WGPUBufferBindingType_Storage,
            /* With a minimum size here, wgpu skips a check at each dispatch. */
            .buffer.minBindingSize = i == program->slot_count ? 0 : WF_WG_LARGEST_ELEMENT,
        };
    }
    for (uint32_t i = 0; i < program->texture_count; i++) {
        entries[count++] = (WGPUBindGroupLayoutEntry){
            .binding = WF_FIRST_TEXTURE_BINDING + 2 * i,
            .visibility = WGPUShaderStage_Compute,
            .texture.sampleType = WGPUTextureSampleType_Float,
            .texture.viewDimension = wf_wg_view_dimension(program->textures[i].shape),
        };
        entries[count++] = (WGPUBindGroupLayoutEntry){
            .binding = WF_FIRST_TEXTURE_BINDING + 2 * i + 1,
            .visibility = WGPUShaderStage_Compute,
            .sampler.type = WGPUSamplerBindingType_Filtering,
        };
    }
    if (program->stored) {
        entries[count++] = (WGPUBindGroupLayoutEntry){
            .binding = WF_FIRST_TEXTURE_BINDING,
            .visibility = WGPUShaderStage_Compute,
            .storageTexture.access = WGPUStorageTextureAccess_WriteOnly,
            .storageTexture.format = program->stored,
            .storageTexture.viewDimension = WGPUTextureViewDimension_2D,
        };
    }
    program->layout = wf_wg.DeviceCreateBindGroupLayout(
        device->handle, &(WGPUBindGroupLayoutDescriptor){.entryCount = count, .entries = entries});
    const WGPUPushConstantRange block = {WGPUShaderStage_Compute, 0, program->push_size};
    const WGPUPipelineLayoutExtras extras = {
        {.sType = (WGPUSType)WGPUSType_PipelineLayoutExtras}, program->push_size != 0, &block};
    const WGPUPipelineLayoutDescriptor layout = {.nextInChain = &extras.chain,
                                                 .bindGroupLayoutCount = 1,
                                                 .bindGroupLayouts = &program->layout};
    return wf_wg.DeviceCreatePipelineLayout(device->handle, &layout);
}

static weft_status build(wf_wg_device *device, const wf_code *code, wf_wg_program *program) {
    if (program->slot_count > device->max_slots) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "it uses %u buffers, over the device's limit of %u",
                       program->slot_count, device->max_slots);
    }
    wf_wg_catch(device);
    WGPUShaderModule module = create_module(device, code);
    weft_status status = wf_wg_caught(device, WEFT_ERROR_UNSUPPORTED);
    if (status == WEFT_OK) {
        wf_wg_catch(device);
        const WGPUComputePipelineDescriptor pipeline = {
            .layout = create_layout(device, program),
            .compute = {.module = module, .entryPoint = view_of(code->entry)},
        };
        program->pipeline = wf_wg.DeviceCreateComputePipeline(device->handle, &pipeline);
        wf_wg.PipelineLayoutRelease(pipeline.layout);
        status = wf_wg_caught(device, WEFT_ERROR_UNSUPPORTED);
    }
    wf_wg.ShaderModuleRelease(module);
    return status;
}

static void destroy(wf_wg_program *program) {
    if (program->pipeline) {
        wf_wg.ComputePipelineRelease(program->pipeline);
        wf_wg.BindGroupLayoutRelease(program->layout);
    }
    free(program);
}

weft_status wf_wg_program_build(wf_wg_device *device, const wf_code *code, wf_wg_program shape,
                                wf_wg_program **created) {
    wf_wg_program *program = malloc(sizeof *program);
    if (!program) {
        return wf_out_of_memory();
    }
    *program = shape;
    weft_status status = build(device, code, program);
    if (status != WEFT_OK) {
        destroy(program);
        return status;
    }
    *created = program;
    return WEFT_OK;
}

_Static_assert(WEFT_MAX_BINDINGS <= 64, "each slot has a bit");

static uint64_t read_only_slots(const wf_program_desc *desc) {
    uint64_t slots = 0;
    uint32_t slot = 0;
    for (size_t i = 0; i < desc->info->resource_count; i++) {
        const weft_resource_info *resource = &desc->info->resources[i];
        for (uint32_t n = 0; n < resource->count; n++) {
            slots |= (uint64_t) !(resource->access & WEFT_ACCESS_WRITE) << slot++;
        }
    }
    return desc->variant & WF_VARIANT_OVERLAPPING ? 0 : slots;
}

weft_status wf_wg_program_create_locked(wf_device *handle, const wf_program_desc *desc,
                                        wf_bytes *binary, wf_signature *signature,
                                        wf_program **created) {
    (void)binary, (void)signature; /* WebGPU has no binaries to cache, and no native source. */
    wf_wg_device *device = (wf_wg_device *)handle;
    wf_wg_program shape = {.slot_count = desc->slot_count,
                           .read_only = read_only_slots(desc),
                           .push_size = desc->calling.spilled ? 0 : desc->calling.block_size,
                           .spilled = desc->calling.spilled,
                           .texture_count = desc->calling.texture_count};
    memcpy(shape.textures, desc->calling.textures, sizeof shape.textures);
    return wf_wg_program_build(device, &desc->code, shape, (wf_wg_program **)created);
}

weft_status wf_wg_program_create(wf_device *handle, const wf_program_desc *desc, wf_bytes *binary,
                                 wf_signature *signature, wf_program **created) {
    wf_wg_device *device = (wf_wg_device *)handle;
    pthread_mutex_lock(&device->lock);
    weft_status status = wf_wg_program_create_locked(handle, desc, binary, signature, created);
    pthread_mutex_unlock(&device->lock);
    return status;
}

void wf_wg_program_destroy(wf_device *handle, wf_program *destroyed) {
    (void)handle;
    destroy((wf_wg_program *)destroyed);
}
