/* Runs generated CUDA on the host as one warp of coroutines. A ballot completes only when every
 * lane in its mask waits at the same line with the same mask, so a wrong mask is a deadlock. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

typedef unsigned char u8;
typedef unsigned u32, wf_mask, wf_vec1_u32;
typedef unsigned long long u64;

enum { LANES = 32, STACK_SIZE = 1 << 16 };

static struct lane {
    ucontext_t context;
    enum { READY, WAITING, DONE } state;
    u32 mask, vote, line, result;
    char stack[STACK_SIZE];
} lanes[LANES];
static ucontext_t scheduler;
static u32 current, results[2 * LANES];
static void (*kernel)(u8 *);

static u32 ballot(u32 mask, bool vote, u32 line) {
    struct lane *own = &lanes[current];
    own->state = WAITING;
    own->mask = mask;
    own->vote = vote;
    own->line = line;
    swapcontext(&own->context, &scheduler);
    return own->result;
}

static u32 alike(u32 mask, bool vote, u32 line) {
    u32 yes = ballot(mask, vote, line);
    return vote ? yes : mask & ~yes;
}

#define WF_global
#define wf_full 0xffffffffU
#define wf_local_id(axis) current
#define wf_await_predecessor(groups)
#define wf_rem_u32(a, b) ((a) % (b))
#define wf_ballot(mask, vote) ballot(mask, vote, __LINE__)
#define wf_alike(mask, vote) alike(mask, vote, __LINE__)

static void run_lane(void) {
    kernel((u8 *)results);
    lanes[current].state = DONE;
}

static bool complete_ballot(u32 first) {
    u32 mask = lanes[first].mask, votes = 0;
    bool ready = mask >> first & 1;
    for (u32 n = 0; n < LANES; n++) {
        if (mask >> n & 1) {
            ready &= lanes[n].state == WAITING && lanes[n].mask == mask &&
                     lanes[n].line == lanes[first].line;
            votes |= lanes[n].vote << n;
        }
    }
    for (u32 n = 0; ready && n < LANES; n++) {
        if (mask >> n & 1) {
            lanes[n].result = votes;
            lanes[n].state = READY;
        }
    }
    return ready;
}

/* Prints a line with each lane's result. */
static void run(void (*given)(u8 *)) {
    kernel = given;
    memset(results, 0, sizeof results);
    for (struct lane *own = lanes; own < lanes + LANES; own++) {
        getcontext(&own->context);
        own->context.uc_stack = (stack_t){.ss_sp = own->stack, .ss_size = STACK_SIZE};
        own->context.uc_link = &scheduler;
        makecontext(&own->context, run_lane, 0);
        own->state = READY;
    }
    for (bool moved = true; moved;) {
        moved = false;
        for (current = 0; current < LANES; current++) {
            moved |= lanes[current].state == WAITING && complete_ballot(current);
            if (lanes[current].state == READY) {
                moved = true;
                swapcontext(&scheduler, &lanes[current].context);
            }
        }
    }
    for (u32 n = 0; n < LANES; n++) {
        printf(lanes[n].state == DONE ? "%u " : "deadlock ", results[n]);
    }
    puts("");
}
