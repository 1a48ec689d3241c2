/* Compiles the library's kernels from their recipes, at first use or ahead, and keeps them. */
#include "kernels/common/recipe.h"

#include "base/architecture.h"
#include "base/stack.h"
#include "kernels/common/library.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

extern const weft_source wf_kernel_files[];
extern const size_t wf_kernel_files_count;

typedef struct wf_library_kernel {
    struct wf_library_kernel *next;
    uint64_t hash;
    weft_kernel *kernel;
    wf_bytes generated; /* until it is compiled */
    bool is_plain;
    wf_recipe recipe;
    size_t key_size;
    char key[];
} wf_library_kernel;

/* ---- Macros ---- */

/* Writes the macro for the place of element i. Its numbers are in the order of launch.c. */
static void write_layout(int binding, const wf_array_recipe *array, unsigned *word,
                         wf_bytes *text) {
    unsigned first = *word, base = first + array->has_first, extents = base + array->has_base;
    *word = extents + array->rank - 1;
    wf_bytes_printf(text, "PLACE_%d(i)=(0u", binding);
    if (array->has_base) {
        wf_bytes_printf(text, "+WORD(%u)", base);
    }
    for (unsigned axis = 0; axis < array->rank; axis++) {
        unsigned stride = array->strides >> 2 * axis & 3;
        if (stride == WF_STRIDE_0) {
            continue;
        }
        wf_bytes_printf(text, array->has_first ? "+((i)+WORD(%u))" : "+(i)", first);
        for (unsigned inner = array->rank - 1; inner > 0 && inner >= axis; inner--) {
            wf_bytes_printf(text, "%cWORD(%u)", inner > axis ? '/' : '%', extents + inner - 1);
        }
        if (stride == WF_STRIDE_ANY) {
            wf_bytes_printf(text, "*WORD(%u)", (*word)++);
        }
    }
    wf_bytes_printf(text, ")%c", 0);
}

/* The preprocessor pastes no tokens in #if, so these look a binding's traits up by arithmetic. */
static void write_lookups(const wf_recipe *r, wf_bytes *text) {
    for (int quads = 0; quads < 2; quads++) {
        wf_bytes_printf(text, "%s=(0", quads ? "QUAD_FORM" : "TYPE");
        for (int i = 0; i < r->array_count; i++) {
            int value = quads ? r->arrays[i].quads : r->arrays[i].type;
            wf_bytes_printf(text, value ? "+(BINDING==%d)*%d" : "", i, value);
        }
        wf_bytes_printf(text, ")%c", 0);
    }
}

/* Writes the macros that common.glsl lists, each followed by a NUL. */
static void write_defines(const weft_device_info *device, const wf_recipe *r, wf_bytes *text) {
    unsigned word = r->word_count + (r->length_words ? 2 : 0);
    for (int i = 0; i < r->array_count; i++) {
        const wf_array_recipe *array = &r->arrays[i];
        wf_bytes_printf(text, "TYPE_%d=%d%cODD_%d=%d%c", i, array->type, 0, i, array->odd, 0);
        if (array->rank) {
            write_layout(i, array, &word, text);
        } else {
            wf_bytes_printf(text, "PLACE_%d(i)=(i)%c", i, 0);
        }
    }
    write_lookups(r, text);
    /* On NVIDIA's chips packHalf2x16() rounds to nearest even, though no driver promises it. */
    bool rounds_even =
        (device->features & WEFT_FEATURE_HALF_ROUNDS_EVEN) || device->vendor_id == WF_VENDOR_NVIDIA;
    const wf_define common[] = {
        {"SUBGROUP_SIZE", r->subgroup_size}, {"ACCESS", r->access},
        {"VALUE_TYPE", r->value_type},       {"STORAGE16", r->storage16},
        {"HALF_ROUNDS_EVEN", rounds_even},   {"TRAILER_WORDS", word},
        {"LENGTH_WORDS", r->length_words},   {"LENGTH_BINDING", r->array_count},
        {"LENGTH_AT", r->word_count},
    };
    for (size_t i = 0; i < WF_COUNT(common); i++) {
        wf_bytes_printf(text, "%s=%" PRId64 "%c", common[i].name, common[i].value, 0);
    }
    for (size_t i = 0; i < WF_MAX_DEFINES && r->defines[i].name; i++) {
        wf_bytes_printf(text, "%s=%" PRId64 "%c", r->defines[i].name, r->defines[i].value, 0);
    }
}

/* ---- Compiling ---- */

static weft_status create_kernel(weft_device *device, wf_library_kernel *made,
                                 const wf_bytes *macros, const wf_bytes *headers) {
    const wf_recipe *r = &made->recipe;
    const char *defines[16 + WF_MAX_DEFINES + 3 * WF_MAX_ARRAYS];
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
        .strict_math = !made->is_plain,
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
    return weft_kernel_create(device, &options, &made->kernel);
}

static weft_status compile(weft_device *device, wf_library_kernel *made) {
    wf_bytes macros = {0};
    wf_bytes headers = {0};
    write_defines(weft_device_get_info(device), &made->recipe, &macros);
    wf_bytes_append(&headers, wf_kernel_files, wf_kernel_files_count * sizeof(weft_source));
    if (made->generated.data) {
        weft_source file = {.path = "generated.glsl", .code = made->generated.data};
        wf_bytes_append(&headers, &file, sizeof file);
    }
    weft_status status = made->generated.failed || macros.failed || headers.failed
                             ? wf_out_of_memory()
                             : create_kernel(device, made, &macros, &headers);
    wf_bytes_free(&made->generated);
    wf_bytes_free(&macros);
    wf_bytes_free(&headers);
    return status;
}

