/* The command as a whole process, start-up included: kernels/step.comp on a file of size[0] words.
 */
#include "base/program/program.h"
#include "bench/areas/areas.h"
#include "bench/launches.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WARM, COLD }; /* the variants */
enum { CHECKED_FACTOR = 3 };

enum { KERNEL, FROM, TO, FILE_COUNT };

#define PATH_SIZE (PATH_MAX + 16)

typedef struct command {
    char folder[PATH_MAX]; /* empty until it is made */
    char paths[FILE_COUNT][PATH_SIZE];
    unsigned runs;
} command;

static double expect_step(wf_trial *trial, uint64_t index) {
    return (uint32_t)wf_tensor_value(&trial->in[0], index) * CHECKED_FACTOR + (uint32_t)index;
}

static void prepare(wf_trial *trial) {
    uint64_t count = trial->size[0];
    trial->in[0] = wf_tensor_random(trial, WEFT_TYPE_U32, count);
    trial->out = wf_tensor_blank(trial, WEFT_TYPE_U32, count);
    trial->shared = wf_trial_allocate(trial, trial->out.view.size);
    trial->expected = expect_step;
    trial->samples = 3;
}

/* Reads or writes a whole file. */
static void pass_file(wf_trial *trial, const char *path, const char *mode, void *data,
                      size_t size) {
    FILE *file = fopen(path, mode);
    bool whole =
        file && (*mode == 'r' ? fread(data, 1, size, file) : fwrite(data, 1, size, file)) == size;
    if (!file || fclose(file) != 0 || !whole) {
        wf_trial_fault(trial, WF_FAILED, "cannot use all of %s", path);
    }
}

static void open_command(wf_trial *trial, void *state) {
    static const char *const names[FILE_COUNT] = {"step.comp", "from", "to"};
    command *own = state;
    snprintf(own->folder, sizeof own->folder, "%.4000s/weft-bench-XXXXXX", wf_temporary_folder());
    if (!mkdtemp(own->folder)) {
        wf_trial_fault(trial, WF_ABSENT, "cannot make %s: %s", own->folder, strerror(errno));
        *own->folder = '\0';
        return;
    }
    for (size_t i = 0; i < FILE_COUNT; i++) {
        stpcpy(stpcpy(stpcpy(own->paths[i], own->folder), "/"), names[i]);
    }
    const char *code = wf_bench_source(names[KERNEL]).code;
    wf_trial_call(trial, weft_read(trial->queue, trial->in[0].view, trial->shared));
    pass_file(trial, own->paths[KERNEL], "we", (void *)code, strlen(code));
    pass_file(trial, own->paths[FROM], "we", trial->shared, trial->out.view.size);
}

static void run_command(wf_trial *trial, void *state) {
    command *own = state;
    bool fresh = trial->benchmark->variant == COLD && own->runs++ > 0;
    char options[6][PATH_SIZE + 16];
    size_t room = sizeof options[0];
    snprintf(options[0], room, "--device=%s:%u", trial->info->backend, trial->info->index);
    snprintf(options[1], room, "-DFACTOR=%uu", fresh ? wf_unseen_number() : CHECKED_FACTOR);
    snprintf(options[2], room, "--groups=%" PRIu64, (trial->size[0] - 1) / WF_STEP_THREADS + 1);
    snprintf(options[3], room, "--bind=0=%s", own->paths[FROM]);
    snprintf(options[4], room, "--bind=1=zeros:%" PRIu64, trial->out.view.size);
    snprintf(options[5], room, "--save=1=%s", own->paths[TO]);
    char *arguments[] = {"weft",     "run",      own->paths[KERNEL], "--set=value=0", options[0],
                         options[1], options[2], options[3],         options[4],      options[5],
                         NULL};
    if (!wf_run_self(arguments, trial->environment)) {
        wf_trial_fault(trial, WF_FAILED, "'weft run' failed");
    }
}

static void collect(wf_trial *trial, void *state) {
    pass_file(trial, ((const command *)state)->paths[TO], "re", trial->shared,
              trial->out.view.size);
    wf_collect_download(trial, state);
}

static void close_command(wf_trial *trial, void *state) {
    (void)trial;
    const command *own = state;
    if (*own->folder) {
        for (size_t i = 0; i < FILE_COUNT; i++) {
            remove(own->paths[i]);
        }
        remove(own->folder);
    }
}

static const wf_implementation weft = {
    .name = "weft",
    .state_size = sizeof(command),
    .open = open_command,
    .run = run_command,
    .wait = wf_wait_plainly,
    .collect = collect,
    .close = close_command,
};

const wf_benchmark wf_command_benchmarks[] = {
    {"command/cold", {1024}, {1024}, prepare, .implementations = {&weft}, COLD},
    {"command/warm", {1024}, {1024}, prepare, .implementations = {&weft}, WARM},
    {0},
};
