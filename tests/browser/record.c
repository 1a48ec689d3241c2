/* A library for LD_PRELOAD that saves, in the folder RECORDS, what a program does with Weft:
 *
 *     N.wgsl, N.json   kernel N for a browser, or N.refused with the message
 *     N.name           its label and defines
 *     N.run            its first small dispatch, with the buffers before and after, as JSON
 */
#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <weft/weft.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

enum { MAX_BYTES = 1 << 20, MAX_GROUPS = 1024, MAX_WAITING = 256 };

/* The latest kernels that have no dispatch saved. */
static struct {
    pthread_mutex_t lock;
    const weft_kernel *kernels[MAX_WAITING];
    unsigned numbers[MAX_WAITING];
} waiting = {.lock = PTHREAD_MUTEX_INITIALIZER};

static FILE *open_record(unsigned number, const char *ending) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%d-%05u.%s", getenv("RECORDS"), getpid(), number, ending);
    FILE *file = fopen(path, "w");
    if (!file) {
        perror(path);
        abort();
    }
    return file;
}

static void save(unsigned number, const char *ending, const char *text) {
    FILE *file = open_record(number, ending);
    fputs(text, file);
    fclose(file);
}

static bool export(unsigned number, const weft_kernel_options *options, const char *target,
                   const char *ending) {
    void *text;
    size_t size;
    bool made = weft_compile(options, target, NULL, &text, &size) == WEFT_OK;
    save(number, made ? ending : "refused", made ? text : weft_last_error());
    weft_free(text);
    return made;
}

/* Returns the kernel's number, or 0 if it is not waiting. */
static unsigned take_waiting(const weft_kernel *kernel) {
    unsigned number = 0;
    pthread_mutex_lock(&waiting.lock);
    for (size_t i = 0; i < MAX_WAITING; i++) {
        if (waiting.kernels[i] == kernel) {
            waiting.kernels[i] = NULL;
            number = waiting.numbers[i];
        }
    }
    pthread_mutex_unlock(&waiting.lock);
    return number;
}

weft_status weft_kernel_create(weft_device *device, const weft_kernel_options *options,
                               weft_kernel **kernel) {
    static atomic_uint count;
    weft_status status = REAL(weft_kernel_create)(device, options, kernel);
    if (status != WEFT_OK) {
        return status;
    }
    take_waiting(*kernel); /* A released kernel may have had this address. */
    const weft_kernel_info *info = weft_kernel_get_info(*kernel);
    weft_kernel_options same = *options;
    if (!same.subgroup_size && info->features & WEFT_FEATURE_SUBGROUP_BASIC) {
        same.subgroup_size = weft_device_get_info(device)->limits.subgroup_size;
    }
    unsigned number = ++count;
    FILE *name = open_record(number, "name");
    fputs(info->label, name);
    for (size_t i = 0; i < options->define_count; i++) {
        fprintf(name, " %s", options->defines[i]);
    }
    fclose(name);
    if (export(number, &same, "wgsl", "wgsl") && export(number, &same, "wgsl-reflection", "json")) {
        pthread_mutex_lock(&waiting.lock);
        waiting.kernels[number % MAX_WAITING] = *kernel;
        waiting.numbers[number % MAX_WAITING] = number;
        pthread_mutex_unlock(&waiting.lock);
    }
    return status;
}

static weft_view view_of(const weft_binding *binding) {
    return binding->type == WEFT_BINDING_IMAGE    ? weft_image_view(binding->image)
           : binding->type == WEFT_BINDING_BUFFER ? binding->view
                                                  : weft_slice(NULL, 0, 0);
}

/* A page has no samplers or mip levels. */
static bool suits_page(weft_grid groups, const weft_arguments *arguments) {
    bool suits = arguments && groups.x <= MAX_GROUPS && groups.y <= MAX_GROUPS &&
                 groups.z <= MAX_GROUPS && groups.x * groups.y * groups.z <= MAX_GROUPS;
    for (size_t i = 0; suits && arguments->bindings && i < arguments->binding_count; i++) {
        const weft_binding *binding = &arguments->bindings[i];
        weft_view view = view_of(binding);
        suits = binding->type != WEFT_BINDING_SAMPLER && view.size <= MAX_BYTES &&
                (binding->type != WEFT_BINDING_IMAGE || binding->image.levels <= 1);
    }
    return suits && (arguments->bindings || !arguments->binding_count);
}

