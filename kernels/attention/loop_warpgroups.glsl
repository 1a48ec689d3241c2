// The loop of attention.comp for Hopper's wgmma, whose products run in the background.

bool uses_tma = TILE_SIGNALS > 0; // until a tensor copy turns out to be impossible

#define COPY_BLOCK(factor, array, step, mbarrier)                                                  \
    if (!tile_copy_box(factor, mbarrier, array[0],                                                 \
                       uvec4(head_size, key_count, array##_pitch, array##_head_pitch),             \
                       uvec3(0, first_key + (step) * TILE_N, gl_WorkGroupID.y))) {                 \
        TILE_COPY(factor, KEY_PIECE(array, step))                                                  \
        uses_tma = false;                                                                          \
    }

// Starts to copy what a step multiplies: its own keys, and the values of the step before.
void copy_for(const uint step, const uint steps) {
    uvec4 to_keys = key_factor(step), to_values = value_factor(step - 1);
    if (step < steps) {
        COPY_BLOCK(to_keys, keys, step, step % TILE_STAGES)
    }
    if (step > 0) {
        COPY_BLOCK(to_values, values, step - 1, step % TILE_STAGES)
    }
    tile_signal_commit(step % TILE_STAGES);
}

// Warpgroups that take turns can be one step apart, so they need a third stage.
#define IN_TURNS (uses_tma && TILE_STAGES > 2)

void begin_step(const uint step) {
    tile_signal_wait(step % TILE_STAGES, step / TILE_STAGES);
    if (IN_TURNS) {
        tile_begin_turn();
    } else if (uses_tma) {
        barrier();
    } else {
        await_copies();
    }
}

void end_turn() {
    if (IN_TURNS) {
        tile_end_turn();
    }
}

void start(const uint steps) {
#if TILE_SIGNALS > 0 // the first keys arrive meanwhile
    tile_prepare_signals();
    copy_for(0, steps);
    hold_queries(value_factor(0).x);
#else
    hold_queries(0);
    copy_for(0, steps);
#endif
    if (IN_TURNS) {
        tile_prepare_turns();
    }
}

void weigh_scores(const uint step) {
    mask_scores(step);
    find_largest();
    raise_offsets();
    exponentiate();
    tile_end(scores);
}

// This belongs at the start of the loop. At its end, NVIDIA's assembler would move the wait ahead of
// the exponentials, which would then no longer overlap the products.
void finish_previous_step() {
    tile_wait(0);
    scale_sums(rescale);
    hold_weights();
}

// Each step's exponentials are computed while the matrix units add up the values of the step before.
void attend(const uint steps) {
    start(steps);
    begin_step(0);
    copy_for(1, steps);
    start_scores(0);
    end_turn();
    tile_wait(0);
    weigh_scores(0);
    [[dont_unroll]] for (uint step = 1; step < steps; step++) {
        finish_previous_step();
        begin_step(step);
        start_scores(step);
        copy_for(step + 1, steps);
        start_sums(step - 1);
        end_turn();
        tile_wait(1);
        weigh_scores(step);
    }
    finish_previous_step();
    begin_step(steps);
    start_sums(steps - 1);
    end_turn();
    tile_wait(0);
    if (IN_TURNS) {
        tile_close_turns();
    }
}
