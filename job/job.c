#include "job/job.h"

#include "io/files.h"
#include "io/values.h"
#include "job/image.h"
#include "job/names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Slots are those of `binds` and then those of `values`. */
typedef struct wf_job_storage {
    wf_job_slot *slots;
    size_t slot_count;
    weft_binding *bindings;
    wf_array push;
    weft_buffer *uniforms[WEFT_MAX_BINDINGS]; /* made of the members that are set */
    size_t uniform_count;
    const weft_kernel_info *info; /* in which names are looked up */
    weft_reflection *reflection;  /* owns that, if the kernel does not */
} wf_job_storage;

/* Returns `slot_count` if it is not there. */
static size_t slot_position(const wf_job_storage *storage, const wf_job_slot *slot) {
    size_t i = 0;
    while (i < storage->slot_count && !wf_same_slot(&storage->slots[i], slot)) {
        i++;
    }
    return i;
}

static wf_exit add_slot(wf_job *job, const char *text, wf_job_slot **added) {
    const weft_kernel_info *kernel = job->storage->info;
    wf_job_storage *storage = job->storage;
    wf_job_slot *slot = *added = &storage->slots[storage->slot_count];
    WF_STEP(wf_find_slot(kernel, text, slot));
    size_t earlier = slot_position(storage, slot);
    if (earlier < storage->slot_count) {
        return wf_report(WF_EXIT_USAGE, "one slot is given twice, as '%s' and as '%s'",
                         storage->slots[earlier].text, text);
    }
    if (!slot->located) {
        wf_print_error("warning: %s has nothing named '%s'", kernel->label, text);
    }
    storage->slot_count++;
    return WF_EXIT_DONE;
}

static void warn_of_type(const wf_pair *bind, const wf_array *array, const wf_job_slot *slot) {
    const weft_resource_info *resource = slot->resource;
    if (array->typed && resource && resource->used && resource->scalar_types &&
        !(resource->scalar_types >> array->type & 1)) {
        wf_print_error("warning: %s holds %s, which the kernel does not declare at '%s'",
                       bind->value, weft_type_name(array->type), bind->name);
    }
}

static wf_exit add_buffer(wf_job *job, const wf_pair *bind) {
    wf_job_slot *slot;
    WF_STEP(add_slot(job, bind->name, &slot));
    wf_job_buffer *buffer = &job->buffers[job->buffer_count++];
    buffer->slot = bind->name;
    buffer->access = slot->resource ? slot->resource->access : 0;
    WF_STEP(wf_image_load(bind->value, slot->resource, &buffer->initial));
    warn_of_type(bind, &buffer->initial, slot);
    weft_buffer_options options = {.data = buffer->initial.data};
    WF_STEP(wf_report_call(
        weft_buffer_create(job->queue, buffer->initial.size, &options, &buffer->buffer)));
    slot->place.view = weft_whole(buffer->buffer);
    if (slot->resource && slot->resource->used && slot->resource->dimensions) {
        WF_STEP(
            wf_image_describe(bind->value, &buffer->initial, slot->resource, &slot->place.image));
        slot->place.type = WEFT_BINDING_IMAGE;
        slot->place.image.buffer = buffer->buffer;
    }
    return WF_EXIT_DONE;
}

/* A sampler may share its slot with an image. */
static wf_exit add_sampler(wf_job *job, const wf_pair *sampler) {
    const weft_kernel_info *kernel = job->storage->info;
    wf_job_slot slot;
    WF_STEP(wf_find_slot(kernel, sampler->name, &slot));
    slot.place.type = WEFT_BINDING_SAMPLER;
    slot.place.sampler = (weft_sampler){0};
    WF_STEP(wf_parse_sampler(sampler->value, &slot.place.sampler));
    if (slot.located) {
        job->storage->bindings[job->arguments.binding_count++] = slot.place;
    } else {
        wf_print_error("warning: %s has nothing named '%s'", kernel->label, sampler->name);
    }
    return WF_EXIT_DONE;
}

/* Fails for a parameter that has scalars of several types. */
static bool declared_type(const weft_resource_info *parameter, weft_type *type) {
    uint32_t types =
        parameter && parameter->type == WEFT_RESOURCE_VALUE ? parameter->scalar_types : 0;
    *type = types ? (weft_type)__builtin_ctz(types) : WEFT_TYPE_F32;
    return types == 1U << *type;
}

