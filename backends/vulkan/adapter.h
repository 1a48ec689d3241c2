/* A physical device: what it offers, and which of that Weft enables. */
#ifndef WEFT_BACKENDS_VULKAN_ADAPTER_H
#define WEFT_BACKENDS_VULKAN_ADAPTER_H

#include "backends/vulkan/loader.h"
#include "base/bytes.h"

#include <weft/interop.h>

/* X(member, type without VkPhysicalDevice, sType, extension, the x of the Vulkan 1.x in which it
 * became core or 0) */
#define WF_VK_FEATURES(X)                                                                          \
    X(storage16, 16BitStorageFeatures, 16BIT_STORAGE_FEATURES, "KHR_16bit_storage", 1)             \
    X(pointers, VariablePointersFeatures, VARIABLE_POINTERS_FEATURES, "KHR_variable_pointers", 1)  \
    X(storage8, 8BitStorageFeatures, 8BIT_STORAGE_FEATURES, "KHR_8bit_storage", 2)                 \
    X(small_types, ShaderFloat16Int8Features, SHADER_FLOAT16_INT8_FEATURES,                        \
      "KHR_shader_float16_int8", 2)                                                                \
    X(atomic_int64, ShaderAtomicInt64Features, SHADER_ATOMIC_INT64_FEATURES,                       \
      "KHR_shader_atomic_int64", 2)                                                                \
    X(scalar_layout, ScalarBlockLayoutFeatures, SCALAR_BLOCK_LAYOUT_FEATURES,                      \
      "EXT_scalar_block_layout", 2)                                                                \
    X(uniform_layout, UniformBufferStandardLayoutFeatures,                                         \
      UNIFORM_BUFFER_STANDARD_LAYOUT_FEATURES, "KHR_uniform_buffer_standard_layout", 2)            \
    X(subgroup_types, ShaderSubgroupExtendedTypesFeatures,                                         \
      SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES, "KHR_shader_subgroup_extended_types", 2)            \
    X(memory_model, VulkanMemoryModelFeatures, VULKAN_MEMORY_MODEL_FEATURES,                       \
      "KHR_vulkan_memory_model", 2)                                                                \
    X(address, BufferDeviceAddressFeatures, BUFFER_DEVICE_ADDRESS_FEATURES,                        \
      "KHR_buffer_device_address", 2)                                                              \
    X(indexing, DescriptorIndexingFeatures, DESCRIPTOR_INDEXING_FEATURES,                          \
      "EXT_descriptor_indexing", 2)                                                                \
    X(timeline, TimelineSemaphoreFeatures, TIMELINE_SEMAPHORE_FEATURES, "KHR_timeline_semaphore",  \
      2)                                                                                           \
    X(query_reset, HostQueryResetFeatures, HOST_QUERY_RESET_FEATURES, "EXT_host_query_reset", 2)   \
    X(size_control, SubgroupSizeControlFeatures, SUBGROUP_SIZE_CONTROL_FEATURES,                   \
      "EXT_subgroup_size_control", 3)                                                              \
    X(dot_product, ShaderIntegerDotProductFeatures, SHADER_INTEGER_DOT_PRODUCT_FEATURES,           \
      "KHR_shader_integer_dot_product", 3)                                                         \
    X(zero_init, ZeroInitializeWorkgroupMemoryFeatures, ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES, \
      "KHR_zero_initialize_workgroup_memory", 3)                                                   \
    X(maintenance4, Maintenance4Features, MAINTENANCE_4_FEATURES, "KHR_maintenance4", 3)           \
    X(atomic_float, ShaderAtomicFloatFeaturesEXT, SHADER_ATOMIC_FLOAT_FEATURES_EXT,                \
      "EXT_shader_atomic_float", 0)                                                                \
    X(atomic_float2, ShaderAtomicFloat2FeaturesEXT, SHADER_ATOMIC_FLOAT_2_FEATURES_EXT,            \
      "EXT_shader_atomic_float2", 0)                                                               \
    X(shared_layout, WorkgroupMemoryExplicitLayoutFeaturesKHR,                                     \
      WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR, "KHR_workgroup_memory_explicit_layout", 0)    \
    X(uniform_flow, ShaderSubgroupUniformControlFlowFeaturesKHR,                                   \
      SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR,                                           \
      "KHR_shader_subgroup_uniform_control_flow", 0)                                               \
    X(descriptor_buffer, DescriptorBufferFeaturesEXT, DESCRIPTOR_BUFFER_FEATURES_EXT,              \
      "EXT_descriptor_buffer", 0)                                                                  \
    X(clock, ShaderClockFeaturesKHR, SHADER_CLOCK_FEATURES_KHR, "KHR_shader_clock", 0)             \
    X(sm_builtins, ShaderSMBuiltinsFeaturesNV, SHADER_SM_BUILTINS_FEATURES_NV,                     \
      "NV_shader_sm_builtins", 0)                                                                  \
    WF_VK_RECENT(WF_VK_RECENT_FEATURES(X))

