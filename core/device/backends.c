/* The backends of this process: those that are built in, and those from outside. */
#include "base/path.h"
#include "base/platform.h"
#include "base/util.h"
#include "core/device/registry.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { MAX_NAME_LENGTH = 31 };

/* They are listed from the fastest to the slowest on one GPU. */
static const wf_backend *const built_in[] = {
    &wf_cuda_backend,   &wf_hip_backend, &wf_vulkan_backend, &wf_opencl_backend,
#ifdef WF_HAS_WEBGPU
    &wf_webgpu_backend,
#endif
#ifdef WF_HAS_GLES
    &wf_gles_backend,
#endif
};

static struct {
    pthread_mutex_t lock; /* It is held while a backend is added. */
    _Atomic(const wf_backend *) backends[WF_MAX_BACKENDS - WF_COUNT(built_in)];
    weft_status loading;
    char failure[1024];
} outside = {.lock = PTHREAD_MUTEX_INITIALIZER};

const wf_backend *wf_backend_at(size_t index) {
    if (index < WF_COUNT(built_in)) {
        return built_in[index];
    }
    return index < WF_MAX_BACKENDS ? outside.backends[index - WF_COUNT(built_in)] : NULL;
}

const wf_backend *wf_find_backend(const char *name, size_t length) {
    const wf_backend *backend = NULL;
    for (size_t i = 0; (backend = wf_backend_at(i)); i++) {
        if (strlen(backend->name) == length && strncasecmp(backend->name, name, length) == 0) {
            break;
        }
    }
    return backend;
}

/* Returns the name of the first required function that the table lacks, or null. */
static const char *missing_entry(const wf_backend *backend) {
    const wf_interop *interop = backend->interop;
    bool graphs = backend->graph_create || backend->graph_launch || backend->graph_destroy;
#define NEEDS(entry)                                                                               \
    { #entry, !backend->entry }
#define GRAPHS_NEED(entry)                                                                         \
    { #entry, graphs && !backend->entry }
#define INTEROP_NEEDS(entry)                                                                       \
    { #entry, interop && !interop->entry }
    const struct {
        const char *name;
        bool missing;
    } entries[] = {
        NEEDS(enumerate),
        NEEDS(device_open),
        NEEDS(device_close),
        NEEDS(memory_allocate),
        NEEDS(memory_free),
        NEEDS(program_create),
        NEEDS(program_destroy),
        NEEDS(queue_create),
        NEEDS(queue_destroy),
        NEEDS(enqueue),
        NEEDS(submit),
        NEEDS(signal),
        NEEDS(await),
        NEEDS(fence_poll),
        NEEDS(fence_elapsed),
        NEEDS(fence_release),
        GRAPHS_NEED(graph_create),
        GRAPHS_NEED(graph_launch),
        GRAPHS_NEED(graph_destroy),
        INTEROP_NEEDS(device_native),
        INTEROP_NEEDS(device_wrap),
        INTEROP_NEEDS(queue_native),
        INTEROP_NEEDS(queue_attach),
        INTEROP_NEEDS(queue_barrier),
        INTEROP_NEEDS(memory_wrap),
    };
    for (size_t i = 0; i < WF_COUNT(entries); i++) {
        if (entries[i].missing) {
            return entries[i].name;
        }
    }
    return NULL;
}

static weft_status add(const wf_backend *backend) {
    if (wf_find_backend(backend->name, strlen(backend->name))) {
        return wf_fail(WEFT_ERROR_INVALID, "there is a backend \"%s\" already", backend->name);
    }
    const char *missing = missing_entry(backend);
    if (missing) {
        return wf_fail(WEFT_ERROR_INVALID, "the backend %s lacks %s", backend->name, missing);
    }
    for (size_t i = 0; i < WF_COUNT(outside.backends); i++) {
        if (!outside.backends[i]) {
            outside.backends[i] = backend;
            return WEFT_OK;
        }
    }
    return wf_fail(WEFT_ERROR_UNSUPPORTED, "there can be at most %d backends", WF_MAX_BACKENDS);
}

weft_status weft_backend_register(const wf_backend *backend, uint32_t version) {
    WF_REQUIRE(backend);
    if (version != WEFT_BACKEND_VERSION) {
        return wf_fail(
            WEFT_ERROR_UNSUPPORTED,
            "the backend was built for version %u of <weft/backend.h>, and this is version %d",
            version, WEFT_BACKEND_VERSION);
    }
    const char *name = backend->name ? backend->name : "";
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789");
    if (length == 0 || length > MAX_NAME_LENGTH || name[length]) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "a backend's name is 1 to %d lower-case letters and digits, not \"%s\"",
                       MAX_NAME_LENGTH, name);
    }
    pthread_mutex_lock(&outside.lock);
    weft_status status = add(backend);
    pthread_mutex_unlock(&outside.lock);
    return status;
}

static weft_status load_one(const char *path) {
    /* The system's loader would search for a name with no slash. */
    if (wf_file_name(path) == path) {
        return wf_fail(WEFT_ERROR_INVALID, "it must be a path, such as ./%s", path);
    }
    static const wf_symbol symbol = {"weft_backend_main", 0, true};
    weft_status (*start)(void) = NULL;
    WF_TRY(
        wf_load_library("library", (const char *const[]){path, NULL}, &symbol, 1, (void *)&start));
    return start ? start() : wf_fail(WEFT_ERROR_INVALID, "it does not define %s", symbol.name);
}

static void load_all(void) {
    const char *list = wf_trusted_variable("WEFT_BACKENDS");
    while (list && *list && outside.loading == WEFT_OK) {
        size_t length = strcspn(list, WF_LIST_SEPARATOR);
        wf_bytes path = {0};
        wf_bytes_append(&path, list, length);
        outside.loading = path.failed ? wf_out_of_memory() : length ? load_one(path.data) : WEFT_OK;
        snprintf(outside.failure, sizeof outside.failure,
                 "cannot load %.*s, from WEFT_BACKENDS: %s", (int)length, list, weft_last_error());
        wf_bytes_free(&path);
        list += length + (list[length] != '\0');
    }
}

weft_status wf_load_outside_backends(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_all);
    return outside.loading == WEFT_OK ? WEFT_OK : wf_fail(outside.loading, "%s", outside.failure);
}

weft_status weft_backend_fail(weft_status status, const char *format, ...) {
    WF_REQUIRE(format);
    wf_bytes message = {0};
    va_list arguments;
    va_start(arguments, format);
    wf_bytes_vprintf(&message, format, arguments);
    va_end(arguments);
    wf_set_error("%s", message.data ? message.data : format);
    wf_bytes_free(&message);
    return status;
}

weft_status weft_backend_append(wf_bytes *bytes, const void *data, size_t size) {
    WF_REQUIRE(bytes);
    if (size) {
        WF_REQUIRE(data);
    }
    wf_bytes_append(bytes, data, size);
    return wf_bytes_status(bytes);
}
