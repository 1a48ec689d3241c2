#include "core/device/registry.h"

#include "backends/quirks.h"
#include "base/architecture.h"
#include "core/device/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct weft_device_list {
    wf_bytes devices; /* An array of weft_device_info. */
    weft_absent_backend absent[WF_MAX_BACKENDS];
    size_t absent_count;
};

typedef struct device_filter {
    const wf_backend *backend; /* Null selects any backend. */
    bool indexed;
    unsigned long index;
    const char *name_part;
} device_filter;

static weft_status parse_selector(const char *selector, device_filter *filter) {
    size_t length = strcspn(selector, ":");
    const wf_backend *backend = wf_find_backend(selector, length);
    *filter = (device_filter){.backend = backend, .name_part = backend ? "" : selector};
    if (backend && selector[length] == ':') {
        const char *digits = selector + length + 1;
        if (!*digits || digits[strspn(digits, "0123456789")]) {
            return wf_fail(WEFT_ERROR_INVALID,
                           "the device selector \"%s\" needs a number after the colon, as in %s:0",
                           selector, backend->name);
        }
        filter->indexed = true;
        filter->index = strtoul(digits, NULL, 10);
    }
    return WEFT_OK;
}

void wf_complete_device_info(const wf_backend *backend, weft_device_info *info) {
    info->backend = backend->name;
    info->native_language = backend->native_language;
    info->features &= ~(weft_features)WF_LACKING_FEATURES; /* See cmake/Lacks.cmake. */
    wf_add_register_limits(info);
    if (wf_device_quirks(info, NULL) & WF_QUIRK_LIMITS_LOOPS) {
        info->limits.max_loop_iterations = WF_QUIRK_MAX_LOOP_ITERATIONS;
    }
}

/* A driver that limits loops cannot run every kernel, and so ranks last among devices of its type.
 * Otherwise memory size stands for speed, as the only measure that every API reports. APIs report
 * it a little differently for the same GPU, so only a clear lead counts. */
static bool outranks(const weft_device_info *a, const weft_device_info *b) {
    if (a->type != b->type) {
        return a->type > b->type;
    }
    if (a->limits.max_loop_iterations != b->limits.max_loop_iterations) {
        return !a->limits.max_loop_iterations;
    }
    return a->type == WEFT_DEVICE_DISCRETE_GPU &&
           a->memory_size > b->memory_size + b->memory_size / 8;
}

static void insert_by_rank(weft_device_list *list, const weft_device_info *info) {
    weft_device_info *place = wf_bytes_extend(&list->devices, sizeof *info);
    if (place) {
        for (; (char *)place != list->devices.data && outranks(info, place - 1); place--) {
            *place = place[-1];
        }
        *place = *info;
    }
}

static void add_devices_of(weft_device_list *list, const wf_backend *backend,
                           const device_filter *filter) {
    wf_bytes found = {0};
    wf_driver_starting();
    weft_status status = backend->enumerate(&found);
    size_t count = status == WEFT_OK ? found.size / sizeof(weft_device_info) : 0;
    list->devices.failed |= found.failed;
    if (count == 0) {
        wf_driver_absent();
        weft_absent_backend *absent = &list->absent[list->absent_count++];
        absent->backend = backend->name;
        snprintf(absent->reason, sizeof absent->reason, "%s",
                 status == WEFT_OK ? "no device" : weft_last_error());
    }
    for (uint32_t i = 0; i < count; i++) {
        weft_device_info *info = (weft_device_info *)found.data + i;
        wf_complete_device_info(backend, info);
        info->index = i;
        if ((!filter->indexed || filter->index == i) && strcasestr(info->name, filter->name_part)) {
            insert_by_rank(list, info);
        }
    }
    wf_bytes_free(&found);
}

static bool may_do_better(const wf_backend *backend, const weft_device_list *list) {
    const weft_device_info *best = weft_device_list_get(list, 0);
    return !backend->last_resort || !best || best->limits.max_loop_iterations ||
           (best->type == WEFT_DEVICE_CPU && backend->may_have_gpu && backend->may_have_gpu());
}

static weft_status list_devices(const char *selector, bool best_only, weft_device_list **list) {
    device_filter filter;
    WF_TRY(wf_drivers_check(WEFT_ERROR_UNSUPPORTED));
    WF_TRY(wf_load_outside_backends());
    WF_TRY(parse_selector(selector ? selector : "", &filter));
    weft_device_list *made = calloc(1, sizeof *made);
    if (!made) {
        return wf_out_of_memory();
    }
    const wf_backend *backend = NULL;
    for (size_t i = 0; (backend = wf_backend_at(i)); i++) {
        if (filter.backend ? filter.backend == backend
                           : !best_only || may_do_better(backend, made)) {
            add_devices_of(made, backend, &filter);
        }
    }
    if (made->devices.failed) {
        weft_device_list_release(made);
        return wf_out_of_memory();
    }
    *list = made;
    return WEFT_OK;
}

weft_status weft_list_devices(const char *selector, weft_device_list **list) {
    WF_REQUIRE(list);
    *list = NULL;
    return list_devices(selector, false, list);
}

const weft_device_info *weft_device_list_get(const weft_device_list *list, size_t index) {
    bool exists = list && index < list->devices.size / sizeof(weft_device_info);
    return exists ? (const weft_device_info *)list->devices.data + index : NULL;
}

const weft_absent_backend *weft_device_list_absent(const weft_device_list *list, size_t index) {
    return list && index < list->absent_count ? &list->absent[index] : NULL;
}

void weft_device_list_release(weft_device_list *list) {
    if (list) {
        wf_bytes_free(&list->devices);
        free(list);
    }
}

weft_status wf_select_device(const char *selector, weft_device_info *info) {
    const char *origin = "";
    if (!selector || !*selector) {
        selector = getenv("WEFT_DEVICE");
        origin = ", from WEFT_DEVICE";
    }
    weft_device_list *list = NULL;
    WF_TRY(list_devices(selector, true, &list));
    const weft_device_info *best = weft_device_list_get(list, 0);
    if (best) {
        *info = *best;
    } else if (selector && *selector) {
        wf_set_error("no device fits the selector \"%s\"%s", selector, origin);
    } else {
        wf_set_error("there is no device");
    }
    for (size_t i = 0; !best && i < list->absent_count; i++) {
        wf_set_error("%s\n  %s: %s", weft_last_error(), list->absent[i].backend,
                     list->absent[i].reason);
    }
    weft_device_list_release(list);
    return best ? WEFT_OK : WEFT_ERROR_NO_DEVICE;
}
