/* The kernel for large copies within device memory, where a copy engine is several times slower. */
#include "backends/vulkan/program.h"

#include <spirv-tools/libspirv.h>

extern const weft_source wf_vk_copy_source[];

static void create_copier(wf_vk_device *device) {
    static const weft_resource_info resources[] = {{.count = 1, .used = true},
                                                   {.binding = 1, .count = 1, .used = true}};
    static const weft_kernel_info info = {.resources = resources, .resource_count = 2};
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_1);
    spv_binary binary = NULL;
    if (spvTextToBinary(context, wf_vk_copy_source->code, wf_vk_copy_source->size, &binary, NULL) ==
        SPV_SUCCESS) {
        const wf_bytes spirv = {.data = (char *)binary->code,
                                .size = binary->wordCount * sizeof(uint32_t)};
        const wf_program_desc desc = {.code.text = &spirv, .info = &info, .slot_count = 2};
        wf_vk_program_create((wf_device *)device, &desc, NULL, NULL, &device->copier);
    }
    spvBinaryDestroy(binary);
    spvContextDestroy(context);
}

wf_program *wf_vk_copier(wf_vk_device *device) {
    pthread_mutex_lock(&device->build_lock);
    if (!device->copier) {
        create_copier(device);
    }
    wf_program *copier = device->copier;
    pthread_mutex_unlock(&device->build_lock);
    return copier;
}