#define WF_VK_RECENT_FEATURES(X)                                                                   \
    X(rotate, ShaderSubgroupRotateFeaturesKHR, SHADER_SUBGROUP_ROTATE_FEATURES_KHR,                \
      "KHR_shader_subgroup_rotate", 0)                                                             \
    X(reconvergence, ShaderMaximalReconvergenceFeaturesKHR,                                        \
      SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR, "KHR_shader_maximal_reconvergence", 0)            \
    X(quad_control, ShaderQuadControlFeaturesKHR, SHADER_QUAD_CONTROL_FEATURES_KHR,                \
      "KHR_shader_quad_control", 0)                                                                \
    X(float_controls2, ShaderFloatControls2FeaturesKHR, SHADER_FLOAT_CONTROLS_2_FEATURES_KHR,      \
      "KHR_shader_float_controls2", 0)                                                             \
    X(expect, ShaderExpectAssumeFeaturesKHR, SHADER_EXPECT_ASSUME_FEATURES_KHR,                    \
      "KHR_shader_expect_assume", 0)                                                               \
    X(bfloat16, ShaderBfloat16FeaturesKHR, SHADER_BFLOAT16_FEATURES_KHR, "KHR_shader_bfloat16", 0) \
    X(matrix, CooperativeMatrixFeaturesKHR, COOPERATIVE_MATRIX_FEATURES_KHR,                       \
      "KHR_cooperative_matrix", 0)                                                                 \
    X(matrix2, CooperativeMatrix2FeaturesNV, COOPERATIVE_MATRIX_2_FEATURES_NV,                     \
      "NV_cooperative_matrix2", 0)

/* The same, for structs of properties. */
#define WF_VK_PROPERTIES(X)                                                                        \
    X(subgroups, SubgroupProperties, SUBGROUP_PROPERTIES, "", 1)                                   \
    X(allocations, Maintenance3Properties, MAINTENANCE_3_PROPERTIES, "KHR_maintenance3", 1)        \
    X(driver, DriverProperties, DRIVER_PROPERTIES, "KHR_driver_properties", 2)                     \
    X(float_controls, FloatControlsProperties, FLOAT_CONTROLS_PROPERTIES,                          \
      "KHR_shader_float_controls", 2)                                                              \
    X(sizes, SubgroupSizeControlProperties, SUBGROUP_SIZE_CONTROL_PROPERTIES,                      \
      "EXT_subgroup_size_control", 3)                                                              \
    X(buffers, Maintenance4Properties, MAINTENANCE_4_PROPERTIES, "KHR_maintenance4", 3)            \
    X(pushing, PushDescriptorPropertiesKHR, PUSH_DESCRIPTOR_PROPERTIES_KHR, "KHR_push_descriptor", \
      0)                                                                                           \
    X(descriptor_sizes, DescriptorBufferPropertiesEXT, DESCRIPTOR_BUFFER_PROPERTIES_EXT,           \
      "EXT_descriptor_buffer", 0)                                                                  \
    X(nvidia, ShaderSMBuiltinsPropertiesNV, SHADER_SM_BUILTINS_PROPERTIES_NV,                      \
      "NV_shader_sm_builtins", 0)                                                                  \
    X(amd, ShaderCoreProperties2AMD, SHADER_CORE_PROPERTIES_2_AMD, "AMD_shader_core_properties2", 0)

