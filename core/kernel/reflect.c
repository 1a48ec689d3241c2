/* weft_reflect(): what a build tool needs to know of a kernel, with no device. */
#include "base/digest.h"
#include "base/stack.h"
#include "core/kernel/source.h"

#include <stdlib.h>
#include <string.h>

typedef struct owned_reflection {
    weft_reflection shown; /* It comes first, so that a pointer to it is one to the whole. */
    weft_kernel_info info;
    wf_module *module;
    wf_bytes label;
    wf_bytes spirv;
    wf_bytes consulted;
    wf_bytes includes; /* An array of pointers into `consulted`. */
} owned_reflection;

static weft_status list_includes(owned_reflection *owned) {
    for (size_t at = 0; at < owned->consulted.size; at += sizeof(wf_digest)) {
        const char *path = owned->consulted.data + at;
        at += strlen(path) + 1;
        wf_digest digest;
        memcpy(&digest, owned->consulted.data + at, sizeof digest);
        /* A zero digest marks a file that was not found. */
        if (!wf_digest_equal(digest, (wf_digest){0})) {
            wf_bytes_append(&owned->includes, &path, sizeof path);
        }
    }
    owned->shown.includes = (const char *const *)owned->includes.data;
    owned->shown.include_count = owned->includes.size / sizeof(char *);
    return wf_bytes_status(&owned->includes);
}

static weft_status reflect(const wf_source *source, const weft_kernel_options *options,
                           owned_reflection *owned) {
    wf_bytes *spirv = &owned->spirv;
    WF_TRY(
        wf_spirv_and_includes(source, options, WF_SPIRV_VERSION(1, 6), spirv, &owned->consulted));
    WF_TRY(wf_module_create(spirv->data, spirv->size, source->entry, options, &owned->module));
    WF_TRY(wf_bytes_status(&owned->consulted));
    wf_bytes_printf(&owned->label, "%s", options->label ? options->label : source->name);
    WF_TRY(wf_bytes_status(&owned->label));
    owned->info = wf_module_reflection(owned->module)->info;
    owned->info.label = owned->label.data;
    owned->shown.info = &owned->info;
    owned->shown.spirv = spirv->data;
    owned->shown.spirv_size = spirv->size;
    return list_includes(owned);
}

static weft_status reflect_source(const wf_source *source, const weft_kernel_options *options,
                                  void *owned) {
    WF_TRY(wf_need_large_stack());
    return wf_blame_source(reflect(source, options, owned), source->name);
}

weft_status weft_reflect(const weft_kernel_options *options, weft_reflection **reflection) {
    WF_REQUIRE(reflection);
    *reflection = NULL;
    WF_REQUIRE(options);
    owned_reflection *owned = calloc(1, sizeof *owned);
    if (!owned) {
        return wf_out_of_memory();
    }
    weft_status status = wf_with_source(options, reflect_source, owned);
    if (status != WEFT_OK) {
        weft_reflection_release(&owned->shown);
        return status;
    }
    *reflection = &owned->shown;
    return WEFT_OK;
}

void weft_reflection_release(weft_reflection *reflection) {
    owned_reflection *owned = (owned_reflection *)reflection;
    if (owned) {
        wf_module_destroy(owned->module);
        wf_bytes_free(&owned->label);
        wf_bytes_free(&owned->spirv);
        wf_bytes_free(&owned->consulted);
        wf_bytes_free(&owned->includes);
        free(owned);
    }
}
