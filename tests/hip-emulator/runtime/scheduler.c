/* Runs a launch. Each compute unit holds one group at a time, and all resident waves take turns, so
 * a wave that spins on memory sees the others advance. */
#include "runtime/runtime.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    TURN = 2048,             /* instructions */
    SHUFFLED_TURN = 256,     /* at most */
    DYNAMIC_STACK = 1 << 11, /* in the descriptor's properties */
    DYNAMIC_STACK_SIZE = 16384,
};

typedef struct scheduler {
    const launch *job;
    machine machine;
    run_order order;
    u64 random;
    u64 group_count, started_groups;
    u64 first_group, group_step; /* groups start in the order (first + n * step) % count */
    unsigned unit_count, waves_per_group;
    wave *waves;  /* of one unit after another */
    char *memory; /* all registers, LDS and scratch memory */
} scheduler;

static u64 random_below(scheduler *self, u64 limit) {
    self->random = self->random * 6364136223846793005U + 1442695040888963407U;
    return (self->random >> 24) % limit;
}

static u64 common_divisor(u64 a, u64 b) {
    while (b) {
        u64 rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static void choose_group_order(scheduler *self) {
    u64 count = self->group_count;
    self->group_step = 1;
    if (self->order == ORDER_REVERSE) {
        self->first_group = self->group_step = count - 1;
    } else if (self->order == ORDER_SHUFFLED) {
        self->first_group = random_below(self, count);
        do {
            self->group_step = 1 + random_below(self, count);
        } while (common_divisor(self->group_step, count) != 1);
    }
}

static size_t round_up(size_t size) {
    return (size + 63) / 64 * 64;
}

static bool create_waves(scheduler *self) {
    machine *shared = &self->machine;
    size_t count = (size_t)self->unit_count * self->waves_per_group;
    size_t vgprs_size = shared->program->vgpr_count * sizeof(vgpr);
    size_t wave_size =
        vgprs_size + round_up((size_t)shared->scratch_size * shared->chip->wave_size);
    size_t lds_size = round_up(shared->lds_size);
    size_t size = count * wave_size + self->unit_count * lds_size;
    self->waves = aligned_alloc(_Alignof(wave), count * sizeof(wave));
    self->memory = aligned_alloc(64, size);
    if (!self->waves || !self->memory) {
        return false;
    }
    memset(self->memory, POISON_BYTE, count * wave_size);
    for (size_t i = 0; i < count; i++) {
        char *own = self->memory + i * wave_size;
        self->waves[i] = (wave){
            .vgprs = (vgpr *)own,
            .width = shared->chip->wave_size,
            .machine = shared,
            .lds = self->memory + count * wave_size + i / self->waves_per_group * lds_size,
            .scratch = own + vgprs_size,
        };
    }
    return true;
}

static void start_group(scheduler *self, wave *waves) {
    const u32 *grid = self->job->groups;
    unsigned __int128 steps = (unsigned __int128)self->started_groups++ * self->group_step;
    u64 index = (u64)((self->first_group + steps) % self->group_count);
    const u32 group[] = {(u32)(index % grid[0]), (u32)(index / grid[0] % grid[1]),
                         (u32)(index / grid[0] / grid[1])};
    memset(waves->lds, POISON_BYTE, self->machine.lds_size);
    for (unsigned number = 0; number < self->waves_per_group; number++) {
        start_wave(self->job, group, number, &waves[number]);
    }
}

/* Gives the waves of one unit a turn, and returns false if the unit has no more to do. */
static bool run_unit(scheduler *self, wave *waves) {
    unsigned count = self->waves_per_group, in_state[WAVE_AT_BARRIER + 1] = {0};
    for (unsigned i = 0; i < count; i++) {
        in_state[waves[i].state]++;
    }
    if (in_state[WAVE_ENDED] == count) {
        if (self->started_groups == self->group_count) {
            return false;
        }
        start_group(self, waves);
    }
    /* A barrier does not wait for waves that have ended. */
    for (unsigned i = 0; in_state[WAVE_RUNNING] == 0 && i < count; i++) {
        waves[i].state = waves[i].state == WAVE_ENDED ? WAVE_ENDED : WAVE_RUNNING;
    }
    for (unsigned i = 0; i < count; i++) {
        if (self->order == ORDER_SHUFFLED) {
            wave *chosen = &waves[random_below(self, count)];
            run_wave(chosen, 1 + (unsigned)random_below(self, SHUFFLED_TURN));
        } else {
            run_wave(&waves[self->order == ORDER_REVERSE ? count - 1 - i : i], TURN);
        }
    }
    return true;
}

static hipError_t run_groups(scheduler *self) {
    if (setjmp(self->machine.on_fault)) {
        fprintf(stderr, "hip-emulator: %s faulted: %s\n", self->job->kernel->name,
                self->machine.fault);
        return hipErrorLaunchFailure;
    }
    for (bool busy = true; busy;) {
        busy = false;
        for (size_t unit = 0; unit < self->unit_count; unit++) {
            busy |= run_unit(self, self->waves + unit * self->waves_per_group);
        }
    }
    return hipSuccess;
}

hipError_t run_launch(void *data) {
    const launch *job = data;
    const settings *chosen = get_settings();
    const kernel_descriptor *descriptor = job->kernel->descriptor;
    u32 threads = job->threads[0] * job->threads[1] * job->threads[2];
    u64 groups = (u64)job->groups[0] * job->groups[1] * job->groups[2];
    u32 stack = descriptor->properties & DYNAMIC_STACK ? DYNAMIC_STACK_SIZE : 0;
    scheduler self = {
        .job = job,
        .machine = {.chip = chosen->chip,
                    .program = job->kernel->program,
                    .find_region = find_region,
                    .arguments = {(uintptr_t)job->packet, job->size, false},
                    .lds_size = job->lds_size,
                    .scratch_size = descriptor->scratch_size + stack},
        .order = chosen->order,
        .random = chosen->seed,
        .group_count = groups,
        .unit_count = groups < COMPUTE_UNITS ? (unsigned)groups : COMPUTE_UNITS,
        .waves_per_group = (threads + chosen->chip->wave_size - 1) / chosen->chip->wave_size,
    };
    choose_group_order(&self);
    hipError_t error = create_waves(&self) ? run_groups(&self) : hipErrorOutOfMemory;
    free(self.waves);
    free(self.memory);
    return error;
}