enum { WF_VK_MAX_EXTENSIONS = 64, WF_VK_MAX_FAMILIES = 32 };

/* A struct of features or properties is all zero if the device lacks its extension. */
typedef struct wf_vk_adapter {
    const wf_vk_instance *instance;
    VkPhysicalDevice handle;
    uint32_t minor_version; /* The x of the Vulkan 1.x that is in use. */
    uint32_t family;        /* The family of the queues that run kernels. */
    VkQueueFamilyProperties queues;
    /* A family that only copies, and runs beside kernels. It equals `family` if there is none. */
    uint32_t transfer_family;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    VkPhysicalDeviceFeatures core;
    /* This is subgroupBroadcastDynamicId, which has no struct of its own. */
    VkBool32 dynamic_broadcast;
    bool tells_compute_capability; /* It offers VK_NV_cuda_kernel_launch, which is not enabled. */
#define X(member, type, ...) VkPhysicalDevice##type member;
    WF_VK_FEATURES(X)
    WF_VK_PROPERTIES(X)
#undef X
    const char *extensions[WF_VK_MAX_EXTENSIONS]; /* Those to enable. */
    uint32_t extension_count;
} wf_vk_adapter;

static inline bool wf_vk_has_transfer_family(const wf_vk_adapter *adapter) {
    return adapter->transfer_family != adapter->family;
}

/* Appends a wf_vk_adapter for each usable device. Having none is an error. */
weft_status wf_vk_find_adapters(wf_bytes *adapters);
bool wf_vk_has_extension(const wf_vk_adapter *adapter, const char *name);
/* Leaves `name` alone if the driver does not tell. */
void wf_vk_name_architecture(const wf_vk_adapter *adapter, char *name, size_t size);
/* Returns how many shapes it wrote. It exists only when built with recent Vulkan headers. */
uint32_t wf_vk_list_matrix_shapes(const wf_vk_adapter *adapter, weft_matrix_shape *shapes,
                                  uint32_t capacity);
/* If `type`, an instruction of the module `words`, declares a cooperative matrix, refuses a shape
 * that the device lacks. */
weft_status wf_vk_check_matrix(const wf_vk_adapter *adapter, const uint32_t *words,
                               const uint32_t *type);
/* Makes a logical device with every feature above that the adapter has. */
weft_status wf_vk_create_device(const wf_vk_adapter *adapter, uint32_t queue_count,
                                VkDevice *device);

/* These are the steps of describing an adapter, which adopt.c takes too. The first returns the x of
 * the newest Vulkan 1.x that Weft may use, given the version that the driver offers. */
uint32_t wf_vk_usable_minor_version(uint32_t version);
weft_status wf_vk_choose_extensions(wf_vk_adapter *adapter);
void wf_vk_query_features(wf_vk_adapter *adapter);

/* The time between two timestamps. Their counter wraps at its width, and `to` may be the earlier.
 */
static inline double wf_vk_elapsed_ns(const wf_vk_adapter *adapter, uint64_t from, uint64_t to) {
    uint32_t unused_bits = 64 - adapter->queues.timestampValidBits;
    int64_t ticks = (int64_t)((to - from) << unused_bits) >> unused_bits;
    return (double)ticks * adapter->properties.limits.timestampPeriod;
}

#endif
