// A long row in one read: each group keeps a chunk in registers, publishes its summary, and reads
// those of the row's other groups, one for each lane. No group depends on another making progress:
// one that waits too long summarizes the missing chunks itself, to the same bits, and then its own
// again. The host zeroes the summaries, and defines IN_PLACE if groups overwrite their chunks.
layout(constant_id = 3) const uint PATIENCE = 1; // reads of a summary before doing without it

// No published word is zero, so a summary needs no fence: it is whole when it has no such word.
uvec4 to_words(Summary summary) {
    return max(~floatBitsToUint(to_stored(summary)), 1); // all ones is a NaN, and stays one
}

bool is_whole(uvec4 words) {
    return all(notEqual(words, uvec4(0)));
}

#define NAME team_min
#define ITEM uint
#define COMBINE min
#include "team.glsl"

uvec4 words = uvec4(1); // of the row's chunk number LANE

// Returns the first chunk of the row that is still missing, or else `row_chunks`.
uint read_summaries(uint first, uint patience) {
    // A subgroup's lanes wait as one, since those that a loop parts need not meet again.
    if (gl_SubgroupID * SUBGROUP_SIZE < row_chunks) {
        uint reads = 0;
        do {
            words = summaries[first + min(LANE, row_chunks - 1)];
        } while (subgroupBallot(!is_whole(words)) != uvec4(0) && ++reads < patience);
        if (IN_PLACE == 1) {
            memoryBarrierBuffer();
        }
    }
    return subgroupMin(team_min(is_whole(words) ? row_chunks : LANE)); // tells that it is uniform
}

void help(uint first, uint chunk) {
    Summary summary = summarize_chunk(team_in(rows, first + chunk));
    memoryBarrierBuffer();
    barrier();
    // A chunk that has been published meanwhile may have been read half overwritten.
    if (LANE == chunk && !is_whole(summaries[first + chunk])) {
        summaries[first + chunk] = to_words(summary);
    }
}

Summary summarize_team(Team team) {
    uint first = team.row * row_chunks;
    Summary own = summarize_chunk(team);
    if (first + LANE == team.index) {
        summaries[team.index] = to_words(own);
    }
    uint missing = read_summaries(first, PATIENCE);
    if (missing < row_chunks) {
        do {
            help(first, missing);
            missing = read_summaries(first, 1);
        } while (missing < row_chunks);
        summarize_chunk(team); // for what it leaves in `held`
        barrier();
    }
    Summary summary = NOTHING;
    if (LANE < row_chunks) {
        summary = from_stored(uintBitsToFloat(~words), LENGTH_OF_CHUNK(LANE));
    }
    return merge_team(summary, to_stored(own).x, LENGTH_OF_ROW);
}
