/* The shapes of cooperative matrices that a device multiplies. */
#include "backends/vulkan/adapter.h"
#include "base/util.h"

#include <spirv/unified1/spirv.h>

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

/* ---- Against a module ---- */

enum { HEADER_WORDS = 5, OP_TYPE_MATRIX = 4456, USE_A = 0, USE_B = 1 };

/* Finds the scalar type or the constant with this id among the instructions before `end`. */
static const uint32_t *find_declaration(const uint32_t *words, const uint32_t *end, uint32_t id) {
    for (words += HEADER_WORDS; words < end; words += *words >> SpvWordCountShift) {
        uint32_t op = *words & SpvOpCodeMask;
        if (op == SpvOpConstant ? words[2] == id
                                : (op == SpvOpTypeInt || op == SpvOpTypeFloat) && words[1] == id) {
            return words;
        }
    }
    return end;
}

/* An integer type matches whatever its sign, because the multiply instruction states the signs. */
static bool is_type(const uint32_t *scalar, weft_type type) {
    bool floating = type <= WEFT_TYPE_F64;
    bool encoded = *scalar >> SpvWordCountShift > 3;
    return scalar[2] == 8 * weft_type_size(type) &&
           floating == ((*scalar & SpvOpCodeMask) == SpvOpTypeFloat) &&
           (!floating || encoded == (type == WEFT_TYPE_BF16));
}

weft_status wf_vk_check_matrix(const wf_vk_adapter *adapter, const uint32_t *words,
                               const uint32_t *type) {
    if ((*type & SpvOpCodeMask) != OP_TYPE_MATRIX) {
        return WEFT_OK;
    }
    const uint32_t *scalar = find_declaration(words, type, type[2]);
    uint32_t rows = find_declaration(words, type, type[4])[3];
    uint32_t columns = find_declaration(words, type, type[5])[3];
    uint32_t use = find_declaration(words, type, type[6])[3];
    weft_matrix_shape shapes[MAX_LISTED];
    for (uint32_t n = wf_vk_list_matrix_shapes(adapter, shapes, MAX_LISTED); n--;) {
        const weft_matrix_shape *shape = &shapes[n];
        /* Sums may be converted to a factor's type for storing. */
        if (rows == (use == USE_B ? shape->k : shape->m) &&
            columns == (use == USE_A ? shape->k : shape->n) &&
            (is_type(scalar, shape->factor) || (use > USE_B && is_type(scalar, shape->sum)))) {
            return WEFT_OK;
        }
    }
    return wf_fail(WEFT_ERROR_UNSUPPORTED,
                   "this device has no cooperative matrix of %u by %u with that use and those "
                   "%u-bit elements; see weft_device_matrix_shapes()",
                   rows, columns, scalar[2]);
}
#endif
