/* Chooses the passes of a transform, their radices and their threads, by a model of their cost. */
#include "kernels/fft/fft.h"

#include <math.h>

enum {
    THREAD_SIZE = 256, /* the most bytes of points in one thread's registers */
    CACHE_LINE_SIZE = 128,
    BANK_BYTES = 128, /* what shared memory serves at once */
    LEAST_GROUP = 128,
    SHORT_LENGTH = 256,
};

/* Costs are in instructions for each point. A stage's is that of its twiddles and its exchange. */
#define STAGE_COST 14.0
#define PASS_COST 80.0

static uint32_t scalar_size(const wf_fft_problem *problem) {
    return (uint32_t)weft_type_size(problem->type) / 2;
}

static uint32_t point_size(const wf_fft_problem *problem, bool paired) {
    return scalar_size(problem) * (paired ? 4 : 2);
}

/* ---- One pass ---- */

typedef struct search {
    const wf_fft_problem *problem;
    uint32_t point_size;
    uint32_t lines; /* that a group must take */
    wf_fft_pass trial, best;
    double cost; /* of the best */
} search;

static double butterfly_cost(uint32_t radix) {
    double cost = 0;
    for (uint32_t prime = 2; radix > 1; radix /= prime) {
        prime = wf_least_factor(radix);
        cost += prime == 2 ? 2.6 : prime + 2.5;
    }
    return cost;
}

/* The room that a line needs in shared memory, with the stages in either order. */
static uint32_t pitch_of(const wf_fft_pass *pass) {
    uint32_t pitch = pass->stage_count > 1 ? pass->length : 1;
    for (uint32_t back = 0; back < 2; back++) {
        for (uint32_t stage = 0, span = 1; stage + 1 < pass->stage_count; stage++) {
            uint32_t radix = pass->radices[back ? pass->stage_count - 1 - stage : stage];
            uint32_t blocks = pass->length / (span * radix);
            pitch = (uint32_t)wf_max(pitch, pass->length + blocks * wf_fft_padding(span, radix));
            span *= radix;
        }
    }
    return pitch;
}

/* Whether a group can take that many lines. Their pitch may grow by a row of banks. */
static bool fits(const wf_fft_problem *problem, const wf_fft_pass *pass, uint32_t size,
                 uint32_t lines) {
    return lines * pass->threads <= problem->max_threads &&
           lines * pass->threads * pass->held * size <= WF_FFT_GROUP_BYTES &&
           lines * (pass->pitch * scalar_size(problem) + BANK_BYTES) <= problem->shared_size;
}

static void try_threads(search *s, uint32_t threads) {
    wf_fft_pass *pass = &s->trial;
    /* A few threads reach too short a run of a line at once. */
    double cost = s->lines == 1 ? 40.0 / threads : 0;
    pass->threads = threads;
    pass->held = 0;
    for (uint32_t stage = 0; stage < pass->stage_count; stage++) {
        uint32_t radix = pass->radices[stage];
        uint32_t held = (uint32_t)wf_divide_up(pass->length / radix, threads) * radix;
        pass->held = (uint32_t)wf_max(pass->held, held);
        cost += (STAGE_COST + butterfly_cost(radix)) * held * threads / pass->length;
    }
    /* Many registers leave a compute unit few threads, and make a kernel slow to compile. */
    uint32_t size = pass->held * s->point_size;
    cost *= 1 + 0.6 * fmax((double)size / THREAD_SIZE - 0.5, 0);
    if (cost < s->cost && size <= THREAD_SIZE && fits(s->problem, pass, s->point_size, s->lines)) {
        s->cost = cost;
        s->best = *pass;
    }
}

/* Tries each way to finish the trial's radices, which never rise, with the factors of `left`. */
static void try_radices(search *s, uint32_t left, uint32_t most) {
    wf_fft_pass *pass = &s->trial;
    if (left == 1 && pass->stage_count > 0) {
        pass->pitch = pitch_of(pass);
        for (uint32_t stage = pass->stage_count; stage-- > 0;) {
            for (uint32_t turns = 1; turns * pass->radices[stage] <= WF_FFT_MAX_RADIX; turns *= 2) {
                try_threads(s, (uint32_t)wf_divide_up(pass->length / pass->radices[stage], turns));
            }
        }
        return;
    }
    if (pass->stage_count == WF_FFT_MAX_STAGES || pass->stage_count * STAGE_COST > s->cost) {
        return;
    }
    for (uint32_t radix = most; radix >= wf_min(left, 2); radix--) {
        if (left % radix == 0) {
            pass->radices[pass->stage_count++] = (uint8_t)radix;
            try_radices(s, left / radix, radix);
            pass->radices[--pass->stage_count] = 0;
        }
    }
}

/* Returns the cost, which is infinite if no group can take `width` bytes of each point's lines. */
static double choose_pass(const wf_fft_problem *problem, bool paired, uint32_t width,
                          uint32_t length, wf_fft_pass *pass) {
    uint32_t size = point_size(problem, paired);
    search s = {
        problem, size, (uint32_t)wf_divide_up(width, size), {.length = length}, .cost = INFINITY};
    if ((uint64_t)length * size * s.lines <= WF_FFT_GROUP_BYTES) {
        try_radices(&s, length, THREAD_SIZE / size);
    }
    *pass = s.best;
    return s.cost + PASS_COST;
}