static wf_exit add_value(wf_job *job, const wf_pair *argument) {
    wf_job_slot *slot;
    WF_STEP(add_slot(job, argument->name, &slot));
    const char *list = argument->value;
    weft_type type;
    if (!wf_scan_type(&list, &type) && !declared_type(slot->resource, &type)) {
        return wf_report(WF_EXIT_USAGE,
                         "--arg %s: '%s' is not TYPE:VALUE, such as i32:7 or f32:0.5",
                         argument->name, argument->value);
    }
    size_t size = wf_list_length(list) * weft_type_size(type);
    void *data = malloc(size);
    slot->place.type = WEFT_BINDING_VALUE;
    slot->place.value = (weft_value){data, size};
    return data ? wf_parse_values(argument->name, list, type, weft_type_size(type), data)
                : wf_report_no_memory();
}

/* Members from `first` to before `end`, as wf_member_at() counts, which are those of one block. */
typedef struct member_run {
    size_t first, end;
    size_t given; /* how many are set */
} member_run;

static wf_exit set_members(const weft_kernel_info *kernel, const wf_pairs *members, member_run *run,
                           void *block) {
    bool *given = calloc(run->end + 1, sizeof *given);
    wf_exit result = given && block ? WF_EXIT_DONE : wf_report_no_memory();
    for (size_t i = 0; given && i < members->count && result == WF_EXIT_DONE; i++) {
        size_t n;
        weft_push_member_info part;
        result = wf_find_member(kernel, members->items[i].name, &n, &part);
        if (result == WF_EXIT_DONE && n >= run->first && n < run->end) {
            given[n] = true;
            run->given++;
            result = wf_set_member(&part, members->items[i].value, block);
        }
    }
    bool pushed = run->end <= kernel->push_member_count;
    bool warns = result == WF_EXIT_DONE && (pushed ? !kernel->push_defaults : run->given > 0);
    for (size_t n = run->first; given && warns && n < run->end; n++) {
        if (!given[n]) {
            wf_print_error("warning: %s '%s' is not set, so it is zero",
                           pushed ? "push constant" : "uniform", wf_member_at(kernel, n)->name);
        }
    }
    free(given);
    return result;
}

static wf_exit load_push(wf_job *job, const wf_job_options *options) {
    const weft_kernel_info *kernel = weft_kernel_get_info(job->kernel);
    wf_array *push = &job->storage->push;
    if (options->push_path) {
        WF_STEP(wf_array_load(options->push_path, push));
        if (!push->data && !(push->data = calloc(push->size + 1, 1))) {
            return wf_report_no_memory();
        }
    } else if (options->members.count) {
        push->size = kernel->push_size;
        push->data = calloc(push->size + 1, 1);
        if (push->data && kernel->push_defaults) {
            memcpy(push->data, kernel->push_defaults, push->size);
        }
        member_run all = {.end = kernel->push_member_count};
        WF_STEP(set_members(kernel, &options->members, &all, push->data));
    }
    job->arguments.push = push->data;
    job->arguments.push_size = push->size;
    return WF_EXIT_DONE;
}

static wf_exit bind_uniforms(wf_job *job, const weft_push_member_info *member, weft_value block) {
    wf_job_storage *storage = job->storage;
    wf_job_slot slot = {"", true, .place = {.set = member->set, .binding = member->binding}};
    size_t bound = slot_position(storage, &slot);
    if (bound < storage->slot_count) {
        return wf_report(WF_EXIT_USAGE, "bind '%s' or set its members, not both",
                         storage->slots[bound].text);
    }
    weft_buffer **buffer = &storage->uniforms[storage->uniform_count++];
    const weft_buffer_options options = {.data = block.data};
    WF_STEP(wf_report_call(weft_buffer_create(job->queue, block.size, &options, buffer)));
    slot.place.view = weft_whole(*buffer);
    storage->bindings[job->arguments.binding_count++] = slot.place;
    return WF_EXIT_DONE;
}

/* Makes each uniform buffer of which a member is set. */
static wf_exit load_uniforms(wf_job *job, const wf_pairs *members) {
    const weft_kernel_info *kernel = weft_kernel_get_info(job->kernel);
    size_t count = kernel->push_member_count + kernel->uniform_member_count;
    wf_exit result = WF_EXIT_DONE;
    for (member_run run = {.end = kernel->push_member_count};
         run.end < count && result == WF_EXIT_DONE;) {
        run = (member_run){run.end, run.end, 0};
        const weft_push_member_info *first = wf_member_at(kernel, run.first), *each = first;
        size_t size = 0;
        for (; run.end < count && each->set == first->set && each->binding == first->binding;
             each++, run.end++) {
            size_t end = (each->offset + (size_t)each->count * each->stride + 15) / 16 * 16;
            size = end > size ? end : size;
        }
        void *block = calloc(size + 1, 1);
        result = set_members(kernel, members, &run, block);
        if (result == WF_EXIT_DONE && run.given) {
            result = bind_uniforms(job, first, (weft_value){block, size});
        }
        free(block);
    }
    return result;
}

