/* The values of an operation's knobs. */
#include "kernels/tuner/tuned.h"

#include "kernels/tuner/store.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void wf_workload_name(const char *op, weft_type type, uint64_t shape,
                      char name[WF_WORKLOAD_NAME_SIZE]) {
    const char *type_name = weft_type_name(type == WEFT_TYPE_BF16 ? WEFT_TYPE_F16 : type);
    if (shape != 0) {
        snprintf(name, WF_WORKLOAD_NAME_SIZE, "%s/%s/%" PRIu64, op, type_name, shape);
    } else {
        snprintf(name, WF_WORKLOAD_NAME_SIZE, "%s/%s", op, type_name);
    }
}

void wf_begin_trial(wf_library *library, wf_tuning_trial *trial) {
    trial->thread = pthread_self();
    pthread_rwlock_wrlock(&library->lock);
    trial->next = library->trials;
    library->trials = trial;
    pthread_rwlock_unlock(&library->lock);
}

void wf_end_trial(wf_library *library, const wf_tuning_trial *trial) {
    pthread_rwlock_wrlock(&library->lock);
    wf_tuning_trial **link = &library->trials;
    while (*link != trial) {
        link = &(*link)->next;
    }
    *link = trial->next;
    pthread_rwlock_unlock(&library->lock);
}

void wf_forget_tuning(wf_library *library) {
    pthread_rwlock_wrlock(&library->lock);
    cJSON_Delete(library->tuning);
    library->tuning = NULL;
    library->tuning_loaded = false;
    pthread_rwlock_unlock(&library->lock);
}

/* A file that cannot be used costs speed at most, so operations go on without it. */
static void load_tuning(const wf_op *op) {
    wf_library *library = op->library;
    pthread_rwlock_wrlock(&library->lock);
    cJSON *file = NULL;
    if (!library->tuning_loaded && wf_tuning_load(op->device, &file) == WEFT_OK) {
        library->tuning = cJSON_DetachItemFromObjectCaseSensitive(file, WF_LIBRARY_SECTION);
    }
    library->tuning_loaded = true;
    cJSON_Delete(file);
    pthread_rwlock_unlock(&library->lock);
}

static void follow_trial(wf_tuning_trial *trial, const wf_knob *knobs, uint32_t *values) {
    for (size_t i = 0; knobs[i].name; i++) {
        if (!trial->knobs) {
            trial->values[i] = values[i];
        }
        values[i] = trial->values[i];
    }
    trial->knobs = knobs;
}

/* Only a knob's own values are taken, whatever the file says. */
static void follow_entry(const cJSON *entry, const wf_knob *knobs, uint32_t *values) {
    for (size_t i = 0; entry && knobs[i].name; i++) {
        int64_t stored = values[i];
        wf_tuning_read(entry, knobs[i].name, &stored);
        for (size_t k = 0; k < WF_MAX_KNOB_VALUES && knobs[i].values[k]; k++) {
            values[i] = knobs[i].values[k] == stored ? knobs[i].values[k] : values[i];
        }
    }
}

void wf_op_tuned(const wf_op *op, const wf_knob *knobs, weft_type type, uint64_t shape,
                 uint32_t *values) {
    wf_library *library = op->library;
    pthread_rwlock_rdlock(&library->lock);
    if (!library->tuning_loaded) {
        pthread_rwlock_unlock(&library->lock);
        load_tuning(op);
        pthread_rwlock_rdlock(&library->lock);
    }
    wf_tuning_trial *trial = library->trials;
    while (trial && !pthread_equal(trial->thread, pthread_self())) {
        trial = trial->next;
    }
    if (trial || (!op->untuned && library->tuning && library->tuning->child)) {
        char name[WF_WORKLOAD_NAME_SIZE];
        wf_workload_name(op->name, type, shape, name);
        if (trial && strcmp(trial->name, name) == 0) {
            follow_trial(trial, knobs, values);
        } else if (!op->untuned) {
            follow_entry(cJSON_GetObjectItemCaseSensitive(library->tuning, name), knobs, values);
        }
    }
    pthread_rwlock_unlock(&library->lock);
}
