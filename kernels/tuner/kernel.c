/* Tuning of a user's own kernel. */
#include "kernels/common/op.h"

#include "base/utf8.h"
#include "kernels/tuner/search.h"
#include "kernels/tuner/store.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct subject {
    const weft_tune_job *job;
    wf_search search;
    weft_kernel *kernel; /* of the latest choice */
    weft_grid groups;
    wf_bytes written; /* of weft_view */
    wf_bytes outputs; /* of weft_array */
} subject;

static bool is_knob(const weft_tune_job *job, size_t count, uint32_t id) {
    for (size_t i = 0; i < count; i++) {
        if (job->knobs[i].id == id) {
            return true;
        }
    }
    return false;
}

static weft_status scale_grid(subject *s, const wf_choice *choice) {
    uint64_t work[] = {s->job->groups.x, s->job->groups.y, s->job->groups.z};
    uint64_t share[] = {1, 1, 1};
    for (size_t i = 0; i < s->job->knob_count; i++) {
        int axis = (int)s->job->knobs[i].covers - WEFT_AXIS_X;
        int64_t before = s->search.defaults.values[i];
        if (axis >= 0 && (before <= 0 || choice->values[i] <= 0 ||
                          __builtin_mul_overflow(work[axis], before, &work[axis]) ||
                          __builtin_mul_overflow(share[axis], choice->values[i], &share[axis]))) {
            return wf_fail(WEFT_ERROR_INVALID,
                           "constant %u covers an axis, so it must be positive, and not huge",
                           s->job->knobs[i].id);
        }
    }
    s->groups = weft_grid3(wf_divide_up(work[0], share[0]), wf_divide_up(work[1], share[1]),
                           wf_divide_up(work[2], share[2]));
    return WEFT_OK;
}

static weft_status choose(void *context, const wf_choice *choice) {
    subject *s = context;
    const weft_tune_job *job = s->job;
    WF_TRY(scale_grid(s, choice));
    wf_bytes constants = {0};
    for (size_t i = 0; i < job->kernel.constant_count; i++) {
        if (!is_knob(job, job->knob_count, job->kernel.constants[i].id)) {
            wf_bytes_append(&constants, &job->kernel.constants[i], sizeof(weft_constant));
        }
    }
    for (size_t i = 0; i < job->knob_count; i++) {
        weft_constant constant = {.id = job->knobs[i].id, .integer = choice->values[i]};
        wf_bytes_append(&constants, &constant, sizeof constant);
    }
    weft_kernel_options options = job->kernel;
    options.constants = (const weft_constant *)constants.data;
    options.constant_count = constants.size / sizeof(weft_constant);
    weft_kernel_release(s->kernel);
    s->kernel = NULL;
    weft_device *device = weft_queue_device(s->search.queue);
    weft_status status =
        constants.failed ? wf_out_of_memory() : weft_kernel_create(device, &options, &s->kernel);
    wf_bytes_free(&constants);
    return status;
}

static weft_status run(void *context) {
    const subject *s = context;
    return weft_dispatch(s->search.queue, s->kernel, s->groups, &s->job->arguments);
}

static weft_status add_knob(subject *s, const weft_kernel_info *info, size_t index) {
    const weft_knob *knob = &s->job->knobs[index];
    WF_TRY(wf_check_reserved(knob->reserved, sizeof knob->reserved, "tune"));
    if (!knob->values || knob->value_count == 0 || (unsigned)knob->covers > WEFT_AXIS_Z ||
        is_knob(s->job, index, knob->id)) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "tune: constant %u needs one knob, with values and a known axis", knob->id);
    }
    for (size_t i = 0; i < knob->value_count; i++) {
        if (knob->values[i] > WF_MAX_STORED_VALUE || knob->values[i] < -WF_MAX_STORED_VALUE) {
            return wf_fail(WEFT_ERROR_INVALID, "tune: %" PRId64 " is beyond the limit of 10^12",
                           knob->values[i]);
        }
    }
    for (size_t i = 0; i < info->constant_count; i++) {
        const weft_constant_info *constant = &info->constants[i];
        if (constant->value.id == knob->id && !(WF_TYPE_BIT(constant->type) & WF_FLOAT_TYPES)) {
            wf_dimension *dimension = &s->search.dimensions[s->search.dimension_count++];
            *dimension = (wf_dimension){.values = knob->values, .count = knob->value_count};
            snprintf(dimension->name, sizeof dimension->name, "%u", knob->id);
            s->search.defaults.values[index] = constant->value.integer;
            return WEFT_OK;
        }
    }
    return wf_fail(WEFT_ERROR_INVALID, "tune: %s has no integer or boolean constant %u",
                   info->label, knob->id);
}

