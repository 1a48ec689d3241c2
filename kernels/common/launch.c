/* Dispatches of the library's kernels, which are compiled on first use and kept. */
#include "base/architecture.h"
#include "kernels/common/library.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define NO_TYPE (-1)

extern const weft_source wf_kernel_files[];
extern const size_t wf_kernel_files_count;

/* All that a kernel depends on, apart from its generator's key. It is compared as bytes. */
typedef struct recipe {
    const char *file;
    wf_define defines[WF_MAX_DEFINES];
    uint32_t constants[1 + WF_MAX_CONSTANTS];
    uint32_t subgroup_size;
    uint8_t access;
    uint8_t value_type;
    uint8_t storage16;
    uint8_t binding_count;
    int8_t types[WEFT_MAX_BINDINGS];
    uint8_t odd[WEFT_MAX_BINDINGS];
    uint8_t gathered[WEFT_MAX_BINDINGS];
} recipe;

typedef struct wf_library_kernel {
    struct wf_library_kernel *next;
    weft_kernel *kernel;
    unsigned char recipe[sizeof(recipe)];
    size_t key_size;
    char key[];
} wf_library_kernel;

/* ---- Compiling ---- */

/* Writes the macros that common.glsl lists, each followed by a NUL. */
static void write_defines(const wf_op *op, const recipe *r, wf_bytes *text) {
    /* On NVIDIA's chips packHalf2x16() rounds to nearest even, though no driver promises it. */
    bool rounds_even = (op->device->features & WEFT_FEATURE_HALF_ROUNDS_EVEN) ||
                       op->device->vendor_id == WF_VENDOR_NVIDIA;
    const wf_define common[] = {
        {"SUBGROUP_SIZE", r->subgroup_size}, {"ACCESS", r->access},
        {"VALUE_TYPE", r->value_type},       {"STORAGE16", r->storage16},
        {"HALF_ROUNDS_EVEN", rounds_even},
    };
    for (size_t i = 0; i < WF_COUNT(common); i++) {
        wf_bytes_printf(text, "%s=%" PRId64 "%c", common[i].name, common[i].value, 0);
    }
    for (size_t i = 0; i < WF_MAX_DEFINES && r->defines[i].name; i++) {
        wf_bytes_printf(text, "%s=%" PRId64 "%c", r->defines[i].name, r->defines[i].value, 0);
    }
    for (int i = 0; i < r->binding_count; i++) {
        wf_bytes_printf(text, "TYPE_%d=%d%cODD_%d=%d%c", i, r->types[i], 0, i, r->odd[i], 0);
    }
    /* The preprocessor pastes no tokens in #if, so this looks the type up by arithmetic. */
    wf_bytes_printf(text, "TYPE=(0");
    for (int i = 0; i < r->binding_count; i++) {
        wf_bytes_printf(text, "+(BINDING==%d)*%d", i, r->types[i]);
    }
    wf_bytes_printf(text, ")%cGATHERED=(0", 0);
    for (int i = 0; i < r->binding_count; i++) {
        if (r->gathered[i]) {
            wf_bytes_printf(text, "||BINDING==%d", i);
        }
    }
    wf_bytes_printf(text, ")%c", 0);
}

static weft_status create_kernel(const wf_op *op, const recipe *r, const wf_bytes *macros,
                                 const wf_bytes *headers, bool strict_math, weft_kernel **kernel) {
    const char *defines[8 + WF_MAX_DEFINES + 2 * WEFT_MAX_BINDINGS];
    weft_constant constants[WF_COUNT(r->constants)];
    weft_kernel_options options = {
        .label = r->file,
        .defines = defines,
        .headers = (const weft_source *)headers->data,
        .header_count = headers->size / sizeof(weft_source),
        .constants = constants,
        .subgroup_size = r->subgroup_size > 1 ? r->subgroup_size : 0,
        .unchecked = true,
        .no_new_overlaps = true,
        .strict_math = strict_math,
    };
    for (size_t i = 0; i < wf_kernel_files_count; i++) {
        if (strcmp(wf_kernel_files[i].path, r->file) == 0) {
            options.source = wf_kernel_files[i];
        }
    }
    for (size_t at = 0; at < macros->size; at += strlen(macros->data + at) + 1) {
        defines[options.define_count++] = macros->data + at;
    }
    for (uint32_t id = 0; id < WF_COUNT(r->constants); id++) {
        if (r->constants[id] != 0) {
            constants[options.constant_count++] =
                (weft_constant){.id = id, .integer = r->constants[id]};
        }
    }
    return weft_kernel_create(weft_queue_device(op->queue), &options, kernel);
}

static weft_status compile(const wf_op *op, const recipe *r, const wf_generator *generator,
                           weft_kernel **kernel) {
    wf_bytes generated = {0};
    wf_bytes macros = {0};
    wf_bytes headers = {0};
    weft_status status = WEFT_OK;
    write_defines(op, r, &macros);
    wf_bytes_append(&headers, wf_kernel_files, wf_kernel_files_count * sizeof(weft_source));
    if (generator->write) {
        status = generator->write(generator->context, &generated);
        weft_source file = {.path = "generated.glsl", .code = generated.data};
        wf_bytes_append(&headers, &file, sizeof file);
    }
    if (status == WEFT_OK) {
        status = generated.failed || macros.failed || headers.failed
                     ? wf_out_of_memory()
                     : create_kernel(op, r, &macros, &headers, !generator->is_plain, kernel);
    }
    wf_bytes_free(&generated);
    wf_bytes_free(&macros);
    wf_bytes_free(&headers);
    return status;
}

