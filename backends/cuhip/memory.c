#include "backends/cuhip/cuhip.h"

static int allocate_host(const wf_vendor *vendor, size_t size, void **host, void **address) {
    int result = vendor->driver->host_allocate(
        host, size, WF_HOST_PORTABLE | WF_HOST_MAPPED | vendor->host_flags);
    if (result == 0) {
        result = vendor->driver->host_address(address, *host, 0);
        if (result != 0) {
            vendor->driver->host_free(*host);
        }
    }
    return result;
}

weft_status wf_cuhip_memory_allocate(wf_device *handle, weft_memory kind, uint64_t size,
                                     wf_memory *memory) {
    const wf_cuhip_device *device = (wf_cuhip_device *)handle;
    const wf_vendor *vendor = device->vendor;
    void *host = NULL;
    void *address = NULL;
    wf_entered entered = wf_cuhip_enter(device);
    int result = kind == WEFT_MEMORY_HOST ? allocate_host(vendor, size, &host, &address)
                                          : vendor->driver->allocate(&address, size);
    wf_cuhip_leave(entered);
    *memory = (wf_memory){.allocation = address, .host = host, .address = (uintptr_t)address};
    return wf_cuhip_check(vendor, result, "allocate memory");
}

void wf_cuhip_memory_free(wf_device *handle, const wf_memory *memory) {
    const wf_cuhip_device *device = (wf_cuhip_device *)handle;
    const wf_vendor *vendor = device->vendor;
    wf_entered entered = wf_cuhip_enter(device);
    if (memory->host) {
        vendor->driver->host_free(memory->host);
    } else {
        vendor->driver->free(memory->allocation);
    }
    wf_cuhip_leave(entered);
}

weft_status wf_cuhip_memory_available(wf_device *handle, uint64_t *bytes) {
    const wf_cuhip_device *device = (wf_cuhip_device *)handle;
    const wf_vendor *vendor = device->vendor;
    size_t available = 0;
    size_t total = 0;
    wf_entered entered = wf_cuhip_enter(device);
    int result = vendor->driver->memory_info(&available, &total);
    wf_cuhip_leave(entered);
    *bytes = available;
    return wf_cuhip_check(vendor, result, "tell how much memory is free");
}