static void add_written(subject *s, const weft_kernel_info *info, const weft_binding *binding) {
    for (size_t i = 0; binding->type == WEFT_BINDING_BUFFER && i < info->resource_count; i++) {
        const weft_resource_info *resource = &info->resources[i];
        if (resource->set == binding->set && resource->binding == binding->binding &&
            resource->access & WEFT_ACCESS_WRITE) {
            weft_array bytes = weft_array_of(binding->view, WEFT_TYPE_U8);
            wf_bytes_append(&s->written, &binding->view, sizeof binding->view);
            wf_bytes_append(&s->outputs, &bytes, sizeof bytes);
        }
    }
}

static weft_status find_outputs(subject *s, const weft_kernel_info *info) {
    const weft_tune_job *job = s->job;
    for (size_t i = 0; job->arguments.bindings && i < job->arguments.binding_count; i++) {
        add_written(s, info, &job->arguments.bindings[i]);
    }
    if (job->output_count != 0) {
        wf_bytes_truncate(&s->outputs, 0);
    }
    for (size_t i = 0; i < job->output_count; i++) { /* these may be reached by address */
        WF_TRY(wf_check_array("tune: an output", job->outputs[i], UINT32_MAX));
        wf_bytes_append(&s->written, &job->outputs[i].view, sizeof(weft_view));
        wf_bytes_append(&s->outputs, &job->outputs[i], sizeof(weft_array));
    }
    WF_TRY(wf_bytes_status(&s->written));
    WF_TRY(wf_bytes_status(&s->outputs));
    s->search.written = (const weft_view *)s->written.data;
    s->search.written_count = s->written.size / sizeof(weft_view);
    s->search.outputs = (const weft_array *)s->outputs.data;
    s->search.output_count = s->outputs.size / sizeof(weft_array);
    if (s->search.output_count == 0) {
        return wf_fail(WEFT_ERROR_INVALID, "tune: %s writes to no bound buffer", info->label);
    }
    return WEFT_OK;
}

static weft_status tune(subject *s, const weft_tune_options *options, weft_constant *winner) {
    const weft_tune_job *job = s->job;
    WF_TRY(weft_kernel_create(weft_queue_device(s->search.queue), &job->kernel, &s->kernel));
    const weft_kernel_info *info = weft_kernel_get_info(s->kernel);
    for (size_t i = 0; i < job->knob_count; i++) {
        WF_TRY(add_knob(s, info, i));
    }
    WF_TRY(find_outputs(s, info));
    wf_choice best = {0};
    WF_TRY(wf_search_run(&s->search, options, &best));
    for (size_t i = 0; winner && i < job->knob_count; i++) {
        winner[i] = (weft_constant){.id = job->knobs[i].id, .integer = best.values[i]};
    }
    return WEFT_OK;
}

weft_status weft_tune_kernel(weft_queue *queue, const weft_tune_job *job,
                             const weft_tune_options *options, weft_constant *winner) {
    const weft_tune_options chosen = options ? *options : (weft_tune_options){0};
    WF_REQUIRE(queue);
    WF_REQUIRE(job);
    WF_REQUIRE(job->name);
    WF_CHECK_RESERVED(job);
    if (!job->knobs || job->knob_count - 1 >= WEFT_MAX_KNOBS) {
        return wf_fail(WEFT_ERROR_INVALID, "tune: a job needs 1 to %d knobs", WEFT_MAX_KNOBS);
    }
    if (job->output_count != 0) {
        WF_REQUIRE(job->outputs);
    }
    WF_TRY(wf_check_tune_options(queue, &chosen));
    subject s = {
        .job = job,
        .search = {queue, WF_KERNELS_SECTION, job->name, .context = &s, .choose = choose,
                   .run = run},
    };
    weft_status status = tune(&s, &chosen, winner);
    weft_kernel_release(s.kernel);
    wf_bytes_free(&s.written);
    wf_bytes_free(&s.outputs);
    return status;
}

weft_status weft_tuned_constants(weft_device *device, const char *name, weft_constant *constants,
                                 size_t count) {
    WF_REQUIRE(device);
    WF_REQUIRE(name);
    if (count != 0) {
        WF_REQUIRE(constants);
    }
    cJSON *file = NULL;
    WF_TRY(wf_tuning_load(weft_device_get_info(device), &file));
    const cJSON *entries = cJSON_GetObjectItemCaseSensitive(file, WF_KERNELS_SECTION);
    char *key = wf_to_utf8(strdup(name));
    for (size_t i = 0; i < count; i++) {
        char id[16];
        snprintf(id, sizeof id, "%u", constants[i].id);
        wf_tuning_read(cJSON_GetObjectItemCaseSensitive(entries, key), id, &constants[i].integer);
    }
    weft_status status = key ? WEFT_OK : wf_out_of_memory();
    free(key);
    cJSON_Delete(file);
    return status;
}
