#include "kernels/tuner/search.h"

#include "base/platform.h"
#include "base/util.h"
#include "kernels/tuner/store.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define SMALL_SPACE 32
#define BATCH_SECONDS 1e-3 /* long enough to hide the wait at its end */
#define MAX_BATCH 256
#define SAMPLES 3
#define FINAL_ROUNDS 3
#define WINNING_MARGIN 0.99

typedef struct searcher {
    const wf_search *search;
    const weft_tune_options *options;
    wf_verifier verifier;
    wf_bytes tried; /* of wf_choice */
    size_t total;
    double default_seconds;
    wf_choice best;
    double best_seconds;
} searcher;

weft_status wf_check_tune_options(weft_queue *queue, const weft_tune_options *options) {
    WF_TRY(wf_check_reserved(options->reserved, sizeof options->reserved, "tune"));
    if (!(options->tolerance >= 0 && options->tolerance < INFINITY)) {
        return wf_fail(WEFT_ERROR_INVALID, "tune: the tolerance must be finite and not negative");
    }
    cJSON *file = NULL;
    if (!options->dry_run) {
        WF_TRY(wf_tuning_load(weft_device_get_info(weft_queue_device(queue)), &file));
    }
    cJSON_Delete(file);
    return weft_wait(queue); /* which a recording queue refuses */
}

static void report(const searcher *s, const wf_choice *choice, weft_tune_report details) {
    char candidate[WEFT_MAX_KNOBS * 64] = "";
    for (size_t i = 0; i < s->search->dimension_count; i++) {
        snprintf(strchr(candidate, 0), 64, "%s%s=%" PRId64, i ? " " : "",
                 s->search->dimensions[i].name, choice->values[i]);
    }
    details.name = s->search->name;
    details.candidate = candidate;
    details.tried = s->tried.size / sizeof(wf_choice);
    details.total = wf_max(s->total, details.tried);
    details.default_seconds = s->default_seconds;
    if (s->options->progress) {
        s->options->progress(s->options->context, &details);
    }
}

/* ---- One candidate ---- */

static weft_status time_batch(const searcher *s, unsigned runs, double *seconds) {
    const wf_search *search = s->search;
    WF_TRY(wf_verifier_restore(&s->verifier, search));
    WF_TRY(weft_wait(search->queue));
    uint64_t start = wf_now_ns();
    for (unsigned i = 0; i < runs; i++) {
        WF_TRY(search->run(search->context));
    }
    WF_TRY(weft_wait(search->queue));
    *seconds = (double)(wf_now_ns() - start) * 1e-9 / runs;
    return WEFT_OK;
}

/* Lowers `seconds` to the best of a few batches: disturbances only ever add time. */
static weft_status time_chosen(const searcher *s, double *seconds) {
    double sample = 0;
    WF_TRY(time_batch(s, 1, &sample));
    unsigned runs = (unsigned)fmin(ceil(BATCH_SECONDS / sample), MAX_BATCH);
    for (int i = 0; i < SAMPLES; i++) {
        WF_TRY(time_batch(s, runs, &sample));
        *seconds = fmin(*seconds, sample);
    }
    return WEFT_OK;
}

static weft_status run_once(const searcher *s, const wf_choice *choice) {
    WF_TRY(s->search->choose(s->search->context, choice));
    WF_TRY(wf_verifier_restore(&s->verifier, s->search));
    return s->search->run(s->search->context);
}

static weft_status try_choice(searcher *s, const wf_choice *choice) {
    for (size_t at = 0; at < s->tried.size; at += sizeof *choice) {
        if (memcmp(s->tried.data + at, choice, sizeof *choice) == 0) {
            return WEFT_OK;
        }
    }
    wf_bytes_append(&s->tried, choice, sizeof *choice);
    WF_TRY(wf_bytes_status(&s->tried));
    weft_status status = run_once(s, choice);
    if (status == WEFT_OK) {
        status = wf_verifier_compare(&s->verifier, s->search, s->options->tolerance);
    }
    if (status == WEFT_ERROR_DEVICE_LOST || status == WEFT_ERROR_OUT_OF_MEMORY) {
        return status;
    }
    if (status != WEFT_OK) {
        char cause[1024];
        snprintf(cause, sizeof cause, "%s", weft_last_error());
        report(s, choice, (weft_tune_report){.rejection = cause});
        return WEFT_OK;
    }
    double seconds = INFINITY;
    WF_TRY(time_chosen(s, &seconds));
    if (seconds < s->best_seconds) {
        s->best = *choice;
        s->best_seconds = seconds;
    }
    report(s, choice, (weft_tune_report){.seconds = seconds});
    return WEFT_OK;
}