/* ---- Passes ---- */

/* Deals the prime factors out, from the largest down, each to the pass that is shortest so far. */
static void deal_factors(uint32_t length, uint32_t *lengths, uint32_t count) {
    if (length < 2) {
        for (uint32_t pass = 0; pass < count; pass++) {
            lengths[pass] = 1;
        }
        return;
    }
    uint32_t prime = wf_least_factor(length), shortest = 0;
    deal_factors(length / prime, lengths, count);
    for (uint32_t pass = 1; pass < count; pass++) {
        shortest = lengths[pass] < lengths[shortest] ? pass : shortest;
    }
    lengths[shortest] *= prime;
}

/* Plans a length with as few passes as can be. Returns the cost of the whole line. */
static double choose_passes(const wf_fft_problem *problem, uint32_t length, wf_fft_plan *plan) {
    *plan = (wf_fft_plan){.length = length, .pass_count = 1};
    uint32_t width = problem->across ? WF_FFT_SECTOR_SIZE : 1;
    double cost = choose_pass(problem, false, width, length, plan->passes);
    if (isinf(cost) && problem->may_pair) {
        cost = choose_pass(problem, true, width, length, plan->passes);
        plan->paired = !isinf(cost);
    }
    while (isinf(cost) && plan->pass_count < WF_FFT_MAX_PASSES) {
        uint32_t lengths[WF_FFT_MAX_PASSES];
        deal_factors(length, lengths, ++plan->pass_count);
        cost = 0;
        for (uint32_t pass = 0; pass < plan->pass_count && !isinf(cost); pass++) {
            cost += choose_pass(problem, false, 2 * WF_FFT_SECTOR_SIZE, lengths[pass],
                                &plan->passes[pass]);
        }
    }
    return cost * length;
}

bool wf_fft_has_large_prime(uint32_t length, weft_type type) {
    for (uint32_t factor = 2; factor <= THREAD_SIZE / weft_type_size(type); factor++) {
        while (length % factor == 0) {
            length /= factor;
        }
    }
    return length > 1;
}

bool wf_fft_choose_plan(const wf_fft_problem *problem, wf_fft_plan *plan) {
    if (!wf_fft_has_large_prime(problem->length, problem->type) &&
        !isinf(choose_passes(problem, problem->length, plan))) {
        return true;
    }
    /* Rounding errors spread over all the padded points, so more of them leave less in the result.
     * A short line needs that to stay within twice the error of direct sums. */
    uint64_t least = (problem->length < SHORT_LENGTH ? 3ULL : 2ULL) * problem->length - 1;
    uint64_t most = wf_min(wf_power_of_two_up(least), problem->max_length);
    /* No odd prime is taken more than twice: the rounding of its constants would add up. */
    const uint32_t odd_factors = 3 * 3 * 5 * 5 * 7 * 7;
    double best = INFINITY;
    for (uint64_t odd = 1; odd <= wf_min(odd_factors, most); odd += 2) {
        uint64_t length = odd * wf_power_of_two_up(wf_divide_up(least, odd));
        wf_fft_plan trial;
        double cost = odd_factors % odd == 0 && length <= most
                          ? choose_passes(problem, (uint32_t)length, &trial)
                          : INFINITY;
        if (cost < best) {
            best = cost;
            *plan = trial;
        }
    }
    return !isinf(best);
}

/* ---- Tiles ---- */

wf_fft_tile wf_fft_choose_tile(const wf_fft_problem *problem, const wf_fft_plan *plan,
                               const wf_fft_pass *pass) {
    const uint32_t size = point_size(problem, plan->paired);
    const bool across = problem->across || plan->pass_count > 1;
    wf_fft_tile tile = {.lines = 1};
    /* Lines across are taken a cache line wide, unless two groups would then not fit a unit. */
    for (;; tile.lines *= 2) {
        uint32_t width = tile.lines * size;
        bool narrow =
            width < WF_FFT_SECTOR_SIZE ||
            (width < CACHE_LINE_SIZE && 2 * width * pass->length <= WF_FFT_GROUP_BYTES / 2);
        if (!(tile.lines * pass->threads < LEAST_GROUP || (across && narrow)) ||
            !fits(problem, pass, size, 2 * tile.lines)) {
            break;
        }
    }
    tile.split = tile.lines * (pass->pitch * size + BANK_BYTES) > problem->shared_size;
    /* The lines that are served at once start evenly spread over the banks. */
    uint32_t banks = BANK_BYTES / (tile.split ? scalar_size(problem) : size);
    uint32_t skew = across ? (uint32_t)wf_max(banks / tile.lines, 1) : pass->threads % banks;
    tile.pitch = pass->pitch + (skew + banks - pass->pitch % banks) % banks;
    return tile;
}
