#include "core/kernel/binding.h"

#include <inttypes.h>

void wf_name_binding(const weft_kernel *kernel, const weft_resource_info *resource,
                     uint32_t element, wf_bytes *name) {
    wf_bytes_printf(name, kernel->has_parameters ? "parameter " : "binding ");
    if (resource->set) {
        wf_bytes_printf(name, "%" PRIu32 ".", resource->set);
    }
    wf_bytes_printf(name, "%" PRIu32, resource->binding);
    if (resource->count > 1) {
        wf_bytes_printf(name, "[%" PRIu32 "]", element);
    }
    if (resource->name_count) {
        wf_bytes_printf(name, " (%s)", resource->names[0]);
    }
}

weft_status wf_blame_binding(weft_status status, const weft_kernel *kernel,
                             const weft_resource_info *resource, uint32_t element) {
    if (status != WEFT_OK) {
        wf_bytes name = {0};
        wf_name_binding(kernel, resource, element, &name);
        wf_set_error("%s: %s: %s", kernel->info.label, name.failed ? "a binding" : name.data,
                     weft_last_error());
        wf_bytes_free(&name);
    }
    return status;
}
