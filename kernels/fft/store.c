/* The plans that a device keeps, with their tables. */
#include "kernels/fft/fft.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Past either of these, the plans that were used longest ago are dropped. */
enum { MAX_PLANS = 256, MAX_TABLE_SIZE = 1 << 28 };

typedef struct kept_plan {
    struct kept_plan *next; /* used earlier */
    wf_fft_problem problem;
    wf_fft_plan plan;
    weft_buffer *tables;
    size_t users;
} kept_plan;

typedef struct plan_store {
    pthread_mutex_t lock;
    kept_plan *latest;
} plan_store;

static weft_status create_store(weft_device *device, void **data) {
    (void)device;
    plan_store *store = calloc(1, sizeof *store);
    if (!store || pthread_mutex_init(&store->lock, NULL) != 0) {
        free(store);
        return wf_out_of_memory();
    }
    *data = store;
    return WEFT_OK;
}

static void drop(kept_plan **link) {
    kept_plan *kept = *link;
    *link = kept->next;
    weft_buffer_release(kept->tables);
    free(kept);
}

static void destroy_store(void *data) {
    plan_store *store = data;
    while (store->latest) {
        drop(&store->latest);
    }
    pthread_mutex_destroy(&store->lock);
    free(store);
}

/* Work in flight and graphs keep the tables that they use alive. */
static void trim(plan_store *store) {
    uint64_t count = 0, size = 0;
    for (kept_plan **link = &store->latest; *link;) {
        size += weft_buffer_size((*link)->tables);
        if ((++count > MAX_PLANS || size > MAX_TABLE_SIZE) && (*link)->users == 0) {
            drop(link);
        } else {
            link = &(*link)->next;
        }
    }
}

static weft_status make_plan(weft_queue *queue, const wf_fft_problem *problem, kept_plan *made) {
    made->problem = *problem;
    if (!wf_fft_choose_plan(problem, &made->plan)) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "a length of %" PRIu32 " needs larger groups than this device has",
                       problem->length);
    }
    return wf_fft_make_tables(queue, problem, &made->plan, &made->tables);
}

/* With the lock held: finds or makes the plan, and moves it to the front. */
static weft_status take(plan_store *store, weft_queue *queue, const wf_fft_problem *problem) {
    kept_plan **link = &store->latest;
    while (*link && memcmp(&(*link)->problem, problem, sizeof *problem) != 0) {
        link = &(*link)->next;
    }
    const bool is_new = !*link;
    if (is_new) {
        *link = calloc(1, sizeof **link);
        if (!*link) {
            return wf_out_of_memory();
        }
        weft_status status = make_plan(queue, problem, *link);
        if (status != WEFT_OK) {
            drop(link);
            return status;
        }
    }
    kept_plan *kept = *link;
    *link = kept->next;
    kept->next = store->latest;
    store->latest = kept;
    kept->users++;
    if (is_new) {
        trim(store);
    }
    return WEFT_OK;
}

weft_status wf_fft_with_plan(const wf_op *op, const wf_fft_problem *problem, wf_fft_user *use,
                             void *context) {
    static const weft_attachment kind = {.create = create_store, .destroy = destroy_store};
    void *data = NULL;
    WF_TRY(weft_device_attachment(weft_queue_device(op->queue), &kind, &data));
    plan_store *store = data;
    pthread_mutex_lock(&store->lock);
    weft_status status = take(store, op->queue, problem);
    kept_plan *kept = store->latest;
    pthread_mutex_unlock(&store->lock);
    WF_TRY(status);
    status = use(&kept->plan, context);
    pthread_mutex_lock(&store->lock);
    kept->users--;
    pthread_mutex_unlock(&store->lock);
    return status;
}