static wf_exit find_saved(const wf_job *job, const wf_pair *save, const wf_job_buffer **buffer) {
    wf_job_slot slot;
    WF_STEP(wf_find_slot(job->storage->info, save->name, &slot));
    size_t position = slot_position(job->storage, &slot);
    if (position >= job->buffer_count) {
        return wf_report(WF_EXIT_FAILED,
                         "cannot save '%s': its binding is missing; add --bind %s=zeros:BYTES",
                         save->name, save->name);
    }
    *buffer = &job->buffers[position];
    return wf_has_ending(save->value, ".png")
               ? wf_png_encode(save->value, &(*buffer)->initial, NULL)
               : WF_EXIT_DONE;
}

static wf_exit load_arguments(wf_job *job, const wf_job_options *options) {
    for (size_t i = 0; i < options->binds.count; i++) {
        WF_STEP(add_buffer(job, &options->binds.items[i]));
    }
    for (size_t i = 0; i < options->values.count; i++) {
        WF_STEP(add_value(job, &options->values.items[i]));
    }
    for (size_t i = 0; i < options->saves.count; i++) { /* so that a slip does not cost a run */
        const wf_job_buffer *saved;
        WF_STEP(find_saved(job, &options->saves.items[i], &saved));
    }
    wf_job_storage *storage = job->storage;
    job->arguments.bindings = storage->bindings;
    for (size_t i = 0; i < storage->slot_count; i++) {
        if (storage->slots[i].located) {
            storage->bindings[job->arguments.binding_count++] = storage->slots[i].place;
        }
    }
    for (size_t i = 0; i < options->samplers.count; i++) {
        WF_STEP(add_sampler(job, &options->samplers.items[i]));
    }
    WF_STEP(load_push(job, options));
    return load_uniforms(job, &options->members);
}

static bool uses_names(const wf_pairs *pairs) {
    bool found = false;
    for (size_t i = 0; i < pairs->count; i++) {
        found |= pairs->items[i].name[strspn(pairs->items[i].name, "0123456789")] != '\0';
    }
    return found;
}

/* A vendor's compiler tells neither the names nor the types of parameters. */
static bool needs_reflection(const wf_job_options *options, const weft_device *device,
                             const weft_kernel_info *kernel) {
    weft_language native = weft_device_get_info(device)->native_language;
    bool needed =
        uses_names(&options->binds) || uses_names(&options->values) || uses_names(&options->saves);
    for (size_t i = 0; i < options->values.count; i++) {
        needed |= !strchr(options->values.items[i].value, ':');
    }
    for (size_t i = 0; i < kernel->resource_count; i++) {
        needed &= !kernel->resources[i].name_count;
    }
    return needed && (native == WEFT_LANGUAGE_CUDA || native == WEFT_LANGUAGE_HIP ||
                      native == WEFT_LANGUAGE_OPENCL);
}

static wf_exit create_kernel(const wf_job_options *options, weft_device *device, wf_job *job) {
    wf_job_storage *storage = job->storage;
    weft_kernel_options kernel = options->kernel;
    WF_STEP(wf_report_call(weft_kernel_create(device, &kernel, &job->kernel)));
    wf_print_compiler_warnings();
    storage->info = weft_kernel_get_info(job->kernel);
    if (!needs_reflection(options, device, storage->info)) {
        return WF_EXIT_DONE;
    }
    if (weft_reflect(&kernel, &storage->reflection) != WEFT_OK) {
        return wf_report(WF_EXIT_FAILED,
                         "give the parameters as INDEX=FILE and INDEX=TYPE:VALUE, since their "
                         "names cannot be read: %s",
                         weft_last_error());
    }
    storage->info = storage->reflection->info;
    for (size_t i = 0; i < options->binds.count; i++) {
        wf_job_slot slot;
        WF_STEP(wf_find_slot(storage->info, options->binds.items[i].name, &slot));
        kernel.portable |= slot.place.set == WEFT_VARIABLE_SET;
    }
    if (kernel.portable) { /* Only then can a variable be bound. */
        weft_kernel_release(job->kernel);
        return wf_report_call(weft_kernel_create(device, &kernel, &job->kernel));
    }
    return WF_EXIT_DONE;
}

