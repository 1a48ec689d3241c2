// The loop of attention.comp for the tile bodies in which each warp multiplies by itself.

// Reducing rows and rescaling the sums is slow, so the offsets stay as they are until a weight would
// pass 2^8. That happens rarely after the first steps.
void update_offsets() {
    find_largest();
    float most = 0.0;
    EACH_STRIP EACH_SLOT {
        most = max(most, fma(largest[strip][slot], SCALE, -offset[strip][slot]));
    }
    if (subgroupAny(most > 8.0)) {
        raise_offsets();
        scale_sums(rescale);
    }
}

#if TILE_ASYNC && TILE_STAGES > 1
// Each step's keys and values arrive during the step before, so a step needs only one barrier.
void copy_for(const uint step) {
    uvec4 to_keys = key_factor(step), to_values = value_factor(step);
    TILE_COPY(to_keys, KEY_PIECE(keys, step))
    TILE_COPY(to_values, KEY_PIECE(values, step))
}

void attend(const uint steps) {
    hold_queries(0);
    copy_for(0);
    [[dont_unroll]] for (uint step = 0; step < steps; step++) {
        await_copies();
        copy_for(step + 1);
        start_scores(step);
        mask_scores(step);
        update_offsets();
        exponentiate();
        hold_weights();
        start_sums(step);
    }
    await_copies();
}
#else
#if TILE_ASYNC
#define START_COPY(factor, piece) TILE_COPY(factor, piece)
#define END_COPY(factor)
#else
uvec4 in_flight[(TILE_N * WIDTH / TILE_PIECE + TILE_THREADS - 1) / TILE_THREADS];
#define START_COPY(factor, piece) TILE_EACH_PIECE(factor, in_flight[n] = piece)
#define END_COPY(factor) TILE_COPY(factor, in_flight[n])
#endif

// With one stage, the values arrive while the keys are in use, and the next keys while the values are.
void attend(const uint steps) {
    hold_queries(0);
    uvec4 to_keys = key_factor(0), to_values = value_factor(0);
    START_COPY(to_keys, KEY_PIECE(keys, 0))
    [[dont_unroll]] for (uint step = 0; step < steps; step++) {
        END_COPY(to_keys)
        await_copies();
        START_COPY(to_values, KEY_PIECE(values, step))
        start_scores(step);
        mask_scores(step);
        update_offsets();
        END_COPY(to_values)
        await_copies();
        START_COPY(to_keys, KEY_PIECE(keys, step + 1))
        exponentiate();
        hold_weights();
        start_sums(step);
    }
}
#endif