static bool overlaps_another(const weft_arguments *arguments, size_t index) {
    weft_view view = view_of(&arguments->bindings[index]);
    bool overlaps = false;
    for (size_t i = 0; view.buffer && i < arguments->binding_count; i++) {
        weft_view other = view_of(&arguments->bindings[i]);
        overlaps |= i != index && view.buffer == other.buffer &&
                    view.offset < other.offset + other.size &&
                    other.offset < view.offset + view.size;
    }
    return overlaps;
}

static void write_hex(FILE *file, const void *data, size_t size) {
    fputc('"', file);
    for (size_t i = 0; data && i < size; i++) {
        fprintf(file, "%02x", ((const unsigned char *)data)[i]);
    }
    fputc('"', file);
}

/* It fails while a graph is being recorded. */
static bool write_bindings(FILE *file, weft_queue *queue, const weft_arguments *arguments) {
    void *bytes = malloc(MAX_BYTES);
    bool read = bytes != NULL;
    for (size_t i = 0; read && i < arguments->binding_count; i++) {
        const weft_binding *binding = &arguments->bindings[i];
        weft_view view = view_of(binding);
        fprintf(file, "%s{\"name\": \"%u.%u\", \"element\": %u, ", i ? ", " : "", binding->set,
                binding->binding, binding->element);
        if (binding->type == WEFT_BINDING_IMAGE) {
            const char *format = weft_format_name(binding->image.format);
            fprintf(file, "\"format\": \"%s\", \"extents\": [%u, %u, %u], ", format ? format : "",
                    binding->image.width, binding->image.height, binding->image.depth);
        }
        fprintf(file, "\"overlaps\": %d, \"bytes\": ", overlaps_another(arguments, i));
        if (binding->type == WEFT_BINDING_VALUE) {
            write_hex(file, binding->value.data, binding->value.size);
        } else {
            read = !view.size || weft_read(queue, view, bytes) == WEFT_OK;
            write_hex(file, bytes, read ? view.size : 0);
        }
        fputc('}', file);
    }
    free(bytes);
    return read;
}

weft_status weft_dispatch(weft_queue *queue, weft_kernel *kernel, weft_grid groups,
                          const weft_arguments *arguments) {
    unsigned number = kernel && suits_page(groups, arguments) ? take_waiting(kernel) : 0;
    char *text = NULL;
    size_t size = 0;
    FILE *file = number ? open_memstream(&text, &size) : NULL;
    if (!file) {
        return REAL(weft_dispatch)(queue, kernel, groups, arguments);
    }
    fprintf(file, "{\"groups\": [%" PRIu64 ", %" PRIu64 ", %" PRIu64 "], \"push\": ", groups.x,
            groups.y, groups.z);
    write_hex(file, arguments->push, arguments->push_size);
    fputs(", \"before\": [", file);
    bool whole = write_bindings(file, queue, arguments);
    weft_status status = REAL(weft_dispatch)(queue, kernel, groups, arguments);
    fputs("], \"after\": [", file);
    whole = whole && status == WEFT_OK && write_bindings(file, queue, arguments);
    fputs("]}", file);
    fclose(file);
    if (whole) {
        save(number, "run", text);
    }
    free(text);
    return status;
}

weft_status weft_dispatch_threads(weft_queue *queue, weft_kernel *kernel, weft_grid threads,
                                  const weft_arguments *arguments) {
    if (!kernel || (threads.x | threads.y | threads.z) > UINT32_MAX) {
        return REAL(weft_dispatch_threads)(queue, kernel, threads, arguments);
    }
    const uint32_t *size = weft_kernel_get_info(kernel)->group_size;
    weft_grid groups = {(threads.x + size[0] - 1) / size[0], (threads.y + size[1] - 1) / size[1],
                        (threads.z + size[2] - 1) / size[2]};
    return weft_dispatch(queue, kernel, groups, arguments);
}
