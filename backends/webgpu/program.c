#include "backends/webgpu/device.h"

#include <stdlib.h>

static WGPUStringView view_of(const char *text) {
    return (WGPUStringView){text, WGPU_STRLEN};
}

static WGPUShaderModule create_module(const wf_wg_device *device, const wf_code *code,
                                      const wf_bytes *wgsl) {
    const WGPUShaderSourceWGSL text = {{.sType = WGPUSType_ShaderSourceWGSL},
                                       view_of(wgsl ? wgsl->data : NULL)};
    const WGPUShaderSourceSPIRV words = {{.sType = WGPUSType_ShaderSourceSPIRV},
                                         (uint32_t)(code->text->size / sizeof(uint32_t)),
                                         (const uint32_t *)code->text->data};
    const WGPUShaderModuleDescriptor module = {wgsl ? &text.chain : &words.chain,
                                               view_of(code->name)};
    return wf_wg.DeviceCreateShaderModule(device->handle, &module);
}

static WGPUPipelineLayout create_layout(const wf_wg_device *device, uint32_t block_size,
                                        wf_wg_program *program) {
    WGPUBindGroupLayoutEntry entries[WF_MAX_SLOTS + 1];
    uint32_t count = program->slot_count + program->spilled;
    for (uint32_t i = 0; i < count; i++) {
        entries[i] = (WGPUBindGroupLayoutEntry){
            .binding = i,
            .visibility = WGPUShaderStage_Compute,
            .buffer.type = i < program->slot_count ? WGPUBufferBindingType_Storage
                                                   : WGPUBufferBindingType_Uniform,
        };
    }
    program->layout = wf_wg.DeviceCreateBindGroupLayout(
        device->handle, &(WGPUBindGroupLayoutDescriptor){.entryCount = count, .entries = entries});
    const WGPUPushConstantRange block = {WGPUShaderStage_Compute, 0, block_size};
    const WGPUPipelineLayoutExtras extras = {{.sType = (WGPUSType)WGPUSType_PipelineLayoutExtras},
                                             block_size && !program->spilled,
                                             &block};
    const WGPUPipelineLayoutDescriptor layout = {.nextInChain = &extras.chain,
                                                 .bindGroupLayoutCount = 1,
                                                 .bindGroupLayouts = &program->layout};
    return wf_wg.DeviceCreatePipelineLayout(device->handle, &layout);
}

static weft_status build(const wf_wg_device *device, const wf_program_desc *desc,
                         const wf_bytes *wgsl, wf_wg_program *program) {
    if (program->slot_count > device->max_slots) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "it uses %u buffers, over the device's limit of %u",
                       program->slot_count, device->max_slots);
    }
    weft_status invalid = wgsl ? WEFT_ERROR_COMPILE : WEFT_ERROR_UNSUPPORTED;
    wf_wg_catch(device);
    WGPUShaderModule module = create_module(device, &desc->code, wgsl);
    weft_status status = wf_wg_caught(device, invalid);
    if (status == WEFT_OK) {
        wf_wg_catch(device);
        const WGPUComputePipelineDescriptor pipeline = {
            .layout = create_layout(device, desc->calling.block_size, program),
            .compute = {.module = module, .entryPoint = view_of(desc->code.entry)},
        };
        program->pipeline = wf_wg.DeviceCreateComputePipeline(device->handle, &pipeline);
        wf_wg.PipelineLayoutRelease(pipeline.layout);
        status = wf_wg_caught(device, invalid);
    }
    wf_wg.ShaderModuleRelease(module);
    return status;
}

weft_status wf_wg_program_create(wf_device *handle, const wf_program_desc *desc, wf_bytes *binary,
                                 wf_signature *signature, wf_program **created) {
    (void)binary; /* WebGPU gives none */
    wf_wg_device *device = (wf_wg_device *)handle;
    wf_wg_program *program = calloc(1, sizeof *program);
    if (!program) {
        return wf_out_of_memory();
    }
    wf_bytes wgsl = {0};
    weft_status status = signature ? wf_wg_prepare_wgsl(&desc->code, &wgsl, signature) : WEFT_OK;
    program->slot_count = signature ? signature->count : desc->slot_count;
    program->spilled = desc->calling.spilled;
    if (status == WEFT_OK) {
        pthread_mutex_lock(&device->lock);
        status = build(device, desc, signature ? &wgsl : NULL, program);
        pthread_mutex_unlock(&device->lock);
    }
    wf_bytes_free(&wgsl);
    if (status != WEFT_OK) {
        wf_wg_program_destroy(handle, (wf_program *)program);
        return status;
    }
    *created = (wf_program *)program;
    return WEFT_OK;
}

void wf_wg_program_destroy(wf_device *handle, wf_program *destroyed) {
    wf_wg_device *device = (wf_wg_device *)handle;
    wf_wg_program *program = (wf_wg_program *)destroyed;
    pthread_mutex_lock(&device->lock);
    device->bound_program = NULL;
    if (program->pipeline) {
        wf_wg.ComputePipelineRelease(program->pipeline);
        wf_wg.BindGroupLayoutRelease(program->layout);
    }
    pthread_mutex_unlock(&device->lock);
    free(program);
}
