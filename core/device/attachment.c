/* Data that libraries keep with a device. */
#include "core/device/device.h"

#include <stdlib.h>

typedef struct wf_attached {
    struct wf_attached *next;
    const weft_attachment *kind;
    void *data;
} wf_attached;

static bool find(const wf_attached *list, const weft_attachment *kind, void **data) {
    for (; list; list = list->next) {
        if (list->kind == kind) {
            *data = list->data;
            return true;
        }
    }
    return false;
}

weft_status weft_device_attachment(weft_device *device, const weft_attachment *kind, void **data) {
    WF_REQUIRE(device);
    WF_REQUIRE(kind);
    WF_REQUIRE(kind->create);
    WF_REQUIRE(kind->destroy);
    WF_REQUIRE(data);
    WF_TRY(wf_drivers_check(WEFT_ERROR_DEVICE_LOST));
    wf_attached *first = device->attached;
    if (find(first, kind, data)) {
        return WEFT_OK;
    }
    WF_TRY(kind->create(device, data));
    wf_attached *made = malloc(sizeof *made);
    if (!made) {
        kind->destroy(*data);
        return wf_out_of_memory();
    }
    *made = (wf_attached){first, kind, *data};
    while (!atomic_compare_exchange_weak(&device->attached, &made->next, made)) {
        if (find(made->next, kind, data)) {
            kind->destroy(made->data);
            free(made);
            break;
        }
    }
    return WEFT_OK;
}

void wf_device_drop_handle(weft_device *device) {
    if (--device->handles == 0) {
        for (wf_attached *each = atomic_exchange(&device->attached, NULL), *next; each;
             each = next) {
            next = each->next;
            each->kind->destroy(each->data);
            free(each);
        }
    }
    wf_device_drop(device);
}