/* ---- The cache ---- */

static const wf_library_kernel *find(const wf_library_kernel *kept, uint64_t hash,
                                     const wf_recipe *recipe, weft_value key) {
    for (; kept; kept = kept->next) {
        if (kept->hash == hash && kept->key_size == key.size &&
            memcmp(&kept->recipe, recipe, wf_recipe_size(recipe)) == 0 &&
            (key.size == 0 || memcmp(kept->key, key.data, key.size) == 0)) {
            return kept;
        }
    }
    return NULL;
}

static void discard(wf_library_kernel *kept) {
    weft_kernel_release(kept->kernel);
    wf_bytes_free(&kept->generated);
    free(kept);
}

/* If two threads race, both kernels are kept and the later one is used. */
static void keep(wf_library *library, wf_library_kernel *made) {
    wf_library_kernel **bucket = &library->kernels[made->hash % WF_KERNEL_BUCKETS];
    pthread_rwlock_wrlock(&library->lock);
    made->next = *bucket;
    *bucket = made;
    pthread_rwlock_unlock(&library->lock);
}

void wf_release_kernels(wf_library *library) {
    for (size_t i = 0; i < WF_KERNEL_BUCKETS; i++) {
        while (library->kernels[i]) {
            wf_library_kernel *kept = library->kernels[i];
            library->kernels[i] = kept->next;
            discard(kept);
        }
    }
}

/* The kernels that this thread's weft_prepare() has found missing so far. */
static _Thread_local struct wanted_list {
    const weft_queue *queue; /* null outside its first sweep */
    wf_library_kernel *first;
    size_t count;
} wanted;

weft_status wf_kernel_for(const wf_op *op, const wf_recipe *recipe, const wf_generator *generator,
                          weft_kernel **kernel) {
    wf_library *library = op->library;
    weft_value key = generator->key;
    uint64_t hash = XXH3_64bits(recipe, wf_recipe_size(recipe)) ^ XXH3_64bits(key.data, key.size);
    pthread_rwlock_rdlock(&library->lock);
    const wf_library_kernel *kept =
        find(library->kernels[hash % WF_KERNEL_BUCKETS], hash, recipe, key);
    pthread_rwlock_unlock(&library->lock);
    bool later = wanted.queue == op->queue;
    *kernel = kept ? kept->kernel : NULL;
    if (kept || (later && find(wanted.first, hash, recipe, key))) {
        return WEFT_OK;
    }
    wf_library_kernel *made = calloc(1, sizeof *made + key.size);
    if (!made) {
        return wf_out_of_memory();
    }
    made->hash = hash;
    made->is_plain = generator->is_plain;
    made->key_size = key.size;
    memcpy(&made->recipe, recipe, wf_recipe_size(recipe));
    memcpy(made->key, key.size ? key.data : "", key.size);
    weft_status status =
        generator->write ? generator->write(generator->context, &made->generated) : WEFT_OK;
    status = status == WEFT_OK && !later ? compile(weft_queue_device(op->queue), made) : status;
    if (status != WEFT_OK) {
        discard(made);
    } else if (later) {
        made->next = wanted.first;
        wanted = (struct wanted_list){op->queue, made, wanted.count + 1};
    } else {
        *kernel = made->kernel;
        keep(library, made);
    }
    return status;
}

/* ---- Compiling ahead ---- */

typedef struct preparation {
    weft_device *device;
    wf_library_kernel *first;
} preparation;

static weft_status compile_wanted(void *context, size_t index) {
    const preparation *p = context;
    wf_library_kernel *made = p->first;
    while (index-- > 0) {
        made = made->next;
    }
    return compile(p->device, made);
}

static weft_status sweep(weft_queue *queue, weft_workload *workload, void *context, uint64_t first,
                         uint64_t last) {
    WF_TRY(weft_dry_run_begin(queue));
    weft_status status = WEFT_OK;
    for (uint64_t size = first; status == WEFT_OK && size >= first && size <= last; size++) {
        status = workload(queue, size, context);
    }
    weft_dry_run_end(queue);
    return status;
}

/* The first sweep finds the kernels. The second compiles any variants that their views need. */
weft_status weft_prepare(weft_queue *queue, weft_workload *workload, void *context, uint64_t first,
                         uint64_t last) {
    WF_REQUIRE(queue);
    WF_REQUIRE(workload);
    preparation p = {weft_queue_device(queue), NULL};
    wf_library *library = NULL;
    WF_TRY(wf_library_of(p.device, &library));
    const struct wanted_list outer = wanted;
    wanted = (struct wanted_list){.queue = queue};
    weft_status status = sweep(queue, workload, context, first, last);
    const size_t count = wanted.count;
    p.first = wanted.first;
    wanted = outer;
    status = status == WEFT_OK ? wf_call_in_parallel(compile_wanted, &p, count) : status;
    while (p.first) {
        wf_library_kernel *made = p.first;
        p.first = made->next;
        if (made->kernel) {
            keep(library, made);
        } else {
            discard(made);
        }
    }
    return status == WEFT_OK ? sweep(queue, workload, context, first, last) : status;
}
