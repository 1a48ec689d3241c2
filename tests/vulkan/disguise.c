#include "tests/vulkan/disguise.h"

#include <string.h>

wf_vk_functions real;
static disguise worn;

__typeof__(wf_vk_find_adapters) real_find_adapters __asm__("__real_wf_vk_find_adapters"),
    find_adapters __asm__("__wrap_wf_vk_find_adapters");
__typeof__(wf_vk_load_device) real_load_device __asm__("__real_wf_vk_load_device"), load_device
    __asm__("__wrap_wf_vk_load_device");

weft_status find_adapters(wf_bytes *adapters) {
    WF_TRY(real_find_adapters(adapters));
    for (size_t at = 0; worn.edit_adapter && at < adapters->size; at += sizeof(wf_vk_adapter)) {
        worn.edit_adapter((wf_vk_adapter *)(adapters->data + at));
    }
    return WEFT_OK;
}

void load_device(const wf_vk_instance *instance, VkDevice device, wf_vk_functions *functions) {
    real_load_device(instance, device, functions);
    real = *functions;
    if (worn.edit_functions) {
        worn.edit_functions(functions);
    }
}

weft_status open_disguised(disguise as, weft_device **device) {
    worn = as;
    return weft_device_open("vulkan", device);
}

void expect(weft_status status, weft_status wanted, const char *words, const char *call) {
    if (status != wanted || !strstr(weft_last_error(), words)) {
        fail_msg("%s gives status %d, not %d with \"%s\": %s", call, status, wanted, words,
                 weft_last_error());
    }
}

weft_status create_step(weft_device *device, bool unchecked, weft_kernel **kernel) {
    const weft_kernel_options options = {.source.code =
                                             "layout(binding = 0) buffer B { uint b[]; };\n"
                                             "layout(push_constant) uniform P { uint addend; };\n"
                                             "void main() { b[0] = b[0] * 3 + addend; }\n",
                                         .unchecked = unchecked};
    return weft_kernel_create(device, &options, kernel);
}

weft_status step(weft_queue *queue, weft_kernel *kernel, weft_buffer *buffer, uint32_t addend) {
    const weft_binding binding = weft_bind(0, weft_whole(buffer));
    const weft_arguments arguments = {
        .bindings = &binding, .binding_count = 1, .push = &addend, .push_size = sizeof addend};
    return weft_dispatch(queue, kernel, weft_grid1(1), &arguments);
}
