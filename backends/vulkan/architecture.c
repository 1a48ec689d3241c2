/* Names a chip's architecture as CUDA, HIP and OpenCL do. Vulkan has no general query for it. */
#include "backends/vulkan/adapter.h"

#include "base/architecture.h"
#include "base/util.h"

#include <stdio.h>
#include <string.h>

/* VkPhysicalDeviceCudaKernelLaunchPropertiesNV, which the headers keep among provisional types. */
typedef struct cuda_properties {
    VkStructureType type;
    void *next;
    uint32_t minor, major;
} cuda_properties;

enum { CUDA_PROPERTIES_TYPE = 1000307004 };

/* Mesa's drivers end a device's name with its code name, as in "AMD Radeon RX 7900 XTX (RADV
 * NAVI31)" or "Intel(R) Arc(tm) A770 Graphics (DG2)". */
static const struct {
    const char *code_name, *architecture;
} mesa_names[] = {
    {"(RADV POLARIS", "gfx803"},
    {"(RADV VEGA10)", "gfx900"},
    {"(RADV VEGA20)", "gfx906"},
    {"(RADV MI200)", "gfx90a"},
    {"(RADV RENOIR)", "gfx90c"},
    {"(RADV NAVI10)", "gfx1010"},
    {"(RADV NAVI12)", "gfx1011"},
    {"(RADV NAVI14)", "gfx1012"},
    {"(RADV NAVI21)", "gfx1030"},
    {"(RADV NAVI22)", "gfx1031"},
    {"(RADV NAVI23)", "gfx1032"},
    {"(RADV VANGOGH)", "gfx1033"},
    {"(RADV NAVI24)", "gfx1034"},
    {"(RADV REMBRANDT)", "gfx1035"},
    {"(RADV RAPHAEL_MENDOCINO)", "gfx1036"},
    {"(RADV NAVI31)", "gfx1100"},
    {"(RADV NAVI32)", "gfx1101"},
    {"(RADV NAVI33)", "gfx1102"},
    {"(RADV PHOENIX", "gfx1103"},
    {"(RADV STRIX1)", "gfx1150"},
    {"(RADV STRIX_HALO)", "gfx1151"},
    {"(TGL", "xe-lp"},
    {"(RKL", "xe-lp"},
    {"(ADL", "xe-lp"},
    {"(RPL", "xe-lp"},
    {"(DG1)", "xe-lp"},
    {"(DG2)", "xe-hpg"},
    {"(MTL)", "xe-lpg"},
    {"(ARL)", "xe-lpg"},
    {"(LNL)", "xe2"},
    {"(BMG", "xe2"},
    {"(PTL)", "xe3"},
};

static void name_nvidia(const wf_vk_adapter *adapter, char *name, size_t size) {
    cuda_properties cuda = {.type = (VkStructureType)CUDA_PROPERTIES_TYPE};
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &cuda};
    adapter->instance->GetPhysicalDeviceProperties2(adapter->handle, &properties);
    if (cuda.major != 0) {
        snprintf(name, size, "sm_%u%u", cuda.major, cuda.minor);
    }
}

void wf_vk_name_architecture(const wf_vk_adapter *adapter, char *name, size_t size) {
    const char *device = adapter->properties.deviceName;
    const char *numbered = strstr(device, "(RADV GFX");
    if (adapter->tells_compute_capability) {
        name_nvidia(adapter, name, size);
    } else if (numbered) {
        const char *digits = numbered + strlen("(RADV GFX");
        snprintf(name, size, "gfx%.*s", (int)strspn(digits, "0123456789"), digits);
    } else if (adapter->properties.vendorID == WF_VENDOR_INTEL && adapter->sizes.minSubgroupSize) {
        /* Intel's own driver gives no code name. Subgroups of 8 ended with Xe-HPG. */
        bool matrices = false;
        WF_VK_RECENT(matrices = adapter->matrix.cooperativeMatrix;)
        snprintf(name, size, "%s",
                 adapter->sizes.minSubgroupSize >= 16 ? "xe2"
                 : matrices                           ? "xe-hpg"
                                                      : "xe-lp");
    }
    for (size_t i = 0; i < WF_COUNT(mesa_names); i++) {
        if (strstr(device, mesa_names[i].code_name)) {
            snprintf(name, size, "%s", mesa_names[i].architecture);
        }
    }
}