static weft_status try_defaults(searcher *s) {
    s->best = s->search->defaults;
    wf_bytes_append(&s->tried, &s->best, sizeof s->best);
    WF_TRY(run_once(s, &s->best));
    WF_TRY(wf_verifier_save_expected(&s->verifier, s->search));
    s->default_seconds = INFINITY;
    WF_TRY(time_chosen(s, &s->default_seconds));
    s->best_seconds = s->default_seconds;
    report(s, &s->best, (weft_tune_report){.seconds = s->best_seconds});
    return WEFT_OK;
}

/* ---- Strategies ---- */

static weft_status try_all(searcher *s) {
    for (size_t index = 0; index < s->total; index++) {
        wf_choice choice = {0};
        size_t rest = index;
        for (size_t i = s->search->dimension_count; i-- > 0;) {
            const wf_dimension *dimension = &s->search->dimensions[i];
            choice.values[i] = dimension->values[rest % dimension->count];
            rest /= dimension->count;
        }
        WF_TRY(try_choice(s, &choice));
    }
    return WEFT_OK;
}

/* Coordinate descent: varies one knob of the best choice at a time, until none gains. */
static weft_status descend(searcher *s) {
    for (double before = INFINITY; s->best_seconds < before;) {
        before = s->best_seconds;
        for (size_t i = 0; i < s->search->dimension_count; i++) {
            wf_choice choice = s->best;
            for (size_t k = 0; k < s->search->dimensions[i].count; k++) {
                choice.values[i] = s->search->dimensions[i].values[k];
                WF_TRY(try_choice(s, &choice));
            }
        }
    }
    return WEFT_OK;
}

/* The fastest of many owes something to luck, so it has to beat the default again. */
static weft_status confirm(searcher *s) {
    const wf_choice *finalists[] = {&s->search->defaults, &s->best};
    if (memcmp(finalists[0], finalists[1], sizeof(wf_choice)) == 0) {
        return WEFT_OK;
    }
    double seconds[] = {INFINITY, INFINITY};
    for (int i = 0; i < 2 * FINAL_ROUNDS; i++) {
        WF_TRY(run_once(s, finalists[i % 2]));
        WF_TRY(time_chosen(s, &seconds[i % 2]));
    }
    int winner = seconds[1] < WINNING_MARGIN * seconds[0];
    s->best = *finalists[winner];
    s->best_seconds = seconds[winner];
    s->default_seconds = seconds[0];
    return WEFT_OK;
}

static weft_status store(const searcher *s) {
    const wf_search *search = s->search;
    cJSON *entry = cJSON_CreateObject();
    for (size_t i = 0; i < search->dimension_count; i++) {
        if (!cJSON_AddNumberToObject(entry, search->dimensions[i].name,
                                     (double)s->best.values[i])) {
            cJSON_Delete(entry);
            return wf_out_of_memory();
        }
    }
    return wf_tuning_save(weft_device_get_info(weft_queue_device(search->queue)), search->section,
                          search->name, entry);
}

static weft_status find_winner(searcher *s) {
    WF_TRY(try_defaults(s));
    WF_TRY(s->options->exhaustive || s->total <= SMALL_SPACE ? try_all(s) : descend(s));
    WF_TRY(confirm(s));
    if (!s->options->dry_run) {
        WF_TRY(store(s));
    }
    report(s, &s->best, (weft_tune_report){.seconds = s->best_seconds, .winner = true});
    return WEFT_OK;
}

weft_status wf_search_run(const wf_search *search, const weft_tune_options *options,
                          wf_choice *winner) {
    searcher s = {.search = search, .options = options, .total = 1};
    for (size_t i = 0; i < search->dimension_count; i++) {
        if (__builtin_mul_overflow(s.total, search->dimensions[i].count, &s.total)) {
            s.total = SIZE_MAX;
        }
    }
    if (options->exhaustive && s.total > WEFT_MAX_CANDIDATES) {
        return wf_fail(WEFT_ERROR_INVALID, "tune: an exhaustive search takes at most %d candidates",
                       WEFT_MAX_CANDIDATES);
    }
    weft_status status = wf_verifier_save_initial(&s.verifier, search);
    if (status == WEFT_OK) {
        status = find_winner(&s);
        weft_status restored = wf_verifier_restore(&s.verifier, search);
        status = status == WEFT_OK ? restored : status;
    }
    *winner = s.best;
    wf_verifier_free(&s.verifier);
    wf_bytes_free(&s.tried);
    return status;
}
