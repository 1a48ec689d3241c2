/* Devices that have less than lavapipe. What one lacks must be refused by name, or done without. */
#include "tests/vulkan/disguise.h"

#include "base/util.h"

#include <stdio.h>

/* ---- Kernels ---- */

static void lack_small_subgroup_types(wf_vk_adapter *adapter) {
    adapter->subgroup_types.shaderSubgroupExtendedTypes = VK_FALSE;
}

static void lack_dynamic_broadcast(wf_vk_adapter *adapter) {
    adapter->dynamic_broadcast = VK_FALSE;
}

static void have_two_resources(wf_vk_adapter *adapter) {
    adapter->properties.limits.maxPerStageResources = 2;
}

static void have_one_rounding_mode(wf_vk_adapter *adapter) {
    adapter->float_controls.shaderRoundingModeRTEFloat32 = VK_TRUE;
    adapter->float_controls.shaderRoundingModeRTZFloat16 = VK_TRUE;
    adapter->float_controls.roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
}

#define MODE(capability, mode, width)                                                              \
    "spirv_execution_mode(capabilities = [" #capability "], " #mode ", " #width ");"

static const struct {
    void (*lack)(wf_vk_adapter *adapter);
    const char *declarations, *statement;
    const char *refusal; /* null if the kernel is fine */
} kernels[] = {
    {lack_small_subgroup_types, "", "a = uint(subgroupAdd(uint64_t(a)))", "64-bit integers"},
    {lack_small_subgroup_types, "", "a = uint(subgroupAllEqual(u16vec2(a, b)))", "16-bit"},
    {lack_small_subgroup_types, "", "a = uint(uint64_t(subgroupAdd(a)) * b >> 32)", NULL},
    {lack_dynamic_broadcast, "", "a = subgroupBroadcast(a, b)", "not a constant"},
    {lack_dynamic_broadcast, "", "a = subgroupQuadBroadcast(a, b)", "not a constant"},
    {lack_dynamic_broadcast, "", "a = subgroupBroadcast(a, 0) + subgroupQuadBroadcast(b, 1)", NULL},
    {have_two_resources, "", "a = b + c", "3 buffers, over the device's limit of 2"},
    {have_two_resources, "", "a = b", NULL},
    {have_one_rounding_mode, MODE(4467, 4462, 32) MODE(4468, 4463, 16),
     "a = uint(float16_t(float(a) * 0.3) * float16_t(b))", "separate modes of rounding"},
    {have_one_rounding_mode, MODE(4467, 4462, 32), "a = uint(float(a) * 0.3)", NULL},
};

static void kernels_are_refused_by_name(void **state) {
    (void)state;
    for (size_t i = 0; i < WF_COUNT(kernels); i++) {
        char code[1024];
        snprintf(code, sizeof code,
                 "#extension GL_EXT_spirv_intrinsics : require\n"
                 "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
                 "#extension GL_EXT_shader_subgroup_extended_types_int16 : require\n"
                 "#extension GL_EXT_shader_subgroup_extended_types_int64 : require\n"
                 "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
                 "#extension GL_KHR_shader_subgroup_ballot : require\n"
                 "#extension GL_KHR_shader_subgroup_quad : require\n"
                 "#extension GL_KHR_shader_subgroup_vote : require\n"
                 "layout(local_size_x = 8) in;\n"
                 "layout(binding = 0) buffer A { uint a; };\n"
                 "layout(binding = 1) buffer B { uint b; };\n"
                 "layout(binding = 2) uniform C { uint c; };\n"
                 "%s\nvoid main() { %s; }\n",
                 kernels[i].declarations, kernels[i].statement);
        weft_device *device = NULL;
        weft_kernel *kernel = NULL;
        OK(open_disguised((disguise){.edit_adapter = kernels[i].lack}, &device));
        const char *refusal = kernels[i].refusal;
        expect(weft_kernel_create(device, &(weft_kernel_options){.source.code = code}, &kernel),
               refusal ? WEFT_ERROR_UNSUPPORTED : WEFT_OK, refusal ? refusal : "",
               kernels[i].statement);
        weft_kernel_release(kernel);
        weft_device_release(device);
    }
}

static uint32_t spirv_version;

static VkResult note_version(VkDevice device, const VkShaderModuleCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkShaderModule *module) {
    spirv_version = info->pCode[1];
    return real.CreateShaderModule(device, info, allocator, module);
}

static void watch_modules(wf_vk_functions *functions) {
    functions->CreateShaderModule = note_version;
}

static void vary_subgroups(wf_vk_adapter *adapter) {
    adapter->sizes.maxSubgroupSize *= 2;
    adapter->sizes.requiredSubgroupSizeStages = 0;
}

static void subgroup_size_cannot_vary(void **state) {
    (void)state;
    weft_device *device = NULL;
    weft_kernel *kernel = NULL;
    OK(open_disguised((disguise){vary_subgroups, watch_modules}, &device));
    OK(create_step(device, false, &kernel));
    assert_int_equal(spirv_version, 0x10500);
    weft_kernel_release(kernel);
    weft_device_release(device);
}