/* ---- The cache of compiled kernels ---- */

static weft_kernel *find(const wf_library_kernel *kept, const unsigned char *bytes,
                         weft_value key) {
    for (; kept; kept = kept->next) {
        if (memcmp(kept->recipe, bytes, sizeof kept->recipe) == 0 && kept->key_size == key.size &&
            (key.size == 0 || memcmp(kept->key, key.data, key.size) == 0)) {
            return kept->kernel;
        }
    }
    return NULL;
}

/* Compiles with no lock held. If two threads race, both kernels are kept and the later one used. */
static weft_status get_kernel(const wf_op *op, const recipe *r, const wf_generator *generator,
                              weft_kernel **kernel) {
    wf_library *library = op->library;
    weft_value key = generator->key;
    uint64_t hash = XXH3_64bits(r, sizeof *r) ^ XXH3_64bits(key.data, key.size);
    wf_library_kernel **bucket = &library->kernels[hash % WF_KERNEL_BUCKETS];
    pthread_rwlock_rdlock(&library->lock);
    *kernel = find(*bucket, (const unsigned char *)r, key);
    pthread_rwlock_unlock(&library->lock);
    if (*kernel) {
        return WEFT_OK;
    }
    WF_TRY(compile(op, r, generator, kernel));
    wf_library_kernel *kept = malloc(sizeof *kept + key.size);
    if (!kept) {
        weft_kernel_release(*kernel);
        return wf_out_of_memory();
    }
    *kept = (wf_library_kernel){.kernel = *kernel, .key_size = key.size};
    memcpy(kept->recipe, r, sizeof *r);
    if (key.size != 0) {
        memcpy(kept->key, key.data, key.size);
    }
    pthread_rwlock_wrlock(&library->lock);
    kept->next = *bucket;
    *bucket = kept;
    pthread_rwlock_unlock(&library->lock);
    return WEFT_OK;
}

void wf_release_kernels(wf_library *library) {
    for (size_t i = 0; i < WF_KERNEL_BUCKETS; i++) {
        while (library->kernels[i]) {
            wf_library_kernel *kept = library->kernels[i];
            library->kernels[i] = kept->next;
            weft_kernel_release(kept->kernel);
            free(kept);
        }
    }
}

/* ---- Dispatching ---- */

static void describe(const wf_op *op, const wf_launch *launch, recipe *r) {
    memset(r, 0, sizeof *r);
    r->file = launch->file;
    memcpy(r->defines, launch->defines, sizeof r->defines);
    r->constants[0] = launch->group_size;
    memcpy(r->constants + 1, launch->constants, sizeof launch->constants);
    r->subgroup_size = op->subgroup_size;
    r->access = (uint8_t)launch->access;
    r->value_type = (uint8_t)launch->value_type;
    weft_features storage = WEFT_FEATURE_STORAGE16;
    for (size_t i = 0; i < launch->array_count; i++) {
        storage |= launch->arrays[i].type == WEFT_TYPE_I8 ? WEFT_FEATURE_STORAGE8 : 0;
    }
    r->storage16 = (op->features & storage) == storage;
    r->binding_count = (uint8_t)launch->array_count;
    for (size_t i = 0; i < launch->array_count; i++) {
        const weft_array *array = &launch->arrays[i];
        r->types[i] = (int8_t)(array->view.buffer ? (int)array->type : NO_TYPE);
        r->gathered[i] = launch->access != WF_NARROW && launch->gathers >> i & 1;
        if (!r->storage16 && array->view.offset % 4 != 0) {
            r->odd[i] = (uint8_t)(array->view.offset % 4 / weft_type_size(array->type));
        }
    }
}

static weft_status widen_to_words(weft_view *view) {
    uint64_t end = wf_round_up(view->offset + view->size, 4);
    if (end > weft_buffer_size(view->buffer)) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "with no 8- or 16-bit storage, a buffer's size must be a multiple of 4");
    }
    view->offset -= view->offset % 4;
    view->size = end - view->offset;
    return WEFT_OK;
}

weft_status wf_op_launch(const wf_op *op, const wf_launch *launch, weft_grid groups) {
    recipe r;
    describe(op, launch, &r);
    weft_binding bindings[WEFT_MAX_BINDINGS];
    weft_arguments arguments = {
        .bindings = bindings, .push = launch->push, .push_size = launch->push_size};
    for (uint32_t i = 0; i < launch->array_count; i++) {
        weft_view view = launch->arrays[i].view;
        if (!view.buffer) {
            continue;
        }
        if (!r.storage16) {
            WF_TRY(widen_to_words(&view));
        }
        bindings[arguments.binding_count++] = weft_bind(i, view);
    }
    weft_kernel *kernel = NULL;
    WF_TRY(get_kernel(op, &r, &launch->generator, &kernel));
    return weft_dispatch(op->queue, kernel, groups, &arguments);
}

weft_status wf_op_clear(const wf_op *op, weft_array words) {
    if (words.view.size > op->max_view_size) {
        return weft_fill(op->queue, words.view, 0);
    }
    uint32_t count = (uint32_t)wf_length(words);
    wf_launch launch = {
        .file = "common/clear.comp",
        .group_size = wf_group_size(op, 256),
        .value_type = WEFT_TYPE_U32,
        .arrays = &words,
        .array_count = 1,
        .push = &count,
        .push_size = sizeof count,
    };
    return wf_op_launch(op, &launch, weft_grid1(wf_divide_up(count, launch.group_size)));
}
