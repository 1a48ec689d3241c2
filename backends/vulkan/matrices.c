/* The shapes of cooperative matrices that a device multiplies. */
#include "backends/vulkan/adapter.h"
#include "base/util.h"

#if VK_HEADER_VERSION >= 311
enum { MAX_LISTED = 256 };

static bool find_type(VkComponentTypeKHR component, weft_type *type) {
    static const struct {
        VkComponentTypeKHR component;
        weft_type type;
    } types[] = {
        {VK_COMPONENT_TYPE_FLOAT16_KHR, WEFT_TYPE_F16},
        {VK_COMPONENT_TYPE_BFLOAT16_KHR, WEFT_TYPE_BF16},
        {VK_COMPONENT_TYPE_FLOAT32_KHR, WEFT_TYPE_F32},
        {VK_COMPONENT_TYPE_FLOAT64_KHR, WEFT_TYPE_F64},
        {VK_COMPONENT_TYPE_SINT8_KHR, WEFT_TYPE_I8},
        {VK_COMPONENT_TYPE_UINT8_KHR, WEFT_TYPE_U8},
        {VK_COMPONENT_TYPE_SINT32_KHR, WEFT_TYPE_I32},
        {VK_COMPONENT_TYPE_UINT32_KHR, WEFT_TYPE_U32},
    };
    for (size_t i = 0; i < WF_COUNT(types); i++) {
        if (types[i].component == component) {
            *type = types[i].type;
            return true;
        }
    }
    return false;
}

uint32_t wf_vk_list_matrix_shapes(const wf_vk_adapter *adapter, weft_matrix_shape *shapes,
                                  uint32_t capacity) {
    VkCooperativeMatrixPropertiesKHR listed[MAX_LISTED];
    for (size_t i = 0; i < MAX_LISTED; i++) {
        listed[i] = (VkCooperativeMatrixPropertiesKHR){
            .sType = VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR};
    }
    uint32_t listed_count = MAX_LISTED, count = 0;
    if (!adapter->matrix.cooperativeMatrix ||
        adapter->instance->GetPhysicalDeviceCooperativeMatrixPropertiesKHR(
            adapter->handle, &listed_count, listed) < VK_SUCCESS) {
        return 0;
    }
    for (uint32_t i = 0; i < listed_count && count < capacity; i++) {
        const VkCooperativeMatrixPropertiesKHR *one = &listed[i];
        shapes[count] = (weft_matrix_shape){
            .m = one->MSize,
            .n = one->NSize,
            .k = one->KSize,
            .accelerated = adapter->properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU,
        };
        count += one->scope == VK_SCOPE_SUBGROUP_KHR && !one->saturatingAccumulation &&
                 one->AType == one->BType && one->CType == one->ResultType &&
                 find_type(one->AType, &shapes[count].factor) &&
                 find_type(one->CType, &shapes[count].sum);
    }
    return count;
}
#endif
