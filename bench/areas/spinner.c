#include "bench/areas/spinner.h"

#define WORDS 4

void wf_spinner_open_in(wf_trial *trial, wf_spinner *own, weft_memory memory) {
    const uint32_t words[WORDS] = {WF_SPIN_SEED};
    weft_buffer_options options = {.memory = memory, .data = words};
    own->kernel = wf_trial_kernel(trial, "spin.comp", (weft_kernel_options){0});
    own->words = weft_slice(wf_trial_buffer(trial, sizeof words, &options), 0, sizeof words);
    own->binding = weft_bind(0, own->words);
    own->arguments = (weft_arguments){&own->binding, 1, own->push, sizeof own->push, {0}};
}

void wf_spinner_open(wf_trial *trial, void *state) {
    wf_spinner_open_in(trial, state, WEFT_MEMORY_DEVICE);
}

void wf_spinner_open_with_queue(wf_trial *trial, void *state) {
    wf_spinner_open(trial, state);
    wf_trial_call(trial, weft_queue_create(trial->device, &((wf_spinner *)state)->other_queue));
}

void wf_spinner_close(wf_trial *trial, void *state) {
    (void)trial;
    const wf_spinner *own = state;
    weft_graph_release(own->graph);
    weft_queue_release(own->other_queue);
}

const weft_arguments *wf_spinner_aim(wf_spinner *own, uint32_t to, uint32_t rounds) {
    own->push[0] = to;
    own->push[1] = rounds;
    return &own->arguments;
}

void wf_spin(wf_trial *trial, weft_queue *queue, wf_spinner *own, uint32_t to, uint32_t rounds) {
    wf_trial_call(
        trial, weft_dispatch(queue, own->kernel, weft_grid1(1), wf_spinner_aim(own, to, rounds)));
}

void wf_spinner_check(wf_trial *trial, const wf_spinner *own, uint32_t rounds) {
    uint32_t words[WORDS] = {0};
    wf_trial_call(trial, weft_read(trial->queue, own->words, words));
    uint32_t expected = WF_SPIN_SEED;
    for (uint32_t i = 0; i < rounds; i++) {
        expected = wf_scramble(expected);
    }
    if (words[1] != expected) {
        wf_trial_fault(trial, WF_FAILED, "wrong result: %u, not %u", words[1], expected);
    }
}
