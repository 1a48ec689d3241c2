// A long row in one read: each group keeps a chunk in registers, publishes its summary, and reads
// those of the row's other groups, one for each lane. No group depends on another making progress:
// one that waits too long leaves its chunk to a second dispatch, by which time all are published.
// The host zeroes the summaries and the marks.
layout(constant_id = 3) const uint PATIENCE = 1; // reads of a summary before giving up

layout(binding = 5) buffer Marks { uint given_up[]; };

// No published word is zero, so a summary needs no fence: it is whole when it has no such word.
uvec4 to_words(Summary summary) {
    return max(~floatBitsToUint(to_stored(summary)), 1); // all ones is a NaN, and stays one
}

bool is_whole(uvec4 words) {
    return all(notEqual(words, uvec4(0)));
}

#define NAME team_count
#define ITEM uint
#define COMBINE(a, b) (a + b)
#include "common/team.glsl"

Summary summarize_team(inout Team team) {
    uint first = team.row * row_chunks;
    Summary own = summarize_chunk(team);
    if (first + LANE == team.index) {
        summaries[team.index] = to_words(own);
    }
    uvec4 words = uvec4(1);
    // A subgroup's lanes wait as one, since those that a loop parts need not meet again.
    if (gl_SubgroupID * SUBGROUP_SIZE < row_chunks) {
        uint reads = 0;
        do {
            words = summaries[first + min(LANE, row_chunks - 1)];
        } while (subgroupBallot(!is_whole(words)) != uvec4(0) && ++reads < PATIENCE);
    }
    team.live = team_count(is_whole(words) ? 0 : 1) == 0;
    if (!team.live && LANE == 0) {
        given_up[team.index] = 1;
    }
    Summary summary = NOTHING;
    if (LANE < row_chunks) {
        summary = from_stored(uintBitsToFloat(~words), LENGTH_OF_CHUNK(LANE));
    }
    return merge_team(summary, to_stored(own).x, LENGTH_OF_ROW);
}