wf_exit wf_job_load(const wf_job_options *options, weft_device *device, wf_job *job) {
    size_t capacity = options->binds.count + options->values.count + options->samplers.count +
                      options->members.count + 1;
    *job = (wf_job){
        .queue = weft_device_queue(device),
        .groups = options->groups,
        .buffers = calloc(capacity, sizeof *job->buffers),
        .storage = calloc(1, sizeof *job->storage),
    };
    if (!job->buffers || !job->storage ||
        !(job->storage->slots = calloc(capacity, sizeof(wf_job_slot))) ||
        !(job->storage->bindings = calloc(capacity, sizeof(weft_binding)))) {
        return wf_report_no_memory();
    }
    WF_STEP(create_kernel(options, device, job));
    wf_check_constants(weft_kernel_get_info(job->kernel), &options->kernel);
    return load_arguments(job, options);
}

static wf_exit download(const wf_job *job, const wf_pair *save, wf_output *output) {
    const wf_job_buffer *saved;
    WF_STEP(find_saved(job, save, &saved));
    void *data = malloc(saved->initial.size + 1);
    *output = (wf_output){.path = save->value, .body = {data, saved->initial.size}};
    if (wf_has_ending(save->value, ".npy")) {
        output->header = (weft_value){saved->initial.header, saved->initial.header_size};
    }
    if (!data) {
        return wf_report_no_memory();
    }
    WF_STEP(wf_report_call(weft_read(job->queue, weft_whole(saved->buffer), data)));
    return wf_has_ending(save->value, ".png")
               ? wf_png_encode(save->value, &saved->initial, &output->body)
               : WF_EXIT_DONE;
}

wf_exit wf_job_save(const wf_job *job, const wf_job_options *options) {
    WF_STEP(wf_report_call(weft_wait(job->queue)));
    size_t count = options->saves.count;
    wf_output *outputs = calloc(count + 1, sizeof *outputs);
    if (!outputs) {
        return wf_report_no_memory();
    }
    wf_exit result = WF_EXIT_DONE;
    for (size_t i = 0; i < count && result == WF_EXIT_DONE; i++) {
        result = download(job, &options->saves.items[i], &outputs[i]);
    }
    if (result == WF_EXIT_DONE) {
        result = wf_write_outputs(outputs, count);
    }
    for (size_t i = 0; i < count; i++) {
        free((void *)outputs[i].body.data);
    }
    free(outputs);
    return result;
}

static void free_storage(wf_job_storage *storage) {
    for (size_t i = 0; i < storage->slot_count; i++) {
        if (storage->slots[i].place.type == WEFT_BINDING_VALUE) {
            free((void *)storage->slots[i].place.value.data);
        }
    }
    for (size_t i = 0; i < storage->uniform_count; i++) {
        weft_buffer_release(storage->uniforms[i]);
    }
    wf_array_free(&storage->push);
    weft_reflection_release(storage->reflection);
    free(storage->slots);
    free(storage->bindings);
    free(storage);
}

void wf_job_release(wf_job *job) {
    for (size_t i = 0; i < job->buffer_count; i++) {
        weft_buffer_release(job->buffers[i].buffer);
        wf_array_free(&job->buffers[i].initial);
    }
    free(job->buffers);
    if (job->storage) {
        free_storage(job->storage);
    }
    weft_kernel_release(job->kernel);
    *job = (wf_job){0};
}

static void print_message(void *stream, const char *kernel_label, const char *message) {
    (void)kernel_label;
    size_t length = strlen(message);
    fprintf(stream, "%s%s", message, length && message[length - 1] == '\n' ? "" : "\n");
}

/* A kernel's messages keep out of the way of a buffer that is saved to the standard output. */
static FILE *message_stream(const wf_pairs *saves) {
    for (size_t i = 0; i < saves->count; i++) {
        if (strcmp(saves->items[i].value, "-") == 0) {
            return stderr;
        }
    }
    return stdout;
}

static wf_exit run_job(const wf_job_options *options, weft_device *device, wf_job *job) {
    WF_STEP(wf_job_load(options, device, job));
    WF_STEP(wf_report_call(
        weft_device_set_log(device, print_message, message_stream(&options->saves))));
    WF_STEP(wf_report_call(weft_dispatch(job->queue, job->kernel, job->groups, &job->arguments)));
    return wf_job_save(job, options);
}

wf_exit wf_job_run(const wf_job_options *options, weft_device *device) {
    wf_job job;
    wf_exit result = run_job(options, device, &job);
    wf_job_release(&job);
    return result;
}