/* ---- Memory ---- */

enum { MOST_ALLOCATIONS = 6 };

static void allow_few_allocations(wf_vk_adapter *adapter) {
    adapter->properties.limits.maxMemoryAllocationCount = MOST_ALLOCATIONS;
}

static void allocations_stay_within_their_limit(void **state) {
    (void)state;
    weft_device *device = NULL;
    OK(open_disguised((disguise){.edit_adapter = allow_few_allocations}, &device));
    weft_queue *queue = weft_device_queue(device);
    weft_buffer *buffers[MOST_ALLOCATIONS] = {0};
    for (int i = 1; i < MOST_ALLOCATIONS; i++) { /* the device has one allocation already */
        OK(weft_buffer_create(queue, 2 << 20, NULL, &buffers[i]));
    }
    REFUSED(weft_buffer_create(queue, 3 << 20, NULL, &buffers[0]), WEFT_ERROR_OUT_OF_MEMORY,
            "only 6 allocations");
    weft_buffer_release(buffers[1]);
    OK(weft_buffer_create(queue, 3 << 20, NULL, &buffers[1]));
    for (int i = 1; i < MOST_ALLOCATIONS; i++) {
        weft_buffer_release(buffers[i]);
    }
    weft_device_release(device);
}

/* ---- Matrices ---- */

static void be_mi200(wf_vk_adapter *adapter) {
    adapter->properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    snprintf(adapter->properties.deviceName, VK_MAX_PHYSICAL_DEVICE_NAME_SIZE, "AMD (RADV MI200)");
}

static void halves_avoid_the_matrix_units_of_mi200(void **state) {
    (void)state;
    weft_device *device = NULL;
    OK(open_disguised((disguise){.edit_adapter = be_mi200}, &device));
    const weft_matrix_shape *shapes = NULL;
    size_t count = weft_device_matrix_shapes(device, &shapes);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(shapes[i].accelerated, shapes[i].factor != WEFT_TYPE_F16);
    }
    weft_device_release(device);
    if (count == 0) {
        skip();
    }
}

/* ---- Many buffers ---- */

/* The device gets memory that exists only as a count, and is never used. */
enum { MANY_BUFFERS = 20000, BUFFER_SIZE = 2 << 20, LEAST_ALLOCATION_LIMIT = 4096 };
static const uint64_t heap_size = (uint64_t)(MANY_BUFFERS + 16) * BUFFER_SIZE;
static uint64_t heap_used;

static void have_large_heap(wf_vk_adapter *adapter) {
    adapter->properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    adapter->properties.limits.maxMemoryAllocationCount = LEAST_ALLOCATION_LIMIT;
    adapter->memory.memoryHeaps[0].size = heap_size;
    adapter->address.bufferDeviceAddress = VK_FALSE;
}

static VkResult allocate_nothing(VkDevice device, const VkMemoryAllocateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkDeviceMemory *memory) {
    (void)allocator;
    if (info->allocationSize > heap_size - heap_used) {
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    heap_used += info->allocationSize;
    *memory = (VkDeviceMemory)device; /* Any handle but null will do. */
    return VK_SUCCESS;
}

static VkResult bind_nothing(VkDevice device, VkBuffer buffer, VkDeviceMemory memory,
                             VkDeviceSize offset) {
    (void)device, (void)buffer, (void)memory, (void)offset;
    return VK_SUCCESS;
}

static void free_nothing(VkDevice device, VkDeviceMemory memory,
                         const VkAllocationCallbacks *allocator) {
    (void)device, (void)memory, (void)allocator;
}

static void count_memory(wf_vk_functions *functions) {
    functions->AllocateMemory = allocate_nothing;
    functions->BindBufferMemory = bind_nothing;
    functions->FreeMemory = free_nothing;
}

static void many_buffers_fill_the_heap(void **state) {
    (void)state;
    static weft_buffer *buffers[MANY_BUFFERS];
    weft_device *device = NULL;
    OK(open_disguised((disguise){have_large_heap, count_memory}, &device));
    for (int i = 0; i < MANY_BUFFERS; i++) {
        OK(weft_buffer_create(weft_device_queue(device), BUFFER_SIZE,
                              &(weft_buffer_options){.uninitialized = true}, &buffers[i]));
    }
    assert_true(heap_used >= (uint64_t)MANY_BUFFERS * BUFFER_SIZE);
    for (int i = 0; i < MANY_BUFFERS; i++) {
        weft_buffer_release(buffers[i]);
    }
    weft_device_release(device);
}

int test_limits(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_are_refused_by_name),
        cmocka_unit_test(subgroup_size_cannot_vary),
        cmocka_unit_test(halves_avoid_the_matrix_units_of_mi200),
        cmocka_unit_test(allocations_stay_within_their_limit),
        cmocka_unit_test(many_buffers_fill_the_heap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
